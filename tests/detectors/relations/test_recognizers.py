import random
from fractions import Fraction
from math import prod

import pytest

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import substitute
from scoring.detectors.relations.expansion import expand
from scoring.detectors.relations.recognizers import recognizers

CONSERVING = [each for each in recognizers() if each.conserves]
RELATING = [each for each in recognizers() if each.relates]


def value(polynomial, values):
    terms = expand(polynomial, whole_division=False).terms
    return sum(weight * prod(values[factor.name] for factor in factors) for factors, weight in terms.items())


@pytest.mark.parametrize("recognizer", CONSERVING, ids=lambda each: each.name)
def test_a_recognizer_conserves_what_it_says(recognizer):
    chance = random.Random(0)
    values = {name: Fraction(chance.randint(2, 999)) for name in "abcdeghixyz"}
    if recognizer.requires:
        left, right = recognizer.requires.args
        values["a"] *= value(right, values) / value(left, values)
    for case in recognizer.cases:
        after = values | {name: value(update, values) for name, update in case.items()}
        assert value(recognizer.conserves, after) == value(recognizer.conserves, values)


@pytest.mark.parametrize("recognizer", RELATING, ids=lambda each: each.name)
def test_a_recognizer_s_relation_holds_after_one_pass_and_after_two(recognizer):
    for case in recognizer.cases:
        # Halving is exact twice from 4, and after taking one away, from 7.
        start = 7 if "i" in case and case["i"].op == "/" and case["i"].args[0].op == "-" else 4
        values = {"a": 3, "b": 5, "i": start, "x": 22, "y": 6, "z": 7, "v": (3, 1, 4, 1, 5, 9, 2, 6)}
        values |= {f"{name}0": values[name] for name in case}
        scope = Scope(tuple(Column(name, "array" if name == "v" else "integer") for name in values))
        claim = recognizer.relates
        for _ in range(2):
            claim = substitute(claim, case)
            assert checker(claim, scope)(tuple(values.values())) is True
