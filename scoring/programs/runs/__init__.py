"""Real runs of a program: the interpreter, sampling, and the search for a run that breaks a claim."""
