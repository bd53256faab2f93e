"""Impostors, what they are worth, and who has earned them."""
