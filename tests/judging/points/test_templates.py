"""What a plain template rules out is not beyond the machines, though none of them states it."""

import json
import zlib
from dataclasses import replace
from functools import cache

import pytest

from scoring import engine
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.judging.points.worth import prices
from tests.support.detecting import prepared
from tests.support.play import play

SOURCES = {
    "walk": """
        void walk(int n) {
            int i = 0, x = 0, y = 0, far = 0;
            while (i < n) {
                if (unknown()) { x += 3; y += 1; } else { x -= 1; y += 2; }
                if (x > far) far = x;
                i++;
            }
        }""",
    "runs": """
        void runs(int n) {
            int i = 0, breaks = 0, run = 0, best = 0;
            while (i < n) {
                if (unknown()) { breaks++; run = 0; } else run++;
                if (run > best) best = run;
                i++;
            }
        }""",
    "prefix": """
        /*@ requires n >= 1 && \\valid(a + (0 .. n-1)); */
        void prefix(int *a, int n) {
            int gain = 0, big = 0, lead = 0, mixed = 0;
            for (int i = 0; i < n; i++) {
                if (a[i] > 0) gain += a[i];
                if (a[i] > 1) big++;
                mixed += unknown() ? a[i] : -a[i];
                if (a[i] - i > lead) lead = a[i] - i;
            }
        }""",
    "mixing": """
        void mixing(int n) {
            int i = 0, s = 0;
            while (i < n) { i++; s = s + i*i*i*i*i*i*i*i*i; }
        }""",
}


@cache
def puzzle(name):
    return prepared(SOURCES[name], "source", "daikon", "algebra")


def without_templates(puzzle):
    return replace(puzzle, impostors={1: tuple(replace(each, plain=False) for each in puzzle.impostors[1])})


def beyond(puzzle, text):
    scope = puzzle.level.scopes[1]
    holds = checker(read(text, scope), scope)
    assert all(holds(row.state) for row in puzzle.level.loop(1).rows)
    priced = zip(puzzle.impostors[1], prices(puzzle, 1, puzzle.facts), strict=True)
    return sum(price.beyond for each, price in priced if holds(each.state) is False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("walk", "far <= 3*i"),
        ("walk", "x <= 3*i && x + i >= 0 && far - x <= i"),
        ("runs", "breaks + best <= i"),
        ("runs", "best * i + breaks >= i"),
        ("runs", "breaks == 0 ==> run == i"),
        ("prefix", "sum(a, 0, i) <= gain"),
        ("prefix", "(sum(a, 0, i) + mixed) % 2 == 0"),
        ("prefix", "\\forall integer k; 0 <= k < i ==> a[k] <= lead + k"),
        ("prefix", "big <= count(k, 0, i, a[k] > 0)"),
    ],
)
def test_a_weak_assertion_of_a_plain_shape_earns_nothing_beyond(name, text):
    assert beyond(puzzle(name), text) == 0 < beyond(without_templates(puzzle(name)), text)


def test_an_invariant_of_no_plain_shape_still_earns_beyond():
    assert beyond(puzzle("mixing"), "s == sum(k, 0, i + 1, k**9)") > 0


def test_a_template_changes_the_price_and_not_the_verdict():
    [cheap], [dear] = (play(each, "run <= best && breaks + best <= i && breaks + run <= i") for each in both("runs"))
    assert (cheap.verdict, cheap.impostors) == (dear.verdict, dear.impostors)
    assert cheap.points == cheap.impostors < dear.points


def both(name):
    return puzzle(name), without_templates(puzzle(name))


def test_a_stored_level_keeps_its_prices_with_templates_or_from_before_them():
    now, before = both("runs")
    stored = json.loads(zlib.decompress(engine.dump_puzzle(now)))
    stored["impostors"] = [[loop, [each[:2] for each in impostors]] for loop, impostors in stored["impostors"]]
    assert engine.load_puzzle(engine.dump_puzzle(now)).impostors == now.impostors != before.impostors
    assert engine.load_puzzle(zlib.compress(json.dumps(stored).encode())).impostors == before.impostors
