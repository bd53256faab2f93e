import os
import subprocess
import sys

import pytest

from tests.support.launcher import MANAGE


@pytest.mark.parametrize("area", ["service", "desk"])
def test_the_tests_that_run_on_sqlite_pass_on_postgresql_too(postgres, area):
    """Django takes its database when it is first imported, so this needs a process of its own."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"tests/{area}"],
        env=environment | {"TEST_DATABASE_URL": postgres.new_database()},
        cwd=MANAGE.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
