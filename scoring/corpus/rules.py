"""Yilmaz's test of whether a machine could find an assertion: reduce it to a shape, and look the shape up."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scoring.assertions.notation.mistakes import did_you_mean, quoted
from scoring.assertions.notation.parsing import parse
from scoring.assertions.notation.stormbound import in_stormbound_terms
from scoring.assertions.notation.stormbound_notation import CONSTRUCTORS, Skeleton, skeleton
from scoring.assertions.scope import Scope
from scoring.assertions.tree import CONDITIONS
from scoring.errors import NOT_UTF8, Refusal

BUILT_IN = ("published", "strict")
RULE_FILE_BYTES = 64 * 1024
COMPOUNDS = ("!", "&&", "||")
# What the simplest terms reduce to before any rule applies.
LEAVES = {"var": "VAR", "int": "CON", "const": "CON", "null": "Null", "error": "Error"}
OPERANDS = {
    **dict.fromkeys([*LEAVES, "true", "false"], 0),
    **dict.fromkeys(["deref", "sizeof", "field", "!"], 1),
    **dict.fromkeys(["+", "-", "*", "/", "%", "index", "==", ">", "!=", "&&", "||"], 2),
    "valid": 3,
}

# An operator, then what its operands reduced to.
Pattern = tuple[str, ...]


@dataclass(frozen=True)
class Shape:
    detectable: bool
    # The reduced shape if detectable, and otherwise the first part that no rule covers.
    shape: str


@dataclass(frozen=True)
class Rules:
    name: str
    conversions: Mapping[Pattern, str]
    detectable: frozenset[Pattern]
    compounds: str


def shape_verdict(text: str, rules: Rules, scope: Scope | None = None) -> Shape | None:
    """None where StormBound cannot say the assertion. Raises InvalidAssertion if it is in neither notation.

    With its loop's scope it is read as for its verdict, so that `2x` is a product and the text is parsed only once.
    """
    said = in_stormbound_terms(parse(text, words=scope.definitions, names=scope.names) if scope else parse(text))
    return None if said is None else shape_of(skeleton(said), rules)


def shape_of(ops: Skeleton, rules: Rules) -> Shape:
    # Each entry says whether the rules cover a subtree, and gives its shape or else the part that they miss.
    stack: list[tuple[bool, str]] = []
    for op in reversed(ops):
        if op in LEAVES:
            stack.append((True, LEAVES[op]))
            continue
        first = len(stack) - OPERANDS[op]
        stack[first:] = [_reduced(op, stack[first:][::-1], rules)]
    return Shape(*stack[0])


def _reduced(op: str, parts: Sequence[tuple[bool, str]], rules: Rules) -> tuple[bool, str]:
    if op in COMPOUNDS and rules.compounds == "none":
        return False, CONSTRUCTORS[op]
    if op in COMPOUNDS and rules.compounds == "any":
        return next((part for part in parts if part[0]), parts[0])
    pattern: Pattern = (op,)
    for covered, text in parts:
        if not covered:
            return False, text
        pattern += (text,)
    if pattern in rules.conversions:
        return True, rules.conversions[pattern]
    return op in COMPOUNDS or pattern in rules.detectable, _spelled(pattern)


def _spelled(pattern: Pattern) -> str:
    """As the thesis's tables write it."""
    op, *operands = pattern
    text = CONSTRUCTORS[op] + "".join(f"({operand})" for operand in operands)
    if op == "field":
        return f"{text}NAME"
    return text.removesuffix("(Null)") + "Null" if operands[1:] == ["Null"] else text


def load_rules(name_or_path: str) -> Rules:
    built_in = name_or_path.lower() in BUILT_IN
    name = name_or_path.lower() if built_in else name_or_path
    path = Path(__file__).with_name(f"{name}.toml") if built_in else Path(name)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(RULE_FILE_BYTES + 1)
    except FileNotFoundError:
        raise Refusal(f"no such rule file. The built-in rules are {' and '.join(BUILT_IN)}.", name) from None
    except UnicodeDecodeError:
        raise Refusal(NOT_UTF8, name) from None
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror}.", name) from None
    return read_rules(text, name)


def read_rules(text: str, name: str) -> Rules:
    if len(text) > RULE_FILE_BYTES:
        raise Refusal(f"a rule file is limited to {RULE_FILE_BYTES:,} bytes.", name)
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"this is not a rule file in TOML: {error}.", name) from None
    try:
        return _rules(settings, name)
    except ValueError as error:
        cause, culprit = error.args
        uncommented = (line.partition("#")[0] for line in text.split("\n"))
        line = next((number for number, each in enumerate(uncommented, 1) if culprit and culprit in each), None)
        raise Refusal(cause, name, line) from None


def _rules(settings: Mapping[str, object], name: str) -> Rules:
    """Raises ValueError with the cause, and the text by which to find its line."""
    known = ("compounds", "detectable", "conversions")
    for key in settings:
        if key not in known:
            raise ValueError(f"there is no setting {quoted(key)}. {did_you_mean(key, known)}".strip(), key)
    compounds, shapes, table = settings.get("compounds", "all"), settings.get("detectable"), settings.get("conversions")
    if not isinstance(compounds, str) or compounds.lower() not in ("all", "any", "none"):
        raise ValueError('"compounds" must be "all", "any" or "none".', "compounds")
    if not isinstance(shapes, list) or not all(isinstance(shape, str) for shape in shapes):
        raise ValueError('"detectable" must stand above [conversions], and list shapes in quotes.', "detectable")
    if not isinstance(table, dict):
        raise ValueError("a [conversions] section is needed, even an empty one.", "conversions")
    conversions: dict[Pattern, str] = {}
    for written, result in table.items():
        pattern = _pattern(written, [op for op in OPERANDS if op not in CONDITIONS and op not in LEAVES])
        if not isinstance(result, str) or result.upper() not in ("VAR", "CON"):
            raise ValueError(f'{quoted(written)} must convert to "VAR" or "CON".', written)
        if conversions.setdefault(pattern, result.upper()) != result.upper():
            raise ValueError(f"{quoted(written)} is converted in two ways.", written)
    formulas = [op for op in OPERANDS if op in CONDITIONS and op not in COMPOUNDS]
    return Rules(name, conversions, frozenset(_pattern(shape, formulas) for shape in shapes), compounds.lower())


def _pattern(written: str, allowed: Sequence[str]) -> Pattern:
    constructor, *words = re.findall(r"[^\s(),]+", written.lower()) or [""]
    ops = {CONSTRUCTORS[op].lower(): op for op in allowed}
    if constructor not in ops:
        choices = ", ".join(CONSTRUCTORS[op] for op in allowed)
        raise ValueError(f"{quoted(written)} must start with one of {choices}.", written)
    op, kinds = ops[constructor], {kind.lower(): kind for kind in LEAVES.values()}
    if op == "field" and words[-1:] == ["name"]:
        words.pop()
    if len(words) != OPERANDS[op] or not all(word in kinds for word in words):
        cause = f"{quoted(written)} must have {OPERANDS[op]} operands, each VAR, CON, Null or Error."
        raise ValueError(cause, written)
    return (op, *(kinds[word] for word in words))
