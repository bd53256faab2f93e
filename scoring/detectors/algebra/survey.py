"""Which columns the algebra is given, and in what order."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, tee

import numpy as np

from scoring.assertions.scope import Column
from scoring.assertions.tree import Node, free_names, make, var
from scoring.budgets import Deadline
from scoring.detectors.algebra.cells import laws_of_cells
from scoring.detectors.algebra.generators import Generators
from scoring.detectors.algebra.octagons import Octagons
from scoring.detectors.algebra.quadratic import Quadratics
from scoring.detectors.algebra.vanishing import HIGHEST_DEGREE, Vanishing
from scoring.detectors.columns import Vector, View, magnitude, spread, stride, views
from scoring.detectors.polynomials import Polynomial, defined_by, written
from scoring.detectors.protocol import Finding, Scene
from scoring.level import Loop

# Earlier values change only from run to run, so a long polynomial in them may just fit a few runs.
_LONGEST_TRUSTED = 40


def detect(scene: Scene) -> Iterator[Finding]:
    """Every loop gets its equalities before any gets the slower, lesser findings."""
    deadline, later = scene.deadline, []
    for loop in scene.level.loops:
        for view in views(loop, deadline) if loop.rows else ():
            columns, plain = different_columns(view, deadline)
            shown = {column: values for column, values in columns.items() if not column.earlier}
            yield from _findings(loop, view, plain)
            found, kept = tee(equalities(shown, deadline))
            yield from _findings(loop, view, found)
            later.append((loop, view, columns, shown, list(kept)))
    for loop, view, columns, shown, equal in later:
        runs = np.array([row.run for row in loop.rows]) if scene.level.program and not view.partial else None
        for formula, needs_proof in Octagons(shown, runs, deadline).findings():
            yield from _findings(loop, view, [formula], needs_proof)
        yield from _findings(loop, view, Quadratics(shown, equal, deadline).findings())
        yield from _findings(loop, view, laws_of_cells(view), needs_proof=True)
        # Earlier values come second, as they would lower the degree that the others can reach.
        if earlier := {column.name for column in columns if column.earlier}:
            for formula in equalities(columns, deadline):
                if free_names(formula) & earlier:
                    yield from _findings(loop, view, [formula], needs_proof=formula.size > _LONGEST_TRUSTED)


def _findings(loop: Loop, view: View, formulas: Iterable[Node], needs_proof: bool = False) -> Iterator[Finding]:
    for formula in formulas:
        if not view.partial or free_names(formula) & (view.marks or set(view.partial)):
            yield Finding(loop.number, view.guard(formula), needs_proof)


def different_columns(view: View, deadline: Deadline) -> tuple[dict[Column, Vector], list[Node]]:
    """The integer columns that vary and copy no other, and the equalities that lead a player's names to them."""
    kept: dict[Column, Vector] = {}
    alike: dict[tuple[int, ...], list[Column]] = {}
    plain = []
    for column in sorted(view.integers, key=lambda column: (column.earlier, column.changes)):
        deadline.check()
        values = view.integers[column]
        if column.kind != "integer":
            continue
        candidates = alike.setdefault(tuple(values[spread(view.count, 32)].tolist()), [])
        same: Node | int | None = next((var(c.name) for c in candidates if np.array_equal(kept[c], values)), None)
        if values.min() == values.max():
            same = int(values[0])
        if same is None:
            kept[column] = values
            candidates.append(column)
        elif not column.earlier or any(each.earlier and var(each.name) == same for each in candidates):
            plain.append(make("==", var(column.name), same))
    return kept, plain


def equalities(columns: Mapping[Column, Vector], deadline: Deadline, degree: int = HIGHEST_DEGREE) -> Iterator[Node]:
    if len(columns) < 2:
        return

    def precedence(column: Column) -> tuple[bool, int, int]:
        """Inputs and slow counters go first, so that what the loop computes is expressed in them."""
        return column.changes, stride(columns[column]), magnitude(columns[column]) if column.changes else 0

    order = sorted(columns, key=precedence)
    variables = [var(column.name) for column in columns]
    places = [order.index(column) for column in columns]
    generators = Generators(len(order), deadline)
    vanishing = Vanishing([columns[column] for column in order], deadline)
    for polynomials in islice(vanishing.by_degree(), degree):
        for polynomial in generators.choose(polynomials, vanishing.points):
            subject = _subject(polynomial)
            in_place = {tuple(monomial[at] for at in places): weight for monomial, weight in polynomial.items()}
            yield written(in_place, variables, None if subject is None else places.index(subject))


def _subject(polynomial: Polynomial) -> int | None:
    """The variable to solve for: the one that leaves the fewest minus signs, and the latest of those."""

    def merit(place: int) -> tuple[int, int]:
        weight = next(weight for monomial, weight in polynomial.items() if monomial[place])
        alike = sum(other * weight > 0 for monomial, other in polynomial.items() if any(monomial))
        return -alike, place

    return max(defined_by(polynomial), key=merit, default=None)
