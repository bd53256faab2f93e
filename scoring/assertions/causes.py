"""Why a formula does not hold on a state: which part breaks, at which quantified values, and on which elements."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from scoring import budgets
from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.ranges import bounds
from scoring.assertions.scope import Column, Scope, State
from scoring.assertions.tree import BINDERS, QUANTIFIERS, Node, free_names, split, walk
from scoring.budgets import Deadline

# A larger part is named, but not looked into.
_LARGEST = 300
_MOST_INSTANCES, _MOST_READS = 4_096, 8
# Where a quantifier's guard gives no bound, its values are sought this far from 0.
_UNBOUNDED = 128


@dataclass(frozen=True)
class Read:
    array: str
    index: int
    length: int
    # None where the index is outside the array.
    value: int | None


@dataclass
class Cause:
    part: Node
    # Each quantified variable that one value decides, with that value.
    instances: list[tuple[str, int]] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)


def cause_of(formula: Node, scope: Scope, state: State) -> Cause | None:
    """The first part of a formula that is known not to hold. None where evaluation cannot tell which that is."""
    parts, deadline = split(formula), Deadline(budgets.CAUSE)
    broken = (each for each in takewhile(lambda _: deadline.left, parts) if checker(each, scope)(state) is False)
    part = next(broken, None) if parts[1:] else formula
    if part is None:
        return None
    cause = Cause(part)
    if part.size <= _LARGEST:
        _Inquiry(cause, scope, state, deadline).look_into(part)
    return cause


def has_details(node: Node) -> bool:
    return any(each.op == "index" or each.op in QUANTIFIERS for each in walk(node))


@dataclass(frozen=True)
class _Inquiry:
    """Follows evaluation, so that nothing is blamed that was never evaluated."""

    cause: Cause
    scope: Scope
    state: State
    deadline: Deadline

    def value(self, node: Node) -> int | None:
        return evaluator(node, self.scope)(self.state) if free_names(node) <= self.scope.positions.keys() else None

    def look_into(self, node: Node) -> None:
        if not has_details(node) or not self.deadline.left:
            return
        if node.op in QUANTIFIERS:
            return self._quantifier(node)
        for operand in self._deciding(node):
            self.look_into(operand)
        if node.op == "index" and (index := self.value(node.args[1])) is not None:
            self._read(node.args[0].name, index)

    def _deciding(self, node: Node) -> tuple[Node, ...]:
        if node.op in BINDERS:
            return node.args[:-1]
        if node.op not in ("&&", "||", "==>", "?:"):
            return node.args
        first = self.value(node.args[0])
        if node.op == "?:":
            return node.args[:1] if first is None else (node.args[0], node.args[1 if first else 2])
        if first is None or bool(first) == (node.op == "||"):
            return node.args[:1]
        return node.args[1:] if node.op == "&&" and not self.value(node.args[1]) else node.args

    def _quantifier(self, node: Node) -> None:
        whole = self.value(node)
        if whole == (node.op == "forall") or not free_names(node) <= self.scope.positions.keys():
            return
        lows, highs = ([x for x in map(self.value, side) if x is not None] for side in bounds(node))
        low, high = max(lows, default=-_UNBOUNDED), min(highs, default=_UNBOUNDED)
        others = [place for place, column in enumerate(self.scope.columns) if column.name != node.name]
        scope = Scope((*(self.scope.columns[place] for place in others), Column(node.name)))
        body, kept = evaluator(node.args[0], scope), tuple(self.state[place] for place in others)
        for each in takewhile(lambda _: self.deadline.left, range(low, min(high + 1, low + _MOST_INSTANCES))):
            found = body((*kept, each))
            if (None if found is None else bool(found)) == whole:
                self.cause.instances.append((node.name, each))
                return replace(self, scope=scope, state=(*kept, each)).look_into(node.args[0])

    def _read(self, name: str, index: int) -> None:
        array = self.state[self.scope.positions[name]]
        if isinstance(array, tuple):
            read = Read(name, index, len(array), array[index] if 0 <= index < len(array) else None)
            if read not in self.cause.reads and (read.value is None or len(self.cause.reads) < _MOST_READS):
                self.cause.reads.append(read)
