"""Seeded, bounded runs of a program. Every row that a run gives is a state that the program really reaches."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from traceback import walk_tb
from types import MappingProxyType
from typing import Literal, cast

from scoring import budgets
from scoring.assertions.operations import Fuel, NoValue, TooLarge
from scoring.assertions.scope import State, Value
from scoring.level import Inputs, Refutation, Row
from scoring.programs.form import Allocate, Assert, Head, Program, Script
from scoring.programs.runs.compiling import FILE_NAME, compile_program
from scoring.programs.runs.drawing import Drawer
from scoring.programs.runs.guides import sites_of
from scoring.programs.runs.journal import NEVER, Journal

Ending = Literal["finished", "assumption", "no value", "goal", "limit"]
Watch = Mapping[int, Callable[[State], bool | None]]
# A watch that is also told the visit's iteration, and how many calls are in progress.
Following = Callable[[State, int, int], bool | None]
Follow = Mapping[int, Following]

# A run may make and copy this many array elements, and this many more for each step that it is allowed.
_CELLS, _CELLS_A_STEP = 6_000_000, 128
# Likewise for the nodes that quantifiers evaluate.
_NODES, _NODES_A_STEP = 1_000_000, 20
# An element costs four to make, and is copied at a loop's entry and for a row.
LARGEST_ARRAY = _CELLS // 6
_REFUTATION_ROWS = 12
# Under `checked`, the part of the goal that each operation guards.
_GUARDED = {
    "fit": "no signed overflow",
    "element": "no index outside its array",
    "string_length": "no string without its terminating 0",
    "divide": "no division by zero",
    "remainder": "no division by zero",
    "shift_left": "no shift past the width",
    "shift_right": "no shift past the width",
    "run": "no array of negative length",
}


@dataclass(frozen=True)
class Run:
    inputs: Inputs
    # In the order they were reached, each with its loop's number.
    rows: tuple[tuple[int, Row], ...]
    # The heads, and the starts of straight stretches, that it arrived at.
    visited: frozenset[int]
    # A run that a watch stopped ends with `limit`.
    ending: Ending
    line: int
    # The part of the goal that broke.
    text: str = ""
    caught: tuple[int, Row] | None = None
    # The position of the instruction that took each input.
    sites: tuple[int, ...] = ()
    # Its visits to heads, and about how long it took, in the time of one such step.
    steps: int = 0
    cost: int = 0

    @property
    def refutation(self) -> Refutation | None:
        if self.ending != "goal":
            return None
        return Refutation(self.inputs, self.line, self.text, self.rows[-_REFUTATION_ROWS:])

    def script(self, count: int | None = None) -> Script:
        """The script that repeats this run, or only its first few inputs."""
        values: dict[int, list[Value]] = defaultdict(list)
        for position, (_, value) in zip(self.sites[:count], self.inputs, strict=False):
            values[position].append(value)
        return dict(values)


def _followed(journal: Journal, loop: int, follower: Following, state: State) -> bool | None:
    return follower(state, journal.last[loop][2], len(journal.calls))


def oversized_array(program: Program) -> Allocate | None:
    """An array that leaves a run no room to go on, if one does."""
    arrays = [each for each in program.code if isinstance(each, Allocate)]
    fixed = (each for each in arrays if each.length.op == "int" and each.length.number > LARGEST_ARRAY)
    run = Interpreter(program).run(steps=1)
    stopped = (each for each in arrays if each.line == run.line and run.ending == "limit" and not run.rows)
    return next(fixed, None) or next(stopped, None)


class Interpreter:
    def __init__(self, program: Program) -> None:
        self.program, self.sites = program, sites_of(program)
        self._compiled = compile_program(program, self.sites)

    def run(
        self,
        script: Script = MappingProxyType({}),
        *,
        seed: int = 0,
        size: int = 10,
        hints: Sequence[int] = (),
        steps: int = 10_000,
        keep: int = 100,
        watch: Watch | None = None,
        follow: Follow | None = None,
    ) -> Run:
        """Run on the script's inputs, and then on random ones of about `size`, some of them near the hints.

        `steps` bounds the visits to heads, and `keep` the rows kept of each loop. A loop's watch sees every visit, and
        stops the run by returning False.
        """
        code, drawer, journal = self.program.code, Drawer(script, seed, size, hints), Journal(keep, seed)
        if follow:
            watch = {
                **(watch or {}),
                **{loop: partial(_followed, journal, loop, each) for loop, each in follow.items()},
            }
        seen, cells = bytearray(len(code)), _CELLS + _CELLS_A_STEP * steps
        left, text = [steps, cells], ""
        # The run's quantifiers share one allowance, since an assertion within a loop is tested on every pass.
        nodes = _NODES + _NODES_A_STEP * steps
        fuel = Fuel(nodes, budgets.RUN)
        recording = (
            journal.note,
            journal.last,
            journal.stores,
            journal.calls,
            watch or {},
            seen,
            left,
            fuel,
            1 if keep else NEVER,
        )
        try:
            ending, position = self._compiled.function(drawer.number, drawer.array, *recording)
        except (NoValue, TooLarge) as error:
            frames = list(walk_tb(error.__traceback__))
            line = next(number for frame, number in frames[::-1] if frame.f_code.co_filename == FILE_NAME)
            ending, position = "limit" if isinstance(error, TooLarge) else "no value", self._compiled.positions[line]
            if ending == "no value" and self.program.integers == "checked":
                ending, text = "goal", _GUARDED.get(frames[-1][0].f_code.co_name, "every expression has a value")
        stopped_at, caught = code[position], None
        if ending == "goal" and not text and isinstance(stopped_at, Assert):
            text = stopped_at.text
        elif ending == "caught" and isinstance(stopped_at, Head):
            _, _, iteration, _, state = journal.last[stopped_at.loop]
            row = Row(tuple(tuple(each) if isinstance(each, list) else each for each in state), 0, iteration)
            ending, caught = "limit", (stopped_at.loop, row)
        rows, taken, made = journal.rows(self.program.has_arrays), drawer.taken, steps - left[0]
        return Run(
            inputs=tuple([(site.label, value) for site, value in taken]),
            rows=rows,
            visited=frozenset(compress(range(len(code)), seen)),
            ending=cast(Ending, ending),
            line=stopped_at.line,
            text=text,
            caught=caught,
            sites=tuple([site.position for site, _ in taken]),
            steps=made,
            cost=100 + made + 4 * len(taken) + 4 * len(rows) + (cells - left[1]) // 64 + (nodes - fuel.nodes) // 24,
        )
