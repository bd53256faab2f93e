import pytest

from scoring.assertions.notation.parsing import parse
from scoring.assertions.notation.stormbound import in_stormbound_terms
from scoring.corpus.entries import CorpusEntry
from scoring.corpus.meaning import Meanings


def verdicts(*texts, points=None):
    meanings = Meanings()
    return [
        meanings.judge(in_stormbound_terms(parse(text)), CorpusEntry(f"line {number + 1}", text, point))
        for number, (text, point) in enumerate(zip(texts, points or ["f/loopI"] * len(texts), strict=True))
    ]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("x > 0 || x < 1", "tautology"),
        ("p->size + 1 > p->size", "tautology"),
        ('FOr (FValid (Var "q") (Const) (Const)) (FNot (FValid (Var "q") (Const) (Const)))', "tautology"),
        ("x > y && y > x", "contradiction"),
        ("2 * x == 1", "contradiction"),
        ("-7 / 2 == -4", "contradiction"),
        ("FEq (Const) (Const)", "contingent"),
        ('FOr (FEq (Var "x") (Const)) (FNeq (Var "x") (Const))', "contingent"),
        ("a[\\const] == a[\\const]", "contingent"),
        ("FEq Error Error", "contingent"),
        ("a[i] == a[j]", "contingent"),
        ("p->first == p->last", "contingent"),
        ("*p == p", "contingent"),
        ("x / y == x / y", "contingent"),
        ("\\valid(p + (0 .. 1)) || !\\valid(p + (0 .. 0))", "contingent"),
        ("\\valid(p) || !\\valid(q)", "contingent"),
    ],
)
def test_only_what_holds_for_every_memory_and_constant_is_a_tautology(text, verdict):
    assert verdicts(text) == [(verdict, "")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x > y", "x > y"),
        ("x == y + 1", "y - x == -1"),
        ("x > y", "x >= y + 1"),
        ("x > 0 || (y > 0 || \\valid(p))", "(\\valid(p) || x > 0) || y > 0"),
        ("!(x == 1 && a[i + 1] > 0)", "a[1 + i] < 1 || x != 1"),
    ],
)
def test_a_restatement_is_a_repeat(first, second):
    assert verdicts(first, second) == [("contingent", ""), ("repeat", "line 1")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x > y", "y > x"),
        ("x > y", "x >= y"),
        ("x > 0 || y > 0", "x > 0 && y > 0"),
        ("x > 0 || y > 0 && n > 0", "(x > 0 || y > 0) && n > 0"),
        ("x / y > 0", "y / x > 0"),
        ("x > 0", "x + 0 * (1 / y) > 0"),
        ("x > \\const", "x > \\const"),
    ],
)
def test_assertions_that_may_differ_are_not_repeats(first, second):
    assert verdicts(first, second) == [("contingent", "")] * 2


def test_a_repeat_counts_only_within_its_program_point():
    found = verdicts("x > 0", "x > 0", "x > 0", points=["f/aI", "g/aI", "f/aI"])
    assert [verdict for verdict, _ in found] == ["contingent", "contingent", "repeat"]
