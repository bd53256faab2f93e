"""Quantifiers, sums and counts over ranges between counters, from the body's reads, writes and tests."""

from scoring.detectors.arrays.templates import detect

__all__ = ["detect"]
