"""A source tree to levels, and proofs back to it."""
