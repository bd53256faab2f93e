"""Directives and macros, which pcpp runs.

It is fed tokens from here, since its own lexer splits `1ULL`, knows nothing of ACSL and forgets offsets, which the
export needs.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from hashlib import blake2b
from itertools import islice
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any

import pcpp
import pcpp.evaluator

from scoring.errors import Refusal
from scoring.limits import LIMITS
from scoring.programs.c.conditions import condition_holds
from scoring.programs.c.headers import constants, is_standard, macros
from scoring.programs.c.includes import HeaderSearch, Include
from scoring.programs.c.lexing import ACSL_WORD, ANNOTATION, C_WORD, CLOSE, OPEN
from scoring.programs.c.sources import SourceFile
from scoring.programs.options import ReadOptions

# Expansion may handle this many times the source limit, as nested macros handle the same text again.
EXPANSION_WORK = 4

_KINDS = (("CPP_INTEGER", r"\d"), ("CPP_STRING", r'\w*".'), ("CPP_CHAR", r"\w*'."), ("CPP_ID", r"[A-Za-z_]"))
_DIGRAPHS = {"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##"}
_IDLE_DIRECTIVES = ("pragma", "line", "warning", "ident", "sccs", "assert", "unassert")
# Directives that pcpp lacks, in its own words.
_DIRECTIVES = {"elifdef": ("elif", " ", "defined"), "elifndef": ("elif", " ", "!", "defined")}
_DIRECTIVES |= dict.fromkeys(("include_next", "import"), ("include",))


def as_definition(given: str) -> str:
    """What follows `-D`, as it would follow `#define`."""
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\r\n]*)?", given, re.ASCII):
        raise Refusal(f'-D takes NAME or NAME=VALUE, and "{given[:40]}" is neither')
    return given.replace("=", " ", 1) if "=" in given else f"{given} 1"


def too_large(line: int) -> Refusal:
    return Refusal(f"macro expansion passes the limit of {LIMITS.source_bytes:,} bytes", line=line)


def _joined(tokens: list[Any]) -> str:
    return "".join(each.value for each in tokens if each.type != "CPP_WS")


def _with_options(tokens: list[Any], *, wanted: bool) -> Iterator[Any]:
    """A macro's expansion with what each `__VA_OPT__(...)` holds, or without it."""
    depth = None
    for token in tokens:
        if depth is None and token.value == "__VA_OPT__":
            depth = 0
        elif depth is None:
            yield token
        elif depth or token.value == "(":
            outside, depth = depth, depth + (token.value == "(") - (token.value == ")")
            yield from [token] if wanted and outside and depth else []
            depth = depth or None


def _with_whole_numbers(tokens: Iterable[Any]) -> list[Any]:
    """pcpp's lexer cuts what `##` has pasted, such as `1LL`, in two."""
    kept: list[Any] = []
    for token in tokens:
        if kept and kept[-1].type == "CPP_INTEGER" and token.value[0].isalnum():
            kept[-1] = copy(kept[-1])
            kept[-1].value += token.value
        else:
            kept.append(token)
    return kept


class Expander(pcpp.Preprocessor):
    """pcpp copies a token's `source` to all that it expands to, so that field carries the offset."""

    def __init__(self, search: HeaderSearch, options: ReadOptions) -> None:
        super().__init__()
        self.search, self.sources, self.options = search, search.sources, options
        self.line, self.work, self.auto_pragma_once_enabled = 1, 0, False
        # Where the directive in hand starts.
        self.directive = 0
        self.includes: list[Include] = []
        self.definitions: list[tuple[str, int, int]] = []
        self.kinds: dict[str, str] = {" ": "CPP_WS", "\n": "CPP_WS"}
        self.macros.clear()
        # The different definitions that each macro has had.
        self.bodies: dict[str, set[str]] = defaultdict(set)
        self.evaluator = self.evaluate
        # The built-in names that an `#include` would have made macros.
        self.included: set[str] = set()
        # The macros of libraries' headers, which are too many to offer to players, and the macros that were expanded.
        self.foreign: set[str] = set()
        self.used: set[str] = set()

    def everything(self) -> Iterator[Any]:
        for definition in macros(None, self.options.data_model):
            self.define_text(definition)
        for given in self.options.defines:
            self.define_text(as_definition(given))
        yield from self.read(self.sources.main)
        if (path := self.options.contracts) and all(each.path != path for each in self.sources.files[1:]):
            if not (contracts := self.search.at(path, PurePosixPath(path).name)):
                raise Refusal(f"the contracts in {path} were not given")
            yield from self.read(contracts)

    def read(self, file: SourceFile) -> Iterator[Any]:
        # As with gcc, `#pragma once` knows a file by what it holds.
        identity = blake2b(self.sources.text[file.start : file.end].encode(errors="replace"), digest_size=8).hexdigest()
        if identity not in self.include_once:
            self.search.enter(file, self.line)
            yield from self.parsegen("", file.name, identity)
            self.search.stack.pop()

    def define_text(self, definition: str) -> None:
        words = (each.group() if each.lastgroup == "word" else " " for each in C_WORD.finditer(definition))
        self.define([self.make(word, 0) for word in words])

    def evalexpr(self, tokens: list[Any]) -> Any:
        for at, token in enumerate(tokens):
            if token.value.startswith("__has_") and (asked := re.match(r"\(([^()]+)\)", _joined(tokens[at + 1 :]))):
                found = token.value == "__has_include" and (is_standard(asked[1][1:-1]) or self.search.find(asked[1]))
                end = next(place for place in range(at, len(tokens)) if tokens[place].value == ")")
                tokens[at : end + 1] = [self.make("1" if found else "0", token.source)]
        return super().evalexpr(tokens)

    def evaluate(self, tokens: list[Any], **_: object) -> pcpp.evaluator.Value:
        words = tuple(each.value for each in tokens if each.type != "CPP_WS")
        return pcpp.evaluator.Value(int(condition_holds(words, self.options.data_model)))

    def make(self, text: str, offset: int, kind: str = "") -> SimpleNamespace:
        if text not in self.kinds:
            named = next((name for name, start in _KINDS if re.match(start, text)), None)
            self.kinds[text] = named or (self.tokenize(text)[0].type if text.isascii() else "OTHER")
        line = self.sources.line_at(offset)
        return SimpleNamespace(type=kind or self.kinds[text], value=text, lineno=line, source=offset, lexpos=offset)

    def group_lines(self, _text: str, _source: object) -> Iterator[list[SimpleNamespace]]:
        line: list[SimpleNamespace] = []
        first, last, depth, file = "", "", 0, self.search.stack[-1]
        for match in C_WORD.finditer(self.sources.text, file.start, file.end):
            kind, text, offset = match.lastgroup, match.group(), match.start()
            if kind == "unclosed":
                raise Refusal("this comment is never closed", line=self.sources.line_at(offset))
            if kind == "newline":
                yield [*line, self.make("\n", offset)]
                line, first, last = [], "", ""
            elif kind == "splice":
                self.check_splice(line[-1].value if line else "", match)
            elif kind == "comment" and ANNOTATION.match(text):
                if first == "#":
                    raise Refusal("an annotation cannot be part of a directive", line=line[0].lineno)
                line += self.annotation(text, offset)
                first = first or OPEN
            elif kind != "word" or text == "\ufeff":
                line.append(self.make(" ", offset))
            elif first == last == "#" and text in _DIRECTIVES:
                line += [self.make(word, offset) for word in _DIRECTIVES[text]]
                last = text
            else:
                text = _DIGRAPHS.get(text, text)
                line.append(self.make(text, offset))
                first, last = first or text, text
                self.line = line[-1].lineno
                if first != "#":
                    depth += (text == "(") - (text == ")")
                    if text == ";" and not depth:
                        # pcpp takes quadratic time in the text between two directives, so give it one.
                        yield line
                        yield [self.make(word, offset) for word in ("#", "undef", " ", "defined", "\n")]
                        line = []
        yield [*line, self.make("\n", file.end)]

    def check_splice(self, before: str, splice: re.Match[str]) -> None:
        """C joins the two lines before it finds their tokens, but the export needs each token in one piece."""
        joined = C_WORD.match(before + self.sources.text[splice.end() : splice.end() + 2])
        if before.strip() and joined and joined.end() > len(before):
            cause = "a backslash splits a word or an operator over two lines. Join them"
            raise Refusal(cause, line=self.sources.line_at(splice.start()))

    def annotation(self, comment: str, offset: int) -> list[SimpleNamespace]:
        """Macros apply within annotations too, though not to a clause's keyword: `assert` may be one."""
        end = len(comment) - 2 * comment.startswith("/*")
        tokens = [self.make(OPEN, offset, "OTHER")]
        for match in ACSL_WORD.finditer(comment, 3, end):
            if not match.group().startswith("//"):
                keyword = match.group() in ("assert", "assume", "check", "requires", "ensures")
                tokens.append(self.make(match.group(), offset + match.start(), "OTHER" if keyword else ""))
        return [*tokens, self.make(CLOSE, offset + len(comment) - len(CLOSE), "OTHER")]

    def spend(self, tokens: list[Any]) -> list[Any]:
        self.work += 4 + sum(len(each.value) for each in tokens)
        if self.work > EXPANSION_WORK * max(LIMITS.source_bytes, self.search.size):
            raise too_large(self.line)
        return tokens

    def expand_macros(self, tokens: list[Any], expanding_from: Any = ()) -> list[Any]:
        self.work += len(expanding_from)
        self.used.update(expanding_from[-1:])
        return self.spend(super().expand_macros(tokens, list(expanding_from)))

    def macro_expand_args(self, macro: Any, args: list[list[Any]]) -> list[Any]:
        if len(macro.patch) * max(map(len, args), default=0) > EXPANSION_WORK * LIMITS.source_bytes:
            raise too_large(self.line)
        wanted = bool(args and _joined(args[-1]))
        return self.spend(_with_whole_numbers(_with_options(super().macro_expand_args(macro, args), wanted=wanted)))

    def define(self, tokens: Any) -> None:
        super().define(tokens)
        if not isinstance(tokens, str):
            if tokens[0].source:
                self.definitions.append((tokens[0].value, self.directive, tokens[-1].source + len(tokens[-1].value)))
            self.bodies[tokens[0].value].add(" ".join(each.value for each in tokens if each.type != "CPP_WS"))

    def on_directive_handle(self, directive: Any, tokens: list[Any], _passing: bool, before: list[Any]) -> bool:
        self.directive = before[0].source
        if directive.value == "pragma" and not tokens:
            raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
        return True

    def plain_macros(self) -> dict[str, list[str]]:
        found, changing = {}, {name for name, bodies in self.bodies.items() if len(bodies) > 1}
        idle = self.foreign - self.used
        for name, macro in list(self.macros.items()):
            if macro.arglist is None and not name.startswith("__") and name not in idle:
                try:
                    tokens = self.expand_macros([self.make(name, 0)])
                except Refusal:
                    # The program does not use it, or that use would have been refused.
                    continue
                steady = all(changing.isdisjoint(getattr(each, "expanded_from", ())) for each in tokens)
                found[name] = [each.value for each in tokens if steady and each.type != "CPP_WS"]
        return found

    def include(self, tokens: list[Any], original_line: list[Any]) -> Iterator[Any]:
        start, end = self.directive, original_line[-1].source
        written = "".join(each.value for each in tokens)
        if not (named := re.match(r'<[^>]+>|"[^"]+"', written)):
            raise Refusal('#include needs a name, as in <limits.h> or "list.h"', line=self.sources.line_at(start))
        header, name, known = named[0], named[0][1:-1], len(self.macros)
        file = self.search.find(header, onward="include_next" in self.sources.text[start : tokens[0].source])
        self.includes.append(Include(header, start, end, file))
        if file:
            yield from self.read(file)
        else:
            standard = constants(self.options.data_model)
            self.included.update(each for each, entry in standard.items() if entry[-1] == name)
            for definition in macros(name, self.options.data_model):
                self.define_text(definition)
        if is_standard(name):
            self.foreign.update(islice(reversed(self.macros), max(0, len(self.macros) - known)))

    def on_error(self, _file: object, line: int, message: str) -> None:
        cause = "cannot evaluate this #if" if message.startswith("Could not evaluate") else message.strip()[:200]
        raise Refusal(cause, line=line or self.line)

    def on_unknown_macro_in_defined_expr(self, token: Any) -> bool:
        return token.value in self.included

    def undef(self, tokens: Any) -> None:
        self.included.discard(tokens[0].value)
        super().undef(tokens)

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: object) -> bool:
        if directive.value == "error":
            raise Refusal("#error " + "".join(each.value for each in tokens)[:200], line=directive.lineno)
        if directive.value not in _IDLE_DIRECTIVES and not directive.value.isdigit():
            raise Refusal(f"#{directive.value[:40]} is not a directive", line=directive.lineno)
        return True
