"""The audit as a table: one row an assertion, written as it is checked."""

import csv
from collections.abc import Callable, Sequence
from typing import TextIO

from scoring.assertions.notation.c_printing import to_c
from scoring.corpus.audit import side_by_side
from scoring.corpus.rules import BUILT_IN, Rules, Shape
from scoring.corpus.tally import Result
from scoring.spreadsheet import safe_cell

HEADINGS = ("place", "point", "kind", "assertion", "c", "verdict", "shape", *BUILT_IN, "logic", "repeats", "problem")
Writer = Callable[[Sequence[object]], object]


class Listing:
    """Gives each row to every one of `writers`."""

    def __init__(self, writers: Sequence[Writer], rules: Rules) -> None:
        self._writers = writers
        self._chosen = [each.name for each in side_by_side(rules)].index(rules.name)

    def add(self, result: Result) -> None:
        entry = result.entry
        row = {"place": entry.place, "point": entry.point, "kind": entry.kind, "assertion": entry.text}
        if result.tree is None or result.profile is None:
            where = f"column {result.column}: " if result.column else ""
            row |= {"verdict": "unreadable", "problem": where + result.problem}
        else:
            shapes = result.profile.shapes
            row |= {"c": to_c(result.tree), "logic": result.logic, "repeats": result.repeats}
            row |= {"verdict": _verdict(shapes[self._chosen]), "shape": shapes[self._chosen].shape}
            row |= dict(zip(BUILT_IN, map(_verdict, shapes), strict=False))
        for write in self._writers:
            write([row.get(heading) for heading in HEADINGS])


def csv_writer(file: TextIO) -> Writer:
    # Every cell is quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside a name.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(HEADINGS)
    return lambda row: writer.writerow(map(safe_cell, row))


def _verdict(shape: Shape) -> str:
    return "detectable" if shape.detectable else "not detectable"
