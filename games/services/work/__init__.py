"""Getting work done by workers: waking, locks, attempts and the sweep."""
