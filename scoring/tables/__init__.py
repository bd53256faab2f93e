"""Rows read from CSV, DIG and Daikon trace files."""
