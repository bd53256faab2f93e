"""What DIG finds: polynomial equalities, octagon bounds, congruences and inequalities of degree 2."""

from scoring.detectors.algebra.survey import detect

__all__ = ["detect"]
