"""One function's tables: their columns, and the text that fills them."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import PurePath

from clang.cindex import Cursor, CursorKind

from scoring.graphs import reachable
from scoring.survey.instrumenting.cursors import Sort, Words, sort_of
from scoring.survey.instrumenting.events import ROW, Event, Put, Stop
from scoring.survey.instrumenting.places import SCALARS, ReadableSpot, scalars_in, variable_spot
from scoring.survey.instrumenting.safety import ALWAYS, Exposure, Foresight, known_at_stops
from scoring.survey.instrumenting.statements import FunctionEvents
from scoring.tables.recorded import LISTING_SUFFIX, table_name

# The recorder's buffer is sized for this.
MOST_COLUMNS = 64


@dataclass(frozen=True)
class CellReading:
    """How a cell is got, in C."""

    sort: Sort
    text: str
    when: str = ALWAYS

    def arguments(self) -> str:
        value = f"(lw_value){'(__UINTPTR_TYPE__)' * (self.sort == 'pointer')}({self.text})"
        return f"1, {value}" if self.when == ALWAYS else f"{self.when}, {self.when} ? {value} : 0"


class FunctionRecording:
    def __init__(self, function: Cursor, body: Cursor, text: bytes, *, threaded: bool) -> None:
        self._function, self._body, self._text = function, body, text
        self._events = events = FunctionEvents(function, body, Words(function, text))
        self.unreached = sorted(set(events.unreached))
        self._exposure = Exposure(frozenset(events.expressions.escaped), self._fleeting(), threaded)
        parameters = [spot for each in events.parameters if (spot := variable_spot(each)).sort in SCALARS and spot.text]
        statics = events.expressions.statics.values()
        self._globals = {each.canonical.hash for each in statics if each.lexical_parent != function}
        # What another file defines may be a weak symbol, with nothing behind it.
        defined = [each for each in statics if not threaded and each.storage_class.name != "EXTERN"]
        always = [spot for each in defined for spot in scalars_in(variable_spot(each), each)]
        known = known_at_stops(events.entry, [*parameters, *always], self._exposure)
        changing = self._assigned() | events.expressions.escaped
        self._originals = [each for each in parameters if each.variable in changing and each.sort != "pointer"]
        stops = sorted(known, key=lambda each: each.edits[0])
        self._readings = {stop: self._readings_at(stop, known[stop]) for stop in stops}

        # By point: its stops, and the sort of each of its columns.
        self._points: dict[str, tuple[list[Stop], dict[str, Sort]]] = {}
        loops = [each for each in stops if each.point == "loop"]
        groups = {f"loop{number}": [stop] for number, stop in enumerate(loops, 1)}
        groups |= {point: [each for each in stops if each.point == point] for point in ("entry", "exit")}
        for point, group in groups.items():
            columns = {name: each.sort for stop in group for name, each in self._readings[stop].items()}
            if columns:
                self._points[point] = group, dict(list(columns.items())[:MOST_COLUMNS])

    @property
    def points(self) -> dict[str, list[str]]:
        """The columns of each."""
        return {point: list(columns) for point, (_, columns) in self._points.items()}

    def _fleeting(self) -> frozenset[int]:
        lasting = {each.canonical.hash for each in self._events.outermost}
        found = set()
        for each in self._body.walk_preorder():
            if each.kind == CursorKind.COMPOUND_LITERAL_EXPR:
                found.add(each.hash)
            elif each.kind == CursorKind.VAR_DECL:
                may_clean_up = any(part.kind.is_attribute() for part in each.get_children())
                if may_clean_up or each.canonical.hash in self._events.expressions.escaped:
                    found.add(each.canonical.hash)
        return frozenset(found - lasting)

    def _assigned(self) -> set[int]:
        seen: set[Event] = reachable([self._events.entry], lambda event: event.successors)
        return {each.spot.variable for each in seen if isinstance(each, Put) and each.spot and not each.spot.parent}

    def _readings_at(self, stop: Stop, known: frozenset[ReadableSpot]) -> dict[str, CellReading]:
        def is_visible(spot: ReadableSpot) -> bool:
            name = spot.root.text
            return stop.names[name] == spot.variable if name in stop.names else spot.variable in self._globals

        when = Foresight(self._exposure, is_visible).reads(stop) | dict.fromkeys(filter(is_visible, known), ALWAYS)
        if stop.point == "exit":
            lasting = self._globals | {each.canonical.hash for each in self._events.outermost}
            when = {spot: condition for spot, condition in when.items() if spot.variable in lasting}
        places = {variable: place for place, variable in enumerate(stop.names.values())}
        readings = {
            spot.text: CellReading(spot.sort, spot.text, when[spot])
            for spot in sorted(when, key=lambda each: (places.get(each.variable, len(places)), each.text))
            if not spot.root.text.startswith("__") and spot.root.text not in ("stdin", "stdout", "stderr")
        }
        if stop.has_result and (sort := sort_of(self._function.result_type)) in SCALARS:
            readings["return"] = CellReading(sort, "lw_result")
        if stop.point != "entry":
            readings |= {
                f"orig({each.text})": CellReading(each.sort, f"lw_orig_{each.text}") for each in self._originals
            }
        return readings

    def written(self, file: PurePath) -> tuple[str, list[tuple[int, int, str]]]:
        """The definitions of its tables, and the edits to its text."""
        name, extent = self._function.spelling, self._function.extent
        source = self._text[extent.start.offset : extent.end.offset].decode(errors="replace")
        lines = {point: stops[0].line - extent.start.line + 1 for point, (stops, _) in self._points.items()}
        listing = json.dumps({"file": file.as_posix(), "function": name, "source": source, "lines": lines})
        # Tables of another file's function of this name, or of an earlier text of this one, are kept apart.
        mark = hashlib.sha256((listing + repr(self.points)).encode()).hexdigest()[:8]
        stem = re.sub(r"[^\w.-]", "_", f"{file.stem[:60].lstrip('.')}.{name[:100]}.{mark}", flags=re.ASCII)
        definitions = [f"__extension__ static const char lw_listing_{name}[] = {c_string(listing)};"]
        calls: dict[Stop, str] = {}
        for point, (stops, columns) in self._points.items():
            table = f"lw_{point}_{name}"
            header, kinds = ",".join(columns) + "\n", "".join(sort[0] for sort in columns.values())
            texts = ", ".join(map(c_string, (table_name(stem, point), header, kinds, stem + LISTING_SUFFIX)))
            definitions.append(f"__extension__ static struct lw_table {table} = {{{texts}, lw_listing_{name}, 0}};")
            for stop in stops:
                readings = self._readings[stop]
                cells = ", ".join(
                    readings[each].arguments() if each in readings else "0, (lw_value)0" for each in columns
                )
                calls[stop] = f"(void)(lw_wanted(&{table}) && lw_row(&{table}, {cells}))"

        opening, closing = self._body.extent.start.offset + 1, self._body.extent.end.offset - 1
        kept = "".join(
            f" __attribute__((unused)) const lw_value lw_orig_{each.text} = (lw_value){each.text};"
            for each in self._originals
        )
        calls.setdefault(self._events.entry, "(void)0")
        edits = [
            (start, end, text.replace(ROW, call)) for stop, call in calls.items() for start, end, text in stop.edits
        ]
        return "\n".join(definitions) + "\n", [(opening, opening, kept), *edits, (closing, closing + 1, "}}")]


def c_string(text: str) -> str:
    """A question mark is escaped too, since it may start a trigraph."""
    plain = (chr(each) if 32 <= each < 127 and chr(each) not in '"\\?' else f"\\{each:03o}" for each in text.encode())
    return f'"{"".join(plain)}"'
