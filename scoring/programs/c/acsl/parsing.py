"""A clause's words become a tree of its syntax, by term.lark. `terms` then gives that its meaning.

The tree has a written assertion's operators, and these:

| op | args | value |
|---|---|---|
| `brackets` | one | |
| `chain` | the comparisons of `a < b <= c` | |
| `number` | | the literal |
| `cast` `size` | one, or none | the type's words |
| `quantified` | a `binder` for each variable, then the body | `forall`, `exists` or `lambda` |
| `binder` | | the words of its type, then its name |
| `apply` | the operands | the name and the labels, whether it is built in or defined |
| `^^` | two | |
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from scoring.assertions.definitions import application
from scoring.assertions.notation.c_notation import PREFIXES, SPELLINGS
from scoring.assertions.notation.mistakes import quoted
from scoring.assertions.tree import Node, any_of, make, var
from scoring.errors import InvalidAssertion
from scoring.limits import LIMITS
from scoring.programs.c.acsl.feeding import Stumble, Word, parsed

Words = Sequence[str]
# Whether a word may be part of a type's name.
IsType = Callable[[str], bool]

_MEANINGS = {
    **SPELLINGS,
    **{"≡": "==", "≢": "!=", "¬": "!", "not": "!", "^": "xor", "⊻": "^^"},
    **dict.fromkeys(("iff", *"⇔⟺↔"), "<==>"),
    **dict.fromkeys(("implies", *"⇒⟹→"), "==>"),
    **dict.fromkeys(("or", "∨"), "||"),
    **dict.fromkeys(("and", "∧"), "&&"),
    **dict.fromkeys(("\\forall", "∀"), "forall"),
    **dict.fromkeys(("\\exists", "∃"), "exists"),
    "\\lambda": "lambda",
}
_KINDS = {
    **{"<==>": "IFF", "==>": "IMPLIES", "||": "OR", "^^": "DIFFERS", "&&": "AND", "|": "BAR", "xor": "CARET"},
    **{"&": "AMPERSAND", "*": "STAR", "**": "POWER", "->": "ARROW", "\\let": "LET"},
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), "COMPARE"),
    **dict.fromkeys(("\\in", "∈"), "_IN"),
    **dict.fromkeys(("<<", ">>"), "SHIFT"),
    **dict.fromkeys("+-", "SIGN"),
    **dict.fromkeys("/%", "DIVIDE"),
    **dict.fromkeys("!~", "BANG"),
    **dict.fromkeys(("forall", "exists", "lambda"), "QUANTIFIER"),
}
_NAME = re.compile(r"\\?[^\W\d]\w*")
_SUPERSCRIPT = re.compile(r"(.*?)([⁰¹²³⁴-⁹]*)", re.DOTALL)
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_LONGEST_TYPE = 8
# Each pass of lowering reads a clause again.
_remembered = lru_cache(maxsize=64)(parsed)


class Signature(NamedTuple):
    """The head of a definition or a lemma."""

    # A `binder`, with the type of the result if it has one.
    head: Node
    labels: tuple[str, ...]
    parameters: tuple[Node, ...]


def parse_terms(words: Words, is_type: IsType) -> tuple[Node, ...]:
    """Terms with commas between them. Raises `InvalidAssertion`."""
    return _parse("_TERMS", words, is_type)


def parse_term(words: Words, is_type: IsType) -> Node:
    first, *others = parse_terms(words, is_type)
    if others:
        raise InvalidAssertion("only one term fits here.", fix='Join them with "&&".')
    return first


def parse_signature(words: Words) -> Signature:
    return _parse("_SIGNATURE", words, lambda _: False)


def _parse(start: str, words: Words, is_type: IsType) -> Any:
    try:
        classified = (Word(text, place, tuple(kinds)) for text, place, kinds in _classified(words, is_type))
        return _remembered("term.lark", _Syntax, (Word("", 0, (start,)), *classified))
    except Stumble as stumble:
        if stumble.word is None:
            raise InvalidAssertion("it ends too soon.") from None
        before = " ".join(words[max(0, stumble.word.place - 3) : stumble.word.place])
        where = f"after {quoted(before)}" if before else "at its start"
        raise InvalidAssertion(f"{quoted(stumble.word.text)} does not belong {where}.") from None


def _classified(words: Words, is_type: IsType) -> Iterator[Word]:
    place = 0
    while place < len(words):
        start, (word, power) = place, _SUPERSCRIPT.fullmatch(words[place]).groups()  # type: ignore[union-attr]
        after = words[place + 1 : place + _LONGEST_TYPE]
        place += 1
        if word == "(" and (kind := _type_in(after, is_type)) and not _is_called(words[start - 1] if start else ""):
            yield Word(" ".join(kind), start, ["TYPE"])
            place += len(kind) + 1
        elif word == "^" and "^" in after[:1]:
            yield Word("^^", start, ["DIFFERS"])
            place += 1
        elif word == "for" and [each.lower() for each in after[:1]] == ["all"]:
            yield Word("forall", start, ["QUANTIFIER"])
            place += 1
        elif word:
            yield Word(word, start, _kinds(word, after, is_type))
        if power:
            yield from (Word("**", start, ["POWER"]), Word(power.translate(_DIGITS), start, ["NUMBER"]))


def _is_called(word: str) -> bool:
    return word != "sizeof" and word.lower() not in _MEANINGS and _NAME.fullmatch(word) is not None


def _type_in(after: Words, is_type: IsType) -> Words:
    """The words up to the closing bracket, if they name a type."""
    inside = after[: after.index(")")] if ")" in after else ()
    pairs = zip(("", *inside), inside, strict=False)
    is_all = all(word in ("*", "**") or is_type(word) or before in ("enum", "struct") for before, word in pairs)
    return inside if inside and is_all and is_type(inside[0]) else ()


def _kinds(word: str, after: Words, is_type: IsType) -> list[str]:
    following, meant = after[0] if after else "", _meant(word)
    if word[0].isdigit() or (word[0] == "'" and len(word) > 1):
        return ["NUMBER"]
    if word == "sizeof" and following == "(" and _type_in(after[1:], is_type):
        return ["SIZEOF"]
    if word == "=":
        return ["_EQUALS", "COMPARE"]
    if word == "¬" or (word.lower() == "not" and re.match(r"[\w(\\]|!$", following)):
        return ["NOT"]
    if not word.isidentifier():
        return [_KINDS[meant]] if meant in _KINDS else ["NAME"] * bool(_NAME.fullmatch(word))
    is_operator = word.lower() in ("iff", "implies", "or", "and", "mod")
    is_quantifier = meant in ("forall", "exists") and following.isidentifier()
    return [_KINDS[meant], "NAME"] if is_operator or is_quantifier else ["NAME"]


def _meant(sign: str) -> str:
    return _MEANINGS.get(sign.lower(), sign.lower())


def _checked(node: Node) -> Node:
    if node.depth > LIMITS.assertion_depth or node.size > LIMITS.assertion_bytes:
        raise InvalidAssertion("it is past the limit of size or of nesting.", fix="Split it into smaller clauses.")
    return node


@v_args(inline=True)
class _Syntax(Transformer):
    def terms(self, *terms: Node) -> tuple[Node, ...]:
        return tuple(map(_checked, terms))

    def binders(self, *binders: Node) -> tuple[Node, ...]:
        return binders

    def labels(self, *names: Token) -> tuple[str, ...]:
        return tuple(map(str, names))

    def signature(self, head: Node, labels: tuple[str, ...] | None, parameters: tuple[Node, ...] | None) -> Signature:
        return Signature(head, labels or (), parameters or ())

    def binder(self, *words: Token) -> Node:
        *kind, name = (each for each in words if each.type not in ("LSQB", "NUMBER"))
        if not name.isidentifier():
            raise InvalidAssertion(f"{quoted(name)} cannot name a variable.")
        stars = ["*"] * ("[" in words)
        return Node("binder", value=" ".join([*kind, *stars, name]).replace("**", "* *"))

    def choice(self, *parts: Node) -> Node:
        return Node("?:", parts)

    def binary(self, left: Node, sign: Token, right: Node) -> Node:
        return make(_meant(sign), left, right)

    def chain(self, *parts: Node | Token) -> Node:
        terms = [part for part in parts if isinstance(part, Node)]
        ops = [_meant(part) for part in parts if isinstance(part, Token)]
        if len(ops) > 1 and ("!=" in ops or {"<", ">"} <= {op[0] for op in ops}):
            cause = 'a chain cannot have "!=" in it.' if "!=" in ops else "a chain must run in one direction."
            raise InvalidAssertion(cause, fix='Join the comparisons with "&&".')
        links = tuple(map(make, ops, terms, terms[1:]))
        return _checked(Node("chain", links)) if links[1:] else links[0]

    def between(self, member: Node, first: Node, _: Token, last: Node) -> Node:
        return _checked(Node("chain", (make("<=", first, member), make("<=", member, last))))

    def among(self, member: Node, choices: tuple[Node, ...]) -> Node:
        return _checked(make("brackets", any_of(make("==", member, each) for each in choices)))

    def prefix(self, sign: Token, operand: Node) -> Node:
        return operand if sign == "+" else make(PREFIXES[_meant(sign)], operand)

    def cast(self, kind: Token, operand: Node) -> Node:
        return make("cast", operand, value=str(kind))

    def size(self, _: Token, kind: Token) -> Node:
        return Node("size", value=str(kind))

    def quantified(self, word: Token, binders: tuple[Node, ...], body: Node) -> Node:
        return make("quantified", *binders, body, value=_meant(word))

    def let(self, _: Token, name: Token, value: Node, body: Node) -> Node:
        return make("let", value, body, value=str(name))

    def index(self, array: Node, position: Node) -> Node:
        return make("index", array, position)

    def field(self, struct: Node, sign: Token, name: Token) -> Node:
        return make("field", make("deref", struct) if sign == "->" else struct, value=str(name))

    def number(self, text: Token) -> Node:
        return Node("number", value=str(text))

    def name(self, word: Token) -> Node:
        return var(str(word))

    def call(self, name: Token, labels: tuple[str, ...] | None, operands: tuple[Node, ...] | None = None) -> Node:
        return application(str(name), labels or (), operands or ())

    def bracketed(self, inner: Node) -> Node:
        return make("brackets", inner)

    def named(self, _: Token, inner: Node) -> Node:
        return make("brackets", inner)

    def offsets(self, first: Node | None, _: Token, last: Node | None) -> Node:
        return make("offsets", first or Node("unbounded"), last or Node("unbounded"))
