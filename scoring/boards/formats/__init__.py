"""Boards in the terms of the files that they come from."""
