"""Daikon's .decls and .dtrace files: one level a function, with its entry and exit as points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scoring.errors import Refusal
from scoring.level import SampledLevel
from scoring.tables.cells import Cell, Cells, Null
from scoring.tables.daikon.declarations import (
    Declaration,
    DeclaredVariable,
    Record,
    declaration,
    header_of,
    is_heading,
    length_header,
    records,
    unescaped,
)
from scoring.tables.gathering import PointRows, check_column_count, check_row_count, table_level
from scoring.tables.lines import lines_of
from scoring.tables.names import usable_names

_NO_VALUE = frozenset({"nonsensical", "uninit", "missing"})
_ELEMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|\S+')


@dataclass
class _Sampled:
    """A point, and how its cells are taken from a sample. All of a function's exits share one."""

    point: PointRows
    variables: list[DeclaredVariable]
    entry: "_Sampled | None" = None
    # The cells of the calls that have not returned yet, by nonce. Without nonces, calls nest.
    calls: dict[str, list[tuple[Cell, ...]]] = field(default_factory=dict)


class _Trace:
    def __init__(self) -> None:
        self.declared: dict[str, Declaration] = {}
        self.functions: dict[str, dict[str, _Sampled]] = {}
        self.notices: dict[str, list[str]] = {}
        self._by_name: dict[str, tuple[_Sampled, list[str]]] = {}
        self._cells, self._count = Cells(), 0

    def read(self, path: Path) -> None:
        try:
            for record in records(lines_of(path, raw_strings=True)):
                first = record[1][0]
                if first not in self.declared and first.startswith("ppt "):
                    found = declaration(record)
                    if self.declared.setdefault(found.name, found) != found:
                        raise Refusal(f"{found.name} is declared again with other variables", line=found.line)
                elif first in self.declared or not is_heading(record):
                    self._sample(record)
        except Refusal as refusal:
            raise Refusal(refusal.cause, path.name, refusal.line) from None

    def _sample(self, record: Record) -> None:
        line, (name, *lines) = record
        if name not in self._by_name:
            if name not in self.declared:
                cause = f"{name[:60]!r} is not declared. Put the trace's .decls file beside it, under the same name."
                raise Refusal(cause, line=line)
            expected = [variable.name for variable in self.declared[name].variables if variable.constant is None]
            self._by_name[name] = self._point(name, line), expected
        sampled, expected = self._by_name[name]
        nonce = ""
        if lines[:1] == ["this_invocation_nonce"] and len(lines) > 1:
            _, nonce, *lines = lines
        if lines[::3] != expected or len(lines) % 3:
            raise Refusal(f"this sample of {name} is cut short, or lacks the variables that were declared", line=line)
        texts = {variable: text for variable, text, _ in zip(lines[::3], lines[1::3], lines[2::3], strict=True)}
        cells = tuple(self._cell(each, texts.get(each.name, each.constant), line) for each in sampled.variables)
        if sampled.entry:
            calls = sampled.entry.calls
            if nonce in calls:
                cells += calls[nonce].pop() if len(calls[nonce]) > 1 else calls.pop(nonce)[0]
            else:
                cells += (None,) * len(sampled.entry.variables)
        elif name.endswith(":::ENTER"):
            sampled.calls.setdefault(nonce, []).append(cells)
        sampled.point.add(cells, ("",) * len(cells), self._count, line)
        self._count += 1
        check_row_count(self._count, line)

    def _cell(self, variable: DeclaredVariable, text: str | None, line: int) -> Cell:
        if text is None or text in _NO_VALUE:
            return None
        if variable.why_left_out:
            return len(_ELEMENT.findall(text[1:-1])) if text.startswith("[") else None
        try:
            cell = self._cells[text]
        except Refusal as refusal:
            raise Refusal(refusal.cause, line=line) from None
        if isinstance(cell, Null):
            return 0 if variable.is_pointer else None
        if isinstance(cell, tuple if variable.is_array else int):
            return int(cell) if isinstance(cell, int) else cell
        # An array that is only partly initialised has no value as a whole.
        if variable.is_array and _NO_VALUE.intersection(text.strip("[]").split()):
            return None
        raise Refusal(f"{text[:40]!r} is not a value of {variable.name}, which is {variable.representation}", line=line)

    def _point(self, name: str, line: int) -> _Sampled:
        function, _, tag = name.partition(":::")
        tag = "EXIT" if re.fullmatch(r"EXIT\d*", tag) else tag
        points = self.functions.setdefault(function, {})
        if tag in points:
            return points[tag]
        declared = self.declared[name].variables
        kept = [variable for variable in declared if variable.is_array or not variable.why_left_out]
        check_column_count(len(kept), line)
        names = self._names(function, kept)
        pointers = [own for own, variable in zip(names, kept, strict=True) if variable.is_pointer]
        entry = None
        if tag == "EXIT" and f"{function}:::ENTER" in self.declared:
            entry = self._point(f"{function}:::ENTER", line)
            names += [f"orig({own})" for own in entry.point.headers]
            pointers += [f"orig({own})" for own in entry.point.pointers]
        point = PointRows(unescaped(f"{function}:::{tag}" if tag else function), names, line, pointers)
        point.left_out.update({unescaped(each.name): why for each in declared if (why := each.why_left_out)})
        points[tag] = _Sampled(point, kept, entry)
        return points[tag]

    def _names(self, function: str, variables: Sequence[DeclaredVariable]) -> list[str]:
        """An array takes its pointer's name, and the pointer becomes `address(a)`."""
        headers = [(length_header if each.why_left_out else header_of)(each.name) for each in variables]
        different = list(dict.fromkeys(headers))
        usable = dict(zip(different, usable_names(different), strict=True))
        self.notices.setdefault(function, []).extend(
            f"Column {header!r} is called {name} here." for header, name in usable.items() if header != name
        )
        arrays = {header for header, variable in zip(headers, variables, strict=True) if variable.is_array}
        return [
            f"address({usable[header]})" if header in arrays and not variable.is_array else usable[header]
            for header, variable in zip(headers, variables, strict=True)
        ]


def read_trace(name: str, path: Path) -> list[SampledLevel]:
    trace = _Trace()
    for declarations in declarations_beside(path, name):
        trace.read(declarations)
    trace.read(path)
    functions = [re.split(r"[.:/]", function.partition("(")[0])[-1] for function in trace.functions]
    levels, copies = [], dict.fromkeys(functions, 0)
    for short, (function, points) in zip(functions, trace.functions.items(), strict=True):
        copies[short] += 1
        title = name if short in ("", name) else f"{name}-{short}"
        order = sorted(points, key=lambda tag: (tag != "ENTER", tag == "EXIT"))
        levels.append(
            table_level(
                title if copies[short] == 1 else f"{title}-{copies[short]}",
                [points[tag].point for tag in order],
                trace.notices[function],
            )
        )
    return levels


def declarations_beside(path: Path, name: str) -> list[Path]:
    """The .decls file of the same name. A trace that declares its own points, as Chicory's do, needs none."""
    wanted = (f"{name}.decls".lower(), f"{name}.decls.gz".lower())
    return sorted(each for each in path.parent.iterdir() if each.name.lower() in wanted)[:1] if path.exists() else []
