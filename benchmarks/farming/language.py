"""The bot's own reading of assertions: enough to take a goal apart, and to try a guess on rows."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

# A name or a number, or else an operator and its operands. A quantifier's first operand is its variable.
Tree = str | tuple[Any, ...]
Row = Mapping[str, Any]

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LEVELS = ["<==>", "==>", "||", "&&", "|", "^", "&", " ".join(COMPARISONS), "<< >>", "+ -", "* / %"]
_BINDING = {op: place for place, ops in enumerate(_LEVELS, 1) for op in ops.split()}
_COLUMN = r"\\at\(\w+, \w+\)|(?:offset|flat)\(\w+\)|\\?\w+(?:(?:\.|->)\w+)*"
_TOKEN = re.compile(rf"{_COLUMN}|'.'|<==>|==>|[=!<>]=|&&|\|\||<<|>>|\S")
_FARTHEST = 2_000


def row_of(values: Mapping[str, str]) -> Row:
    """A row as the API shows it. Of a grid it keeps `flat(m)`, and of a pointer into an array, `offset(p)`."""
    row: dict[str, Any] = {}
    for name, text in values.items():
        if text.startswith("["):
            row[f"flat({name})" if text.startswith("[[") else name] = tuple(map(int, re.findall(r"-?\d+", text)))
        elif re.fullmatch(r"-?\d+", text):
            row[name] = int(text)
        elif shift := re.search(r" ([-+]) (\d+)$", text):
            row[f"offset({name})"] = int(shift[1] + shift[2])
    return {name: value for name, value in row.items() if parse(name) == name}


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(_TOKEN.findall(re.sub(r"\\old\((\w+)\)", r"\\at(\1, Pre)", text)))]

    def takes(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def closed(self, token: str) -> Tree:
        tree = self.whole()
        if self.tokens.pop() != token:
            raise ValueError(f"expected {token!r}")
        return tree

    def whole(self) -> Tree:
        tree = self.binary(1)
        return ("?", tree, self.closed(":"), self.whole()) if self.takes("?") else tree

    def binary(self, least: int) -> Tree:
        tree, chained = self.operand(), None
        while (binding := _BINDING.get(self.tokens[-1], 0)) >= least:
            op = self.tokens.pop()
            right = self.binary(binding + (op != "==>"))
            tree = ("&&", tree, (op, chained, right)) if chained and op in COMPARISONS else (op, tree, right)
            tree = ("xor", *tree[1:]) if op == "^" else tree
            chained = right if op in COMPARISONS else None
        return tree

    def operand(self) -> Tree:
        token = self.tokens.pop()
        if token in ("-", "!"):
            return ("neg" if token == "-" else "!", self.operand())
        if token == "(":
            return self.closed(")")
        if token in ("\\forall", "\\exists", "\\lambda"):
            self.tokens.pop()
            return self.quantified(token)
        if re.fullmatch("'.'", token):
            return str(ord(token[1]))
        if not re.match(r"\\?\w", token):
            raise ValueError(f"unexpected {token!r}")
        if self.takes("["):
            return ("[]", token, self.closed("]"))
        return self.call(token.lstrip("\\")) if self.takes("(") else token

    def quantified(self, kind: str) -> Tree:
        name = self.tokens.pop()
        return (kind, name, self.quantified(kind) if self.tokens.pop() == "," else self.whole())

    def call(self, name: str) -> Tree:
        args = [self.whole()]
        while self.tokens.pop() == ",":
            args.append(self.whole())
        if args[-1][0] == "\\lambda":
            return ("sum", args[2][1], args[0], ("+", args[1], "1"), args[2][2])
        return (name, *args)


@lru_cache(maxsize=50_000)
def parse(text: str) -> Tree | None:
    try:
        return _Reader(text).closed("")
    except (ValueError, IndexError):
        return None


def show(tree: Tree) -> str:
    if isinstance(tree, str):
        return tree
    op, args = tree[0], [show(each) for each in tree[1:]]
    if op in _BINDING:
        return f"({args[0]} {op} {args[1]})"
    forms = {"neg": "(-{})", "!": "(!{})", "?": "({} ? {} : {})", "[]": "{}[{}]"}
    forms |= {kind: f"({kind} integer {{}}; {{}})" for kind in ("\\forall", "\\exists")}
    return forms[op].format(*args) if op in forms else f"{op}({', '.join(args)})"


def subtrees(tree: Tree) -> Iterator[Tree]:
    yield tree
    for each in () if isinstance(tree, str) else tree[1:]:
        yield from subtrees(each)


def operands(tree: Tree, op: str) -> list[Tree]:
    return [part for each in tree[1:] for part in operands(each, op)] if tree[0] == op else [tree]


def replaced(tree: Tree, changes: Mapping[Tree, Tree]) -> Tree:
    if tree in changes or isinstance(tree, str):
        return changes.get(tree, tree)
    return (tree[0], *(replaced(each, changes) for each in tree[1:]))


def rewritten(tree: Tree, change: Callable[[Tree], list[Tree]]) -> Iterator[Tree]:
    """Every tree that differs by one change in one place."""
    yield from change(tree)
    for place in range(1, 0 if isinstance(tree, str) else len(tree)):
        yield from ((*tree[:place], each, *tree[place + 1 :]) for each in rewritten(tree[place], change))


def _small(number: int) -> int:
    if not 0 <= number <= _FARTHEST:
        raise ValueError(number)
    return number


def _quotient(top: int, bottom: int) -> int:
    return abs(top) // abs(bottom) * (1 if (top < 0) == (bottom < 0) else -1)


_RUNTIME = {
    "quotient": _quotient,
    "rest": lambda top, bottom: top - bottom * _quotient(top, bottom),
    "small": _small,
    "span": lambda low, high: range(low, low + _small(max(0, high - low))),
    "widest": lambda row: 1 + max((len(each) for each in row.values() if isinstance(each, tuple)), default=30),
    "math": math,
}
_PYTHON = {
    **{op: f"({{}} {op} {{}})" for op in (*COMPARISONS, "-", "&", "|", ">>")},
    # The sign refuses an array, which Python would join or repeat.
    **{op: f"(+{{}} {op} +{{}})" for op in "+*"},
    **{"&&": "bool({} and {})", "||": "bool({} or {})", "==>": "bool(not {} or {})", "!": "(not {})"},
    **{"<==>": "((not {}) == (not {}))", "?": "({1} if {0} else {2})", "neg": "(-{})", "xor": "({} ^ {})"},
    **{"/": "quotient({}, {})", "%": "rest({}, {})", "<<": "({} << small({}))", "pow": "({} ** small({}))"},
    **{"abs": "abs({})", "min": "min({}, {})", "max": "max({}, {})", "gcd": "math.gcd({}, {})", "len": "len({})"},
    **{"fact": "math.factorial(small({}))", "pow2": "({0} > 0 and {0}.bit_count() == 1)", "[]": "{}[small({})]"},
}


def _python(tree: Tree, bound: frozenset[str]) -> str:
    if isinstance(tree, str):
        return str(int(tree, 0)) if tree[0].isdigit() else f"_{tree}" if tree in bound else f"row[{tree!r}]"
    op, name = tree[:2]
    if op in ("\\forall", "\\exists"):
        every = "all" if op == "\\forall" else "any"
        return f"{every}({_python(tree[2], bound | {name})} for _{name} in range(-1, widest(row)))"
    if op in ("sum", "count") and len(tree) == 5 and name in subtrees(tree[4]):
        low, high, term = (_python(each, bound | {name}) for each in tree[2:])
        return f"sum({term} for _{name} in span({low}, {high}))"
    args = [_python(each, bound) for each in tree[1:]]
    if op in ("sum", "count"):
        test = f" == {args[3]}" if op == "count" else ""
        return f"sum({args[0]}[small(place)]{test} for place in span({args[1]}, {args[2]}))"
    return _PYTHON[op].format(*args)


@lru_cache(maxsize=50_000)
def meaning(text: str) -> Callable[[Row], Any]:
    """The text's value on a row. It is None where it has none, and `...` where the bot cannot tell."""
    try:
        compiled = eval(f"lambda row: {_python(parse(text) or '?', frozenset())}", dict(_RUNTIME))
    except (KeyError, IndexError, ValueError, SyntaxError):
        return lambda _: ...

    def value(row: Row) -> Any:
        try:
            return +compiled(row)
        except KeyError:
            return ...
        except (ArithmeticError, IndexError, ValueError, TypeError, AttributeError):
            return None

    return value
