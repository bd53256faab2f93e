"""Players, their tokens and their rate limits."""
