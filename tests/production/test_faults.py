"""Nothing that got a 202 is lost or paid twice, whatever fails meanwhile."""

import os
import random
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests
from celery import Celery

from tests.support.launcher import Service, wait_until
from tests.support.records import clean_replay, queued, rows
from tests.support.servers import Postgres
from tests.support.service import CUBE, FIRST, LEVELS
from tests.support.stack import Stack

SUBMISSIONS, PLAYERS = 2_000, 50
SLUGS = ("one", "two", "three")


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

    def __init__(self, service):
        for slug in SLUGS:
            shutil.copy(LEVELS / "cubes.c", service.folder / f"{slug}.c")
        service.manage("import_levels", *(f"{slug}.c" for slug in SLUGS), LOOPWRIGHT_DETECTOR_SECONDS="3")
        self.service, self.accepted, self._left = service, {}, False
        self._tokens = [service.register(f"player {number}").token for number in range(PLAYERS)]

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
        while not self._left:
            with suppress(requests.RequestException):
                response = player.post(f"levels/{slug}/assertions/", {"Idempotency-Key": str(place)}, text=text)
                if response.status_code == 202:
                    self.accepted[response.json()["id"]] = text
                    return
                assert response.status_code == 503, response.text
            time.sleep(0.1)

    def reach(self, count):
        wait_until(lambda: len(self.accepted) >= count, 120, f"{count} submissions to be accepted")


def assert_nothing_was_lost(service, accepted):
    wait_until(lambda: not queued(service), 180, "every verdict", every=0.5)
    assert len(accepted) == SUBMISSIONS
    assert dict(rows(service, "SELECT id, text FROM games_submission")) == accepted
    assert rows(service, "SELECT id, attempts FROM games_submission WHERE given_up") == []

    results, totals = clean_replay(service)
    stored = rows(service, "SELECT id, verdict, points FROM games_submission")
    assert {pk: (verdict, points) for pk, verdict, points in stored} == results
    assert {"false", "trivial", "detectable", "duplicate", "novel"} <= {verdict for _, verdict, _ in stored}
    assert dict(rows(service, "SELECT player_id, SUM(points) FROM games_award GROUP BY player_id")) == totals
    names = dict(rows(service, "SELECT id, username FROM games_player"))
    ranked = service.visitor().get("leaderboard/").json()["results"]
    assert {each["name"]: each["points"] for each in ranked} == {names[pk]: total for pk, total in totals.items()} != {}


def test_two_thousand_submissions_survive_the_loss_of_workers_redis_and_postgresql(tmp_path, redis):
    with Postgres() as postgres, Stack(tmp_path, postgres.new_database(), redis.url) as stack:
        with Crowd(stack) as crowd, Celery(broker=redis.url, set_as_current=False) as celery:
            crowd.reach(200)
            os.kill(stack.workers()[0], signal.SIGKILL)

            crowd.reach(400)
            for level in [1, 2, 3] * 20:
                celery.send_task("games.tasks.judge_level", [level], queue="live")

            crowd.reach(600)
            stack.kill("worker")
            stack.launch("worker")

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
        assert_nothing_was_lost(stack, crowd.accepted)


def test_two_thousand_submissions_survive_the_killing_of_the_whole_embedded_service(tmp_path):
    with Service(tmp_path) as service:
        with Crowd(service) as crowd:
            for count in (200, 1200):
                crowd.reach(count)
                service.kill()
                service.start()
            crowd.reach(1900)
            service.kill()
            shutil.rmtree(tmp_path / "data" / "messages")
            service.start()
        assert_nothing_was_lost(service, crowd.accepted)
