"""When objects begin and end. An end is spelled out only for one that a pointer may outlive, or that is freed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pycparser import c_ast

from scoring.assertions.addresses import ONE, ZERO, one_of
from scoring.assertions.tree import TRUE, Node, make, var
from scoring.integers import TYPES
from scoring.programs.c.lowering.bindings import Binding, Cell
from scoring.programs.c.lowering.draft import SHARED, Draft, Item, Note
from scoring.programs.c.lowering.storage import Key, Origin, Storage, Stored, Struct, leaves_of, parts_of
from scoring.programs.form import Allocate, Assign

# The mortal objects of one block, and of the blocks that have been within it.
Block = list[Storage]


@dataclass
class Lifetimes:
    draft: Draft
    blocks: list[Block] = field(default_factory=list)
    # The calls in progress.
    path: tuple[int, ...] = ()

    def key(self, node: c_ast.Node) -> Key:
        return self.path, id(node)

    @contextmanager
    def calling(self, node: c_ast.Node) -> Iterator[None]:
        outer, self.path = self.path, (*self.path, id(node))
        try:
            yield
        finally:
            self.path = outer

    @contextmanager
    def block(self, is_body: bool = False) -> Iterator[None]:
        """A jump may leave a block, so the blocks around it in the function end its objects once more."""
        self.blocks.append(block := Block())
        try:
            yield
        finally:
            self.blocks.pop()
        self.draft.emit(*self.endings(block))
        if self.blocks and not is_body:
            self.blocks[-1] += block

    def end_inner_blocks(self) -> None:
        inner = (each for each in self.blocks[-1] if self.draft.plan.origin(each).depth > len(self.blocks))
        self.draft.emit(*self.endings(inner))

    def begin(self, whole: Storage, origin: Origin, line: int) -> None:
        plan = self.draft.plan
        if not plan.is_general:
            return
        for part in parts_of(whole):
            plan.origins[part] = whole, origin
            if isinstance(part, Struct) and part.is_array:
                plan.interleaved.update(part.fields.values())
        leaves = (leaf for _, leaf, _ in leaves_of(whole))
        variables = (name for x in leaves for name in ((x.variable,) if isinstance(x, Cell) else x.variables))
        owned = filter(None, (*parts_of(whole), *variables, self._flag(whole)))
        self.draft.owners |= dict.fromkeys(owned, SHARED if origin.is_lasting else self.draft.owner)
        self.draft.emit(Note("begins", whole, line))
        if flag := self._flag(whole):
            self.draft.prologue.append(Assign(line, flag, ONE))
            self.draft.emit(Assign(line, flag, ONE))
            if 0 < origin.depth <= len(self.blocks):
                self.blocks[origin.depth - 1].append(whole)

    def adopt(self, parameter: Binding) -> None:
        """A parameter begins before its function's block does."""
        whole = parameter.storage if isinstance(parameter, Stored) else parameter
        if isinstance(whole, Storage) and self._flag(whole):
            self.blocks[-1].append(whole)

    def is_alive(self, storage: Storage) -> Node:
        """An array's length says so too, and unlike the flag is something that an invariant can speak of."""
        if not (flag := self._flag(storage)):
            return TRUE
        arrays = [leaf for _, leaf, _ in leaves_of(storage) if isinstance(leaf, Cell) and leaf.is_array]
        return one_of(
            [*(make(">", make("len", var(each.variable)), 0) for each in arrays[:1]), make("!=", var(flag), 0)]
        )

    def endings(self, objects: Iterable[Storage], line: int = 0) -> list[Item]:
        items: list[Item] = []
        for whole in objects:
            items += [Assign(line, flag, ZERO)] if (flag := self._flag(whole)) else []
            arrays = (leaf for _, leaf, _ in leaves_of(whole) if isinstance(leaf, Cell) and leaf.is_array)
            items += [Allocate(line, each.variable, ZERO, True, "") for each in arrays]
        return items

    def _flag(self, storage: Storage) -> str | None:
        plan = self.draft.plan
        if storage not in plan.origins or not plan.knows("mortal", (origin := plan.origin(storage)).key):
            return None
        return self.draft.variable(f"alive({origin.name})", TYPES["_Bool"], key=("alive", origin.key))
