"""The dashboard, the exports and their filters."""
