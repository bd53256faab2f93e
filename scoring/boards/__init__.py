"""The second game: weighted MAX-SAT boards, on which players steer solvers."""
