"""The part of a file and its headers that an entry needs, and that part as players see it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pycparser import c_ast

from scoring.programs.c.items import Item
from scoring.programs.c.lexing import comments_in, written_words
from scoring.programs.c.syntax import Unit, called_name, descendants

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class _Part:
    """An item with the contract before it, an annotation that defines something, or a `#define`."""

    span: Span
    names: frozenset[str]
    item: Item | None = None


class Reach:
    """It goes by names alone, so it may take in a little more than lowering does."""

    def __init__(self, unit: Unit, entry: str) -> None:
        self.unit, self.parts = unit, list(_parts(unit))
        naming = defaultdict(list)
        for part in self.parts:
            for name in part.names:
                naming[name].append(part)
        self.reached: dict[_Part, None] = {}
        waiting = [entry]
        while waiting:
            for part in naming.pop(waiting.pop(), ()):
                if part not in self.reached:
                    self.reached[part] = None
                    waiting += sorted(self._needs(part))

    def check(self) -> None:
        """Refuse the entry if it needs something that cannot be read."""
        for part in self.reached:
            if part.item and part.item.refusal:
                raise part.item.refusal

    def idle_variables(self) -> set[c_ast.Node]:
        """The declarations of headers' variables that nothing here uses. They are no columns."""
        unused = (each.item for each in self.parts if each not in self.reached and not self._is_own(each))
        return {node for item in unused if item for node in item.nodes if _is_variable(node)}

    def listing(self) -> str:
        """The whole text, with only line ends in place of the file's other functions and of most of the headers."""
        text, (main, *headers) = self.unit.source, self.unit.sources.files
        others = (each for each in self.parts if each not in self.reached and each.item and each.item.function)
        hidden = [each.span for each in others if self._is_own(each)]
        shown = [each.span for each in self.reached if not self._is_own(each)]
        if hidden or shown:
            above = _comments_above(text)
            hidden, shown = ([(_top(start, above), end) for start, end in each] for each in (hidden, shown))
        pieces = [_blanked(text, (0, main.end), hidden, blank=True)]
        for before, file in zip([main, *headers], headers, strict=False):
            inside = [each for each in shown if file.start <= each[0] < file.end]
            start = file.start if inside else before.end
            pieces += [text[before.end : start], _blanked(text, (start, file.end), inside, blank=False)]
        listing = "".join(pieces)
        return listing.rstrip() + "\n" if headers else listing

    def _is_own(self, part: _Part) -> bool:
        return 0 <= part.span[0] <= self.unit.sources.main.end

    def _needs(self, part: _Part) -> set[str]:
        words = {word for word, _, _ in written_words(self.unit.source[slice(*part.span)])}
        if not part.item:
            return words
        words.update(each.text for each in self.unit.tokens[part.item.start : part.item.end])
        nodes = [each for node in part.item.nodes for each in descendants(node)]
        declared = {each.name for each in nodes if isinstance(each, c_ast.Decl) and "extern" not in each.storage}
        # A local or a member may share its name with something else, such as the C library's `index`.
        return words - (declared - set(map(called_name, nodes)) - self.unit.variables)


def _is_variable(node: c_ast.Node) -> bool:
    return isinstance(node, c_ast.Decl) and bool(node.name) and not isinstance(node.type, c_ast.FuncDecl)


def _parts(unit: Unit) -> Iterator[_Part]:
    for name, start, end in unit.preprocessed.definitions:
        yield _Part((start, end), frozenset([name]))
    for each in unit.annotations:
        if each.is_logic:
            yield _Part((each.start, each.end), frozenset(clause.defines for clause in each.clauses))
    contract: int | None = None
    for item in unit.items:
        if len(item.nodes) == 1 and (annotation := unit.annotation(item.nodes[0])):
            contract = annotation.start if contract is None else contract
            continue
        first, last = unit.tokens[item.start], unit.tokens[item.end - 1]
        file = unit.sources.file_at(first.offset)
        start = contract if contract is not None and file.start <= contract <= first.offset else first.offset
        end = unit.source.find("\n", last.offset) if last.from_macro else last.end
        contract = None
        span = (start, end if start <= end <= file.end else file.end)
        # What is built in is on no line.
        yield _Part(span if first.line else (-1, -1), item.names, item)


def _comments_above(text: str) -> dict[int, int]:
    """Where each plain comment that has its lines to itself starts, by where the next line's text does."""
    found = {}
    for start, end in comments_in(text):
        below = re.compile(r"[ \t]*\n[ \t]*").match(text, end)
        if below and not text[text.rfind("\n", 0, start) + 1 : start].strip():
            found[below.end()] = start
    return found


def _top(start: int, above: dict[int, int]) -> int:
    while start in above:
        start = above[start]
    return start


def _blanked(text: str, whole: Span, spans: Iterable[Span], *, blank: bool) -> str:
    """A stretch of the text with only line ends in these spans or, without `blank`, outside them."""

    def piece(start: int, end: int, is_blank: bool) -> str:
        return re.sub(r"[^\r\n]+", "", text[start:end]) if is_blank else text[start:end]

    pieces, done = [], whole[0]
    for first, last in sorted(spans):
        start, end = max(first, done), max(last, done)
        pieces += [piece(done, start, not blank), piece(start, end, blank)]
        done = end
    return "".join([*pieces, piece(done, whole[1], not blank)])
