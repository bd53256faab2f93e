"""Spells out `defined(e)` for notations that have no such word."""

from collections.abc import Sequence

from scoring.assertions.formulas import for_all, for_some, shifted
from scoring.assertions.summands import stride
from scoring.assertions.tree import (
    QUANTIFIERS,
    TRUE,
    Node,
    all_of,
    bound_names,
    fold,
    free_names,
    make,
    split,
    substitute,
    var,
)
from scoring.integers import TYPES

_LARGEST_TERM = 200


def where_defined(root: Node) -> Node:
    """The condition under which a fitted tree has a value, given that every column has one."""
    return fold(root, _defined)


def ends_decide(total: Node) -> bool:
    """Whether a sum's term has a value all through a range if it has one at both ends, as `a[k]*b[n - k]` does."""
    term, name = total.args[2], total.name
    if term.size > _LARGEST_TERM or bound_names(term):
        return False
    moving = [need for need in _unrepeated(where_defined(term)) if name in free_names(need)]
    return all(need.op in ("<", "<=", ">=") and stride(make("-", *need.args), name) is not None for need in moving)


def _unrepeated(needs: Node) -> list[Node]:
    """Its parts, without those that ask under a guard for what is needed anyway."""
    parts = dict.fromkeys(split(needs))

    def is_known(need: Node) -> bool:
        return need.op == "==>" and all(each in parts or is_known(each) for each in split(need.args[1]))

    return [part for part in parts if part != TRUE and not is_known(part)]


def _all_through(total: Node, needs: Node) -> Node:
    start, stop, _ = total.args
    if not ends_decide(total):
        return TRUE if needs == TRUE else for_all(var(total.name), start, stop, needs)
    ends = (substitute(need, {total.name: end}) for end in (start, shifted(stop, -1)) for need in _unrepeated(needs))
    return _when(make("<", start, stop), all_of(dict.fromkeys(ends)))


def _defined(node: Node, operands: Sequence[Node]) -> Node:
    op, args = node.op, node.args
    if op == "defined":
        needs = []
    elif op in QUANTIFIERS:
        needs = [TRUE if operands[0] == TRUE else make("forall", operands[0], value=node.name)]
    elif op == "total":
        needs = [*operands[:2], _all_through(node, operands[2])]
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
        case "/" | "%" | "**" | "<<" | ">>" if args[1].op == "int" and args[1].number > 0:
            return []
        case "/" | "%":
            return [make("!=", args[1], 0)]
        case "**" | "<<" | ">>" | "fact":
            return [make(">=", args[-1], 0)]
        case "index":
            return [make("<=", 0, args[1]), make("<", args[1], make("len", args[0]))]
        case "sum" | "count":
            inside = make("&&", make("<=", 0, args[1]), make("<=", args[2], make("len", args[0])))
            return [make("==>", make("<", args[1], args[2]), inside)]
        case "strlen":
            k = var(f"z{node.size}_")
            ends = for_some(k, args[1], make("len", args[0]), make("==", make("index", args[0], k), 0))
            return [make("<=", 0, args[1]), ends]
        case "fit":
            return [make("<=", TYPES[node.name].low, args[0]), make("<=", args[0], TYPES[node.name].high)]
    return []
