from unittest.mock import Mock

import pytest

from scoring.assertions import operations
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.scope import Column, Scope

SCOPE = Scope((Column("x"), Column("zero"), Column("a", "array"), Column("gone", may_be_missing=True)))
STATE = (-7, 0, (3, 1, 2), None)


def holds(text):
    return checker(read(text, SCOPE), SCOPE)(STATE)


@pytest.mark.parametrize(
    "text",
    [
        "x / 2 == -3 && x % 2 == -1 && 7 / -2 == -3 && 7 % -2 == 1",
        "x >> 1 == -4 && x << 2 == -28 && (x & 3) == 1",
        "zero == 0 || x / zero > 0",
        "zero != 0 ==> x % zero == 1",
        "(zero ? a[5] : a[0]) == 3",
        "sum(a, 1, 3) == 3 && sum(a, 9, 9) == 0",
        "gcd(x, 21) == 7 && fact(4) == 24 && zero ** zero == 1 && pow2(8) && !pow2(zero)",
        "(-1) ** (2**100 + 1) == -1",
        "\\forall integer i, j; 0 <= i < j < len(a) ==> a[i] != a[j]",
        "\\exists integer k; x == 2*k + 1",
        "!defined(gone)",
    ],
)
def test_it_holds(text):
    assert holds(text) is True


@pytest.mark.parametrize(
    "text",
    [
        "x / zero == 0",
        "x % zero == 0",
        "a[3] == 0",
        "a[-1] == 2",
        "2 ** x == 0",
        "1 << x == 0",
        "fact(x) == 1",
        "sum(a, 0, 4) == 6",
        "gone == 0",
    ],
)
def test_what_has_no_value_holds_neither_way(text):
    assert (holds(text), holds(f"!({text})"), holds(f"{text} || true")) == (False, False, False)


@pytest.mark.parametrize(
    "text",
    [
        "9**9**9 == 0",
        "fact(100000) == 0",
        "1 << 10**30 == 0",
        "\\forall integer k; 0 <= k < 10**12 ==> k != 10**11",
        "\\forall integer i, j, k; 0 <= i < 4000 && 0 <= j < 4000 && 0 <= k < 4000 ==> i + j + k < 11990",
    ],
)
def test_what_is_too_large_is_unknown_and_never_false(text):
    assert holds(text) is None


@pytest.mark.parametrize(
    "text", ["x" + " + 1" * 2_990 + " == 2983", "!" * 2_990 + "x", "zero ==> " * 2_990 + "zero"], ids=len
)
def test_evaluation_survives_the_nesting_limit(text):
    assert holds(text) is True


def test_a_forall_with_no_lower_bound_reads_outside_its_array():
    assert holds("\\forall integer k; k < 2 ==> a[k] > 0") is False
    assert holds("!(\\forall integer k; k < 2 ==> a[k] > 0)") is None


def test_a_nested_quantifier_is_worked_out_once_for_all_the_assertions_that_hold_it(monkeypatch):
    unequal = "(\\forall integer p, q; 0 <= p < q < len(a) + zero ==> a[p] != a[q] + 40)"
    assert holds(unequal) is True
    monkeypatch.setattr(operations.Fuel, "burn", burn := Mock())
    assert (holds(f"x < 0 ==> {unequal}"), holds(f"!{unequal}")) == (True, False)
    assert burn.call_count == 2
    # Other values are other questions.
    check = checker(read(f"{unequal} || true", SCOPE), SCOPE)
    assert [check((0, extra, (3, 1, 2), None)) for extra in (0, 1, 0, 1)] == [True, False, True, False]


def test_a_remembered_quantifier_still_uses_up_its_share_of_the_limit():
    heavy = "(\\forall integer p, q; 0 <= p < 170 && 0 <= q < 170 ==> p + q > x)"
    assert [holds(" && ".join([heavy] * count)) for count in (1, 9, 1)] == [True, None, True]
