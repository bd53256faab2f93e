"""Whether a function is worth a person's time."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from scoring import budgets, engine
from scoring.errors import INTERRUPTIONS, Refusal
from scoring.judging.display import shown_inputs
from scoring.judging.puzzle.bench import Bench
from scoring.judging.puzzle.preparation import until_proved
from scoring.level import Refutation, SampledLevel
from scoring.programs.options import ReadOptions

log = logging.getLogger(__name__)

Status = Literal["refused", "refuted", "proved", "open", "no-goal"]
STATUSES: tuple[Status, ...] = get_args(Status)
_INPUTS_SHOWN, _LONGEST_INPUT = 8, 60


@dataclass(frozen=True, slots=True)
class Standing:
    """A function's status, and what was measured of it."""

    status: Status
    reason: str
    # Of a refusal: its reason without the place, and whether it is Loopwright's fault, as a crash or a hang is.
    cause: str = ""
    failed: bool = False
    # The machine whose facts completed the proof.
    machine: str = ""
    # Those that the function reaches, and the most variables at one of them.
    loops: int = 0
    columns: int = 0
    # CPU time.
    seconds: float = 0


def refused(refusal: Refusal, *, failed: bool = False) -> Standing:
    return Standing("refused", str(refusal), refusal.cause, failed)


def failure(error: Exception, path: Path) -> Standing:
    """Call it while handling the error."""
    log.exception("The engine failed on %s", path)
    return refused(Refusal(f"the engine failed with {type(error).__name__}", path.name), failed=True)


def c_files(paths: Iterable[Path]) -> list[Path]:
    """A file stands for itself whatever its name. A folder gives its C files, other than hidden ones, in order."""

    def under(folder: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = [each for each in folders if not each.startswith(".")]
            files = (Path(parent, each) for each in names if not each.startswith("."))
            yield from (each for each in files if engine.is_program(each) and each.is_file())

    found: dict[str, Path] = {}
    for path in paths:
        for file in sorted(under(path)) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def standing_of(path: Path, options: ReadOptions) -> Standing:
    """With `options.function` as the entry. No outside machine is asked."""
    started = budgets.spent()
    try:
        [level] = engine.load_levels(path, options)
        columns = max(sum(not each.earlier for each in loop.scope.columns) for loop in level.loops)
        found = _with_termination(level) if options.termination else _of_goal(*until_proved(level))
        found = replace(found, loops=len(level.loops), columns=columns)
    except Refusal as refusal:
        found = refused(refusal)
    except tuple(INTERRUPTIONS):
        raise
    except Exception as error:
        found = failure(error, path)
    return replace(found, seconds=round(budgets.spent() - started, 3))


def _of_goal(bench: Bench, machine: str | None) -> Standing:
    if bench.level.refutation:
        return _refuted(bench.level.refutation)
    if not bench.has_goal:
        return Standing("no-goal", "It has no assertion or contract. --integers checked or --contracts gives one.")
    if machine is None:
        return Standing("open", "No machine proves the goal, and no run is known to break it.")
    reason = f"It is proved once {machine} has run." if machine else "It needs no invariant."
    return Standing("proved", reason, machine=machine)


def _with_termination(level: SampledLevel) -> Standing:
    puzzle = engine.prepare(level, ask_outside=False, for_play=False)
    termination = puzzle.termination_given(puzzle.arguments)
    if puzzle.level.refutation:
        return _refuted(puzzle.level.refutation)
    if termination == "refuted":
        return Standing("refuted", "A loop can run for ever.")
    left = ["the goal"] * (puzzle.has_goal and not puzzle.machines_prove) + ["termination"] * (termination == "open")
    if left:
        return Standing("open", f"No machine proves {' or '.join(left)}.")
    return Standing("proved", f"The machines prove {'the goal and ' * puzzle.has_goal}termination.")


def _refuted(refutation: Refutation) -> Standing:
    given = shown_inputs(refutation.inputs[:_INPUTS_SHOWN])
    inputs = ", ".join(f"{each['name']} = {each['value'][:_LONGEST_INPUT]}" for each in given)
    ending = f", from {inputs}{', ...' * (len(refutation.inputs) > _INPUTS_SHOWN)}" if inputs else ""
    return Standing("refuted", f'A run breaks the goal "{refutation.text}" on line {refutation.line}{ending}')
