"""The expressions in Daikon's printed invariants, such as `orig(a[post(i)-1])` and `size(a[0..i])`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from scoring.assertions.formulas import shifted
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import Node, make, num, var
from scoring.tables.daikon.declarations import header_of, length_header
from scoring.tables.daikon.export import exported_names
from scoring.tables.names import usable_names

_WORD = r"[A-Za-z_$][\w$@]*"
_TOKEN = re.compile(
    rf"\d{{1,400}}(?:L|\.\d+(?:E-?\d{{1,3}})?)?|(?:::)?{_WORD}(?:(?:->|::|\.|\[\]\.){_WORD})*"
    r"|\.\.|\*\*|<==>|==>|[<>=!]=|<<|>>|&&|\|\||\S"
)
# Loosest first. Daikon prints `x & y == 0` for `(x & y) == 0`.
_LEVELS = [
    ("<==>",), ("==>",), ("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">="),
    ("|",), ("^",), ("&",), ("<<", ">>"), ("+", "-"), ("*", "/", "%"), ("**",),
]  # fmt: skip
_STRENGTH = {op: strength for strength, ops in enumerate(_LEVELS) for op in ops}
_FUNCTIONS = {"min": "min", "max": "max", "gcd": "gcd", "pow": "**"}
_DEEPEST = 40


class Inexpressible(Exception):
    """Why a line cannot become a fact."""


@dataclass(frozen=True)
class Stretch:
    """An array, or a slice of one."""

    array: Node
    start: Node
    # Excluded.
    end: Node

    @property
    def length(self) -> Node:
        return self.end if self.start == num(0) else make("-", self.end, self.start)

    @property
    def is_whole(self) -> bool:
        return self.start == num(0) and self.end == make("len", self.array)

    def at(self, index: Node) -> Node:
        return make("index", self.array, index)


class Vocabulary:
    """The columns behind the names that Daikon prints, in the original trace or an exported one."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._exported = dict(zip(exported_names(scope), scope.columns, strict=True))

    def length(self, name: str, earlier: bool) -> Node:
        try:
            return make("len", var(self.column(name, earlier, "array").name))
        except Inexpressible:
            return var(self.column(length_header(name), earlier, "single").name)

    def column(self, name: str, earlier: bool, kind: Literal["array", "single"]) -> Column:
        header = header_of(name)
        spellings = [header] if header in self._scope.positions else [header, *usable_names([header])]
        spellings += [f"address({spelling})" for spelling in spellings]
        spellings = [f"orig({spelling})" if earlier else spelling for spelling in spellings]
        found = [self._scope.column(spelling) for spelling in spellings if spelling in self._scope.positions]
        if not earlier and header in self._exported:
            found.append(self._exported[header])
        for column in found:
            if (column.kind == "array") == (kind == "array"):
                return column
        if found and kind == "single":
            raise Inexpressible(f"the address of {name} is not a column")
        raise Inexpressible(f"{f'orig({name})' if earlier else name} is not a column of integers")


class Expression:
    """One parsed expression. An array in it stands for its element at `index`, and is listed in `stretches`."""

    def __init__(self, text: str, vocabulary: Vocabulary, index: Node) -> None:
        self._tokens = [*reversed(_TOKEN.findall(text))]
        if len(self._tokens) > 10 * _DEEPEST:
            raise Inexpressible("it is too long")
        self._vocabulary, self._index = vocabulary, index
        self._earlier, self._depth = False, 0
        self.stretches: list[Stretch] = []
        self.node = self._binary()
        if self._tokens:
            raise Inexpressible("its form is not one that assertions have")

    def _take(self, *tokens: str) -> bool:
        if self._tokens[-len(tokens) :] != [*reversed(tokens)]:
            return False
        del self._tokens[-len(tokens) :]
        return True

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise Inexpressible("its form is not one that assertions have")

    def _binary(self, weakest: int = 0) -> Node:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Inexpressible("it is nested too deeply")
        left = self._operand()
        while self._tokens and _STRENGTH.get(self._tokens[-1], -1) >= weakest:
            op = self._tokens.pop()
            right = self._binary(_STRENGTH[op] + 1)
            if op == "**" and right == num(2):
                op, right = "*", left
            left = make("xor" if op == "^" else op, left, right)
        self._depth -= 1
        return left

    def _operand(self) -> Node:
        token = self._tokens.pop() if self._tokens else ""
        if token in ("-", "~", "!"):
            operand = self._binary(len(_LEVELS))
            if token == "-" and operand.op == "int":
                return num(-operand.number)
            return make("neg" if token == "-" else token, operand)
        if token == "(":
            return self._enclosed()
        if token[:1].isdecimal():
            # Daikon puts Java's L after a number that needs more than 32 bits.
            number = Fraction(token.removesuffix("L"))
            if number.denominator != 1:
                raise Inexpressible(f"{token} is not an integer")
            return num(int(number))
        if token in ("null", "false", "true"):
            return num(int(token == "true"))
        if not re.match(r"[\w:$]", token):
            raise Inexpressible("it speaks of text" if token == '"' else "its form is not one that assertions have")
        return self._call(token) if self._take("(") else self._variable(token)

    def _enclosed(self) -> Node:
        node = self._binary()
        self._expect(")")
        return node

    def _call(self, function: str) -> Node:
        # Daikon names a function by its Java class, as in java.lang.Math.max.
        function = function.rpartition(".")[2]
        if function in ("orig", "post"):
            before, self._earlier = self._earlier, function == "orig"
            node = self._enclosed()
            self._earlier = before
            return node
        if function == "size" and self._tokens[-4:-1] == [")", "]", "["]:
            with suppress(Inexpressible):
                length = self._vocabulary.length(self._tokens[-1], self._earlier)
                del self._tokens[-4:]
                return length
        if function in ("size", "sum"):
            outer, self.stretches = self.stretches, []
            self._enclosed()
            inner, self.stretches = self.stretches, outer
            if len(inner) != 1:
                raise Inexpressible(f"{function} is not of one array")
            return inner[0].length if function == "size" else make("sum", inner[0].array, inner[0].start, inner[0].end)
        if function not in _FUNCTIONS:
            raise Inexpressible(f"assertions have no function {function}")
        first = self._binary()
        self._expect(",")
        return make(_FUNCTIONS[function], first, self._enclosed())

    def _variable(self, name: str) -> Node:
        if "[]" not in name and not self._take("["):
            return var(self._vocabulary.column(name, self._earlier, "single").name)
        array = var(self._vocabulary.column(name, self._earlier, "array").name)
        start, end = num(0), make("len", array)
        if "[]" not in name and not self._take("]"):
            start = self._binary()
            if self._take("]"):
                from_end = start.op == "int" and start.number < 0
                return make("index", array, shifted(end, start.number) if from_end else start)
            self._expect("..")
            if not self._take("]"):
                last = self._binary()
                end = last.args[0] if last.op == "-" and last.args[1] == num(1) else shifted(last, 1)
                self._expect("]")
        self.stretches.append(Stretch(array, start, end))
        offset = self.stretches[0].start
        place = self._index if start == offset else make("+", make("-", self._index, offset), start)
        return make("index", array, place)
