from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from games.models import Award, Rescoring, Season, Standing, Submission
from games.services.play import weights
from tests.support.service import AREA, CUBE, FIRST, Client, drain, machines_at
from tests.support.staff import work


def test_a_preview_shows_what_applying_it_then_does(proved_cubes, boss, ada):
    before = ada.get("me/").json()["points"]
    boss.send("weight/", **weights.current() | machines_at(2))
    page = f"rescoring/{Rescoring.objects.get().pk}/change/"
    assert "Replayed 0 of 1" in boss.read(page)
    assert boss.send(page).status_code == 403, "a preview must be finished before it is applied"
    work()
    foreseen = dict(boss.open(page).context["players"])["ada"]
    assert (ada.get("me/").json()["points"], weights.current()["algebra"]) == (before, 1)

    boss.send(page)
    work()
    assert ada.get("me/").json()["points"] == before + foreseen == 2 * before
    assert weights.current()["algebra"] == 2


def preview(boss, **changes):
    boss.send("weight/", **weights.current() | changes)
    work()
    return f"rescoring/{Rescoring.objects.latest('pk').pk}/change/"


@pytest.mark.parametrize("since", ["another", "itself", "a command", "a level alone"])
def test_a_preview_that_would_now_do_something_else_is_refused_and_can_be_made_again(proved_cubes, boss, since):
    page = preview(boss, **machines_at(2))
    if since == "a command":
        call_command("rescore", "--weight", "algebra=3")
    elif since == "a level alone":
        boss.send(f"level/{proved_cubes.pk}/change/", step="rescore")
    else:
        boss.send(page if since == "itself" else preview(boss, **machines_at(4)))
    before = weights.current(), Rescoring.objects.count()
    for step in ("", "with_later_play"):
        refused = boss.send(page, step=step).text
        assert "Nothing was applied." in refused and "Apply this" not in refused
    assert (weights.current(), Rescoring.objects.count()) == before
    again = boss.send(page, step="again").context["job"]
    assert (again.dry_run, again.weights) == (True, weights.current() | machines_at(2))


def test_a_preview_that_play_has_overtaken_is_applied_only_by_someone_who_is_told(cubes, ada, boss):
    page = preview(boss, **machines_at(2))
    ada.play(cubes, "k >= 0")
    assert "1 verdict or decision came after" in boss.send(page).text and weights.current()["algebra"] == 1
    boss.send(page, step="with_later_play")
    assert weights.current()["algebra"] == 2


def test_a_preview_shows_the_totals_and_ranks_that_follow(proved_cubes, squares, boss, nobody):
    def board():
        rows = nobody.get("leaderboard/").json()["results"]
        return {each["name"]: (each["rank"], each["points"], each["beyond"]) for each in rows}

    cy = Client("cy")
    boss.post("staff/decisions/", assertions=[cy.play(squares, AREA)["id"]], review="accepted")
    drain(squares)
    before, page = board(), preview(boss, **machines_at(2) | {"algebra": 0})
    shifts = boss.open(page).context["shifts"]
    boss.send(page)
    work()
    after = board()
    assert shifts and before != after
    for side, shown in enumerate((before, after)):
        foreseen = {name: (each.rank[side], each.points[side], each.beyond[side]) for name, each in shifts}
        changed = (name for name in before if before[name] != after.get(name))
        assert foreseen == {name: shown.get(name, (None, 0, 0)) for name in changed}


def test_a_weight_out_of_range_starts_nothing(boss):
    assert "greater than or equal to 0" in boss.send("weight/", **weights.current() | {"horn": -1}).text
    assert not Rescoring.objects.exists()


def test_rescoring_with_unchanged_settings_leaves_every_total_and_rank(add_level, squares, ada, bob, boss):
    Season.objects.create(slug="now", name="Now", starts_at=timezone.now() - timedelta(days=1))
    cubes, twin, cy, di = add_level(), add_level(slug="twin"), Client("cy"), Client("di")

    def decide(review, level, assertion):
        assert boss.post("staff/decisions/", assertions=[assertion["id"]], review=review).status_code == 202
        drain(level)

    # Ada and cy tie, and so do bob and di, who get there in the other order.
    first = ada.play(cubes, CUBE)
    cy.play(twin, CUBE)
    di.play(twin, FIRST)
    bob.play(cubes, FIRST)
    weak, strong = boss.play(squares, "area >= 4*side"), Client("ed").play(squares, AREA)
    decide("accepted", squares, weak)
    decide("accepted", squares, strong)
    late = ada.play(squares, "side*(side + 3) == area")
    decide("rejected", squares, weak)
    decide("rejected", squares, late)
    decide("rejected", cubes, first)
    decide("accepted", cubes, first)
    for text in ("k <= 5", "k >= 0", "k*k*k == cube"):
        bob.play(cubes, text)

    def stored():
        views = [{}, {"season": "now"}, *({"level": slug} for slug in ("cubes", "twin", "squares"))]
        return (
            [ada.get("leaderboard/", **view).json() for view in views],
            list(Submission.objects.order_by("pk").values("verdict", "points", "review")),
            *(list(model.objects.order_by("pk").values()) for model in (Award, Standing)),
        )

    before = stored()
    assert len(before[0][0]["results"]) == 5
    boss.send("weight/", **weights.current())
    work()
    boss.send(f"rescoring/{Rescoring.objects.get().pk}/change/")
    boss.send(f"level/{squares.pk}/change/", step="rescore")
    work()
    assert list(Rescoring.objects.values_list("state", "reports")) == [("done", [])] * 3
    assert stored() == before
