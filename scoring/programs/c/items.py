"""A file as its declarations, functions and annotations. One that cannot be read matters only if the entry needs it."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pycparser import c_ast, c_parser

from scoring.errors import Refusal
from scoring.programs.c.extensions import unsupported_form
from scoring.programs.c.parser import Parser, Stuck
from scoring.programs.c.preprocessing import Preprocessed, SourceToken

_TYPE_WORD = re.compile(r"void|char|short|int|long|float|double|(un)?signed|_Bool|struct|union|enum")
_QUALIFIER = re.compile(r"const|volatile|restrict|static|extern|inline|register|typedef|auto|_[A-Z]\w+|__typeof__")
_STATEMENT_WORD = re.compile(r"if|else|while|for|do|return|goto|switch|case|default|break|continue|sizeof")
# How many tokens each side of the one that stops the parser may be the cause.
_NEAR = 10
# How many tokens may declare an old-style function's parameters.
_OLD_STYLE = 400


@dataclass(frozen=True)
class Item:
    # The places of its first token, and of the one past its last.
    start: int
    end: int
    nodes: Sequence[c_ast.Node]
    # What it declares: variables, functions, types, tags and enumerators. A guess, where it cannot be read.
    names: frozenset[str]
    # The function that it defines.
    function: str | None = None
    refusal: Refusal | None = None
    # Whether it cannot be read because it is not C, and not because something is missing here.
    is_wrong: bool = False


class ItemReader:
    def __init__(
        self,
        tokens: Sequence[SourceToken],
        partners: Mapping[int, int],
        flaws: Mapping[int, Refusal],
        preprocessed: Preprocessed,
    ) -> None:
        self.tokens, self.partners, self.flaws = tokens, partners, flaws
        self.lacks_headers, self.advice = bool(preprocessed.missing), preprocessed.advice
        self.words = [*(each.text for each in tokens), "", ""]
        self.parser = Parser(self.words[:-2])
        # For each name of an item that cannot be read, why not.
        self.unread: dict[str, Refusal] = {}

    def __iter__(self) -> Iterator[Item]:
        while (start := self.parser.place) < len(self.tokens):
            try:
                nodes = self.parser.next_item()
            except Stuck as stuck:
                end = self._end_of(start)
                self.parser.skip_to(end)
                yield self._left_out(start, end, *self._explained(stuck, start, end))
                continue
            end = self.parser.place
            if flaw := next((self.flaws[at] for at in range(start, end) if at in self.flaws), None):
                yield self._left_out(start, end, flaw)
            else:
                defined = next((each.decl.name for each in nodes if isinstance(each, c_ast.FuncDef)), None)
                yield Item(start, end, nodes, frozenset(name for each in nodes for name in _declared(each)), defined)

    def _left_out(self, start: int, end: int, refusal: Refusal, unknown: str = "", is_wrong: bool = False) -> Item:
        names = [each for each in self._likely_names(start, end) if each != unknown]
        for name in names:
            self.unread.setdefault(name, refusal)
        applied = (self.words[at] for at in self._outermost(start, end) if self.words[at + 1] == "(")
        function = next((each for each in applied if each in names), None) if self.words[end - 1] == "}" else None
        # A contract before it must not pass to the next function, so a prototype with no name of C's stands in.
        coord = c_parser.Coord("", start + 1)
        typed = c_ast.TypeDecl(f"({start})", [], None, c_ast.IdentifierType(["int"], coord), coord)
        stand_in = c_ast.Decl(typed.declname, [], [], [], [], c_ast.FuncDecl(None, typed), None, None, coord=coord)
        return Item(start, end, [stand_in], frozenset(names), function, refusal, is_wrong)

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        while start < end:
            yield start
            start = max(start, self.partners.get(start, start)) + 1

    def _end_of(self, start: int) -> int:
        words, is_old_style, has_value = self.words, False, False
        for at in self._outermost(start, len(self.tokens)):
            has_value |= words[at] == "="
            if words[at] == "(" and words[self.partners[at] + 1].isidentifier():
                # As in `f(a, b) int a, b; {`.
                inside = words[at + 1 : self.partners[at]]
                is_old_style |= set(inside[1::2]) <= {","} and any(map(self._is_name, inside)) and self._has_body(at)
            if words[at] == ";" and not is_old_style:
                return at + 1
            if words[at] == "{" and (at == start or words[at - 1] in (")", ";")) and not has_value:
                return self.partners[at] + 1
        return len(self.tokens)

    def _has_body(self, start: int) -> bool:
        ahead = self._outermost(start, min(start + _OLD_STYLE, len(self.tokens)))
        return next((self.words[at - 1] == ";" for at in ahead if self.words[at] == "{"), False)

    def _is_name(self, word: str) -> bool:
        is_keyword = any(each.fullmatch(word) for each in (_TYPE_WORD, _QUALIFIER, _STATEMENT_WORD))
        return word.isidentifier() and not is_keyword and not self.parser.is_type(word)

    def _likely_names(self, start: int, end: int) -> Iterator[str]:
        words, in_value = self.words, False
        for at in self._outermost(start, end):
            in_value = words[at] == "=" or (in_value and words[at] != ",")
            if in_value:
                continue
            if words[at - 1] in ("struct", "union", "enum") and words[at] != "{":
                yield from [words[at]] if words[at + 1] == "{" else []
            elif words[at] == "(" and (words[at + 1] == "*" or words[self.partners[at] + 1] == "("):
                yield from [*filter(self._is_name, words[at : self.partners[at]])][:1]
            elif words[at] == "{" and "enum" in words[max(start, at - 5) : at]:
                yield from filter(self._is_name, words[at : self.partners[at]])
            elif self._is_name(words[at]) or (words[start] == "typedef" and words[at + 1] == ";"):
                yield words[at]

    def _explained(self, stuck: Stuck, start: int, end: int) -> tuple[Refusal, str, bool]:
        """The refusal, the name that is not known, and whether the C itself is wrong."""
        place = min(stuck.place, end - 1)
        token, first = self.tokens[place], max(start, place - _NEAR)
        near = self.words[first : min(end, place + _NEAR)]
        at = next((at for at in range(place, first - 1, -1) if self._is_unknown_type(at, place, stuck.declared)), None)
        if form := stuck.unsupported or (unsupported_form(near) if at is None else None):
            return Refusal(f"{form} is not supported", line=token.line), "", False
        if at is not None:
            name = self.words[at]
            advice = self.advice or "Declare it, or define it with -D"
            refusal = Refusal(f'"{name[:40]}" is not a known type. {advice}', line=self.tokens[at].line)
            return self.unread.get(name, refusal), name, False
        where = "an annotation" if token.text.startswith("#") else f'"{token.text[:40]}"'
        may_be_macro = self._is_name(token.text) and token.text not in stuck.declared
        if self.lacks_headers or (self.advice and may_be_macro):
            cause = f"cannot read the C at or just before {where}. {self.advice}"
            return Refusal(cause, line=token.line), "", False
        return Refusal(f"this is not valid C, at or just before {where}", line=token.line), "", True

    def _is_unknown_type(self, at: int, stuck_at: int, declared: Container[str]) -> bool:
        """Whether a name that nothing declares stands where only a type can, just where the parser stopped."""
        words = self.words
        word, before, after = words[at], words[at - 1], words[at + 1]
        if not word.isascii() or not self._is_name(word) or word in declared:
            return False
        starts = before in ("", "(", "{", "}", ";", ",") or before[0] == "#" or _QUALIFIER.fullmatch(before)
        # As in `(name) x` and `f(name, int)`, or in `f(int, name)`.
        is_alone = after in (")", ",") and (before, stuck_at - at) in (("(", 2), (",", 0))
        is_next = all(each == "*" or _QUALIFIER.fullmatch(each) for each in words[at + 1 : stuck_at])
        return bool(starts) and (is_alone or (is_next and (after.isidentifier() or after == "*")))


def _declared(node: c_ast.Node) -> Iterator[str]:
    top = node.decl if isinstance(node, c_ast.FuncDef) else node
    if isinstance(top, c_ast.Decl | c_ast.Typedef):
        yield from filter(None, [top.name, *_tags_and_enumerators(top.type)])


def _tags_and_enumerators(node: c_ast.Node) -> Iterator[str | None]:
    if isinstance(node, c_ast.Enumerator):
        yield node.name
    elif not isinstance(node, c_ast.FuncDecl):
        if getattr(node, "decls", None) or getattr(node, "values", None):
            yield getattr(node, "name", None)
        for each in node:
            yield from _tags_and_enumerators(each)
