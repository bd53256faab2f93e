"""Prepares a level for play."""
