"""The pack's levels with their known solutions. Each is read and prepared at most once."""

import os
import tomllib
from functools import cache
from pathlib import Path
from unittest.mock import patch

import games
from scoring import engine
from scoring.assertions.fitting import read
from scoring.assertions.notation.parsing import aimed
from scoring.judging.match import Match
from scoring.limits import LIMITS
from scoring.programs.runs.sampling import sample_level

FOLDER = Path(games.__file__).parent / "pack"
PACK = tomllib.loads((FOLDER / "pack.toml").read_text(encoding="utf-8"))
SOLUTIONS = tomllib.loads((Path(__file__).parents[1] / "pack" / "solutions.toml").read_text(encoding="utf-8"))

# With the usual budget, most of the time would go on waiting for Spacer to give up.
DETECTOR_SECONDS = int(os.environ.get("PACK_DETECTOR_SECONDS", "2"))


@cache
def program_of(slug):
    return engine.load_program(FOLDER / f"{slug}.c", integers=PACK[slug].get("integers", "math"))


@cache
def puzzle_of(slug):
    # Spacer gives up on arrays at once, and their facts need the usual time to be proved on a busy machine.
    has_arrays = program_of(slug).has_arrays
    with patch.object(LIMITS, "detector_seconds", LIMITS.detector_seconds if has_arrays else DETECTOR_SECONDS):
        return engine.prepare(sample_level(program_of(slug), slug))


def invariants_of(slug):
    invariants = {}
    for loop, text in map(aimed, [*SOLUTIONS[slug]["solution"], *SOLUTIONS[slug].get("support", [])]):
        invariants.setdefault(loop, []).append(read(text, program_of(slug).scopes[loop]))
    return invariants


def played(slug, lines):
    match = Match(puzzle_of(slug))
    for loop, text in map(aimed, lines):
        match.play(text, loop)
    return match
