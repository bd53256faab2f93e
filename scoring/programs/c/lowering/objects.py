"""Makes the objects that are more than an integer or an array of them, and gives them their first contents."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions.addresses import INVALID, ONE, ZERO, divided, start_of, times
from scoring.assertions.tree import Node, make, num, var
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import Typed
from scoring.programs.c.literals import string_elements
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell, StructType, Type, Unsupported, innermost
from scoring.programs.c.lowering.draft import Draft, Note
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.storage import Habits, Key, Located, Origin, Slot, Storage, Struct, leaves_of
from scoring.programs.form import Allocate, Assign, Choose, Store


@dataclass
class Objects:
    draft: Draft
    names: Names
    memory: Memory
    # Lowers the length of an array.
    value: Callable[[c_ast.Node], Typed]

    def measured(self, of: Type) -> Type:
        """The type with its lengths as they are now, whatever is assigned later."""
        if not isinstance(of, ArrayType):
            return of
        element, count = self.measured(of.element), of.count
        if count is None and of.length is not None:
            term = self.value(of.length)
            is_stable = isinstance(of.length, c_ast.ID) and of.length.name not in self.draft.modified
            count = (term if is_stable else self.memory.pinned(term, of.length)).node
        return replace(of, element=element, count=count)

    def create(self, origin: Origin, of: Type, node: c_ast.Node, declaration: Key = None) -> Storage:
        """`declaration` is shared by the copies of a variable that are to have the same columns."""
        plan = self.draft.plan
        if origin.key not in plan.objects:
            made = self._storage(origin, declaration or origin.key, "", of, None)
            if isinstance(made, Unsupported):
                raise self.draft.refusal(made, node)
            plan.objects[origin.key] = made
        whole = plan.objects[origin.key]
        self.draft.spend(node, len(list(leaves_of(whole))))
        self.names.lifetimes.begin(whole, origin, self.draft.line(node))
        return whole

    def local(self, node: c_ast.Node, name: str, of: Type, depth: int | None = None) -> Storage:
        """A variable of the innermost block, or a value that the source gives no name."""
        origin = self.names.origin(node, name, False, depth)
        return self.create(origin, of, node, id(node) if id(node) in self.draft.seen_by_loops else None)

    def fill(
        self, whole: Storage, of: Type, node: c_ast.Node, label: str, zeroed: bool, with_pointers: bool = True
    ) -> None:
        """Zeros or inputs. A pointer is left null, or else without a value."""
        line, count = self.draft.line(node), times(*innermost(of)[1])
        for path, leaf, scale in leaves_of(whole):
            name = f"{label[1:]}->{path[1:]}" if path and label.startswith("*") else f"{label}{path}"
            if isinstance(leaf, Slot):
                if with_pointers:
                    self._empty(leaf, line, name, zeroed)
            elif leaf.is_array:
                self.draft.emit(Allocate(line, leaf.variable, times(count, scale), zeroed, name))
            else:
                self.draft.emit(Assign(line, leaf.variable, ZERO) if zeroed else Choose(line, leaf.variable, name))

    def literal(self, node: c_ast.Constant) -> Located:
        """A string literal is one array for the whole run."""
        if (text := string_elements(node.value)) is None:
            raise self.draft.refusal(Unsupported.construct("wide strings that are not plain ASCII"), node)
        (element, codes), line = text, self.draft.line(node)
        of = ArrayType(element, None, count=num(len(codes)))
        with self.draft.into(self.draft.prologue if id(node) not in self.draft.literals else []):
            cell = self.create(Origin(id(node), "text", "literal"), of, node)
            assert isinstance(cell, Cell)
            self.draft.spend(node, len(codes))
            self.fill(cell, of, node, "text", zeroed=True)
            self.draft.emit(*(Store(line, cell.variable, num(at), num(code)) for at, code in enumerate(codes) if code))
        self.draft.literals.add(id(node))
        return Located(start_of(cell), of, is_whole=True)

    def untyped(self, key: Key) -> tuple[Type, bool]:
        """The elements of memory that has no declared type, and whether they are bytes for want of anything better."""
        elements = self.draft.plan.elements
        return elements.get(key, TYPES["unsigned char"]), key not in elements

    def length(self, storage: Storage) -> Node:
        """In integers, pointers or structs."""
        if isinstance(storage, Slot) or not storage.is_array:
            return ONE
        _, leaf, scale = next(leaves_of(storage))
        assert isinstance(leaf, Cell)
        return divided(make("len", var(leaf.variable)), scale)

    def _empty(self, slot: Slot, line: int, label: str, is_null: bool) -> None:
        if is_null and slot.habits.lowest > 0:
            slot.habits.lowest, self.draft.plan.has_changed = 0, True
        self.draft.emit(Note("set" if is_null else "unset", slot, line))
        selector, offset = slot.selector, slot.offset
        if selector and (is_null or slot.habits.lowest > INVALID):
            self.draft.emit(Assign(line, selector, ZERO if is_null else num(slot.habits.lowest)))
        elif selector:
            self.draft.emit(Choose(line, junk := self.draft.temporary(TYPES["_Bool"]), f"{label} != NULL"))
            self.draft.emit(Assign(line, selector, make("neg", var(junk))))
        if offset:
            self.draft.emit(Assign(line, offset, ZERO) if selector else Choose(line, offset, f"the offset of {label}"))
        self.draft.emit(*(Assign(line, each, ZERO) for each in slot.span))

    def _storage(
        self, origin: Origin, declaration: Key, path: str, of: Type, outer: Node | None
    ) -> Storage | Unsupported:
        """`outer` is the length of the array of structs that it is a field of."""
        element, widths = innermost(of)
        count = times(outer or ONE, *widths) if widths or outer else None
        # A struct may be called tmp, and its fields must not be taken for temporaries.
        name, key, lasting = f"{origin.name}{path}".replace(".", ":"), (origin.key, path), not origin.depth
        if isinstance(element, IntegerType):
            variable = self.draft.variable(name, element, count is not None, key)
            length = count.number if count and count.op == "int" else None
            return Cell(variable, element, "array" if count else "integer", lasting, length)
        if isinstance(element, ArrayType):
            if count:
                return bindings.POINTER_ARRAYS
            habits, wide = (
                self.draft.plan.habits.setdefault((declaration, path), Habits()),
                self.draft.arithmetic.difference,
            )
            parts = {"base": TYPES["char"], "offset": wide, "start": wide, "width": wide}
            variables = (self.draft.variable(f"{part}({name})", parts[part], key=(key, part)) for part in parts)
            return Slot(f"{origin.name}{path}", habits, tuple(variables))
        if not isinstance(element, StructType):
            return element
        struct = Struct(element, count is not None)
        for field, inner in element.fields:
            made = self._storage(origin, declaration, f"{path}.{field}", inner, count)
            if isinstance(made, Unsupported):
                struct.refused[field] = made
            else:
                struct.fields[field] = made
        return struct if struct.fields else next(iter(struct.refused.values()), Unsupported.construct("empty structs"))
