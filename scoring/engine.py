"""The engine as the service sees it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import scoring
from scoring import progress
from scoring.assertions.fitting import read
from scoring.assertions.statements import read_statement
from scoring.errors import Refusal, SolverUnavailable, reading
from scoring.judging.display import goal_parts, shown_facts, shown_loops
from scoring.judging.game import Game
from scoring.judging.joining import join_players
from scoring.judging.preview import Previewer
from scoring.judging.puzzle.dropped import why_dropped
from scoring.judging.puzzle.preparation import add_facts, ask_termination, prepare, reweigh
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.reproving import Reproved, redetect, reprove_game, reprove_puzzle
from scoring.judging.storage import dump_level, dump_previewer, dump_puzzle, load_level, load_previewer, load_puzzle
from scoring.judging.termination.showing import shown_arguments
from scoring.level import SampledLevel
from scoring.limits import LIMITS
from scoring.programs.c.front_end import read_program
from scoring.programs.form import Program
from scoring.programs.frama_c.export import export_acsl
from scoring.programs.options import DEFAULTS, ReadOptions
from scoring.programs.runs.sampling import sample_level
from scoring.solver import process
from scoring.tables.files import TABLE_SUFFIXES, files_read, read_tables

__all__ = [
    "LEVEL_SUFFIXES",
    "Game",
    "Previewer",
    "Puzzle",
    "Reproved",
    "SampledLevel",
    "SolverUnavailable",
    "add_facts",
    "ask_termination",
    "dump_level",
    "dump_previewer",
    "dump_puzzle",
    "export_proof",
    "files_read",
    "goal_parts",
    "join_players",
    "load_level",
    "load_levels",
    "load_previewer",
    "load_program",
    "load_puzzle",
    "prepare",
    "redetect",
    "reprove_game",
    "reprove_puzzle",
    "reweigh",
    "shown_arguments",
    "shown_facts",
    "shown_loops",
    "versions",
    "why_dropped",
]

PROGRAM_SUFFIXES = (".c", ".i")
LEVEL_SUFFIXES = (*PROGRAM_SUFFIXES, *TABLE_SUFFIXES)


def load_program(path: Path, options: ReadOptions = DEFAULTS, **changes: Any) -> Program:
    if path.suffix.lower() not in PROGRAM_SUFFIXES:
        raise Refusal("this needs a C file, whose name ends in .c", path.name)
    with reading(path):
        # The exact limit is on the text, but a file many times over the limit is not worth reading.
        if path.stat().st_size > 4 * LIMITS.source_bytes:
            raise Refusal(f"a C file may be at most {LIMITS.source_bytes // 1024} KiB", path.name)
        source = path.read_text(encoding="utf-8-sig")
    return read_program(source, path.name, options, **changes)


def load_levels(path: Path, options: ReadOptions = DEFAULTS, **changes: Any) -> list[SampledLevel]:
    """The levels in a file, with their rows: one for a C file or a table, and one a function for a Daikon trace."""
    if path.suffix.lower() in PROGRAM_SUFFIXES:
        progress.report("sampling its runs")
        return [sample_level(load_program(path, options, **changes), path.stem)]
    return read_tables(path)


def export_proof(
    level: SampledLevel,
    invariants: Mapping[int, Sequence[str]],
    credits: Sequence[str],
    measures: Mapping[int, str] | None = None,
) -> str:
    """The level's source with the invariants and the measures added as ACSL."""
    if level.unreadable or level.program is None:
        raise Refusal(level.unreadable or "a table has no code to annotate", level.name)
    scopes = level.program.scopes
    formulas = {
        int(loop): [read(text, scopes[int(loop)], limited=False) for text in texts]
        for loop, texts in invariants.items()
    }
    parts = {int(x): read_statement(text, scopes[int(x)], limited=False).parts for x, text in (measures or {}).items()}
    return export_acsl(level.program, formulas, credits, measures=parts)


def versions() -> dict[str, str]:
    return {"engine": scoring.VERSION, "z3": process.version()}
