"""What DIG finds: polynomial equalities, octagon bounds and congruences."""

from scoring.detectors.algebra.survey import detect

__all__ = ["detect"]
