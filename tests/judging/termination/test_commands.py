import json
from io import StringIO

import pytest
from django.core.management import call_command

from tests.support.frama_c import goals_left, rejects_tampering
from tests.support.termination import CLIMBING, COUNTING, CUBE, WAITING

GRID = """
void f(int w, int h) {
    int x = 0, step = 1;
    while (x < w) { x += step; step++; }
    while (w > 0 && h > 0) { if (unknown()) { w--; h = unknown(); } else h--; }
}"""


@pytest.fixture
def run(tmp_path):
    def run(command, source, *words):
        (tmp_path / "level.c").write_text(source)
        call_command(command, str(tmp_path / "level.c"), *words, stdout=(output := StringIO()))
        return json.loads(output.getvalue()) if "--json" in words else output.getvalue()

    return run


def test_judge_takes_a_measure_only_where_termination_is_asked(run):
    unasked, asked = (run("judge", CLIMBING, "diverges x > 0", "--json", *flag) for flag in ([], ["--termination"]))
    assert (unasked["termination"], unasked["assertions"][0]["verdict"]) == ("none", "invalid")
    assert (asked["termination"], asked["goal"], asked["points"], asked["beyond"]) == ("refuted", "none", 250, 0)


def test_detect_says_what_each_machine_found(run):
    said = run("detect", CLIMBING, "--termination", "--detector", "ranking")
    assert "Termination: refuted\n  1: diverges x > 0  (ranking)\n    A run gets to x = " in said
    assert "Termination" not in run("detect", CLIMBING, "--detector", "source")


def test_detect_settles_a_loop_that_no_run_reaches(run):
    source = "void f(int x) { if (x > 0 && x < 0) while (1) ; }"
    assert run("detect", source, "--termination", "--json")["termination"] == "proved"


def test_prove_checks_a_measure_with_just_the_invariants_given(run):
    alone, helped = (run("prove", WAITING, "loop variant n - i;", *more, "--json") for more in ([], [CUBE]))
    assert (alone["termination"], alone["loops"][0]["termination"][0]["status"]) == ("open", "fails")
    assert (helped["termination"], helped["loops"][0]["termination"][0]["status"]) == ("proved", "holds")
    assert run("prove", COUNTING, "i >= 0", "--json")["termination"] == "none"
    assert "takes the measure from 0 to 1" in run("prove", COUNTING, "decreases i")


def test_an_export_is_not_written_with_a_measure_that_fails(run, tmp_path):
    assert run("prove", COUNTING, "decreases i", "--acsl", str(tmp_path / "out.c"), "--json")["acsl"] is None


def test_frama_c_checks_an_exported_measure_and_passes_over_one_of_several_parts(run, tmp_path):
    run("prove", GRID, "step > 0", "decreases w - x", "2: decreases w, h", "--acsl", str(tmp_path / "out.c"))
    export = (tmp_path / "out.c").read_text()
    assert "loop variant w - x;" in export and "/* decreases w, h */" in export
    assert goals_left(export, tmp_path) == 0
    assert rejects_tampering(export, "loop variant w - x;", "loop variant w - x - 2;", tmp_path)
