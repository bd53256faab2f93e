"""A loop's rows as NumPy columns. They stay exact: Python integers stand in wherever 64 bits could overflow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, combinations, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.assertions.scope import Column
from scoring.assertions.tree import Node, all_of, free_names, make, var
from scoring.budgets import Deadline
from scoring.level import Loop

Vector = NDArray[Any]

# Below this, a sum or difference of two values still fits in 64 bits.
_SAFE = 1 << 62
_CELLS_AT_ONCE = 50_000
_SCREEN_ROWS = 256
_MOST_VIEWS = 40


def vector(values: Sequence[Any]) -> Vector:
    """Integers in the narrowest of three types that holds them. Widen with `exact` before any arithmetic."""
    try:
        result = np.array(values, dtype=np.int64)
    except OverflowError:
        return np.array(values, dtype=object)
    largest = magnitude(result)
    return result.astype(np.int32) if largest < 1 << 30 else exact(result, largest)


def magnitude(values: Vector) -> int:
    return max(int(values.max()), -int(values.min())) if values.size else 0


def exact(values: Vector, largest: int) -> Vector:
    """The same values, in a type that is safe for results up to `largest`."""
    return values.astype(np.int64 if largest < _SAFE else object, copy=False)


def product(left: Vector, right: Vector) -> Vector:
    largest = max(1, magnitude(left)) * max(1, magnitude(right))
    return exact(left, largest) * exact(right, largest)


def combination(weights: Sequence[int], vectors: Sequence[Vector], constant: int = 0) -> Vector:
    pairs = list(zip(weights, vectors, strict=True))
    largest = abs(constant) + sum((abs(weight) + 1) * (magnitude(each) + 1) for weight, each in pairs)
    return sum(weight * exact(each, largest) for weight, each in pairs) + constant  # type: ignore[return-value]


def distinct(values: Vector, most: int) -> list[int]:
    """Up to `most` different values, in the order they are met, without sorting the column."""
    found: list[int] = []
    while len(values) and len(found) < most:
        found.append(int(values[0]))
        values = values[values != values[0]]
    return found


def has_points(vectors: Sequence[Vector], points: int) -> bool:
    """Whether the rows hold at least so many different combinations of these."""
    unseen = np.ones(len(vectors[0]), dtype=bool)
    for _ in range(points):
        row = unseen.argmax()
        if not unseen[row]:
            return False
        unseen &= np.logical_or.reduce([each != each[row] for each in vectors])
    return True


def stride(values: Vector) -> int:
    """The largest number that divides the difference of any two values."""
    return abs(int(np.gcd.reduce(values - values[0])))


@lru_cache(maxsize=64)
def spread(count: int, most: int) -> Vector:
    """Seeded positions from all over a column. Neighbouring rows are too much alike to screen with."""
    if count <= most:
        return np.arange(count)
    return np.random.default_rng(0).choice(count, most, replace=False)


def always(test: Callable[..., Vector], *vectors: Vector) -> bool:
    """Whether a test passes on every row. A few rows go first, since most candidates fail at once."""
    count = len(vectors[0])
    if count > 4 * _SCREEN_ROWS and not test(*(each[spread(count, _SCREEN_ROWS)] for each in vectors)).all():
        return False
    return bool(test(*vectors).all())


@dataclass(frozen=True, eq=False)
class Ragged:
    """One array a row, laid end to end."""

    flat: Vector
    lengths: Vector

    @cached_property
    def starts(self) -> Vector:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def indices(self) -> Vector:
        """Each element's index in its own array."""
        return np.arange(len(self.flat)) - self.for_each(self.starts)

    def for_each(self, values: Vector) -> Vector:
        """One value a row, repeated for each of that row's elements."""
        return np.repeat(values, self.lengths)

    def between(self, low: Vector, high: Vector) -> "Ragged":
        inside = (self.indices >= self.for_each(low)) & (self.indices < self.for_each(high))
        return Ragged(self.flat[inside], (high - low).astype(np.int64))

    def reduce(self, operation: np.ufunc, flat: Vector | None = None) -> Vector:
        """One result for each row whose array is not empty."""
        return operation.reduceat(self.flat if flat is None else flat, self.starts[self.lengths > 0])

    def __getitem__(self, rows: Vector) -> "Ragged":
        return Ragged(self.flat[self.for_each(rows)], self.lengths[rows])


@dataclass(frozen=True)
class View:
    """Some of a loop's rows, and the columns that have a value on all of them."""

    count: int
    integers: dict[Column, Vector]
    arrays: dict[Column, Ragged]
    # Columns that are missing on other rows. A finding in such a view must speak of those that mark it out.
    partial: tuple[str, ...] = ()
    marks: frozenset[str] = frozenset()

    def guard(self, formula: Node) -> Node:
        """The formula, made true on the rows outside this view."""
        if not self.partial:
            return formula
        named = free_names(formula)
        needed = [name for name in self.partial if name in named]
        needed += [name for name in self.partial if name not in named] if not self.marks & named else []
        return make("==>", all_of(make("defined", var(name)) for name in needed), formula)


def views(loop: Loop, deadline: Deadline) -> Iterator[View]:
    """All the rows, then for each pattern of missing values, and each two patterns, the rows that have them."""
    data, present = _read(loop, deadline)

    def view(rows: Vector | None) -> View:
        partial = {column: has for column, has in present.items() if rows is not None and has[rows].all()}
        kept = {
            column: values if rows is None else values[rows]
            for column, values in data.items()
            if column not in present or column in partial
        }
        return View(
            len(loop.rows) if rows is None else int(rows.sum()),
            {column: values for column, values in kept.items() if not isinstance(values, Ragged)},
            {column: values for column, values in kept.items() if isinstance(values, Ragged)},
            tuple(column.name for column in partial),
            frozenset(column.name for column, has in partial.items() if np.array_equal(has, rows)),  # type: ignore[arg-type]
        )

    yield view(None)
    patterns = list({has.tobytes(): has for has in present.values()}.values())
    seen = set()
    for rows in islice(chain(patterns, (a & b for a, b in combinations(patterns, 2))), _MOST_VIEWS):
        deadline.check()
        if rows.any() and rows.tobytes() not in seen:
            seen.add(rows.tobytes())
            yield view(rows)


def _read(loop: Loop, deadline: Deadline) -> tuple[dict[Column, Vector | Ragged], dict[Column, Vector]]:
    """Each column's values, and for those with gaps, the rows that have one."""
    columns = loop.scope.columns
    pieces: list[list[tuple[Vector, Vector | None, Vector | None]]] = [[] for _ in columns]
    step = max(1, _CELLS_AT_ONCE // max(1, len(columns)))
    for start in range(0, len(loop.rows), step):
        deadline.check()
        states = [row.state for row in loop.rows[start : start + step]]
        for position, (column, found) in enumerate(zip(columns, pieces, strict=True)):
            cells: list[Any] = list(map(itemgetter(position), states))
            has = None
            if column.may_be_missing:
                has = np.array([cell is not None for cell in cells])
                cells = [cell or (() if column.kind == "array" else 0) for cell in cells]
            if column.kind == "array":
                found.append((vector(list(chain.from_iterable(cells))), np.fromiter(map(len, cells), np.int64), has))
            else:
                found.append((vector(cells), None, has))
    data: dict[Column, Vector | Ragged] = {}
    present = {}
    for column, found in zip(columns, pieces, strict=True):
        values, lengths, flags = zip(*found, strict=True)
        found.clear()
        flat = np.concatenate(values)
        data[column] = Ragged(flat, np.concatenate(lengths)) if column.kind == "array" else flat
        if column.may_be_missing and not (rows := np.concatenate(flags)).all():
            present[column] = rows
    return data, present
