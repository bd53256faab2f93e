"""C expressions to terms. Their side effects go into the draft first, so the term itself has none."""

from abc import abstractmethod
from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.tree import FALSE, TRUE, Node, make, var
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import INT, SIZE, Typed, constant, flag, may_lack_value, negation, size_of, truth
from scoring.programs.c.literals import characters, integer_literal
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell, Unsupported
from scoring.programs.c.lowering.draft import Mark, jump_unless
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.syntax import descendants
from scoring.programs.form import TEMPORARY, Assign, Choose, Jump, Store

_STEPS = ("++", "--", "p++", "p--")


@dataclass(frozen=True)
class Lvalue:
    """What can be assigned to: an integer variable, or one element of an array."""

    cell: Cell
    index: Node | None = None


def has_effects(root: c_ast.Node) -> bool:
    return any(
        isinstance(node, c_ast.Assignment | c_ast.FuncCall | c_ast.Compound) or getattr(node, "op", "") in _STEPS
        for node in descendants(root)
    )


def is_text(node: c_ast.Node) -> bool:
    return isinstance(node, c_ast.Constant) and node.value.endswith('"')


def without_casts(node: c_ast.Node) -> c_ast.Node:
    while isinstance(node, c_ast.Cast):
        node = node.expr
    return node


class Expressions(Names):
    @abstractmethod
    def call(self, node: c_ast.FuncCall, wanted: bool) -> Typed | None: ...

    @abstractmethod
    def statement(self, node: c_ast.Node) -> None: ...

    @abstractmethod
    def point(self, cell: Cell, name: str, target: c_ast.Node) -> None: ...

    @abstractmethod
    def null_test(self, node: c_ast.ID, cell: Cell) -> Typed: ...

    def value(self, node: c_ast.Node) -> Typed:
        self.spend(node)
        match node:
            case c_ast.Constant():
                return self._literal(node)
            case c_ast.ID():
                found = self.look_up(node)
                return found if isinstance(found, Typed) else self.read(self.place(node))
            case c_ast.ArrayRef() | c_ast.UnaryOp(op="*"):
                return self.read(self.place(node))
            case c_ast.UnaryOp(op="sizeof"):
                return self._size(node.expr)
            case c_ast.UnaryOp(op="!"):
                return flag(negation(self.condition(node.expr)))
            case c_ast.UnaryOp(op="+" | "-" | "~"):
                return self.arithmetic.unary(node.op, self.value(node.expr))
            case c_ast.Assignment() | c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                return self._update(node, wanted=True)
            case c_ast.BinaryOp(op="&&" | "||"):
                return self._connective(node)
            case c_ast.BinaryOp():
                return self._binary(node)
            case c_ast.TernaryOp():
                return self._choice(node)
            case c_ast.Cast():
                target = self.type_of(node.to_type)
                if not isinstance(target, IntegerType):
                    raise self.refusal(target if isinstance(target, Unsupported) else bindings.POINTERS, node)
                return self.arithmetic.convert(self.value(node.expr), target, explicit=True)
            case c_ast.ExprList():
                for each in node.exprs[:-1]:
                    self.effect(each)
                return self.value(node.exprs[-1])
            case c_ast.Compound() if node.block_items:
                if any(isinstance(each, c_ast.Goto | c_ast.Label | c_ast.Case) for each in descendants(node)):
                    raise self.refusal("labels and gotos are not supported within an expression", node)
                with self.block():
                    for each in node.block_items[:-1]:
                        self.statement(each)
                    return self.value(node.block_items[-1])
            case c_ast.FuncCall():
                if result := self.call(node, wanted=True):
                    return result
                raise self.refusal(f"the value of {node.name.name}() cannot be used", node)
            case c_ast.StructRef():
                raise self.refusal(bindings.STRUCTS, node)
            case c_ast.UnaryOp(op="&"):
                raise self.refusal(bindings.POINTERS, node)
        raise self.refusal(f"{getattr(node, 'op', type(node).__name__)} is not supported in an expression", node)

    def effect(self, node: c_ast.Node) -> None:
        """Lower an expression whose value nothing reads."""
        match node:
            case c_ast.Assignment() | c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                self._update(node, wanted=False)
            case c_ast.FuncCall():
                self.call(node, wanted=False)
            case c_ast.ExprList():
                for each in node.exprs:
                    self.effect(each)
            case c_ast.Cast() if self.type_of(node.to_type) == bindings.VOID:
                self.effect(node.expr)
            case c_ast.Compound():
                self.statement(node)
            case c_ast.TernaryOp():
                self.statement(c_ast.If(node.cond, node.iftrue, node.iffalse, node.coord))
            case c_ast.BinaryOp(op="&&" | "||") if has_effects(node.right):
                sides = (node.right, None) if node.op == "&&" else (None, node.right)
                self.statement(c_ast.If(node.left, *sides, node.coord))
            case c_ast.ID() if node.name in self.frame.names:
                pass
            case _:
                if may_lack_value((term := self.value(node)).node):
                    self.pinned(term, node)

    def condition(self, node: c_ast.Node) -> Node:
        if cell := self._array_named(node):
            return truth(self.null_test(node, cell).node)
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
            self.draft.emit(*jump_unless(self.unit.line(node), negation(holds) if outcome else holds, label))

    def pinned(self, term: Typed, node: c_ast.Node) -> Typed:
        """The term's value now, safe from what is assigned later."""
        if term.constant is not None:
            return term
        self.draft.emit(Assign(self.unit.line(node), held := self.draft.temporary(term.type), term.node))
        return Typed(var(held), term.type, term.range)

    def place(self, node: c_ast.Node) -> Lvalue:
        match node:
            case c_ast.ID():
                cell = self.look_up(node)
                if not isinstance(cell, Cell):
                    raise self.refusal(f'"{node.name}" is a constant', node)
                if cell.is_array:
                    raise self.refusal(bindings.POINTERS, node)
                return Lvalue(cell)
            case c_ast.ArrayRef():
                return Lvalue(self.array(node.name), self.value(node.subscript).node)
            case c_ast.UnaryOp(op="*", expr=c_ast.BinaryOp(op="+") as address):
                return Lvalue(self.array(address.left), self.value(address.right).node)
            case c_ast.UnaryOp(op="*"):
                return Lvalue(self.array(node.expr), constant(0).node)
        raise self.refusal(bindings.STRUCTS if isinstance(node, c_ast.StructRef) else "cannot assign to this", node)

    def array(self, node: c_ast.Node) -> Cell:
        if cell := self._array_named(node):
            return cell
        # An unsupported type is the better reason, where there is one.
        self.value(node)
        raise self.refusal(f'"{node.name}" is not an array' if isinstance(node, c_ast.ID) else bindings.POINTERS, node)

    def read(self, place: Lvalue) -> Typed:
        whole = var(place.cell.variable)
        node = whole if place.index is None else make("index", whole, place.index)
        return self.arithmetic.stored(node, place.cell.type)

    def write(self, place: Lvalue, term: Typed, node: c_ast.Node, name: str = "") -> None:
        line, cell = self.unit.line(node), place.cell
        stored = self.arithmetic.convert(term, cell.type).node
        last = self.draft.items[-1] if self.draft.items else None
        if place.index is not None:
            self.draft.emit(Store(line, cell.variable, place.index, stored))
        elif name and isinstance(last, Choose) and last.target.startswith(TEMPORARY) and stored == var(last.target):
            # In `n = unknown()`, players know the input as n.
            if self.draft.variables[last.target].type == cell.type:
                self.draft.items[-1] = Choose(line, cell.variable, name)
            else:
                self.draft.items[-1] = Choose(line, last.target, name)
                self.draft.emit(Assign(line, cell.variable, stored))
        else:
            self.draft.emit(Assign(line, cell.variable, stored))

    def _array_named(self, node: c_ast.Node) -> Cell | None:
        found = self.frame.names.get(node.name) if isinstance(node, c_ast.ID) else None
        return found if isinstance(found, Cell) and found.is_array else None

    def _literal(self, node: c_ast.Constant) -> Typed:
        if node.value.endswith('"'):
            raise self.refusal(Unsupported.construct("strings, other than to fill a char array,"), node)
        if node.value.endswith("'"):
            if not node.value.startswith("'") or len(codes := characters(node.value)) != 1:
                raise self.refusal(f"{node.value[:40]} is not a single char", node)
            return constant(codes[0])
        if not node.type.endswith("int"):
            raise self.refusal(bindings.FLOATS, node)
        if term := integer_literal(node.value):
            return term
        raise self.refusal(f"{node.value[:40]} is too large for its type", node)

    def _size(self, node: c_ast.Node) -> Typed:
        if cell := self._array_named(node):
            if cell.kind != "array":
                return constant(8, SIZE)
            counted = Typed(make("len", var(cell.variable)), SIZE, (0, SIZE.high // 8))
            length = counted if cell.length is None else constant(cell.length, SIZE)
            return self.arithmetic.binary("*", length, constant(size_of(cell.type)))
        with self.unevaluated():
            measured = self.type_of(node) if isinstance(node, c_ast.Typename) else self.value(node).type
        if isinstance(measured, Unsupported):
            raise self.refusal(measured, node)
        if not isinstance(measured, ArrayType):
            return constant(size_of(measured), SIZE)
        if measured.length is None:
            return constant(8, SIZE)
        return self.arithmetic.binary("*", self.value(measured.length), constant(size_of(measured.element), SIZE))

    def _binary(self, node: c_ast.BinaryOp) -> Typed:
        for pointer, other in ((node.left, node.right), (node.right, node.left)):
            if node.op in ("==", "!=") and (cell := self._array_named(pointer)):
                zero = self.value(other.expr if isinstance(other, c_ast.Cast) else other)
                if zero.constant == 0:
                    return self.arithmetic.binary(node.op, self.null_test(pointer, cell), zero)
        return self._operate(node.op, self.value(node.left), self.value(node.right), node)

    def _operate(self, op: str, left: Typed, right: Typed, node: c_ast.Node) -> Typed:
        checks_remainder = op == "%" and self.arithmetic.integers == "checked"
        if checks_remainder and self.arithmetic.binary("/", left, right).node.op == "fit":
            # `INT_MIN % -1` overflows because its quotient does.
            left, right = self.pinned(left, node), self.pinned(right, node)
            self.pinned(self.arithmetic.binary("/", left, right), node)
        result = self.arithmetic.binary(op, left, right)
        # A shift mentions its count twice, so shifts within counts would double the tree at each level.
        return self.pinned(result, node) if op in ("<<", ">>") and right.node.size > 50 else result

    def _update(self, node: c_ast.Assignment | c_ast.UnaryOp, wanted: bool) -> Typed:
        is_step = isinstance(node, c_ast.UnaryOp)
        target, op = (node.expr, node.op[-1]) if is_step else (node.lvalue, node.op[:-1])
        if not op and (cell := self._array_named(target)):
            self.point(cell, target.name, node.rvalue)
            return self.null_test(target, cell) if wanted else constant(0)
        place = self.place(target)
        term = constant(1) if is_step else self.value(node.rvalue)
        if op and place.index is not None and place.index.size > 50:
            place = Lvalue(place.cell, self.pinned(Typed(place.index, INT, None), node).node)
        before = self.read(place)
        if wanted and node.op.startswith("p"):
            before = self.pinned(before, node)
        if op:
            term = self._operate(op, before, term, node)
        if node.op.startswith("p") or not wanted or not (place.cell.lasting or place.cell.is_array):
            self.write(place, term, node, target.name if isinstance(target, c_ast.ID) else "")
            return before
        # A call, or this very store, could change what reading it back would give.
        term = self.pinned(self.arithmetic.convert(term, place.cell.type), node)
        self.write(place, term, node)
        return term

    def _connective(self, node: c_ast.BinaryOp) -> Typed:
        decisive = TRUE if node.op == "||" else FALSE
        left, gap, start = self.condition(node.left), self.draft.gap(), len(self.draft.items)
        right = self.condition(node.right)
        if self.draft.is_quiet_since(start):
            if left.op in ("true", "false"):
                return flag(left if left == decisive else right)
            return flag(left if right == negation(decisive) else make(node.op, left, right))
        line, held, past = self.unit.line(node), self.draft.temporary(INT), self.draft.label()
        gap.append(Assign(line, held, flag(decisive).node))
        gap += jump_unless(line, left if node.op == "&&" else negation(left), past)
        self.draft.emit(Assign(line, held, flag(right).node), Mark(past))
        return Typed(var(held), INT, (0, 1))

    def _choice(self, node: c_ast.TernaryOp) -> Typed:
        condition, before, start = self.condition(node.cond), self.draft.gap(), len(self.draft.items)
        then, between = self.value(node.iftrue), self.draft.gap()
        otherwise = self.value(node.iffalse)
        whole = self.arithmetic.choice(condition, then, otherwise)
        if self.draft.is_quiet_since(start):
            return whole
        line, held = self.unit.line(node), self.draft.temporary(whole.type)
        second, past = self.draft.label(), self.draft.label()
        before += jump_unless(line, condition, second)
        between += [Assign(line, held, self.arithmetic.convert(then, whole.type).node), Jump(line, past), Mark(second)]
        self.draft.emit(Assign(line, held, self.arithmetic.convert(otherwise, whole.type).node), Mark(past))
        return Typed(var(held), whole.type, whole.range)
