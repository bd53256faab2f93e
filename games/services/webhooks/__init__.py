"""Telling other programs what has happened: `events` writes deliveries, and `delivering` makes them."""
