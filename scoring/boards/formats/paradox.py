"""Paradox's level files.

`c:5 <= var:1` puts variable 1 in clause 5 and is met by type:1. `var:1 <= c:5` is met by type:0. The game scores each
clause that has a met edge, and ignores the scores of variables.
"""

import re
from typing import Any

import numpy as np

from scoring.boards.formats.documents import conflicts_of, numbered, section, shown, typed, weight_of
from scoring.boards.formats.source import BoardSource, ClauseList
from scoring.boards.problem import Bits
from scoring.errors import Refusal

_EDGE = re.compile(r"\s*(?:(c:[\w.-]+)\s*<=\s*(var:[\w.-]+)|(var:[\w.-]+)\s*<=\s*(c:[\w.-]+))\s*")
# The game's, for a level with no "scoring".
_WEIGHT = 100


def is_paradox(constraints: list[tuple[Any, int]]) -> bool:
    return any(isinstance(each, str) and re.search(r"\bc:", each) for each, _ in constraints)


def read_paradox(document: dict[str, Any], constraints: list[tuple[Any, int]]) -> BoardSource:
    edges: dict[str, list[tuple[str, int, int]]] = {}
    for constraint, line in constraints:
        edge = _EDGE.fullmatch(constraint) if isinstance(constraint, str) else None
        if edge is None:
            raise Refusal(f'{shown(constraint)} is neither "c:N <= var:N" nor "var:N <= c:N"', line=line)
        edges.setdefault(edge[1] or edge[4], []).append((edge[2] or edge[3], 1 if edge[1] else -1, line))
    listed = [name for name in section(document, "variables") if name.startswith("var:")]
    number = numbered([*listed, *(name for each in edges.values() for name, _, _ in each)])
    weight, clauses = weight_of(section(document, "scoring").get("constraints", _WEIGHT)), ClauseList()
    for each in edges.values():
        clauses.add([sign * number[name] for name, sign, _ in each], weight, each[0][2])
    title = document.get("display_name")
    return BoardSource(
        "paradox",
        clauses.problem(len(number)),
        clauses.lines(),
        names=list(number),
        labels=list(edges),
        title=title if isinstance(title, str) else "",
        header={key: document[key] for key in ("id", "qid") if key in document},
    )


def read_layout(document: Any, source: BoardSource) -> np.ndarray | None:
    """The places in a level's Layout file, if it has them all."""
    try:
        places = [document["layout"]["vars"][name.replace(":", "_")] for name in source.names]
        layout = np.array([[float(place["x"]), float(place["y"])] for place in places])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return layout if (np.abs(layout) < 1e9).all() else None


def solution_of_paradox(source: BoardSource, values: Bits) -> dict[str, Any]:
    """The game's Assignments file."""
    return {**source.header, "assignments": typed(source, values), "conflicts": conflicts_of(source, values)}
