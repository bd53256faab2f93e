"""Where an array of integers gets its length and its first elements: a declaration, or malloc."""

from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.addresses import times
from scoring.assertions.tree import Node, make, num
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import Typed, constant, size_of
from scoring.programs.c.literals import string_elements
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.memory import Lvalue, Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.syntax import called_name, is_null, is_text, without_casts
from scoring.programs.form import Assume

MALLOC_SUCCEEDS = "malloc and calloc are assumed to succeed."
WHOLE_ELEMENTS = "The bytes that memcpy, memmove and memset are given are assumed to be a whole number of elements."


@dataclass
class Allocation:
    draft: Draft
    names: Names
    memory: Memory
    expressions: Expressions

    def declare_array(self, node: c_ast.Decl, declared: ArrayType, lasting: bool, initialised: bool) -> None:
        assert isinstance(declared.element, IntegerType)
        if declared.is_pointer:
            if not initialised or (lasting and node.init and not is_null(node.init)):
                raise self.draft.refusal(bindings.NOT_YET, node)
            cell = self.names.bind(node, Cell("", declared.element, "pointer", lasting))
            starts_null = node.init is None or is_null(node.init)
            if starts_null or node.name in self.draft.unit.assigned:
                self.draft.moved.add(cell.variable)
            if starts_null:
                self.memory.make_null(cell, node.name, node)
            else:
                self.point(cell, node.name, node.init)
                self.memory.never_null.add(cell.variable)
            return
        elements = self._elements(node.init) if node.init else {}
        if declared.length is None and not elements:
            raise self.draft.refusal(f'the array "{node.name}" has no length', node)
        length = self.expressions.value(declared.length) if declared.length else constant(max(elements) + 1)
        if elements and length.constant is None:
            cause = f'the array "{node.name}" has first values, so its length must be a constant'
            raise self.draft.refusal(f"{cause}. Use #define or an enum", node)
        cell = self.names.bind(node, Cell("", declared.element, "array", lasting, length.constant))
        zeroed = initialised and (lasting or node.init is not None)
        self.memory.allocate(node, node.name, cell, length.node, zeroed)
        for index, element in elements.items() if initialised else ():
            if index < (length.constant or 0):
                term = element if isinstance(element, Typed) else self.expressions.value(element)
                self.memory.write(Lvalue(cell, num(index)), term, node)

    def point(self, cell: Cell, name: str, target: c_ast.Node) -> None:
        """Give a pointer fresh memory or none, which is all that it may be given."""
        target = without_casts(target)
        called = called_name(target)
        sizes = target.args.exprs if called and target.args else []
        own = self.draft.unit.functions.get(called)
        # A parameter stands for its argument's variable, so it would follow a global pointer to the new memory.
        inputs = (each for frame in self.names.frames for each in frame.inputs.values())
        passed = any(each.kind == "parameter" and each.variable == cell.variable for each in inputs)
        allocates = (called, len(sizes)) in (("malloc", 1), ("calloc", 2)) and not (own and own.definition)
        if cell.kind != "pointer" or passed or not (allocates or is_null(target)):
            raise self.draft.refusal(bindings.NOT_YET, target)
        if not allocates:
            self.memory.make_null(cell, name, target)
            return
        total = sizes[0] if called == "malloc" else c_ast.BinaryOp("*", *sizes, target.coord)
        length = self.count(total, size_of(cell.type))
        self.memory.allocate(target, name, cell, length, zeroed=called == "calloc")
        self.draft.notice(MALLOC_SUCCEEDS)

    def _elements(self, init: c_ast.Node) -> dict[int, c_ast.Node | Typed]:
        only = init.exprs[0] if isinstance(init, c_ast.InitList) and len(init.exprs) == 1 else init
        if is_text(only) and (text := string_elements(only.value)):
            return dict(enumerate(map(constant, text[1])))
        if not isinstance(init, c_ast.InitList):
            raise self.draft.refusal("an array's first values must be in braces", init)
        elements, index = {}, -1
        for each in init.exprs:
            index += 1
            if isinstance(each, c_ast.NamedInitializer):
                designator, each = getattr(each.name[0], "expr", each.name[0]), each.expr
                index = self.expressions.fixed(designator, "an index").node.number
            elements[index] = each
        return elements

    def count(self, total: c_ast.Node, size: int, exactly: bool = False) -> Node:
        """How many elements fit in this many bytes. `n * sizeof(int)` is simply n."""
        if isinstance(total, c_ast.BinaryOp) and total.op == "*":
            left, right = self.expressions.value(total.left), self.expressions.value(total.right)
            if size in (left.constant, right.constant):
                return right.node if left.constant == size else left.node
            for factor, other in ((left, right), (right, left)) if self.draft.plan.is_general else ():
                if factor.constant is not None and factor.constant % size == 0:
                    return times(other.node, num(factor.constant // size))
            whole = self.draft.arithmetic.binary("*", left, right)
        else:
            whole = self.expressions.value(total)
        if exactly and whole.constant is not None and whole.constant % size:
            raise self.draft.refusal(bindings.PUNNING, total)
        if exactly and whole.constant is None:
            whole = self.memory.pinned(whole, total)
            self.draft.emit(Assume(self.draft.line(total), make("==", make("%", whole.node, size), 0)))
            self.draft.notice(WHOLE_ELEMENTS)
        return self.draft.arithmetic.binary("/", whole, constant(size, self.draft.arithmetic.size)).node
