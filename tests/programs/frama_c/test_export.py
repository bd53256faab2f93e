import re
from itertools import product

import pytest
from django.core.management import call_command

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.errors import Refusal
from scoring.programs.frama_c.export import export_acsl
from scoring.programs.frama_c.unfoldings import unfoldings
from scoring.programs.proofs.prover import Prover
from tests.support.frama_c import frama_c_command, goals_left, rejects_tampering
from tests.support.running import program_of

DIVISION = """#include <assert.h>
#include <stdio.h>
#include "absent.h"
extern int __VERIFIER_nondet_int(void);
void vassume(int b) {}
int main() {
  int x, y = __VERIFIER_nondet_int(), q = 0;
  scanf("%d", &x);
  vassume(x >= 0);
  if (y <= 0 || y == INT_MAX) abort();
  int r = x;
  //@ loop invariant \\false;
  while (r >= y) { r -= y; q++; printf("%d\\n", q); }
  assert(x == q * y + r && r >= 0);
  if (r >= y) reach_error();
  return;
}
"""
COPY = """/*@ requires n >= 0 && \\valid(to + (0..n-1)) && \\valid(from + (0..n-1));
    assigns to[0..n-1];
    ensures \\forall integer k; 0 <= k < n ==> to[k] == \\old(from[k]); */
void copy(int *to, int *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i];
}
"""
ALLOCATED = """#define EACH(i, n) for (i = 0; i < n; i++)
int g = 2;
//@ requires n > 0;
int main(int n) {
  int i, a[n], *b = (int *) calloc(n, sizeof(int)), c[2];
  EACH(i, n) a[i] = g; for (i = 0; i < n; i++) { b[i] += a[i]; c[0] = i; }
  //@ assert b[len(b) - 1] == 2;
  free(b);
}
"""
HELPER = """/*@ requires n >= 0; ensures \\result == 2 * n; */
static int twice(int n) { int t = 0; do { if (!n) return t; n--; t += 2; } while (1); }
int main() { int k = unknown(); assume(0 <= k && k < 100); assert(twice(twice(k)) == 4 * k); }
"""
TOTALS = """/*@ requires n >= 0 && \\valid(a + (0..n-1)); ensures \\result == sum(a, 0, n); */
int total(int *a, int n) {
  int s = 0, f = 1, p = 1;
  for (int i = 0; i < n; i++) { s += a[i]; f *= i + 1; p *= 3; }
  //@ assert f == fact(n) and p = 3 ** n
  return s;
}
"""
EUCLID = """//@ requires a > 0 && b > 0;
//@ ensures \\result == gcd(a, b);
int gcd(int a, int b) { int p = 1; while (a != b) { p *= 2; if (a > b) a -= b; else b -= a; } return a; }
"""
# Neither invariant states `i <= n`, which follows here from their reading only within the array.
LARGEST = """/*@ requires n > 0 && \\valid(a + (0..n-1));
    ensures \\exists integer k; 0 <= k < n && a[k] == \\result; */
int largest(int *a, int n) {
  int best = a[0], i;
  for (i = 1; i < n; i++) if (a[i] > best) best = a[i];
  //@ assert i == n;
  return best;
}
"""
READING = """#include <stdio.h>
int main() {
  int x = 0, y = 0, got = 0, n = 0;
  srand((unsigned) time(NULL));
  while (!got) { got = scanf("%d %d", &x, &y); n++; }
  assert((got == 2 || y == 0) && (got != EOF || x == 0) && "only what was read is written");
}
"""
# The helper's clauses are restated, since it is inlined.
RESTATED = """typedef unsigned char byte;
/*@ requires a[0] == 1 && \\valid(a);
    ensures \\old(a)[0] == 2 && \\old(a[0]) == 1 && (n > 0) == a[0];
    ensures sum(\\old(a), 0, 1) == 1 && count(\\old(a), 0, 1, 1) == 1;
    ensures \\forall byte n, int k; n < 256 && k <= 2147483647; */
void set(int *a, int n) { a[0] = 2; n = 0; }
int main() {
  int a[1] = {1};
  char c = 127;
  while (unknown()) if (c == 127) c++;
  set(a, 1);
  assert(c == 127 || c == -128);
}
"""
RESERVED = """#define BOTH (real + integer)
#define assigns 2
typedef int reads, k;
int loop[1], real_;
/*@ requires requires >= 0; ensures \\result == requires; */
reads boolean(reads requires) { return requires; }
/*@ requires 0 <= integer < 100 && loop[0] == 0;
    ensures \\forall integer j; j == integer ==> \\result == j; */
int lemma(int integer) {
  int real = 0, invariant = 0, returns = 0, assert = 0;
  //@ loop invariant real >= 0;
  while (integer > 0) { integer--; real++; invariant = returns = assigns; loop[0]++; }
  //@ assert BOTH == loop[0] + assert;
  return boolean(real);
}
"""
KEPT = [
    "real + integer == \\at(integer, Pre)",
    "integer >= 0 && real >= 0",
    "\\forall k, exits; k == loop[0] ==> k == real",
]
DOT = """/*@ requires n >= 0 && \\valid(a + (0..n-1)) && \\valid(b + (0..n-1));
    ensures \\result == \\sum(0, n - 1, \\lambda integer k; a[k] * b[n - 1 - k]); */
int dot(int *a, char *b, int n) {
  int sum = 0, squares = 0;
  for (int i = 0; i < n; i++) { sum += a[i] * b[n - 1 - i]; squares += i * i; }
  //@ assert squares == sum(j, 0, n, j * j);
  return sum;
}
"""
CLEARING = """/*@ requires n >= 0 && \\valid(a + (0..n-1));
    ensures \\result == \\numof(0, n - 1, \\lambda integer k; \\old(a[k]) < 0 ==> \\old(a[k]) == x); */
int clear(int *a, int n, int x) {
  int count = 0;
  for (int i = n; i > 0; i--) { if (a[i - 1] >= 0 || a[i - 1] == x) count++; a[i - 1] = 0; }
  return count;
}
"""
TALLY = """//@ requires n >= 0 && \\valid(a + (0..n-1));
void tally(int *a, int n) {
  int zeros = 0;
  for (int i = 0; i < n; i++) if (a[i] == 0) zeros++;
  //@ assert zeros == count(a, 0, n, 0) && zeros <= n;
}
"""
CLEARED = [
    "0 <= i <= n",
    "\\forall integer k; 0 <= k < i ==> a[k] == \\at(a[k], Pre)",
    "count == count(k, i, n, \\at(a[k], Pre) < 0 ==> \\at(a[k], Pre) == x)",
]
DOTTED = ["0 <= i <= n", "sum == sum(k, 0, i, a[k] * b[n - 1 - k])", "squares == sum(k, 0, i, k * k)"]
BEST = ["\\forall integer k; 0 <= k < i ==> a[k] <= best", "\\exists integer k; 0 <= k < i && a[k] == best"]
COPIED = ["0 <= i <= n", "\\forall integer k; 0 <= k < i ==> to[k] == \\at(from[k], Pre)"]
PROOFS = {
    "conventions": (DIVISION, {1: ["x == q*y + r", "r >= 0"]}, "math"),
    "array parameters": (COPY, {1: COPIED}, "math"),
    "checked": (COPY, {1: COPIED}, "checked"),
    "allocated arrays": (
        ALLOCATED,
        {
            1: ["0 <= i <= len(a)", "\\forall integer k; 0 <= k < i ==> a[k] == 2"],
            2: ["0 <= i <= n", "\\forall integer k; 0 <= k < n ==> b[k] == (k < i ? 2 : 0)"],
        },
        "math",
    ),
    "bounds that go unsaid": (LARGEST, {1: BEST}, "math"),
    "scanf that may fail": (READING, {1: ["-1 <= got <= 2", "got < 2 ==> y == 0", "got < 1 ==> x == 0"]}, "math"),
    "inlined helper": (HELPER, {1: ["n >= 0", "t + 2*n == 2*\\at(n, Pre)"]}, "math"),
    "sum, fact and pow": (TOTALS, {1: ["0 <= i <= n", "s == sum(a, 0, i)", "f == fact(i)", "p == 3**i"]}, "math"),
    "restated clauses": (RESTATED, {1: ["c == 127 || c == -128"]}, "math"),
    "words that ACSL reserves": (RESERVED, {1: KEPT}, "math"),
    "a fixed array left alone": (
        "void f(int n) { int a[2] = {1, 2}, b[2]; while (n > 0) b[1] = n--; assert(a[1] == 2); }",
        {1: ["a == \\at(a, LoopEntry)"]},
        "math",
    ),
    "sums of terms": (DOT, {1: DOTTED}, "math"),
    "a count of earlier values": (CLEARING, {1: CLEARED}, "math"),
    "a count of a value": (TALLY, {1: ["0 <= i <= n", "zeros == count(k, 0, i, a[k] == 0)"]}, "math"),
    "gcd and pow2": (EUCLID, {1: ["a > 0 && b > 0", "gcd(a, b) == \\at(gcd(a, b), Pre)", "pow2(p)"]}, "math"),
}


def fitted(program, texts):
    return {loop: [read(text, program.scopes[loop]) for text in each] for loop, each in texts.items()}


def export(source, texts, integers="math", credits=()):
    program = program_of(source, integers=integers)
    return export_acsl(program, fitted(program, texts), credits)


@pytest.mark.parametrize("case", PROOFS)
def test_frama_c_accepts_what_we_prove(case, tmp_path):
    source, texts, integers = PROOFS[case]
    program = program_of(source, integers=integers)
    proof = Prover(program).prove(fitted(program, texts))
    assert (proof.entry, proof.preserved, proof.goal) == ("holds",) * 3
    assert goals_left(export(source, texts, integers, ["Ada */ @ \\\n??/"]), tmp_path) == 0


@pytest.mark.parametrize(
    ("case", "old", "new"),
    [
        ("conventions", "loop invariant r >= 0;", ""),
        ("array parameters", "to[i] = from[i]", "to[i] = 0"),
        ("scanf that may fail", "got == 2 || y == 0", "got == 2"),
        ("allocated arrays", "- 1] == 2", "- 1] == 3"),
        ("a count of a value", "a[i] == 0) zeros", "a[i] == 1) zeros"),
        ("inlined helper", "loopwright_result == 2 *", "loopwright_result == 3 *"),
    ],
)
def test_frama_c_rejects_a_tampered_export(case, old, new, tmp_path):
    assert rejects_tampering(export(*PROOFS[case]), old, new, tmp_path)


def test_the_users_source_is_kept_with_annotations_before_the_loop():
    text = export("void f(int n) {\n  int i = 0; // mine\n  while (i < n) i++;\n}\n", {1: ["i >= 0"]})
    annotated = "  /*@ loop invariant i >= 0;\n      loop assigns i; */\n  while"
    assert text.endswith(f"void f(int n) {{\n  int i = 0; // mine\n{annotated} (i < n) i++;\n}}\n")


def test_a_players_typed_quantifier_is_exported_as_it_was_proved():
    text = export("void f(int n) { while (n) n--; }", {1: ["\\exists int k; k > n", "\\exists unsigned k; k > n"]})
    assert "\\exists integer k; k > n;" in text
    assert "\\exists integer k; 0 <= k && k > n;" in text


def test_the_header_says_where_a_conversion_is_left_unbounded():
    source = "void f(int n, long wide) { while (n) n = wide; }"
    assert ["from long to int" in export(source, {}, integers) for integers in ("math", "wrap")] == [True, False]


def test_a_postcondition_whose_variable_is_hidden_at_a_return_is_refused():
    source = (
        "int g;\n//@ ensures g == 0;\nint f(void) { for (int g = 1; g < 2; g++) %s; return 0; } int main() { f(); }"
    )
    assert "assert g == 0" in export(source % "", {})
    with pytest.raises(Refusal, match=r'loop\.c:2: .* hides "g"'):
        export(source % "return g", {})


def test_each_admitted_step_holds_of_all_integers():
    program = program_of("void f(int b, int e) { while (e) { b++; e--; } }")
    scope = program.scopes[1]
    steps = unfoldings([read("b**e + 3**(e - 1) == fact(e)", scope)], {"b", "e"})
    assert len(steps) == 10
    for step, b, e in product(steps, range(-3, 4), range(-3, 8)):
        assert checker(step, scope)((b, e) * (len(scope.columns) // 2)) is True


def test_the_header_names_the_file_that_prove_writes(tmp_path):
    (source := tmp_path / "drain.c").write_text("void f(int n) { while (n > 0) n--; assert(n <= 0); }")
    call_command("prove", source, "--acsl", tmp_path / "checked.c")
    assert frama_c_command((tmp_path / "checked.c").read_text())[-1] == "checked.c"


def test_credits_are_inert_text():
    names = ["Zoë", "*/ /*@ axiom a: \\false; */", "x\n     frama-c evil.c", "tail\\", "*??/"]
    text = export(COPY, {1: COPIED}, credits=names)
    header = text[2 : text.index("*/")]
    assert header.count("\n   - ", header.index("found by")) == len(names)
    assert "- Zoë\n" in header
    assert not re.search(r"[@\\?]|/\*", header)
    assert frama_c_command(text)[-1] == "loop-proof.c"


def test_the_header_states_what_is_assumed():
    header = export(*PROOFS["sum, fact and pow"]).partition("*/")[0]
    assert all(each in header for each in ("does not overflow", "do not overlap", "loopwright_pow_even"))
    assert "Each `admit loop invariant`" in header
    assert "-wp-rte" in frama_c_command(export(*PROOFS["checked"]))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("void f(int n) {\nagain: if (n--) goto again; }", "goto"),
        ("#define DRAIN n++; while (n) n--;\nvoid f(int n) { DRAIN }", "macro"),
    ],
)
def test_a_loop_that_cannot_be_annotated_is_refused(source, cause):
    with pytest.raises(Refusal, match=rf"loop\.c:2: cannot export a loop that a {cause} makes"):
        export(source, {})
