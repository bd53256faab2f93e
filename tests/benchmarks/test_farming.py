"""The farming bot's figure means something only if the bot can play, and is a stranger to the machines."""

import re
from pathlib import Path

import pytest

from benchmarks import farming
from benchmarks.farming.clues import Clues
from benchmarks.farming.language import meaning, parse, show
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
