"""Where a move is aimed and what kind it is, which it may say before its formula, as in `2: decreases n - i`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from scoring.assertions.notation.parsing import parse
from scoring.assertions.scope import Point, Scope
from scoring.errors import InvalidAssertion

Kind = Literal["invariant", "decreases", "diverges"]

_KINDS: dict[str, Kind] = {"decreases": "decreases", "variant": "decreases", "diverges": "diverges"}
# A contract's clause is an invariant of the function's entry or exit.
_CLAUSES: dict[str, Point] = {"requires": "entry", "ensures": "exit"}
_KIND = re.compile(
    r"\s*+(?:/[/*]@\s*+)?(?:loop\s++(variant)\b(?:\s*+\w++\s*+:(?!:))?|(decreases|diverges|requires|ensures)\b)"
    r"(?:\s*+:(?!:))?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\s*(\d{1,6})\s*:(?!:)")
_FUNCTION = re.compile(r"\s*+([^\W\d]\w*+)\s*+(?:\(\))?\s*+:(?!:)")


def aimed(line: str, default: int = 1, scopes: Mapping[int, Scope] | None = None) -> tuple[int, str]:
    """`2: b == a*y` as its loop and its text. Given the scopes, so is `f: ensures \\result >= 0`.

    A clause needs no name where its function is the one at `default`, or the only one.
    """
    if aim := _NUMBER.match(line):
        return int(aim[1]), line[aim.end() :].strip()
    points = {(each.function, each.point): number for number, each in (scopes or {}).items() if each.function}
    functions, named = {function for function, _ in points}, _FUNCTION.match(line)
    if named and named[1] in functions:
        function, text = named[1], line[named.end() :].strip()
    else:
        here = scopes[default].function if scopes and default in scopes else ""
        function, text, named = here or (min(functions) if len(functions) == 1 else ""), line.strip(), None
    word = _word(text)
    point = _CLAUSES.get(word, "entry" if named and word else None)
    if point and (function, point) in points and (named or not _is_formula(text, word, (scopes or {}).get(default))):
        return points[function, point], text
    return default, line.strip()


def kind_of(text: str, scope: Scope) -> tuple[Kind, int]:
    """What kind of move it is, and where its formula starts. Raises InvalidAssertion if that kind has no place here."""
    opening, word = _KIND.match(text), _word(text)
    if opening is None or _is_formula(text, word, scope):
        named = _FUNCTION.match(text)
        if named and (scope.function or _word(text[named.end() :])):
            raise _misaimed(named, _word(text[named.end() :]))
        return "invariant", 0
    if fault := _out_of_place(word, scope):
        raise InvalidAssertion(fault[0], width=opening.end(), fix=fault[1])
    return _KINDS.get(word, "invariant"), opening.end()


def _word(text: str) -> str:
    opening = _KIND.match(text)
    return (opening[1] or opening[2]).lower() if opening else ""


def _is_formula(text: str, word: str, scope: Scope | None) -> bool:
    """`decreases > 0` is an invariant of a column so named."""
    if scope and any(re.match(rf"{word}\b", name, re.IGNORECASE) for name in (*scope.positions, *scope.constants)):
        with suppress(InvalidAssertion):
            return bool(parse(text, words=scope.definitions))
    return False


def _misaimed(named: re.Match[str], word: str) -> InvalidAssertion:
    name = named[1]
    if not word:
        fix = f'Write "{name}: requires ..." or "{name}: ensures ...".'
        return InvalidAssertion("this does not say when it holds.", width=named.end(), fix=fix)
    fix = "That takes a function that is recursive or named by --modular, and a run that gets there."
    return InvalidAssertion(f'this level has no "{word}" of {name}() to play.', width=named.end(), fix=fix)


def _out_of_place(word: str, scope: Scope) -> tuple[str, str] | None:
    """The fault and its fix."""
    if word in _CLAUSES and _CLAUSES[word] != scope.point:
        fix = f'Name a function that is called by its contract, as in "f: {word} ...".'
        return f'"{word}" is for a function\'s {_CLAUSES[word]}, and this is {scope.place}.', fix
    if word == "diverges" and scope.point != "loop":
        return f'"diverges" is for a loop, and this is {scope.place}.', ""
    if word in _KINDS and not scope.comes_round:
        return f"a measure is for a loop or for the entry of a recursive function, and this is {scope.place}.", ""
    return None
