"""Fixtures that several areas share. Real processes are in tests/end_to_end/launcher.py and tests/production/."""

pytest_plugins = ["tests.service.fixtures", "tests.production.fixtures"]
