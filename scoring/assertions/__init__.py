"""Assertions: the tree, its notations, its value on a row and its meaning to the solver."""
