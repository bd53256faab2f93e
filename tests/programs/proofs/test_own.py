"""`prove --own` checks a file's own annotations, and `--without-annotations` takes them away."""

import json
from io import StringIO

import pytest
from django.core.management import call_command

from scoring.programs.c.front_end import read_again
from tests.support.running import program_of

FILL = r"""
/*@ predicate All(int *a, integer n, int v) = \forall integer k; 0 <= k < n ==> a[k] == v; */
/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    ensures filled: All(a, n, v); */
void fill(int *a, int n, int v) {
  //@ ghost int passes = 0;
  /*@ loop invariant bound: 0 <= i <= n && passes == i;
      loop invariant done: All(a, i, v);
      loop assigns i, passes, a[0 .. n - 1];
      loop variant n - i; */
  for (int i = 0; i < n; i++) {
    a[i] = v;
    //@ ghost passes++;
    //@ assert step: All(a, i + 1, v);
  }
}
"""
CBMC = """void f(unsigned n) {
  unsigned i = 0, twice = 0;
  while (i < n)
    __CPROVER_assigns(i, twice)
    __CPROVER_loop_invariant(i <= n && (i > 0 ==> twice == i))
    __CPROVER_decreases(n - i)
  { twice = ++i; }
  while (n > 0) n--;
  assert(i == 0 || twice == i);
}
"""


@pytest.fixture
def run(tmp_path):
    def command(name, source, *words):
        (path := tmp_path / "own.c").write_text(source)
        call_command(name, str(path), *words, "--json", stdout=(output := StringIO()))
        return json.loads(output.getvalue())

    return command


def statuses(result):
    return [result[name] for name in ("entry", "preserved", "goal", "termination")]


def test_a_files_own_annotations_prove_it(run):
    assert statuses(run("prove", FILL, "--own")) == ["holds", "holds", "holds", "proved"]
    assert run("prove", FILL)["goal"] == "fails"


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [("done: All(a, i, v)", "done: All(a, i + 1, v)", 8), ("passes, a[0 .. n - 1]", "passes, a[1 .. n - 1]", 9)],
)
def test_a_wrong_annotation_is_named(run, right, wrong, line):
    result = run("prove", FILL.replace(right, wrong), "--own")
    assert "fails" in statuses(result)
    assert [each["line"] for each in result["loops"][0]["own"] if each["status"] != "holds"] == [line]


@pytest.mark.parametrize(
    ("declared", "body", "right", "wrong"),
    [
        ("int *a", "a[1] = g = 1;", "a[1 .. 2], g", "a[1 .. 2]"),
        ("int *a", "g = 1; a[0] = 0;", "a[g], g", "a[g + 1], g"),
        ("int *a", "for (int *p = a + 1; p < a + 2; p++) *p = 0;", "a[..]", "\\nothing"),
        ("struct pair *a", "a[1].y = 0; a++;", "a[0 .. 1].y", "a[0 .. 1].x"),
        ("int *a", "grid[2][1] = 0;", "grid[0 .. 2][0 .. 1]", "grid[0 .. 2][0]"),
        ("int *a", "if (*a) g++;", "g; behavior b: assumes !*a; assigns *a", "g; behavior b: assumes *a; assigns *a"),
    ],
)
def test_a_function_may_change_only_what_it_assigns(run, declared, body, right, wrong):
    source = (
        "struct pair { int x, y; }; int g, grid[3][3];\n//@ requires \\valid(a + (0 .. 3)) && g == 0; assigns %s;\n"
    )
    source += f"void f({declared}) {{ {body} while (unknown()); }}"
    assert [run("prove", source % each, "--own")["goal"] for each in (right, wrong)] == ["holds", "fails"]


@pytest.mark.parametrize(
    ("loop", "right", "wrong"),
    [
        ("while (p < v + 2) p++;", "p", "v[..]"),
        ("while (p->x < 5) p->x++;", "v[0].x", "p->y"),
        ("while (s.x < 5) s.x++;", "s", "s.y"),
    ],
)
def test_a_loop_may_change_only_what_it_assigns(run, loop, right, wrong):
    source = (
        f"struct pair {{ int x, y; }}; void f(void) {{ struct pair s, v[2], *p = v;\n//@ loop assigns %s;\n{loop} }}"
    )
    assert [run("prove", source % each, "--own")["preserved"] for each in (right, wrong)] == ["holds", "fails"]


def test_a_variant_may_subtract_pointers(run):
    source = """//@ requires n >= 0 && \\valid(a + (0 .. n - 1));
    void f(int *a, int n) { /*@ loop variant a + n - p; */ for (int *p = a; p < a + n; p++); }"""
    result = run("prove", source, "--own")
    assert result["termination"] == "proved"
    assert not any("not checked" in each for each in result["notices"])


def test_a_recursive_functions_own_measure_is_checked(run):
    source = "//@ requires n >= 0; decreases %s;\nint f(int n, int m) { return n > 0 ? f(n - 1, m) : 0; }"
    results = [run("prove", source % each, "--own", "--function", "f") for each in ("n", "m")]
    assert [each["loops"][0]["termination"][0]["status"] for each in results] == ["holds", "fails"]


def test_an_invariant_may_read_past_its_array_if_the_value_does_not_matter(run):
    source = FILL.replace("loop assigns", "loop invariant %s; loop assigns").replace("a[0 .. n - 1]", "a[0 .. i - 1]")
    assert statuses(run("prove", source % "a[i] == \\at(a[\\at(i, Here)], Pre)", "--own"))[:2] == ["holds", "holds"]
    assert run("prove", source % "a[n] == 0", "--own")["entry"] != "holds"


@pytest.mark.parametrize(
    ("lemma", "flags", "goal"),
    [
        ("lemma l: \\forall integer n; T(n) >= 0", (), "holds"),
        ("lemma l: \\forall integer n; T(n) < 0", (), "fails"),
        ("axiom l: \\forall integer n; T(n) < 0", (), "fails"),
        ("lemma l: \\forall integer n; T(n) < 0", ("--trust-lemmas",), "holds"),
    ],
)
def test_a_lemma_is_used_only_once_it_is_proved_or_trusted(run, lemma, flags, goal):
    source = f"""//@ logic integer T(integer n) = n <= 0 ? 0 : 2 * T(n - 1) + 1; {lemma};
    //@ ensures {lemma.partition("; ")[2]};
    void f(int n) {{ while (unknown()); }}"""
    result = run("prove", source, *flags)
    assert result["goal"] == goal
    assert any("--trust-lemmas" in each for each in result["notices"]) == bool(flags)


def test_a_negated_postcondition_is_not_proved(run):
    assert run("prove", FILL.replace("filled: All", "filled: !All"), "--own")["goal"] == "fails"


def test_an_annotation_that_cannot_be_read_leaves_the_proof_unknown(run):
    result = run("prove", FILL.replace("loop assigns", "loop invariant Nothing(a); loop assigns"), "--own")
    assert statuses(result)[:2] == ["unknown", "unknown"]


def test_cbmcs_clauses_are_annotations_of_the_loop_before_them(run):
    result = run("prove", CBMC, "--own")
    assert statuses(result)[:3] == ["holds"] * 3
    assert [each["status"] for each in result["loops"][0]["termination"]] == ["holds"]
    assert result["loops"][1]["own"] == []
    assert run("prove", CBMC.replace("i <= n &&", "i < n &&"), "--own")["entry"] == "fails"


@pytest.mark.parametrize("source", [FILL, CBMC, FILL.replace("\n", "\r\n")])
def test_without_annotations_no_hint_is_left_and_every_line_keeps_its_number(source):
    program = program_of(source, without_annotations=True)
    assert not (program.own_invariants or program.own_measures)
    for hint in ("loop ", "ghost", "step", "CPROVER"):
        assert hint not in program.source
    assert len(program.source.splitlines()) == len(source.splitlines())
    assert read_again(program).program.source == program.source


def test_without_annotations_the_goal_stays():
    assert "ensures filled" in program_of(FILL, without_annotations=True).source
    only_goal = FILL.replace("ensures filled: All(a, n, v);", "")
    assert "assert step" in program_of(only_goal, without_annotations=True).source


def test_without_annotations_a_headers_loops_lose_theirs():
    program = program_of(
        '#include "fill.h"\nvoid f(void) { int a[3]; fill(a, 3, 1); }',
        opener={"fill.h": FILL}.get,
        without_annotations=True,
    )
    assert "invariant" not in program.headers["fill.h"]


def test_without_annotations_no_machine_copies_them(run):
    source = """void f(int n) { int x = 0, i = 0;
      //@ loop invariant x == 0 || x == 7919;
      while (i < n) { x = 7919 - x; i++; }
      assert(x != 5); }"""

    def goal(*flags):
        return run("detect", source, "--detector", "source", *flags)["goal"]

    assert (goal(), goal("--without-annotations")) == ("proved", "open")
