"""Sums of terms and counts, from the text to a proof."""

import pytest

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c, to_english
from scoring.assertions.scope import Column, Scope
from scoring.errors import InvalidAssertion
from scoring.programs.proofs.prover import Prover
from tests.support.running import program_of

SCOPE = Scope((Column("i"), Column("count"), Column("sum"), Column("a", "array")))
STATE = (3, 2, 7, (4, 0, 4, -1))


@pytest.mark.parametrize(
    ("text", "printed", "value"),
    [
        ("sum(k, 0, i, k*a[k])", "sum(k, 0, i, k * a[k])", 8),
        ("\\sum(0, i - 1, \\lambda integer k; k*a[k])", "sum(k, 0, i, k * a[k])", 8),
        ("\\sum(1, i, \\lambda k; k)", "sum(k, 1, i + 1, k)", 6),
        ("\\sum(a, 0, i)", "sum(a, 0, i)", 8),
        ("sum(i, 0, i, i)", "sum(i1, 0, i, i1)", 3),
        ("sum(k, 9, 2, a[k])", "sum(k, 9, 2, a[k])", 0),
        ("sum(k, 0, 5, a[k])", "sum(k, 0, 5, a[k])", None),
        ("\\numof(0, 3, \\lambda integer k; a[k])", "count(k, 0, 4, a[k] != 0)", 3),
        ("count(k, 0, 9, k < 4 && a[k] > 0)", "count(k, 0, 9, k < 4 && a[k] > 0)", 2),
        ("count(a, 0, count, 4) + sum", "count(a, 0, count, 4) + sum", 8),
        ("count(a, a[0])", "count(a, 0, len(a), a[0])", 2),
        ("count(a[1 .. 2], 4)", "count(a, 1, 2 + 1, 4)", 1),
        ("count(a, 0, 5, 4)", "count(a, 0, 5, 4)", None),
        ("sum(k, 0, 4, count(j, 0, k, a[j] > a[k]))", "sum(k, 0, 4, count(j, 0, k, a[j] > a[k]))", 4),
    ],
)
def test_each_spelling_has_its_value_and_prints_in_the_short_form(text, printed, value):
    tree = read(text, SCOPE)
    assert (to_c(tree), evaluator(tree, SCOPE)(STATE)) == (printed, value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("count(a, 0, i)", "wrong number of operands"),
        ("count(a, a > 0)", "needs a position"),
        ("count(a, 0, i, a > 0)", "is an array, so it cannot run over the range"),
        ("count(k, 0, i, a[k])", "must be a condition"),
        ("count(i, 0, 2, 1)", "is not an array"),
        ("sum(a[k], 0, i, 1)", "a name is needed"),
        ("sum(k, 0, k, 1)", 'no variable "k"'),
        ("\\max(0, i, \\lambda integer k; a[k])", "can only be the last"),
        ("\\sum(0, i, \\lambda real k; k)", "ranges over integers"),
        ("\\sum(0, i, \\lambda integer k, j; k)", "names one variable"),
        ("sum(k, 0, 2, " * 5 + "k" + ")" * 5, "nested past the limit of 4"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InvalidAssertion, match=cause):
        read(text, SCOPE)


def test_english_says_where_the_range_ends():
    assert to_english(read("count == count(k, 0, i, a[k] > 0)", SCOPE)) == (
        "count equals the number of integers k from 0 up to but not including i for which (a[k] is greater than 0)"
    )


def test_an_endless_sum_is_past_a_limit_and_not_false():
    assert checker(read("sum(k, 0, 2**60, k) > 0", SCOPE), SCOPE)(STATE) is None


SWAP = "int t = a[i]; a[i] = a[n - 1 - i]; a[n - 1 - i] = t;"
PERMUTED = "\\forall integer v; count(a, 0, n, v) == count(\\at(a, Pre), 0, n, v)"


@pytest.mark.parametrize(
    ("body", "invariant", "status"),
    [
        (SWAP, PERMUTED, "holds"),
        (f"if (a[i] > s) {{ {SWAP} }}", PERMUTED, "holds"),
        ("a[i] = a[n - 1 - i];", "count(a, 0, n, 1) == count(\\at(a, Pre), 0, n, 1)", "fails"),
        ("a[i] = b[i]; s += a[i] * a[i];", "s == sum(k, 0, i, a[k]*a[k])", "holds"),
        ("s += a[i] * b[i];", "s == sum(k, 0, i, a[k]*b[k])", "holds"),
        ("s += a[i] * b[i];", "s == sum(k, 0, i, a[k] + b[k])", "fails"),
        ("s += a[i] > a[0]; a[0] = 0;", "s == count(k, 0, i, a[k] > a[0])", "fails"),
        ("if (b[i] % 2) s++; a[i] = s;", "s == count(j, 0, i, b[j] % 2 != 0) && EACH", "holds"),
        ("s += b[i] * p; p *= 3;", "p == 3**i && s == sum(k, 0, i, b[k] * 3**k)", "holds"),
    ],
)
def test_the_prover_follows_a_sum_through_a_pass(body, invariant, status):
    program = program_of(f"""//@ requires n >= 0 && \\valid(a + (0..n-1)) && \\valid(b + (0..n-1));
        void f(int *a, int *b, int n) {{ int s = 0, p = 1; for (int i = 0; i < n; i++) {{ {body} }} }}""")
    each = "\\forall integer k; 0 <= k < i ==> a[k] == count(j, 0, k + 1, b[j] % 2 != 0)"
    texts = ["0 <= i <= n", invariant.replace("EACH", each)]
    proof = Prover(program).prove({1: [read(text, program.scopes[1]) for text in texts]})
    assert (proof.entry, proof.preserved) == ("holds", status)
