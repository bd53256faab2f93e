import os
import signal
from functools import partial

import pytest
from django.core.management import CommandError

from games.models import Level
from games.services.levels import preparing
from games.services.work import spreading
from scoring import engine
from scoring.errors import Refusal
from tests.support.importing import imported, write
from tests.support.instrumenting import PROGRAMS, STRICT, built, instrumented, ran
from tests.support.staff import csv_rows
from tests.support.tools import slow

UP = "int up(int n) { assume(n >= 0); int i = 0; while (i < n) i = step(i); assert(i == n); return i; }\n"
DOWN = "int down(int n) { while (n > LOW) n -= unknown() ? 1 : 2; return n; }\n"
UTIL = f'#include "sizes.h"\nint step(int i) {{ return i + 1; }}\n{UP}{DOWN}'
WRONG = "void wrong(int n) { int i = 0; while (i < n) i++; assert(i == 3); }\n"
FLOATS = "void drift(double x) { while (x < 9) x *= 2; }\n"


@pytest.fixture
def tree(db, tmp_path, monkeypatch):
    # Only the baseline runs, since nothing here is about the machines.
    monkeypatch.setattr(engine, "prepare", partial(engine.prepare, only=["source", "daikon"]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write(tmp_path / "tree/a/sizes.h", "#define LOW 0\n#define UNUSED 1\n")
    write(tmp_path / "tree/a/util.c", UTIL)
    write(tmp_path / "tree/b/util.c", WRONG + FLOATS)
    return tmp_path / "tree"


def changes(*arguments):
    return {each["slug"] or each["function"]: each["change"] for each in imported(*arguments, "--jobs", "1")}


def test_each_function_becomes_a_level_that_knows_its_place(tree, ada, boss):
    said = imported(tree, "--each-function", "--jobs", "2")
    assert [(each["slug"], each["change"]) for each in said] == [
        (None, "refused"), ("a-util-up", "added"), ("a-util-down", "added"), ("b-util-wrong", "added"),
    ]  # fmt: skip
    assert "`instrument`" in said[0]["reason"]
    shown, level = ada.get("levels/b-util-wrong/"), Level.objects.get(slug="b-util-wrong")
    assert [shown.json()[name] for name in ("path", "function", "difficulty")] == ["b/util.c", "wrong", 1]
    assert str(tree) not in shown.text + ada.get("levels/").text
    assert (level.root, bytes(level.data.file_text)) == (str(tree), (tree / "b/util.c").read_bytes())
    assert "b/util.c" in boss.read(f"level/{level.pk}/change/")
    ada.play(level, "i >= 0")
    (row,) = csv_rows(boss.get("staff/exports/assertions.csv"))
    assert (row["level_path"], row["level_function"]) == ("b/util.c", "wrong")


def test_only_the_chosen_statuses_are_added_and_a_dry_run_adds_none(tree):
    wanted = {"a-util-down": "added", "b-util-wrong": "added", "up": "skipped", "drift": "skipped"}
    assert changes(tree, "--each-function", "--only", "refuted,no-goal", "--dry-run") == wanted
    assert not Level.objects.exists()
    assert changes(tree, "--each-function", "--only", "refuted,no-goal", "--draft") == wanted
    assert list(Level.objects.values_list("state", flat=True)) == ["draft", "draft"]
    with pytest.raises(CommandError, match="give some of"):
        imported(tree, "--only", "solved")


@slow
@pytest.mark.parametrize(
    ("file", "old", "new", "replaced"),
    [
        ("util.c", "int step", "// Moved.\n\nint calls;\nint spare(int k) { return calls + k / 2; }\nint step", []),
        ("util.c", "while (i < n)", "while ( /* still */ i<n )\n", []),
        ("sizes.h", "UNUSED 1", "UNUSED 2", []),
        ("util.c", "i + 1", "i + 2", ["util-up"]),
        ("util.c", "? 1 : 2", "? 1 : 3", ["util-down"]),
        ("sizes.h", "LOW 0", "LOW 5", ["util-down"]),
    ],
)
def test_an_edit_makes_new_versions_of_only_the_functions_that_it_changes(tree, file, old, new, replaced):
    changes(tree / "a", "--each-function", "--root", tree)
    write(tree / "a" / file, (tree / "a" / file).read_text().replace(old, new))
    said = changes(tree / "a/util.c", "--each-function")
    assert said == dict.fromkeys(["util-up", "util-down"], "unchanged") | dict.fromkeys(replaced, "replaced")
    assert list(Level.objects.filter(version=2).values_list("slug", flat=True)) == replaced
    kept = {(each.path, bytes(each.data.file_text)) for each in Level.objects.all()}
    assert kept == {("a/util.c", (tree / "a/util.c").read_bytes())}


def test_paths_start_at_the_checkout_and_follow_it_when_it_moves(tree):
    (tree / ".git").mkdir()
    changes(tree / "b", "--function", "wrong")
    moved = tree.rename(tree.with_name("moved"))
    assert changes(moved / "b", "--function", "wrong") == {"util": "unchanged"}
    assert Level.objects.values_list("root", "path").get() == (str(moved), "b/util.c")


def test_a_level_that_a_worker_has_taken_is_waited_for(tree, monkeypatch):
    stages = preparing.stages

    def only_after_waiting(level_id, wait):
        return (yield from stages(level_id)) if wait else False

    monkeypatch.setattr(preparing, "stages", only_after_waiting)
    assert [each["state"] for each in imported(tree / "b", "--function", "wrong")] == ["ready"]


def test_a_process_that_dies_costs_only_its_own_work():
    def work(heavy):
        try:
            return (yield heavy)
        except Refusal as refusal:
            return refusal.cause

    results = list(spreading.spread(map(work, [partial(signal.raise_signal, signal.SIGKILL), os.getpid]), 2))
    assert ("killed" in results[0], results[1] != os.getpid()) == (True, True)


def test_a_linked_list_is_instrumented_built_with_sanitizers_run_and_played(db, ada, tmp_path):
    program = built(tmp_path / "list", instrumented(PROGRAMS / "list.c", tmp_path, "--function", "total"), *STRICT)
    assert ran(program, tmp_path / "tables")[::2] == (0, "")
    assert changes(tmp_path / "tables") == {"list-total": "added"}
    shown, level = ada.get("levels/list-total/").json(), Level.objects.get()
    assert [each["name"] for each in shown["loops"]] == ["loop 1", "entry", "exit"]
    assert shown["code"].splitlines()[shown["loops"][0]["line"] - 1].strip() == "while (at != NULL) {"
    claims = "6*sum == seen*(seen + 1)*(2*seen + 1)", "at != NULL ==> at->key == seen + 1", "at->key > 0", "sum < 99"
    assert [ada.play(level, each)["verdict"] for each in claims] == ["unproved", "unproved", "false", "false"]
    assert changes(tmp_path / "tables", "--hide-source") == {"list-total": "unchanged"}
    shown = ada.get("levels/list-total/").json()
    assert (shown["code"], shown["path"], shown["function"]) == (None, None, None)
