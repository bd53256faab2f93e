import pytest

from scoring.assertions.fitting import read
from scoring.detectors import arrays
from tests.support.detecting import drawn, facts_of, findings, implied, prepared, program, texts


def source(body):
    return f"""//@ requires n > 0 && \\valid(a + (0..n-1)) && \\valid(b + (0..n-1));
        void f(int *a, int *b, int n, int x) {{ int i = 0, j = 0, s = 0; {body} }}"""


def each(start, stop, claim):
    return f"\\forall integer k; {start} <= k < {stop} ==> {claim}"


FACTS = {
    "a quantified assertion in the body": (
        "for (; i < n; i++) { b[i] = x; /*@ assert \\forall integer q; 0 <= q <= i ==> b[q] == x; */ }",
        each(0, "i", "b[k] == x"),
    ),
    "a reversed copy": ("for (; i < n; i++) b[n - 1 - i] = a[i];", each("n - i", "n", "b[k] == a[n - 1 - k]")),
    "an untouched remainder": ("for (i = n; i > 0; i--) a[i - 1] *= x;", each(0, "i", "a[k] == \\at(a[k], LoopEntry)")),
    "a stride": ("for (i = 1; i < n; i += 3) a[i] = x;", each(0, "i", "k % 3 == 1 ==> a[k] == x")),
    "two counters": ("for (; i < n; i += 2) b[j++] = a[i];", each(0, "j", "b[k] == a[2*k]")),
    "a conditional write": (
        "for (; i < n; i++) if (a[i] < x) a[i] = x;",
        each(0, "i", "a[k] == max(x, \\at(a[k], LoopEntry))"),
    ),
    "a filter": ("for (; i < n; i++) if (a[i] > x) b[j++] = a[i];", each(0, "j", "b[k] > x")),
    "a count": ("for (; i < n; i++) if (a[i] == x) s += 2;", "s == 2*count(a, 0, i, x)"),
    "a dot product": ("for (; i < n; i++) s += a[i] * b[i];", "s == sum(k, 0, i, a[k]*b[k])"),
    "a conditional sum": (
        "for (i = n - 1; i >= 0; i--) if (a[i] > 0) s += a[i];",
        "s == sum(k, i + 1, n, a[k] > 0 ? a[k] : 0)",
    ),
    "a flag": ("for (; i < n; i++) if (a[i] > b[i]) s = 1;", each(0, "i", "s == 0 ==> a[k] <= b[k]")),
    "a least element": (
        "s = a[0]; for (i = 1; i < n; i++) if (a[i] < s) s = a[i];",
        "\\exists integer k; 0 <= k < i && a[k] == s",
    ),
}


@pytest.mark.parametrize("case", FACTS)
def test_it_proves_what_the_body_suggests(case):
    body, wanted = FACTS[case]
    puzzle = prepared(source(body), "source", "arrays")
    scope = puzzle.level.scopes[1]
    assert facts_of(puzzle, "arrays", proved=False) == []
    assert implied(scope, [fact.formula for fact in puzzle.facts], read(wanted, scope))


GOALS = {
    "loops in sequence, with the goal in the last": """
        for (; i < n; i++) a[i] = 4*i + 2;
        for (i = 0; i < n; i++) { s += a[i]; b[i] = s; }
        for (i = 0; i < n; i++) assert(b[i] == 2*(i + 1)*(i + 1));""",
    "nested loops": """
        for (; i < n; i++) b[i] = 0;
        for (i = 0; i < n; i++) for (j = 0; j <= i; j++) b[j] += 3;
        for (i = 0; i < n; i++) assert(b[i] == 3*(n - i));""",
    "a selection sort": """
        for (; i < n; i++) {
          int m = i;
          for (j = i; j < n; j++) if (a[j] < a[m]) m = j;
          s = a[m]; a[m] = a[i]; a[i] = s;
        }
        //@ assert \\forall integer p, q; 0 <= p < q < n ==> a[p] <= a[q];
        """,
}


@pytest.mark.parametrize("case", GOALS)
def test_its_facts_give_the_goal(case):
    puzzle = prepared(source(GOALS[case]), "source", "arrays")
    assert {report.detector for report in puzzle.reports if report.proves_goal} >= {"pooled"}


def test_what_one_loop_established_is_stated_at_the_next():
    level = program(source("for (; i < n; i++) a[i] = i*x; for (i = 0; i < n; i++) s += a[i];"))
    assert "\\forall integer k; 0 <= k && k < n ==> a[k] == k * x" in texts(arrays.detect, level, loop=2)


def test_a_value_that_the_rows_merely_never_met_is_no_fact():
    puzzle = prepared(source("for (; i < n; i++) if (a[i] * 7919 == x * x + 104729) s += b[i];"), "arrays")
    assert not [text for text in facts_of(puzzle, "arrays", proved=False) if "!=" in text]


def test_it_says_nothing_without_arrays_or_without_code():
    assert findings(arrays.detect, program("void f(int n) { int i = 0; while (i < n) i++; }")) == []
    assert findings(arrays.detect, drawn("a i", lambda draw: ((1, 2, 3), draw(0, 3)))) == []


def test_a_goal_with_a_sum_of_terms_is_not_taken_for_one_of_a_single_element():
    body = "for (; i < n; i++) a[i] = 1;\n//@ assert a[j] <= sum(k, 0, n, abs(a[k]));\n"
    assert findings(arrays.detect, program(source(body)))
