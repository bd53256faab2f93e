"""C takes any number for a condition and any condition for a number. ACSL does not, so this makes both explicit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scoring.assertions.tree import (
    COMPARISONS,
    CONDITIONS,
    CONNECTIVES,
    QUANTIFIERS,
    Node,
    all_of,
    fold,
    make,
    num,
    substitute,
    var,
    with_args,
)

# The conditions that Frama-C lets stand before the `?` of a number.
FIT_IN_TERMS = COMPARISONS | {"!", "&&", "||", "?:", "true", "false"}


class _Kinded(NamedTuple):
    node: Node
    is_condition: bool
    fits_in_terms: bool = True
    # In a number, the variables that stand for conditions which cannot stand there themselves.
    flags: tuple[tuple[str, Node], ...] = ()


def as_predicate(root: Node, fresh: Iterator[str]) -> Node:
    """`fresh` gives names that the tree does not use."""
    return _condition(fold(root, lambda node, args: _kinded(node, args, fresh))).node


def as_term(root: Node, fresh: Iterator[str]) -> Node:
    number = _number(fold(root, lambda node, args: _kinded(node, args, fresh)), fresh)
    return substitute(number.node, {name: make("?:", meaning, 1, 0) for name, meaning in number.flags})


def _kinded(node: Node, args: Sequence[_Kinded], fresh: Iterator[str]) -> _Kinded:
    op = node.op
    if not args:
        return _Kinded(node, op in CONDITIONS)
    values = args[1:] if op == "?:" else args
    all_conditions = all(arg.is_condition for arg in values)
    if op in CONNECTIVES or op in QUANTIFIERS or (op == "?:" and all_conditions):
        return _joined(op, args, node.name if op in QUANTIFIERS else None)
    if op in ("==", "!=") and all_conditions:
        same = _joined("<==>", args)
        return same if op == "==" else _joined("!", [same])
    if op == "cast" and node.value == "_Bool":
        return _number(_condition(args[0]), fresh)
    if op == "at":
        flags = tuple((name, Node(op, (meaning,), node.value)) for name, meaning in args[0].flags)
        return args[0]._replace(node=Node(op, (args[0].node,), node.value), flags=flags)
    if op == "total":
        # A flag stands outside the comparison, where the variable of a sum has no meaning. So its term goes without.
        ends, term = [_number(arg, fresh) for arg in args[:2]], args[2].node
        for name, meaning in args[2].flags:
            term = substitute(term, {name: make("?:", meaning, 1, 0)})
        if args[2].is_condition and term.op not in CONDITIONS:
            term = make("?:", term, 1, 0)
        return _Kinded(with_args(node, [*(end.node for end in ends), term]), False, flags=ends[0].flags + ends[1].flags)
    parts = [_number(arg, fresh) for arg in values]
    is_condition = op in CONDITIONS or (op == "call" and node.function.is_predicate)
    if op == "?:":
        parts.insert(0, _test(_condition(args[0]), fresh))
    rebuilt = with_args(node, [part.node for part in parts])
    flags = tuple(flag for part in parts for flag in part.flags)
    return _closed(rebuilt, flags) if is_condition else _Kinded(rebuilt, False, flags=flags)


def _joined(op: str, args: Sequence[_Kinded], value: int | str | None = None) -> _Kinded:
    parts = [_condition(arg) for arg in args]
    fits = op in FIT_IN_TERMS and all(part.fits_in_terms for part in parts)
    return _Kinded(Node(op, tuple(part.node for part in parts), value), True, fits)


def _condition(part: _Kinded) -> _Kinded:
    return part if part.is_condition else _closed(make("!=", part.node, 0), part.flags)


def _closed(statement: Node, flags: Sequence[tuple[str, Node]]) -> _Kinded:
    """A statement about numbers, under a quantifier for each flag that gives the flag its one value."""
    fits = statement.op in FIT_IN_TERMS and not flags
    for name, meaning in flags:
        flag = var(name)
        value = [make("<==>", make("==", flag, 1), meaning), make("<=", 0, flag), make("<=", flag, 1)]
        statement = make("exists", all_of([*value, statement]), value=name)
    return _Kinded(statement, True, fits)


def _number(part: _Kinded, fresh: Iterator[str]) -> _Kinded:
    if not part.is_condition:
        return part
    if part.node.op in ("true", "false"):
        return _Kinded(num(int(part.node.op == "true")), False)
    if part.fits_in_terms:
        return _Kinded(make("?:", part.node, 1, 0), False)
    name = next(fresh)
    return _Kinded(var(name), False, flags=((name, part.node),))


def _test(condition: _Kinded, fresh: Iterator[str]) -> _Kinded:
    """What stands before the `?` of a number."""
    if condition.fits_in_terms:
        return condition
    flag = _number(condition, fresh)
    return flag._replace(node=make("==", flag.node, 1))
