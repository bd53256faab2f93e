import os
import subprocess
import sys

from tests.support.launcher import MANAGE

# Where the database matters most: ranking, locking, aggregates and users' text. All of it twice would take too long.
CHOSEN = (
    "service/ranking",
    "service/webhooks",
    "service/accounts/test_erasing.py",
    "service/accounts/test_merging.py",
    "service/api/test_assertions.py",
    "service/api/test_next.py",
    "service/api/test_submit.py",
    "service/boards/test_scoring.py",
    "service/cohorts/test_paying.py",
    "service/cohorts/test_reports.py",
    "service/cohorts/test_window.py",
    "service/levels/test_versions.py",
    "service/play/test_judging.py",
    "service/play/test_rescoring.py",
    "desk/test_dashboard.py",
    "desk/test_exports.py",
    "desk/test_users_text.py",
)


def test_the_service_and_the_desk_pass_on_postgresql_too(postgres):
    """Django takes its database when it is first imported, so this needs a process of its own."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    chosen = [f"tests/{each}" for each in CHOSEN]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *chosen],
        env=environment | {"TEST_DATABASE_URL": postgres.new_database()},
        cwd=MANAGE.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
