"""Calls of what needs no body: conventional functions become inputs, assumptions and goals, and a few are C's own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions.tree import FALSE, make, var
from scoring.errors import Refusal
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import INT, Typed, constant, truth
from scoring.programs.c.conventions import Role, undeclared_input_type
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access
from scoring.programs.c.lowering.bindings import TABLE_HINT, Cell, Unsupported
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import HALT, Draft, Mark, jump_unless
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.heap import ALLOCATORS, Heap
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.partiality import guarded, with_a_value
from scoring.programs.c.lowering.storage import Located, Operand, Slot, TypedPointer, leaves_of
from scoring.programs.c.lowering.string_calls import StringCalls, is_string_function
from scoring.programs.c.syntax import Function, called_name, descendants, has_effects, is_text, without_casts
from scoring.programs.form import Allocate, Assert, Assume, Choose, Jump

ABSOLUTE = {"abs": "int", "labs": "long", "llabs": "long long"}
FROM_TEXT = {"atoi": "int", "atol": "long", "atoll": "long long"}
_FLOATING = ("sqrt", "pow", "floor", "ceil", "round", "fabs", "log", "exp", "sin", "cos")
_COUNTING = re.compile(r"(?<!%)(%%)*%[hljzt]*n")


@dataclass
class Library:
    draft: Draft
    names: Names
    declarators: Declarators
    memory: Memory
    access: Access
    expressions: Expressions
    heap: Heap
    strings: StringCalls

    def conventional(self, role: Role, node: c_ast.FuncCall, arguments: list[c_ast.Node], wanted: bool) -> Typed | None:
        name, line = node.name.name, self.draft.line(node)
        function = self.draft.unit.functions.get(name)
        if role in (Role.ASSUME, Role.ASSERT):
            self._state(role == Role.ASSERT, node, arguments, function)
            return None
        if role != Role.INPUT or not self.draft.plan.is_general:
            self.discard(arguments)
        if role == Role.INPUT:
            self._overwrite(function, node, arguments)
        elif role == Role.OUTPUT and any(is_text(each) and _COUNTING.search(each.value) for each in arguments):
            cause = f"{name}() with %n writes through a pointer, which is not supported. {TABLE_HINT}"
            raise self.draft.refusal(cause, node)
        if role == Role.FAIL:
            self.draft.emit(Assert(line, FALSE, f"{name}() is never called"))
        elif role == Role.HALT:
            self.draft.emit(Jump(line, HALT))
        elif role == Role.INPUT and wanted:
            given = self.declarators.returned(function) if function else undeclared_input_type(name, self.draft.unit)
            if not isinstance(given, IntegerType):
                raise self.draft.refusal(given if isinstance(given, Unsupported) else bindings.INPUT_POINTERS, node)
            self.draft.types[name] = given
            term = self._input(given, f"{name}() on line {line}", line)
            if name in ("rand", "random"):
                self.draft.emit(Assume(line, make("&&", make(">=", term.node, 0), make("<=", term.node, INT.high))))
            return term
        return None

    def standard(self, name: str, node: c_ast.FuncCall, arguments: list[c_ast.Node], wanted: bool) -> Operand | None:
        plain = re.sub("^__(builtin_)?", "", name)
        if is_string_function(plain):
            return self.strings.call(plain, node, arguments)
        if ALLOCATORS.get(plain) == len(arguments):
            self.draft.need_general(node)
            return self.heap.allocate(plain, node, arguments)
        line, named = self.draft.line(node), self.draft.arithmetic.named
        match arguments:
            case [number] if name in ABSOLUTE:
                term = self.draft.arithmetic.convert(self.expressions.value(number), named(ABSOLUTE[name]))
                span = term.range and (0, max(map(abs, term.range)))
                return self.draft.arithmetic.result(Typed(make("abs", term.node), term.type, span))
            case [c_ast.ArrayRef(name=c_ast.ID(name="argv"), subscript=c_ast.Constant() as at)] if name in FROM_TEXT:
                return self._command_line_input(named(FROM_TEXT[name]), f"argv[{at.value}]", line)
            case [pointer] if name == "free":
                if self.draft.plan.is_general:
                    self.heap.free(pointer, node)
                else:
                    self.memory.free(self.expressions.array(pointer), pointer.name, node)
                return None
            case [c_ast.Constant(value=pattern), *targets] if name == "scanf":
                return self._scan(pattern, targets, node, wanted)
        if name == "realloc":
            raise self.draft.refusal(f"realloc is not supported. {TABLE_HINT}", node)
        if name in _FLOATING:
            raise self.draft.refusal(bindings.FLOATS, node)
        what = "inline assembly is not supported" if name == "asm" else f"{name}() has no body in this file"
        raise self.draft.refusal(f"{what}. {TABLE_HINT}", node)

    def discard(self, arguments: list[c_ast.Node]) -> None:
        """Arguments that nothing reads, such as printf's, may be of any type so long as they have no effect."""
        for each in arguments:
            start = len(self.draft.items)
            if is_text(each):
                continue
            if self._reads_the_clock(clock := without_casts(each)):
                self._overwrite(None, clock, clock.args.exprs if clock.args else [])
                continue
            try:
                self.expressions.effect(each)
            except Refusal as refusal:
                if has_effects(each):
                    raise
                del self.draft.items[start:]
                if self.draft.arithmetic.integers == "checked":
                    if (
                        refusal.cause == bindings.NOT_YET.cause
                        and not isinstance(each, c_ast.ID)
                        and _reads_memory(each)
                    ):
                        raise
                    self._check_operands(each)

    def _state(self, is_goal: bool, node: c_ast.FuncCall, given: list[c_ast.Node], function: Function | None) -> None:
        """An assumption or a goal."""
        name, line, start = node.name.name, self.draft.line(node), len(self.draft.items)
        if not given:
            raise self.draft.refusal(f"{name}() needs a condition", node)
        declared = self.declarators.global_type(function.parameters[0]) if function and function.parameters else None
        if isinstance(declared, IntegerType) and declared.bits > 1:
            self.draft.types[name] = declared
            holds = truth(self.draft.arithmetic.convert(self.expressions.value(given[0]), declared).node)
        else:
            holds = self.expressions.condition(given[0])
        self.discard(given[1:])
        text = self.draft.unit.argument_text(node) if is_goal else ""
        # Under `checked`, whatever lacks a value breaks the goal already, and the run says which operation it was.
        if is_goal and self.draft.arithmetic.integers != "checked":
            holds = with_a_value(holds)
            self.draft.items[start:] = guarded(self.draft.items[start:], line, text)
        self.draft.emit(Assert(line, holds, text) if is_goal else Assume(line, holds))

    def _overwrite(self, function: Function | None, node: c_ast.FuncCall, arguments: list[c_ast.Node]) -> None:
        """An input function may put anything in a variable or an array that it is given the address of."""
        line, parameters = self.draft.line(node), function.parameters if function else []
        label = f"{node.name.name}() on line {line}"
        for place, argument in enumerate(arguments):
            is_const = place < len(parameters) and self.declarators.is_const(parameters[place])
            if not self.draft.plan.is_general:
                self._scramble([] if is_const else self._pointed_into(argument), label, node)
            elif is_const or is_text(argument):
                self.discard([argument])
            elif isinstance(pointer := self.expressions.evaluate(argument), TypedPointer):
                at = self.access.pinned(pointer.at, node)
                for when, target in at.cases:
                    self.draft.emit(*jump_unless(line, when, past := self.draft.label()))
                    self._scramble([leaf for _, leaf, _ in leaves_of(target)], label, node)
                    self.draft.emit(Mark(past))

    def _scramble(self, leaves: Sequence[Cell | Slot], label: str, node: c_ast.Node) -> None:
        line = self.draft.line(node)
        for cell in leaves:
            if isinstance(cell, Slot):
                raise self.draft.refusal(bindings.INPUT_POINTERS, node)
            if cell.is_array:
                self.draft.emit(Allocate(line, cell.variable, make("len", var(cell.variable)), False, label))
            else:
                self.draft.emit(Choose(line, cell.variable, label))

    def _pointed_into(self, node: c_ast.Node) -> list[Cell]:
        match without_casts(node):
            case (c_ast.ID(name=name) | c_ast.UnaryOp(op="&", expr=c_ast.ID(name=name))) as whole:
                cell = self.names.frame.names.get(name)
                if cell == bindings.NOT_YET:
                    raise self.draft.refusal(cell, node)
                return [cell] if isinstance(cell, Cell) and (cell.is_array or isinstance(whole, c_ast.UnaryOp)) else []
            case c_ast.UnaryOp(op="&", expr=c_ast.ArrayRef(name=inner) | c_ast.UnaryOp(op="*", expr=inner)):
                return self._pointed_into(inner)
            case c_ast.UnaryOp(op="&", expr=c_ast.StructRef()) | c_ast.StructRef():
                raise self.draft.refusal(bindings.NOT_YET, node)
            case c_ast.BinaryOp(op="+" | "-", left=one, right=other) | c_ast.TernaryOp(iftrue=one, iffalse=other):
                return self._pointed_into(one) + self._pointed_into(other)
            case c_ast.ExprList(exprs=[*_, last]):
                return self._pointed_into(last)
        return []

    def _input(self, of: IntegerType, label: str, line: int) -> Typed:
        self.draft.emit(Choose(line, chosen := self.draft.temporary(of), label))
        return Typed(var(chosen), of, (of.low, of.high))

    def _check_operands(self, node: c_ast.Node) -> None:
        """What is read within `(double)a[i]` is part of the goal, though the whole cannot be lowered."""
        if isinstance(node, c_ast.TernaryOp):
            # Raises the refusal again, if it is the condition that cannot be lowered.
            holds = self.expressions.condition(node.cond)
            self.draft.emit(*jump_unless(self.draft.line(node), holds, other := self.draft.label()))
            self.discard([node.iftrue])
            self.draft.emit(Jump(self.draft.line(node), past := self.draft.label()), Mark(other))
            self.discard([node.iffalse])
            self.draft.emit(Mark(past))
        elif getattr(node, "op", "") in ("&&", "||"):
            raise self.draft.refusal(bindings.FLOATS, node)
        elif isinstance(node, c_ast.BinaryOp | c_ast.ExprList):
            self.discard(list(node))
        elif isinstance(node, c_ast.Cast) or getattr(node, "op", "") in ("+", "-", "~", "!"):
            self.discard([node.expr])

    def _reads_the_clock(self, node: c_ast.Node) -> bool:
        own = self.draft.unit.functions.get("time")
        return called_name(node) == "time" and not (own and own.definition)

    def _command_line_input(self, of: IntegerType, label: str, line: int) -> Typed:
        """An argument is the same each time that it is read, so it is taken once, before all else."""
        key = f"{label} as {of.name}"
        if key not in self.draft.variables:
            self.draft.before_entry.append(Choose(line, self.draft.variable(key, of), label))
        return Typed(var(key), of, (of.low, of.high))

    def _scan(self, pattern: str, targets: list[c_ast.Node], node: c_ast.FuncCall, wanted: bool) -> Typed:
        if len(re.findall(r"%[hlz]*[diuxc]", pattern)) != len(targets) or pattern.count("%") != len(targets):
            raise self.draft.refusal("scanf is supported only for integers", node)
        line, places = self.draft.line(node), [self._address(each, pinned=len(targets) > 1) for each in targets]
        label = f"scanf() on line {line}"
        if not wanted:
            for (place, of), target in zip(places, targets, strict=True):
                name = target.expr.name if isinstance(getattr(target, "expr", None), c_ast.ID) else ""
                self.access.store(place, self._input(of, label, line), node, name)
            self.draft.notice("Where its result is not read, scanf is assumed to succeed.")
            return constant(len(targets))
        self.draft.tested_scans.add(node)
        offered = [self._input(of, label, line) for _, of in places]
        count = self._input(INT, f"the result of {label}", line)
        self.draft.emit(Assume(line, make("&&", make(">=", count.node, -1), make("<=", count.node, len(places)))))
        for number, ((place, of), term) in enumerate(zip(places, offered, strict=True)):
            kept = self.access.as_number(self.access.load(place, node), of, node)
            self.access.store(place, self.draft.arithmetic.choice(make(">", count.node, number), term, kept), node)
        return count

    def _address(self, node: c_ast.Node, pinned: bool) -> tuple[Located, IntegerType]:
        """In `scanf("%d %d", &i, &a[i])`, the index is taken before anything is read."""
        is_address = isinstance(node, c_ast.UnaryOp) and node.op == "&"
        place = self.expressions.place(node.expr if is_address else c_ast.UnaryOp("*", node, node.coord))
        if not isinstance(place.type, IntegerType):
            raise self.draft.refusal("scanf is supported only for integers", node)
        if pinned:
            offset = self.memory.pinned(Typed(place.at.offset, INT, None), node).node
            return replace(place, at=replace(place.at, offset=offset)), place.type
        return place, place.type


def _reads_memory(node: c_ast.Node) -> bool:
    reads = (
        isinstance(each, c_ast.ArrayRef | c_ast.StructRef) or getattr(each, "op", "") == "*"
        for each in descendants(node)
    )
    return any(reads) and not any(getattr(each, "name", "") == "argv" for each in descendants(node))
