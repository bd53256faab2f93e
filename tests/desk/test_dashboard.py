from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from games.models import Submission
from games.services.reports import dashboard
from tests.support.staff import csv_rows, scored

MONDAY = datetime(2026, 3, 2, 23, 30, tzinfo=UTC)


def test_verdicts_are_counted_by_day_level_player_and_shape(cubes, squares, add_level, ada, bob, boss):
    scored(cubes, ada.player, "novel", created_at=MONDAY, shape_detectable=True)
    scored(cubes, ada.player, "novel", created_at=MONDAY, shape_detectable=False, detected_by=["algebra"])
    scored(squares, bob.player, "trivial", created_at=MONDAY + timedelta(days=2), shape_detectable=False)
    scored(add_level(slug="lesson", practice=True), bob.player, "false", shape_detectable=False)
    ada.submit(cubes, "k >= 0")
    page = boss.open("dashboard/")
    figures = page.context["figures"]
    assert figures.over_time == {"2026-03-02": {"novel": 2}, "2026-03-03": {}, "2026-03-04": {"trivial": 1}}
    assert list(figures.by_level.items()) == [("cubes", {"novel": 2}), ("squares", {"trivial": 1})]
    assert figures.by_player == {"ada": {"novel": 2}, "bob": {"trivial": 1}}
    assert (figures.underrated, figures.overrated, figures.beyond_machines, figures.players) == (1, 1, 1, 2)
    assert page.text.count("<figure") == 6 and ">cubes (2)</text>" in page.text
    assert boss.browser.get(page.context["overrated"]).context["cl"].result_count == 1
    assert boss.open("dashboard/", level="lesson").context["figures"].verdicts == {"false": 1}


def test_the_dashboard_and_its_export_count_the_same_and_it_says_what_it_leaves_out(cubes, add_level, ada, boss):
    for verdict in ("detectable", "novel", "false"):
        scored(cubes, ada.player, verdict, shape_detectable=verdict != "false")
    scored(cubes, ada.player, "novel", review="rejected", shape_detectable=True)
    scored(add_level(slug="lesson", practice=True), ada.player, "detectable")
    scored(add_level(slug="old", current_id=cubes.pk), ada.player, "detectable")
    ada.submit(cubes, "k >= 0")
    page = boss.open("dashboard/")
    assert (
        "<strong>25.0%</strong> detectable: 1 of 4" in page.text and "<strong>75.0%</strong> detectable by" in page.text
    )
    assert "<strong>1</strong> novel, 1 of them found by no detector. 1 more rejected" in page.text
    assert (page.context["figures"].underrated, page.context["left_out"]) == (
        1,
        {"other": 1, "replaced": 1, "waiting": 1},
    )
    assert len(csv_rows(boss.browser.get(page.context["exported"] + "&file=assertions.csv"))) == 4
    assert "<strong>40.0%</strong> detectable: 2 of 5" in boss.read("dashboard/", play="all")
    everything = csv_rows(boss.open("export/", file="assertions.csv"))
    assert [row["level"] for row in everything if row["practice"] == "true"] == ["lesson"]


@pytest.mark.parametrize(("days", "period", "last"), [(100, "week", "2026-06-08"), (400, "month", "2027-04")])
def test_a_long_history_is_counted_by_week_or_month(cubes, ada, days, period, last):
    for moment in (MONDAY, MONDAY + timedelta(days=1), MONDAY + timedelta(days=days)):
        scored(cubes, ada.player, created_at=moment)
    figures = dashboard.figures(Submission.objects.all())
    bars = [(label, counts.total()) for label, counts in figures.over_time.items()]
    assert (figures.period, bars[0][1], bars[-1]) == (period, 2, (last, 1))


def test_levels_are_grouped_by_who_proves_them(add_level, squares):
    add_level(slug="both", goal="proved")
    add_level(slug="crowd", goal="proved", machines_prove=False)
    add_level(slug="machines")
    add_level(slug="baseline", goal="proved", baseline_proves=True)
    add_level(slug="open", machines_prove=False)
    add_level(slug="broken", goal="refuted")
    add_level(slug="draft", state="draft")
    groups = [[level.slug for level in levels] for levels in dashboard.proved_levels().values()]
    assert groups == [["crowd"], ["both"], ["machines"], ["baseline"], ["open"], ["broken"]]


def test_the_queue_is_counted_by_age(squares, ada, boss):
    for hours in (0, 2, 3, 24 * 40):
        oldest = scored(squares, ada.player, created_at=timezone.now() - timedelta(hours=hours))
    waiting = dashboard.waiting(boss.player)
    assert (list(waiting.ages.values()), waiting.oldest) == ([1, 2, 0, 0, 1], oldest.created_at)


def test_a_new_installation_has_a_dashboard(boss):
    assert "No assertion has been judged" in boss.read("dashboard/")
    assert "No level has" in boss.read("dashboard/", level="none")
