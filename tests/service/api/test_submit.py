from datetime import timedelta

import pytest
from kombu.exceptions import OperationalError

from config.environment import Rate
from games.models import Submission
from games.services.work import waking
from tests.support.service import drain

ROUTE = "levels/cubes/assertions/"


def test_a_submission_is_stored_before_it_is_answered(cubes, ada):
    response = ada.post(ROUTE, text="k >= 0")
    assert (response.status_code, response.json()) == (202, {"id": Submission.objects.get().pk, "status": "queued"})


def test_submitting_needs_a_token(cubes, nobody):
    assert nobody.post(ROUTE, text="k >= 0").status_code == 401


def test_an_invalid_assertion_gets_its_column_cause_and_fix(cubes, ada):
    response = ada.post(ROUTE, text="  k == cubee")
    error = response.json()
    assert (response.status_code, error["code"], error["column"], error["width"]) == (400, "invalid", 8, 5)
    assert "cubee" in error["cause"]
    assert '"cube"' in error["fix"]
    assert not Submission.objects.exists()


@pytest.mark.parametrize("body", [{"text": ""}, {"text": "k >= 0", "loop": 2}, {"text": "k + " * 20_000 + "k > 0"}])
def test_an_assertion_that_is_empty_too_long_or_for_no_loop_is_invalid(cubes, ada, body):
    assert ada.post(ROUTE, **body).json()["code"] == "invalid"


def test_a_repeated_key_stores_nothing_even_at_the_limit(cubes, ada, bob, settings):
    settings.SUBMIT_RATE, key = Rate(1, 60), {"Idempotency-Key": "one"}
    first, again, other = (each.post(ROUTE, key, text="k >= 0").json()["id"] for each in (ada, ada, bob))
    assert first == again != other
    assert ada.post(ROUTE, key, text="k >= 1").status_code == 409


def test_only_stored_submissions_of_the_last_minute_count_towards_the_rate(cubes, ada, settings):
    settings.SUBMIT_RATE = Rate(2, 60)
    statuses = [ada.post(ROUTE, text=text).status_code for text in ("k >", "k > 0", "k > 1", "k > 2")]
    assert statuses == [400, 202, 202, 429]
    oldest = Submission.objects.earliest("pk")
    Submission.objects.filter(pk=oldest.pk).update(created_at=oldest.created_at - timedelta(seconds=60))
    assert ada.post(ROUTE, text="k > 2").status_code == 202


def test_a_player_may_queue_only_so_many(cubes, ada, settings):
    settings.MAX_QUEUED = 1
    ada.submit(cubes, "k >= 0")
    assert "limit on queued assertions is 1" in ada.post(ROUTE, text="k >= 1").json()["detail"]
    drain(cubes)
    assert ada.post(ROUTE, text="k >= 1").status_code == 202


def test_submissions_are_accepted_while_the_broker_is_down(cubes, ada, monkeypatch, django_capture_on_commit_callbacks):
    def refuse(*args, **options):
        raise OperationalError("down")

    monkeypatch.setattr(waking.app, "send_task", refuse)
    monkeypatch.setattr(waking, "_paused_until", 0)
    with django_capture_on_commit_callbacks(execute=True) as wakes:
        assert ada.post(ROUTE, text="k >= 0").status_code == 202
    assert len(wakes) == 1
