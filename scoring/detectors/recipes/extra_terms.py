"""Gives the columns one more term that the code need not mention, such as `pow(2, i)` or a count over an array."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from scoring.assertions.evaluation import evaluator
from scoring.assertions.formulas import shifted, total
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, all_of, make, num, var, walk
from scoring.detectors.algebra.congruences import congruences
from scoring.detectors.landmarks import Landmarks
from scoring.detectors.polynomials import null_vectors
from scoring.detectors.sieve import Sieve

_MOST_COLUMNS, _MOST_TERMS, _ROWS, _SPARE_ROWS = 10, 60, 60, 10
_LARGEST_EXPONENT, _LARGEST_WEIGHT = 200, 100


def with_a_term(marks: Landmarks, sieve: Sieve) -> Iterator[Node]:
    """For each term, a linear equation that ties it to the columns, or else congruences. They have met a few rows."""
    is_exit = marks.scope.point == "exit"
    integers = (each for each in marks.scope.columns if each.kind == "integer" and each.name not in marks.originals)
    shown = [each for each in integers if is_exit or not each.earlier]
    columns = [var(each.name) for each in sorted(shown, key=lambda each: not each.changes)[:_MOST_COLUMNS]]
    values = [evaluator(each, marks.scope) for each in columns]
    for term, states in islice(_terms(marks, columns, sieve.states), _MOST_TERMS):
        sieve.deadline.check()
        evaluators = [*values, evaluator(term, marks.scope)]
        found = ([each(state) for each in evaluators] for state in states[:_ROWS])
        rows = [[int(value or 0) for value in row] for row in found if None not in row]
        if len(rows) < len(columns) + _SPARE_ROWS or len({row[-1] for row in rows}) < 3:
            continue
        if equation := _equation(columns, term, rows):
            yield equation
        elif term.op not in ("**", "*"):
            yield from (each for each in congruences([*columns, term], rows) if term in walk(each))
        elif is_exit:
            yield from _bounds(columns, term, rows)


def _terms(marks: Landmarks, columns: Sequence[Node], states: Sequence[State]) -> Iterator[tuple[Node, list[State]]]:
    """Each with the states on which it is quick to work out."""
    places = marks.scope.positions
    position = next(name for name in ("k", *(f"k{at}" for at in range(len(places)))) if name not in places)
    for column, base in product(columns, (2, 3)):
        value = evaluator(column, marks.scope)
        if all((value(state) or 0) >= 0 for state in states):
            yield make("**", base, column), [state for state in states if (value(state) or 0) <= _LARGEST_EXPONENT]
    for column, step in product(columns if marks.scope.point == "exit" else (), (1, -1)):
        yield make("*", column, shifted(column, step)), list(states)
    arrays = [var(each.name) for each in marks.scope.columns if each.kind == "array" and not each.earlier]
    # A function is often given both ends of its range.
    starts = [num(0), *(columns if marks.scope.point == "exit" else ())]
    for start, array, end in product(starts, arrays, columns):
        inside = all_of(make("<=", *pair) for pair in pairwise([num(0), start, end, make("len", array)]))
        if start != end and all(map(evaluator(inside, marks.scope), states)):
            yield make("sum", array, start, end), list(states)
            for op in (">", "==", "<"):
                test = make(op, make("index", array, var(position)), 0)
                yield make("total", start, end, test, value=position), list(states)


def _bounds(columns: Sequence[Node], term: Node, rows: Sequence[Sequence[int]]) -> Iterator[Node]:
    """Where a column comes within 1 of a power, or of a triangular number, at several sizes, and never gets past it."""
    factor = 2 if term.op == "*" else 1
    for (place, column), (op, nearest) in product(enumerate(columns), (("<=", max), (">=", min))):
        gaps = [(factor * row[place] - row[-1], row[-1]) for row in rows]
        gap = nearest(gaps)[0]
        if abs(gap) <= factor and column not in walk(term) and len({x for each, x in gaps if each == gap}) > 1:
            yield make(op, total([(factor, column)]), shifted(term, gap))


def _equation(columns: Sequence[Node], term: Node, rows: Sequence[Sequence[int]]) -> Node | None:
    for line in null_vectors([[1, *row] for row in rows]):
        if line[-1]:
            constant, *weights, own = (-each if line[-1] > 0 else each for each in line)
            if max(map(abs, [*weights, own])) <= _LARGEST_WEIGHT:
                parts = [(weight, column) for weight, column in zip(weights, columns, strict=True) if weight]
                return make("==", total([(-own, term)]), shifted(total(parts), constant))
    return None
