"""Levels, and players with a client each. Nothing is judged until a test says so, since no worker runs."""

import uuid
from copy import copy
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from django.db import transaction
from django.utils import timezone

LEVELS = Path(__file__).parents[1] / "service" / "levels"
OF_ONE_COPY = {"id", "level_id", "stamp", "origin"}

# On the cubes level: true but not inductive alone, and what it needs.
CUBE = "cube == k*k*k"
FIRST = "first == 3*k*k + 3*k + 1"
# A table, and what holds on it beyond the baseline.
SQUARES = "side,area\n" + "".join(f"{side},{side * side + 3 * side}\n" for side in range(200))
AREA = "area == side*side + 3*side"


class Killed(BaseException):
    """Stands for SIGKILL, which gives a worker no chance to tidy up."""


class Client:
    """The API as one player, or as nobody. Paths are under /api/v1/."""

    def __init__(self, name=None, password=None):
        from rest_framework.test import APIClient

        from games.services.accounts import players

        self.http = APIClient()
        if name:
            self.player, self.token = players.register(name, password)
            self.http.credentials(HTTP_AUTHORIZATION=f"Token {self.token}")

    def get(self, path, headers=None, **query):
        return self.http.get(f"/api/v1/{path}", query or None, headers=headers)

    def post(self, path, headers=None, **body):
        return self.http.post(f"/api/v1/{path}", body, format="json", headers=headers)

    def patch(self, path, **body):
        return self.http.patch(f"/api/v1/{path}", body, format="json")

    def delete(self, path):
        return self.http.delete(f"/api/v1/{path}")

    def submit(self, level, text, **body):
        """Queue an assertion, and give its id."""
        response = self.post(f"levels/{level.slug}/assertions/", text=text, **body)
        assert response.status_code == 202, response.json()
        return response.json()["id"]

    def play(self, level, text, **body):
        """Submit, judge, and give the assertion as the API shows it."""
        submitted = self.submit(level, text, **body)
        drain(level)
        return self.assertion(submitted)

    def assertion(self, submitted):
        return self.get(f"assertions/{submitted}/").json()


def drain(level):
    """Do what a worker would, until nothing waits on the level."""
    from games.models import Decision
    from games.services.play import judging

    for _ in range(100):
        judging.judge_waiting(level.pk)
        undecided = Decision.objects.filter(after=None, submission__level=level)
        if not level.submissions.filter(status="queued").exists() and not undecided.exists():
            return
    raise AssertionError("the level's queue does not empty")


def drain_background():
    from games.services.work import background

    while background.waits():
        background.work()


@pytest.fixture(scope="session")
def _prepared_once():
    return {}


@pytest.fixture
def add_level(db, _prepared_once):
    """A ready level from a file of levels/, or from any path. Keywords are fields of the level, such as `slug`.

    Each file is prepared once a session, with the default weights, and copied after that.
    """
    from games.models import Level, LevelData, Pool
    from games.services.levels import importing, preparing

    def prepare(path):
        with transaction.atomic():
            level = importing.import_file(path, importing.Options())[0].level
            preparing.prepare(level.pk)
            level.refresh_from_db()
            assert level.state == "ready", level.error
            records = Level.objects.filter(pk=level.pk), LevelData.objects.filter(level=level), level.pools
            kept = [each.values().get() for each in records]
            transaction.set_rollback(True)
        return [{name: value for name, value in each.items() if name not in OF_ONE_COPY} for each in kept]

    def add(file="cubes.c", **fields):
        path = LEVELS / file
        key = path.name, path.read_bytes()
        if key not in _prepared_once:
            _prepared_once[key] = prepare(path)
        summary, data, pool = _prepared_once[key]
        level = Level.objects.create(**summary | {"digest": uuid.uuid4().hex} | fields)
        LevelData.objects.create(level=level, **data)
        Pool.objects.create(level=level, **pool | level.pool_rules)
        return level

    return add


@pytest.fixture
def cubes(add_level):
    return add_level("cubes.c")


@pytest.fixture
def squares(add_level, tmp_path):
    path = tmp_path / "squares.csv"
    path.write_text(SQUARES)
    return add_level(path)


@pytest.fixture
def nobody(db):
    return Client()


@pytest.fixture
def ada(db):
    return Client("ada")


@pytest.fixture
def boss(db):
    from tests.support.staff import Staff

    return Staff("boss", is_superuser=True)


@pytest.fixture
def reviewer(db):
    from tests.support.staff import Staff

    return Staff("rita", group="Reviewers")


@pytest.fixture
def teacher(db):
    from tests.support.staff import Staff

    return Staff("tess", group="Teachers")


@pytest.fixture
def clock(monkeypatch):
    """Time stands still at `clock.now`, wherever a service asks for it. `clock.wait` takes a timedelta's keywords."""

    class Clock:
        now = timezone.now()

        def wait(self, **length):
            self.now += timedelta(**length)

    stopped = Clock()
    monkeypatch.setattr(timezone, "now", lambda: stopped.now)
    return stopped


@pytest.fixture
def bob(db):
    return Client("bob")


@pytest.fixture
def proved_cubes(cubes, ada, bob, _prepared_once):
    """The cubes level after ada and bob have proved it between them.

    Most of that is shrinking the goal's proof, which comes out the same each time, so it is done once a session.
    """
    from scoring.programs.proofs.houdini import Houdini

    shrink = Houdini.shrink

    def shrink_once(houdini, facts, assertions, deadline):
        key = tuple(facts), tuple(assertions)
        if key not in _prepared_once:
            _prepared_once[key] = shrink(houdini, facts, assertions, deadline)
        return copy(_prepared_once[key])

    with patch.object(Houdini, "shrink", shrink_once):
        ada.play(cubes, CUBE)
        bob.play(cubes, FIRST)
    cubes.refresh_from_db()
    return cubes


def machines_at(weight):
    """This weight for every machine past the baseline."""
    from scoring.detectors.registry import DETECTORS

    return {name: weight for name, each in DETECTORS.items() if each.weight}


def accept(submissions, reviewer, note=""):
    from games.services.play import reviewing

    return reviewing.decide(submissions, "accepted", reviewer, note)


def reject(submissions, reviewer, note=""):
    from games.services.play import reviewing

    return reviewing.decide(submissions, "rejected", reviewer, note)
