"""What every finding of the detectors that read rows must be, whatever the rows."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.detectors import algebra, daikon
from tests.support.detecting import findings, table

EDGES = [2**30, 2**31, 2**32, 2**62, 2**63, 2**64, 2**200]
RULES = [
    lambda x, y, a: x,
    lambda x, y, a: y,
    lambda x, y, a: -x,
    lambda x, y, a: 3,
    lambda x, y, a: x * y,
    lambda x, y, a: x + y,
    lambda x, y, a: x * x,
    lambda x, y, a: max(x, y),
    lambda x, y, a: x % 3,
    lambda x, y, a: x if y % 2 else None,
    lambda x, y, a: x + 1 if y % 3 else None,
    lambda x, y, a: a,
    lambda x, y, a: a,
    lambda x, y, a: a[::-1],
    lambda x, y, a: tuple(sorted(a)),
    lambda x, y, a: tuple(each * x for each in a),
    lambda x, y, a: a if y % 2 else None,
    lambda x, y, a: (),
    lambda x, y, a: len(a),
    lambda x, y, a: y % (len(a) + 1),
    lambda x, y, a: sum(a),
    lambda x, y, a: min(a, default=0),
]


@st.composite
def tables(draw):
    chance = random.Random(draw(st.integers(0, 2**32)))
    rules = [chance.choice(RULES) for _ in range(chance.randint(1, 6))]
    scale, shift = chance.choice([1, 1, 1, *EDGES]), chance.choice([0, 0, 0, *EDGES]) * chance.choice([1, -1])
    low, shortest = chance.choice([-9, 0, 1]), chance.randint(0, 2)

    def row():
        x, y = (chance.randint(low, 9) * scale + shift for _ in range(2))
        array = tuple(chance.randint(low, 9) + shift for _ in range(chance.randint(shortest, 4)))
        return [rule(x, y, array) for rule in rules]

    return table(" ".join("kjabcd"[: len(rules)]), [row() for _ in range(chance.choice([1, 3, 8, 60]))])


@pytest.mark.parametrize("detector", [daikon, algebra])
def test_a_finding_holds_on_every_row_and_reads_back(detector):
    @settings(derandomize=True, deadline=None, max_examples=150, database=None)
    @given(tables())
    def check(level):
        [loop] = level.loops
        for finding in findings(detector.detect, level):
            holds, text = checker(finding.formula, loop.scope), to_c(finding.formula)
            assert all(holds(row.state) for row in loop.rows), text
            assert read(text, loop.scope) == finding.formula, text

    check()
