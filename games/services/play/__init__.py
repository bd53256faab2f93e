"""A submission's way to its verdict and awards, and the reviews and rescorings that change them."""
