"""Says a tree in StormBound's notation, which has one order relation, no implication and no quantifiers."""

import re
from collections.abc import Sequence

from scoring.assertions.notation.c_printing import as_difference, as_path
from scoring.assertions.notation.stormbound_notation import CONSTRUCTORS
from scoring.assertions.tree import COMPARISONS, CONDITIONS, Node, all_of, fold, make, num, product, walk, with_args
from scoring.limits import LIMITS

TERMS = frozenset({"+", "-", "*", "/", "%", "deref", "sizeof", "index", "field", "int", "const", "null", "error"})
# A power is said as a product, up to this many factors.
MOST_FACTORS = 8


def to_stormbound(node: Node) -> str | None:
    said = in_stormbound_terms(node)
    return None if said is None else fold(said, _text)


def in_stormbound_terms(node: Node) -> Node | None:
    """An equivalent tree that has only StormBound's constructors, or None if there is none of a sensible size."""
    said = fold(node, _said)
    return None if said is None else _formula(said)


def _formula(node: Node) -> Node:
    return node if node.op in CONDITIONS else make("!=", node, 0)


def _said(node: Node, operands: Sequence[Node | None]) -> Node | None:
    args = [operand for operand in operands if operand is not None]
    if len(args) < len(operands):
        return None
    if node.op == "var":
        return _variable(node)
    if node.op in ("!", "&&", "||", "==>", "<==>", "?:", "true", "false"):
        said = _connective(node.op, args)
    else:
        said = None if any(arg.op in CONDITIONS for arg in args) else _on_terms(node, args)
    # `<==>`, `?:` and powers repeat their operands, so nesting them doubles the size at each level.
    return said if said and said.size <= 2 * LIMITS.assertion_bytes else None


def _variable(node: Node) -> Node | None:
    path = None if node.name.isidentifier() else as_difference(node.name) or as_path(node.name)
    if path is None:
        return node
    return None if any(step.op == "at" for step in walk(path)) else path


def _connective(op: str, args: Sequence[Node]) -> Node | None:
    parts = [_formula(arg) for arg in args]
    if op == "==>":
        return make("||", make("!", parts[0]), parts[1])
    if op == "<==>":
        return make("||", all_of(parts), all_of(make("!", part) for part in parts))
    if op == "?:":
        if not all(arg.op in CONDITIONS for arg in args[1:]):
            return None
        return make("||", make("&&", parts[0], parts[1]), make("&&", make("!", parts[0]), parts[2]))
    return make(op, *parts)


def _on_terms(node: Node, args: Sequence[Node]) -> Node | None:
    match node.op:
        case "<":
            return make(">", args[1], args[0])
        case "<=":
            return make("!", make(">", args[0], args[1]))
        case ">=":
            return make("!", make(">", args[1], args[0]))
        case "neg":
            return make("-", 0, args[0])
        case "valid":
            return make("valid", args[0], *(args[1:] or (num(0), num(0))))
        case "**" if args[1].op == "int" and 1 <= args[1].number <= MOST_FACTORS:
            return product([args[0]] * args[1].number)
    return with_args(node, args) if node.op in TERMS or node.op in COMPARISONS else None


def _text(node: Node, operands: Sequence[str]) -> str:
    if node.op == "int":
        return f"Const ({node.value})" if node.number < 0 else f"Const {node.value}"
    bare = ("null", "error", "true", "false")
    words = [text if arg.op in bare else f"({text})" for arg, text in zip(node.args, operands, strict=True)]
    if node.op in ("var", "field"):
        words.append('"' + re.sub(r'["“”„\\]', r"\\\g<0>", node.name) + '"')
    return " ".join([CONSTRUCTORS[node.op], *words])
