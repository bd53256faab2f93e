"""Contracts for the functions of string.h and wchar.h. One may say less than Loopwright knows, and never more."""

import re
from typing import NamedTuple

from scoring.programs.frama_c.logic import STRING, STRLEN


class Promise(NamedTuple):
    # Its parameters are `d`, `s` and `t`, which point to elements, a character `c` and a count `n`.
    parameters: str
    # `*` for a pointer to an element.
    returns: str
    needs: str
    gives: str
    assigns: str = "\\nothing"


def _all(stop: str, claim: str, start: str = "0") -> str:
    return f"(\\forall integer k; {start} <= k < {stop} ==> {claim})"


def _found(stop: str) -> str:
    return f"\\result == s + (\\result - s) && 0 <= \\result - s < {stop}"


def _search(stop: str, passed: tuple[str, str]) -> str:
    hit = f"{_found(stop)} && *\\result == c && {_all(passed[1], 's[k] != c', passed[0])}"
    return f"(\\result == \\null && {_all(stop, 's[k] != c')}) || (\\result != \\null && {hit})"


def _copied(count: str, result: str, at: str = "d") -> str:
    return f"\\result == {result} && {_all(count, f'({at})[k] == ' + _OLD)}"


_OLD, _SIZE, _FORWARD = "\\old(s[k])", "unsigned long", ("0", "\\result - s")
_READ, _ROOM = "\\valid_read(s + (0 .. n - 1))", "\\valid(d + (0 .. n - 1))"
_BOTH = "STRING(s) && STRING(t)"
_BOUNDED = f"({_READ} || STRING(s))"
_SAME = f"\\result == 0 <==> {_all('LEN(s) + 1', 's[k] == t[k]')}"
_APART = "\\separated(d + (0 .. n - 1), s + (0 .. n - 1))"
_FITS = "STRING(s) && \\valid(d + (0 .. LEN(s)))"
_WHOLE, _COUNT = "d[0 .. LEN(s)]", "d[0 .. n - 1]"
_STRCPY = f"{_FITS} OVERLAP(\\separated(d + (0 .. LEN(s)), s + (0 .. LEN(s))))"
_MEMCPY = f"{_READ} && {_ROOM} OVERLAP({_APART})"
_PREFIX = "0 <= \\result <= LEN(s)"

_PROMISES = {
    "strlen": Promise("s", _SIZE, "STRING(s)", "\\result == LEN(s)"),
    "strnlen": Promise(
        "sn",
        _SIZE,
        _BOUNDED,
        "\\result <= n && (\\result < n ==> s[\\result] == 0) && " + _all("\\result", "s[k] != 0"),
    ),
    "strchr": Promise("sc", "*", "STRING(s)", _search("LEN(s) + 1", _FORWARD)),
    "strrchr": Promise("sc", "*", "STRING(s)", _search("LEN(s) + 1", ("\\result - s + 1", "LEN(s) + 1"))),
    "strchrnul": Promise("sc", "*", "STRING(s)", f"{_found('LEN(s) + 1')} && (*\\result == c || *\\result == 0)"),
    "memchr": Promise("scn", "*", _READ, _search("n", _FORWARD)),
    "memrchr": Promise("scn", "*", _READ, _search("n", ("\\result - s + 1", "n"))),
    "strcmp": Promise("st", "int", _BOTH, _SAME),
    "strcasecmp": Promise("st", "int", _BOTH, "\\true"),
    "strncmp": Promise("stn", "int", f"{_BOUNDED} && (\\valid_read(t + (0 .. n - 1)) || STRING(t))", "\\true"),
    "memcmp": Promise(
        "stn", "int", f"{_READ} && \\valid_read(t + (0 .. n - 1))", "\\result == 0 <==> " + _all("n", "s[k] == t[k]")
    ),
    "strspn": Promise("st", _SIZE, _BOTH, _PREFIX),
    "strcspn": Promise("st", _SIZE, _BOTH, _PREFIX),
    "strpbrk": Promise("st", "*", _BOTH, f"\\result == \\null || ({_found('LEN(s)')})"),
    "strstr": Promise("st", "*", _BOTH, f"\\result == \\null || ({_found('LEN(s) - LEN(t) + 1')})"),
    "strcpy": Promise("ds", "*", _STRCPY, _copied("\\old(LEN(s)) + 1", "d"), _WHOLE),
    "stpcpy": Promise("ds", "*", _STRCPY, _copied("\\old(LEN(s)) + 1", "d + \\old(LEN(s))"), _WHOLE),
    "strncpy": Promise("dsn", "*", f"{_BOUNDED} && {_ROOM} OVERLAP({_APART})", "\\result == d", _COUNT),
    "strcat": Promise(
        "ds",
        "*",
        "STRING(d) && STRING(s) && \\valid(d + (0 .. LEN(d) + LEN(s))) OVERLAP(\\base_addr(d) != \\base_addr(s))",
        _copied("\\old(LEN(s)) + 1", "d", "d + \\old(LEN(d))"),
        "d[LEN(d) .. LEN(d) + LEN(s)]",
    ),
    "memcpy": Promise("dsn", "*", _MEMCPY, _copied("n", "d"), _COUNT),
    "mempcpy": Promise("dsn", "*", _MEMCPY, _copied("n", "d + n"), _COUNT),
    "memmove": Promise("dsn", "*", f"{_READ} && {_ROOM}", _copied("n", "d"), _COUNT),
    "memset": Promise("dcn", "*", _ROOM, "\\result == d && (FILLS ==> " + _all("n", "d[k] == c") + ")", _COUNT),
    "bzero": Promise("dn", "void", _ROOM, _all("n", "d[k] == 0"), _COUNT),
}
_PROMISES["strncasecmp"] = _PROMISES["strncmp"]


def promise_of(name: str, *, checked: bool, fills_whole: bool) -> Promise | None:
    """`fills_whole` says that an element is no wider than the character that memset is given."""
    if name not in _PROMISES:
        return None

    def spelled(text: str) -> str:
        text = re.sub(r" OVERLAP(.*)", r" && \1" if checked else "", text)
        text = text.replace("FILLS", "\\true" if fills_whole else "c == 0")
        return text.replace("STRING", STRING).replace("LEN", STRLEN)

    return Promise(*map(spelled, _PROMISES[name]))
