import subprocess

import pytest
from hypothesis import given, settings

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.definedness import where_defined
from scoring.assertions.notation.printing import to_acsl
from scoring.assertions.scope import Column, Scope, at
from scoring.assertions.tree import make
from tests.support.tools import need
from tests.support.trees import SCOPE, fitted_trees


@pytest.mark.parametrize(
    ("text", "acsl"),
    [
        ("x", "x != 0"),
        ("!x || true", "!(x != 0) || \\true"),
        ("(x > 0) + (y > 0) == 1", "(x > 0 ? 1 : 0) + (y > 0 ? 1 : 0) == 1"),
        ("(x > 0) == (y > 0)", "x > 0 <==> y > 0"),
        ("x ? y > 0 : y < 0", "x != 0 ? y > 0 : y < 0"),
        ("pow2(x) + 1 == y", "\\exists integer k1; (k1 == 1 <==> pow2(x)) && 0 <= k1 && k1 <= 1 && k1 + 1 == y"),
        ("xor(x, y) == abs(min(x, y))", "(x ^ y) == \\abs(\\min(x, y))"),
        ("return == orig(n) + g", "\\result == \\at(n, Pre) + g"),
        ("defined(x / y) ==> x > 0", "y != 0 ==> x > 0"),
        ("\\forall k; \\at(b, LoopEntry)[k] > 0", "\\forall integer k; \\at(b[k], LoopEntry) > 0"),
        ("x == sum(k, 0, n, k*a[k])", "x == \\sum(0, n - 1, \\lambda integer k; k * a[k])"),
        ("x == count(a, 1, n + 1, y)", "x == \\numof(1, n, \\lambda integer k1; a[k1] == y)"),
        ("sum(k, 0, 3, 2*pow2(k))", "\\sum(0, 2, \\lambda integer k; 2 * (pow2(k) ? 1 : 0)) != 0"),
        ("\\at(b, LoopEntry)[i] > 0", "(\\let k1 = i; \\at(b[k1], LoopEntry)) > 0"),
    ],
)
def test_acsl_spells_out_what_c_leaves_implicit(text, acsl):
    assert to_acsl(read(text, SCOPE)) == acsl


def test_logic_functions_can_be_renamed():
    tree = read("x**n == fact(n)", SCOPE)
    assert to_acsl(tree, {"pow": "power"}) == "power(x, n) == fact(n)"


def test_arrays_are_compared_by_their_elements():
    assert to_acsl(read("a == b", SCOPE), arrays={"a", "b"}) == (
        "len(a) == len(b) && (\\forall integer k1; 0 <= k1 && k1 < len(a) ==> a[k1] == b[k1])"
    )


SUMS = ["count(a, x, y, 1 / x)", "sum(k, x, y, a[1 - k])", "sum(k, x, y, 6 / k)", "count(k, x, y, k != 2 && a[k] > 1)"]


@pytest.mark.parametrize(
    "text", ["x / y", "y && a[x / y]", "x ? 1 << y : fact(y)", "x || sum(a, x, y)", "a[a[x]] % y", *SUMS]
)
def test_the_spelled_out_condition_for_having_a_value_agrees_with_evaluation(text):
    scope = Scope((Column("x"), Column("y"), Column("a", "array")))
    tree = read(text, scope)
    spelled, evaluated = checker(where_defined(tree), scope), checker(make("defined", tree), scope)
    states = [(x, y, (1, 5)) for x in range(-2, 4) for y in range(-2, 4)]
    assert [spelled(state) for state in states] == [evaluated(state) for state in states]


def test_spelling_out_nested_conditions_cannot_blow_up():
    text = "defined(" * 200 + "x" + " || 1 / y || 1 / n)" * 200
    assert len(to_acsl(read(text, SCOPE))) < 500_000


def test_frama_c_reads_whatever_is_printed(tmp_path):
    frama_c, printed = need("frama-c"), []
    arrays = ["a", at("a", "Pre")]

    @settings(derandomize=True, deadline=None, max_examples=200)
    @given(fitted_trees(["x", "y", at("x", "Pre"), at("y", "LoopEntry")], arrays, sums=False))
    def collect(tree):
        printed.append(to_acsl(tree, {"pow": "power"}, arrays=arrays))

    collect()
    invariants = "".join(f"loop invariant {text};\n" for text in printed)
    source = tmp_path / "printed.c"
    source.write_text(f"""
        /*@ axiomatic Functions {{
              logic integer power(integer x, integer n); logic integer fact(integer n);
              logic integer gcd(integer x, integer y); predicate pow2(integer x);
              logic integer len(int *a); logic integer sum{{L}}(int *a, integer i, integer j) reads a[i .. j];
            }} */
        void count(int x, int y, int *a) {{
          /*@ {invariants} */
          while (x < y) x++;
        }}
    """)
    result = subprocess.run([frama_c, source], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
