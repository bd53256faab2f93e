"""What each name means at the place that is being lowered, and the calls that are in progress there."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.programs.c.arithmetic import Typed, constant
from scoring.programs.c.lowering.bindings import Binding, Cell, Unsupported
from scoring.programs.c.lowering.draft import Draft, Item, LoopSite
from scoring.programs.c.lowering.jumps import Jumps
from scoring.programs.c.lowering.layout import Columns, columns_of
from scoring.programs.c.lowering.lifetimes import Lifetimes
from scoring.programs.c.lowering.moments import Moment
from scoring.programs.c.lowering.storage import Origin, Stored


@dataclass
class Frame:
    """One inlined call."""

    function: str
    names: ChainMap[str, Binding]
    line: int = 0
    # The variable that takes the returned value, if anything reads it.
    result: Cell | Stored | None = None
    exit: int = 0
    # How many blocks are open around its parameters.
    depth: int = 0
    # The parameters and globals, and where their first values are copied, once something asks for them.
    inputs: dict[str, Cell] = field(default_factory=dict)
    start: list[Item] = field(default_factory=list)
    copies: dict[str, str] = field(default_factory=dict)
    # The loops around the statement in hand.
    loops: list[LoopSite] = field(default_factory=list)
    jumps: Jumps = field(default_factory=Jumps)
    # The places that `\at` can name here, besides `Pre` and `LoopEntry`, by label.
    moments: dict[str, Moment] = field(default_factory=dict)


@dataclass
class Names:
    draft: Draft
    globals: dict[str, Binding] = field(default_factory=dict)
    # The globals that each function can see.
    seen_by: dict[str, dict[str, Binding]] = field(default_factory=dict)
    frames: list[Frame] = field(default_factory=list)

    lifetimes: Lifetimes = field(init=False)

    def __post_init__(self) -> None:
        self.lifetimes = Lifetimes(self.draft)
        self.frames.append(Frame("", ChainMap(self.globals)))

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        try:
            with self.lifetimes.block(is_body=True):
                frame.depth = len(self.lifetimes.blocks)
                yield
        finally:
            self.frames.pop()

    @contextmanager
    def block(self) -> Iterator[None]:
        frame = self.frame
        frame.names = frame.names.new_child()
        try:
            with self.lifetimes.block():
                yield
        finally:
            frame.names = frame.names.parents

    def look_up(self, node: c_ast.ID) -> Cell | Stored | Typed:
        found = self.frame.names.get(node.name)
        if isinstance(found, Cell | Stored | Typed):
            return found
        if isinstance(found, Unsupported):
            raise self.draft.refusal(found, node)
        if standard := self.draft.unit.constants.get(node.name):
            return constant(*standard[:2])
        if node.name in self.draft.unit.functions:
            raise self.draft.refusal(Unsupported.construct("function pointers"), node)
        raise self.draft.refusal(f'"{node.name}" is not declared', node)

    def array_named(self, node: c_ast.Node) -> Cell | None:
        found = self.frame.names.get(node.name) if isinstance(node, c_ast.ID) else None
        return found if isinstance(found, Cell) and found.is_array else None

    def in_scope(self) -> dict[str, Binding]:
        """A copy. Going through the chain name by name would be most of the time that a long file takes."""
        merged: dict[str, Binding] = {}
        for block in reversed(self.frame.names.maps):
            merged.update(block)
        return merged

    def cells(self) -> dict[str, Cell]:
        """The columns that the variables in scope make, in the order of their declarations."""
        return self.columns().cells

    def columns(self, names: Mapping[str, Binding] | None = None) -> Columns:
        """Of what is in scope here, or else of these names."""
        apart = self.draft.plan.knows("apart", self.frame.function)
        return columns_of(self.in_scope() if names is None else names, self.draft.arithmetic.difference, apart)

    def inputs_among(self, cells: dict[str, Cell]) -> list[str]:
        return [name for name, cell in self.frame.inputs.items() if cells.get(name) == cell]

    def first_value(self, name: str) -> str:
        """The variable that holds what a parameter or global was as this call began."""
        frame = self.frame
        if name not in frame.copies:
            frame.copies[name] = self.draft.remember(frame.start, frame.line, at(name, "Pre"), frame.inputs[name])
        return frame.copies[name]

    def bind(self, node: c_ast.Node, shape: Cell) -> Cell:
        """A global may be declared more than once, and is still one variable."""
        name = node.name
        earlier = self.frame.names.maps[0].get(name)
        if isinstance(earlier, Cell | Stored) and not shape.lasting:
            raise self.draft.refusal(f'"{name}" is declared twice in one block', node)
        reused = isinstance(earlier, Cell) and (earlier.type, earlier.kind) == (shape.type, shape.kind) and earlier
        cell = replace(shape, variable=reused.variable) if reused else self.cell(node, name, shape)
        self.frame.names[name] = cell
        return cell

    def cell(self, node: c_ast.Node, name: str, shape: Cell, depth: int | None = None) -> Cell:
        """A new variable, of the innermost block unless it is lasting or `depth` says otherwise."""
        origin = self.origin(node, name, shape.lasting, depth)
        cell = replace(shape, variable=self.draft.variable(name, shape.type, shape.is_array, origin.key))
        self.lifetimes.begin(cell, origin, self.draft.line(node))
        return cell

    def origin(self, node: c_ast.Node, name: str, lasting: bool, depth: int | None = None) -> Origin:
        if lasting:
            return Origin(id(node), name, "variable")
        return Origin(
            self.lifetimes.key(node), name, "variable", len(self.lifetimes.blocks) if depth is None else depth
        )
