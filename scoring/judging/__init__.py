"""Verdicts, the pool, impostors and points."""
