"""Making levels, offering them, and taking their rows and proofs away."""
