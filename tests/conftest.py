"""Fixtures for tests that run the service in this process. Real servers are in tests/end_to_end/launcher.py."""

pytest_plugins = ["tests.service.fixtures"]
