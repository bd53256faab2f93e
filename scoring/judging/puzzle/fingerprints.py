"""Whether two levels are the same puzzle, wherever their code stands in its file."""

import json
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from scoring.assertions.tree import Node, free_names, spelled
from scoring.level import SampledLevel
from scoring.programs.form import TEMPORARY, Allocate, Assume, Head, Instruction, Program, expressions_of

# Fields of the form that only point back into the source, or quote it.
_POINTING = {"line", "label", "text"}
_POSITIONS = {"to", "otherwise", "end"}
# Options whose whole effect is in the code.
_SPENT = {"function", "include_folders", "defines", "contracts"}
_NUMBERED = re.compile(rf"(?:{re.escape(TEMPORARY)}|')\d+")


def program_fingerprint(program: Program) -> str:
    """It covers callees, macros and headers as far as the entry uses them. It is compared, never stored."""
    options = {name: value for name, value in program.options.changed().items() if name not in _SPENT}
    idle = _idle_names(program)
    columns = {
        number: [each for each in scope.columns if _name_in(each.name) not in idle]
        for number, scope in program.scopes.items()
    }
    hints = program.own_invariants, program.own_frames, program.own_measures, program.lemmas
    parts = program.function, options, _code_without(program, idle), columns, hints
    code = json.dumps(parts, default=_plain)
    # Lowering numbers its variables through the whole file.
    numbers: dict[str, int] = {}

    def renumbered(text: str) -> str:
        return _NUMBERED.sub(lambda found: f"#{numbers.setdefault(found[0], len(numbers))}", text)

    code = renumbered(code)
    variables = sorted(
        (renumbered(name), repr(each)) for name, each in program.variables.items() if _name_in(name) not in idle
    )
    return blake2b(repr((code, variables)).encode()).hexdigest()


def _name_in(variable: str) -> str:
    """The name in the source that a variable or a column goes back to, or else its own."""
    found = None if variable.startswith(TEMPORARY) else re.match(r"(?:\\at\()?(\w+)", variable)
    return found[1] if found else variable


def _idle_names(program: Program) -> set[str]:
    """A global that only other functions use is a column here too, and must not make this function a changed one."""
    mentions = Counter(re.findall(r"\w+", program.listing))
    idle = {name for name in map(_name_in, program.variables) if name.isidentifier() and mentions[name] <= 1}
    acting = (each for each in program.code if _name_in(getattr(each, "target", "")) not in idle)
    idle -= {name for each in acting for name in _read_by(each)}
    # The temporary that holds the length of such an array goes with it.
    made = (each for each in program.code if isinstance(each, Allocate) and _name_in(each.target) in idle)
    return idle | {name for each in made for name in _read_by(each) if name.startswith(TEMPORARY)}


def _read_by(instruction: Instruction) -> set[str]:
    return {_name_in(name) for node in expressions_of(instruction) for name in free_names(node)}


def _is_idle(instruction: Instruction, idle: set[str]) -> bool:
    if isinstance(instruction, Assume):
        return bool(names := _read_by(instruction)) and names <= idle
    return _name_in(getattr(instruction, "target", "")) in idle


def _code_without(program: Program, idle: set[str]) -> list[Any]:
    kept = [at for at, each in enumerate(program.code) if not _is_idle(each, idle)]
    code = []
    for each in map(program.code.__getitem__, kept):
        changes: dict[str, Any] = {
            name: bisect_left(kept, getattr(each, name)) for name in _POSITIONS & vars(each).keys()
        }
        if isinstance(each, Head):
            changes["variables"] = [name for name in each.variables if _name_in(name) not in idle]
        code.append(replace(each, **changes))
    return code


def fingerprint(level: SampledLevel) -> str:
    """A table's is of its rows."""
    if level.unreadable:
        return ""
    if level.program:
        return program_fingerprint(level.program)
    points = [(each.name, each.scope.columns, [row.state for row in each.rows]) for each in level.loops]
    return blake2b(repr(points).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, Node):
        return spelled(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    return [type(value).__name__, {name: each for name, each in vars(value).items() if name not in _POINTING}]
