"""Runs a program on unknowns, along all paths at once. Subclasses say what to do at a loop and at a call."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from scoring.assertions.formulas import for_all
from scoring.assertions.scope import Value
from scoring.assertions.translation.logic import Bindings, Meaning, assumed, broken, translate
from scoring.assertions.translation.terms import (
    NO,
    YES,
    Array,
    Term,
    array_choice,
    both,
    call,
    choice,
    either,
    filled,
    integer,
    negation,
    stored,
    unknown,
    unknown_array,
    zeros,
)
from scoring.assertions.tree import Node, is_quantified, make, var
from scoring.programs.form import (
    POSITION,
    Allocate,
    Assert,
    Assign,
    Assume,
    Branch,
    Call,
    Choose,
    Fill,
    Find,
    Head,
    Instruction,
    Jump,
    Procedure,
    Program,
    Return,
    Script,
    Store,
)
from scoring.solver.queries import Model, mentions

NO_HEAD = integer(-1)


@dataclass(frozen=True)
class SymbolicState:
    """All the ways of being at one instruction."""

    path: tuple[Term, ...]
    values: dict[str, Meaning]
    # The loop heads, by position, that some of those ways have passed; that all have; and that was passed last.
    passed: frozenset[int] = frozenset()
    surely_passed: frozenset[int] = frozenset()
    last_head: Term = NO_HEAD
    # The part of the path that branches gave it. That alone tells two ways apart.
    turns: tuple[Term, ...] = ()
    # How long the path was when it last gained a quantifier.
    quantified: int = 0

    def turning(self, condition: Term) -> "SymbolicState":
        return self if condition is YES else replace(self, path=(*self.path, condition), turns=(*self.turns, condition))

    def stating(self, condition: Node) -> "SymbolicState":
        point = self.given(assumed(condition, self.values))
        return replace(point, quantified=len(point.path)) if is_quantified(condition) else point

    def given(self, condition: Term) -> "SymbolicState":
        return self if condition is YES else replace(self, path=(*self.path, condition))

    def setting(self, name: str, value: Term | Array) -> "SymbolicState":
        return replace(self, values={**self.values, name: Meaning(value)})


def merge(a: SymbolicState, b: SymbolicState) -> SymbolicState:
    """Two ways to one instruction. They exclude each other, because all that is chosen is chosen as an unknown."""
    path, came_by_a = _joined(a.path, b.path)
    turns, turned_to_a = _joined(a.turns, b.turns)
    quantified = max(a.quantified, b.quantified)
    if quantified > _shared(a.path, b.path):
        # The solver is lost in values that a quantifier chooses between.
        came_by_a, quantified = turned_to_a, len(path)
    values = {**a.values, **b.values}
    for name, one in a.values.items():
        other = values[name]
        if other is not one:
            if isinstance(one.value, Array):
                values[name] = Meaning(array_choice(came_by_a, one.value, other.array))
            else:
                values[name] = Meaning(choice(came_by_a, one.number, other.number))
    last_head = choice(came_by_a, a.last_head, b.last_head)
    return SymbolicState(
        path, values, a.passed | b.passed, a.surely_passed & b.surely_passed, last_head, turns, quantified
    )


def _shared(a: Sequence[Term], b: Sequence[Term]) -> int:
    return next((at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] is not pair[1]), 0)


def _joined(a: tuple[Term, ...], b: tuple[Term, ...]) -> tuple[tuple[Term, ...], Term]:
    """The conditions of going by either way, and what sets the first apart."""
    shared = _shared(a, b)
    by_a, by_b = both(*a[shared:]), both(*b[shared:])
    opposite = negation(by_a).text == by_b.text or negation(by_b).text == by_a.text
    return a[:shared] if opposite or either(by_a, by_b) is YES else (*a[:shared], either(by_a, by_b)), by_a


@dataclass(frozen=True)
class Input:
    position: int
    reached: Term
    value: Meaning


@dataclass(frozen=True, eq=False)
class Hazard:
    """A place where the goal breaks if `broken` is true."""

    position: int
    point: SymbolicState
    broken: Term


def read_script(model: Model, inputs: Sequence[Input]) -> Script:
    reached = model.values([each.reached for each in inputs])
    taken = [each for each, is_reached in zip(inputs, reached, strict=True) if is_reached]
    script: dict[int, list[Value]] = {}
    for each, value in zip(taken, model.state([each.value for each in taken]), strict=True):
        script.setdefault(each.position, []).append(value)
    return script


def input_terms(inputs: Sequence[Input]) -> list[Term]:
    return [*(each.reached for each in inputs), *mentions([each.value for each in inputs])]


def input_lengths(inputs: Sequence[Input]) -> list[Term]:
    return [each.value.value.length for each in inputs if isinstance(each.value.value, Array)]


class Execution(ABC):
    def __init__(self, program: Program) -> None:
        self.program = program
        self.taken: list[Input] = []
        self.hazards: list[Hazard] = []
        self._waiting: dict[int, SymbolicState] = {}
        self._names = count()

    def columns(self, head: Head, point: SymbolicState) -> Bindings:
        columns = self.program.scopes[head.loop].columns
        return {column.name: point.values[name] for column, name in zip(columns, head.variables, strict=True)}

    @abstractmethod
    def loop(self, position: int, head: Head, point: SymbolicState) -> None:
        """Deal with the loop that starts here, by way of `one_pass`."""

    @abstractmethod
    def call(self, position: int, procedure: Procedure, point: SymbolicState) -> SymbolicState | None:
        """Deal with a call, by way of `apart`. Gives the way on, if there is one."""

    def arrived(self, position: int, point: SymbolicState) -> None:  # noqa: B027
        """Called before each instruction that is not a head."""

    def start(self) -> None:
        self._send(0, SymbolicState((), {}))
        self._execute(0, len(self.program.code))

    def one_pass(self, position: int, head: Head, point: SymbolicState) -> SymbolicState | None:
        """Run a loop's body. Gives the way back to its head; the ways out wait for their instructions."""
        self._send(position + 1, point)
        self._execute(position + 1, head.end)
        return self._waiting.pop(position, None)

    def apart(self, start: int, stop: int, point: SymbolicState) -> SymbolicState | None:
        """Run some of a procedure, while the caller's other ways wait. Gives the way to `stop`."""
        waiting, self._waiting = self._waiting, {}
        self._send(start, point)
        self._execute(start, stop)
        arrived, self._waiting = self._waiting.get(stop), waiting
        return arrived

    def forgetting(self, code: Sequence[Instruction], point: SymbolicState) -> SymbolicState:
        """With any values in what this code may change."""
        values, resized = dict(point.values), self.program.resized_by(code)
        for name in sorted(self.program.written_by(code)):
            keeps_length = self.program.variables[name].is_array and name in values and name not in resized
            length = values[name].array.length if keeps_length else None
            values[name] = Meaning(self.any_value(name, is_input=False, length=length))
        return replace(point, values=values)

    def any_value(self, name: str, *, is_input: bool, length: Term | None = None) -> Term | Array:
        variable, label = self.program.variables[name], f"v{next(self._names)}"
        kept_in_range = variable.type.is_bounded(self.program.integers)
        limits = (variable.type.low, variable.type.high)
        if variable.is_array:
            # Leaving signed elements unbounded under `math` only makes proofs more general, and much quicker.
            length = length or unknown(f"{label}.len", low=0)
            return unknown_array(label, length, *(limits if kept_in_range else ()))
        return unknown(label, "Int", *(limits if kept_in_range or is_input else ()))

    def _send(self, position: int, point: SymbolicState) -> None:
        if NO not in point.path:
            earlier = self._waiting.get(position)
            self._waiting[position] = merge(earlier, point) if earlier else point

    def _execute(self, position: int, stop: int) -> None:
        while position < stop:
            instruction, point = self.program.code[position], self._waiting.pop(position, None)
            if isinstance(instruction, Head):
                if point:
                    self.loop(position, instruction, point)
                position = instruction.end
                continue
            if point:
                self.arrived(position, point)
                self._step(position, point)
            position += 1

    def _needing(self, position: int, point: SymbolicState, condition: Term) -> SymbolicState:
        """Where an expression has no value, the run ends."""
        if condition is not YES and self.program.integers == "checked":
            self.hazards.append(Hazard(position, point, negation(condition)))
        return point.given(condition)

    def _step(self, position: int, point: SymbolicState) -> None:
        match self.program.code[position]:
            case Assign(_, target, expression):
                value = translate(expression, point.values)
                point = self._needing(position, point, value.defined)
                point = point.setting(target, value.value if isinstance(value.value, Array) else value.number)
            case Store(_, target, index_expression, expression):
                array = point.values[target].array
                index, value = translate(index_expression, point.values), translate(expression, point.values)
                inside = both(call("<=", 0, index.number), call("<", index.number, array.length))
                point = self._needing(position, point, both(index.defined, value.defined, inside))
                point = point.setting(target, stored(array, index.number, value.number))
            case Fill() as fill:
                point = self._fill(position, point, fill)
            case Find() as find:
                point = self._find(position, point, find)
            case Choose(_, target, _):
                point = self._take_input(position, point, target, None)
            case Allocate(_, target, expression, zeroed, _):
                length = translate(expression, point.values)
                point = self._needing(position, point, both(length.defined, call(">=", length.number, 0)))
                if zeroed:
                    point = point.setting(target, zeros(length.number))
                else:
                    point = self._take_input(position, point, target, length.number)
            case Assume(_, condition):
                if self.program.integers == "checked":
                    point = self._needing(position, point, translate(condition, point.values).defined)
                point = point.stating(condition)
            case Assert(_, condition, _):
                point = self._needing(position, point, translate(condition, point.values).defined)
                self.hazards.append(Hazard(position, point, broken(condition, point.values)))
                point = point.stating(condition)
            case Branch(_, condition, otherwise):
                value = translate(condition, point.values)
                point = self._needing(position, point, value.defined)
                self._send(otherwise, point.turning(negation(value.truth)))
                point = point.turning(value.truth)
            case Jump(_, to):
                return self._send(to, point)
            case Call(_, to):
                if (onward := self.call(position, self.program.procedures[to], point)) is None:
                    return None
                point = onward
            case Return():
                return None
        self._send(position + 1, point)

    def _fill(self, position: int, point: SymbolicState, fill: Fill) -> SymbolicState:
        k, values = var(POSITION), point.values
        start, stop = translate(fill.start, values), translate(fill.stop, values)
        has_value = make("defined", make("+", make("index", var(fill.target), k), fill.value))
        everywhere = translate(for_all(k, fill.start, fill.stop, has_value), values).holds
        point = self._needing(position, point, both(start.defined, stop.defined, everywhere))

        def value_at(index: Term) -> Term:
            return translate(fill.value, {**values, POSITION: Meaning(index)}).number

        array = filled(values[fill.target].array, f"v{next(self._names)}", start.number, stop.number, value_at)
        return point.setting(fill.target, array)

    def _find(self, position: int, point: SymbolicState, find: Find) -> SymbolicState:
        """The search stops where the condition holds, and also where it has no value."""
        k, found = var(POSITION), unknown(f"v{next(self._names)}")
        start, stop = translate(find.start, point.values), translate(find.stop, point.values)
        point = self._needing(position, point, both(start.defined, stop.defined))
        here = translate(find.condition, {**point.values, POSITION: Meaning(found)})
        passed = for_all(k, find.start, var(f"{POSITION}.found"), make("!", find.condition))
        before = translate(passed, {**point.values, f"{POSITION}.found": Meaning(found)}).holds
        at_stop = call("=", found, stop.number)
        within = both(call("<=", start.number, found), call("<", found, stop.number), negation(here.fails))
        point = point.given(both(before, either(at_stop, within)))
        return self._needing(position, point, either(at_stop, here.defined)).setting(find.target, found)

    def _take_input(self, position: int, point: SymbolicState, target: str, length: Term | None) -> SymbolicState:
        point = point.setting(target, self.any_value(target, is_input=True, length=length))
        self.taken.append(Input(position, both(*point.path), point.values[target]))
        return point
