import json

import pytest
from django.core.management import CommandError

from tests.support.play import SOURCES, run
from tests.support.tools import slow


@pytest.fixture
def level(tmp_path):
    path = tmp_path / "grid.c"
    path.write_text(SOURCES["nested"])
    return str(path)


@slow
def test_judge_reports_how_each_assertion_stands_at_the_end(level, tmp_path):
    more = tmp_path / "more.txt"
    more.write_bytes(b"\xef\xbb\xbf2 : cells == h*w*row + h*column\r\n\r\nrow <\r\n")
    result = json.loads(run("judge", level, "--json", "cells == h*w*row", "--file", str(more)))
    assert [(each["loop"], each["verdict"]) for each in result["assertions"]] == [
        (1, "novel"),
        (2, "novel"),
        (1, "invalid"),
    ]
    assert result["goal"] == "proved"
    assert result["points"] == sum(each["points"] for each in result["assertions"]) > 500


@pytest.mark.parametrize("command", ["judge", "prove"])
@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf \r\n\r\n"])
def test_a_file_with_no_assertions_gets_a_notice(tmp_path, command, content):
    (level := tmp_path / "count.c").write_text("void f(int n) { while (n > 0) n--; }")
    (empty := tmp_path / "empty.txt").write_bytes(content)
    assert f"Note: {empty} has no assertions." in run(command, str(level), "--file", str(empty))


def test_an_assertion_may_start_with_a_minus(level):
    assert json.loads(run("prove", level, "-1<row", "--json"))["preserved"] == "holds"


def test_prove_uses_no_machine(level):
    result = json.loads(run("prove", level, "cells == h*w*row", "--json"))
    assert (result["entry"], result["preserved"], result["goal"]) == ("holds", "fails", "fails")
    assert "line 6: the test is false" in run("prove", level, "cells == h*w*row")


def test_prove_writes_acsl_only_for_a_whole_proof(level, tmp_path):
    out = tmp_path / "out.c"
    assert "was not written" in run("prove", level, "--acsl", str(out))
    assert not out.exists()
    run(
        "prove",
        level,
        "cells == h*w*row && row <= h",
        "2: cells == h*w*row + h*column && column <= w",
        "--acsl",
        str(out),
    )
    assert "loop invariant" in out.read_text()


def test_prove_points_at_an_invariant_that_it_cannot_read(level):
    with pytest.raises(CommandError, match=r'\^\^\^\^ loop 1 has no variable "rows"'):
        run("prove", level, "rows >= 0")


def test_detect_lists_one_detectors_facts(level):
    result = json.loads(run("detect", level, "--detector", "daikon", "--json"))
    assert {"loop": 1, "detector": "daikon", "text": "row <= h", "proved": True} in result["facts"]
    assert ({fact["detector"] for fact in result["facts"]}, result["goal"]) == ({"daikon"}, "open")


@pytest.mark.parametrize("command", ["judge", "prove", "detect"])
def test_a_file_that_cannot_be_used_gets_one_clear_message(command, tmp_path):
    path = tmp_path / "real.c"
    with pytest.raises(CommandError, match="No such file"):
        run(command, str(path))
    path.write_text("void f(void) {\n float x = 0;\n while (x < 1) x += 0.1; }")
    with pytest.raises(CommandError, match=r"real\.c:2: .*float"):
        run(command, str(path))
