"""Importing, making, exporting and rescoring boards, and the pack."""

import io
import json
import shutil
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from games.models import Board, Upload
from games.services.boards import importing, making, preparing
from games.services.levels import uploads
from games.services.work import background
from scoring.errors import Refusal
from tests.support.board_play import first, pairs, play, ranking
from tests.support.boards import PACK_FILE
from tests.support.tools import slow


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()), stderr=out)
    return out.getvalue()


@pytest.fixture(autouse=True)
def _migrated(db, monkeypatch):
    monkeypatch.setattr("games.services.upkeep.schema.migrate", lambda: None)


def test_a_board_that_is_solved_whole_is_practice_and_exports_its_optimum(tmp_path, nobody):
    (tmp_path / "Pair.v2.wcnf").write_text("1 1 0\n5 1 -2 0\n5 -1 2 0\n1 -1 -2 0\n3 2 0\n")
    assert "pair-v2 (2 variables;" in run("import_boards", tmp_path)
    shown = nobody.get("boards/pair-v2/").json()
    assert (shown["practice"], shown["optimal"], shown["points_left"], shown["settled"]) == (True, True, 0, "00")
    run("export_board", "pair-v2", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_text().splitlines()[1:] == [
        "c clause 4, line 4, weight 1: -1 -2 0",
        "s OPTIMUM FOUND",
        "o 1",
        "v 11",
    ]


def test_type_constraints_come_back_as_a_solution_file(tmp_path):
    (tmp_path / "app.json").write_text(
        json.dumps({"version": "2", "constraints": ["type:1 <= var:7", "type:1 <= type:0"]})
    )
    run("import_boards", tmp_path / "app.json")
    found = json.loads(run("export_board", "app"))
    assert found["variables"] == {"var:7": {"type_value": "type:1"}}
    assert [each["constraint"] for each in found["conflicts"]] == ["type:1 <= type:0"]


def test_a_refused_file_stops_no_other_and_the_same_clauses_are_one_board(tmp_path):
    files = {"a.cnf": "p cnf 1 1\n1 0\n", "b.wcnf": "h 1 0\nh -1 0\n", "c.wcnf": "1 1 0\n", "d.wcnf": "1 x 0\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(CommandError, match="1 added, 2 refused, 1 unchanged"):
        run("import_boards", tmp_path)
    (tmp_path / "a.cnf").write_text("p cnf 1 1\n-1 0\n")
    run("import_boards", tmp_path / "a.cnf")
    assert list(Board.objects.order_by("pk").values_list("slug", flat=True)) == ["a", "a-2"]


@slow
def test_make_boards_keeps_only_what_no_machine_solves_and_twice_changes_nothing(nobody, monkeypatch):
    arguments = "make_boards", "--count", 1, "--seed", 5, "--variables", 1500, "--seconds", 1
    assert run(*arguments).startswith("added") and run(*arguments).startswith("unchanged")
    shown = nobody.get("boards/district-1500-5/").json()
    assert not shown["practice"] and shown["machines"]["search"] <= shown["machines"]["greedy"] == shown["cost"]
    true = {number if value == "1" else -number for number, value in enumerate(shown["assignment"], 1)}
    assert sum(each["weight"] for each in shown["clauses"] if not true & {*each["literals"]}) == shown["cost"]
    monkeypatch.setattr(making, "MOST_TRIES", 2)
    with pytest.raises(CommandError, match="solved 2 boards of 20 variables"):
        run("make_boards", "--variables", 20)
    assert Board.objects.count() == 1


def test_sizes_rise_from_500_to_20000():
    assert (making.sizes(1), making.sizes(3)) == ([500], [500, 3162, 20_000])


def test_an_export_has_the_best_of_the_players_and_the_machines_or_the_players_alone(board, ada):
    play(ada, board, pairs(19))
    assert run("export_board", "pairs").endswith(f"s SATISFIABLE\no 90\nv {pairs(*range(10), 19)}\n")
    assert run("export_board", "pairs", "--players").endswith(f"o 190\nv {pairs(19)}\n")
    assert run("export_board", "pairs", "--wcnf").startswith("10 1 0\n25 1 -2 0\n")


def test_stronger_machines_take_back_beyond_points_and_a_dry_run_only_says_so(board, ada, bob):
    play(ada, board, first(10))
    play(bob, board, first(14))
    said = run("rescore", "pairs", "--redetect", "--seconds", 30, "--dry-run")
    assert "2 of 2 solutions change" in said and "search: 100 -> 0, which is optimal" in said
    assert "0 of 2 solutions change" in run("rescore")
    assert ranking(ada) == [("bob", 1000), ("ada", 500)]
    run("rescore", "--redetect")
    assert (ranking(ada), ranking(ada, points="beyond")) == ([("ada", 250), ("bob", 100)], [])
    assert Board.objects.get().practice


@pytest.mark.parametrize(("levels_ahead", "then"), [(1, ["1.c", "uploaded"]), (0, ["uploaded", "1.c"])])
def test_the_pack_is_queued_as_seeds_once_and_waits_for_the_loops_tutorial(tmp_path, monkeypatch, levels_ahead, then):
    shutil.copy(PACK_FILE, tmp_path)
    assert (importing.queue_pack(tmp_path), importing.queue_pack(tmp_path)) == (17, 0)
    for place, tutorial in enumerate([1, None]):
        Upload.objects.create(name=f"{place}.c", origin=f"pack:{place}", options={"tutorial": tutorial})
    Board.objects.create(slug="uploaded", digest="uploaded")
    order = []

    def read_next_upload(**_):
        upload = Upload.objects.filter(state="waiting").order_by("pk").first()
        order.extend([upload.name] if upload else [])
        return upload and Upload.objects.filter(pk=upload.pk).update(state="done")

    def prepare(board_id):
        board = Board.objects.get(pk=board_id)
        order.append(board.lesson if board.recipe else board.slug)
        return Board.objects.filter(pk=board_id).update(state="ready", practice=board.lesson is not None)

    monkeypatch.setattr(uploads, "read_next_upload", read_next_upload)
    monkeypatch.setattr(preparing, "prepare", prepare)
    monkeypatch.setattr("games.services.levels.offering.starting_up", lambda: not order)
    monkeypatch.setattr(preparing, "LEVELS_AHEAD", levels_ahead)
    while background.waits():
        background.work()
    assert order == ["0.c", 1, 2, 3, 4, 5, *then, *[None] * 12]


def test_a_changed_seed_retires_the_board_that_it_replaces_and_a_bad_pack_is_refused(tmp_path):
    for seed in (1, 2):
        (tmp_path / "boards.toml").write_text(f'[town]\ntitle = "Town"\nvariables = 500\nseed = {seed}\n')
        importing.queue_pack(tmp_path)
    assert dict(Board.objects.values_list("slug", "state")) == {"town": "retired", "town-2": "preparing"}
    (tmp_path / "boards.toml").write_text('[town]\ntitle = "Town"\nvariables = 500\n')
    with pytest.raises(Refusal, match=r"\[town\] needs `variables` and `seed`"):
        importing.queue_pack(tmp_path)


@slow
def test_the_web_process_and_the_workers_start_without_the_boards_libraries():
    code = "import sys, django; django.setup(); import config.urls, games.tasks"
    code += "; print({'pysat', 'rustworkx'} & {*sys.modules})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=PACK_FILE.parents[2])
    assert done.stdout == "set()\n", done.stderr
