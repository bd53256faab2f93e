"""A copy of a C file that records its own states as tables. Only `copying` may be imported without libclang."""
