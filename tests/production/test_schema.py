"""Schemathesis, against the real service with played levels."""

import subprocess
import sys

import pytest

from tests.support.launcher import Service
from tests.support.service import FIRST
from tests.support.stored_data import restore, sign_in

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,"
    "response_schema_conformance,negative_data_rejection,unsupported_method"
)
# Most requests name something that exists, so that they get past the 404.
CONFIG = """
[dictionaries]
slugs = { values = ["cubes", "lesson", "squares", "pairs"] }
assignments = { values = ["00000000000000000000000000000000000000000", "11110000000000000000000000000000000000000"] }
ids = { values = [1, 2, 3, 4, 5, 6, 7] }
names = { values = ["ada", "bob"] }
texts = { values = ["k >= 0", "k <= 5", "cube == k*k*k", "area >= side", "k >"] }

[parameters]
"path.slug" = { dictionary = "slugs", probability = 0.9 }
"path.id" = { dictionary = "ids", probability = 0.8 }
"path.name" = { dictionary = "names", probability = 0.5 }
"query.level" = { dictionary = "slugs", probability = 0.5 }
"query.around" = { dictionary = "names", probability = 0.5 }
"body.assignment" = { dictionary = "assignments", probability = 0.7 }
"body.text" = { dictionary = "texts", probability = 0.7 }
"""
# Two would end the session that the other requests need. A made-up webhook would send requests to a made-up host.
LEFT_OUT = r"^/api/v1/(tokens/current|me/tokens|staff/webhooks)/$"
SET_UP = """
from tests.support.board_play import add_board
add_board()
Player.objects.filter(username="ada").update(is_superuser=1, is_staff=1)
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    restore(folder)
    (folder / "schemathesis.toml").write_text(CONFIG)
    # Hashing a password is slow on purpose, so most sign-ins are left to the limit.
    with Service(folder, LOOPWRIGHT_SIGN_IN_RATE="12/min", LOOPWRIGHT_SUBMIT_RATE="10000/min") as service:
        service.manage("shell", "--command", SET_UP)
        sign_in(service, "bob").play("cubes", FIRST)
        yield service


def assert_no_failure(service, *options):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/api/v1/schema/", "--checks", CHECKS]
    done = subprocess.run(
        [*command, "--seed", "1", "--max-examples", "10", "--generation-database", "none", "--no-color", *options],
        env=service.environment | {"no_proxy": "127.0.0.1"},
        cwd=service.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in service.log()


def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(service):
    token = f"Authorization: Token {sign_in(service, 'ada').token}"
    assert_no_failure(service, "--header", token, "--exclude-path-regex", LEFT_OUT, "--phases", "coverage,fuzzing")


def test_nor_does_one_without_a_token(service):
    assert_no_failure(service, "--phases", "fuzzing", "--max-examples", "3")
