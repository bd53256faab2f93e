"""Spells out `defined(e)` for notations that have no such word."""

from collections.abc import Sequence

from scoring.assertions.tree import QUANTIFIERS, TRUE, Node, all_of, fold, make
from scoring.integers import TYPES


def where_defined(root: Node) -> Node:
    """The condition under which a fitted tree has a value, given that every column has one."""
    return fold(root, _defined)


def _defined(node: Node, operands: Sequence[Node]) -> Node:
    op, args = node.op, node.args
    if op == "defined":
        needs = []
    elif op in QUANTIFIERS:
        needs = [TRUE if operands[0] == TRUE else make("forall", operands[0], value=node.name)]
    elif op in ("&&", "==>"):
        needs = [operands[0], _when(args[0], operands[1])]
    elif op == "||":
        needs = [operands[0], _when(make("!", args[0]), operands[1])]
    elif op == "?:":
        needs = [operands[0], _when(args[0], operands[1]), _when(make("!", args[0]), operands[2])]
    else:
        needs = [*operands, *_own_needs(node)]
    return all_of(need for need in needs if need != TRUE)


def _when(guard: Node, need: Node) -> Node:
    return TRUE if need == TRUE else make("==>", guard, need)


def _own_needs(node: Node) -> list[Node]:
    args = node.args
    match node.op:
        case "/" | "%":
            return [make("!=", args[1], 0)]
        case "**" | "<<" | ">>" | "fact":
            return [make(">=", args[-1], 0)]
        case "index":
            return [make("<=", 0, args[1]), make("<", args[1], make("len", args[0]))]
        case "sum":
            inside = make("&&", make("<=", 0, args[1]), make("<=", args[2], make("len", args[0])))
            return [make("==>", make("<", args[1], args[2]), inside)]
        case "fit":
            return [make("<=", TYPES[node.name].low, args[0]), make("<=", args[0], TYPES[node.name].high)]
    return []
