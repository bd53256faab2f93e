"""The values and types of C's constants."""

import re

from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import Typed, constant

_ESCAPES = {"a": 7, "b": 8, "e": 27, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11}
_CHARACTER = re.compile(
    r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|\\x([0-9a-fA-F]+)|\\([0-7]{1,3})|\\(.)|(.)", re.DOTALL
)


def integer_literal(text: str) -> Typed | None:
    """None where no type can hold it."""
    digits = text.lower().rstrip("ul")
    suffix = text.lower()[len(digits) :]
    if len(digits) > 80:
        return None
    decimal = not digits.startswith("0")
    value = int(digits, 0 if decimal or digits[1:2] in ("x", "b") else 8)
    for name in ("int", "long", "long long")[suffix.count("l") :]:
        if "u" not in suffix and value <= TYPES[name].high:
            return constant(value, TYPES[name])
        if ("u" in suffix or not decimal) and value <= TYPES[f"unsigned {name}"].high:
            return constant(value, TYPES[f"unsigned {name}"])
    return None


def string_elements(literal: str) -> tuple[IntegerType, list[int]] | None:
    """The type of a string literal's elements, and their values up to the final 0. None for a wide one past ASCII."""
    prefix, _, rest = literal.partition('"')
    codes = [*characters(f'"{rest}'), 0]
    if prefix in ("", "u8"):
        return TYPES["char"], codes
    is_plain = min(codes) >= 0 and not re.search(r"\\(x[0-9a-fA-F]{3}|[4-7][0-7]{2})", rest)
    return (TYPES[{"L": "int", "u": "unsigned short", "U": "unsigned int"}[prefix]], codes) if is_plain else None


def characters(quoted: str) -> list[int]:
    """The `char` values between the quotes of a character or string literal."""
    codes: list[int] = []
    for universal, hexadecimal, octal, escaped, plain in _CHARACTER.findall(quoted[1:-1]):
        if universal:
            codes += chr(int(universal[1:], 16)).encode(errors="replace")
        elif hexadecimal or octal:
            codes.append(int(hexadecimal, 16) if hexadecimal else int(octal, 8))
        else:
            codes += [_ESCAPES[escaped]] if escaped in _ESCAPES else (escaped or plain).encode(errors="replace")
    return [TYPES["char"].wrap(code) for code in codes]


def as_number(word: str) -> str:
    """A wide character, or one of several chars, as an integer literal of its value. Any other word stays as it is."""
    prefix, _, rest = word.partition("'")
    if prefix not in ("", "L", "U") or len(rest) < 2:
        return word
    if not prefix:
        codes = characters(word)
        value = int.from_bytes(bytes(each % 256 for each in codes))
        return str(value) if len(codes) > 1 and value <= TYPES["int"].high else word
    match _CHARACTER.findall(rest[:-1]):
        case [(universal, hexadecimal, octal, escaped, plain)]:
            digits = universal[1:] or hexadecimal
            value = (
                int(digits, 16)
                if digits
                else int(octal, 8)
                if octal
                else _ESCAPES.get(escaped) or ord(escaped or plain)
            )
            if value <= TYPES["int"].high:
                return f"{value}u" if prefix == "U" else str(value)
    return word
