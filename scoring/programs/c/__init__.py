"""C source to the intermediate form: preprocessing, parsing, ACSL and lowering."""
