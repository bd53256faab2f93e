import json
import os
import shlex
import signal
import time
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from scoring.programs.options import ReadOptions
from scoring.survey import surveying
from scoring.survey.builds import read_build
from scoring.survey.statuses import standing_of
from tests.support.tools import slow

UP = "void {}(int n) {{ assume(n >= 0); int i = 0; while (i < n) i++; assert({}); }}\n"
MIXED = f"""#include "goal.h"
{UP.format("easy", "i == GOAL")}
{UP.format("wrong", "i != 3")}
int straight(int n) {{ return n; }}
void idle(int n) {{ while (n > 0) n--; }}
void floating(double d) {{ while (d > 0) d--; }}
void garbled(int n) {{ while (n) n = = 1; }}
"""


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def write(**files):
        for name, text in files.items():
            path = tmp_path / name.replace("__", "/").replace("_", ".")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    return write


def run(*words):
    call_command("survey", "--jobs", "1", *words, stdout=(output := StringIO()))
    return output.getvalue()


def surveyed(*words, field="status"):
    return {(each["file"], each["function"]): each[field] for each in json.loads(run(*words, "--json"))["functions"]}


def test_each_function_with_a_loop_gets_a_status(tree):
    tree(src__mixed_c=MIXED, src__goal_h="#define GOAL n", src__sub__bad_c="#error no", src__flat_c="int x;")
    result = json.loads(run("src", "--json", "--jobs", "2"))
    assert [(each["function"], each["status"]) for each in result["functions"]] == [
        *(("easy", "proved"), ("wrong", "refuted"), ("idle", "no-goal")),
        *(("floating", "refused"), ("garbled", "refused"), (None, "refused")),
    ]
    assert result["counts"] == {"refused": 3, "refuted": 1, "proved": 1, "open": 0, "no-goal": 1}
    assert "n = 3" in result["functions"][1]["reason"] and "mixed.c:9:" in result["functions"][4]["reason"]


def test_no_machine_runs_once_the_goal_is_proved_and_all_do_before_it_is_open(tree, tmp_path, monkeypatch):
    from scoring.detectors.registry import DETECTORS, Registration

    asked = []
    for name in set(DETECTORS) - {"daikon"}:
        monkeypatch.delitem(DETECTORS, name)
    monkeypatch.setitem(DETECTORS, "last", Registration(lambda scene: asked.append(scene.level.name) or (), 1, True))
    cube = "void f(int n) { int s = 0, i = 0; for (; i < n; i++) s += 3*i*i + 3*i + 1; assert(s == i*i*i); }"
    tree(easy_c=UP.format("f", "i == n"), hard_c=cube)
    found = [standing_of(tmp_path / name, ReadOptions()) for name in ("easy.c", "hard.c")]
    assert [(each.status, each.machine) for each in found] == [("proved", "daikon"), ("open", "")]
    assert asked == ["hard"]


def test_a_second_run_does_only_what_changed(tree):
    source = "#include <goal.h>\n" + UP.format("f", "i == GOAL")
    tree(a_c=source, b_c=UP.format("f", "1"), second__goal_h="#define GOAL n", first__other_h="")
    flags = (".", "-I", "first", "-I", "second")

    def redone(*more):
        return [file for (file, _), remembered in surveyed(*flags, *more, field="remembered").items() if not remembered]

    assert (redone(), redone()) == (["a.c", "b.c"], [])
    tree(second__goal_h="#define GOAL (n)")
    assert redone() == ["a.c"]
    tree(first__goal_h="#define GOAL 0")
    assert surveyed(*flags)["a.c", "f"] == "refuted"
    assert redone("--integers", "wrap") == redone("--no-cache") == ["a.c", "b.c"]


def test_a_broken_safety_goal_is_quoted_so_that_it_does_not_read_as_a_denial(tree):
    tree(a_c="void f(void) { int a[2]; for (int i = 0; i <= 2; i++) a[i] = 0; }")
    reason = surveyed(".", "--integers", "checked", field="reason")["a.c", "f"]
    assert reason.startswith('A run breaks the goal "no index outside its array" on line 1')


def misbehaving(path, options):
    if path.stem == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    while path.stem == "hang":
        time.process_time()
    return standing_of(path, options)


@slow
def test_a_crash_or_a_hang_costs_only_its_file(tree, monkeypatch):
    monkeypatch.setattr(surveying, "standing_of", misbehaving)
    monkeypatch.setattr(misbehaving, "__module__", surveying.__name__)
    monkeypatch.setattr(misbehaving, "__qualname__", "standing_of")
    tree(**dict.fromkeys(("crash_c", "hang_c", "well_c"), "void f(int n) { while (n > 0) n--; }"))
    crash, hang, well = surveyed(".", "--seconds", "2", field="reason").values()
    assert "crashed" in crash and "limit of 2 seconds" in hang and "no assertion" in well
    assert list(surveyed(".", "--seconds", "2", field="remembered").values()) == [False, True, True]


@pytest.mark.parametrize("form", ["command", "arguments"])
def test_a_build_gives_each_file_its_flags(tree, tmp_path, form):
    words = ["cc", "-c", "-I", "../my headers", "-Inone", "-DGOAL=n + 0", "-DGONE", "-U", "GONE", "-m32", "../src/a.c"]
    entry = {"directory": "build", "file": "../src/a.c", form: shlex.join(words) if form == "command" else words}
    source = "#include <more.h>\n#ifdef GONE\n#error\n#endif\n" + UP.format("f", "i == GOAL && sizeof(long) == FOUR")
    tree(src__a_c=source, src__b_c=source, build__o="", **{"my headers__more_h": "#define FOUR 4"})
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry, {"file": "x.cpp", "command": "c++ x.cpp"}]))
    assert list(surveyed("src", "-p", "compile_commands.json").values()) == ["proved", "refused"]
    assert list(read_build(tmp_path).flags) == [tmp_path.resolve() / "src/a.c"]


def test_an_import_takes_the_same_build(db, tree, tmp_path):
    tree(a_c=UP.format("f", "i == GOAL"), b_json='[{"file": "a.c", "command": "cc -DGOAL=n a.c"}]')
    words = ("a.c", "--each-function", "-p", "b.json", "--only", "open", "--jobs", "1", "--json")
    call_command("import_levels", *words, stdout=(output := StringIO()))
    assert [each["status"] for each in json.loads(output.getvalue())["levels"]] == ["proved"]


def test_the_tables_and_the_report_count_the_reasons(tree, tmp_path):
    tree(**{"<b>_c": "void f(int n) { while (a) n--; } void g(int n) { while (b) n--; }"})
    shown = " ".join(run(".", "--report", "all.html").split())
    assert "cannot be modelled 2 100%" in shown and '"..." is not declared 2' in shown
    page = (tmp_path / "all.html").read_text()
    assert "&lt;b&gt;.c" in page and "<b>" not in page and 'alt="open: 0, refuted: 0' in page


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "no such file"),
        (["empty"], "no C file"),
        ([], "Name some"),
        (["a.c", "-I", "absent"], "no such file"),
        (["a.c", "--report", "a.c"], "must end in .html"),
        (["a.c", "--cache", "a.c"], "cannot be kept"),
        (["-p", "a.c"], "not JSON"),
        (["-p", "list.json"], "entry 1 needs"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(tree, words, message):
    tree(a_c="int x;", empty__notes="", list_json='[{"file": "a.c"}]')
    with pytest.raises(CommandError, match=message):
        run(*words)


def test_detect_sends_a_folder_to_the_survey(tmp_path):
    with pytest.raises(CommandError, match="survey"):
        call_command("detect", str(tmp_path))
