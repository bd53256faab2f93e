import pytest
from hypothesis import given, settings

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import make, var
from scoring.errors import InvalidAssertion
from tests.support.trees import SCOPE, fitted_trees


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("(*ctx).magic", "ctx->magic"),
        ("CTX->Magic", "ctx->magic"),
        ("\\at(ctx->magic, Pre)", "orig(ctx->magic)"),
        ("\\old(n)", "orig(n)"),
        ("orig(X)", "\\at(x, Pre)"),
        ("\\at(limit, LoopEntry)", "limit"),
        ("\\result", "return"),
        ("g", "::g"),
        ("*p", "*p"),
        ("v[0]", "v[0]"),
        ("`total cost`", "total cost"),
    ],
)
def test_a_name_finds_its_column(text, column):
    assert read(text, SCOPE) == var(column)


@pytest.mark.parametrize(
    ("text", "fitted"),
    [
        ("x < size", "x < 16"),
        ("p != NULL && p != null", "p != 0 && p != 0"),
        ("a != NULL", "address(a) != 0"),
        ("\\valid(p) && \\valid(a) && \\valid(b)", "p != 0 && address(a) != 0 && 0 < len(b)"),
        ("\\valid(a + (0 .. n - 1))", "n - 1 < len(a)"),
        ("\\valid(a + i)", "0 <= i && i < len(a)"),
        ("\\valid(a + (i .. n))", "i > n || 0 <= i && n < len(a)"),
        ('FValid (Var "p") (Const 0) (Const 0)', "p != 0"),
        ("*b + *(b + i) + b.length", "b[0] + b[i] + len(b)"),
        ("\\at(x + SIZE * n, Pre)", "\\at(x, Pre) + 16 * orig(n)"),
        ("\\forall k; \\at(a[k], Pre) == a[k]", "\\forall integer k; orig(a)[k] == a[k]"),
        ("\\at(x + \\at(i, LoopEntry), Pre)", "\\at(x, Pre) + \\at(i, LoopEntry)"),
        ("i > 0 && \\forall i; a[i] > 0", "i > 0 && (\\forall integer i1; a[i1] > 0)"),
        ("\\forall k; (\\exists k; k > 0) && k", "\\forall integer k; (\\exists integer k2; k2 > 0) && k"),
        ("\\forall i; \\forall i1; i < i1", "\\forall integer i1, i12; i1 < i12"),
        ("\\forall SIZE; SIZE > 0", "\\forall integer SIZE; SIZE > 0"),
    ],
)
def test_fitting_leaves_only_columns_and_operators_with_a_value(text, fitted):
    assert to_c(read(text, SCOPE)) == fitted


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("x < limt", "limt", 'loop 1 has no variable "limt". Did you mean "limit"?'),
        ("n == xy", "xy", '"x*y"'),
        ("ctx->magik > 0", "ctx->magik", '"ctx->magic"'),
        ("\\at(i, Pre) <= i", "i", "\\at(i, LoopEntry)"),
        ("\\at(limit, Pre) > 0", "limit", "\\at(limit, LoopEntry)"),
        ("a + 1 > 0", "a", "is an array"),
        ("a == 0", "a", "is an array"),
        ("a", "a", "is an array"),
        ("x[i] > 0", "x", "not an array"),
        ("len(x) > 0", "x", "not an array"),
        ("b != NULL", "b", "address"),
        ("\\valid(p + (0 .. 3))", "\\valid(p + (0 .. 3))", "how far"),
        ("x > n -> y > 0", "n -> y", "==>"),
        ("(\\forall k; k > 0) && k", "k", "no variable"),
        ('FGt (Var "x") (Const)', "Const", "no value"),
        ("sizeof(x) > 0", "sizeof(x)", "len(a)"),
    ],
)
def test_what_does_not_fit_is_marked_and_explained(text, marked, words):
    with pytest.raises(InvalidAssertion) as caught:
        read(text, SCOPE)
    assert text[caught.value.column - 1 :][: caught.value.width] == marked
    assert words in str(caught.value)


def test_the_wrong_case_is_put_right_only_where_one_name_fits():
    scope = Scope((Column("Top"), Column("TOP"), Column("x"), Column("X")))
    assert read("x < X", scope) == make("<", var("x"), var("X"))
    with pytest.raises(InvalidAssertion, match='"Top" or "TOP"'):
        read("top > 0", scope)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(fitted_trees())
def test_a_fitted_tree_is_read_back_from_its_text(tree):
    assert read(to_c(tree), SCOPE) == tree
