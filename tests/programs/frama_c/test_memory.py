"""Exports of proofs about pointers, structs, grids, the file's own logic, and functions with contracts."""

import pytest

from scoring.assertions.aiming import aimed
from scoring.assertions.statements import read_statement
from scoring.errors import Refusal
from scoring.programs.frama_c.export import export_acsl
from scoring.programs.proofs.prover import Prover
from tests.support.frama_c import goals_left
from tests.support.running import program_of

SPAN = """#include <string.h>
#include <ctype.h>
//@ ensures \\result == \\null || *\\result == 0 || *\\result == c;
char *find(char *s, char c, const void *stop) {
  const unsigned char *last = stop;
  if (!strlen(s) || isdigit(c)) return 0;
  while (*s && *s != c) s++;
  return s;
}
"""
SHAPES = """struct point { int x, y; };
struct path { int count; struct point *points; };
/*@ requires \\valid(p) && 0 <= p->count && \\valid(p->points + (0 .. p->count - 1));
    ensures \\forall integer k; 0 <= k < p->count ==> p->points[k].x == 0 && p->points[k].y == \\old(p->points[k].y); */
void flatten(struct path *p) {
  int grid[3][4];
  for (int i = 0; i < p->count; i++) p->points[i].x = 0;
  for (int j = 0; j < 4; j++) grid[2][j] = j;
  //@ assert grid[2][3] == 3;
}
"""
HEAP = """#include <stdlib.h>
static int skip(const char *s) { const char *from = s; while (*s) s++; return s - from; }
int main(void) {
  int n = unknown();
  if (n < 1) return 0;
  char *text = malloc(n * sizeof(char)), *other = alloca(n);
  text[n - 1] = 0;
  other[n - 1] = 1;
  assert(skip(text) < n);
}
"""
LOGIC = """/*@ logic integer Evens(int *a, integer n) = n <= 0 ? 0 : Evens(a, n - 1) + (a[n - 1] % 2 == 0 ? 1 : 0);
    predicate Small(integer x, integer n) = 0 <= x <= n; */
/*@ behavior empty: assumes n == 0; ensures \\result == 0;
    complete behaviors empty, some;
    behavior some: assumes n > 0; ensures \\let all = Evens(a, n); \\result == all; */
//@ requires n >= 0 && \\valid_read(a + (0 .. n - 1)); assigns \\nothing;
int evens(int *a, int n) {
  int found = 0;
  //@ ghost int seen = 0;
  for (int i = 0; i < n; i++) { if (a[i] % 2 == 0) found++; /*@ ghost seen++; */ }
  //@ assert seen == n;
  return found;
}
"""
TYPED = """/*@ logic integer Times(int *a, integer n, int v) =
    n <= 0 ? 0 : Times(a, n - 1, v) + (a[n - 1] == v ? 1 : 0); */
//@ requires n >= 0 && \\valid_read(a + (0 .. n - 1)); ensures \\result == Times(a, n, (int)0);
int zeros(int *a, int n) {
  int found = 0;
  for (int i = 0; i < n; i++) if (a[i] == 0) found++;
  return found;
}
"""
FROM_A_START = """/*@ logic integer Total(int *a, integer n, integer start) =
    n <= 0 ? start : Total(a, n - 1, start) + a[n - 1]; */
//@ requires n >= 0 && \\valid_read(a + (0 .. n - 1)); ensures \\result == Total(a, n, start);
int total(int *a, int n, int start) {
  int sum = start;
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
"""
RECURSIVE = """int calls;
int twice(int n) { calls++; return n == 0 ? 0 : twice(n - 1) + 2; }
void clear(int *a, int n) { if (n > 0) { a[n - 1] = 0; clear(a, n - 1); } }
int main(void) {
  int k = unknown(), a[5];
  assume(k >= 0);
  clear(a, 5);
  assert(twice(k) == 2 * k && a[3] == 0);
}
"""
DECLARED = """struct pair { int x, y; };
struct pair pairs[4];
void walk(void) {
  int a[10], grid[2][3], n = 0;
  for (int *p = a; p < a + 10; p++) n++;
  for (struct pair *q = pairs; q < pairs + 4; q++) n++;
  for (int (*row)[3] = grid; row < grid + 2; row++) n++;
  //@ assert n == 16;
}
"""
DIGITS = """int digits(const char *s) {
  int i = 0;
  while ((unsigned)s[i] - '0' < 10) i++;
  return i;
}
"""
CLEARED = "\\forall integer k; 0 <= k < 5 ==> a[k] == (k < n ? 0 : \\old(a[k]))"
PROOFS = {
    "a string": (SPAN, ["1: 0 <= s - s0 < len(s0)", "1: decreases len(s0) - (s - s0)"], "checked"),
    "structs and a grid": (
        SHAPES,
        [
            "1: 0 <= i <= p->count && \\forall integer k; 0 <= k < i ==> p->points[k].x == 0",
            "2: 0 <= j <= 4 && \\forall integer k; 0 <= k < j ==> grid[2][k] == k",
        ],
        "checked",
    ),
    "pointers into declared arrays": (
        DECLARED,
        ["1: n == p - a && n <= 10", "2: n == 10 + (q - pairs) && n <= 14", "3: row == grid + (n - 14) && n <= 16"],
        "math",
    ),
    "a range test that wraps, and an int as an index": (DIGITS, ["1: 0 <= i < len(s)"], "checked"),
    "allocated memory": (HEAP, ["1: from <= s && s - from < len(from)"], "checked"),
    "the file's logic": (LOGIC, ["1: Small(i, n) && found == Evens(a, i) && seen == i"], "math"),
    "a count that the file defines": (TYPED, ["1: 0 <= i <= n && found == count(k, 0, i, a[k] == 0)"], "math"),
    "a sum that the file defines": (FROM_A_START, ["1: 0 <= i <= n && sum == sum(a, 0, i) + start"], "math"),
    "recursion": (
        RECURSIVE,
        [
            "1: n >= 0",
            "1: decreases n",
            "2: \\result == 2*n",
            "3: 0 <= n <= len(a) == 5",
            "3: decreases n",
            f"4: {CLEARED}",
        ],
        "math",
    ),
}


def export(source, texts, integers):
    program, invariants, measures = program_of(source, integers=integers), {}, {}
    for loop, text in map(aimed, texts):
        statement = read_statement(text, program.scopes[loop])
        (measures if statement.kind == "decreases" else invariants).setdefault(loop, []).extend(statement.parts)
    proof = Prover(program).prove(invariants)
    assert (proof.entry, proof.preserved, proof.goal) == ("holds",) * 3
    return export_acsl(program, invariants, measures=measures)


@pytest.mark.parametrize("case", PROOFS)
def test_frama_c_accepts_what_we_prove(case, tmp_path):
    assert goals_left(export(*PROOFS[case]), tmp_path) == 0


def test_a_string_is_a_precondition_and_a_notice():
    header, _, code = export(*PROOFS["a string"]).partition("*/")
    assert "s is taken to be a string" in header
    assert "requires s[loopwright_len(s) - 1] == 0;" in code


def test_frama_c_checks_a_recursive_functions_contract_and_measure(tmp_path):
    text = export(*PROOFS["recursion"])
    assert "requires n >= 0;\n    decreases n;\n    assigns calls;\n    ensures \\result == 2 * n;" in text
    wrong = text.replace("twice(n - 1) + 2", "twice(n - 1) + 3").replace("decreases n;", "decreases 7;", 1)
    assert goals_left(wrong, tmp_path, seconds=1) >= 2


def test_a_sum_over_a_field_is_refused():
    source = "struct p { int x; }; void f(struct p *a, int n) { int t = 0; for (int i = 0; i < n; i++) t += a[i].x; }"
    with pytest.raises(Refusal, match=r'loop\.c:1: cannot export a sum or a function over "a\.x"'):
        export(source, ["1: 0 <= i", "1: t == sum(a.x, 0, i)"], "math")
