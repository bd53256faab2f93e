"""C source to tokens with macros expanded, each of which remembers its place in the source.

pcpp runs the directives. It is fed tokens from here, since its own lexer splits `1ULL`, knows nothing of ACSL and
forgets offsets, which the export needs.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import pcpp
import pcpp.evaluator

from scoring.errors import Refusal
from scoring.limits import LIMITS
from scoring.programs.c.conditions import condition_holds
from scoring.programs.c.headers import constants
from scoring.programs.c.ilp32 import respelled
from scoring.programs.options import ReadOptions

# The tokens that stand for the two ends of an annotation.
OPEN, CLOSE = "/*@", "@*/"
# Expansion may handle this many times the source limit, as nested macros handle the same text again.
EXPANSION_WORK = 4

_OPERATORS = r"<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%&|^<>=!]="
_SPLICE = r"\\[ \t]*(?:\r\n?|\n)"
_C = re.compile(
    rf"""(?P<newline>\r\n?|\n) | (?P<space>[^\S\r\n]+) | (?P<splice>(?:{_SPLICE})++)
    | (?P<comment>/\*.*?\*(?:{_SPLICE})*+/|//(?:\\\r?\n|[^\r\n])*) | (?P<unclosed>/\*)
    | (?P<word>L?"(?:\\\r\n|\\.|[^"\\\r\n])*+"|L?'(?:\\.|[^'\\\r\n])*+'
      |\.?\d(?:[eEpP][-+]|[\w.])*|[\w$]+|{_OPERATORS}|.)""",
    re.VERBOSE | re.DOTALL,
)
_ACSL = re.compile(rf"//[^\r\n]*|'(?:\\\w+|\\?.)'|<==>|==>|\.\.|\*\*|\\?\w+|{_OPERATORS}|[^\s@]")
# `/*@{` and `/*@}` are Doxygen's.
_ANNOTATION = re.compile(r"/[*/]@(?![{}])")
_KINDS = (("CPP_INTEGER", r"\d"), ("CPP_STRING", r'L?".'), ("CPP_CHAR", r"L?'."), ("CPP_ID", r"[A-Za-z_]"))


@dataclass(frozen=True, slots=True)
class SourceToken:
    text: str
    line: int
    # Where it starts in the source. For a token that a macro made, where that macro's name starts.
    offset: int
    from_macro: bool = False

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


@dataclass(frozen=True)
class Preprocessed:
    tokens: list[SourceToken]
    # What each macro without parameters stands for. One whose meaning changes within the file stands for nothing.
    macros: dict[str, list[str]]
    # Each `#include`: its header with the brackets or quotes, and where the directive starts and ends.
    includes: list[tuple[str, int, int]]


def preprocess(source: str, options: ReadOptions) -> Preprocessed:
    if len(source.encode(errors="replace")) > LIMITS.source_bytes:
        raise Refusal(f"the file is larger than the limit of {LIMITS.source_bytes:,} bytes")
    expander = _Expander(source, options)
    tokens, size = [], 0
    try:
        for each in expander.parsegen(""):
            if each.type != "CPP_WS":
                tokens.append(
                    SourceToken(each.value, each.lineno, each.source, bool(getattr(each, "expanded_from", ())))
                )
                size += len(each.value)
                if size > LIMITS.source_bytes:
                    raise _too_large(each.lineno)
        macros = expander.plain_macros()
        if options.data_model == "ILP32":
            words = zip(tokens, respelled([each.text for each in tokens]), strict=True)
            tokens = [replace(token, text=word) for token, word in words if word]
            macros = {name: [*filter(None, respelled(words))] for name, words in macros.items()}
        return Preprocessed(tokens, macros, expander.includes)
    except (IndexError, AttributeError, TypeError) as error:
        # pcpp does not check that a directive has its operands.
        raise Refusal("this directive or macro is malformed", line=expander.line) from error
    except RecursionError as error:
        raise Refusal("macros are nested too deeply", line=expander.line) from error


def written_words(source: str) -> Iterator[tuple[str, int, bool]]:
    """Each token before macros are expanded, with its offset and whether it is in an annotation."""
    for match in _C.finditer(source):
        if match.lastgroup == "word":
            yield match.group(), match.start(), False
        elif match.lastgroup == "comment" and _ANNOTATION.match(match.group()):
            inside = _ACSL.finditer(source, match.start() + 3, match.end())
            yield from ((each.group(), each.start(), True) for each in inside)


def _too_large(line: int) -> Refusal:
    return Refusal(f"macro expansion passes the limit of {LIMITS.source_bytes:,} bytes", line=line)


class _Expander(pcpp.Preprocessor):
    """pcpp copies a token's `source` to all that it expands to, so that field carries the offset."""

    def __init__(self, text: str, options: ReadOptions) -> None:
        super().__init__()
        self.text, self.line, self.work = text, 1, 0
        self.line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
        self.includes: list[tuple[str, int, int]] = []
        self.kinds: dict[str, str] = {" ": "CPP_WS", "\n": "CPP_WS"}
        self.macros.clear()
        # The different definitions that each macro has had.
        self.bodies: dict[str, set[str]] = defaultdict(set)
        self.define("__STDC__ 1")
        self.define("__STDC_VERSION__ 201710L")
        self.evaluator, self.options = self.evaluate, options
        # The built-in names that an `#include` would have made macros.
        self.included: set[str] = set()

    def evaluate(self, tokens: list[Any], **_: object) -> pcpp.evaluator.Value:
        words = [each.value for each in tokens if each.type != "CPP_WS"]
        return pcpp.evaluator.Value(int(condition_holds(words, self.options.data_model)))

    def make(self, text: str, offset: int, kind: str = "") -> SimpleNamespace:
        if text not in self.kinds:
            named = next((name for name, start in _KINDS if re.match(start, text)), None)
            self.kinds[text] = named or (self.tokenize(text)[0].type if text.isascii() else "OTHER")
        line = bisect_right(self.line_starts, offset)
        return SimpleNamespace(type=kind or self.kinds[text], value=text, lineno=line, source=offset, lexpos=offset)

    def group_lines(self, _text: str, _source: object) -> Iterator[list[SimpleNamespace]]:
        line: list[SimpleNamespace] = []
        first, depth = "", 0
        for match in _C.finditer(self.text):
            kind, text, offset = match.lastgroup, match.group(), match.start()
            if kind == "unclosed":
                raise Refusal("this comment is never closed", line=bisect_right(self.line_starts, offset))
            if kind == "newline":
                yield [*line, self.make("\n", offset)]
                line, first = [], ""
            elif kind == "splice":
                self.check_splice(line[-1].value if line else "", match)
            elif kind == "comment" and _ANNOTATION.match(text):
                if first == "#":
                    raise Refusal("an annotation cannot be part of a directive", line=line[0].lineno)
                line += self.annotation(text, offset)
                first = first or OPEN
            elif kind != "word" or text == "\ufeff":
                line.append(self.make(" ", offset))
            else:
                line.append(self.make(text, offset))
                first = first or text
                self.line = line[-1].lineno
                if first != "#":
                    depth += (text == "(") - (text == ")")
                    if text == ";" and not depth:
                        # pcpp takes quadratic time in the text between two directives, so give it one.
                        yield line
                        yield [self.make(word, offset) for word in ("#", "undef", " ", "defined", "\n")]
                        line = []
        yield [*line, self.make("\n", len(self.text))]

    def check_splice(self, before: str, splice: re.Match[str]) -> None:
        """C joins the two lines before it finds their tokens, but the export needs each token in one piece."""
        joined = _C.match(before + self.text[splice.end() : splice.end() + 2])
        if before.strip() and joined and joined.end() > len(before):
            cause = "a backslash splits a word or an operator over two lines. Join them"
            raise Refusal(cause, line=bisect_right(self.line_starts, splice.start()))

    def annotation(self, comment: str, offset: int) -> list[SimpleNamespace]:
        """Macros apply within annotations too, though not to a clause's keyword: `assert` may be one."""
        end = len(comment) - 2 * comment.startswith("/*")
        tokens = [self.make(OPEN, offset, "OTHER")]
        for match in _ACSL.finditer(comment, 3, end):
            if not match.group().startswith("//"):
                keyword = match.group() in ("assert", "assume", "check", "requires", "ensures")
                tokens.append(self.make(match.group(), offset + match.start(), "OTHER" if keyword else ""))
        return [*tokens, self.make(CLOSE, offset + len(comment) - len(CLOSE), "OTHER")]

    def spend(self, tokens: list[Any]) -> list[Any]:
        self.work += 4 + sum(len(each.value) for each in tokens)
        if self.work > EXPANSION_WORK * LIMITS.source_bytes:
            raise _too_large(self.line)
        return tokens

    def expand_macros(self, tokens: list[Any], expanding_from: Any = ()) -> list[Any]:
        self.work += len(expanding_from)
        return self.spend(super().expand_macros(tokens, list(expanding_from)))

    def macro_expand_args(self, macro: Any, args: list[list[Any]]) -> list[Any]:
        if len(macro.patch) * max(map(len, args), default=0) > EXPANSION_WORK * LIMITS.source_bytes:
            raise _too_large(self.line)
        return self.spend(super().macro_expand_args(macro, args))

    def define(self, tokens: Any) -> None:
        super().define(tokens)
        if not isinstance(tokens, str):
            self.bodies[tokens[0].value].add(" ".join(each.value for each in tokens if each.type != "CPP_WS"))

    def plain_macros(self) -> dict[str, list[str]]:
        found, changing = {}, {name for name, bodies in self.bodies.items() if len(bodies) > 1}
        for name, macro in list(self.macros.items()):
            if macro.arglist is None and not name.startswith("__"):
                try:
                    tokens = self.expand_macros([self.make(name, 0)])
                except Refusal:
                    # The program does not use it, or that use would have been refused.
                    continue
                steady = all(changing.isdisjoint(getattr(each, "expanded_from", ())) for each in tokens)
                found[name] = [each.value for each in tokens if steady and each.type != "CPP_WS"]
        return found

    def include(self, tokens: list[Any], original_line: list[Any]) -> Iterator[Any]:
        start = next(each.source for each in original_line if each.value == "#")
        self.includes.append(("".join(each.value for each in tokens), start, original_line[-1].source))
        header = self.includes[-1][0].strip('<>" ')
        self.included.update(name for name, entry in constants(self.options.data_model).items() if entry[-1] == header)
        return iter(())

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
        if directive.value not in ("pragma", "line", "warning", "ident") and not directive.value.isdigit():
            raise Refusal(f"#{directive.value[:40]} is not a directive", line=directive.lineno)
        return True
