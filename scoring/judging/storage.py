"""Levels, puzzles and boards as compressed JSON.

A program is stored as its source, and lowered again when it is loaded. Formulas are stored as text. So what is stored
does not depend on the engine's inner forms.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import starmap
from typing import Any

from scoring.assertions.definitions import definitions_from, definitions_json
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.regions import region_from
from scoring.assertions.scope import Column, Scope, State, Value
from scoring.errors import Refusal
from scoring.judging.moves import Json, tuples
from scoring.judging.points.impostors import Impostor
from scoring.judging.preview import Previewer, shown_passes
from scoring.judging.puzzle.puzzle import DetectorReport, Fact, Puzzle
from scoring.judging.termination.arguments import loaded_argument, stored_argument
from scoring.level import Loop, Refutation, Row, SampledLevel
from scoring.programs.c.front_end import read_program
from scoring.programs.form import Program
from scoring.programs.options import ReadOptions, options_among
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.stamps import UNSTAMPED, Stamp
from scoring.programs.runs.repeating import repeats

# Format 2 adds the stamps of proofs, and marks imported facts. Format 3 adds how a program is read, and its headers.
FORMAT = 3


def check_format(stored: Json) -> None:
    if stored["format"] > FORMAT:
        raise Refusal(f"this was stored in format {stored['format']} by a later Loopwright; upgrade to read it")


def stored_stamp(stored: Json | None = None) -> Stamp:
    return Stamp(**stored) if stored else UNSTAMPED


class _States:
    """Loads states so that equal values are one object: most of a run's rows repeat the same arrays."""

    def __init__(self) -> None:
        self._seen: dict[Value, Value] = {}

    def __call__(self, stored: list[Any]) -> State:
        values = (tuple(each) if isinstance(each, list) else each for each in stored)
        return tuple([self._seen.setdefault(value, value) for value in values])


def _pack(content: Json) -> bytes:
    return zlib.compress(json.dumps({"format": FORMAT, **content}, separators=(",", ":")).encode(), 3)


def _unpack(packed: bytes) -> Json:
    content = json.loads(zlib.decompress(packed))
    check_format(content)
    return content


def _scope_json(scope: Scope) -> Json:
    return {
        "columns": [asdict(each) for each in scope.columns],
        "constants": dict(scope.constants),
        "place": scope.place,
        "point": [scope.point, scope.function, scope.is_recursive],
        "data_model": scope.data_model,
        "types": dict(scope.types),
        "definitions": definitions_json(scope.definitions),
        "regions": {name: asdict(each) for name, each in scope.regions.items()},
        "identities": dict(scope.identities),
    }


def _scope(stored: Json) -> Scope:
    columns = tuple(Column(**each) for each in stored["columns"])
    point, function, is_recursive = stored.get("point", ("loop", "", False))
    return Scope(
        columns,
        stored["constants"],
        stored["place"],
        point=point,
        function=function,
        is_recursive=is_recursive,
        data_model=stored.get("data_model", "LP64"),
        types=stored.get("types", {}),
        definitions=definitions_from(stored.get("definitions", ())),
        regions={name: region_from(each) for name, each in stored.get("regions", {}).items()},
        identities={name: tuple(each) for name, each in stored.get("identities", {}).items()},
    )


def _row_json(row: Row) -> tuple[Any, ...]:
    return row.state, row.run, row.iteration


def _program_json(program: Program) -> Json:
    texts = {"source": program.source, "file": program.file, "headers": dict(program.headers)}
    return {**texts, **asdict(program.options), "function": program.function}


def _level_json(level: SampledLevel) -> Json:
    program, refutation = level.program, level.refutation
    return {
        "name": level.name,
        "program": program and _program_json(program),
        "loops": [
            [each.number, each.name, each.line, _scope_json(each.scope), list(map(_row_json, each.rows)), each.shown]
            for each in level.loops
        ],
        "inputs": level.inputs,
        "refutation": refutation
        and [
            refutation.inputs,
            refutation.line,
            refutation.text,
            [(loop, _row_json(row)) for loop, row in refutation.rows],
        ],
        "notices": level.notices,
    }


def _level(stored: Json, states: _States) -> SampledLevel:
    def row(state: list[Any], run: int, iteration: int) -> Row:
        return Row(state=states(state), run=run, iteration=iteration)

    loops = tuple(
        Loop(number=number, name=name, line=line, scope=_scope(scope), rows=tuple(starmap(row, rows)), shown=shown)
        for number, name, line, scope, rows, shown in stored["loops"]
    )
    level = SampledLevel(stored["name"], loops, inputs=tuples(stored["inputs"]), notices=tuple(stored["notices"]))
    if stored["refutation"]:
        inputs, line, text, rows = stored["refutation"]
        last = tuple((loop, row(*each)) for loop, each in rows)
        level = replace(level, refutation=Refutation(inputs=tuples(inputs), line=line, text=text, rows=last))
    return _with_program(level, stored["program"]) if stored["program"] else level


def _with_program(level: SampledLevel, stored: Json) -> SampledLevel:
    """The level with its C read again. A correction to that reading can leave it `unreadable`."""

    def names(scopes: Mapping[int, Scope]) -> dict[int, list[tuple[str, str]]]:
        return {number: [(each.name, each.kind) for each in scope.columns] for number, scope in scopes.items()}

    try:
        options, opener = options_among({"strings": False, **stored}), stored.get("headers", {}).get
        program = read_program(source=stored["source"], file=stored["file"], options=options, opener=opener)
    except Refusal as refusal:
        return replace(level, unreadable=f"its C is now refused ({refusal}). Correct the file and import it again.")
    if names(program.scopes) != names(level.scopes):
        return replace(level, unreadable="its C now has other loops or variables. Import it as a new level.")
    if all(loop.scope.columns == program.scopes[loop.number].columns for loop in level.loops):
        return replace(level, program=program)
    loops = tuple(replace(loop, scope=program.scopes[loop.number]) for loop in level.loops)
    level = replace(level, program=program, loops=loops)
    cause = "its C no longer gives its rows. `rescore --reprove` makes them again."
    return level if repeats(level) else replace(level, unreadable=cause)


def dump_level(level: SampledLevel) -> bytes:
    return _pack(_level_json(level))


def load_level(packed: bytes) -> SampledLevel:
    return _level(_unpack(packed), _States())


def load_reading(packed: bytes) -> tuple[ReadOptions, list[str]] | None:
    """How a dumped level's C is read, and the names of its headers. It does not read the C."""
    program = _unpack(packed)["program"]
    return (options_among(program), sorted(program.get("headers", {}))) if program else None


def dump_puzzle(puzzle: Puzzle) -> bytes:
    return _pack(
        {
            "level": _level_json(puzzle.level),
            "weights": dict(puzzle.weights),
            "facts": [
                [each.loop, each.detector, each.text, each.proved, each.needs_proof, each.imported]
                for each in puzzle.facts
            ],
            "reports": [asdict(each) for each in puzzle.reports],
            "has_goal": puzzle.has_goal,
            "arguments": list(map(stored_argument, puzzle.arguments)),
            "stamp": asdict(puzzle.stamp),
            "proved": [[each.loop, to_c(each.formula)] for each in puzzle.proved],
            "unproved": [[each.loop, to_c(each.formula), blocker] for each, blocker in puzzle.unproved.items()],
            "impostors": [
                [loop, [(each.state, each.iteration, each.plain) for each in all_]]
                for loop, all_ in puzzle.impostors.items()
            ],
        }
    )


def load_puzzle(packed: bytes) -> Puzzle:
    stored = _unpack(packed)
    states = _States()
    level = _level(stored["level"], states)
    texts = {(loop, text) for loop, _, text, *_ in stored["facts"]}
    claims = {(loop, text): Claim(loop, read(text, level.loop(loop).scope, limited=False)) for loop, text in texts}
    return Puzzle(
        level=level,
        weights=stored["weights"],
        facts=tuple(
            # Format 1 did not tell what real Daikon printed from what `daikon` found.
            Fact(
                loop,
                name,
                claims[loop, text].formula,
                proved=proved,
                needs_proof=needs_proof,
                imported=imported[0] if imported else name == "daikon",
            )
            for loop, name, text, proved, needs_proof, *imported in stored["facts"]
        ),
        stamp=stored_stamp(stored.get("stamp")),
        reports=tuple(DetectorReport(**each) for each in stored["reports"]),
        has_goal=stored["has_goal"],
        arguments=tuple(loaded_argument(each, level.scopes) for each in stored.get("arguments", ())),
        proved=tuple(claims[loop, text] for loop, text in stored["proved"]),
        unproved={claims[loop, text]: tuples(blocker) for loop, text, blocker in stored["unproved"]},
        impostors={
            loop: tuple(Impostor(states(state), *rest) for state, *rest in all_) for loop, all_ in stored["impostors"]
        },
    )


def dump_previewer(level: SampledLevel) -> bytes:
    served = [loop for loop in level.loops if loop.rows]
    loops = [[each.number, _scope_json(each.scope), [row.state for row in each.rows[: each.shown]]] for each in served]
    if not level.asks_termination:
        return _pack({"loops": loops})
    return _pack({"loops": loops, "passes": [[each.number, shown_passes(each)] for each in served]})


def load_previewer(packed: bytes) -> Previewer:
    stored = _unpack(packed)
    loops, passes = stored["loops"], dict(stored["passes"]) if "passes" in stored else None
    return Previewer(
        {number: _scope(scope) for number, scope, _ in loops},
        {number: tuples(rows) for number, _, rows in loops},
        passes,
    )
