"""C expressions to terms. Their side effects go into the draft first, so the term itself has none."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions.addresses import negated, start_of
from scoring.assertions.tree import TRUE, Node
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import INT, Typed, constant, flag, may_lack_value, negation, truth
from scoring.programs.c.literals import characters, integer_literal
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access, located
from scoring.programs.c.lowering.bindings import ArrayType, Cell, Type, Unsupported
from scoring.programs.c.lowering.choices import Choices
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft, Mark, jump_unless
from scoring.programs.c.lowering.measuring import Measuring
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.storage import Located, Operand, TypedPointer
from scoring.programs.c.syntax import descendants, has_effects, is_text

_LARGEST = 400


@dataclass
class Later:
    """What an expression may hold that is lowered by a later part."""

    # Lowers a call, told whether its value is wanted.
    call: Callable[[c_ast.FuncCall, bool], Operand | None]
    statement: Callable[[c_ast.Node], None]
    # Lowers an assignment to a pointer, given its cell, its name and the right side.
    point: Callable[[Cell, str, c_ast.Node], None]
    compound_literal: Callable[[c_ast.CompoundLiteral], Located]


@dataclass
class Expressions:
    draft: Draft
    names: Names
    declarators: Declarators
    memory: Memory
    objects: Objects
    access: Access
    later: Later

    def __post_init__(self) -> None:
        self._choices = Choices(self.draft, self.objects, self.access, self.evaluate, self.condition)
        self._measuring = Measuring(self.draft, self.names, self.declarators, self.objects)

    def value(self, node: c_ast.Node) -> Typed:
        return self.access.as_number(self.evaluate(node), None, node)

    def pointer(self, node: c_ast.Node) -> TypedPointer:
        if cell := self.names.array_named(node):
            return TypedPointer(start_of(cell), cell.type)
        return self.access.pointers.as_pointer(self.evaluate(node), node)

    def evaluate(self, node: c_ast.Node) -> Operand:
        """A pointer into several arrays repeats its offset for each, so nesting would multiply the size of a term."""
        value = self._evaluate(node)
        if not self.draft.plan.is_general or (value.node if isinstance(value, Typed) else value.at).size < _LARGEST:
            return value
        if isinstance(value, Typed):
            return self.memory.pinned(value, node)
        return replace(value, at=self.access.pinned(value.at, node))

    def _evaluate(self, node: c_ast.Node) -> Operand:
        self.draft.spend(node)
        match node:
            case c_ast.Constant() if not is_text(node):
                return self._literal(node)
            case c_ast.ID() if isinstance(found := self.names.look_up(node), Typed):
                return found
            case _ if _is_place(node):
                return self.access.load(self.place(node), node)
            case c_ast.UnaryOp(op="sizeof"):
                return self._measuring.size(node.expr)
            case c_ast.UnaryOp(op="!"):
                return flag(negation(self.condition(node.expr)))
            case c_ast.UnaryOp(op="+" | "-" | "~"):
                return self.draft.arithmetic.unary(node.op, self.value(node.expr))
            case c_ast.Assignment() | c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                return self._update(node, wanted=True)
            case c_ast.BinaryOp(op="&&" | "||"):
                return self._choices.connective(node)
            case c_ast.BinaryOp():
                return self._binary(node)
            case c_ast.TernaryOp():
                return self._choices.choice(node)
            case c_ast.Cast():
                return self._cast(node)
            case c_ast.ExprList():
                for each in node.exprs[:-1]:
                    self.effect(each)
                return self.evaluate(node.exprs[-1])
            case c_ast.Compound() if node.block_items:
                if any(isinstance(each, c_ast.Goto | c_ast.Label | c_ast.Case) for each in descendants(node)):
                    raise self.draft.refusal("labels and gotos are not supported within an expression", node)
                with self.names.block():
                    for each in node.block_items[:-1]:
                        self.later.statement(each)
                    return self.evaluate(node.block_items[-1])
            case c_ast.FuncCall(name=c_ast.ID(name="offsetof"), args=c_ast.ExprList(exprs=[struct, member])):
                offset = self._measuring.member(self.declarators.type_of(struct), member)[0]
                return constant(offset, self.draft.arithmetic.size)
            case c_ast.FuncCall():
                if result := self.later.call(node, True):
                    return result
                raise self.draft.refusal(f"the value of {node.name.name}() cannot be used", node)
            case c_ast.UnaryOp(op="&"):
                self.draft.need_general(node)
                return self.access.address(self.place(node.expr), node)
        raise self.draft.refusal(f"{getattr(node, 'op', type(node).__name__)} is not supported in an expression", node)

    def effect(self, node: c_ast.Node) -> None:
        """Lower an expression whose value nothing reads."""
        match node:
            case c_ast.Assignment() | c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                self._update(node, wanted=False)
            case c_ast.FuncCall():
                self.later.call(node, False)
            case c_ast.ExprList():
                for each in node.exprs:
                    self.effect(each)
            case c_ast.Cast() if self.declarators.type_of(node.to_type) == bindings.VOID:
                self.effect(node.expr)
            case c_ast.Compound():
                self.later.statement(node)
            case c_ast.TernaryOp():
                self.later.statement(c_ast.If(node.cond, node.iftrue, node.iffalse, node.coord))
            case c_ast.BinaryOp(op="&&" | "||") if has_effects(node.right):
                sides = (node.right, None) if node.op == "&&" else (None, node.right)
                self.later.statement(c_ast.If(node.left, *sides, node.coord))
            case c_ast.ID() if node.name in self.names.frame.names:
                pass
            case _:
                if isinstance(term := self.evaluate(node), Typed) and may_lack_value(term.node):
                    self.memory.pinned(term, node)

    def condition(self, node: c_ast.Node) -> Node:
        if cell := self._owner(node):
            return truth(self.memory.null_test(node, cell).node)
        # As in `assert(i < n && "a message")`.
        return TRUE if is_text(node) else truth(self.access.as_number(self.evaluate(node), TYPES["_Bool"], node).node)

    def jump_on(self, node: c_ast.Node, outcome: bool, label: int) -> None:
        """Go forward to the label if the condition has this outcome."""
        if isinstance(node, c_ast.UnaryOp) and node.op == "!":
            self.jump_on(node.expr, not outcome, label)
        elif isinstance(node, c_ast.BinaryOp) and node.op in ("&&", "||") and has_effects(node.right):
            decisive, past = node.op == "||", self.draft.label()
            self.jump_on(node.left, decisive, label if decisive == outcome else past)
            self.jump_on(node.right, outcome, label)
            self.draft.emit(Mark(past))
        else:
            holds = self.condition(node)
            self.draft.emit(*jump_unless(self.draft.line(node), negation(holds) if outcome else holds, label))

    def fixed(self, node: c_ast.Node, what: str) -> Typed:
        start = len(self.draft.items)
        term = self.value(node)
        if term.constant is None or not self.draft.is_quiet_since(start):
            raise self.draft.refusal(f"{what} must be a constant", node)
        return term

    def place(self, node: c_ast.Node) -> Located:
        match node:
            case c_ast.ID():
                found = self.names.look_up(node)
                if isinstance(found, Typed):
                    raise self.draft.refusal(f'"{node.name}" is a constant', node)
                if isinstance(found, Cell) and found.is_array:
                    self.draft.need_general(node)
                return located(found)
            case c_ast.ArrayRef():
                return self._element(node.name, "+", node.subscript)
            case c_ast.UnaryOp(op="*", expr=c_ast.BinaryOp(op="+" | "-") as address):
                return self._element(address.left, address.op, address.right)
            case c_ast.UnaryOp(op="*"):
                return self._pointed_to(node.expr)
            case c_ast.StructRef():
                self.draft.need_general(node)
                struct = self._pointed_to(node.name) if node.type == "->" else self.evaluate(node.name)
                if not isinstance(struct, Located):
                    raise self.draft.refusal(f'"{node.field.name}" is asked of what is not a struct', node)
                return self.access.field(struct, node.field.name, node)
            case c_ast.CompoundLiteral():
                return self.later.compound_literal(node)
            case c_ast.Constant() if is_text(node):
                self.draft.need_general(node)
                return self.objects.literal(node)
        raise self.draft.refusal("cannot assign to this", node)

    def type_of(self, node: c_ast.Node) -> Type:
        """The type of an expression, which is not evaluated."""
        with self.draft.unevaluated():
            is_constant = isinstance(node, c_ast.ID) and isinstance(self.names.look_up(node), Typed)
            found = self.place(node) if _is_place(node) and not is_constant else self.evaluate(node)
        return ArrayType(found.to, None, is_pointer=True) if isinstance(found, TypedPointer) else found.type

    def array(self, node: c_ast.Node) -> Cell:
        """Until the plan is general, the only pointers are the names of arrays."""
        if cell := self.names.array_named(node):
            return cell
        raise self.draft.refusal(bindings.NOT_YET, node)

    def _owner(self, node: c_ast.Node) -> Cell | None:
        return None if self.draft.plan.is_general else self.names.array_named(node)

    def _pointed_to(self, node: c_ast.Node) -> Located:
        pointer = self.pointer(node) if self.names.array_named(node) else self._indexable(self.evaluate(node), node)
        return Located(pointer.at, pointer.to)

    def _element(self, left: c_ast.Node, op: str, right: c_ast.Node) -> Located:
        if op == "-":
            self.draft.need_general(left)
        base = self.pointer(left) if self.names.array_named(left) else self.evaluate(left)
        index = self.evaluate(right)
        if isinstance(index, TypedPointer) and op == "+":
            base, index = index, base
        steps = self.access.as_number(index, None, right).node
        pointer = self.access.pointers.stepped(
            self._indexable(base, left), steps if op == "+" else negated(steps), left
        )
        return Located(pointer.at, pointer.to)

    def _indexable(self, value: Operand, node: c_ast.Node) -> TypedPointer:
        if not isinstance(value, TypedPointer):
            what = f'"{node.name}"' if isinstance(node, c_ast.ID) else "this"
            raise self.draft.refusal(f"{what} is not an array or a pointer", node)
        return value

    def _cast(self, node: c_ast.Cast) -> Operand:
        target = self.declarators.type_of(node.to_type)
        if isinstance(target, IntegerType):
            number = self.access.as_number(self.evaluate(node.expr), target, node)
            return self.draft.arithmetic.convert(number, target, explicit=True)
        if not isinstance(target, ArrayType):
            raise self.draft.refusal(target if isinstance(target, Unsupported) else "cannot cast to a struct", node)
        self.draft.need_general(node)
        pointers = self.access.pointers
        pointer = pointers.converted(self.evaluate(node.expr), self.objects.measured(target.element), node)
        return replace(pointer, at=pointers.loosened(pointer.at))

    def _literal(self, node: c_ast.Constant) -> Typed:
        if node.value.endswith("'"):
            is_wide, codes = not node.value.startswith("'"), characters(node.value.lstrip("LuU8"))
            if len(codes) != 1 or (is_wide and (codes[0] < 0 or len(node.value) > 7)):
                raise self.draft.refusal(f"{node.value[:40]} is not a single char", node)
            return constant(codes[0])
        if not node.type.endswith("int"):
            raise self.draft.refusal(bindings.FLOATS, node)
        if term := integer_literal(node.value):
            return term
        raise self.draft.refusal(f"{node.value[:40]} is too large for its type", node)

    def _binary(self, node: c_ast.BinaryOp) -> Operand:
        for pointer, other in ((node.left, node.right), (node.right, node.left)):
            if node.op in ("==", "!=") and (cell := self._owner(pointer)):
                zero = self.value(other.expr if isinstance(other, c_ast.Cast) else other)
                if zero.constant == 0:
                    return self.draft.arithmetic.binary(node.op, self.memory.null_test(pointer, cell), zero)
        return self._operate(node.op, self.evaluate(node.left), self.evaluate(node.right), node)

    def _operate(self, op: str, left: Operand, right: Operand, node: c_ast.Node) -> Operand:
        if not (isinstance(left, Typed) and isinstance(right, Typed)):
            return self.access.pointers.binary(op, left, right, node)
        checks_remainder = op == "%" and self.draft.arithmetic.integers == "checked"
        if checks_remainder and self.draft.arithmetic.binary("/", left, right).node.op == "fit":
            # `INT_MIN % -1` overflows because its quotient does.
            left, right = self.memory.pinned(left, node), self.memory.pinned(right, node)
            self.memory.pinned(self.draft.arithmetic.binary("/", left, right), node)
        result = self.draft.arithmetic.binary(op, left, right)
        # A shift mentions its count twice, so shifts within counts would double the tree at each level.
        return self.memory.pinned(result, node) if op in ("<<", ">>") and right.node.size > 50 else result

    def _update(self, node: c_ast.Assignment | c_ast.UnaryOp, wanted: bool) -> Operand:
        is_step = isinstance(node, c_ast.UnaryOp)
        target, op = (node.expr, node.op[-1]) if is_step else (node.lvalue, node.op[:-1])
        if not op and (cell := self._owner(target)):
            self.later.point(cell, target.name, node.rvalue)
            return self.memory.null_test(target, cell) if wanted else constant(0)
        place, name = self.place(target), target.name if isinstance(target, c_ast.ID) else ""
        term = constant(1) if is_step else self.evaluate(node.rvalue)
        if op and place.at.offset.size > 50:
            offset = self.memory.pinned(Typed(place.at.offset, INT, None), node).node
            place = replace(place, at=replace(place.at, offset=offset))
        before = self.access.load(place, node) if op else term
        if wanted and node.op.startswith("p"):
            before = self._pinned(before, node)
        if op:
            term = self._operate(op, before, term, node)
        if node.op.startswith("p") or not wanted:
            self.access.store(place, term, node, name)
            return before
        is_local = name and not any(getattr(each, "lasting", False) for each in place.at.targets)
        if is_local or not isinstance(place.type, IntegerType):
            self.access.store(place, term, node, name)
            return self.access.load(place, node)
        # A call, or this very store, could change what reading it back would give.
        number = self.draft.arithmetic.convert(self.access.as_number(term, place.type, node), place.type)
        self.access.store(place, number := self.memory.pinned(number, node), node)
        return number

    def _pinned(self, value: Operand, node: c_ast.Node) -> Operand:
        """Of a pointer that is about to be stepped, only the offset is going to change."""
        if isinstance(value, Typed):
            return self.memory.pinned(value, node)
        offset = self.draft.arithmetic.stored(value.at.offset, self.draft.arithmetic.difference)
        return replace(value, at=replace(value.at, offset=self.memory.pinned(offset, node).node))


def _is_place(node: c_ast.Node) -> bool:
    is_named = isinstance(node, c_ast.ID | c_ast.ArrayRef | c_ast.StructRef | c_ast.CompoundLiteral)
    return is_named or is_text(node) or (isinstance(node, c_ast.UnaryOp) and node.op == "*")
