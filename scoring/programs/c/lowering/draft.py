"""A program while it is being lowered: instructions that jump to labels, with gaps that are filled in later."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Literal

from pycparser import c_ast

from scoring.assertions.regions import Region
from scoring.assertions.scope import Point, at
from scoring.assertions.tree import FALSE, TRUE, Node, var
from scoring.errors import Refusal
from scoring.integers import IntegerType
from scoring.programs.c.acsl.logic import Logic
from scoring.programs.c.annotations import Clause
from scoring.programs.c.arithmetic import Arithmetic
from scoring.programs.c.call_graph import CallGraph
from scoring.programs.c.conventions import Role
from scoring.programs.c.lowering.bindings import NOT_YET, Binding, Cell, Type, Unsupported
from scoring.programs.c.lowering.plan import Plan
from scoring.programs.c.lowering.storage import Key, Storage
from scoring.programs.c.syntax import Unit, descendants
from scoring.programs.form import (
    TEMPORARY,
    Assert,
    Assign,
    Assume,
    Branch,
    Head,
    Instruction,
    Jump,
    Variable,
)

MAX_WORK = 100_000
MAX_HEADS = 200
MAX_COLUMNS = 200
# The label of the program's end, for `exit` and `abort`.
HALT = 0
# The owner of what belongs to no one call of a procedure.
SHARED = 0
_CHANGES = ("&", "++", "--", "p++", "p--")


@dataclass(frozen=True)
class Mark:
    label: int


class Note(Mark):
    """No instruction, but something for `flow` to see: a pointer is `read`, `set` or `unset`, or an object `begins`."""

    def __init__(self, event: Literal["read", "set", "unset", "begins"], subject: Storage, line: int) -> None:
        super().__init__(-1)
        self.event, self.subject, self.line = event, subject, line


class Needed(Assume):
    """What C requires of an operation. Unlike an assumption of the file's own, within a goal it is part of the goal."""


Item = Instruction | Mark | list["Item"]


def flattened(items: Iterable[Item]) -> Iterator[Instruction | Mark]:
    for item in items:
        if isinstance(item, list):
            yield from flattened(item)
        else:
            yield item


def jump_unless(line: int, condition: Node, label: int) -> list[Item]:
    if condition == TRUE:
        return []
    return [Jump(line, label) if condition == FALSE else Branch(line, condition, label)]


@dataclass(frozen=True)
class LoopSite:
    """One copy of a loop, an entry or an exit. In a draft, `Head.loop` is an index into the list of these."""

    # A `While`, `For` or `DoWhile`, or the `Label` that a `goto` goes back to. A function's declaration, or its body.
    node: c_ast.Node
    line: int
    function: str
    cells: Mapping[str, Cell]
    # For each `\at` column, its variable and the name that it is an earlier value of.
    earlier: Mapping[str, tuple[str, str]]
    # Everything in scope there.
    names: Mapping[str, Binding]
    # How pointers, structs and grids lie over the cells, and what each name that one may point into stands for.
    regions: Mapping[str, Region] = field(default_factory=dict)
    objects: Mapping[str, object] = field(default_factory=dict)
    point: Point = "loop"


@dataclass(frozen=True)
class ArraySite:
    """Where the source makes an array: a declaration, or a call of malloc or calloc."""

    node: c_ast.Node
    name: str
    cell: Cell
    length: Node
    # The variables in scope there.
    cells: Mapping[str, Cell]


@dataclass(frozen=True)
class InputSite:
    """Memory that the entry is given."""

    # The pointer to it, as an assertion would name it, and then any others that the contract relates to that one.
    pointers: tuple[str, ...]
    whole: Storage
    element: Type
    # None for one object that is no array.
    length: Node | None
    is_string: bool = False
    is_void: bool = False
    # False where even the first pointer may be anywhere in it.
    at_start: bool = True


@dataclass(frozen=True)
class HeapSite:
    """A call of malloc, calloc or alloca, where pointers are general."""

    node: c_ast.FuncCall
    element: Type
    length: Node
    # Everything in scope there.
    names: Mapping[str, Binding]


@dataclass
class Draft:
    """All that lowering writes: the code, and what the export needs in order to point back into the source."""

    unit: Unit
    arithmetic: Arithmetic
    plan: Plan = field(default_factory=Plan)
    items: list[Item] = field(default_factory=list)
    # A gap that runs before all else, even the globals' first values.
    prologue: list[Item] = field(default_factory=list)
    # A gap that runs once, before the entry does.
    before_entry: list[Item] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    sites: list[LoopSite] = field(default_factory=list)
    arrays: list[ArraySite] = field(default_factory=list)
    inputs: list[InputSite] = field(default_factory=list)
    allocations: list[HeapSite] = field(default_factory=list)
    # Everything in scope as the entry begins.
    opening: Mapping[str, Binding] = field(default_factory=dict)
    # The types of the elements that each function of string.h is given.
    elements: dict[str, set[Type]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    spins: bool = False
    # The arrays whose address may change, or be null.
    moved: set[str] = field(default_factory=set)
    # The names in scope at each clause that was read, by its offset.
    clauses: dict[int, Mapping[str, Binding]] = field(default_factory=dict)
    # Each function that the entry calls, directly or not, with its role if it has one.
    called: dict[str, Role | None] = field(default_factory=dict)
    # The integer type that each of those returns or, for an assumption or an assertion, converts its argument to.
    types: dict[str, IntegerType] = field(default_factory=dict)
    # The calls of scanf whose result is read, and which may therefore fail.
    tested_scans: set[c_ast.FuncCall] = field(default_factory=set)
    # The copies of variables at C labels, each with its label.
    labelled: dict[str, str] = field(default_factory=dict)
    # Each function's `decreases`, and its parts over the parameters by name. It has none if it cannot be read.
    measures: dict[str, tuple[Clause, tuple[Node, ...]]] = field(default_factory=dict)
    # All that is declared outside functions.
    globals: dict[str, Binding] = field(default_factory=dict)
    # The string literals that have been made, by their nodes.
    literals: set[int] = field(default_factory=set)
    # The arrays that are strings if they turn out to be read first, each with its key.
    possible_strings: dict[str, Key] = field(default_factory=dict)
    # Where each object lies in memory, for those whose order is asked for.
    ranks: dict[Storage, Node] = field(default_factory=dict)
    # The label of the procedure that is being lowered, and of the one that each object and its variables belong to.
    owner: int = SHARED
    owners: dict[Storage | str, int] = field(default_factory=dict)
    work: int = 0
    _numbers: Iterator[int] = field(default_factory=lambda: count(HALT + 1))

    @cached_property
    def logic(self) -> Logic:
        clauses = [clause for each in self.unit.annotations if each.is_logic for clause in each.clauses]
        return Logic(clauses, self.globals, {name: entry[0] for name, entry in self.unit.constants.items()})

    def __post_init__(self) -> None:
        self.items.append(self.prologue)
        self.variables |= self.plan.variables

    @cached_property
    def graph(self) -> CallGraph:
        return CallGraph(self.unit)

    @cached_property
    def modified(self) -> set[str]:
        """The names that are assigned to, stepped or have their address taken, anywhere in the file."""
        nodes = [each for each in descendants(self.unit.tree) if getattr(each, "op", "") in _CHANGES]
        changed = (each.expr for each in nodes if isinstance(each, c_ast.UnaryOp))
        assigned = (each.lvalue for each in descendants(self.unit.tree) if isinstance(each, c_ast.Assignment))
        return {each.name for each in (*changed, *assigned) if isinstance(each, c_ast.ID)}

    @cached_property
    def seen_by_loops(self) -> set[int]:
        """The declarations in the functions that may have a head, by their nodes."""
        defined = (each for each in self.unit.functions.values() if each.definition)
        bodies = {each.name: list(descendants(each.definition)) for each in defined}
        loops = c_ast.While | c_ast.For | c_ast.DoWhile | c_ast.Label
        looping = (
            nodes
            for name, nodes in bodies.items()
            if any(isinstance(each, loops) for each in nodes) or self.graph.is_called_by_contract(name)
        )
        return {id(each) for nodes in looping for each in nodes if isinstance(each, c_ast.Decl)}

    def need_general(self, node: c_ast.Node) -> None:
        if not self.plan.is_general:
            raise self.refusal(NOT_YET, node)

    def need(self, condition: Node, text: str, node: c_ast.Node) -> None:
        """Where the condition fails the run ends, and under `checked` that breaks the part of the goal in `text`."""
        if condition != TRUE:
            line, is_goal = self.line(node), self.arithmetic.integers == "checked"
            self.emit(Assert(line, condition, text) if is_goal else Needed(line, condition))

    @contextmanager
    def into(self, gap: list[Item]) -> Iterator[None]:
        usual, self.items = self.items, gap
        try:
            yield
        finally:
            self.items = usual

    @contextmanager
    def owned_by(self, owner: int) -> Iterator[None]:
        usual, self.owner = self.owner, owner
        try:
            yield
        finally:
            self.owner = usual

    def line(self, node: c_ast.Node) -> int:
        return self.unit.line(node)

    def refusal(self, cause: str | Unsupported, node: c_ast.Node) -> Refusal:
        return Refusal(cause if isinstance(cause, str) else cause.cause, line=self.line(node))

    def spend(self, node: c_ast.Node, amount: int = 1) -> None:
        self.work += amount
        if self.work > MAX_WORK:
            raise self.refusal(f"with calls inlined, the program passes the limit of {MAX_WORK:,} operations", node)

    @contextmanager
    def unevaluated(self) -> Iterator[None]:
        start, unwrapped = len(self.items), self.arithmetic.has_unwrapped
        try:
            yield
        finally:
            del self.items[start:]
            self.arithmetic.has_unwrapped = unwrapped

    def emit(self, *items: Item) -> None:
        self.items.extend(items)

    def gap(self) -> list[Item]:
        self.items.append(gap := list[Item]())
        return gap

    def is_quiet_since(self, start: int) -> bool:
        return all(isinstance(each, Mark) for each in flattened(self.items[start:]))

    def label(self) -> int:
        return next(self._numbers)

    def variable(self, name: str, of: IntegerType, is_array: bool = False, key: Key = None) -> str:
        """One with a key may be pointed to, so it keeps its name from one pass to the next."""
        if key is not None and self.plan.is_general:
            if key not in self.plan.names:
                self.plan.names[key] = name = f"{name}#{len(self.plan.names)}" if name in self.variables else name
                self.plan.variables[name] = self.variables[name] = Variable(of, is_array)
            return self.plan.names[key]
        if name in self.variables:
            name = f"{name}'{next(self._numbers)}"
        self.variables[name] = Variable(of, is_array)
        return name

    def temporary(self, of: IntegerType) -> str:
        return self.variable(f"{TEMPORARY}{next(self._numbers)}", of)

    def remember(self, gap: list[Item], line: int, column: str, cell: Cell) -> str:
        """Copy a variable, at the gap, for one of the `\\at` columns."""
        copy = self.variable(column, cell.type, cell.is_array)
        gap.append(Assign(line, copy, var(cell.variable)))
        return copy

    def head(self, gap: list[Item], site: LoopSite, start: int, end: int) -> LoopSite:
        """Fill the gap with a loop's head. The site comes with its `Pre` columns, and gains those of `LoopEntry`."""
        earlier = {
            at(name, "LoopEntry"): (self.remember(gap, site.line, at(name, "LoopEntry"), cell), name)
            for name, cell in site.cells.items()
        } | dict(site.earlier)
        variables = (*(cell.variable for cell in site.cells.values()), *(copy for copy, _ in earlier.values()))
        gap += [Mark(start), self.new_head(replace(site, earlier=earlier), variables, end)]
        return self.sites[-1]

    def new_head(self, site: LoopSite, variables: tuple[str, ...], end: int) -> Head:
        if len(self.sites) >= MAX_HEADS:
            raise Refusal(f"with calls inlined, the loops pass the limit of {MAX_HEADS}", line=site.line)
        if len(site.cells) > MAX_COLUMNS:
            raise Refusal(f"this loop's variables pass the limit of {MAX_COLUMNS}", line=site.line)
        self.sites.append(site)
        return Head(site.line, len(self.sites) - 1, variables, end)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
