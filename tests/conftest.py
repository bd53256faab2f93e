"""Fixtures that several areas share. Real processes are in tests/support/launcher.py and servers.py."""

from tests.support.tools import QUICK, SLOW_FOLDERS

collect_ignore = SLOW_FOLDERS if QUICK else []
pytest_plugins = [
    "tests.support.service",
    "tests.support.server_fixtures",
    "tests.support.board_fixtures",
    "tests.support.webhooks",
]
