"""Contracts and proofs about pointers, where a wrong guess about aliasing would prove what is false."""

import json
import zlib

import pytest

from scoring.assertions.fitting import read
from scoring.budgets import Deadline
from scoring.engine import prepare
from scoring.judging.storage import dump_level, dump_previewer, load_level, load_previewer
from scoring.programs.proofs.prover import Prover
from scoring.programs.runs.sampling import sample_level
from scoring.programs.runs.search import Search
from tests.support.running import program_of, run
from tests.support.tools import slow

SWAP = r"""/*@ requires \valid(a) && \valid(b); ensures *a == \old(*b) && *b == \old(*a); */
    void swap(int *a, int *b) { BODY }"""
SOUND, BY_SUMS = "int t = *a; *a = *b; *b = t;", "*a += *b; *b = *a - *b; *a -= *b;"
LENGTH = r"""//@ ensures \result == strlen(\old(s));
    unsigned long length(const char *s) { const char *start = s; while (*s) s++; return s - start; }"""


def outcome(source, *invariants, **options):
    program = program_of(source, **options)
    if Search(program).breaking_goal(Deadline(60)):
        return "fails"
    proof = Prover(program).prove({1: [read(each, program.scopes[1]) for each in invariants]}, seconds=60)
    return proof.goal


@pytest.mark.parametrize(
    ("body", "call", "result"),
    [
        (SOUND, "swap(&v[i], &v[j])", "holds"),
        (BY_SUMS, "swap(&v[i], &v[j])", "fails"),
        (BY_SUMS, "swap(&v[i], &x)", "holds"),
        (BY_SUMS, "swap(&x, &x)", "fails"),
        (SOUND, "swap(v + i, v + j + 1)", "fails"),
    ],
)
def test_a_contract_is_checked_with_the_aliasing_of_each_call(body, call, result):
    main = f"void f(int i, int j) {{ int v[2], x; assume(0 <= i && i < 2 && 0 <= j && j < 2); while (0); {call}; }}"
    assert outcome(f"{SWAP.replace('BODY', body)}\n{main}") == result


@pytest.mark.parametrize(("shift", "result"), [("a + 2", "holds"), ("a + 1", "fails"), ("b", "holds")])
def test_separation_is_a_goal_at_a_call(shift, result):
    source = rf"""//@ requires \separated(to + (0 .. 1), from + (0 .. 1));
        void copy(int *to, int *from) {{ for (int i = 0; i < 2; i++) to[i] = from[i]; }}
        int main() {{ int a[4], b[2]; copy({shift}, a); }}"""
    assert outcome(source) == result


def test_a_write_in_a_loop_through_a_pointer_into_either_array_forgets_both():
    source = "void f(int n) { int a = 0, b = 0, *p = &a; while (n-- > 20) { *p = n == 25; p = &b; } assert(b == 0); }"
    program = program_of(source)
    assert Prover(program).prove({1: []}, seconds=60).goal != "holds"


def test_the_length_of_a_string_is_proved_with_its_safety():
    invariant = r"0 <= s - start <= strlen(start)"
    assert outcome(LENGTH, invariant, integers="checked") == "holds"
    assert outcome(LENGTH.replace("s++", "s += 2"), invariant, integers="checked") == "fails"


@pytest.mark.parametrize(
    ("requires", "result"),
    [
        (r"\valid(a) && \valid(b)", "holds"),
        (r"\valid(a) && \valid(b) && a != b", "holds"),
        (r"\valid(a) && \valid(b) && a < b", "holds"),
        (r"\valid(a) && \valid(b) && a <= b", "fails"),
        (r"\valid(a) && \valid(b) && (a == b || \separated(a, b))", "fails"),
    ],
)
def test_parameters_overlap_only_where_the_contract_relates_them(requires, result):
    source = f"//@ requires {requires};\nvoid f(int *a, int *b) {{ while (0); *a = 1; *b = 2; assert(*a == 1); }}"
    assert outcome(source) == result


def test_a_range_between_two_pointers_is_sampled_and_proved():
    source = r"""/*@ requires first <= last && \valid(first + (0 .. last - first - 1));
            ensures \result == last || *\result == wanted; */
        int *find(int *first, int *last, int wanted) {
            while (first != last && *first != wanted) first++; return first; }"""
    assert outcome(source, "first0 <= first <= last", integers="checked") == "holds"
    assert max(row.iteration for row in sample_level(program_of(source), "find").loops[0].rows) > 10


def test_the_wide_functions_do_for_wide_characters_what_the_narrow_ones_do():
    source = """int main() { wchar_t s[8] = L"ab"; while (0); wcscat(s, L"cb"); wmemset(s + 5, 70000, 2);
        assert(wcslen(s) == 4 && wcsrchr(s, L'b') == s + 3 && wcscmp(s, L"b") < 0);
        assert(wmemchr(s, 70000, 8) == s + 5); }"""
    assert run(source, integers="checked")[1].ending == "finished"


def test_half_of_a_count_is_not_taken_for_a_count_of_bytes():
    source = """void f(int n) { int a[4]; assume(0 <= n && n < 8); while (0);
        memset(a, 0, n / 2 * sizeof(int)); assert(n != 3); }"""
    assert outcome(source) == "fails"


def test_sampled_strings_give_a_search_both_hits_and_misses():
    level = sample_level(program_of("void f(const char *s, int c) { for (int i = 0; s[i] && s[i] != c; i++); }"), "f")
    scope, rows = level.loops[0].scope, level.loops[0].rows
    firsts = [[row.state[scope.positions[name]] for name in "sc"] for row in rows if not row.iteration]
    hits = sum(c in s[1:-1] for s, c in firsts)
    assert len(firsts) / 5 < hits < len(firsts) * 4 / 5
    assert all(s[-1] == 0 for s, _ in firsts)


def test_a_stored_level_keeps_its_pointers():
    level = sample_level(program_of(LENGTH), "length")
    formula = read("*s != start[0]", level.scopes[1])
    for scope in (load_level(dump_level(level)).scopes[1], load_previewer(dump_previewer(level)).scopes[1]):
        assert read("*s != start[0]", scope) == formula


def test_a_level_that_was_stored_before_strings_were_assumed_keeps_its_reading():
    level = sample_level(program_of("void f(char *s, int n) { while (s[n]) n--; }", strings=False), "old")
    stored = json.loads(zlib.decompress(dump_level(level)))
    del stored["program"]["strings"]
    opened = load_level(zlib.compress(json.dumps(stored).encode()))
    assert (opened.unreadable, opened.program.code) == ("", level.program.code)


@pytest.mark.parametrize(
    "requires", ["valid_read_string(s)", r"\valid_read(s + (0 .. strlen(s)))", "strlen(s) < 99", r"s != \null"]
)
def test_a_precondition_may_say_in_several_ways_that_a_parameter_is_a_string(requires):
    source = f"//@ requires {requires};\nvoid f(const char *s) {{ for (const char *p = s; *p; p++); }}"
    assert outcome(source, "0 <= p - s < len(s)", integers="checked") == "holds"


def test_the_room_for_a_copy_may_be_given_by_the_length_of_a_later_string():
    source = r"""//@ requires valid_read_string(s) && \valid(d + (0 .. strlen(s) - SHORT));
        void copy(char *d, const char *s) { for (long i = 0; (d[i] = s[i]); i++); }"""
    assert outcome(source.replace("SHORT", "0"), "0 <= i <= strlen(s)", integers="checked") == "holds"
    assert outcome(source.replace("SHORT", "1"), "0 <= i <= strlen(s)", integers="checked") == "fails"


@slow
def test_every_machine_runs_on_pointers_structs_and_grids():
    source = """struct cell { int weight; };
        struct cell *last(const char *s, struct cell a[2]) { int m[2][2] = {0}; struct cell *found = 0; char kept[2];
          for (int i = 0; i < 2; i++) { memcpy(kept, s, 1); if (strchr(s, 'a')) found = a + i; m[i][i] = 1; }
          return found; }"""
    puzzle = prepare(sample_level(program_of(source), "last"))
    assert [each.problem for each in puzzle.reports if each.problem] == []
