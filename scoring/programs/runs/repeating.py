"""Whether stored rows are still states that the program reaches, now that its C may be read differently."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import cast

from scoring.assertions.scope import State
from scoring.level import Inputs, SampledLevel
from scoring.programs.form import Script
from scoring.programs.runs.interpreter import Interpreter, Watch
from scoring.programs.runs.sampling import LONGEST_RUN


def script_of(interpreter: Interpreter, inputs: Inputs) -> Script:
    """Good for one run: every instruction draws on the one iterator, so the inputs are taken in the order given."""
    return cast(Script, dict.fromkeys(interpreter.sites, iter([value for _, value in inputs])))


def _ending(interpreter: Interpreter, inputs: Inputs, watch: Watch | None = None) -> str:
    return interpreter.run(script_of(interpreter, inputs), steps=LONGEST_RUN, keep=0, watch=watch).ending


def reaches(interpreter: Interpreter, inputs: Inputs, rows: Iterable[tuple[int, State]]) -> bool:
    """Whether the run on these inputs passes through each state at its loop."""
    unseen = set(rows)

    def see(loop: int, state: State) -> bool:
        unseen.discard((loop, tuple([tuple(each) if isinstance(each, list) else each for each in state])))
        return bool(unseen)

    _ending(interpreter, inputs, {loop: partial(see, loop) for loop, _ in unseen})
    return not unseen


def repeats(level: SampledLevel) -> bool:
    """Whether the level's program gives all of its rows, and its refutation, on their inputs."""
    assert level.program is not None
    interpreter, runs = Interpreter(level.program), defaultdict(list)
    for loop in level.loops:
        for row in loop.rows:
            runs[row.run].append((loop.number, row.state))
    if level.refutation and _ending(interpreter, level.refutation.inputs) != "goal":
        return False
    return all(reaches(interpreter, level.inputs[run], rows) for run, rows in runs.items())
