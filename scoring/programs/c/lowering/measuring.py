"""`sizeof` and `offsetof`."""

from dataclasses import dataclass

from pycparser import c_ast

from scoring.programs.c.arithmetic import Typed, constant, size_of
from scoring.programs.c.lowering.access import located
from scoring.programs.c.lowering.bindings import ArrayType, StructType, Type, Unsupported, integers_of
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.sizes import bytes_of, element_size, offset_of


@dataclass
class Measuring:
    draft: Draft
    names: Names
    declarators: Declarators
    objects: Objects

    def size(self, node: c_ast.Node) -> Typed:
        arithmetic, line = self.draft.arithmetic, self.draft.line(node)
        if cell := self.names.array_named(node):
            is_array = cell.kind == "array"
            return bytes_of(located(cell).type if is_array else ArrayType(cell.type, None, True), arithmetic, line)
        if not isinstance(node, c_ast.Typename):
            return bytes_of(self.declarators.type_of_expression(node), arithmetic, line)
        with self.draft.unevaluated():
            measured = self.declarators.type_of(node)
        if isinstance(measured, ArrayType) and measured.length and (element := integers_of(measured)):
            return arithmetic.binary(
                "*", self.objects.value(measured.length), constant(size_of(element), arithmetic.size)
            )
        return bytes_of(self.objects.measured(measured), arithmetic, line)

    def member(self, struct: Type, path: c_ast.Node) -> tuple[int, Type]:
        """The offset and the type of a member such as `a.b[2]`."""
        arithmetic, line = self.draft.arithmetic, self.draft.line(path)
        start, outer = (0, struct) if isinstance(path, c_ast.ID) else self.member(struct, path.name)
        if isinstance(path, c_ast.ArrayRef) and isinstance(outer, ArrayType) and not outer.is_pointer:
            index = self.declarators.fixed(path.subscript, "an index in offsetof").node.number
            return start + index * element_size(outer.element, arithmetic, line), outer.element
        name = getattr(path, "field", path).name
        if not isinstance(outer, StructType) or name not in dict(outer.fields):
            raise self.draft.refusal(outer if isinstance(outer, Unsupported) else "offsetof needs a field", path)
        return start + offset_of(outer, name, arithmetic, line), outer.field(name)
