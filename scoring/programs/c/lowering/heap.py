"""malloc, calloc, alloca and free, in a program whose pointers are more than names for arrays."""

from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.addresses import ONE, ZERO, chosen, compare, every, one_of, start_of
from scoring.assertions.tree import TRUE, Node
from scoring.integers import IntegerType
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access
from scoring.programs.c.lowering.allocation import MALLOC_SUCCEEDS, Allocation
from scoring.programs.c.lowering.bindings import ArrayType, Type
from scoring.programs.c.lowering.draft import Draft, HeapSite, Mark, jump_unless
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.memory import BAD_FREE, DOUBLE_FREE
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.sizes import element_size
from scoring.programs.c.lowering.storage import Origin, Storage, TypedPointer

# How many arguments each takes.
ALLOCATORS = {"malloc": 1, "calloc": 2, "alloca": 1}


@dataclass
class Heap:
    draft: Draft
    names: Names
    objects: Objects
    access: Access
    expressions: Expressions
    allocation: Allocation

    def allocate(self, name: str, node: c_ast.FuncCall, sizes: list[c_ast.Node]) -> TypedPointer:
        """Its elements have the type of the first pointer that it becomes. Room for just one is no array."""
        element, is_untyped = self.objects.untyped(self.names.lifetimes.key(node))
        total = c_ast.BinaryOp("*", *sizes, node.coord) if name == "calloc" else sizes[0]
        count = self.allocation.count(total, element_size(element, self.draft.arithmetic, self.draft.line(node)))
        is_bytes = isinstance(element, IntegerType) and element.bits == 8
        of = element if count == ONE and not is_bytes else ArrayType(element, None, count=count)
        whole = self.new(node, of, zeroed=name == "calloc", is_untyped=is_untyped, on_stack=name == "alloca")
        self.draft.allocations.append(HeapSite(node, element, count, self.names.in_scope()))
        return TypedPointer(start_of(whole), bindings.VOID)

    def new(
        self, node: c_ast.FuncCall, of: Type, *, zeroed: bool, is_untyped: bool = False, on_stack: bool = False
    ) -> Storage:
        key = self.names.lifetimes.key(node)
        name = self.draft.plan.labels.get(key, "memory")
        label = name if isinstance(of, ArrayType) and not of.is_pointer else f"*{name}"
        origin = Origin(key, label, "stack" if on_stack else "heap", self.names.frame.depth * on_stack, is_untyped)
        whole = self.objects.create(origin, of, node)
        self.objects.fill(whole, of, node, label, zeroed)
        self.draft.notice("alloca is assumed to succeed." if on_stack else MALLOC_SUCCEEDS)
        return whole

    def free(self, argument: c_ast.Node, node: c_ast.FuncCall) -> None:
        plan, lifetimes, line = self.draft.plan, self.names.lifetimes, self.draft.line(node)
        at = self.access.pinned(self.expressions.pointer(argument).at, node)
        freeable: list[tuple[Node, Storage]] = []
        for when, target in at.cases:
            whole, origin = plan.origins[target]
            if whole == target and origin.kind in ("heap", "input"):
                freeable.append((when, target))
                plan.learn("mortal", origin.key)
                if origin.kind == "input":
                    self.draft.notice(f"{origin.name} is freed, so it is taken to come from malloc.")
        at_start = every(one_of(when for when, _ in freeable), compare("==", at.offset, ZERO))
        is_sure = at.lowest == 1 and len(freeable) == len(at.cases)
        self.draft.need(compare("==", at.offset, ZERO) if is_sure else one_of([at.null, at_start]), BAD_FREE, node)
        alive = (chosen(when, lifetimes.is_alive(each), TRUE) for when, each in freeable)
        if self.draft.arithmetic.integers == "checked":
            self.draft.need(every(*alive), DOUBLE_FREE, node)
        for when, target in freeable:
            past = self.draft.label()
            self.draft.emit(*jump_unless(line, when, past), *lifetimes.endings([target], line), Mark(past))
