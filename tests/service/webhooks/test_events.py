from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from games.models import Cohort, Delivery, Level, Submission
from games.services.accounts import erasing
from games.services.cohorts import arranging, closing
from games.services.play import recording, rescoring
from games.services.webhooks import managing
from tests.support.cohorts import BOTH, Student, add_cohort
from tests.support.service import CUBE, FIRST, Killed, drain, machines_at, reject
from tests.support.webhooks import add_webhook, deliver


@pytest.fixture
def public(db, receiver):
    add_webhook(receiver.url)
    return receiver


def told(receiver, kind, *fields):
    """These fields of each event of the kind that has come since the last call, with players by name."""
    deliver()
    found = [[data[name] for name in fields] for data in receiver.data(kind)]
    receiver.received = [each for each in receiver.received if each.payload["type"] != kind]
    return [tuple(map(_named, each)) for each in found]


def _named(value):
    return (
        sorted(map(_named, value)) if isinstance(value, list) else value["name"] if isinstance(value, dict) else value
    )


def hide(client):
    client.player.hidden = True
    client.player.save()


def test_verdicts_their_revisions_the_proof_and_the_leader_are_told(public, cubes, ada, bob, nobody):
    first = ada.play(cubes, CUBE)
    deliver()
    assert public.data("assertion.judged") == [
        {
            **{name: first[name] for name in ("id", "level", "loop", "verdict", "points", "beyond", "review")},
            "player": {"id": ada.player.pk, "name": "ada", "external_id": None},
            "cohort": None,
        }
    ]
    second = bob.play(cubes, FIRST)
    assert told(public, "assertion.judged", "player", "verdict", "points") == [
        ("ada", "unproved", 0),
        ("ada", "novel", ada.assertion(first["id"])["points"]),
        ("bob", "novel", second["points"]),
    ]
    assert told(public, "goal.proved", "level", "players") == [("cubes", ["ada", "bob"])]
    leader = nobody.get("leaderboard/").json()["results"][0]
    changes = told(public, "leader.changed", "ranked_on", "player", "previous", "points")
    assert changes == [("points", leader["name"], None, leader["points"])]

    bob.play(cubes, "k == k")
    deliver()
    assert [each.payload["type"] for each in public.received] == ["assertion.judged"]


def test_a_review_and_a_rescore_tell_of_what_they_change_and_no_more(proved_cubes, public, boss):
    rescoring.rescore(proved_cubes)
    assert not Delivery.objects.exists()
    rescoring.rescore(proved_cubes, machines_at(2))
    stored = list(Submission.objects.order_by("pk").values_list("id", "points"))
    assert told(public, "assertion.judged", "id", "points") == stored
    reject(Submission.objects.filter(pk=stored[0][0]), boss.player)
    drain(proved_cubes)
    assert told(public, "assertion.judged", "id", "points", "review") == [(stored[0][0], 0, "rejected")]
    assert told(public, "goal.proved") == []


def test_an_event_is_stored_with_its_verdict_or_not_at_all(public, cubes, ada, monkeypatch):
    ada.submit(cubes, "k == k")

    def die(*_):
        raise Killed

    for target, name in ((recording, "store_awards"), (Delivery.objects, "bulk_create")):
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(target, name, die)
            drain(cubes)
        assert (Submission.objects.get().status, Delivery.objects.count()) == ("queued", 0)
    drain(cubes)
    assert (Delivery.objects.count(), public.received) == (1, [])


@pytest.mark.parametrize(("text", "queries"), [("k == k", 0), (BOTH, 1)])
def test_with_no_webhook_only_a_verdict_that_pays_spends_a_query_on_them(cubes, ada, text, queries):
    ada.submit(cubes, text)
    with CaptureQueriesContext(connection) as made:
        drain(cubes)
    assert sum('"games_webhook"' in each["sql"] or "games_delivery" in each["sql"] for each in made) == queries


def test_webhooks_get_the_kinds_that_they_chose_and_one_event_has_one_id(network, public, cubes, ada):
    chooser = network.receiver()
    add_webhook(chooser.url, events=["goal.proved"])
    ada.play(cubes, BOTH)
    deliver()
    (proof,) = chooser.received
    assert [each.body for each in public.received if each.id == proof.id] == [proof.body]


def test_nothing_is_told_of_a_hidden_player(public, cubes, add_level, ada):
    hide(ada)
    ada.play(cubes, BOTH)
    ada.play(add_level(slug="lesson", practice=True), BOTH)
    deliver()
    assert [each.payload["data"] for each in public.received] == [{"level": "cubes", "players": [], "cohort": None}]


@pytest.mark.parametrize("vanish", [hide, lambda client: erasing.erase(client.player)])
def test_a_player_who_has_since_vanished_is_not_named_by_a_repeat_or_as_the_last_leader(public, cubes, ada, vanish):
    ada.play(cubes, BOTH)
    deliver()
    public.received.clear()
    vanish(ada)
    managing.repeat(Delivery.objects.all())
    deliver()
    assert not any(b"ada" in each.body or b'"id"' in each.body for each in public.received)
    assert told(public, "leader.changed", "player", "previous") == [(None, None)]


@pytest.mark.parametrize("pools", ["own", "cohort", "public"])
def test_a_cohorts_webhook_hears_of_it_alone_and_the_public_one_of_public_play(
    network, public, cubes, boss, ada, pools
):
    ours, theirs = add_cohort(boss, cubes, pools=pools), add_cohort(boss, cubes, slug="other", pools=pools)
    grader, other = network.receiver(), network.receiver()
    add_webhook(grader.url, ours), add_webhook(other.url, theirs)
    student = Student("sam", ours, external_id="s-1")
    student.play(cubes, BOTH)
    student.play(cubes, "k == k", cohort=None)
    ada.play(cubes, "k == k")
    deliver()
    assert grader.data("assertion.judged")[0]["player"]["external_id"] == "s-1"
    assert told(grader, "assertion.judged", "cohort", "player", "verdict") == [("class", "sam", "novel")]
    assert told(grader, "goal.proved", "players") == [(["sam"],)]
    assert told(grader, "leader.changed", "player") == [("sam",)]
    assert other.received == []
    assert not any(b"s-1" in each.body or b"class" in each.body for each in public.received)
    assert len(public.received) == (5 if pools == "public" else 2)


def test_a_private_level_is_told_only_to_its_cohort(network, public, cubes, boss):
    cohort, grader = add_cohort(boss, cubes, pools="public"), network.receiver()
    add_webhook(grader.url, cohort)
    Level.objects.update(private=True)
    Student("sam", cohort).play(cubes, BOTH)
    assert told(grader, "goal.proved", "level") == [("cubes",)]
    assert not any(b"cubes" in each.body for each in public.received)


def test_what_follows_a_freeze_is_held_until_the_thaw_and_the_close_is_told_once(receiver, cubes, boss):
    cohort = add_cohort(boss, cubes)
    add_webhook(receiver.url, cohort)
    student = Student("sam", cohort)
    student.play(cubes, "k == k")
    arranging.change(cohort, boss.player, freezes_at=timezone.now())
    student.play(cubes, BOTH)
    Cohort.objects.update(closes_at=timezone.now() - timedelta(seconds=1))
    closing.close_due(), closing.close_due()
    assert told(receiver, "assertion.judged", "verdict") == [("trivial",)]
    assert told(receiver, "cohort.closed", "cohort") == [("class",)]
    assert receiver.received == []
    assert {managing.standing(each) for each in Delivery.objects.filter(state="waiting")} == {"held"}

    arranging.change(cohort, boss.player, freezes_at=None)
    deliver()
    kinds = sorted(each.payload["type"] for each in receiver.received)
    assert kinds == ["assertion.judged", "goal.proved", "leader.changed"]
