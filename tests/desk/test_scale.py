from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.models import Player, Submission
from tests.support.board_play import add_board, first, play
from tests.support.crowd import add_crowd
from tests.support.staff import scored
from tests.support.tools import slow

PAGES = [
    "submission/", "submission/?verdict=detectable&detector=daikon&since=2020-01-01&search=k",
    "submission/?player=boss", "submission/?level=cubes", "queue/", "decision/", "award/", "level/", "player/",
    "upload/", "rescoring/", "season/", "dashboard/", "export/", "cohort/", "board/", "solution/",
]  # fmt: skip
ROUTES = [
    "staff/assertions/", "staff/queue/", "staff/decisions/", "assertions/", "levels/", "levels/cubes/provers/",
    "leaderboard/", "seasons/", "players/boss/", "staff/exports/assertions.csv?verdict=novel",
    "staff/exports/leaderboard.jsonl", "staff/exports/practice.csv", "boards/", "solutions/",
]  # fmt: skip


def queries(boss):
    counts = {}
    for ask, path in [*((boss.open, page) for page in PAGES), *((boss.get, route) for route in ROUTES)]:
        with CaptureQueriesContext(connection) as made:
            response = ask(path)
            assert response.status_code == 200 and response.getvalue(), path
        counts[path] = len(made)
    return counts


@slow
def test_lists_run_as_many_queries_with_100_000_assertions_as_with_ten(cubes, squares, board, add_level, boss):
    add_crowd([cubes], boss.player, players=3, assertions=8)
    scored(squares, boss.player, "novel")
    scored(squares, boss.player)
    play(boss, board, first(1))
    few = queries(boss)

    levels = [cubes, squares, *(add_level(slug=f"level-{number}", practice=number < 3) for number in range(20))]
    add_crowd(levels, boss.player, players=7_000, assertions=10_000, copies=10)
    for level in levels:
        scored(level, boss.player, "novel")
    for number in range(3):
        play(boss, add_board(f"board-{number}"), first(1))
    assert Submission.objects.count() > 100_000 and Player.objects.count() > 7_000
    assert queries(boss) == few
    assert max(few.values()) <= 16
    assert len(boss.read("submission/")) < 100_000, "no filter lists every player"
