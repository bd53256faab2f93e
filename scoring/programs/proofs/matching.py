"""Which values of a lemma's variables may help with some formulas.

Z3 finds next to no instances of a lemma whose parts are quantifiers or sums, so they are found here, by laying those
parts over the formulas' own. A lemma holds of all values, so a poor match is useless and never wrong.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from scoring.assertions.summands import stride
from scoring.assertions.translation.logic import Bindings, Meaning, translate, unfolding
from scoring.assertions.translation.terms import Array, call, integer
from scoring.assertions.tree import BINDERS, QUANTIFIERS, Node, free_names, substitute, walk
from scoring.programs.form import Lemma

_LANDMARKS = BINDERS | {"call", "sum", "count"}
_MOST_MATCHES, _MOST_MENTIONS, _LARGEST = 24, 80, 400
_ZERO = Meaning(integer(0))


@dataclass(frozen=True)
class Mention:
    """A part of a formula. The variable of a quantifier around it has no binding."""

    node: Node
    bindings: Bindings

    @property
    def identity(self) -> tuple[Node, tuple[str, ...]]:
        names = sorted(free_names(self.node) & self.bindings.keys())
        return self.node, tuple(identity(self.bindings[name]) for name in names)


def identity(meaning: Meaning) -> str:
    return meaning.value.element.name if isinstance(meaning.value, Array) else meaning.number.text


def mentions_in(formulas: Iterable[tuple[Node, Bindings]]) -> list[Mention]:
    """Their quantifiers, sums, calls and reads, and then the calls that those calls make."""
    found = [Mention(node, bindings) for formula, bindings in formulas for node in _parts(formula)]
    for each in [each for each in found if each.node.op == "call" and each.node.function.body]:
        function = each.node.function
        body = substitute(unfolding(function), dict(zip(function.formals, each.node.args, strict=True)))
        found += [Mention(node, each.bindings) for node in _parts(body) if node.op != "index"]
    distinct = {each.identity: each for each in found}.values()
    landmarks, reads = ([each for each in distinct if (each.node.op == "index") == read] for read in (False, True))
    return landmarks[:_MOST_MENTIONS] + reads[:_MOST_MENTIONS]


def _parts(formula: Node) -> list[Node]:
    parts = (node for node in walk(formula) if node.op in _LANDMARKS or node.op == "index")
    return [node for node in dict.fromkeys(parts) if node.size <= _LARGEST]


def landmarks_of(lemma: Lemma) -> list[Node]:
    """The parts to lay over others: its calls, its quantifiers and its sums, or else its reads."""
    parts = _parts(lemma.formula)
    inner = {node.args[0] for node in parts if node.op in QUANTIFIERS}
    found = [node for node in parts if node.op != "index" and node not in inner]
    return sorted(found, key=lambda node: (node.op != "call", node.op not in QUANTIFIERS)) or [
        node for node in parts if node.op == "index"
    ]


@dataclass(frozen=True)
class _Match:
    lemma: Lemma
    variables: frozenset[str]
    values: Mapping[str, Meaning]
    # Terms of the lemma that are not plain variables, each with the value that it should have.
    wanted: tuple[tuple[Node, Meaning], ...] = ()

    def giving(self, name: str, value: Meaning) -> "_Match | None":
        if name in self.values:
            return self if identity(self.values[name]) == identity(value) else None
        fits = isinstance(value.value, Array) == (name in self.lemma.arrays)
        return replace(self, values={**self.values, name: Meaning(value.value)}) if fits else None

    def over(self, pattern: Node, node: Node, bindings: Bindings) -> "_Match | None":
        names = free_names(pattern)
        if names <= self.variables:
            is_known = free_names(node) <= bindings.keys()
            if pattern.op == "var":
                return self.giving(pattern.name, translate(node, bindings)) if is_known else self
            if not names & self.lemma.arrays.keys() and pattern.op not in _LANDMARKS:
                return replace(self, wanted=(*self.wanted, (pattern, translate(node, bindings)))) if is_known else self
        if pattern.op == "var":
            return self
        found = self._each_operand(pattern, node, bindings)
        if found is None and pattern.op == "+" and pattern.args[0].value in self.lemma.offsets:
            at_start = self.giving(pattern.args[0].name, _ZERO)
            return at_start and at_start.over(pattern.args[1], node, bindings)
        return found

    def _each_operand(self, pattern: Node, node: Node, bindings: Bindings) -> "_Match | None":
        if pattern.op != node.op or (pattern.op not in BINDERS and pattern.value != node.value):
            return None
        found: _Match | None = self
        for pair in zip(pattern.args, node.args, strict=True):
            found = found and found.over(*pair, bindings)
        return found

    def solved(self) -> "_Match":
        """With a value for each variable that is all that a wanted term lacks, as `n` is in `n + 1`."""
        values = dict(self.values)
        for pattern, value in self.wanted:
            lacking = free_names(pattern) - values.keys()
            if len(lacking) > 1:
                values |= dict.fromkeys(lacking & set(self.lemma.offsets), _ZERO)
                lacking -= values.keys()
            name = min(lacking, default="")
            if (
                len(lacking) == 1
                and isinstance(value.value, Array) is False
                and (step := stride(pattern, name)) in (1, -1)
            ):
                rest = translate(pattern, {**values, name: _ZERO}).number
                sides = (value.number, rest)[::step]
                values[name] = Meaning(sides[0] if sides[1].number == 0 else call("-", *sides))
        return replace(self, values=values, wanted=())


def matches(lemma: Lemma, mentions: Sequence[Mention]) -> list[Bindings]:
    """Each has all of the lemma's arrays, and as many of its integers as could be told."""
    landmarks, variables = landmarks_of(lemma), free_names(lemma.formula)
    start = _Match(lemma, variables, {})

    def laid(match: _Match, landmark: Node) -> Iterator[_Match]:
        found = (match._each_operand(landmark, each.node, each.bindings) for each in mentions)
        return (each.solved() for each in found if each)

    def completed(match: _Match, rest: Sequence[Node]) -> Iterator[_Match]:
        rest = [each for each in rest if free_names(each) & variables - match.values.keys()]
        if not rest:
            yield match
            return
        for each in list(islice(laid(match, rest[0]), _MOST_MATCHES)) or [match]:
            yield from completed(each, rest[1:])

    # A lemma with no call is tried only where its first premise is met with.
    leading = landmarks if landmarks and landmarks[0].op == "call" else landmarks[:1]
    firsts = (match for landmark in leading for match in laid(start, landmark)) if landmarks else [start]
    whole = islice((each for match in firsts for each in completed(match, landmarks)), 20 * _MOST_MATCHES)
    found = {}
    for each in whole:
        values = {**dict.fromkeys(variables & set(lemma.offsets), _ZERO), **each.values}
        if variables & lemma.arrays.keys() <= values.keys():
            found[frozenset((name, identity(value)) for name, value in values.items())] = values
    return list(islice(found.values(), _MOST_MATCHES))
