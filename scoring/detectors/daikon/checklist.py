"""The order in which the templates are tried. Each leaves out what follows from those before it."""

from collections.abc import Iterator
from itertools import islice

from scoring.assertions.formulas import spare_variables
from scoring.assertions.scope import Scope
from scoring.budgets import Deadline
from scoring.detectors.columns import View, views
from scoring.detectors.daikon import unary
from scoring.detectors.daikon.arithmetic import ArithmeticTemplates
from scoring.detectors.daikon.arrays import Arrays
from scoring.detectors.daikon.linear import Linear
from scoring.detectors.daikon.order import Order
from scoring.detectors.daikon.terms import Found, Guess, Terms
from scoring.detectors.protocol import Finding, Scene

# For one loop. Each is checked on every row, and handed to the solver with every assertion.
_MOST_FINDINGS = 1_000


def detect(scene: Scene) -> Iterator[Finding]:
    provable = scene.level.program is not None
    for loop in scene.level.loops:
        if not loop.rows:
            continue
        everything = (
            (view, found)
            for view in views(loop, scene.deadline)
            for found in _findings(view, loop.scope, provable, scene.deadline)
        )
        for view, found in islice(everything, _MOST_FINDINGS):
            if isinstance(found, Guess):
                yield Finding(loop.number, view.guard(found.formula), needs_proof=True)
            else:
                yield Finding(loop.number, view.guard(found))


def _findings(view: View, scope: Scope, provable: bool, deadline: Deadline) -> Found:
    terms = Terms(view, deadline)
    yield from terms.gather()
    linear = Linear(terms.leaders, deadline)
    yield from linear.lines()
    for term, line in linear.line_of.items():
        deadline.check()
        line.pass_on_bounds(term)
        if term.one_below:
            if term.one_below.floor is not None:
                term.floor = term.one_below.floor - 1
        elif term.fresh:
            yield from unary.values_taken(term, provable)
            yield from unary.patterns(term)
    order = Order(terms.leaders, linear.line_of, deadline)
    yield from order.comparisons()
    yield from linear.planes()
    yield from ArithmeticTemplates(terms.leaders, linear.line_of, order, deadline).findings()
    spare = spare_variables(scope)
    yield from Arrays(terms, order, (next(spare), next(spare)), provable, deadline).findings()
    yield from order.differences()
