"""Fixtures that several areas share. Real processes are in tests/support/launcher.py and servers.py."""

pytest_plugins = ["tests.support.service", "tests.support.server_fixtures"]
