from dataclasses import replace

import pytest

from config.environment import Rate
from games.models import BoardPool, Solution
from games.services.boards import painting
from tests.support.board_play import first, pairs

pytestmark = pytest.mark.usefixtures("patient_brushes")


def paint(client, brush, variables, assignment=None):
    return client.post("boards/pairs/paint/", assignment=assignment or first(0), variables=variables, brush=brush)


@pytest.mark.parametrize("brush", ["true", "exact", "search"])
def test_a_brush_changes_only_its_variables_and_stores_nothing(board, ada, brush):
    stroke = paint(ada, brush, [3, 4, 4, 7, 8]).json()
    assert (stroke["assignment"], stroke["cost"], stroke["optimal"]) == (pairs(1, 3), 180, brush == "exact")
    assert not Solution.objects.exists() and not BoardPool.objects.exists()


def test_a_stroke_may_go_downhill_and_says_when_it_breaks_a_hard_clause(board, ada):
    assert paint(ada, "false", [1], first(1)).json()["cost"] == 225
    assert paint(ada, "true", [41]).json()["hard_broken"] == 1


@pytest.mark.parametrize("variables", [[], [0], [42], [-1], [1.5], ["1"], [True], [2**70], "12", None])
def test_variables_that_are_not_the_boards_are_refused(board, ada, variables):
    assert list(paint(ada, "exact", variables).json()["fields"]) == ["variables"]


def test_a_stroke_past_its_brushs_limit_is_refused(board, ada, monkeypatch):
    monkeypatch.setitem(painting.BRUSHES, "exact", replace(painting.BRUSHES["exact"], most=3))
    assert "limit of the brush exact is 3" in paint(ada, "exact", [1, 2, 3, 4]).json()["detail"]
    assert paint(ada, "roller", [1]).status_code == 400


def test_painting_needs_a_player_and_is_limited_in_rate(board, ada, bob, nobody, settings):
    settings.PAINT_RATE = Rate(2, 60)
    statuses = [paint(each, "true", [1]).status_code for each in (ada, ada, ada, bob, nobody)]
    assert statuses == [200, 200, 429, 200, 401]


def test_a_slow_stroke_uses_more_of_the_rate(board, ada, settings, monkeypatch):
    settings.PAINT_RATE = Rate(3, 60)
    monkeypatch.setattr(painting, "SECONDS_A_STROKE", 0.05)
    assert [paint(ada, "search", [1, 2]).status_code for _ in range(2)] == [200, 429]


def test_a_stroke_is_turned_away_at_once_while_the_solver_is_taken_and_costs_no_allowance(board, ada, settings):
    settings.PAINT_RATE = Rate(2, 60)
    with painting._turn(painting.BRUSHES["exact"]):
        busy = paint(ada, "exact", [1, 2])
        assert (busy.status_code, busy.headers["Retry-After"], paint(ada, "true", [1]).status_code) == (429, "1", 200)
    assert paint(ada, "exact", [1, 2]).status_code == 200
