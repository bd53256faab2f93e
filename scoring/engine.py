"""The engine as the service sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import scoring
from scoring import progress
from scoring.assertions.fitting import read
from scoring.assertions.scope import Scope
from scoring.assertions.statements import read_statement
from scoring.assertions.tree import Node
from scoring.errors import Refusal, SolverUnavailable
from scoring.judging.display import goal_parts, shown_facts, shown_loops
from scoring.judging.game import Game
from scoring.judging.joining import join_players
from scoring.judging.preview import Previewer
from scoring.judging.puzzle.difficulty import difficulty
from scoring.judging.puzzle.dropped import why_dropped
from scoring.judging.puzzle.fingerprints import fingerprint, program_fingerprint
from scoring.judging.puzzle.preparation import add_facts, ask_termination, prepare, reweigh
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.reproving import Reproved, redetect, reprove_game, reprove_puzzle
from scoring.judging.storage import (
    dump_level,
    dump_previewer,
    dump_puzzle,
    load_level,
    load_previewer,
    load_puzzle,
    load_reading,
)
from scoring.judging.termination.showing import shown_arguments
from scoring.level import SampledLevel
from scoring.programs.c.front_end import headers_read, read_outline, read_program
from scoring.programs.c.includes import Opener, among, on_disk, read_c
from scoring.programs.form import Program
from scoring.programs.frama_c.export import export_acsl
from scoring.programs.options import DEFAULTS, ReadOptions
from scoring.programs.runs.sampling import sample_level
from scoring.solver import process
from scoring.tables.files import TABLE_SUFFIXES, files_read, read_tables

__all__ = [
    "LEVEL_SUFFIXES",
    "Game",
    "Opener",
    "Previewer",
    "Puzzle",
    "Reproved",
    "SampledLevel",
    "SolverUnavailable",
    "add_facts",
    "ask_termination",
    "difficulty",
    "dump_level",
    "dump_previewer",
    "dump_puzzle",
    "export_proof",
    "files_read",
    "fingerprint",
    "functions_with_loops",
    "goal_parts",
    "headers_of",
    "is_program",
    "join_players",
    "load_level",
    "load_levels",
    "load_previewer",
    "load_program",
    "load_puzzle",
    "load_reading",
    "opened",
    "prepare",
    "program_fingerprint",
    "proof_in",
    "read_outline",
    "redetect",
    "reprove_game",
    "reprove_puzzle",
    "reweigh",
    "sample_level",
    "shown_arguments",
    "shown_facts",
    "shown_loops",
    "versions",
    "why_dropped",
]

PROGRAM_SUFFIXES = (".c", ".i")
LEVEL_SUFFIXES = (*PROGRAM_SUFFIXES, *TABLE_SUFFIXES)
# The only files that a C file may include, by their paths from its folder. With None, they are read from the disk.
Headers = Mapping[str, str] | None


def load_program(path: Path, options: ReadOptions = DEFAULTS, headers: Headers = None, **changes: Any) -> Program:
    """`changes` are single options, as in `integers="wrap"`."""
    return read_program(*opened(path, replace(options, **changes), headers))


def load_levels(
    path: Path, options: ReadOptions = DEFAULTS, headers: Headers = None, **changes: Any
) -> list[SampledLevel]:
    """The levels in a file, with their rows: one for a C file or a table, and one a function for a Daikon trace."""
    if is_program(path):
        progress.report("sampling its runs")
        return [sample_level(load_program(path, options, headers, **changes), path.stem)]
    return read_tables(path)


def is_program(path: PurePath) -> bool:
    return path.suffix.lower() in PROGRAM_SUFFIXES


def functions_with_loops(path: Path, options: ReadOptions = DEFAULTS, headers: Headers = None) -> list[str]:
    """Those that the C file itself defines, in its order."""
    return read_outline(*opened(path, options, headers))


def headers_of(path: Path, options: ReadOptions, headers: Headers = None) -> tuple[ReadOptions, dict[str, str]]:
    """The options and the headers with which the file reads the same anywhere."""
    source, file, options, opener = opened(path, options, headers)
    return options, headers_read(source, file, options, opener)


def opened(path: Path, options: ReadOptions, headers: Headers = None) -> tuple[str, str, ReadOptions, Opener]:
    """A C file as the front end takes it: its text, its name, the options from its folder, and its headers."""
    if not is_program(path):
        raise Refusal("this needs a C file, whose name ends in .c", path.name)
    options, opener = on_disk(path, options) if headers is None else (options, among(headers))
    return read_c(path), path.name, options, opener


def export_proof(
    level: SampledLevel,
    invariants: Mapping[int, Sequence[str]],
    credits: Sequence[str],
    measures: Mapping[int, str] | None = None,
    name: str = "",
) -> str:
    """The level's source with the invariants and the measures added as ACSL. `name` is what it will be saved as."""
    if level.unreadable or level.program is None:
        raise Refusal(level.unreadable or "a table has no code to annotate", level.name)
    formulas, parts = proof_in(level.program.scopes, invariants, measures or {})
    return export_acsl(level.program, formulas, credits, name=name, measures=parts)


def proof_in(
    scopes: Mapping[int, Scope], invariants: Mapping[int, Sequence[str]], measures: Mapping[int, str]
) -> tuple[dict[int, list[Node]], dict[int, Sequence[Node]]]:
    """A stored proof's invariants, and the parts of its measures. JSON has made text of the loops' numbers."""
    formulas = {
        int(loop): [read(text, scopes[int(loop)], limited=False) for text in texts]
        for loop, texts in invariants.items()
    }
    return formulas, {int(x): read_statement(text, scopes[int(x)], limited=False).parts for x, text in measures.items()}


def versions() -> dict[str, str]:
    return {"engine": scoring.VERSION, "z3": process.version()}
