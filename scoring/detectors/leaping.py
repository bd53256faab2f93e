"""States from the phases of a long loop that no run lasted long enough to reach.

While passes take one path and add the same amounts, many can be made in one leap. Only some of the passes leapt over
are checked, so these states serve to make guesses, and never show anything false.
"""

from collections.abc import Iterator, Sequence
from operator import sub

from scoring.assertions.evaluation import evaluator
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import free_names
from scoring.detectors.landmarks import Landmarks
from scoring.level import Row
from scoring.programs.form import Assert, Assign, Assume, Branch, Jump, expressions_of

_LONG_RUN, _MOST_RUNS = 100, 3
_MOST_LEAPS, _ROWS_IN_A_LEAP = 40, 8
_LONGEST_LEAP = 1 << 64

Numbers = tuple[int, ...]


def far_rows(marks: Landmarks) -> list[Row]:
    """What would follow the last rows of the longest runs, in a loop of integers that takes no input."""
    if any(column.kind == "array" for column in marks.scope.columns):
        return []
    lasts = {row.run: row for row in sorted(marks.loop.rows, key=lambda row: row.iteration)}
    longest = sorted(lasts.values(), key=lambda row: -row.iteration)[:_MOST_RUNS]
    body = _Body(marks)
    return [far for row in longest if row.iteration >= _LONG_RUN for far in body.onwards(row)]


class _Body:
    def __init__(self, marks: Landmarks) -> None:
        self._code, self._start, self._head = marks.program.code, marks.position, marks.head
        body = self._code[self._start : self._head.end]
        names = (name for each in body for root in expressions_of(each) for name in sorted(free_names(root)))
        everything = dict.fromkeys([*self._head.variables, *sorted(marks.program.written_in(self._start)), *names])
        # A variable that is no column has no value until the body gives it one.
        self._scope = Scope(tuple(Column(name, may_be_missing=True) for name in everything))

    def onwards(self, row: Row) -> Iterator[Row]:
        state, iteration = tuple(value for value in row.state if isinstance(value, int)), row.iteration
        for _ in range(_MOST_LEAPS):
            if (move := self._move(state)) is None or not any(step := move[1]):
                return
            passes = self._passes_like(state, move)
            for part in dict.fromkeys(1 + (passes - 1) * n // _ROWS_IN_A_LEAP for n in range(_ROWS_IN_A_LEAP + 1)):
                yield Row(_moved(state, step, part), row.run, iteration + part)
            state, iteration = _moved(state, step, passes), iteration + passes

    def _passes_like(self, state: Numbers, move: tuple[Numbers, Numbers]) -> int:
        """How many passes in a row make this move, by doubling and then halving."""
        alike, unlike = 0, 1
        while unlike < _LONGEST_LEAP and self._move(_moved(state, move[1], unlike)) == move:
            alike, unlike = unlike, 2 * unlike
        while unlike - alike > 1:
            middle = (alike + unlike) // 2
            alike, unlike = (middle, unlike) if self._move(_moved(state, move[1], middle)) == move else (alike, middle)
        return alike + 1

    def _move(self, state: Numbers) -> tuple[Numbers, Numbers] | None:
        """The path of one pass, and what it adds to each column. None if it does not plainly come back to the head."""
        values: list[int | None] = [*state, *[None] * (len(self._scope.columns) - len(state))]
        position, path = self._start + 1, []
        while self._start < position < self._head.end:
            path.append(position)
            each, position = self._code[position], position + 1
            if isinstance(each, Jump):
                position = each.to
                continue
            if not isinstance(each, Assign | Branch | Assume | Assert):
                return None
            value = evaluator(expressions_of(each)[0], self._scope)(tuple(values))
            if value is None or (isinstance(each, Assume | Assert) and not value):
                return None
            if isinstance(each, Assign):
                values[self._scope.positions[each.target]] = value
            elif isinstance(each, Branch) and not value:
                position = each.otherwise
        return (tuple(path), tuple(map(sub, values, state))) if position == self._start else None


def _moved(state: Numbers, step: Sequence[int], passes: int) -> Numbers:
    return tuple(value + passes * by for value, by in zip(state, step, strict=True))
