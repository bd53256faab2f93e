"""A player with no insight, who has only the public API. No module here but `__main__` may import from the product."""
