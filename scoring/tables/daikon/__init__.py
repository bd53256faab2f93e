"""Daikon's formats: its declarations, traces and printed invariants."""
