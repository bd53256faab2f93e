"""Functions that are called by their contracts: the recursive ones, and those that `--modular` names.

A caller puts its arguments where the procedure's first instructions copy them from, and finds the result likewise. A
function of integers is lowered once. Any other is lowered once for each call from outside its own recursion, so that
its pointers stay tied to that caller's arrays.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pycparser import c_ast

from scoring.assertions.scope import Point, at
from scoring.errors import Refusal
from scoring.integers import IntegerType
from scoring.programs.c.lowering.access import Access, located
from scoring.programs.c.lowering.bindings import TABLE_HINT, ArrayType, Binding, Cell, Type, Unsupported, as_parameter
from scoring.programs.c.lowering.draft import HALT, SHARED, Draft, Item, LoopSite, Mark, Note, flattened
from scoring.programs.c.lowering.names import Frame, Names
from scoring.programs.c.lowering.storage import Slot, Storage, Stored, leaves_of
from scoring.programs.c.syntax import Function
from scoring.programs.form import Call, Jump, Return

RESULT = "\\result"
Kept = Cell | Stored


@dataclass
class _Copy:
    function: Function
    label: int
    # Where a caller leaves each argument, and finds the result.
    arguments: dict[str, Kept] = field(default_factory=dict)
    result: Kept | None = None
    items: list[Item] = field(default_factory=list)


@dataclass
class Procedures:
    draft: Draft
    names: Names
    access: Access
    # These are `Calls`' own. They make a parameter or a result, make a frame, and lower a body in the frame in hand.
    variable: Callable[[c_ast.Node, str, Type, int], Kept]
    frame_of: Callable[[Function], Frame]
    body: Callable[[Function, Mapping[str, Binding]], None]
    copies: dict[int, _Copy] = field(default_factory=dict)
    # The copy that a call of each function now goes to.
    _in_use: dict[str, _Copy] = field(default_factory=dict)

    def call(self, function: Function, returned: Type, line: int) -> None:
        """Pass on the parameters of the frame in hand, and give it the result."""
        frame, node = self.names.frame, function.declaration
        self.draft.need_general(node)
        copy = self._in_use.get(function.name) or self._lowered(function, returned)
        for name, place in copy.arguments.items():
            given = frame.names[name]
            assert isinstance(given, Kept)
            self._pass(given, place, node)
        self.draft.emit(Call(line, copy.label))
        self.draft.emit(*(Note("set", each, line) for each in _leaves([copy.result]) if isinstance(each, Slot)))
        if frame.result and copy.result:
            self._pass(copy.result, frame.result, node)

    def mark(self, function: Function, point: Point) -> None:
        """Take a row here. At the exit, a parameter is the value that was passed."""
        frame, node = self.names.frame, function.declaration
        names = dict(frame.names) | ({RESULT: frame.result} if point == "exit" and frame.result else {})
        columns = self.names.columns(names)
        cells, earlier = dict(columns.cells), {}
        if point == "exit":
            assert function.definition
            node, inputs = function.definition.body, {cell.variable: name for name, cell in frame.inputs.items()}
            for name, cell in columns.cells.items():
                if cell.variable in inputs and self.draft.owners.get(cell.variable) == self.draft.owner:
                    cells[name] = replace(cell, variable=self.names.first_value(inputs[cell.variable]))
                elif cell.variable in inputs:
                    earlier[at(name, "Pre")] = self.names.first_value(inputs[cell.variable]), name
        site = LoopSite(node, frame.line, function.name, cells, earlier, names, columns.regions, columns.objects, point)
        variables = (*(cell.variable for cell in cells.values()), *(copy for copy, _ in earlier.values()))
        self.draft.emit(self.draft.new_head(site, variables, end := self.draft.label()), Mark(end))

    def finish(self) -> None:
        """Put the procedures that are called after the entry. A call within `sizeof` is none."""
        called, waiting = dict[int, _Copy](), [self.draft.items]
        while waiting:
            for each in flattened(waiting.pop()):
                if isinstance(each, Call) and each.to not in called:
                    called[each.to] = self.copies[each.to]
                    waiting.append(called[each.to].items)
        if called:
            self.draft.emit(Jump(0, HALT), *(each.items for each in called.values()))
        for copy in called.values():
            self._check_memory(copy)

    def _lowered(self, function: Function, returned: Type) -> _Copy:
        lifetimes, caller, node = self.names.lifetimes, self.names.frame, function.declaration
        copy = self._in_use[function.name] = _Copy(function, self.draft.label())
        self.copies[copy.label] = copy
        given = {each: caller.names[each.name] for each in function.parameters if each.name}
        declared = {each: _unmeasured(kept) for each, kept in given.items() if isinstance(kept, Kept)}
        with self.draft.owned_by(SHARED), self.draft.into(self.draft.prologue), lifetimes.calling(node):
            copy.arguments = {x.name: self.variable(x, x.name, of, caller.depth) for x, of in declared.items()}
            if not isinstance(returned, Unsupported):
                copy.result = self.variable(node, "result", returned, max(1, caller.depth - 1))
        with self.draft.owned_by(copy.label), self.draft.into(copy.items), lifetimes.calling(function.definition):
            self.draft.emit(Mark(copy.label))
            with self.names.within(frame := self.frame_of(function)):
                own = {each.name: self.variable(each, each.name, of, frame.depth) for each, of in declared.items()}
                for name, kept in own.items():
                    self._pass(copy.arguments[name], kept, node)
                frame.result = copy.result
                self.body(function, {each.name: kept for each, kept in given.items()} | own)
            self.draft.emit(Return(frame.line))
        kinds = (*declared.values(), *([copy.result.type] if copy.result else []))
        if not all(isinstance(each, IntegerType) for each in kinds):
            del self._in_use[function.name]
        return copy

    def _pass(self, source: Kept, target: Kept, node: c_ast.Node) -> None:
        self.access.store(located(target), self.access.load(located(source), node), node)

    def _check_memory(self, copy: _Copy) -> None:
        """All calls keep a local in one variable, so no pointer to it may get to another call, or outlast its own."""
        lasting = [x for x, (_, origin) in self.draft.plan.origins.items() if origin.is_lasting]
        waiting, seen = [*_leaves([*copy.arguments.values(), copy.result]), *lasting], set[Storage]()
        while waiting:
            if (each := waiting.pop()) in seen:
                continue
            seen.add(each)
            if self.draft.owners.get(each) == copy.label:
                name, what = copy.function.name, self.draft.plan.origin(each).name
                cause = f'{name}() is called by its contract, so a pointer to its own "{what}" may not leave the call'
                raise Refusal(
                    f"{cause}, nor enter another call of it. {TABLE_HINT}",
                    line=self.draft.line(copy.function.declaration),
                )
            waiting += each.targets if isinstance(each, Slot) else [leaf for _, leaf, _ in leaves_of(each)]


def _unmeasured(parameter: Kept) -> Type:
    """Its type without the widths that its rows have in this call, and as the pointer that a declared array is."""

    def bare(of: Type) -> Type:
        if not isinstance(of, ArrayType):
            return of
        return replace(of, element=bare(of.element), count=None if of.length else of.count)

    return as_parameter(bare(located(parameter).type))


def _leaves(variables: Iterable[Kept | None]) -> Iterator[Storage]:
    for each in variables:
        if isinstance(each, Stored):
            yield from (leaf for _, leaf, _ in leaves_of(each.storage))
