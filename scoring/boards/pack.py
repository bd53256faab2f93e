"""The boards that come with the game: a TOML file of lessons and seeds."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from scoring.boards.formats.source import BoardSource
from scoring.boards.generating import FEWEST_VARIABLES, generated
from scoring.boards.problem import HARD, Problem, from_text
from scoring.errors import Refusal
from scoring.limits import LIMITS

Recipe = dict[str, Any]

_KEYS = {"title": str, "hint": str, "lesson": int, "brushes": list, "start": str}
_KEYS |= {"variables": int, "seed": int, "places": dict, "clauses": list}


def read_recipes(path: Path) -> dict[str, Recipe]:
    """By slug. Nothing is generated yet. Raises Refusal."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot be read: {error}", str(path)) from None
    for slug, table in tables.items():
        if fault := _fault(table):
            raise Refusal(f"[{slug}] {fault}", str(path))
    return tables


def _fault(table: Any) -> str | None:
    if not isinstance(table, dict) or "title" not in table:
        return "needs a title"
    for key, value in table.items():
        if key not in _KEYS:
            return f'has the unknown key "{key}"; the keys are {", ".join(_KEYS)}'
        if type(value) is not _KEYS[key]:
            return f"{key} must be of type {_KEYS[key].__name__}"
    if table.keys() >= {"variables", "seed"}:
        if not (FEWEST_VARIABLES <= table["variables"] <= most_generated() and 0 <= table["seed"] < 2**32):
            return f"variables runs from {FEWEST_VARIABLES} to {most_generated()}, and seed from 0 to 2^32 - 1"
        return None
    try:
        source = source_of(table)
        from_text(table.get("start", "0" * len(source.names)), len(source.names))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        return f"needs `variables` and `seed`, or `places` and `clauses` as docs/boards.md shows them: {error}"
    return None


def most_generated() -> int:
    """A generated board has five clauses to a variable."""
    return LIMITS.board_clauses // 5


def source_of(recipe: Recipe) -> BoardSource:
    if "seed" in recipe:
        return generated(recipe["variables"], recipe["seed"])
    number = {name: place for place, name in enumerate(recipe["places"], 1)}
    clauses = [
        (
            [-number[word[1:]] if word[0] == "-" else number[word] for word in wanted.split()],
            HARD if weight == "hard" else abs(int(weight)),
        )
        for wanted, weight, _ in recipe["clauses"]
    ]
    return BoardSource(
        "dimacs",
        Problem.of(len(number), clauses),
        names=list(number),
        labels=[str(label) for _, _, label in recipe["clauses"]],
        layout=np.array([[float(x), float(y)] for x, y in recipe["places"].values()]),
    )
