"""Writes out each use of a definition, and settles what is read in which state. Written trees go in and come out.

An operand has its value from where it was written, while what it points to is read where the definition says. So each
value here means what it does with no `\\at` around it, and goes inside one only within an `\\at(_, Here)`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count

from scoring.assertions.definitions import INTEGER, Definition, applied
from scoring.assertions.notation.mistakes import complaint, did_you_mean, quoted
from scoring.assertions.overloads import Types, closest, type_of
from scoring.assertions.pointers import array_and_offset, points
from scoring.assertions.scope import Scope
from scoring.assertions.tree import (
    BINDERS,
    LogicFunction,
    Node,
    fold,
    free_names,
    make,
    num,
    var,
    walk,
    with_args,
)

HERE, ZERO = "Here", num(0)
# Definitions that use each other twice double in size at each step.
_MOST_STEPS, _LARGEST = 50_000, 100_000
_PLAYERS_LABELS = {"pre": "Pre", "old": "Pre", "loopentry": "LoopEntry", "here": HERE, "loopcurrent": HERE}
_OF_ELEMENTS = ("len", "sum", "count", "strlen")
_STRAYS = {
    "offsets": r"a range can only stand in \valid, \separated, assigns or sum.",
    "lambda": r"a \lambda can only be the last of the three operands of \sum or \numof.",
    "base_addr": r"a \base_addr can only be compared with another.",
    "unbounded": "a range needs both of its ends here.",
}


@dataclass(frozen=True)
class Offset:
    """A pointer into an array that is a column."""

    array: Node
    by: Node = ZERO
    # The label that it is read at, whatever stands around it. An array that is a value has one.
    label: str | None = None

    def moved(self, by: Node) -> "Offset":
        return replace(self, by=_plus(self.by, by))

    def elements(self, label: str) -> Node:
        return _at(self.array, self.label or label)

    def address(self, label: str) -> Node:
        return _plus(self.elements(label), self.by)


Value = Node | Offset


@dataclass(frozen=True)
class Setting:
    """What the names and labels of one text stand for."""

    # Gives the label of a column, or None for a word that is no label.
    labels: Callable[[str], str | None]
    values: Mapping[str, Value] = field(default_factory=dict)
    label: str = HERE
    # True in ACSL, where `\at(a, Pre)` is only an address unless the array is among `whole`.
    by_address: bool = True
    whole: Collection[str] = ()
    # The arrays whose address may change.
    moving: Collection[str] = ()
    types: Types = field(default_factory=dict)

    def naming(self, name: str, value: Value, of: str | None) -> "Setting":
        return replace(self, values={**self.values, name: value}, types={**self.types, name: of})


def without_definitions(root: Node, scope: Scope) -> Node:
    """A player's assertion, with the file's definitions written out."""
    words = scope.definitions.keys() - scope.positions.keys() - scope.regions.keys()
    if not scope.definitions or not any(each.op == "apply" or each.value in words for each in walk(root)):
        return root
    return expanded(root, scope, Setting(lambda label: _PLAYERS_LABELS.get(label.lower(), label), by_address=False))


def expanded(root: Node, scope: Scope, setting: Setting) -> Node:
    """Raises `InvalidAssertion`."""
    try:
        return _Expander(root, scope, setting).term(root, setting)
    except RecursionError:
        raise complaint(root, "this is nested too deeply to write out its definitions.") from None


def _plus(left: Node, right: Node) -> Node:
    return right if left == ZERO else left if right == ZERO else make("+", left, right)


def _at(node: Node, label: str) -> Node:
    return node if label == HERE else Node("at", (node,), label, node.span)


def _pinned(node: Node) -> Node:
    return node if node.op == "int" else Node("at", (node,), HERE, node.span)


class _Expander:
    def __init__(self, root: Node, scope: Scope, setting: Setting) -> None:
        self.scope, self.steps = scope, 0
        self.arrays = {column.name for column in scope.columns if column.kind == "array"} - scope.regions.keys()
        needed = {name for overloads in scope.definitions.values() for each in overloads for name in each.needs}
        # The names that a quantifier's variable would capture.
        self.taken = {*free_names(root), *needed, *setting.values}
        # A player is shown the new names, and lowering cuts them at the mark.
        self.mark = "'" * setting.by_address
        # The outermost use that is being written out, which is where a complaint points.
        self.using: Node | None = None

    def term(self, node: Node, setting: Setting) -> Node:
        value = self.value(node, setting)
        return value if isinstance(value, Node) else value.address(setting.label)

    def value(self, node: Node, setting: Setting) -> Value:
        self.steps += 1
        value = self._value(node, setting)
        if self.steps > _MOST_STEPS or (isinstance(value, Node) and value.size > _LARGEST):
            raise complaint(self.using or node, "with its definitions written out, this is past the limit of size.")
        return value

    def _value(self, node: Node, setting: Setting) -> Value:
        match node.op:
            case "var":
                return self.variable(node, setting)
            case "at":
                return self.earlier(node, setting)
            case "let":
                value = self.value(node.args[0], setting)
                of = type_of(node.args[0], setting.types, self.scope, is_pointer=isinstance(value, Offset))
                return self.value(node.args[1], setting.naming(node.name, value, of))
            case "typed":
                name, _, of = node.name.partition(" ")
                return self.value(node.args[0], replace(setting, types={**setting.types, name: of}))
            case "apply":
                return self.use(node, setting)
            case "index" | "deref" | "valid" | "len" | "sum" | "count" | "strlen":
                return self.read(node, setting)
            case op if op in BINDERS:
                return self.binding(node, setting)
            case op if op in _STRAYS:
                raise complaint(self.using or node, _STRAYS[op])
            case "address" if node.args[0].op in ("index", "deref"):
                return self.value(make("+", node.args[0].args[0], *node.args[0].args[1:] or [ZERO]), setting)
        args = [self.value(arg, setting) for arg in node.args]
        match node.op, args:
            case ("+", [Offset() as pointer, Node() as by]) | ("+", [Node() as by, Offset() as pointer]):
                return pointer.moved(by)
            case "-", [Offset() as pointer, Node() as by] if not self.is_pointer(by):
                return pointer.moved(make("neg", by))
            case "==" | "!=", [Offset() as one, Offset() as other] if setting.by_address and not (
                one.label and other.label
            ):
                return make("same", one.address(HERE), other.address(HERE), value=node.op)
        terms = (each if isinstance(each, Node) else each.address(setting.label) for each in args)
        return Node(node.op, tuple(terms), node.value, self.span(node))

    def span(self, node: Node) -> tuple[int, int] | None:
        return (self.using or node).span

    def variable(self, node: Node, setting: Setting) -> Value:
        name, known = node.name, (self.scope.positions, self.scope.constants, self.scope.regions)
        if name in setting.values:
            return setting.values[name]
        if name in self.scope.definitions and not any(name in each for each in known):
            return self.use(replace(node, op="apply"), setting)
        node = replace(node, span=self.span(node))
        if name not in self.arrays:
            return _at(node, setting.label)
        if name in setting.moving and setting.label != HERE:
            raise complaint(node, f"{quoted(name)} may be given other memory, so its earlier address is not known.")
        return Offset(node, label=setting.label if name in setting.whole else None)

    def label(self, node: Node, written: str, setting: Setting) -> str:
        if found := setting.labels(written):
            return found
        raise complaint(self.using or node, f"the label {quoted(written)} is not known here.")

    def earlier(self, node: Node, setting: Setting) -> Value:
        label = self.label(node, node.name, setting)
        value = self.value(node.args[0], replace(setting, label=label))
        if isinstance(value, Offset) and not setting.by_address:
            return replace(value, label=value.label or label)
        return value

    def read(self, node: Node, setting: Setting) -> Node:
        """An operator whose first operand is a pointer."""
        is_of_elements = node.op in _OF_ELEMENTS and node.args[0].op == "at"
        pointer = self.value(node.args[0], replace(setting, by_address=False, moving=()) if is_of_elements else setting)
        numbers, op, span = [self.term(arg, setting) for arg in node.args[1:]], node.op, self.span(node)
        if isinstance(pointer, Node):
            if setting.label == HERE:
                return Node(op, (pointer, *numbers), None, span)
            operands = (make("+", pointer, 0), *numbers)
            return _at(Node(op, tuple(map(_pinned, operands)), None, span), setting.label)
        elements = pointer.elements(setting.label)
        if op in ("index", "deref"):
            return Node("index", (elements, _plus(pointer.by, numbers[0] if numbers else ZERO)), None, span)
        if op in ("valid", "sum", "count") and numbers:
            return Node(op, (elements, *(_plus(pointer.by, each) for each in numbers[:2]), *numbers[2:]), None, span)
        return Node(op, (pointer.address(setting.label), *numbers), None, span)

    def fresh(self, name: str) -> str:
        numbered = (f"{name}{self.mark}{number}" for number in count(1))
        return next(each for each in chain([name], numbered) if each not in self.taken)

    def binding(self, node: Node, setting: Setting) -> Node:
        ends, name = [self.term(arg, setting) for arg in node.args[:-1]], self.fresh(node.name)
        self.taken.add(name)
        body = self.term(node.args[-1], setting.naming(node.name, var(name), INTEGER))
        self.taken.remove(name)
        return Node(node.op, (*ends, body), name, self.span(node))

    def use(self, node: Node, setting: Setting) -> Value:
        outer, (name, written) = self.using, applied(node)
        given = [self.states(arg, setting) for arg in node.args]
        definition = self.overload(node, [each[0] for each in given], setting)
        labels = [self.label(node, each, setting) for each in written]
        # The printed form of a call has its states in its operands.
        has_states = any(arg.op == "states" for arg in node.args)
        if len(labels) != max(1, len(definition.labels)) and (labels or (definition.labels[1:] and not has_states)):
            raise complaint(outer or node, f"{quoted(name)} has the wrong number of labels.", _write([definition]))
        labels = labels or [setting.label] * max(1, len(definition.labels))
        self.using = outer or node
        try:
            if definition.function:
                return self.call(definition.function, given, labels)
            assert definition.body is not None
            values = {each.name: states[0] for each, states in zip(definition.parameters, given, strict=True)}
            types = {each.name: each.type for each in definition.parameters}
            now = labels[0] if len(labels) == 1 else setting.label
            named = {HERE: now, **dict(zip(definition.labels, labels, strict=False))}
            return self.value(definition.body, Setting(named.get, values, now, types=types))
        finally:
            self.using = outer

    def states(self, operand: Node, setting: Setting) -> list[Value]:
        """One value, unless it is `states(x, y)`, which gives a pointer's elements at each label."""
        values = [self.value(each, setting) for each in (operand.args if operand.op == "states" else [operand])]
        return [_passed(each, setting) for each in values]

    def overload(self, use: Node, operands: Sequence[Value], setting: Setting) -> Definition:
        node, name = self.using or use, applied(use)[0]
        overloads = self.scope.definitions.get(name, ())
        if not overloads:
            raise complaint(node, f"there is no function {quoted(name)}.", did_you_mean(name, self.scope.definitions))
        fitting = [each for each in overloads if len(each.parameters) == len(operands)]
        if not fitting:
            raise complaint(node, f"{quoted(name)} has the wrong number of operands.", _write(overloads))
        kinds = [self.is_pointer(each) for each in operands]
        fitting = [each for each in fitting if kinds == [parameter.is_pointer for parameter in each.parameters]]
        if not fitting:
            raise complaint(node, f"{quoted(name)} takes its pointers and numbers in another order.", _write(overloads))
        if fitting[1:]:
            pairs = zip(use.args, kinds, strict=True)
            fitting = closest(fitting, [type_of(arg, setting.types, self.scope, is_pointer=p) for arg, p in pairs])
        if len({(each.labels, each.parameters, each.body, each.function) for each in fitting}) != 1:
            cause = f"the types of these operands do not say which {quoted(name)} is meant."
            raise complaint(node, cause, "Cast a number, as in (int)0.")
        if fitting[0].unusable:
            raise complaint(node, f"{quoted(name)} cannot be used: {fitting[0].unusable}")
        return fitting[0]

    def is_pointer(self, value: Value) -> bool:
        return isinstance(value, Offset) or points(value, self.scope)

    def call(self, function: LogicFunction, given: Sequence[Sequence[Value]], labels: Sequence[str]) -> Node:
        operands: list[Node] = []
        for states, values in zip(function.states, given, strict=True):
            if not states:
                operands.append(values[0] if isinstance(values[0], Node) else values[0].address(HERE))
                continue
            pointers = [self.offset(each) for each in values]
            pointers = pointers if len(pointers) == states else pointers[:1] * states
            operands += [*(each.elements(label) for each, label in zip(pointers, labels, strict=True)), pointers[0].by]
        if function.body is None or any(each.op == "again" for each in walk(function.body)):
            return Node("call", tuple(operands), function, self.using.span if self.using else None)
        return self.closed_form(function, function.body, operands)

    def offset(self, pointer: Value) -> Offset:
        if isinstance(pointer, Offset):
            return pointer
        if found := array_and_offset(pointer, self.scope):
            array, label = (found[0].args[0], found[0].name) if found[0].op == "at" else (found[0], None)
            return Offset(array, found[1], label)
        raise complaint(self.using or pointer, "a recursive function needs a pointer into one array of integers.")

    def closed_form(self, function: LogicFunction, body: Node, operands: Sequence[Node]) -> Node:
        """A recursion that was found to be a sum."""
        values = dict(zip(function.formals, operands, strict=True))
        values |= {each.name: var(self.fresh(f"k{place or ''}")) for place, each in enumerate(_binders(body))}

        def rebuild(node: Node, args: Sequence[Node]) -> Node:
            if node.op == "var":
                return values[node.name]
            if node.op in BINDERS:
                return Node(node.op, tuple(args), values[node.name].name)
            return _plus(*args) if node.op == "+" else with_args(node, args)

        return fold(body, rebuild)


def _binders(root: Node) -> list[Node]:
    return [node for node in walk(root) if node.op in BINDERS]


def _passed(value: Value, setting: Setting) -> Value:
    """In ACSL, even a whole array is passed as its address."""
    return replace(value, label=None) if isinstance(value, Offset) and setting.by_address else value


def _write(overloads: Sequence[Definition]) -> str:
    return f"Write {' or '.join(dict.fromkeys(each.usage for each in overloads[:6]))}."
