"""What an assertion means to the solver, as SMT-LIB terms."""
