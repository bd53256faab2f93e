"""`&&`, `||` and `?:`. Each is one term unless a side that may be skipped has instructions of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.tree import FALSE, TRUE, Node, make, var
from scoring.programs.c.arithmetic import INT, Typed, flag, negation
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access, located
from scoring.programs.c.lowering.bindings import ArrayType, StructType
from scoring.programs.c.lowering.draft import Draft, Item, Mark, jump_unless
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.storage import Located, Operand, Stored, TypedPointer
from scoring.programs.form import Assign, Jump


@dataclass
class Choices:
    draft: Draft
    objects: Objects
    access: Access
    evaluate: Callable[[c_ast.Node], Operand]
    condition: Callable[[c_ast.Node], Node]

    def connective(self, node: c_ast.BinaryOp) -> Typed:
        decisive = TRUE if node.op == "||" else FALSE
        left, gap, start = self.condition(node.left), self.draft.gap(), len(self.draft.items)
        right = self.condition(node.right)
        if self.draft.is_quiet_since(start):
            if left.op in ("true", "false"):
                return flag(left if left == decisive else right)
            return flag(left if right == negation(decisive) else make(node.op, left, right))
        line, held, past = self.draft.line(node), self.draft.temporary(INT), self.draft.label()
        gap.append(Assign(line, held, flag(decisive).node))
        gap += jump_unless(line, left if node.op == "&&" else negation(left), past)
        self.draft.emit(Assign(line, held, flag(right).node), Mark(past))
        return Typed(var(held), INT, (0, 1))

    def choice(self, node: c_ast.TernaryOp) -> Operand:
        condition, before, start = self.condition(node.cond), self.draft.gap(), len(self.draft.items)
        then, between = self.evaluate(node.iftrue), self.draft.gap()
        otherwise = self.evaluate(node.iffalse)
        if not (isinstance(then, Typed) and isinstance(otherwise, Typed)):
            gaps = None if self.draft.is_quiet_since(start) else (before, between)
            return self._in_memory(node, condition, then, otherwise, gaps)
        whole = self.draft.arithmetic.choice(condition, then, otherwise)
        if self.draft.is_quiet_since(start):
            return whole
        line, held = self.draft.line(node), self.draft.temporary(whole.type)
        second, past = self.draft.label(), self.draft.label()
        before += jump_unless(line, condition, second)
        between += [
            Assign(line, held, self.draft.arithmetic.convert(then, whole.type).node),
            Jump(line, past),
            Mark(second),
        ]
        self.draft.emit(Assign(line, held, self.draft.arithmetic.convert(otherwise, whole.type).node), Mark(past))
        return Typed(var(held), whole.type, whole.range)

    def _in_memory(
        self, node: c_ast.Node, condition: Node, then: Operand, otherwise: Operand, gaps: tuple[list[Item], ...] | None
    ) -> Operand:
        """Between two pointers or two structs. `gaps` come before each side, where a side has instructions."""
        pointers, line = self.access.pointers, self.draft.line(node)
        if isinstance(then, Located) and isinstance(otherwise, Located) and then.type == otherwise.type:
            of, sides = then.type, (then.at, otherwise.at)
        else:
            one, other = pointers.as_pointer(then, node), pointers.as_pointer(otherwise, node)
            is_void = any(each.to == bindings.VOID and each.at.cases for each in (one, other))
            of = ArrayType(bindings.VOID if is_void else other.to if one.to == bindings.VOID else one.to, None, True)
            sides = (pointers.converted(one, of.element, node).at, pointers.converted(other, of.element, node).at)
        if gaps is None:
            at = pointers.either(condition, *sides)
            return TypedPointer(at, of.element) if isinstance(of, ArrayType) else Located(at, of)
        with self.draft.into(gaps[0]):
            held, second, past = (
                located(Stored(self.objects.local(node, "choice", of), of)),
                self.draft.label(),
                self.draft.label(),
            )
            if isinstance(of, StructType):
                self.objects.fill(held.at.targets[0], of, node, "", zeroed=True, with_pointers=False)
            self.draft.emit(*jump_unless(line, condition, second))
        with self.draft.into(gaps[1]):
            self.access.store(held, then, node)
            self.draft.emit(Jump(line, past), Mark(second))
        self.access.store(held, otherwise, node)
        self.draft.emit(Mark(past))
        return self.access.load(held, node)
