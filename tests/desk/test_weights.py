from datetime import timedelta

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
