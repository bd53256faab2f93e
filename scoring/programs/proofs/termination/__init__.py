"""Proofs that a loop ends, or that it need not."""
