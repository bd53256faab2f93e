"""What a loop's body does with arrays, in terms of the columns as they stand at its head."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from scoring.assertions.tree import (
    COMPARISONS,
    Node,
    all_of,
    fold,
    free_names,
    make,
    opposite,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.detectors.landmarks import Landmarks, tidied
from scoring.programs.form import Assert, Assign, Branch, Call, Choose, Head, Jump, Store, expressions_of, successors

_LARGEST, _MOST_UPDATES, _MOST_TESTS = 60, 16, 8


class Update(NamedTuple):
    """A variable or an element gets a value, where the conditions hold."""

    target: Node
    value: Node
    conditions: tuple[Node, ...]


class _Way(NamedTuple):
    values: Mapping[str, Node]
    conditions: tuple[Node, ...]


class Body:
    """One pass, read loosely: a read does not see the pass's own writes. What is guessed from it is checked anyway."""

    def __init__(self, marks: Landmarks) -> None:
        self._marks = marks
        self.updates: list[Update] = []
        self._asserted: list[Node] = []
        expressions = list(self._read())
        self.updates = list(dict.fromkeys(self.updates))[:_MOST_UPDATES]
        read = elements_in(all_of([*expressions, *(each.target for each in self.updates), *self._asserted]))
        # An annotation may index by a quantifier's variable.
        self.elements = [each for each in read if free_names(each) <= marks.scope.positions.keys()]
        tests = (node for each in expressions for node in walk(each) if node.op in COMPARISONS and elements_in(node))
        self.tests = list(dict.fromkeys(tests))[:_MOST_TESTS]

    def _read(self) -> Iterator[Node]:
        marks, code = self._marks, self._marks.program.code
        ways = {marks.position + 1: _Way({}, ())}
        for position in range(marks.position + 1, marks.head.end):
            each, way = code[position], ways.pop(position, None)
            if way is None:
                continue
            now = [substitute(root, way.values) for root in expressions_of(each)]
            if isinstance(each, Branch):
                now = [_as_test(now[0])]
            said = [self._said(root) for root in now]
            if isinstance(each, Assert):
                self._asserted += filter(None, said)
            else:
                yield from filter(None, said)
            onward = dict.fromkeys(successors(code, position), way)
            if isinstance(each, Assign | Store):
                target = var(each.target) if isinstance(each, Assign) else make("index", var(each.target), now[0])
                is_copy = isinstance(each, Assign) and marks.program.variables[each.target].is_array
                if not is_copy and (place := self._said(target)) and said[-1]:
                    self.updates.append(Update(place, said[-1], way.conditions))
            if isinstance(each, Assign) and now[0].size <= _LARGEST:
                onward = {position + 1: way._replace(values={**way.values, each.target: now[0]})}
            elif isinstance(each, Assign | Choose | Head | Call):
                lost = marks.program.written_by(code[position : getattr(each, "end", position + 1)])
                onward = {position + 1: way._replace(values={n: v for n, v in way.values.items() if n not in lost})}
            elif isinstance(each, Branch) and said[0] and not self._leaves(position, each):
                outcomes = {position + 1: said[0], each.otherwise: opposite(said[0])}
                onward = {to: way._replace(conditions=(*way.conditions, test)) for to, test in outcomes.items()}
            for to, arriving in onward.items():
                ways[to] = _merged(ways[to], arriving) if to in ways else arriving

    def _leaves(self, position: int, branch: Branch) -> bool:
        """Whether it is a loop's own test."""
        code = self._marks.program.code
        before = code[branch.otherwise - 1]
        return isinstance(before, Jump) and before.to < position

    def _said(self, expression: Node) -> Node | None:
        said = self._marks.in_columns(expression) if expression.size <= _LARGEST else None
        return said and tidied(_with_plain_indices(said))


def _as_test(condition: Node) -> Node:
    return make("!=", condition, 0) if condition.op == "index" else condition


def _with_plain_indices(root: Node) -> Node:
    """An index that wrapped would be outside its array, so the conversions within one change nothing."""

    def bare(node: Node, args: Sequence[Node]) -> Node:
        return args[0] if node.op == "cast" else with_args(node, args)

    return fold(
        root, lambda node, args: fold(with_args(node, args), bare) if node.op == "index" else with_args(node, args)
    )


def _merged(one: _Way, other: _Way) -> _Way:
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(one.conditions, other.conditions, strict=False))
    conditions = tuple(condition for condition, _ in shared)
    values = {}
    for name in {**one.values, **other.values}:
        mine, theirs = (way.values.get(name, var(name)) for way in (one, other))
        if mine == theirs:
            values[name] = mine
    return _Way(values, conditions)


def elements_in(root: Node) -> list[Node]:
    return list(dict.fromkeys(node for node in walk(root) if node.op == "index"))


def mentions(root: Node, names: Iterable[str]) -> bool:
    return not free_names(root).isdisjoint(names)
