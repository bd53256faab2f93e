"""What the text of one cell stands for."""

import re
from dataclasses import dataclass
from fractions import Fraction
from types import NoneType

from scoring.errors import Refusal
from scoring.limits import LIMITS


class Null(int):
    """The word `null`: a null pointer beside addresses, and otherwise a missing value."""


class Address(int):
    """A number in hexadecimal."""


class Scaled(int):
    """A small number whose last digits are left to its exponent, such as 1.2E+03."""


@dataclass(frozen=True)
class Decimal:
    """A number with a fraction, or an array with one."""


@dataclass(frozen=True)
class Text:
    pass


@dataclass(frozen=True)
class Ambiguous:
    """1,500 and 1.500, whole in some countries; 1.2E+15, which may be rounded; and (3) or 3-, an accountant's -3."""


Cell = int | tuple[int, ...] | Decimal | Text | Ambiguous | None

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "none", "nonsensical", "missing", "-", "?"})
_WORDS: dict[str, Cell] = {"true": 1, "false": 0, "null": Null(), "nullptr": Null(), "(nil)": Null()}
_WHOLE = re.compile(r"([+-]?[0-9]+)(?:[.,]0+)?")
_ADDRESS = re.compile(r"[+-]?0x[0-9a-f]+")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,'’_\s])[0-9]{3}(?:\1[0-9]{3})*(?:[.,]0+)?|\([0-9]+\)|[0-9]+-")
_EXPONENT = re.compile(r"[+-]?[0-9]{1,400}(?:[.,]([0-9]{0,400}))?e([+-]?[0-9]{1,3})")
_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)")
_MOST_REMEMBERED = 100_000


def read_cell(text: str) -> Cell:
    text = text.strip().lower().replace("−", "-")
    if text.startswith("[") and text.endswith("]"):
        return _array(text[1:-1])
    if text in _MISSING:
        return None
    if text in _WORDS:
        return _WORDS[text]
    if _GROUPED.fullmatch(text):
        return Ambiguous()
    if found := _EXPONENT.fullmatch(text):
        return _with_exponent(Fraction(text.replace(",", ".")), len(found[1] or "") >= int(found[2]))
    if whole := _WHOLE.fullmatch(text):
        return _number(whole[1], 10)
    if _ADDRESS.fullmatch(text):
        return Address(_number(text, 16))
    return Decimal() if _DECIMAL.fullmatch(text) else Text()


def _with_exponent(value: Fraction, shows_every_digit: bool) -> Cell:
    """Such a number was a float, which is exact up to 2**53. By default, programs print at least six of its digits."""
    if value.denominator != 1:
        return Decimal()
    if shows_every_digit:
        return int(value) if abs(value) <= 2**53 else Ambiguous()
    return Scaled(value) if abs(value) < 10**6 else Ambiguous()


def _array(text: str) -> Cell:
    words = text.replace(",", " ").replace(";", " ").split()
    elements = {word: Text() if "[" in word else read_cell(word) for word in set(words)}
    kinds = set(map(type, elements.values()))
    if kinds <= {int, Address, Null}:
        return tuple(map({word: int(each) for word, each in elements.items()}.__getitem__, words))  # type: ignore[arg-type]
    return Text() if kinds & {NoneType, Text} else Decimal() if Decimal in kinds else Ambiguous()


def _number(digits: str, base: int) -> int:
    # A number has more than three bits a digit, so the length alone settles a very long one.
    if len(digits) > LIMITS.number_bits // 3 + 3 or (value := int(digits, base)).bit_length() > LIMITS.number_bits:
        raise Refusal(f"a number is past the limit of {LIMITS.number_bits:,} bits")
    return value


class Cells(dict[str, Cell]):
    """Cells by their text. Traces repeat themselves, so most are read once and their values shared."""

    def __missing__(self, text: str) -> Cell:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        plain = len(text) < 19 and text.isascii() and text.isdigit()
        value = self[text] = int(text) if plain else read_cell(text)
        return value
