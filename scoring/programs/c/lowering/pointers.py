"""C's operators and conversions on pointers."""

from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions import addresses
from scoring.assertions.addresses import NULL, ZERO, PointerValue, chosen, compare, denied, every, minus, times
from scoring.assertions.tree import TRUE, Node, make, var
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import INT, Typed, flag
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell, StructType, Type, Unsupported, innermost
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.storage import Operand, Slot, Storage, Struct, TypedPointer, parts_of
from scoring.programs.form import Choose

NULL_POINTER = TypedPointer(PointerValue(null=TRUE, lowest=NULL), bindings.VOID)
ANY_ORDER = "Two different arrays may lie in memory in either order."


def stride(of: Type) -> Node:
    return times(*innermost(of)[1])


@dataclass
class Pointers:
    draft: Draft
    objects: Objects

    def as_pointer(self, value: Operand, node: c_ast.Node) -> TypedPointer:
        if isinstance(value, TypedPointer):
            return value
        if isinstance(value, Typed) and value.constant == 0:
            return NULL_POINTER
        is_number = isinstance(value, Typed)
        raise self.draft.refusal(bindings.NUMBERS_AS_POINTERS if is_number else "a struct is used as a pointer", node)

    def converted(self, value: Operand, to: Type, node: c_ast.Node) -> TypedPointer:
        """As a pointer to this type. Memory that has no type yet takes this one."""
        at, element, plan = self.as_pointer(value, node).at, innermost(to)[0], self.draft.plan
        if element == bindings.VOID:
            return TypedPointer(at, to)
        if isinstance(element, Unsupported):
            raise self.draft.refusal(element, node)
        untyped = [each for each in at.targets if plan.origin(each).is_untyped]
        for each in untyped:
            plan.learn_elements(plan.origin(each).key, element)
        at = replace(at, cases=tuple(case for case in at.cases if case[1] not in untyped))
        if not all(_holds(each, element) for each in at.targets):
            raise self.draft.refusal(bindings.PUNNING, node)
        return TypedPointer(at, to)

    def stepped(self, pointer: TypedPointer, steps: Node, node: c_ast.Node) -> TypedPointer:
        """For an access, which has a check of its own."""
        if pointer.to == bindings.VOID and not all(_holds(each, TYPES["char"]) for each in pointer.at.targets):
            raise self.draft.refusal(bindings.PUNNING, node)
        if steps != ZERO:
            self.index(pointer)
        return replace(pointer, at=pointer.at.moved(times(steps, stride(pointer.to))))

    def index(self, pointer: TypedPointer) -> None:
        """An input that is reached at other offsets than 0 is an array."""
        plan = self.draft.plan
        for each in pointer.at.targets if plan.is_general else ():
            whole, origin = plan.origins[each]
            if origin.kind == "input" and whole == each:
                plan.learn("indexed", origin.key)

    def added(self, pointer: TypedPointer, op: str, steps: Typed, node: c_ast.Node) -> TypedPointer:
        signed = steps.node if op == "+" else addresses.negated(steps.node)
        result, arithmetic = self.stepped(pointer, signed, node), self.draft.arithmetic
        if arithmetic.integers == "wrap" and not steps.fits(INT):
            offset = make("cast", result.at.offset, value=arithmetic.difference.name)
            result = replace(result, at=replace(result.at, offset=offset))
        if signed != ZERO:
            self.check_formed(result.at, node, steps.never_negative and (1 if op == "+" else -1))
        return result

    def check_formed(self, at: PointerValue[Storage], node: c_ast.Node, direction: int = 0) -> None:
        """A pointer may be within its array or just past its end. A step of known `direction` risks one end only."""
        if self.draft.arithmetic.integers != "checked":
            return
        self.draft.need(at.is_in_an_array, "no arithmetic on a pointer that is null or has no value", node)
        kept = self.loosened(at)
        first, end = (kept.span[0], addresses.plus(*kept.span)) if kept.span else (ZERO, self.end(at))
        ends = [compare("<=", first, at.offset)] * (direction <= 0) + [compare("<=", at.offset, end)] * (direction >= 0)
        self.draft.need(every(*ends), "no pointer outside its array", node)

    def end(self, at: PointerValue[Storage]) -> Node:
        return at.pick(self.objects.length)

    def loosened(self, at: PointerValue[Storage]) -> PointerValue[Storage]:
        """A pointer that is kept may range over a whole grid, but not from one struct's field to the next one's."""
        return at if self.draft.plan.interleaved.intersection(at.targets) else replace(at, span=None, guard=TRUE)

    def spanned(self, at: PointerValue[Storage]) -> PointerValue[Storage]:
        return at if at.span else replace(at, span=(ZERO, chosen(at.is_in_an_array, self.end(at), ZERO)))

    def either(
        self, condition: Node, then: PointerValue[Storage], other: PointerValue[Storage]
    ) -> PointerValue[Storage]:
        sides = [self.loosened(then), self.loosened(other)]
        return addresses.either(condition, *(map(self.spanned, sides) if any(each.span for each in sides) else sides))

    def binary(self, op: str, left: Operand, right: Operand, node: c_ast.Node) -> Operand:
        if op == "+" and isinstance(left, Typed):
            left, right = right, left
        if op in ("+", "-") and isinstance(left, TypedPointer) and isinstance(right, Typed):
            return self.added(left, op, right, node)
        if op not in ("-", "==", "!=", "<", "<=", ">", ">="):
            raise self.draft.refusal(f'"{op}" does not apply to a pointer or a struct', node)
        one, other = self.as_pointer(left, node), self.as_pointer(right, node)
        self._refuse_fields_of_one_struct(op, one.at, other.at, node)
        if op in ("==", "!="):
            same = addresses.equal(one.at, other.at, lambda a, b: a == b)
            return flag(same if op == "==" else denied(same))
        arithmetic, together = self.draft.arithmetic, addresses.in_one_array(one.at, other.at, lambda a, b: a == b)
        if op == "-" or arithmetic.integers == "checked":
            self.draft.need(together, "no order or difference of pointers into different arrays", node)
        if op == "-":
            distance = addresses.divided(minus(one.at.offset, other.at.offset), stride(one.to))
            return arithmetic.stored(distance, arithmetic.difference)
        ordered = compare(op, one.at.offset, other.at.offset)
        if together != TRUE and arithmetic.integers != "checked":
            ordered = chosen(together, ordered, make(op, self._rank(one.at, node), self._rank(other.at, node)))
        return flag(ordered)

    def _rank(self, at: PointerValue[Storage], node: c_ast.Node) -> Node:
        """Where the array lies in memory. Each has one input for that, and no two get the same rank."""
        rank, ranks = ZERO, self.draft.ranks
        for when, target in at.cases:
            if target not in ranks:
                label = f"the place of {self.draft.plan.origin(target).name} in memory"
                place = self.draft.temporary(TYPES["unsigned char"])
                self.draft.prologue.append(Choose(self.draft.line(node), place, label))
                ranks[target] = make("+", make("*", var(place), 1 << 20), len(ranks) + 1)
                self.draft.notice(ANY_ORDER)
            rank = chosen(when, ranks[target], rank)
        return rank

    def _refuse_fields_of_one_struct(
        self, op: str, left: PointerValue[Storage], right: PointerValue[Storage], node: c_ast.Node
    ) -> None:
        origins = self.draft.plan.origins
        for one in left.targets:
            for other in right.targets:
                may_differ = op in ("==", "!=") and one not in parts_of(other) and other not in parts_of(one)
                if one != other and origins[one][0] == origins[other][0] and not may_differ:
                    raise self.draft.refusal(Unsupported.construct("comparisons of the addresses of fields"), node)


def _holds(storage: Storage, element: Type) -> bool:
    if isinstance(element, IntegerType):
        return isinstance(storage, Cell) and storage.type.bits == element.bits
    if isinstance(element, StructType):
        return isinstance(storage, Struct) and storage.type == element
    return isinstance(storage, Slot) and isinstance(element, ArrayType)
