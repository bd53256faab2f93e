"""Reading, writing and making variables and arrays, and what is known of null pointers."""

from dataclasses import dataclass, field

from pycparser import c_ast

from scoring.assertions.tree import Node, make, num, var
from scoring.integers import TYPES
from scoring.programs.c.arithmetic import Typed, constant
from scoring.programs.c.literals import characters
from scoring.programs.c.lowering.bindings import Cell, Unsupported
from scoring.programs.c.lowering.draft import ArraySite, Draft, flattened
from scoring.programs.c.lowering.names import Names
from scoring.programs.form import TEMPORARY, Allocate, Assign, Choose, Store

_MAY_BE_NULL = Unsupported.construct("pointers that may be null")


@dataclass(frozen=True)
class Lvalue:
    """What can be assigned to: an integer variable, or one element of an array."""

    cell: Cell
    index: Node | None = None


@dataclass
class Memory:
    draft: Draft
    names: Names
    # Pointers that have had memory since their declaration.
    never_null: set[str] = field(default_factory=set)
    # Those of them that a test has taken not to be null.
    null_tested: set[str] = field(default_factory=set)

    def read(self, place: Lvalue) -> Typed:
        whole = var(place.cell.variable)
        node = whole if place.index is None else make("index", whole, place.index)
        return self.draft.arithmetic.stored(node, place.cell.type)

    def write(self, place: Lvalue, term: Typed, node: c_ast.Node, name: str = "") -> None:
        line, cell = self.draft.line(node), place.cell
        stored = self.draft.arithmetic.convert(term, cell.type).node
        last = self.draft.items[-1] if self.draft.items else None
        if place.index is not None:
            self.draft.emit(Store(line, cell.variable, place.index, stored))
        elif name and isinstance(last, Choose) and last.target.startswith(TEMPORARY) and stored == var(last.target):
            # In `n = unknown()`, players know the input as n.
            if self.draft.variables[last.target].type == cell.type:
                self.draft.items[-1] = Choose(line, cell.variable, name)
            else:
                self.draft.items[-1] = Choose(line, last.target, name)
                self.draft.emit(Assign(line, cell.variable, stored))
        else:
            self.draft.emit(Assign(line, cell.variable, stored))

    def pinned(self, term: Typed, node: c_ast.Node) -> Typed:
        """The term's value now, safe from what is assigned later."""
        if term.constant is not None:
            return term
        self.draft.emit(Assign(self.draft.line(node), held := self.draft.temporary(term.type), term.node))
        return Typed(var(held), term.type, term.range)

    def allocate(self, node: c_ast.Node, name: str, cell: Cell, length: Node, zeroed: bool) -> None:
        self.draft.spend(node, len(cells := self.names.cells()))
        self.draft.emit(Allocate(self.draft.line(node), cell.variable, length, zeroed, name))
        self.draft.arrays.append(ArraySite(node, name, cell, length, cells))

    def text_argument(self, name: str, literal: c_ast.Constant) -> Cell:
        """A string literal that is passed to a function, as an array of its own."""
        codes, of = [*characters(literal.value), 0], TYPES["char"]
        self.draft.spend(literal, len(codes))
        cell = Cell(self.draft.variable(name, of, True), of, "parameter")
        self.draft.emit(Allocate(self.draft.line(literal), cell.variable, num(len(codes)), True, name))
        for index, code in enumerate(codes[:-1]):
            self.write(Lvalue(cell, num(index)), constant(code), literal)
        self.never_null.add(cell.variable)
        return cell

    def make_null(self, cell: Cell, name: str, node: c_ast.Node) -> None:
        may_go_back = any(frame.loops or frame.jumps.labels for frame in self.names.frames)
        if may_go_back and cell.variable in self.null_tested:
            raise self.draft.refusal(_MAY_BE_NULL, node)
        self.never_null.discard(cell.variable)
        self.draft.emit(Allocate(self.draft.line(node), cell.variable, num(0), True, name))

    def null_test(self, node: c_ast.ID, cell: Cell) -> Typed:
        """1, for an array that cannot be null here."""
        last = next(reversed(list(flattened(self.draft.items[-1:]))), None)
        just_made = isinstance(last, Allocate) and last.target == cell.variable and last.length != num(0)
        if cell.kind == "array" or cell.variable in self.never_null or just_made:
            self.null_tested.add(cell.variable)
            return constant(1)
        raise self.draft.refusal(_MAY_BE_NULL, node)
