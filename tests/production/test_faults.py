"""Nothing that got a 202 is lost or paid twice, and no event goes untold, whatever fails meanwhile."""

import os
import random
import shutil
import signal
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import itemgetter

import pytest
import requests
from celery import Celery

from scoring.boards import storage
from scoring.boards.problem import as_text
from tests.support.board_play import PAIRS, pairs
from tests.support.launcher import Service, wait_until
from tests.support.records import clean_replay, queued, rows
from tests.support.servers import Postgres
from tests.support.service import CUBE, FIRST, LEVELS
from tests.support.stack import Stack
from tests.support.webhooks import Receiver

SUBMISSIONS, PLAYERS = 2_000, 50
# A solution to a board goes with one submission in so many.
SOLUTION_EVERY = 13
SLUGS = ("one", "two", "three")
# The cohort within which each level is played, named for its pools.
COHORTS = {"one": None, "two": "cohort", "three": "own"}
LOOPBACK = {"LOOPWRIGHT_WEBHOOK_NETWORKS": "127.0.0.1"}
SET_UP = """
from games.services.cohorts import arranging, joining
from games.models.webhooks import EventType
from tests.support.board_play import add_board
add_board()
owner = Player.objects.create(username="owner", is_staff=True)
for level, slug in {cohorts}.items():
    cohort = slug and arranging.create(owner, slug=slug, name=slug, pools=slug, levels=[level], boards=["pairs"])
    Webhook.objects.create(url={url!r}, cohort=cohort, events=EventType.values)
    for player in Player.objects.filter(is_staff=False) if cohort else ():
        joining.join(player, cohort.code)
"""


@pytest.fixture
def receiver():
    with Receiver() as started:
        started.answers += [(500, {})] * 3
        yield started


def script():
    """(slug, text). Each level is won at another stage, so that awards are in flight when things fail."""
    choose = random.Random(0)
    forms = ["k <= {} - 990", "cube != {} - {}", "k + {} >= 0", "k + {} > k", "first < {}"]
    moves = []
    for place in range(SUBMISSIONS):
        number = choose.randint(1, 999)
        moves.append((SLUGS[place % 3], choose.choice(forms).format(number, number)))
    for slug, start in zip(SLUGS, (190, 590, 1190), strict=True):
        moves[start : start + 20 : 5] = [(slug, text) for text in (CUBE, "k*k*k == cube", FIRST, f"{CUBE} && {FIRST}")]
    return moves


class Crowd:
    """Players who repeat a request, with its key, until it is accepted."""

    def __init__(self, service, receiver):
        for slug in SLUGS:
            shutil.copy(LEVELS / "cubes.c", service.folder / f"{slug}.c")
        service.manage("import_levels", *(f"{slug}.c" for slug in SLUGS), LOOPWRIGHT_DETECTOR_SECONDS="3")
        self.service, self.accepted, self.solutions, self._left = service, {}, {}, False
        self._tokens = [service.register(f"player {number}").token for number in range(PLAYERS)]
        service.manage("shell", "--command", SET_UP.format(cohorts=COHORTS, url=receiver.url))

    def __enter__(self):
        self._threads = ThreadPoolExecutor(6)
        self._sending = [self._threads.submit(self._send, *each) for each in enumerate(script())]
        return self

    def __exit__(self, kind, *_):
        try:
            for each in () if kind else self._sending:
                each.result(timeout=120)
        finally:
            self._left = True
            self._threads.shutdown(cancel_futures=True)

    def _send(self, place, move):
        player, (slug, text) = self.service.visitor(self._tokens[place % PLAYERS]), move
        within = {"cohort": COHORTS[slug]} if COHORTS[slug] else {}
        key = {"Idempotency-Key": str(place)}
        self.accepted[self._insist(player, f"levels/{slug}/assertions/", key, text=text, **within)] = text
        if place % SOLUTION_EVERY == 0:
            # Several players send each pair, and none has seen the best. A repeat of one is a solution of its own.
            assignment = pairs(place * PAIRS // SUBMISSIONS)
            self.solutions[self._insist(player, "boards/pairs/solutions/", assignment=assignment, **within)] = (
                assignment
            )

    def _insist(self, player, *request, **body):
        while not self._left:
            with suppress(requests.RequestException):
                response = player.post(*request, **body)
                if response.status_code == 202:
                    return response.json()["id"]
                assert response.status_code == 503, response.text
            time.sleep(0.1)

    def reach(self, count):
        wait_until(lambda: len(self.accepted) >= count, 120, f"{count} submissions to be accepted")

    def leaderboards(self, game="loops"):
        """By cohort."""
        member = self.service.visitor(self._tokens[0])
        return {slug: member.get("leaderboard/", cohort=slug, game=game).json()["results"] for slug in COHORTS.values()}


def assert_nothing_was_lost(crowd):
    service, accepted = crowd.service, crowd.accepted
    wait_until(lambda: not queued(service), 180, "every verdict", every=0.5)
    assert len(accepted) == SUBMISSIONS
    assert dict(rows(service, "SELECT id, text FROM games_submission")) == accepted
    assert rows(service, "SELECT id, attempts FROM games_submission WHERE given_up") == []

    results, totals = clean_replay(service)
    stored = rows(service, "SELECT id, verdict, points FROM games_submission")
    assert {pk: (verdict, points) for pk, verdict, points in stored} == results
    assert {"false", "trivial", "detectable", "duplicate", "novel"} <= {verdict for _, verdict, _ in stored}
    awarded = "SELECT player_id, SUM(points) FROM games_award WHERE board_id IS NULL GROUP BY player_id"
    assert dict(rows(service, awarded)) == totals
    names = dict(rows(service, "SELECT id, username FROM games_player"))
    earned, boards = defaultdict(Counter), crowd.leaderboards()
    played = "SELECT s.id, player_id, slug FROM games_submission s JOIN games_level l ON l.id = level_id"
    for pk, player, slug in rows(service, played):
        earned[COHORTS[slug]][names[player]] += results[pk][1]
    for cohort, ranked in boards.items():
        assert {each["name"]: each["points"] for each in ranked} == +earned[cohort] != {}


def assert_each_gain_was_paid_once(crowd):
    """A pool pays for each pair the first time: 50 for ten of them, and 250 for the rest."""
    service = crowd.service
    wait_until(lambda: not rows(service, "SELECT id FROM games_solution WHERE status = 'queued'"), 180, "every score")
    stored = rows(
        service,
        "SELECT s.id, assignment, pool_id, slug, username, points FROM games_solution s"
        " JOIN games_player p ON p.id = player_id LEFT JOIN games_cohort c ON c.id = cohort_id ORDER BY scored_at",
    )
    sent, found, paid, earned = {}, defaultdict(set), {}, defaultdict(Counter)
    for pk, packed, pool, cohort, name, points in stored:
        sent[pk] = as_text(storage.unpacked(bytes(packed), 2 * PAIRS + 1))
        assert points == (0 if sent[pk] in found[pool] else 50 if len(found[pool]) < 10 else 250)
        found[pool].add(sent[pk])
        paid[pk] = points
        earned[cohort][name] += points
    assert len(crowd.solutions) == len(range(0, SUBMISSIONS, SOLUTION_EVERY))
    assert crowd.solutions.items() <= sent.items()
    assert set(paid.values()) == {0, 50, 250}
    costs = dict(rows(service, "SELECT id, cost FROM games_boardpool"))
    assert costs == {pool: 10 * (PAIRS - len(each)) for pool, each in found.items()}
    assert dict(rows(service, "SELECT solution_id, points FROM games_award WHERE level_id IS NULL")) == +Counter(paid)
    for cohort, ranked in crowd.leaderboards("boards").items():
        assert {each["name"]: each["points"] for each in ranked} == +earned[cohort] != {}


def assert_every_event_was_told(crowd, receiver):
    service = crowd.service
    service.manage("shell", "--command", "Cohort.objects.update(closes_at=Cohort.objects.first().created_at)")
    unsettled = (
        "SELECT id FROM games_cohort WHERE closed_at IS NULL"
        " UNION SELECT id FROM games_delivery WHERE state != 'delivered'"
    )
    wait_until(lambda: not rows(service, unsettled), 180, "every delivery", every=0.5)
    bodies = defaultdict(set)
    for each in receiver.received:
        bodies[each.id].add(each.body)
    assert set(bodies) == {event for (event,) in rows(service, "SELECT event FROM games_delivery")}
    assert {len(each) for each in bodies.values()} == {1}
    assert len(receiver.received) > len(rows(service, "SELECT id FROM games_delivery")), "nothing was repeated"

    told = defaultdict(list)
    for event in sorted({each.id: each.payload for each in receiver.received}.values(), key=itemgetter("timestamp")):
        told[event["type"]].append(event["data"])
    # An event under two ids would show as one state of an assertion, told twice.
    states = [(each["id"], each["verdict"], each["points"]) for each in told["assertion.judged"]]
    assert len(set(states)) == len(states)
    assert set({each[0]: each for each in states}.values()) == set(
        rows(service, "SELECT id, verdict, points FROM games_submission")
    )
    assert {(each["level"], each["cohort"]) for each in told["assertion.judged"]} == set(COHORTS.items())
    assert sorted((each["level"], each["cohort"]) for each in told["goal.proved"]) == sorted(COHORTS.items())
    scores = sorted((each["id"], each["verdict"], each["points"]) for each in told["solution.scored"])
    assert scores == rows(service, "SELECT id, verdict, points FROM games_solution ORDER BY id")
    for game in ("loops", "boards"):
        changes = (each for each in told["leader.changed"] if (each["game"], each["ranked_on"]) == (game, "points"))
        leaders = {each["cohort"]: each["player"]["name"] for each in changes}
        assert leaders == {cohort: ranked[0]["name"] for cohort, ranked in crowd.leaderboards(game).items()}
    assert sorted(each["cohort"] for each in told["cohort.closed"]) == ["cohort", "own"]


def test_two_thousand_submissions_survive_the_loss_of_workers_redis_and_postgresql(tmp_path, redis, receiver):
    with Postgres() as postgres, Stack(tmp_path, postgres.new_database(), redis.url, **LOOPBACK) as stack:
        with Crowd(stack, receiver) as crowd, Celery(broker=redis.url, set_as_current=False) as celery:
            crowd.reach(200)
            os.kill(stack.workers()[0], signal.SIGKILL)

            crowd.reach(400)
            for level in [1, 2, 3] * 20:
                celery.send_task("games.tasks.judge_level", [level], queue="live")
                celery.send_task("games.tasks.score_board", [1], queue="live")

            crowd.reach(600)
            stack.kill("worker")
            stack.launch("worker")

            # The courier dies with a request under way, and verdicts go on while the receiver hangs.
            receiver.flowing.clear()
            heard = len(receiver.received)
            wait_until(lambda: len(receiver.received) > heard, 120, "a request to hang")
            wait_until(lambda: rows(stack, "SELECT COUNT(*) FROM games_submission WHERE status = 'scored'")[0][0] > 600)
            stack.kill("courier")
            receiver.flowing.set()
            (heartbeat := tmp_path / "courier.heartbeat").unlink()
            stack.launch("courier")
            # One that starts while PostgreSQL is down exits, and here nothing restarts it as Compose would.
            wait_until(heartbeat.exists, what="the new courier")

            crowd.reach(800)
            redis.stop()
            crowd.reach(len(crowd.accepted) + 100)
            redis.start()

            crowd.reach(1200)
            postgres.stop()
            postgres.start()

            # A Redis that hangs is worse than one that refuses.
            crowd.reach(1400)
            redis.process.send_signal(signal.SIGSTOP)
            crowd.reach(len(crowd.accepted) + 100)
            redis.process.send_signal(signal.SIGCONT)

            crowd.reach(1900)
            redis.flush()
        assert_nothing_was_lost(crowd)
        assert_each_gain_was_paid_once(crowd)
        assert_every_event_was_told(crowd, receiver)


def test_two_thousand_submissions_survive_the_killing_of_the_whole_embedded_service(tmp_path, receiver):
    with Service(tmp_path, **LOOPBACK) as service:
        with Crowd(service, receiver) as crowd:
            for count in (200, 1200):
                crowd.reach(count)
                service.kill()
                service.start()
            crowd.reach(1900)
            service.kill()
            shutil.rmtree(tmp_path / "data" / "messages")
            service.start()
        assert_nothing_was_lost(crowd)
        assert_each_gain_was_paid_once(crowd)
        assert_every_event_was_told(crowd, receiver)
