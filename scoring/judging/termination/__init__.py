"""Measures and divergence as moves: how they are examined, how they wait, and what they earn."""
