"""Invariant relations, after Louhichi et al.: read off the loop's body, where the other machines read its rows."""

from scoring.detectors.relations.invariants import detect

__all__ = ["detect"]
