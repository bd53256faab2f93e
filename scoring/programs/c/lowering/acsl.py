"""What a clause of the file's ACSL means. It is parsed as a player's assertion is, and put right where the two differ.

In ACSL a typed quantifier ranges over its type, a number that is compared with a condition is a condition itself, and
the name of a pointer stands for an address, where to a player it stands for the elements.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from scoring.assertions.fitting import fit
from scoring.assertions.notation.parsing import parse
from scoring.assertions.scope import Scope
from scoring.assertions.tree import (
    BINDERS,
    CONDITIONS,
    FALSE,
    QUANTIFIERS,
    TRUE,
    Node,
    all_of,
    fold,
    make,
    rebound,
    var,
    with_args,
)
from scoring.errors import InvalidAssertion
from scoring.integers import TYPES, IntegerType, type_named
from scoring.programs.c.annotations import BINDER_ENDS, Words, split_at
from scoring.programs.c.arithmetic import size_of, truth
from scoring.programs.c.literals import integer_literal
from scoring.programs.c.lowering.bindings import Binding, Cell, Typedef, Unsupported

RESULT = "__result"

Visible = Mapping[str, Binding]
# The typed variables of each quantifier, by the name of one more variable that marks the place for their ranges.
Ranges = dict[str, list[tuple[str, IntegerType]]]

_SPELLINGS = {"\\result": RESULT, "≡": "==", "≢": "!="}
_QUANTIFIERS = ("\\forall", "\\exists", "∀", "∃", "forall", "exists")
_INTEGER = (["integer"], ["ℤ"])


def meaning(
    words: Words,
    names: Visible,
    scope: Scope,
    number: Callable[[], int],
    *,
    moved: Collection[str],
    at_head: bool = False,
) -> Node:
    """The clause in the scope's columns. Raises `InvalidAssertion`.

    `number` gives unused numbers, since a quantifier's variable may share its name with one that is out of scope here.
    `moved` has the variables of the arrays whose address may change, or be null.
    """

    def rename(node: Node, args: Sequence[Node]) -> Node:
        return rebound(node, args, f"{node.name}'{number()}") if node.op in BINDERS else with_args(node, args)

    renamed = fold(written(words, names, at_head=at_head), rename)
    return fit(by_address(renamed, names, moved), scope)


def by_address(root: Node, names: Visible, moved: Collection[str] = ()) -> Node:
    return fold(root, lambda node, args: _by_address(with_args(node, args), names, moved))


def written(words: Words, names: Visible, *, at_head: bool = False) -> Node:
    """The clause as a tree that is not yet fitted. `at_head` says that it is a loop invariant."""
    ranges: Ranges = {}

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op in QUANTIFIERS and node.name in ranges:
            return _within_types(node.op, ranges[node.name], args[0])
        if node.op in ("==", "!=") and sum(map(_is_condition, args)) == 1:
            return make(node.op, *(each if _is_condition(each) else truth(each) for each in args))
        return with_args(node, args)

    return fold(parse(" ".join(_respelled(_without_present(words, at_head), names, ranges))), rebuild)


def _without_present(words: Words, at_head: bool) -> Words:
    """`\\at(e, Here)` is `e`. The parser is lax about labels, so they are checked here."""
    kept: list[str] = []
    opened: list[tuple[str, int]] = []
    for word in words:
        if word == "(":
            opened.append((kept[-1] if kept else "", len(kept) - 1))
        elif word == ")" and opened and (call := opened.pop())[0] == "\\at":
            label, outermost = kept[-1], not any(name in ("\\at", "\\old") for name, _ in opened)
            if outermost and (label == "Here" or (at_head and label == "LoopCurrent")):
                del kept[-2:], kept[call[1]]
            elif label not in ("Pre", "Old", "LoopEntry"):
                raise InvalidAssertion(f'the label "{label}" is not supported here.')
        kept.append(word)
    return kept


def _respelled(words: Words, names: Visible, ranges: Ranges) -> list[str]:
    kept: list[str] = []
    place = 0
    while place < len(words):
        word, place = words[place], place + 1
        if word in _QUANTIFIERS and word not in names:
            end = next((at for at in range(place, len(words)) if words[at] in BINDER_ENDS), len(words))
            bound = _binders(words[place:end], names)
            ranges[marker := f"__ranges{len(ranges)}"] = [(name, of) for name, of in bound if of]
            word, place = f"{word} {', '.join([*(name for name, _ in bound), marker])}", end
        elif word == "(" and ")" in (inside := words[place : place + 6]):
            inside = inside[: inside.index(")")]
            if list(inside) in _INTEGER and inside[0] not in names:
                word, place = "+", place + 2
            elif of := _type(inside, names):
                is_measured = kept[-1:] == ["sizeof"] and kept.pop()
                word, place = str(size_of(of)) if is_measured else f"({of.name})", place + len(inside) + 1
        elif isinstance(unusable := names.get(word), Unsupported):
            raise InvalidAssertion(unusable.cause)
        elif word in ("true", "false", "NULL") and word in names:
            word = f"`{word}`"
        elif word[0] == "0" and word.rstrip("uUlL").strip("01234567") == "" and (octal := integer_literal(word)):
            word = str(octal.constant)
        kept.append(_SPELLINGS.get(word, word))
    return kept


def _binders(words: Words, names: Visible) -> list[tuple[str, IntegerType | None]]:
    """In `int i, j, integer k`, a variable without a type has that of the one before it."""
    found, of = list[tuple[str, IntegerType | None]](), None
    for binder in split_at(words, ","):
        if kind := list(binder[:-1]):
            of = None if kind in _INTEGER else TYPES["_Bool"] if kind in (["boolean"], ["𝔹"]) else _type(kind, names)
            if (of is None and kind not in _INTEGER) or kind == ["real"]:
                raise InvalidAssertion(f'a quantifier ranges over integers, not "{" ".join(kind)[:40]}".')
        found.append(("".join(binder[-1:]), of))
    return found


def _type(words: Words, names: Visible) -> IntegerType | None:
    words = [word for word in words if word not in ("const", "volatile")]
    named = names.get(" ".join(words))
    if isinstance(named, Typedef):
        return named.type if isinstance(named.type, IntegerType) else None
    return type_named(words) if words else None


def _within_types(quantifier: str, bound: Sequence[tuple[str, IntegerType]], body: Node) -> Node:
    guards = [each for name, of in bound for each in (make("<=", of.low, var(name)), make("<=", var(name), of.high))]
    return make("==>" if quantifier == "forall" else "&&", all_of(guards), body) if guards else body


def _is_condition(node: Node) -> bool:
    if node.op in ("?:", "at"):
        return any(map(_is_condition, node.args[node.op == "?:" :]))
    return node.op in CONDITIONS


def _by_address(node: Node, names: Visible, moved: Collection[str]) -> Node:
    """`\\old(p)[i]` reads today's memory, and `p == q` compares addresses. An array proper is a value."""

    def array(term: Node) -> tuple[Node, Cell | None]:
        name = term
        while name.op == "at":
            name = name.args[0]
        cell = names.get(name.name) if name.op == "var" else None
        if not isinstance(cell, Cell) or not cell.is_array:
            return term, None
        if cell.kind == "array":
            return term, cell
        if name is not term and cell.kind == "pointer" and cell.variable in moved:
            raise InvalidAssertion(f'"{name.name}" may be given other memory, so its earlier address is not known.')
        return name, cell

    if node.op in ("index", "deref", "valid", "+"):
        return with_args(node, [array(node.args[0])[0], *node.args[1:]])
    if node.op in ("==", "!="):
        left, right = (array(each)[1] for each in node.args)
        if left and right and not left.kind == right.kind == "array":
            if left.variable != right.variable and left.variable in moved and right.variable in moved:
                raise InvalidAssertion("two pointers that may be null cannot be compared.")
            return TRUE if (left.variable == right.variable) == (node.op == "==") else FALSE
    return node
