import io
import json
import re
import shlex
import subprocess
from functools import partial

import pytest
from django.core.management import CommandError, call_command

from games.models import Level, Player
from games.services.accounts import erasing
from games.services.levels import proofs
from scoring import engine
from tests.support.cohorts import Student, add_cohort
from tests.support.frama_c import goals_left, goals_left_in
from tests.support.importing import imported, write
from tests.support.service import Client
from tests.support.staff import Staff
from tests.support.tools import need

HEADER = """/*@ requires n >= 0 && \\valid(to + (0 .. n-1)) && \\valid_read(from + (0 .. n-1));
    assigns to[0 .. n-1];
    ensures \\forall integer k; 0 <= k < n ==> to[k] == from[k] + k; */
void shift(int *to, const int *from, int n);
"""
SHIFT = """#include "util.h"

void shift(int *to, const int *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] + i;
}
"""
COUNT = """
//@ requires n >= 0; ensures \\result == n;
int count(int n) {
  int i = 0;
  while (i < n) i++;
  return i;
}"""
SHIFTED = "0 <= i <= n && \\forall integer k; 0 <= k < i ==> to[k] == from[k] + k"
ASSERTING = (
    "#include <assert.h>\nvoid up(unsigned n) {\n  unsigned i = 0;\n  while (i < n) i++;\n  assert(i == n);\n}\n"
)


@pytest.fixture
def tree(db, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "prepare", partial(engine.prepare, only=["source", "daikon", "guard"]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write(tmp_path / "tree/include/util.h", HEADER)
    return tmp_path / "tree"


def add(tree, files, *flags):
    for name, text in files.items():
        write(tree / name, "").write_bytes(text.encode())
    said = imported(tree, "--each-function", "--jobs", "1", "-I", tree / "include", *flags)
    return {each["function"]: Level.objects.get(slug=each["slug"]) for each in said}


def exported(tree, *arguments):
    """What the command says, with each level by its function."""
    output = io.StringIO()
    call_command("export_proofs", *arguments, "-o", tree.parent / "proofs.patch", "--json", stdout=output)
    said = json.loads(output.getvalue())
    return said | {each["function"]: each for each in said["levels"]}


def apply(tree):
    """Applies the patch, and checks that it has changed no token."""

    def tokens():
        command = [need("gcc"), "-E", "-P", "-Iinclude", *sorted(tree.rglob("*.c"))]
        return re.findall(rb"\w+|\S", subprocess.run(command, cwd=tree, capture_output=True, check=True).stdout)

    before = tokens()
    subprocess.run([need("git"), "apply", "../proofs.patch"], cwd=tree, check=True)
    assert tokens() == before


def test_the_proofs_of_one_file_are_merged_and_frama_c_accepts_them_in_place(tree, boss):
    levels = add(tree, {"src/util.c": SHIFT + COUNT}, "--termination")
    Student("sam", add_cohort(boss, levels["shift"])).play(levels["shift"], SHIFTED)
    said = exported(tree)
    assert [(said[x]["status"], said[x]["players"]) for x in ("shift", "count")] == [("added", ["sam"]), ("added", [])]
    patch = (tree.parent / "proofs.patch").read_text()
    assert not re.search(r"^-(?!--)", patch, re.MULTILINE) and str(tree) not in patch
    assert boss.get("staff/exports/proofs.patch").text == boss.read("export/", file="proofs.patch") == patch
    apply(tree)
    text = (tree / "src/util.c").read_text()
    assert (
        "/* shift(): proved with Loopwright by sam. */\n/*@ requires loopwright: \\base_addr(from) != \\base_addr(to);"
        in text
    )
    assert text.count("loop variant n - i") == 2
    assert [goals_left_in(tree, shlex.split(said[x]["command"])) for x in ("shift", "count")] == [0, 0]
    (tree / "src/util.c").write_text(re.sub("written: .*;", "written: i;", text))
    assert goals_left_in(tree, shlex.split(said["shift"]["command"]), seconds=1) > 0
    assert exported(tree)["counts"]["present"] == 2


def test_files_stay_as_they_were_saved(tree):
    windows = "\ufeff/* é */\r\n" + COUNT.replace("\n", "\r\n")
    add(tree, {"a b/naïve.c": windows, "up.c": ASSERTING})
    assert exported(tree)["counts"]["added"] == 2
    apply(tree)
    saved = (tree / "a b/naïve.c").read_bytes().decode()
    assert saved.startswith("\ufeff/* é */\r\n") and saved.endswith("  while (i < n) i++;\r\n  return i;\r\n}")
    assert "loop assigns i; */\r\n" in saved and "\n" not in saved.replace("\r\n", "")
    # Its assert() gives its line's number, so no line may move.
    assert "loop assigns i; */ while" in (tree / "up.c").read_text().splitlines()[3]


def test_a_name_is_only_text_and_one_who_hides_or_is_erased_has_none(tree):
    level, player = add(tree, {"util.c": SHIFT})["shift"], Client("ada")
    player.play(level, SHIFTED)
    Player.objects.filter(pk=player.player.pk).update(username="*/ int x; /*@ \\\n--- a/util.c")
    exported(tree)
    apply(tree)
    assert "by <U+002A>/ int x; /<U+002A><U+0040> <U+005C><U+000A>--- a/util.c. */" in (tree / "util.c").read_text()
    (tree / "util.c").write_text(SHIFT)
    Player.objects.filter(pk=player.player.pk).update(hidden=True)
    assert exported(tree)["shift"]["players"] == []
    erasing.erase(player.player)
    assert (exported(tree)["shift"]["status"], exported(tree)["shift"]["players"]) == ("added", [])


def test_a_changed_file_is_patched_as_it_is_now_unless_the_function_changed(tree):
    add(
        tree, {"moved.c": COUNT, "edited.c": COUNT.replace("count", "edited"), "gone.c": COUNT.replace("count", "gone")}
    )
    write(tree / "moved.c", f"int other(void) {{ return 1; }}\n{COUNT}")
    write(tree / "edited.c", COUNT.replace("count", "edited").replace("i++", "i += 2"))
    (tree / "gone.c").unlink()
    said = exported(tree)
    assert said["changed"] == ["edited.c", "gone.c", "moved.c"]
    assert [said[each]["status"] for each in ("count", "edited", "gone")] == ["added", "changed", "changed"]
    apply(tree)
    assert "loop invariant" in (tree / "moved.c").read_text()


def test_it_reports_refuted_goals_and_what_needs_more_than_comments(tree, boss):
    wrong = "void wrong(int n) { assume(n == 7); int i = 0; while (i < n) i++; assert(i == 3); }\n"
    jumping = "void jump(int n) { again: if (n > 0) { n--; goto again; } assert(n <= 0); }\n"
    assuming = "void drain(int n) { assume(n > 0); while (n > 0) n--; assert(n == 0); }\n"
    levels = add(tree, {"odd.c": wrong + jumping + assuming, "util.c": SHIFT})
    said = exported(tree)
    assert (said["wrong"]["status"], said["wrong"]["inputs"]) == ("refuted", [{"name": "n", "value": "7"}])
    assert said["wrong"]["reason"] == 'A run breaks the goal "i == 3" on line 1.'
    assert [(said[x]["status"], said[x]["in_patch"]) for x in ("jump", "drain")] == [
        ("needs-more", False), ("needs-more", True),
    ]  # fmt: skip
    assert "goto" in said["jump"]["reason"] and "does not know assume()" in said["drain"]["reason"]
    assert said["shift"]["status"] == "open"
    assert "#     Inputs: n = 7\n" in (tree.parent / "proofs.patch").read_text()
    assert [each["level"] for each in exported(tree, levels["drain"].slug)["levels"]] == [levels["drain"].slug]
    assert "wrong" not in boss.get("staff/exports/proofs.patch", level=levels["drain"].slug).text


def test_a_contract_and_a_measure_join_the_files_own_clauses(tree):
    source = "//@ requires 0 <= n;\nint twice(int n) { return n ? twice(n - 1) + 2 : 0; }\n"
    source += "/*@ requires n >= 0;\n    ensures \\result == 2 * n; */\nint f(int n) {\n  int t = 0;\n"
    source += "  //@ loop invariant t >= 0;\n  while (t < 1) t++;\n  return twice(n * t);\n}\n"
    add(tree, {"twice.c": source}, "--termination")
    command = exported(tree)["f"]["command"]
    apply(tree)
    text = (tree / "twice.c").read_text()
    assert re.search(r"//@ .*requires 0 <= n; decreases n; assigns \\nothing; ensures ", text)
    assert re.search(r"//@ loop invariant .*loop assigns t; loop invariant t >= 0; loop variant ", text)
    assert goals_left_in(tree, shlex.split(command)) == 0


def test_the_machines_proof_of_a_level_that_is_still_open_is_exported(tree, boss, monkeypatch):
    monkeypatch.setattr(engine, "prepare", partial(engine.prepare, only=["source", "daikon", "algebra"]))
    source = "//@ requires n >= 0; ensures \\result == n * n * n;\nint cube(int n) {\n"
    level = add(tree, {"cube.c": source + "int t = 0; for (int i = 0; i < n; i++) t += 3*i*i + 3*i + 1; return t; }"})[
        "cube"
    ]
    assert (level.goal, level.machines_prove, exported(tree)["cube"]["status"]) == ("open", True, "added")
    patch = (tree.parent / "proofs.patch").read_text()
    assert "loop invariant t == i * i * i;" in patch
    assert patch.count("loop invariant") < sum(each["proved"] for each in level.data.facts) / 2
    assert "loop invariant" in boss.read(f"level/{level.pk}/proof/")


def test_a_shared_loop_keeps_its_own_functions_proof(tree):
    caller = "\nvoid twice(void) { int t = halve(8); for (int j = 0; j < 2; j++); /*@ assert t == 4; */ }\n"
    helper = "int halve(int n) { int h = 0; while (n > 1) { n -= 2; h++; } /*@ assert h >= 0; */ return h; }"
    add(tree, {"both.c": helper + caller})
    said = exported(tree)
    assert (said["halve"]["status"], said["twice"]["status"]) == ("added", "needs-more")
    assert "halve() has the annotations of both-halve" in said["twice"]["reason"]
    apply(tree)
    assert (tree / "both.c").read_text().count("loop assigns") == 2


def test_a_patched_file_is_read_as_before(tree):
    source = "int length(const char *s) {\n  int n = 0;\n  while (*s++) n = 1;\n  return n;\n}\n"
    before = add(tree, {"length.c": source}, "--integers", "checked")["length"]
    command = exported(tree)["length"]["command"]
    apply(tree)
    assert "requires loopwright: s[loopwright_len(s) - 1] == 0;" in (tree / "length.c").read_text()
    assert goals_left_in(tree, shlex.split(command)) == 0
    after = add(tree, {}, "--integers", "checked")["length"]
    assert (after.slug, after.goal) == (before.slug, "proved")
    assert any("s is taken to be a string" in each for each in after.notices)
    assert goals_left(proofs.known_source(after), tree.parent) == 0


def test_bad_requests_are_refused_and_lose_nothing(tree, ada, boss):
    with pytest.raises(CommandError, match="No C level was imported"):
        exported(tree)
    add(tree, {"count.c": COUNT})
    with pytest.raises(CommandError, match='no prepared C level with the slug "other"'):
        exported(tree, "other")
    with pytest.raises(CommandError, match="a level's own source"):
        call_command("export_proofs", "-o", tree / "count.c")
    assert (tree / "count.c").read_text() == COUNT
    exporter = Staff("eve", may=["view_export"])
    assert [each.get("staff/exports/proofs.patch").status_code for each in (ada, exporter)] == [403, 403]
    assert exporter.open("export/", file="proofs.patch").status_code == 403
    assert boss.get("staff/exports/proofs.patch", tree="other").status_code == 404
