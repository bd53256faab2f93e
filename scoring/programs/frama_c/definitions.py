"""Puts the file's recursive functions back where they were read as sums. To Frama-C, their equality needs induction."""

from collections.abc import Iterator, Mapping, Sequence

from scoring.assertions.addresses import ZERO
from scoring.assertions.scope import Scope
from scoring.assertions.summands import as_total
from scoring.assertions.tree import BINDERS, LogicFunction, Node, fold, free_names, var, walk, with_args

Values = Mapping[str, Node]


def with_own_functions(formula: Node, scope: Scope) -> Node:
    defined = (each.function for overloads in scope.definitions.values() for each in overloads)
    sums = [(x, x.body) for x in defined if x and x.body and all(node.op != "again" for node in walk(x.body))]

    def as_call(node: Node, function: LogicFunction, body: Node) -> Node | None:
        values = next(_matches(body, node, {}, frozenset()), None)
        return None if values is None else Node("call", tuple(values.get(x, ZERO) for x in function.formals), function)

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        # The node is matched as it was, since a function's first value may stand outside its sum.
        may_be = any(each.op in ("sum", "count", "total") for each in (node, *node.args))
        calls = (as_call(node, *each) for each in sums if may_be)
        return next(filter(None, calls), None) or with_args(node, args)

    return fold(formula, rebuild) if sums else formula


def _matches(pattern: Node, node: Node, values: Values, bound: frozenset[str]) -> Iterator[Values]:
    """The values of the pattern's variables that make it the node. `bound` has the node's that a value may not use."""
    if pattern.op == "var":
        if values.get(pattern.name) == node:
            yield values
        elif pattern.name not in values and bound.isdisjoint(free_names(node)):
            yield {**values, pattern.name: node}
        return
    if pattern.op == "+":
        # A sum with 0 was written without it.
        yield from _each(pattern.args, (ZERO, node), values, bound)
        yield from _each(pattern.args, (node, ZERO), values, bound)
    if {pattern.op, node.op} == {"count", "total"}:
        pattern, node = (as_total(each) if each.op == "count" else each for each in (pattern, node))
    if pattern.op != node.op or len(pattern.args) != len(node.args):
        return
    if pattern.op in BINDERS:
        yield from _each(pattern.args, node.args, {**values, pattern.name: var(node.name)}, bound | {node.name})
    elif pattern.value == node.value:
        yield from _each(pattern.args, node.args, values, bound)
        if pattern.op == "+":
            yield from _each(pattern.args, node.args[::-1], values, bound)


def _each(patterns: Sequence[Node], nodes: Sequence[Node], values: Values, bound: frozenset[str]) -> Iterator[Values]:
    if not patterns:
        yield values
        return
    for found in _matches(patterns[0], nodes[0], values, bound):
        yield from _each(patterns[1:], nodes[1:], found, bound)
