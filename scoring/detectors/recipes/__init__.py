"""What the textbooks' recipes make of the goal, after Furia and Meyer's mutated postconditions."""

from scoring.detectors.recipes.cooking import detect

__all__ = ["detect"]
