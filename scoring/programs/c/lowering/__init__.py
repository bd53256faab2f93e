"""Turns a parsed C file into the intermediate form."""
