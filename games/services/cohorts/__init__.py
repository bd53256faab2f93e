"""Classes, studies and paid crowds: their levels, members, windows and pay."""
