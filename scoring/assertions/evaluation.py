"""The value of a tree on a state.

A verdict evaluates one assertion on thousands of states, so the tree is compiled to Python once. Only numbers and
names made up here reach that code, never a player's text.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from scoring.assertions import operations
from scoring.assertions.ranges import bounds
from scoring.assertions.recursion import recurse
from scoring.assertions.scope import Scope, State, Value
from scoring.assertions.tree import (
    BINDERS,
    COMPARISONS,
    QUANTIFIERS,
    LogicFunction,
    Node,
    bound_names,
    fold,
    free_names,
    is_quantified,
    split,
    walk,
)
from scoring.integers import TYPES

# The globals that compiled code needs.
RUNTIME: Mapping[str, Any] = {
    **vars(operations),
    "gcd": math.gcd,
    "recurse": recurse,
    "fuel": None,
    "__name__": "compiled",
}

# Python's parser allows 200 open brackets, so a deeper part becomes a function of its own.
_DEEPEST = 30
# A remembered value keeps its arrays alive, so that of long ones is not kept.
_LONGEST_REMEMBERED = 300

_FORMS = {
    **{op: f"({{}} {op} {{}})" for op in (*COMPARISONS, "+", "-", "&", "|")},
    "true": "True",
    "false": "False",
    "neg": "(-{})",
    "~": "(-{} - 1)",
    "xor": "({} ^ {})",
    "*": "sized({} * {})",
    "/": "divide({}, {})",
    "%": "remainder({}, {})",
    "**": "power({}, {})",
    "<<": "shift_left({}, {})",
    ">>": "shift_right({}, {})",
    "abs": "abs({})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "gcd": "gcd({}, {})",
    "fact": "factorial({})",
    "pow2": "is_power_of_two({})",
    "index": "element({}, {})",
    "len": "len({})",
    "sum": "total({}, {}, {})",
    "count": "occurrences({}, {}, {}, {})",
    "strlen": "string_length({}, {})",
    "!": "(not {})",
    "&&": "(True if {} and {} else False)",
    "||": "(True if {} or {} else False)",
    "==>": "(True if not {} or {} else False)",
    "<==>": "((not {}) == (not {}))",
    "?:": "({1} if {0} else {2})",
    "defined": "(attempt(lambda: {}) is not None)",
}


class _Code(NamedTuple):
    text: str
    depth: int
    uses: frozenset[str]


def python_source(
    root: Node,
    names: Mapping[str, str],
    definitions: list[str],
    may_be_missing: frozenset[str] = frozenset(),
    calls: Mapping[Node, str] | None = None,
) -> str:
    """A Python expression for the tree, given an identifier for each of its variables.

    Deep parts are appended to `definitions`, to be run at module level. The expression may raise `NoValue` or
    `TooLarge`, and gives a `bool` for a condition. Sums are not checked against the size limit, since one adds a bit
    at most: a caller that feeds results back in must check. `calls` has expressions to use for some of the quantifiers.
    """
    quantified = {node.name: f"k{place}_" for place, node in enumerate(walk(root)) if node.op in BINDERS}

    def combine(node: Node, args: Sequence[_Code]) -> _Code:
        uses = frozenset[str]().union(*(arg.uses for arg in args))
        texts = [arg.text for arg in args]
        if node.op == "int":
            text = f"({node.number:#x})"
        elif node.op == "var":
            text = quantified.get(node.name) or names[node.name]
            uses = frozenset([text])
            text = f"present({text})" if node.name in may_be_missing else text
        elif node.op in ("cast", "fit"):
            text = _conversion(node, texts[0])
        elif node.op in BINDERS:
            body = f"lambda {quantified[node.name]}, fuel: {texts[-1]}"
            if node.op in QUANTIFIERS:
                lows, highs = (
                    "".join(f"attempt(lambda: {fold(each, combine).text}), " for each in side) for side in bounds(node)
                )
                text = f"quantify({node.op == 'forall'}, {body}, ({lows}), ({highs}), {node.size}, fuel)"
            else:
                text = f"add_up({body}, {texts[0]}, {texts[1]}, {node.size}, fuel)"
            text, uses = (calls or {}).get(node, text), uses - {quantified[node.name]} | {"fuel"}
        elif node.op == "call":
            body, cost = _body_source(node.function, definitions), (node.function.body or node).size
            text, uses = f"recurse({', '.join([body, str(cost), 'fuel', *texts])})", uses | {"fuel"}
        elif node.op == "again":
            text, uses = f"again({', '.join(texts)})", uses | {"again"}
        else:
            text = _FORMS[node.op].format(*texts)
        depth = 1 + max((arg.depth for arg in args), default=0)
        if depth < _DEEPEST:
            return _Code(text, depth, uses)
        call = f"part{len(definitions)}_({', '.join(sorted(uses))})"
        definitions.append(f"def {call}: return {text}")
        return _Code(call, 1, uses)

    return fold(root, combine).text


def _body_source(function: LogicFunction, definitions: list[str]) -> str:
    """The name of a Python function for its body, which is added to the definitions."""
    if function.body is None:
        return "None"
    name, names = f"logic{function.digest}_", {each: f"p{place}" for place, each in enumerate(function.formals)}
    opening = f"def {name}({', '.join(['again', 'fuel', *names.values()])}):"
    if not any(each.startswith(opening) for each in definitions):
        definitions.append(f"{opening} return {python_source(function.body, names, definitions)}")
    return name


@lru_cache(maxsize=64)
def compiled_body(function: LogicFunction) -> Callable[..., int]:
    lines: list[str] = []
    name = _body_source(function, lines)
    return _defined([*lines, f"evaluate = {name}"])


def _conversion(node: Node, value: str) -> str:
    to = TYPES[node.name]
    if node.op == "fit":
        return f"fit({value}, {to.low}, {to.high})"
    if to.bits == 1:
        return f"({value} != 0)"
    mask = to.high - to.low
    return f"(({value} + {-to.low} & {mask}) - {-to.low})" if to.signed else f"({value} & {mask})"


def _must_hold_whole(part: Node) -> bool:
    """Whether its only quantifiers are outer `forall`s, any of which sinks the assertion unless it is true."""
    while part.op == "forall":
        part = part.args[0]
    return not is_quantified(part)


class _Nested:
    """A quantifier or a sum with another inside, which takes a time that is at least quadratic.

    A crowd repeats the same few inside countless assertions, and all of those meet the same rows and impostors. So its
    values are remembered, each with the fuel that it took, so that no result depends on what came before.
    """

    def __init__(self, quantifier: Node, may_be_missing: frozenset[str]) -> None:
        names = {name: f"v{place}" for place, name in enumerate(sorted(free_names(quantifier)))}
        lines: list[str] = []
        text = python_source(quantifier, names, lines, may_be_missing)
        self.evaluate = _defined([*lines, f"def evaluate({', '.join(['fuel', *names.values()])}): return {text}"])

    def __call__(self, fuel: operations.Fuel, *values: Value) -> object:
        # The arrays of a run that is under way are lists, which may yet change.
        if any(isinstance(x, list) or (isinstance(x, tuple) and len(x) > _LONGEST_REMEMBERED) for x in values):
            return self.evaluate(fuel, *values)
        value, burnt = _remembered(self, *values)
        fuel.burn(burnt)
        return operations.present(value)


_nested = lru_cache(maxsize=256)(_Nested)


@lru_cache(maxsize=20_000)
def _remembered(nested: _Nested, *values: Value) -> tuple[int | None, int]:
    fuel = operations.Fuel()
    full = fuel.nodes
    return operations.attempt(lambda: nested.evaluate(fuel, *values)), full - fuel.nodes


def _outermost_nested(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.op not in BINDERS:
            stack += node.args
        elif bound_names(node.args[-1]):
            yield node


def _defined(lines: Sequence[str], **extra: Any) -> Callable[..., Any]:
    space = {**RUNTIME, **extra}
    exec("\n".join(lines), space)
    return space["evaluate"]


def _compile(root: Node, scope: Scope, result: str, without_value: bool | None) -> Callable[[State], Any]:
    used = sorted(free_names(root))
    names = {name: f"v{scope.positions[name]}" for name in used}
    nested = list(_outermost_nested(root))
    calls = {
        node: f"nested[{place}](fuel, {', '.join(names[name] for name in sorted(free_names(node)))})"
        for place, node in enumerate(nested)
    }
    lines: list[str] = []
    may_be_missing = frozenset(name for name in used if scope.column(name).may_be_missing)
    text = python_source(root, names, lines, may_be_missing, calls)
    lines.append("def evaluate(state):")
    lines += [f" {names[name]} = state[{scope.positions[name]}]" for name in used]
    if "fuel" in text:
        lines.append(" fuel = Fuel()")
    lines += [f" try: return {result.format(text)}", f" except NoValue: return {without_value}"]
    if without_value is False and all(map(_must_hold_whole, split(root))):
        lines.append(" except NotTrue: return False")
    # Thousands of nested quantifiers exhaust Python's stack, which is a size limit like any other.
    lines.append(" except (TooLarge, RecursionError): return None")
    return _defined(lines, nested=[_nested(each, may_be_missing & free_names(each)) for each in nested])


@lru_cache(maxsize=2_048)
def checker(formula: Node, scope: Scope) -> Callable[[State], bool | None]:
    """Whether the formula holds on a state: False where it has no value, and None where that is past a limit."""
    return _compile(formula, scope, "True if {} else False", False)


@lru_cache(maxsize=256)
def evaluator(term: Node, scope: Scope) -> Callable[[State], int | None]:
    """A number's value on a state, or None where it has none or is past a limit."""
    return _compile(term, scope, "int({})", None)
