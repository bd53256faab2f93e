"""What a player must not learn, sought in the answers of every route, so that a new route is covered too."""

import re
from itertools import product

import pytest

from games.api.urls import urlpatterns
from games.models import Level, LevelData, Submission
from games.services.play import pools
from tests.support.service import Client, drain
from tests.support.tools import slow

WAITING = "cube + 86421 == k*k*k + 86421"


def all_that_is_seen(client, level):
    """The text of every GET, with every id, and with and without each filter."""
    ids = Submission.objects.values_list("pk", flat=True)
    choices = {"slug": [level.slug], "name": ["ada"], "id": ids, "ending": ["csv", "json", "jsonl"]}
    paths = ["/", "/metrics", "/admin/games/submission/", f"/admin/games/level/{level.pk}/change/"]
    for route in urlpatterns:
        if route.name not in ("schema", "docs"):
            names = list(route.pattern.converters)
            template = re.sub(r"<\w+:(\w+)>", r"{\1}", str(route.pattern))
            filled = product(*(choices[name] for name in names))
            paths += ["/api/v1/" + template.format(**dict(zip(names, each, strict=True))) for each in filled]
    answers = [client.http.get(path, query) for path in paths for query in ({}, {"level": level.slug, "around": "ada"})]
    assert all(answer.status_code < 500 for answer in answers)
    answers.append(client.post(f"levels/{level.slug}/preview/", text="k >= 0", counterexamples=list(ids)))
    return "\n".join(answer.getvalue().decode() for answer in answers)


@pytest.fixture(params=[None, "bob"])
def onlooker(request, db):
    return Client(request.param)


@slow
@pytest.mark.parametrize("practice", [False, True])
def test_no_route_shows_the_waiting_assertion_of_another_player(add_level, ada, onlooker, practice):
    level = add_level(practice=practice)
    assert ada.play(level, WAITING)["verdict"] == "unproved"
    onlooker.post("levels/cubes/assertions/", text="k*k*k == cube")
    drain(level)
    assert "86421" in all_that_is_seen(ada, level)
    assert "86421" not in all_that_is_seen(onlooker, level)


def test_no_route_shows_hidden_rows_impostors_or_the_answers(cubes, ada, onlooker):
    broken = ada.play(cubes, "k <= 300")["counterexample"]["state"]["cube"]
    puzzle = pools.puzzle_of(cubes)
    (loop,) = puzzle.level.loops
    cube = [column.name for column in loop.scope.columns].index("cube")
    shown = {value for row in loop.rows[: loop.shown] for value in row.state}
    secret = {each.state[cube] for each in (*loop.rows, *puzzle.impostors[1])} - shown
    # Long enough not to be taken for an id or part of a time.
    numbers = {str(value) for value in secret if value > 10**6}
    facts = LevelData.objects.get().facts
    baseline = {each["text"] for each in facts if not puzzle.weights[each["detector"]]}
    answers = {each["text"] for each in facts if "cube" in each["text"] and "k" in each["text"]} - baseline
    assert len(numbers) > 100
    assert answers

    seen = all_that_is_seen(onlooker, cubes)
    assert not numbers & set(re.findall(r"\d+", seen))
    assert not [text for text in answers if text in seen]
    assert numbers & set(re.findall(r"\d+", all_that_is_seen(ada, cubes))) == {broken}


@slow
def test_no_route_shows_hidden_source_even_once_it_is_proved(proved_cubes, ada):
    quotes = ["their differences", "cube += first", "steps * steps", "walk"]
    for text in ("k >= steps ==> cube >= 0", "steps >= 0", "k <= 5", "cube != 1000003 + k"):
        ada.play(proved_cubes, text)
    assert all(quote in all_that_is_seen(ada, proved_cubes) for quote in quotes)
    Level.objects.update(hide_source=True)
    seen = all_that_is_seen(ada, proved_cubes)
    assert not [quote for quote in quotes if quote in seen]
