"""Evaluation on a row and translation to Z3 must agree on every state."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.fitting import read
from scoring.assertions.scope import Column, Scope
from scoring.assertions.translation.logic import Meaning, assumed, broken, translate, unknown_value
from scoring.assertions.translation.terms import both, call, integer, negation, stored, use
from scoring.assertions.tree import COMPARISONS, make, num, var
from scoring.judging.implication import follows
from scoring.programs.proofs.claims import Claim
from scoring.solver.queries import solve
from tests.support.detecting import implied
from tests.support.tools import slow

SCOPE = Scope((Column("x"), Column("y"), Column("m", may_be_missing=True), Column("a", "array"), Column("b", "array")))
UNKNOWNS = {column.name: unknown_value(column.name, column) for column in SCOPE.columns}
BINARY = [*"+-*/%&|", "**", "<<", ">>", "xor", "min", "max", "gcd", *sorted(COMPARISONS), "&&", "||", "==>", "<==>"]

INDICES = [var("k"), make("-", var("k"), 1), make("-", 2, var("k")), make("*", 2, var("k")), num(0)]

numbers = st.integers(-7, 7)
arrays = st.lists(numbers, max_size=3).map(tuple)
states = st.tuples(numbers, numbers, st.none() | numbers, arrays, arrays)


def trees(names, leaves=7):
    def grow(parts):
        array = st.sampled_from("ab").map(var)
        return st.one_of(
            st.builds(make, st.sampled_from(["/", "%"]), parts, parts),
            st.builds(make, st.sampled_from(BINARY), parts, parts),
            st.builds(make, st.sampled_from(["neg", "~", "!", "abs", "pow2", "fact", "defined"]), parts),
            st.builds(make, st.just("?:"), parts, parts, parts),
            st.builds(make, st.just("index"), array, parts),
            st.builds(make, st.just("sum"), array, parts, parts),
            st.builds(make, st.just("count"), array, parts, parts, parts),
            st.builds(make, st.just("len"), array),
            st.builds(make, st.just("=="), array, array),
            st.builds(make, st.just("cast"), parts, value=st.sampled_from(["_Bool", "char", "unsigned int"])),
        )

    return st.recursive(numbers.map(num) | st.sampled_from(names).map(var), grow, max_leaves=leaves)


@st.composite
def quantifiers(draw):
    op, k = draw(st.sampled_from(["forall", "exists"])), var("k")
    in_range = make("&&", make("<=", draw(trees("xy", 2)), k), make("<", k, draw(trees("xy", 2))))
    body = make(
        draw(st.sampled_from(sorted(COMPARISONS))), make("index", var("a"), k), draw(st.sampled_from("kxm").map(var))
    )
    formula = make(op, make("==>" if op == "forall" else "&&", in_range, body), value="k")
    return make("!", formula) if draw(st.booleans()) else formula


@st.composite
def totals(draw):
    reads = st.builds(make, st.just("index"), st.sampled_from("ab").map(var), st.sampled_from(INDICES))
    term = st.builds(make, st.sampled_from(BINARY), reads | trees("kx", 2), reads | trees("kkxm", 3))
    ends = st.sampled_from([num(0), num(1), num(2), var("y"), make("len", var("a"))])
    return make("total", draw(ends), draw(ends), draw(term), value="k")


def pinned(state):
    """That the unknowns have exactly this state's values."""
    for meaning, value in zip(UNKNOWNS.values(), state, strict=True):
        yield negation(meaning.defined) if value is None else meaning.defined
        if isinstance(value, tuple):
            yield call("=", meaning.array.length, len(value))
            yield from (call("=", use(meaning.array.element, integer(at)), each) for at, each in enumerate(value))
        elif value is not None:
            yield call("=", meaning.number, value)


def check_agreement(formula, state):
    holds = checker(formula, SCOPE)(state)
    assume(holds is not None)
    true, false = assumed(formula, UNKNOWNS), broken(formula, UNKNOWNS)
    assert solve([*pinned(state), false if holds else true]).status == "unsat"
    # A false lemma would make everything unsatisfiable, the wrong side included.
    assert solve([*pinned(state), true if holds else false]).status != "unsat"


@settings(max_examples=400, derandomize=True, deadline=None)
@given(trees("xym"), states)
def test_evaluation_and_the_solver_agree(formula, state):
    check_agreement(formula, state)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(quantifiers(), states)
@slow
def test_they_agree_on_quantifiers(formula, state):
    check_agreement(formula, state)


@slow
@settings(max_examples=50, derandomize=True, deadline=None)
@given(totals(), totals(), states, st.lists(st.tuples(st.integers(0, 2), numbers), max_size=3))
def test_the_solver_allows_sums_just_their_true_values_before_and_after_writes(one, other, state, writes):
    array, cells = UNKNOWNS["a"].array, list(state[3])
    for index, value in writes:
        if index < len(cells):
            array, cells[index] = stored(array, integer(index), integer(value)), value
    written = {**UNKNOWNS, "a": Meaning(array)}, (*state[:3], tuple(cells), state[4])
    right = []
    for total, (bindings, values) in [(one, (UNKNOWNS, state)), (one, written), (other, written)]:
        meaning, value = translate(total, bindings), evaluator(total, SCOPE)(values)
        assume(checker(make("defined", total), SCOPE)(values) is not None)
        right += [negation(meaning.defined)] if value is None else [meaning.defined, call("=", meaning.number, value)]
    assert solve([*pinned(state), *right]).status != "unsat"
    wrong = solve([*pinned(state), negation(both(*right))])
    assert wrong.status != "sat" or not wrong.exact


@pytest.mark.parametrize(
    "pair",
    [
        "pow(x, y) + pow(x*x, y/2) + pow(x, y + 2) + pow(2, y) + pow2(x)",
        "gcd(x, y) + gcd(y, x % y) + gcd(x - y, y) + gcd(2*x, y) + gcd(2*x, 2*y)",
        "(x & y) + (y & x) + (x & (x - 1)) + pow2(x) + pow2(4*x) + pow2(y) + fact(abs(x))",
    ],
)
def test_the_lemmas_allow_every_true_value(pair):
    term = translate(read(pair, SCOPE), UNKNOWNS).number
    for x, y in [(x, y) for x in (-4, -1, 0, 1, 2, 3, 8) for y in (-3, 0, 1, 2, 5, 6)]:
        assert solve([*pinned((x, y, None, (), ())), call("=", term, call("+", term, 0))]).status != "unsat"


@pytest.mark.parametrize(
    ("hypotheses", "formula", "expected"),
    [
        ([], "x / 2 * 2 + x % 2 == x", True),
        ([], "x % 2 >= 0", False),
        (["y == x*(x+1)*(2*x+1)/6"], "6*y == 2*x**3 + 3*x*x + x", True),
        (["y == x*(x+1)/4"], "4*y == x*x + x", False),
        (["y >= 0"], "(-1)**y * (-1)**y == 1", True),
        ([], "x / y == x / y", False),
        (["x >= 0"], "(x & x) < 2**64", False),
        (["x >= 0"], "(x & 6) <= 6", True),
        (["pow2(x)"], "pow2(2*x) && x >= 1", True),
        (["x == pow(2, y)"], "2*x == pow(2, y + 1)", True),
        ([], "y >= 0 ==> pow(2, y) != 32", False),
        (["\\forall integer k; 1 <= k <= y ==> a[k-1] > a[k]", "y >= 5"], "a[0] > a[y] && a[1] > a[5]", True),
        (["\\forall integer k; 1 <= k <= y ==> a[k-1] > a[k]", "y >= 2", "len(a) > y + 1"], "a[0] > a[y+1]", False),
        (["\\forall integer k; 2 <= k <= y ==> a[k] >= a[k-1]", "y >= 2"], "a[y] >= a[0]", False),
        (["0 <= y <= len(a)"], "sum(k, 0, y, a[k]) == sum(a, 0, y)", True),
        (["0 <= y <= len(a)"], "count(k, 0, y, x == a[k]) == count(a, 0, y, x)", True),
        (["0 <= y <= len(a)"], "0 <= count(a, 0, y, x) <= y", True),
        (["0 <= y <= len(a)"], "count(a, 0, y, x) < y", False),
        (["0 <= y <= len(a)"], "count(a, 0, y, x) <= count(a, x)", True),
        (["0 < y <= len(a)"], "sum(k, 0, y, 2*a[k]) == 2*a[0] + sum(k, 1, y, 2*a[k])", True),
        (["0 < y <= len(a)"], "sum(k, 0, y - 1, a[k + 1]) == sum(a, 1, y)", True),
        (["0 < y <= len(a)"], "sum(k, 0, y - 1, a[k + 1]) == sum(a, 0, y - 1)", False),
        (["a == b"], "count(a, x) == count(b, x)", True),
        (["\\forall integer k; 0 <= k < y ==> a[k] > 0"], "count(a, 0, y, 0) == 0", True),
        (["\\forall integer v; count(a, v) == count(b, v)"], "count(a, 3) == count(b, 3)", True),
        (["y >= 0", "x == sum(k, 0, y, 2**k)"], "x + 2**y == sum(k, 0, y + 1, 2**k)", True),
        ([], "sum(k, 0, y, a[k]) == sum(k, 0, y, a[k])", False),
        (["a == b"], "sum(a, 0, len(a)) == sum(b, 0, len(b))", True),
        (
            ["\\forall integer k; 0 <= k < len(a) - 1 ==> a[k] <= a[k+1]"],
            "\\forall integer i, j; 0 <= i < j < len(a) ==> a[i] <= a[j]",
            True,
        ),
        (
            ["\\forall integer k; 0 <= k < len(a) - 1 && k != 1 ==> a[k] <= a[k+1]"],
            "\\forall integer i, j; 0 <= i < j < len(a) ==> a[i] <= a[j]",
            False,
        ),
    ],
)
def test_implication_follows_the_meaning(hypotheses, formula, expected):
    assert implied(SCOPE, [read(each, SCOPE) for each in hypotheses], read(formula, SCOPE)) is expected


def test_a_tree_at_the_nesting_limit_is_translated():
    assert implied(SCOPE, [], read("x" + " + 1" * 2_990 + " == x + 2990", SCOPE))


@slow
@pytest.mark.parametrize("guard", ["1 / x > 0", "b[0] > 0", "m > 0", "k < 6 / x", "x > 0"])
@pytest.mark.parametrize(("upper", "offset"), [("k + 2 < y", 1), ("k < y", 0), ("k - 1 < y", -1)])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(state=states)
def test_the_order_of_all_pairs_says_no_more_than_that_of_neighbours(guard, upper, offset, state):
    pair = f"a[k + {offset}] <= a[k + {offset + 1}]".replace("+ -", "- ")
    formula = read(f"\\forall integer k; {guard} && 1 <= k && {upper} ==> {pair}", SCOPE)
    assert not checker(formula, SCOPE)(state) or solve([assumed(formula, UNKNOWNS), *pinned(state)]).status != "unsat"


def test_sorted_neighbours_over_an_empty_range_prove_nothing():
    given = read("\\forall integer k; 1/0 > 0 && 0 <= k && k + 2 < y ==> a[k + 1] <= a[k + 2]", SCOPE)
    assert implied(SCOPE, [given], read("x == 1", SCOPE)) is not True


@pytest.mark.parametrize("equality", ["bytes == ints", "ints == bytes"])
def test_an_array_gets_the_range_of_its_equal_only_through_the_equality(equality):
    scope = Scope((Column("ints", "array"), Column("bytes", "array", 0, 255)))
    given = Claim(1, read(equality, scope))
    result = follows(scope, [given], read("len(ints) > 0 ==> ints[0] <= 255", scope))
    assert (result.status, result.uses) == ("holds", (given,))
