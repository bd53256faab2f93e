"""C expressions to terms. Their side effects go into the draft first, so the term itself has none."""

from collections.abc import Callable
from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.tree import FALSE, TRUE, Node, make, var
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import INT, Typed, constant, flag, may_lack_value, negation, size_of, truth
from scoring.programs.c.literals import characters, integer_literal
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell, Unsupported
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft, Mark, jump_unless
from scoring.programs.c.lowering.memory import Lvalue, Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.syntax import descendants, has_effects, is_text
from scoring.programs.form import Assign, Jump


@dataclass
class Later:
    """What an expression may hold that is lowered by a later part."""

    # Lowers a call, told whether its value is wanted.
    call: Callable[[c_ast.FuncCall, bool], Typed | None]
    statement: Callable[[c_ast.Node], None]
    # Lowers an assignment to a pointer, given its cell, its name and the right side.
    point: Callable[[Cell, str, c_ast.Node], None]


@dataclass
class Expressions:
    draft: Draft
    names: Names
    declarators: Declarators
    memory: Memory
    later: Later

    def value(self, node: c_ast.Node) -> Typed:
        self.draft.spend(node)
        match node:
            case c_ast.Constant():
                return self._literal(node)
            case c_ast.ID():
                found = self.names.look_up(node)
                return found if isinstance(found, Typed) else self.memory.read(self.place(node))
            case c_ast.ArrayRef() | c_ast.StructRef() | c_ast.UnaryOp(op="*"):
                return self.memory.read(self.place(node))
            case c_ast.UnaryOp(op="sizeof"):
                return self._size(node.expr)
            case c_ast.UnaryOp(op="!"):
                return flag(negation(self.condition(node.expr)))
            case c_ast.UnaryOp(op="+" | "-" | "~"):
                return self.draft.arithmetic.unary(node.op, self.value(node.expr))
            case c_ast.Assignment() | c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                return self._update(node, wanted=True)
            case c_ast.BinaryOp(op="&&" | "||"):
                return self._connective(node)
            case c_ast.BinaryOp():
                return self._binary(node)
            case c_ast.TernaryOp():
                return self._choice(node)
            case c_ast.Cast():
                target = self.declarators.type_of(node.to_type)
                if not isinstance(target, IntegerType):
                    raise self.draft.refusal(target if isinstance(target, Unsupported) else bindings.POINTERS, node)
                return self.draft.arithmetic.convert(self.value(node.expr), target, explicit=True)
            case c_ast.ExprList():
                for each in node.exprs[:-1]:
                    self.effect(each)
                return self.value(node.exprs[-1])
            case c_ast.Compound() if node.block_items:
                if any(isinstance(each, c_ast.Goto | c_ast.Label | c_ast.Case) for each in descendants(node)):
                    raise self.draft.refusal("labels and gotos are not supported within an expression", node)
                with self.names.block():
                    for each in node.block_items[:-1]:
                        self.later.statement(each)
                    return self.value(node.block_items[-1])
            case c_ast.FuncCall():
                if result := self.later.call(node, True):
                    return result
                raise self.draft.refusal(f"the value of {node.name.name}() cannot be used", node)
            case c_ast.UnaryOp(op="&"):
                raise self.draft.refusal(bindings.POINTERS, node)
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
                if may_lack_value((term := self.value(node)).node):
                    self.memory.pinned(term, node)

    def condition(self, node: c_ast.Node) -> Node:
        if cell := self.names.array_named(node):
            return truth(self.memory.null_test(node, cell).node)
        # As in `assert(i < n && "a message")`.
        return TRUE if is_text(node) else truth(self.value(node).node)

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

    def place(self, node: c_ast.Node) -> Lvalue:
        match node:
            case c_ast.ID():
                cell = self.names.look_up(node)
                if not isinstance(cell, Cell):
                    raise self.draft.refusal(f'"{node.name}" is a constant', node)
                if cell.is_array:
                    raise self.draft.refusal(bindings.POINTERS, node)
                return Lvalue(cell)
            case c_ast.ArrayRef():
                return Lvalue(self.array(node.name), self.value(node.subscript).node)
            case c_ast.UnaryOp(op="*", expr=c_ast.BinaryOp(op="+") as address):
                return Lvalue(self.array(address.left), self.value(address.right).node)
            case c_ast.UnaryOp(op="*"):
                return Lvalue(self.array(node.expr), constant(0).node)
            case c_ast.StructRef():
                raise self.draft.refusal(bindings.STRUCTS, node)
        raise self.draft.refusal("cannot assign to this", node)

    def array(self, node: c_ast.Node) -> Cell:
        if cell := self.names.array_named(node):
            return cell
        # An unsupported type is the better reason, where there is one.
        self.value(node)
        cause = f'"{node.name}" is not an array' if isinstance(node, c_ast.ID) else bindings.POINTERS
        raise self.draft.refusal(cause, node)

    def _literal(self, node: c_ast.Constant) -> Typed:
        if node.value.endswith('"'):
            raise self.draft.refusal(Unsupported.construct("strings, other than to fill a char array,"), node)
        if node.value.endswith("'"):
            if not node.value.startswith("'") or len(codes := characters(node.value)) != 1:
                raise self.draft.refusal(f"{node.value[:40]} is not a single char", node)
            return constant(codes[0])
        if not node.type.endswith("int"):
            raise self.draft.refusal(bindings.FLOATS, node)
        if term := integer_literal(node.value):
            return term
        raise self.draft.refusal(f"{node.value[:40]} is too large for its type", node)

    def _size(self, node: c_ast.Node) -> Typed:
        size_t = self.draft.arithmetic.size
        if cell := self.names.array_named(node):
            if cell.kind != "array":
                return constant(size_of(size_t), size_t)
            counted = Typed(make("len", var(cell.variable)), size_t, (0, size_t.high // 8))
            length = counted if cell.length is None else constant(cell.length, size_t)
            return self.draft.arithmetic.binary("*", length, constant(size_of(cell.type)))
        with self.draft.unevaluated():
            measured = self.declarators.type_of(node) if isinstance(node, c_ast.Typename) else self.value(node).type
        if isinstance(measured, Unsupported):
            raise self.draft.refusal(measured, node)
        if not isinstance(measured, ArrayType):
            return constant(size_of(measured), size_t)
        if measured.length is None:
            return constant(size_of(size_t), size_t)
        return self.draft.arithmetic.binary(
            "*", self.value(measured.length), constant(size_of(measured.element), size_t)
        )

    def _binary(self, node: c_ast.BinaryOp) -> Typed:
        for pointer, other in ((node.left, node.right), (node.right, node.left)):
            if node.op in ("==", "!=") and (cell := self.names.array_named(pointer)):
                zero = self.value(other.expr if isinstance(other, c_ast.Cast) else other)
                if zero.constant == 0:
                    return self.draft.arithmetic.binary(node.op, self.memory.null_test(pointer, cell), zero)
        return self._operate(node.op, self.value(node.left), self.value(node.right), node)

    def _operate(self, op: str, left: Typed, right: Typed, node: c_ast.Node) -> Typed:
        checks_remainder = op == "%" and self.draft.arithmetic.integers == "checked"
        if checks_remainder and self.draft.arithmetic.binary("/", left, right).node.op == "fit":
            # `INT_MIN % -1` overflows because its quotient does.
            left, right = self.memory.pinned(left, node), self.memory.pinned(right, node)
            self.memory.pinned(self.draft.arithmetic.binary("/", left, right), node)
        result = self.draft.arithmetic.binary(op, left, right)
        # A shift mentions its count twice, so shifts within counts would double the tree at each level.
        return self.memory.pinned(result, node) if op in ("<<", ">>") and right.node.size > 50 else result

    def _update(self, node: c_ast.Assignment | c_ast.UnaryOp, wanted: bool) -> Typed:
        is_step = isinstance(node, c_ast.UnaryOp)
        target, op = (node.expr, node.op[-1]) if is_step else (node.lvalue, node.op[:-1])
        if not op and (cell := self.names.array_named(target)):
            self.later.point(cell, target.name, node.rvalue)
            return self.memory.null_test(target, cell) if wanted else constant(0)
        place = self.place(target)
        term = constant(1) if is_step else self.value(node.rvalue)
        if op and place.index is not None and place.index.size > 50:
            place = Lvalue(place.cell, self.memory.pinned(Typed(place.index, INT, None), node).node)
        before = self.memory.read(place)
        if wanted and node.op.startswith("p"):
            before = self.memory.pinned(before, node)
        if op:
            term = self._operate(op, before, term, node)
        if node.op.startswith("p") or not wanted or not (place.cell.lasting or place.cell.is_array):
            self.memory.write(place, term, node, target.name if isinstance(target, c_ast.ID) else "")
            return before
        # A call, or this very store, could change what reading it back would give.
        term = self.memory.pinned(self.draft.arithmetic.convert(term, place.cell.type), node)
        self.memory.write(place, term, node)
        return term

    def _connective(self, node: c_ast.BinaryOp) -> Typed:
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

    def _choice(self, node: c_ast.TernaryOp) -> Typed:
        condition, before, start = self.condition(node.cond), self.draft.gap(), len(self.draft.items)
        then, between = self.value(node.iftrue), self.draft.gap()
        otherwise = self.value(node.iffalse)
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
