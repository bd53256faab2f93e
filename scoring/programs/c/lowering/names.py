"""What each name means at the place that is being lowered, and the calls that are in progress there."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.programs.c.arithmetic import Typed, constant
from scoring.programs.c.lowering.bindings import Binding, Cell, Unsupported, cells_among
from scoring.programs.c.lowering.draft import Draft, Item, LoopSite
from scoring.programs.c.lowering.jumps import Jumps
from scoring.programs.c.lowering.moments import Moment


@dataclass
class Frame:
    """One inlined call."""

    function: str
    names: ChainMap[str, Binding]
    line: int = 0
    # The variable that takes the returned value, if anything reads it.
    result: Cell | None = None
    exit: int = 0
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

    def __post_init__(self) -> None:
        self.frames.append(Frame("", ChainMap(self.globals)))

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        try:
            yield
        finally:
            self.frames.pop()

    @contextmanager
    def block(self) -> Iterator[None]:
        frame = self.frame
        frame.names = frame.names.new_child()
        try:
            yield
        finally:
            frame.names = frame.names.parents

    def look_up(self, node: c_ast.ID) -> Cell | Typed:
        found = self.frame.names.get(node.name)
        if isinstance(found, Cell | Typed):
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

    def cells(self) -> dict[str, Cell]:
        """The variables in scope, in the order of their declarations."""
        return cells_among(self.frame.names)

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
        if isinstance(earlier, Cell) and not shape.lasting:
            raise self.draft.refusal(f'"{name}" is declared twice in one block', node)
        reused = isinstance(earlier, Cell) and (earlier.type, earlier.kind) == (shape.type, shape.kind) and earlier
        variable = reused.variable if reused else self.draft.variable(name, shape.type, shape.is_array)
        self.frame.names[name] = cell = Cell(variable, shape.type, shape.kind, shape.lasting, shape.length)
        return cell
