import os
import subprocess
import sys

from tests.support.launcher import MANAGE

# Their time goes to the engine, or to walking every page many times, and is not worth spending twice.
LEFT_OUT = (
    "service/play/test_termination.py",
    "service/play/test_reproving.py",
    "service/play/test_outside_machines.py",
    "service/levels/test_trees.py",
    "service/levels/test_patches.py",
    "service/boards/test_commands.py",
    "service/api/test_secrets.py",
    "service/cohorts/test_secrets.py",
    "desk/test_permissions.py",
)


def test_the_service_and_the_desk_pass_on_postgresql_too(postgres):
    """Django takes its database when it is first imported, so this needs a process of its own."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    chosen = ["tests/service", "tests/desk", *(f"--ignore=tests/{each}" for each in LEFT_OUT)]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *chosen],
        env=environment | {"TEST_DATABASE_URL": postgres.new_database()},
        cwd=MANAGE.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
