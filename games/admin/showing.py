"""The engine's JSON, arranged as the desk's tables."""

from collections import defaultdict

from games.models import LevelData, Submission
from scoring.judging.moves import Json
from scoring.programs.form import listed_lines


def source_lines(data: LevelData) -> list[Json]:
    marks = {part["line"]: "goal" for part in data.goal_parts}
    marks |= {loop["line"]: f"loop {loop['number']}" for loop in data.loops}
    shown: list[Json] = []
    for line, (header, number, text) in enumerate(listed_lines(data.source.rstrip()), 1):
        # Code that is not reached leaves blank lines, of which one is enough.
        if text.strip() or (shown and shown[-1]["text"]):
            place = {"line": line, "number": number or "", "name": f"{number} of {header}" if header else number}
            shown.append(place | {"text": text.rstrip(), "mark": marks.get(line, "")})
    return shown


def rows(loop: Json) -> Json:
    columns = [*loop["columns"], *loop["earlier_columns"]]
    shown = [row | {"cells": [row["values"].get(name, "") for name in columns]} for row in loop["rows"]]
    name = "" if loop["name"] == f"loop {loop['number']}" else loop["name"]
    return {"number": loop["number"], "name": name, "columns": columns, "rows": shown}


def facts(data: LevelData, loop: int) -> dict[str, list[Json]]:
    by_detector = defaultdict(list)
    for fact in data.facts:
        if fact["loop"] == loop:
            by_detector[fact["detector"]].append(fact)
    return dict(by_detector)


def states(counterexample: Json | None, kind: str) -> Json | None:
    """A counterexample's states side by side, with a row for each variable."""
    headings = {"state": "value", "before": "holds here", "after": "fails here"}
    if kind in (Submission.Kind.DECREASES, Submission.Kind.DIVERGES):
        headings = {"state": "before the pass", "before": "before the pass", "after": "after it"}
    shown = {heading: state for key, heading in headings.items() if (state := (counterexample or {}).get(key))}
    names = dict.fromkeys(name for state in shown.values() for name in state)
    table = [(name, [state.get(name, "") for state in shown.values()]) for name in names]
    return {"headings": list(shown), "rows": table} if table else None
