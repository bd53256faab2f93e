"""Reading, writing and making variables and arrays.

Until the plan is general, a pointer is the array that malloc gave it, and a null one is an empty array.
"""

from dataclasses import dataclass, field

from pycparser import c_ast

from scoring.assertions.tree import FALSE, Node, make, num, var
from scoring.integers import TYPES
from scoring.programs.c.arithmetic import Typed, constant
from scoring.programs.c.literals import characters
from scoring.programs.c.lowering.bindings import NOT_YET, Cell
from scoring.programs.c.lowering.draft import ArraySite, Draft, flattened
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.storage import Storage
from scoring.programs.form import TEMPORARY, Allocate, Assert, Assign, Choose, Store, Variable

BAD_FREE, DOUBLE_FREE = "no free of what malloc did not give", "no second free of the same memory"
# What a pointer that may be freed twice holds.
_FREED, _MEMORY, _NOTHING = range(3)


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
    # The arrays that are string literals, those that are declared, and those that have been freed.
    texts: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    freed: set[str] = field(default_factory=set)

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
        self.declared.update([cell.variable] * (cell.kind == "array"))
        self._hold(cell, num(_MEMORY), node)

    def is_literal(self, storage: Storage) -> bool:
        if storage in self.draft.plan.origins:
            return self.draft.plan.origin(storage).kind == "literal"
        return isinstance(storage, Cell) and storage.variable in self.texts

    def free(self, cell: Cell, name: str, node: c_ast.Node) -> None:
        line, array = self.draft.line(node), cell.variable
        if self.draft.arithmetic.integers == "checked":
            if array in self.declared | self.texts:
                self.draft.emit(Assert(line, FALSE, BAD_FREE))
            elif array in self.freed or self._may_go_back():
                self.draft.plan.learn("mortal", array)
            self.freed.add(array)
        if self.draft.plan.knows("mortal", array):
            held = var(f"held({array})")
            is_held = make("||", make(">", make("len", var(array)), 0), make("!=", held, _FREED))
            self.draft.emit(Assert(line, is_held, DOUBLE_FREE))
            self._hold(cell, make("?:", make("==", held, _NOTHING), _NOTHING, _FREED), node)
        self.draft.emit(Allocate(line, array, num(0), True, name))

    def _hold(self, cell: Cell, state: Node, node: c_ast.Node) -> None:
        if self.draft.plan.knows("mortal", cell.variable):
            self.draft.variables[held := f"held({cell.variable})"] = Variable(TYPES["char"])
            self.draft.emit(Assign(self.draft.line(node), held, state))

    def _may_go_back(self) -> bool:
        return any(frame.loops or frame.jumps.labels for frame in self.names.frames)

    def text_argument(self, name: str, literal: c_ast.Constant) -> Cell:
        """A string literal that is passed to a function, as an array of its own."""
        codes, of = [*characters(literal.value), 0], TYPES["char"]
        self.draft.spend(literal, len(codes))
        cell = Cell(self.draft.variable(name, of, True), of, "parameter")
        self.draft.emit(Allocate(self.draft.line(literal), cell.variable, num(len(codes)), True, name))
        for index, code in enumerate(codes[:-1]):
            self.write(Lvalue(cell, num(index)), constant(code), literal)
        self.never_null.add(cell.variable)
        self.texts.add(cell.variable)
        return cell

    def make_null(self, cell: Cell, name: str, node: c_ast.Node) -> None:
        if self._may_go_back() and cell.variable in self.null_tested:
            raise self.draft.refusal(NOT_YET, node)
        self.never_null.discard(cell.variable)
        self.draft.emit(Allocate(self.draft.line(node), cell.variable, num(0), True, name))
        self._hold(cell, num(_NOTHING), node)

    def null_test(self, node: c_ast.ID, cell: Cell) -> Typed:
        """1, for an array that cannot be null here."""
        last = next(reversed(list(flattened(self.draft.items[-1:]))), None)
        just_made = isinstance(last, Allocate) and last.target == cell.variable and last.length != num(0)
        if cell.kind == "array" or cell.variable in self.never_null or just_made:
            self.null_tested.add(cell.variable)
            return constant(1)
        raise self.draft.refusal(NOT_YET, node)
