"""The engine's JSON, arranged as the desk's tables."""

from collections import defaultdict

from games.models import LevelData, Submission
from scoring.judging.moves import Json
from scoring.programs.form import listed_lines
from scoring.programs.options import DEFAULTS, ReadOptions

# What a row's `iteration` counts.
COUNTED = {"loop": "pass", "entry": "depth", "exit": "return"}


def _kind(loop: Json) -> str:
    """What an earlier release stored has only loops."""
    return loop.get("kind", "loop")


def _name(loop: Json) -> str:
    return f"loop {loop['number']}" if _kind(loop) == "loop" else f"{loop['name']}, point {loop['number']}"


def point_kind(data: LevelData, number: int) -> str:
    return next((_kind(each) for each in data.loops if each["number"] == number), "loop")


def point_name(data: LevelData, number: int) -> str:
    return next((_name(each) for each in data.loops if each["number"] == number), f"loop {number}")


def arguments(data: LevelData, view: Json) -> list[tuple[str, str]]:
    """Each measure or divergence as a player would write it, and who found it."""
    prefixes = {each["number"]: each.get("function") or each["number"] for each in data.loops}
    settled = ((each["number"], each.get("termination") or {}) for each in view.get("loops", ()))
    found = [(number, each["text"], "a player") for number, each in settled if each.get("player")]
    found += [(each["loop"], each["text"], each["detector"]) for each in data.arguments]
    return [(f"{prefixes.get(number, number)}: {text}", finder) for number, text, finder in found]


def flags(options: ReadOptions, headers: list[str]) -> list[tuple[str, str]]:
    """Where the reading of a level's C differs from the usual."""
    shown = {
        "Headers": ", ".join(each for each in headers if each != options.contracts),
        "Contracts": options.contracts,
        "Defines": " ".join(options.defines),
        "Modular": ", ".join(options.modular),
        "Data model": options.data_model != DEFAULTS.data_model and options.data_model,
        "Annotations": options.without_annotations and "left out",
        "Lemmas": options.trust_lemmas and "trusted",
    }
    return [(name, value) for name, value in shown.items() if value]


def source_lines(data: LevelData) -> list[Json]:
    marks: dict[int, list[str]] = defaultdict(list)
    for loop in data.loops:
        marks[loop["line"]].append(f"{_kind(loop)} {loop['number']}")
    for line in {part["line"] for part in data.goal_parts}:
        marks[line].append("goal")
    shown: list[Json] = []
    for line, (header, number, text) in enumerate(listed_lines(data.source.rstrip()), 1):
        # Code that is not reached leaves blank lines, of which one is enough.
        if text.strip() or (shown and shown[-1]["text"]):
            place = {"line": line, "number": number or "", "name": f"{number} of {header}" if header else number}
            shown.append(place | {"text": text.rstrip(), "mark": ", ".join(marks[line])})
    return shown


def rows(loop: Json) -> Json:
    columns = [*loop["columns"], *loop["earlier_columns"]]
    shown = [row | {"cells": [row["values"].get(name, "") for name in columns]} for row in loop["rows"]]
    # A table's point has a name of its own.
    name = "" if loop["name"] in _name(loop) else loop["name"]
    return {"point": _name(loop), "name": name, "counted": COUNTED[_kind(loop)], "columns": columns, "rows": shown}


def facts(data: LevelData, loop: int) -> dict[str, list[Json]]:
    by_detector = defaultdict(list)
    for fact in data.facts:
        if fact["loop"] == loop:
            by_detector[fact["detector"]].append(fact)
    return dict(by_detector)


def states(counterexample: Json | None, kind: str, point: str) -> Json | None:
    """A counterexample's states side by side, with a row for each variable."""
    headings = {"state": "value", "before": "holds here", "after": "fails here"}
    if kind in (Submission.Kind.DECREASES, Submission.Kind.DIVERGES):
        before, after = ("before the pass", "after it") if point == "loop" else ("at a call", "at the call within it")
        headings = {"state": before, "before": before, "after": after}
    elif point != "loop":
        headings["before"] = "on the way"
    shown = {heading: state for key, heading in headings.items() if (state := (counterexample or {}).get(key))}
    names = dict.fromkeys(name for state in shown.values() for name in state)
    table = [(name, [state.get(name, "") for state in shown.values()]) for name in names]
    return {"headings": list(shown), "rows": table} if table else None
