"""Small levels, and what a detector makes of them."""

import random

from scoring import engine
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Column, Scope
from scoring.budgets import Deadline
from scoring.detectors.protocol import Scene
from scoring.judging.implication import follows
from scoring.level import Loop, Row, SampledLevel
from scoring.programs.c.front_end import read_program
from scoring.programs.proofs.claims import Claim
from scoring.programs.runs.sampling import sample_level


def table(names, states):
    states = [tuple(state) for state in states]
    columns = tuple(
        Column(
            name,
            "array" if any(isinstance(cell, tuple) for cell in cells) else "integer",
            may_be_missing=None in cells,
        )
        for name, cells in zip(names.split(), zip(*states, strict=True), strict=True)
    )
    rows = tuple(Row(state, 0, place) for place, state in enumerate(states))
    return SampledLevel("table", (Loop(1, "table", None, Scope(columns), rows, 0),))


def drawn(names, draw, count=300):
    """A table whose rows come from `draw`, which is handed a seeded `randint`."""
    chance = random.Random(1)
    return table(names, [draw(chance.randint) for _ in range(count)])


def program(source):
    return sample_level(read_program(source, "level.c"), "level")


def prepared(source, *detectors):
    return engine.prepare(program(source), only=detectors)


def findings(detect, level):
    return list(detect(Scene(level, Deadline(60))))


def texts(detect, level, loop=1, needs_proof=False):
    found = findings(detect, level)
    return [to_c(each.formula) for each in found if (each.loop, each.needs_proof) == (loop, needs_proof)]


def implies(detect, level, text, loop=1):
    scope = level.loops[loop - 1].scope
    facts = [each.formula for each in findings(detect, level) if each.loop == loop and not each.needs_proof]
    return implied(scope, facts, read(text, scope))


def facts_of(puzzle, detector, *, proved=True):
    assert not [report.problem for report in puzzle.reports if report.problem]
    return [fact.text for fact in puzzle.facts if (fact.detector, fact.proved) == (detector, proved)]


def implied(scope, hypotheses, formula):
    """Whether these formulas imply that one. None where the solver cannot tell."""
    status = follows(scope, [Claim(1, each) for each in hypotheses], formula).status
    return None if status == "unknown" else status == "holds"
