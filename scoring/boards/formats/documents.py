"""What the two JSON formats share: a list of constraints with their lines, named variables, and two types."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from scoring.boards.formats.source import MOST_WEIGHT, BoardSource
from scoring.boards.problem import Bits
from scoring.errors import Refusal

TYPES = ("type:0", "type:1")

_BETWEEN = re.compile(r"[\s,:]*")


def read_document(text: str) -> tuple[dict[str, Any], list[tuple[Any, int]]]:
    """The object, and each of its constraints with its line."""
    document = parsed(text)
    if not isinstance(document, dict) or not isinstance(document.get("constraints"), list):
        raise Refusal('this has no list of "constraints", as a Paradox level or a file of type constraints has', line=1)
    return document, list(zip(document["constraints"], _constraint_lines(text), strict=True))


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Refusal(f"this is not JSON: {error.msg}", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise Refusal("this JSON is nested too deeply, or has too long a number") from None


def _constraint_lines(text: str) -> list[int]:
    """`json` keeps no positions, so the text, which is known to parse, is walked again."""
    decode = json.JSONDecoder().raw_decode

    def past_gap(place: int) -> int:
        gap = _BETWEEN.match(text, place)
        return gap.end() if gap else place

    def lines_of_items(place: int) -> Iterator[int]:
        line, counted = 1, 0
        while text[place := past_gap(place)] != "]":
            line, counted = line + text.count("\n", counted, place), place
            yield line
            place = decode(text, place)[1]

    lines, place = [], text.index("{") + 1
    while text[place := past_gap(place)] != "}":
        key, place = decode(text, place)
        if text[place := past_gap(place)] == "[" and key == "constraints":
            lines = list(lines_of_items(place + 1))
        place = decode(text, place)[1]
    return lines


def section(document: dict[str, Any], key: str) -> dict[str, Any]:
    found = document.get(key) or {}
    if not isinstance(found, dict):
        raise Refusal(f'"{key}" must be an object')
    return found


def weight_of(value: Any, line: int | None = None) -> int:
    if type(value) not in (int, float) or not 0 <= value <= MOST_WEIGHT or value != int(value):
        raise Refusal(f"a weight or a score is a whole number, 0 or more, and this one is {shown(value)}", line=line)
    return int(value)


def shown(value: Any) -> str:
    return json.dumps(value)[:80]


def numbered(names: Iterable[str]) -> dict[str, int]:
    """From 1, in the order of their ids: var:9 comes before var:10."""
    return {name: number for number, name in enumerate(sorted(set(names), key=lambda each: (len(each), each)), 1)}


def conflicts_of(source: BoardSource, values: Bits) -> list[dict[str, Any]]:
    broken = source.problem.broken(values).tolist()
    return [
        {
            "constraint": source.labels[each],
            "line": int(source.lines[each]),
            "weight": int(source.problem.weights[each]),
        }
        for each in broken
    ]


def typed(source: BoardSource, values: Bits) -> dict[str, dict[str, str]]:
    pairs = zip(source.names, values.tolist(), strict=True)
    return {name: {"type_value": TYPES[value]} for name, value in pairs if name.startswith("var:")}
