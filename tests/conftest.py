"""Fixtures that several areas share. Real processes are in tests/support/launcher.py and servers.py."""

from unittest.mock import patch

import pytest

from scoring.detectors.registry import DETECTORS
from scoring.solver.queries import start_afresh
from tests.support.tools import QUICK, SLOW_FOLDERS

collect_ignore = SLOW_FOLDERS if QUICK else []
pytest_plugins = [
    "tests.support.service",
    "tests.support.server_fixtures",
    "tests.support.board_fixtures",
    "tests.support.webhooks",
]
# These go first, so that no process is left with a long file while the other is idle.
LONGEST = ("tests/pack/", "tests/production/", "tests/end_to_end/")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))


@pytest.fixture(autouse=True)
def _machines_keep_their_order():
    """Taking one out and putting it back would move it to the end, for every later test."""
    with patch.dict(DETECTORS):
        yield


@pytest.fixture(autouse=True, scope="module")
def _a_new_solver():
    """Near its limit, Z3's answer depends on its earlier queries, and which files came before is left to chance."""
    start_afresh()
