import pytest

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.tables.daikon.output import Translator, read_daikon_output
from scoring.tables.files import read_tables
from tests.support.detecting import program, table
from tests.support.tables import declared, sample, saved

WIDE = table("x y i gap a b orig(x) orig(a)", [(1, 2, 0, None, (1,), (1,), 1, (1,))])
EACH = r"\forall integer k; 0 <= k && k < len(a) ==> "


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("x one of { -1, 4 }", "x == -1 || x == 4"),
        ("x == 5000000000L", "x == 5000000000"),
        ("x one of { -9223372036854775808L, 4 }", "x == -9223372036854775808 || x == 4"),
        ("a[] elements == -5000000000L", EACH + "a[k] == -5000000000"),
        ("a[] elements one of { 0, 5000000000L }", EACH + "a[k] == 0 || a[k] == 5000000000"),
        ("123 * x - y + 5.0E9 == 0", "123 * x - y + 5000000000 == 0"),
        ("x == 1  (mod 6)", "(x - 1) % 6 == 0"),
        ("x is a power of 2", "pow2(x)"),
        ("y == x**2", "y == x * x"),
        ("(x == 0) ==> (y == 0)", "x == 0 ==> y == 0"),
        ("y == (java.lang.Math.max(x, i))", "y == max(x, i)"),
        ("x & y == 0", "(x & y) == 0"),
        ("gap >= x", "defined(gap) ==> gap >= x"),
        ("x == orig(a[post(i)-1])", "x == orig(a)[i - 1]"),
        ("orig(size(a[]))-1 < a[-1]", "len(orig(a)) - 1 < a[len(a) - 1]"),
        ("a[] == orig(a[])", "a == orig(a)"),
        ("a[] == [4, 5]", "len(a) == 2 && a[0] == 4 && a[1] == 5"),
        ("a[i..] == []", "len(a) - i == 0"),
        ("a[] elements one of { 0, 1 }", EACH + "a[k] == 0 || a[k] == 1"),
        ("a[] elements > size(b[])", EACH + "a[k] > len(b)"),
        ("a[0..i-1] elements <= x", r"\forall integer k; 0 <= k && k < i ==> a[k] <= x"),
        ("a[i+1..] sorted by <", r"\forall integer k; i + 1 <= k && k < len(a) - 1 ==> a[k] < a[k + 1]"),
        ("x in a[0..i]", r"\exists integer k; 0 <= k && k < i + 1 && a[k] == x"),
        ("2 * a[] - b[] + 3 == 0", f"len(a) == len(b) && ({EACH}2 * a[k] - b[k] + 3 == 0)"),
        ("a[] <= b[] (elementwise)", f"len(a) == len(b) && ({EACH}a[k] <= b[k])"),
        ("a[] is the reverse of b[]", f"len(a) == len(b) && ({EACH}a[k] == b[len(b) - 1 - k])"),
        ("a[] contains no duplicates", EACH + r"(\forall integer j; 0 <= j && j < k ==> a[j] != a[k])"),
        ("x == sum(a[0..i-1])", "x == sum(a, 0, i)"),
    ],
)
def test_a_printed_form_keeps_its_meaning(line, meaning):
    [loop] = WIDE.loops
    assert Translator(loop).formula(line) == read(meaning, loop.scope)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('name == "x"', "it speaks of text"),
        ("mean >= 0", "mean is not a column of integers"),
        ("x >= 0.5", "0.5 is not an integer"),
        ("x >= ²", "² is not a column of integers"),
        ("a != null", "the address of a is not a column"),
        ("a[] < b[] (lexically)", "assertions do not order arrays"),
        ("a[] is a subsequence of b[]", "its form is not one that assertions have"),
        ("x > y", "one of the level's rows breaks it"),
        ("(" * 50 + "a[]" + ")" * 50, "it is nested too deeply"),
    ],
)
def test_a_line_that_cannot_be_a_fact_is_listed_with_the_reason(line, reason):
    assert read_daikon_output(line, WIDE) == ([], [f"table: {line} ({reason})"])


def test_only_the_sections_of_this_function_are_read(tmp_path):
    trace = declared("..f():::ENTER", "n:int") + declared("..f():::EXIT0", "return:int")
    trace += sample("..f():::ENTER", {"n": 1}) + sample("..f():::EXIT0", {"return": 2})
    [level] = read_tables(saved(tmp_path, trace, "run.dtrace"))
    output = """Daikon version 5.8
=====
..g():::ENTER
n >= 1
=====
..f():::ENTER
n >= 0
=====
..f():::EXIT
return > orig(n)
=====
..f():::EXIT;condition="return == 2"
orig(n) == 1
Exiting Daikon.
"""
    found, left_out = read_daikon_output(output, level)
    assert [(each.loop, to_c(each.formula)) for each in found] == [(1, "n >= 0"), (2, "return > orig(n)")]
    assert left_out == ["..f():::EXIT: orig(n) == 1 (it speaks of only some of the point's rows)"]


def test_output_for_an_exported_program_comes_back_under_the_level_s_names():
    level = program("void f(int n) { while (n > 0) n--; }")
    [found], left_out = read_daikon_output("level:::LOOP1\nn <= at_n_Pre\n", level)
    assert (to_c(found.formula), left_out) == (r"n <= \at(n, Pre)", [])


def test_output_for_another_program_says_so():
    found, [message] = read_daikon_output("..g():::ENTER\nx >= 1\n", WIDE)
    assert (found, message.startswith("The file has none of this level's points")) == ([], True)


@pytest.mark.parametrize("heading", ["", "level:::LOOP2\n"])
@pytest.mark.parametrize(
    "line",
    [
        "0 <= j <= i",
        "j > i ==> j < 0 ==> i < 0",
        r"loop invariant \forall integer k; 0 <= k < j ==> k < i;",
        r"//@ loop invariant n == \at(n, Pre);",
        'FNot (FGt (Var "j") (Var "i"))',
    ],
)
def test_a_line_means_what_it_means_to_a_player(heading, line):
    level = program("void f(int n) { for (int i = 0; i < n; i++) for (int j = 0; j < i; j++); }")
    [found], left_out = read_daikon_output(f"{heading}2: {line}", level)
    assert (found.loop, found.formula, left_out) == (2, read(line, level.scopes[2]), [])
