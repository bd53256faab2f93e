"""The intermediate form that the interpreter and the prover share: a flat list of instructions.

A pointer is integers: an offset, and a selector where it may be null or in several arrays. A struct is its fields.
Every variable has a name of its own. Expressions are assertion trees over unbounded integers,
with no side effects; lowering spells out C's conversions as `cast` and `fit`. Where an expression has no value (a zero
divisor, a bad index, a failed `fit`) the run ends, and under `checked` that breaks the goal.

Control only moves forward, except by a `Jump` to a `Head` from within that loop. Loops nest, and are entered only by
arriving at their `Head` from before it. Running past the last instruction ends the run.

Calls are inlined, except those of a `Procedure`, whose code follows the entry function and is reached only by a
`Call`. Its entry and its exit are each a `Head` with no body, so what is said of a loop's head holds of them too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scoring.assertions.scope import Scope, Value
from scoring.assertions.tree import Node
from scoring.integers import IntegerType, Semantics
from scoring.programs.options import DEFAULTS, ReadOptions

# How the names start of variables that the source does not have, and the labels of inputs that are an array's length.
TEMPORARY, LENGTH_LABEL = "tmp.", "len("
# The variable that runs over the range of a `Fill` or a `Find`. No program declares it.
POSITION = "tmp.position"


def heading(header: str) -> str:
    """The line of a listing after which this header's line 1 comes."""
    return f"// ==== {header} ===="


def listed_lines(listing: str) -> Iterator[tuple[str, int, str]]:
    """Each line's header, if it is in one, its number there and its text. A heading's number is 0."""
    header, number = "", 0
    for text in listing.split("\n"):
        named = re.fullmatch(heading("(.+)"), text)
        header, number = (named[1], 0) if named else (header, number + 1)
        yield header, number, text


@dataclass(frozen=True)
class Variable:
    type: IntegerType
    is_array: bool = False


@dataclass(frozen=True)
class Assign:
    """Set an integer, or copy a whole array. `\\at` columns are ordinary variables, set this way."""

    line: int
    target: str
    value: Node


@dataclass(frozen=True)
class Store:
    line: int
    target: str
    index: Node
    value: Node


@dataclass(frozen=True)
class Fill:
    """Set each element from `start` up to `stop` at once. `value` speaks of its index as `POSITION`."""

    line: int
    target: str
    start: Node
    stop: Node
    value: Node


@dataclass(frozen=True)
class Find:
    """Set an integer to the first `POSITION` from `start` up to `stop` that meets the condition, or else to `stop`."""

    line: int
    target: str
    start: Node
    stop: Node
    condition: Node


@dataclass(frozen=True)
class Choose:
    """Take an input: any value of the target's type. `label` names it to players."""

    line: int
    target: str
    label: str


@dataclass(frozen=True)
class Allocate:
    """Make an array, of zeros or else of inputs. A negative length has no value."""

    line: int
    target: str
    length: Node
    zeroed: bool
    label: str


@dataclass(frozen=True)
class Assume:
    line: int
    condition: Node


@dataclass(frozen=True)
class Assert:
    """A part of the goal, and its text in the source. A run that breaks it ends there."""

    line: int
    condition: Node
    text: str


@dataclass(frozen=True)
class Branch:
    """Go on if the condition holds, else go forward to `otherwise`."""

    line: int
    condition: Node
    otherwise: int


@dataclass(frozen=True)
class Jump:
    line: int
    to: int


@dataclass(frozen=True)
class Head:
    """Where a row is taken. A loop in a function that is called twice has two heads with one number."""

    line: int
    loop: int
    # The variable behind each column of the loop's scope.
    variables: tuple[str, ...]
    # The position just past the loop's last instruction.
    end: int


@dataclass(frozen=True)
class Call:
    """Run the procedure that starts at `to`, and go on. Arguments and results are variables that both sides share."""

    line: int
    to: int


@dataclass(frozen=True)
class Return:
    """The last instruction of a procedure, and its only way back."""

    line: int


Instruction = Assign | Store | Fill | Find | Choose | Allocate | Assume | Assert | Branch | Jump | Head | Call | Return
Write = Assign | Store | Fill | Find | Choose | Allocate


@dataclass(frozen=True)
class Procedure:
    """One copy of a function that is called by its contract. The first five fields are positions."""

    # From here to its entry, it copies its arguments into its parameters.
    start: int
    entry: int
    # From its entry to here, it copies what its `\\at` columns need.
    body: int
    exit: int
    end: int
    # Each call has its own of these. Those that are columns of its exit keep the values that they have at `body`.
    own: frozenset[str]
    # The other variables that a call may change.
    changes: frozenset[str]
    # The starts of the procedures that it calls, directly or not.
    reaches: frozenset[int]


# Inputs for a run: for the position of a `Choose` or `Allocate`, what it takes each time that it is reached.
Script = Mapping[int, Sequence[Value]]


def successors(code: Sequence[Instruction], position: int) -> tuple[int, ...]:
    """Within one procedure."""
    each = code[position]
    if isinstance(each, Return):
        return ()
    if isinstance(each, Jump):
        return (each.to,)
    return (position + 1, each.otherwise) if isinstance(each, Branch) else (position + 1,)


def expressions_of(instruction: Instruction) -> tuple[Node, ...]:
    match instruction:
        case Assign():
            return (instruction.value,)
        case Store():
            return (instruction.index, instruction.value)
        case Fill():
            return (instruction.start, instruction.stop, instruction.value)
        case Find():
            return (instruction.start, instruction.stop, instruction.condition)
        case Allocate():
            return (instruction.length,)
        case Assume() | Assert() | Branch():
            return (instruction.condition,)
    return ()


@dataclass(frozen=True)
class OwnInvariant:
    """A `loop invariant` of the file itself, which may be false."""

    loop: int
    # As a player would copy it.
    text: str
    # What the file means by it, in the loop's columns. None where it cannot be read.
    formula: Node | None
    line: int = 0


@dataclass(frozen=True)
class OwnMeasure:
    """A `loop variant` or a `decreases` of the file itself, which may be wrong."""

    # The number of the loop, or of the function's entry.
    place: int
    text: str
    # In that place's columns. Empty where it cannot be read.
    parts: tuple[Node, ...]
    line: int


@dataclass(frozen=True)
class Lemma:
    """That a formula holds of all integers, and of all arrays that have a cell at every index. It may be false."""

    name: str
    formula: Node
    # Its free variables that are arrays, each with the type of its elements if it has one. The others are integers.
    arrays: Mapping[str, IntegerType | None]
    # Those that say where in an array a pointer is.
    offsets: tuple[str, ...]
    # Whether it is used without proof.
    trusted: bool = False


@dataclass(frozen=True, eq=False)
class Program:
    file: str
    source: str
    function: str
    integers: Semantics
    code: tuple[Instruction, ...]
    variables: Mapping[str, Variable]
    # By loop number.
    scopes: Mapping[int, Scope]
    # What was assumed in order to read the file, such as that arrays do not overlap.
    notices: tuple[str, ...] = ()
    own_invariants: tuple[OwnInvariant, ...] = ()
    # The arrays that hold text, which inputs are drawn to suit.
    texts: frozenset[str] = frozenset()
    # Whether the source has a `goto` to itself. The code ends the run there, where the real one never ends.
    spins: bool = field(default=False, kw_only=True)
    # How it was read.
    options: ReadOptions = DEFAULTS
    # The text of each header that was read, by its path from the file's folder.
    headers: Mapping[str, str] = field(default_factory=dict)
    # The code that the entry reaches, which every `line` counts in: the file at its own lines, then each header under
    # its `heading`. The lines of all else are blank.
    listing: str = ""
    # Each `loop assigns`, as the invariant that all else is as it was on entry.
    own_frames: tuple[OwnInvariant, ...] = field(default=(), kw_only=True)
    own_measures: tuple[OwnMeasure, ...] = field(default=(), kw_only=True)
    lemmas: tuple[Lemma, ...] = field(default=(), kw_only=True)
    # By their starts.
    procedures: Mapping[int, Procedure] = field(default_factory=dict, kw_only=True)

    @cached_property
    def has_arrays(self) -> bool:
        return any(each.is_array for each in self.variables.values())

    def written_in(self, head: int) -> frozenset[str]:
        """The variables that the loop at this position may change."""
        return self.written_by(self.code[head : self.head(head).end])

    def written_by(self, code: Sequence[Instruction]) -> frozenset[str]:
        called = (self.procedures[each.to].changes for each in code if isinstance(each, Call))
        return frozenset(each.target for each in code if isinstance(each, Write)).union(*called)

    def resized_by(self, code: Sequence[Instruction]) -> frozenset[str]:
        """The arrays among those whose length may change too."""
        starts = {each.to for each in code if isinstance(each, Call)}
        called = (self.procedures[start] for start in starts.union(*(self.procedures[x].reaches for x in starts)))
        every = (*code, *(each for procedure in called for each in self.code[procedure.start : procedure.end]))
        return frozenset(each.target for each in every if isinstance(each, Allocate | Assign))

    def head(self, position: int) -> Head:
        head = self.code[position]
        assert isinstance(head, Head)
        return head

    def columns_at(self, position: int) -> dict[str, str]:
        """The column that each variable is at this head. At an exit, a parameter stands for its value on entry."""
        head = self.head(position)
        found = {name: each.name for name, each in zip(head.variables, self.scopes[head.loop].columns, strict=True)}
        for procedure in (each for each in self.procedures.values() if each.exit == position):
            for copy in self.code[procedure.entry + 1 : procedure.body]:
                if isinstance(copy, Assign) and copy.target in found:
                    found.setdefault(copy.value.name, found[copy.target])
        return found
