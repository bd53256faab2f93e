from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from games.models import Award, Band, Level, Player, Season
from games.services.ranking import standings
from games.services.ranking.awards import settle
from tests.support.tools import slow

START = datetime(2030, 1, 1, tzinfo=UTC)
# A player, a level, a day, points and beyond points. Few values, so that ties are common; some share a band.
AMOUNTS = st.sampled_from([(1, 0), (1, 1), (2, 1), (500, 0), (500, 500), (501, 500), (501, 501), (1001, 2)])
AWARDS = st.tuples(st.integers(0, 6), st.integers(0, 1), st.integers(0, 3), AMOUNTS)


def pay(player, level, day, amounts):
    when = START + timedelta(days=day)
    award = Award(player=player, level=level, kind="bonus", submitted_at=when, earned_at=when)
    award.points, award.beyond = amounts
    settle([award])
    return award


def expected_ranking(awards, players, measure):
    totals, reached = defaultdict(Counter), {}
    for player, _, day, amounts in awards:
        earned = dict(zip(("points", "beyond"), amounts, strict=True))
        totals[player].update(earned)
        if earned[measure]:
            reached[player] = max(reached.get(player, 0), day)
    order = sorted(reached, key=lambda player: (-totals[player][measure], reached[player], player))
    return [{"rank": n, "name": players[each].username, **totals[each]} for n, each in enumerate(order, 1)]


def walk(client, page):
    results = page["results"]
    while page["next"]:
        page = client.http.get(page["next"]).json()
        results = results + page["results"]
    return results


@slow
@pytest.mark.parametrize("measure", ["points", "beyond"])
@settings(derandomize=True, max_examples=8, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(AWARDS, min_size=6, max_size=16), st.integers(0, 6), st.integers(1, 4), st.booleans())
def test_every_view_is_a_slice_of_one_ranking(nobody, measure, awards, hidden, limit, season_made_first):
    with transaction.atomic():
        players = [Player.objects.create(username=f"p{n}") for n in range(7)]
        levels = [Level.objects.create(slug=f"l{n}", state="ready") for n in range(2)]
        season = Season(slug="s", name="S", starts_at=START + timedelta(days=1), ends_at=START + timedelta(days=3))
        if season_made_first:
            season.save()
        paid = [pay(players[player], levels[level], day, points) for player, level, day, points in awards]
        paid[0].points = 0
        settle(paid[:1])
        season.save()
        players[hidden].hidden = True
        players[hidden].save()

        for view in ({}, {"level": "l0"}, {"season": "s"}, {"level": "l0", "season": "s"}):
            counted = [
                (player, level, day, points)
                for player, level, day, points in awards[1:]
                if player != hidden and ("level" not in view or level == 0) and ("season" not in view or 1 <= day < 3)
            ]
            whole = expected_ranking(counted, players, measure)
            view["points"] = measure
            assert walk(nobody, nobody.get("leaderboard/", limit=limit, **view).json()) == whole
            for index, place in enumerate(whole):
                around = nobody.get("leaderboard/", around=place["name"], limit=limit, **view).json()
                start = max(min(index - (limit - 1) // 2, len(whole) - limit), 0)
                assert around["results"] == whole[start : start + limit]
                assert walk(nobody, around) == whole[start:]

        kept = set(Band.objects.exclude(players=0).values_list("leaderboard", "measure", "floor", "players"))
        standings.recount_bands()
        assert set(Band.objects.values_list("leaderboard", "measure", "floor", "players")) == kept
        transaction.set_rollback(True)


def test_a_player_with_no_points_sees_the_last_places(proved_cubes, nobody):
    Player.objects.create(username="new")
    assert nobody.get("leaderboard/", around="new").json() == nobody.get("leaderboard/").json()


@pytest.mark.parametrize("query", [{"level": "none"}, {"season": "none"}, {"around": "none"}])
def test_a_leaderboard_of_something_unknown_is_not_found(nobody, query):
    assert nobody.get("leaderboard/", **query).status_code == 404
