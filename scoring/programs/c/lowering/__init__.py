"""Turns a parsed C file into the intermediate form. parts.py shows how the work is divided."""
