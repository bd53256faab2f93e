"""A level: loops and their rows, from a C program or from a table."""

from dataclasses import dataclass
from functools import cached_property

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Scope, State, Value
from scoring.assertions.tree import Node
from scoring.programs.form import Program

# What a run took in, in order: each input's label and value.
Inputs = tuple[tuple[str, Value], ...]


@dataclass(frozen=True, slots=True)
class Row:
    state: State
    # An index into the level's `inputs`. A table has one run, 0.
    run: int
    # Passes completed since the loop was entered. In a table, the row's place in the file. At a function's entry, its
    # calls that are in progress, and at its exit, those that have returned since the outermost began.
    iteration: int


@dataclass(frozen=True, eq=False)
class Loop:
    """A program's loop, the entry or exit of one of its functions, or a table's point."""

    number: int
    name: str
    line: int | None
    scope: Scope
    # Players see the first `shown` rows. Empty where no run reaches the loop.
    rows: tuple[Row, ...]
    shown: int

    @cached_property
    def states(self) -> list[State]:
        return [row.state for row in self.rows]

    def breaks(self, formula: Node) -> bool:
        """Whether one of its rows does."""
        return False in map(checker(formula, self.scope), self.states)

    def stage(self, row: Row) -> int:
        """A general statement covers many stages: a loop's passes, or a function's calls in all runs."""
        return row.iteration + (0 if self.scope.point == "loop" else row.run)


@dataclass(frozen=True)
class Refutation:
    """A real run that breaks the goal."""

    inputs: Inputs
    line: int
    # The part of the goal that broke.
    text: str
    # The last rows before it did, each with its loop's number.
    rows: tuple[tuple[int, Row], ...]


@dataclass(frozen=True, eq=False)
class SampledLevel:
    name: str
    loops: tuple[Loop, ...]
    # None for a table level, and for one whose C is now refused.
    program: Program | None = None
    inputs: tuple[Inputs, ...] = ()
    refutation: Refutation | None = None
    notices: tuple[str, ...] = ()
    # For a stored level whose program no longer gives its rows, why not. Nothing is judged on it.
    unreadable: str = ""

    @cached_property
    def scopes(self) -> dict[int, Scope]:
        return {loop.number: loop.scope for loop in self.loops}

    @property
    def asks_termination(self) -> bool:
        return self.program is not None and self.program.options.termination

    def loop(self, number: int) -> Loop:
        return next(loop for loop in self.loops if loop.number == number)
