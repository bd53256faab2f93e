"""The pack's levels with their known solutions. Each is read and prepared at most once."""

import json
import os
import shutil
import tomllib
from functools import cache
from pathlib import Path

import games
from scoring import engine
from scoring.assertions.aiming import aimed
from scoring.assertions.statements import read_statement
from scoring.detectors.registry import DETECTORS
from scoring.judging.match import Match
from scoring.programs.options import options_among
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.runs.sampling import sample_level
from scoring.solver.queries import start_afresh

FOLDER = Path(games.__file__).parent / "pack"
PACK = tomllib.loads((FOLDER / "pack.toml").read_text(encoding="utf-8"))
SOLUTIONS = tomllib.loads((Path(__file__).parents[1] / "pack" / "solutions.toml").read_text(encoding="utf-8"))
# These ask whether they end, and have no goal.
ENDING = [slug for slug, table in PACK.items() if table.get("termination")]
RESISTING = [slug for slug, table in SOLUTIONS.items() if table.get("resists")]
# Those that every machine is run on. The slow ones would add minutes, so they wait for WHOLE_PACK.
TRIED = [slug for slug in RESISTING if os.environ.get("WHOLE_PACK") or not SOLUTIONS[slug].get("slow")]


@cache
def program_of(slug):
    return engine.load_program(FOLDER / f"{slug}.c", options_among(PACK[slug]))


@cache
def puzzle_of(slug):
    """A level that is `TRIED` meets every machine. The others need only the baseline, which decides verdicts."""
    machines = [name for name, each in DETECTORS.items() if slug in TRIED or not each.weight]
    return engine.prepare(sample_level(program_of(slug), slug), only=machines)


def moves(slug, lines):
    return [aimed(line, scopes=program_of(slug).scopes) for line in lines]


def proof_of(slug):
    """The invariants by loop, and the measures and divergences."""
    invariants, claims = {}, []
    for loop, text in moves(slug, [*SOLUTIONS[slug]["solution"], *SOLUTIONS[slug].get("support", [])]):
        statement = read_statement(text, program_of(slug).scopes[loop])
        if statement.kind == "invariant":
            invariants.setdefault(loop, []).extend(statement.parts)
        else:
            claims.append(TerminationClaim(loop, statement))
    return invariants, claims


@cache
def solved(slug):
    return played(slug, SOLUTIONS[slug]["solution"])


def played(slug, lines):
    match = Match(puzzle_of(slug))
    start_afresh()
    for loop, text in moves(slug, lines):
        match.play(text, loop)
    return match


def write_tutorial(folder, lessons=None):
    """The pack's own lessons, or the first of them, without its other levels."""
    lines = []
    for slug in [slug for slug, table in PACK.items() if "tutorial" in table][:lessons]:
        shutil.copy(FOLDER / f"{slug}.c", folder)
        lines += [f"[{slug}]", *(f"{key} = {json.dumps(value)}" for key, value in PACK[slug].items())]
    (folder / "pack.toml").write_text("\n".join(lines))
