"""Linear equations and congruences over the cells of small arrays of one length, such as a 3 by 3 board."""

from collections.abc import Iterator

from scoring.assertions.formulas import equation
from scoring.assertions.tree import Node, make, var, walk
from scoring.detectors.algebra.congruences import congruences
from scoring.detectors.columns import Vector, View, spread
from scoring.detectors.polynomials import null_vectors

_MOST_CELLS, _MOST_ROWS, _LARGEST_WEIGHT = 25, 200, 100


def laws_of_cells(view: View) -> Iterator[Node]:
    cells: dict[Node, Vector] = {}
    for column, array in view.arrays.items():
        length = int(array.lengths[0])
        if column.changes and len(cells) + length <= _MOST_CELLS and (array.lengths == length).all():
            cells |= {make("index", var(column.name), place): array.flat[place::length] for place in range(length)}
    columns = {var(x.name): values for x, values in view.integers.items() if x.kind == "integer" and not x.earlier}
    varying = {term: values for term, values in columns.items() if values.min() != values.max()} | cells
    if not cells or min(view.count, _MOST_ROWS) < 3 * len(varying):
        return
    terms, some = list(varying), spread(view.count, _MOST_ROWS)
    rows = list(zip(*(values[some].tolist() for values in varying.values()), strict=True))
    found = (*_equations(terms, rows), *congruences(terms, rows))
    yield from (each for each in found if not cells.keys().isdisjoint(walk(each)))


def _equations(terms: list[Node], rows: list[tuple[int, ...]]) -> Iterator[Node]:
    for line in null_vectors([[*row, 1] for row in rows]):
        parts = [(weight, term) for weight, term in zip(line, [*terms, None], strict=True) if weight]
        formula = equation(parts)
        if all(abs(each.number) <= _LARGEST_WEIGHT for each in walk(formula) if each.op == "int"):
            yield formula
