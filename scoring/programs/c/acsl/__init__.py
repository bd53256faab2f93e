"""ACSL: its grammars, and a file's predicates, logic functions and lemmas. docs/acsl.md says what is supported."""
