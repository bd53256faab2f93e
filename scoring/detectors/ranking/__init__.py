"""Linear, lexicographic and multiphase measures with the invariants that they need, and sets of states that diverge."""

from scoring.detectors.ranking.deciding import detect

__all__ = ["detect"]
