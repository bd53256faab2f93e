"""Reads the formulas that Spacer answers with, into assertions that a person could have written."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from scoring.assertions.tree import FALSE, TRUE, Node, all_of, any_of, make, num, opposite

_COMPARISONS = {"=": "==", "<=": "<=", ">=": ">=", "<": "<", ">": ">"}
_LARGEST = 5_000


class Untranslatable(Exception):
    """Spacer cannot be asked this, or its answer cannot be said as an assertion."""


def to_tree(expression: Any, names: Mapping[str, Node]) -> Node:
    if isinstance(expression, str):
        if expression.isdigit():
            return num(int(expression))
        if (known := {"true": TRUE, "false": FALSE, **names}.get(expression)) is None:
            raise Untranslatable
        return known
    op, *rest = expression
    if op == "let":
        return to_tree(rest[1], {**names, **{name: to_tree(value, names) for name, value in rest[0]}})
    if op in ("forall", "exists", "!") or not isinstance(op, str):
        raise Untranslatable
    tree = _apply(op, [to_tree(each, names) for each in rest])
    if tree.size > _LARGEST:
        raise Untranslatable
    return tree


def _apply(op: str, args: list[Node]) -> Node:
    match op:
        case "and" | "or":
            return all_of(args) if op == "and" else any_of(args)
        case "not":
            return opposite(args[0])
        case "=>" | "ite":
            return make("==>" if op == "=>" else "?:", *args)
        case "-" if len(args) == 1:
            return num(-args[0].number) if args[0].op == "int" else make("neg", args[0])
        case "+":
            return reduce(_add, args)
        case "-" | "*":
            return reduce(lambda a, b: make(op, a, b), args)
        case "mod" | "div" if args[1].op == "int" and args[1].number > 0:
            # The solver's remainder is never negative, and C's can be.
            rest = make("%", make("+", make("%", *args), args[1]), args[1])
            return rest if op == "mod" else make("/", make("-", args[0], rest), args[1])
        case _ if op in _COMPARISONS:
            return make(_COMPARISONS[op], *args)
    raise Untranslatable


def _add(a: Node, b: Node) -> Node:
    if b.op == "*" and b.args[0].op == "int" and b.args[0].number < 0:
        factor = -b.args[0].number
        return make("-", a, b.args[1] if factor == 1 else make("*", factor, b.args[1]))
    return make("+", a, b)
