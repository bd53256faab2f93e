import itertools

import pytest
from hypothesis import given, settings

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.parsing import parse
from scoring.assertions.notation.printing import to_acsl, to_c, to_english, to_stormbound, translations
from scoring.assertions.notation.stormbound_notation import skeleton, stormbound_skeleton
from scoring.assertions.scope import Column, Scope
from tests.support.tools import slow
from tests.support.trees import SCOPE, fitted_trees, stormbound_trees, written_trees

seeded = settings(derandomize=True, deadline=None, max_examples=300)


@seeded
@given(written_trees)
def test_print_then_parse_gives_the_same_tree(tree):
    assert parse(to_c(tree)) == tree


@seeded
@given(stormbound_trees)
def test_print_then_parse_gives_the_same_tree_in_stormbound(tree):
    text = to_stormbound(tree)
    assert parse(text) == parse(to_c(tree)) == tree
    assert stormbound_skeleton(text) == skeleton(tree)


@settings(seeded, max_examples=100)
@given(written_trees | fitted_trees())
def test_every_tree_can_be_said_in_english_and_acsl(tree):
    for text in (to_english(tree), to_acsl(tree)):
        assert text.count("(") == text.count(")")
        assert "{" not in text


@pytest.mark.parametrize(
    "text",
    ["x - (y - 1) - 2", "(x + y) * -n", "(x > 0 ==> y > 0) ==> n > 0 ==> i > 0", "(x & 1) == 0", "-(-x) < -(1)"],
)
def test_c_keeps_only_the_brackets_that_it_needs(text):
    assert to_c(parse(f"(({text}))")) == text


@pytest.mark.parametrize(
    "text",
    ["x < y", "x <= -y", "x >= y ==> y", "x > 0 <==> y > 0", "x ? y > 1 : y < x", "x**3 > y", "!x", "0 <= x < y"],
)
def test_stormbound_says_the_same_with_fewer_operators(text):
    scope = Scope((Column("x"), Column("y")))
    original = read(text, scope)
    said = read(to_stormbound(original), scope)
    for state in itertools.product(range(-2, 3), repeat=2):
        assert checker(said, scope)(state) == checker(original, scope)(state)


@pytest.mark.parametrize(
    "text", ["abs(x) > 0", "\\forall k; a[k] > 0", "(x > 0) + 1 > 0", "orig(n) > 0", "2**n > 0", "x <==> " * 40 + "x"]
)
def test_what_stormbound_cannot_say_has_no_translation(text):
    assert translations(text, SCOPE)["stormbound"] is None


def test_translations_put_names_right_and_keep_pointers():
    assert translations("P != NULL and \\valid(p) => ctx->magic >= X*2", SCOPE) == {
        "c": "p != NULL && \\valid(p) ==> ctx->magic >= x * 2",
        "acsl": "p != \\null && \\valid(p) ==> ctx->magic >= x * 2",
        "stormbound": 'FOr (FNot (FAnd (FNeq (Var "p") Null) (FValid (Var "p") (Const 0) (Const 0)))) '
        '(FNot (FGt (Mul (Var "x") (Const 2)) (GetField (Deref (Var "ctx")) "magic")))',
        "english": "if p does not equal null and p is a valid pointer, then ctx->magic is at least x times 2",
    }


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("x == (y + 1) * n", "x equals (y plus 1) times n"),
        ("x || y && n > 0", "x is not zero or (y is not zero and n is greater than 0)"),
        ("\\exists k; a[k] == x**2", "there is an integer k such that a[k] equals x squared"),
        ("abs(x) + 1 <= \\at(x, Pre)", "(the absolute value of x) plus 1 is at most x when the function started"),
    ],
)
def test_english_is_not_ambiguous(text, english):
    assert to_english(read(text, SCOPE)) == english


@slow
@pytest.mark.parametrize(
    "text",
    [
        "x" + " + 1" * 2_998 + " > 0",
        "(x - " * 2_998 + "1" + ")" * 2_998 + " > 0",
        "!" * 2_999 + "x",
        "x ==> " * 2_999 + "x",
        "a[" * 2_999 + "0" + "]" * 2_999,
        "\\forall k; " * 2_999 + "k",
        "FGt " + "(Add " * 2_998 + '(Var "x")' + ' "y")' * 2_998 + " (Const 0)",
    ],
    ids=lambda text: text[:8],
)
def test_the_deepest_assertion_is_read_and_printed(text):
    tree = read(text, SCOPE)
    assert tree.depth == 3_000
    assert read(translations(text, SCOPE)["c"], SCOPE) == tree
