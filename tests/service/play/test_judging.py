import errno
import subprocess
import uuid
from contextlib import suppress
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.db import OperationalError
from django.utils import timezone

from games.models import Award, Pool, Standing, Submission
from games.services.play import judging, pools, recording
from games.services.work import attempts, locks, waking
from games.services.work.sweep import sweep
from scoring.engine import Game
from scoring.errors import SolverUnavailable
from scoring.solver.process import Z3Process
from tests.support.locks import held_elsewhere
from tests.support.service import CUBE, FIRST, Killed, drain
from tests.support.tools import slow

MIXED = ["k <= 5", CUBE, "k >= 0", "k == k", FIRST, "k*k*k == cube"]
VERDICTS = ["false", "novel", "detectable", "trivial", "novel", "duplicate"]


def verdicts():
    return list(Submission.objects.order_by("pk").values_list("verdict", flat=True))


def backdate(seconds):
    Submission.objects.update(created_at=timezone.now() - timedelta(seconds=seconds))


def stored():
    return [list(model.objects.order_by("pk").values()) for model in (Submission, Award, Standing, Pool)]


@slow
@pytest.mark.parametrize("batch", [1, 2, 50])
@pytest.mark.parametrize("cached", [0, 8])
def test_verdicts_depend_neither_on_batches_nor_on_the_cache(cubes, ada, monkeypatch, settings, batch, cached):
    monkeypatch.setattr(judging, "BATCH_SIZE", batch)
    monkeypatch.setattr(judging, "BATCH_SECONDS", 60)
    settings.CACHED_GAMES = cached
    for text in MIXED:
        ada.submit(cubes, text)
    drain(cubes)
    assert verdicts() == VERDICTS
    assert len(pools._shared) <= cached


def test_running_a_task_again_changes_nothing(proved_cubes):
    before = stored()
    judging.judge_waiting(proved_cubes.pk)
    assert stored() == before


def test_a_worker_that_has_been_overtaken_stores_nothing(cubes, ada, monkeypatch):
    play = Game.play

    def overtaken(game, move):
        Pool.objects.update(stamp=uuid.uuid4())
        return play(game, move)

    monkeypatch.setattr(Game, "play", overtaken)
    ada.submit(cubes, FIRST)
    judging.judge_waiting(cubes.pk)
    assert (verdicts(), Award.objects.count()) == ([""], 0)


def test_a_verdict_is_stored_with_its_awards_or_not_at_all(cubes, ada, monkeypatch):
    ada.submit(cubes, FIRST)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(recording.awards.standings, "refresh", lambda players: 1 / 0)
        judging.judge_waiting(cubes.pk)
    assert (verdicts(), Award.objects.count()) == ([""], 0)
    drain(cubes)
    assert verdicts() == ["novel"]
    assert ada.get("leaderboard/").json()["results"][0]["points"] == Submission.objects.get().points > 0


def play_through(endings, level, player, monkeypatch, texts):
    """The middle text meets each of these endings in turn. Gives those that it was spared."""
    play, endings = Game.play, list(endings)

    def deadly(game, move):
        if move.text == texts[1] and endings:
            raise endings.pop(0)
        return play(game, move)

    monkeypatch.setattr(Game, "play", deadly)
    for text in texts:
        player.submit(level, text)
    backdate(60)
    for _ in range(len(endings) + 1):
        with suppress(Killed, *attempts.OUTAGES):
            judging.judge_waiting(level.pk)
    return endings


# A batch that is killed does not say which of its assertions to suspect, so that costs one try more.
@pytest.mark.parametrize(("ending", "tries"), [(Killed, 7), (MemoryError, 2), (SoftTimeLimitExceeded, 2)])
def test_an_assertion_that_keeps_failing_is_undecided_and_its_level_goes_on(cubes, ada, monkeypatch, ending, tries):
    spared = play_through([ending] * 10, cubes, ada, monkeypatch, ["k == k", "k != 777", "k >= 0"])
    assert verdicts() == ["trivial", "undecided", "detectable"]
    assert 10 - len(spared) == tries


def test_outages_in_a_row_do_not_cost_an_assertion_its_points(cubes, ada, monkeypatch):
    outages = [Killed] * 5 + [OperationalError, SolverUnavailable] * 6
    assert not play_through(outages, cubes, ada, monkeypatch, ["k == k", FIRST, "k >= 0"])
    assert verdicts() == ["trivial", "novel", "detectable"]


@pytest.mark.parametrize("failing", ["the solver", "the store"])
def test_an_assertion_waits_for_as_long_as_the_machine_is_at_fault(cubes, ada, monkeypatch, failing):
    ada.submit(cubes, FIRST)
    backdate(60)
    with monkeypatch.context() as patch:
        if failing == "the solver":
            patch.setattr(Z3Process, "usable", False)
            patch.setattr(subprocess, "Popen", Mock(side_effect=OSError(errno.ENOMEM, "Cannot allocate memory")))
        else:
            patch.setattr(recording, "store_awards", Mock(side_effect=OperationalError))
        for _ in range(2 * attempts.MOST):
            with pytest.raises(attempts.OUTAGES):
                judging.judge_waiting(cubes.pk)
    drain(cubes)
    assert verdicts() == ["novel"]


def test_the_sweep_wakes_each_level_that_has_work_once(cubes, squares, ada, monkeypatch):
    ada.submit(cubes, "k >= 0")
    ada.submit(cubes, "k >= 1")
    woken = []
    monkeypatch.setattr(waking, "judge", woken.append)
    sweep()
    assert woken == [cubes.pk]


@pytest.mark.parametrize(("waited", "judged"), [(0, 1), (60, 3)])
def test_a_turn_is_longer_behind_a_backlog(cubes, ada, monkeypatch, waited, judged):
    clock = SimpleNamespace(now=0.0)
    play = Game.play

    def slow_play(game, move):
        clock.now += 3 * judging.TURN_SECONDS
        return play(game, move)

    monkeypatch.setattr(Game, "play", slow_play)
    monkeypatch.setattr(judging, "time", SimpleNamespace(monotonic=lambda: clock.now))
    for bound in range(5):
        ada.submit(cubes, f"k <= {bound}")
    backdate(waited)
    judging.judge_waiting(cubes.pk)
    assert Submission.objects.filter(status="scored").count() == judged


def test_a_pool_is_judged_while_another_worker_holds_a_second_pool_of_its_level(cubes, ada, bob, monkeypatch):
    Pool.objects.update(per_player=True)
    woken = []
    monkeypatch.setattr(waking, "judge", woken.append)
    for player in (ada, ada, bob):
        player.submit(cubes, "k >= 0")
    assert woken == [cubes.pk] * 2
    busy = Submission.objects.earliest("pk").pool_id
    with held_elsewhere(lambda: locks.hold_pool(cubes.pk, busy)):
        judging.judge_waiting(cubes.pk)
    assert verdicts() == ["", "", "detectable"]


def test_no_pool_is_judged_while_its_level_is_held(cubes, ada):
    ada.submit(cubes, "k >= 0")
    with held_elsewhere(lambda: locks.hold(locks.LEVEL, cubes.pk)):
        judging.judge_waiting(cubes.pk)
    assert verdicts() == [""]
    judging.judge_waiting(cubes.pk)
    assert verdicts() == ["detectable"]
