"""The farming bot's figure means something only if the bot can play, and is a stranger to the machines."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from benchmarks import farming
from benchmarks.farming.clues import Clues
from benchmarks.farming.endings import ENDINGS, Passes, borne_out
from benchmarks.farming.language import meaning, parse, row_of, show
from benchmarks.farming.recipes import RECIPES
from scoring.assertions.evaluation import evaluator
from scoring.assertions.fitting import read
from scoring.assertions.scope import Column, Scope

ROW = {"a": (3, -7, 3), "i": 2, "x": -7}
SCOPE = Scope((Column("a", "array"), Column("i"), Column("x")))


def test_the_bot_imports_nothing_from_the_product():
    imported = {
        package
        for path in Path(farming.__file__).parent.glob("[a-z]*.py")
        for package in re.findall(r"^\s*(?:from|import) (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert imported & {"benchmarks", "scoring", "games", "config"} == {"benchmarks"}


@pytest.mark.parametrize(
    "text",
    [
        "x / i - x % i * 2",
        "0 <= i < 2 ==> x > 0 ==> a[9] == 0",
        "a[i + 1]",
        "x < 0 ? max(x, -i) : gcd(x, i)",
        "sum(a, 0, i) + count(a, 0, 3, 3) + sum(k, 1, 3, k * a[k])",
        "\\forall integer j, k; 0 <= j < k < i ==> a[j] > a[k]",
        "\\exists integer k; 0 <= k < i && a[k] == x + 1",
    ],
)
def test_the_bot_reads_and_writes_an_assertion_as_the_service_does(text):
    values = [evaluator(read(each, SCOPE), SCOPE)(tuple(ROW.values())) for each in (text, show(parse(text)))]
    assert values == [meaning(text)(ROW)] * 2


def test_an_array_is_no_number_to_the_bot():
    assert [meaning(text)(ROW) for text in ("a", "a * i", "a + a", "a == a")] == [None, None, None, 1]


@pytest.mark.parametrize(
    ("recipe", "guess"),
    [("goal", "(s == (i * i))"), ("plants", "((i < n) || (s == (n * n)))"), ("hints", "(s >= i)")],
)
def test_a_recipe_makes_its_guess_from_the_page(recipe, guess):
    code = "while (i < n) { s += 2*i + 1; i++; } assert(s == n * n);"
    level = {"code": code, "hint": "See that s >= i.", "goal_parts": []}
    assert guess in RECIPES[recipe](Clues(level, [{"n": 9, "i": i, "s": i * i} for i in range(10)]))


def test_the_bot_reads_pointers_structs_and_grids_off_a_row():
    row = row_of({"p": "s + 3", "q": "&x", "*r": "1", "m": "[[1 2] [3 -4]]", "v->n": "-2", "a.x": "[5]", "gone": ""})
    assert row == {"offset(p)": 3, "flat(m)": (1, 2, 3, -4), "v->n": -2, "a.x": (5,)}
    assert meaning("flat(m)[offset(p)] - v->n * a.x[0]")(row) == 6


def test_the_bot_guesses_a_contract():
    level = {"code": "int f(int n) { return n == 0 ? 0 : n + f(n - 1); }", "hint": "", "goal_parts": []}
    rows = [{"n": n, "\\result": n * (n + 1) // 2} for n in range(12)]
    exact = [x for x in RECIPES["contracts"](Clues(level, rows)) if all(meaning(x)(row) == 1 for row in rows)]
    assert any(meaning(each)({"n": 30, "\\result": 464}) == 0 for each in exact)


@pytest.mark.parametrize(
    ("recipe", "run", "guess"),
    [
        ("gaps", [(3, 1), (1, 2), (2, 0), (1, 0)], "decreases 1*x + y"),
        ("phases", [(2, 1), (2, 0), (1, 70), (1, 69)], "decreases x, y"),
        ("curves", [(4, 5), (9, 2), (1, 17)], "decreases x * y"),
        ("trapped by remainders", [(1, 0), (1, 15), (7, 15)], "diverges (x > 0) && (x - y) % 3 != 0"),
    ],
)
def test_an_ending_is_guessed_from_the_passes(recipe, run, guess):
    passes = passes_of(run)
    assert guess in [each for each in ENDINGS[recipe](passes) if borne_out(each, passes)]
    assert not borne_out("decreases y", passes)


def test_weights_are_fitted_to_the_passes():
    passes = passes_of([(1, 5), (60, 4), (59, 4), (2, 4)])
    assert borne_out(next(ENDINGS["weights"](passes)), passes)


def passes_of(run):
    rows = [{"x": x, "y": y} for x, y in run]
    clues = Clues({"code": "while (x > 0) step();", "hint": "", "goal_parts": []}, rows)
    return Passes(clues, ["x", "y"], [rows], list(pairwise(rows)))
