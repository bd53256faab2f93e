"""Calls: the file's own functions are inlined, and conventional ones become inputs, assumptions and goals."""

import re
from abc import abstractmethod
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager

from pycparser import c_ast

from scoring.assertions.tree import FALSE, make, num, var
from scoring.errors import Refusal
from scoring.integers import TYPES, IntegerType, Semantics
from scoring.programs.c.arithmetic import INT, Typed, constant, may_lack_value, truth
from scoring.programs.c.conventions import Role, role_of, undeclared_input_type
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import TABLE_HINT, ArrayType, Binding, Cell, Type, Unsupported
from scoring.programs.c.lowering.contracts import with_a_value
from scoring.programs.c.lowering.declarations import Declarations
from scoring.programs.c.lowering.draft import HALT, Item, Mark, jump_unless
from scoring.programs.c.lowering.expressions import Lvalue, has_effects, is_text, without_casts
from scoring.programs.c.lowering.names import Frame
from scoring.programs.c.syntax import Function, Unit
from scoring.programs.form import Allocate, Assert, Assume, Choose, Jump, Store, expressions_of

MAX_CALL_DEPTH = 40
ABSOLUTE = {"abs": "int", "labs": "long", "llabs": "long long"}
FROM_TEXT = {"atoi": "int", "atol": "long", "atoll": "long long"}
_FLOATING = ("sqrt", "pow", "floor", "ceil", "round", "fabs", "log", "exp", "sin", "cos")
_COUNTING = re.compile(r"(?<!%)(%%)*%[hljzt]*n")


class Calls(Declarations):
    def __init__(self, unit: Unit, integers: Semantics) -> None:
        super().__init__(unit, integers)
        # Each function that the entry reaches, with its role if it has one.
        self.called: dict[str, Role | None] = {}
        self.types: dict[str, IntegerType] = {}
        # The calls of scanf whose result is read, and which may therefore fail.
        self.tested_scans: set[c_ast.FuncCall] = set()

    @abstractmethod
    def settle_gotos(self) -> None: ...

    def enter(self, function: Function) -> None:
        self.starts_fresh = function.name == "main"
        self.declare_globals()
        with self._frame_of(function):
            self.declare_inputs(function)
            self._body(function, None, wanted=False)

    def call(self, node: c_ast.FuncCall, wanted: bool) -> Typed | None:
        if not isinstance(node.name, c_ast.ID) or node.name.name in self.frame.names:
            raise self.refusal(Unsupported.construct("function pointers"), node)
        name, arguments = node.name.name, node.args.exprs if node.args else []
        if name not in self.called:
            self.called[name] = role_of(name, self.unit)
        function = self.unit.functions.get(name)
        if role := self.called[name]:
            return self._conventional(role, node, arguments, wanted)
        if function and (function.definition or function.contracts):
            return self._inline(function, node, arguments, wanted)
        return self._library(name, node, arguments, wanted)

    def _conventional(
        self, role: Role, node: c_ast.FuncCall, arguments: list[c_ast.Node], wanted: bool
    ) -> Typed | None:
        name, line = node.name.name, self.unit.line(node)
        function = self.unit.functions.get(name)
        if role in (Role.ASSUME, Role.ASSERT):
            if not arguments:
                raise self.refusal(f"{name}() needs a condition", node)
            start = len(self.draft.items)
            declared = self.global_type(function.parameters[0]) if function and function.parameters else None
            if isinstance(declared, IntegerType) and declared.bits > 1:
                self.types[name] = declared
                holds = truth(self.arithmetic.convert(self.value(arguments[0]), declared).node)
            else:
                holds = self.condition(arguments[0])
            self.discard(arguments[1:])
            is_goal = role == Role.ASSERT
            # Under `checked`, whatever lacks a value breaks the goal already, and the run says which operation it was.
            if is_goal and self.arithmetic.integers != "checked":
                holds = with_a_value(holds)
                self.draft.items[start:] = _guarded(self.draft.items[start:], line, self.unit.argument_text(node))
            self.draft.emit(Assert(line, holds, self.unit.argument_text(node)) if is_goal else Assume(line, holds))
            return None
        self.discard(arguments)
        if role == Role.INPUT:
            self._overwrite(function, node, arguments)
        elif role == Role.OUTPUT and any(is_text(each) and _COUNTING.search(each.value) for each in arguments):
            raise self.refusal(f"{name}() with %n writes through a pointer, which is not supported. {TABLE_HINT}", node)
        if role == Role.FAIL:
            self.draft.emit(Assert(line, FALSE, f"{name}() is never called"))
        elif role == Role.HALT:
            self.draft.emit(Jump(line, HALT))
        elif role == Role.INPUT and wanted:
            given = self.global_type(function.declaration.type.type) if function else undeclared_input_type(name)
            if not isinstance(given, IntegerType):
                raise self.refusal(bindings.POINTERS if isinstance(given, ArrayType) else given, node)
            self.types[name] = given
            term = self._input(given, f"{name}() on line {line}", line)
            if name in ("rand", "random"):
                self.draft.emit(Assume(line, make("&&", make(">=", term.node, 0), make("<=", term.node, INT.high))))
            return term
        return None

    def _overwrite(self, function: Function | None, node: c_ast.FuncCall, arguments: list[c_ast.Node]) -> None:
        """An input function may put anything in a variable or an array that it is given the address of."""
        line, parameters = self.unit.line(node), function.parameters if function else []
        label = f"{node.name.name}() on line {line}"
        for place, argument in enumerate(arguments):
            if place < len(parameters) and self.is_const(parameters[place]):
                continue
            for cell in self._pointed_into(argument):
                if cell.is_array:
                    self.draft.emit(Allocate(line, cell.variable, make("len", var(cell.variable)), False, label))
                else:
                    self.draft.emit(Choose(line, cell.variable, label))

    def _pointed_into(self, node: c_ast.Node) -> list[Cell]:
        match without_casts(node):
            case (c_ast.ID(name=name) | c_ast.UnaryOp(op="&", expr=c_ast.ID(name=name))) as whole:
                cell = self.frame.names.get(name)
                if cell == bindings.POINTERS:
                    raise self.refusal(bindings.POINTERS, node)
                return [cell] if isinstance(cell, Cell) and (cell.is_array or isinstance(whole, c_ast.UnaryOp)) else []
            case c_ast.UnaryOp(op="&", expr=c_ast.ArrayRef(name=inner) | c_ast.UnaryOp(op="*", expr=inner)):
                return self._pointed_into(inner)
            case c_ast.BinaryOp(op="+" | "-", left=one, right=other) | c_ast.TernaryOp(iftrue=one, iffalse=other):
                return self._pointed_into(one) + self._pointed_into(other)
            case c_ast.ExprList(exprs=[*_, last]):
                return self._pointed_into(last)
        return []

    def _input(self, of: IntegerType, label: str, line: int) -> Typed:
        self.draft.emit(Choose(line, chosen := self.draft.temporary(of), label))
        return Typed(var(chosen), of, (of.low, of.high))

    def global_type(self, node: c_ast.Node) -> Type:
        self.frames.append(Frame("", ChainMap({}, self.globals)))
        try:
            return self.type_of(node)
        finally:
            self.frames.pop()

    def discard(self, arguments: list[c_ast.Node]) -> None:
        """Arguments that nothing reads, such as printf's, may be of any type so long as they have no effect."""
        for each in arguments:
            start = len(self.draft.items)
            if self._reads_the_clock(clock := without_casts(each)):
                self._overwrite(None, clock, clock.args.exprs if clock.args else [])
                continue
            try:
                self.effect(each)
            except Refusal:
                if has_effects(each):
                    raise
                del self.draft.items[start:]
                if self.arithmetic.integers == "checked":
                    self._check_operands(each)

    def _check_operands(self, node: c_ast.Node) -> None:
        """What is read within `(double)a[i]` is part of the goal, though the whole cannot be lowered."""
        if isinstance(node, c_ast.TernaryOp):
            # Raises the refusal again, if it is the condition that cannot be lowered.
            self.draft.emit(*jump_unless(self.unit.line(node), self.condition(node.cond), other := self.draft.label()))
            self.discard([node.iftrue])
            self.draft.emit(Jump(self.unit.line(node), past := self.draft.label()), Mark(other))
            self.discard([node.iffalse])
            self.draft.emit(Mark(past))
        elif getattr(node, "op", "") in ("&&", "||"):
            raise self.refusal(bindings.FLOATS, node)
        elif isinstance(node, c_ast.BinaryOp | c_ast.ExprList):
            self.discard(list(node))
        elif isinstance(node, c_ast.Cast) or getattr(node, "op", "") in ("+", "-", "~", "!"):
            self.discard([node.expr])

    def _reads_the_clock(self, node: c_ast.Node) -> bool:
        own = self.unit.functions.get("time")
        return (
            isinstance(node, c_ast.FuncCall)
            and getattr(node.name, "name", "") == "time"
            and not (own and own.definition)
        )

    def _library(self, name: str, node: c_ast.FuncCall, arguments: list[c_ast.Node], wanted: bool) -> Typed | None:
        line = self.unit.line(node)
        match arguments:
            case [number] if name in ABSOLUTE:
                term = self.arithmetic.convert(self.value(number), TYPES[ABSOLUTE[name]])
                span = term.range and (0, max(map(abs, term.range)))
                return self.arithmetic.result(Typed(make("abs", term.node), term.type, span))
            case [c_ast.ArrayRef(name=c_ast.ID(name="argv"), subscript=c_ast.Constant(value=place))] if (
                name in FROM_TEXT
            ):
                return self._command_line_input(TYPES[FROM_TEXT[name]], f"argv[{place}]", line)
            case [c_ast.ID() as pointer] if name == "free":
                self.draft.emit(Allocate(line, self.array(pointer).variable, num(0), True, pointer.name))
                return None
            case [c_ast.Constant(value=pattern), *targets] if name == "scanf":
                return self._scan(pattern, targets, node, wanted)
        if name in ("malloc", "calloc", "realloc", "free"):
            raise self.refusal(bindings.POINTERS, node)
        if name in _FLOATING:
            raise self.refusal(bindings.FLOATS, node)
        what = "inline assembly is not supported" if name == "asm" else f"{name}() has no body in this file"
        raise self.refusal(f"{what}. {TABLE_HINT}", node)

    def _command_line_input(self, of: IntegerType, label: str, line: int) -> Typed:
        """An argument is the same each time that it is read, so it is taken once, before all else."""
        key = f"{label} as {of.name}"
        if key not in self.draft.variables:
            self.before_entry.append(Choose(line, self.draft.variable(key, of), label))
        return Typed(var(key), of, (of.low, of.high))

    def _scan(self, pattern: str, targets: list[c_ast.Node], node: c_ast.FuncCall, wanted: bool) -> Typed:
        if len(re.findall(r"%[hlz]*[diuxc]", pattern)) != len(targets) or pattern.count("%") != len(targets):
            raise self.refusal("scanf is supported only for integers", node)
        line, places = self.unit.line(node), [self._address(each, pinned=len(targets) > 1) for each in targets]
        label = f"scanf() on line {line}"
        if not wanted:
            for place, target in zip(places, targets, strict=True):
                name = target.expr.name if isinstance(target.expr, c_ast.ID) else ""
                self.write(place, self._input(place.cell.type, label, line), node, name)
            self.draft.notice("Where its result is not read, scanf is assumed to succeed.")
            return constant(len(targets))
        self.tested_scans.add(node)
        offered = [self._input(place.cell.type, label, line) for place in places]
        count = self._input(INT, f"the result of {label}", line)
        self.draft.emit(Assume(line, make("&&", make(">=", count.node, -1), make("<=", count.node, len(places)))))
        for number, (place, term) in enumerate(zip(places, offered, strict=True)):
            self.write(place, self.arithmetic.choice(make(">", count.node, number), term, self.read(place)), node)
        return count

    def _address(self, node: c_ast.Node, pinned: bool) -> Lvalue:
        """In `scanf("%d %d", &i, &a[i])`, the index is taken before anything is read."""
        if not isinstance(node, c_ast.UnaryOp) or node.op != "&":
            raise self.refusal(bindings.POINTERS, node)
        place = self.place(node.expr)
        if pinned and place.index is not None:
            return Lvalue(place.cell, self.pinned(Typed(place.index, INT, None), node).node)
        return place

    @contextmanager
    def _frame_of(self, function: Function) -> Iterator[None]:
        names = ChainMap[str, Binding]({}, self.seen_by[function.name])
        self.frames.append(Frame(function.name, names, self.unit.line(function.declaration), exit=self.draft.label()))
        try:
            yield
        finally:
            self.frames.pop()

    def _inline(self, function: Function, node: c_ast.FuncCall, given: list[c_ast.Node], wanted: bool) -> Typed | None:
        name, parameters = function.name, function.parameters
        if any(frame.function == name for frame in self.frames):
            raise self.refusal(f"{name}() is recursive, and recursion is not supported. {TABLE_HINT}", node)
        if len(self.frames) > MAX_CALL_DEPTH:
            raise self.refusal(f"calls are nested past the limit of {MAX_CALL_DEPTH}", node)
        if function.definition and not function.definition.body.block_items and not (wanted or function.contracts):
            self.discard(given)
            return None
        if any(isinstance(each, c_ast.EllipsisParam) for each in parameters):
            raise self.refusal(Unsupported.construct("functions with a variable number of arguments"), node)
        if len(given) != len(parameters):
            raise self.refusal(f"{name}() takes {len(parameters)} arguments, not {len(given)}", node)
        self.spend(node, 10 + len(self.globals) // 10)
        if any(isinstance(each, c_ast.Decl) and has_effects(each) for each in parameters):
            raise self.refusal(Unsupported.construct("effects in the length of a parameter"), node)
        # Calls are made first, and variables are read after them.
        pairs = sorted(zip(parameters, given, strict=True), key=lambda pair: not has_effects(pair[1]))
        bound = {each.name: self._argument(each, argument) for each, argument in pairs}
        with self._frame_of(function):
            self.frame.names.update({each.name: bound[each.name] for each in parameters if each.name})
            return self._body(function, self.unit.line(node), wanted)

    def _argument(self, parameter: c_ast.Node, argument: c_ast.Node) -> Binding:
        declared = self.global_type(parameter)
        takes_text = isinstance(declared, ArrayType) and declared.element == TYPES["char"]
        if takes_text and is_text(argument) and argument.value.startswith('"'):
            return self.text_argument(parameter.name or "argument", argument)
        if isinstance(declared, Unsupported) or is_text(argument):
            self.discard([argument])
            return declared if isinstance(declared, Unsupported) else Unsupported.construct("strings")
        if isinstance(declared, ArrayType):
            array = self.array(argument)
            if array.type != declared.element:
                raise self.refusal(
                    f"an array of {array.type.name} is passed as one of {declared.element.name}", argument
                )
            if array.kind == "array":
                self.never_null.add(array.variable)
            return Cell(array.variable, array.type, "parameter")
        cell = Cell(self.draft.variable(parameter.name or "argument", declared), declared)
        self.write(Lvalue(cell), self.value(argument), argument, parameter.name or "")
        return cell

    def _body(self, function: Function, call_line: int | None, wanted: bool) -> Typed | None:
        frame, returned = self.frame, self.type_of(function.declaration.type.type)
        if wanted and not isinstance(returned, IntegerType):
            raise Refusal((returned if isinstance(returned, Unsupported) else bindings.POINTERS).cause, line=call_line)
        if isinstance(returned, IntegerType):
            self.types[function.name] = returned
        promises = any(each.keyword == "ensures" for each in function.clauses)
        if isinstance(returned, IntegerType) and (wanted or promises):
            frame.result = self.draft.temporary(returned)
        frame.inputs, frame.start = self.cells(), self.draft.gap()
        self.require(function, call_line)
        if function.definition:
            self.check_contract(function)
            self.statement(function.definition.body)
        elif not _changes_nothing(function):
            cause = f"{function.name}() has no body, so its contract may only have requires, ensures and"
            raise Refusal(f'{cause} "assigns \\nothing", which it needs', line=call_line)
        last = function.definition and (function.definition.body.block_items or [None])[-1]
        if frame.result and not (isinstance(last, c_ast.Return) and last.expr):
            if function.name == "main":
                self.write(Lvalue(Cell(frame.result, INT)), constant(0), function.declaration)
            else:
                self.draft.emit(Choose(frame.line, frame.result, f"the result of {function.name}()"))
        self.settle_gotos()
        self.draft.emit(Mark(frame.exit))
        self.ensure(function)
        if frame.result is None:
            return None
        return self.arithmetic.stored(var(frame.result), self.draft.variables[frame.result].type)


def _guarded(items: list[Item], line: int, text: str) -> list[Item]:
    """A goal's condition may take several instructions. Where one of them has no value, the goal is broken."""

    def guard(item: Item) -> Item:
        if isinstance(item, list):
            return _guarded(item, line, text)
        if isinstance(item, Mark | Assert):
            return item
        needs = [make("index", var(item.target), item.index)] if isinstance(item, Store) else []
        needs += expressions_of(item)
        checks = [Assert(line, make("defined", each), text) for each in needs if may_lack_value(each)]
        return [*checks, item] if checks else item

    return list(map(guard, items))


def _changes_nothing(function: Function) -> bool:
    others = [each for each in function.clauses if each.keyword not in ("requires", "ensures")]
    return bool(others) and all((each.keyword, each.words) == ("assigns", ("\\nothing",)) for each in others)
