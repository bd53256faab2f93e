"""Calls. The file's own functions are inlined or called as procedures, between the checks of their contracts."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pycparser import c_ast

from scoring.errors import Refusal
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import constant
from scoring.programs.c.conventions import role_of
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access, located
from scoring.programs.c.lowering.bindings import (
    ArrayType,
    Binding,
    Cell,
    StructType,
    Type,
    Unsupported,
    as_parameter,
    integers_of,
)
from scoring.programs.c.lowering.contracts import Contracts
from scoring.programs.c.lowering.declarations import Declarations
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft, Mark
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.library import Library
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Frame, Names
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.procedures import Procedures
from scoring.programs.c.lowering.statements import Statements
from scoring.programs.c.lowering.storage import Operand, Stored
from scoring.programs.c.syntax import Function, has_effects, is_text

MAX_CALL_DEPTH = 40


@dataclass
class Calls:
    draft: Draft
    names: Names
    declarators: Declarators
    memory: Memory
    expressions: Expressions
    contracts: Contracts
    declarations: Declarations
    library: Library
    statements: Statements
    objects: Objects
    access: Access
    procedures: Procedures = field(init=False)

    def __post_init__(self) -> None:
        self.procedures = Procedures(
            self.draft, self.names, self.access, self._variable, self._frame_of, self._procedure
        )

    def enter(self, function: Function) -> None:
        self.declarations.declare_globals(starts_fresh=function.name == "main")
        with self.names.within(self._frame_of(function)):
            self.declarations.declare_inputs(function)
            self.draft.opening = self.names.in_scope()
            self._body(function, None, wanted=False)
        self.procedures.finish()

    def call(self, node: c_ast.FuncCall, wanted: bool) -> Operand | None:
        if not isinstance(node.name, c_ast.ID) or node.name.name in self.names.frame.names:
            raise self.draft.refusal(Unsupported.construct("function pointers"), node)
        name, arguments = node.name.name, node.args.exprs if node.args else []
        if name not in self.draft.called:
            self.draft.called[name] = role_of(name, self.draft.unit)
        function = self.draft.unit.functions.get(name)
        if role := self.draft.called[name]:
            return self.library.conventional(role, node, arguments, wanted)
        if function and (function.definition or function.contracts):
            return self._inline(function, node, arguments, wanted)
        return self.library.standard(name, node, arguments, wanted)

    def _frame_of(self, function: Function) -> Frame:
        names = ChainMap[str, Binding]({}, self.names.seen_by[function.name])
        return Frame(function.name, names, self.draft.line(function.declaration), exit=self.draft.label())

    def _inline(
        self, function: Function, node: c_ast.FuncCall, given: list[c_ast.Node], wanted: bool
    ) -> Operand | None:
        name, parameters = function.name, function.parameters
        if len(self.names.frames) > MAX_CALL_DEPTH:
            raise self.draft.refusal(f"calls are nested past the limit of {MAX_CALL_DEPTH}", node)
        if function.definition and not function.definition.body.block_items and not (wanted or function.contracts):
            self.library.discard(given)
            return None
        if any(isinstance(each, c_ast.EllipsisParam) for each in parameters):
            raise self.draft.refusal(Unsupported.construct("functions with a variable number of arguments"), node)
        if len(given) != len(parameters):
            raise self.draft.refusal(f"{name}() takes {len(parameters)} arguments, not {len(given)}", node)
        self.draft.spend(node, 10 + len(self.names.globals) // 10)
        if any(isinstance(each, c_ast.Decl) and has_effects(each) for each in parameters):
            raise self.draft.refusal(Unsupported.construct("effects in the length of a parameter"), node)
        # Calls are made first, and variables are read after them.
        pairs = sorted(zip(parameters, given, strict=True), key=lambda pair: not has_effects(pair[1]))
        bound = {each.name: self._argument(node, each, argument) for each, argument in pairs}
        with self.names.lifetimes.calling(node), self.names.within(self._frame_of(function)):
            self._bind(function, bound)
            return self._body(function, self.draft.line(node), wanted)

    def _bind(self, function: Function, bound: Mapping[str, Binding]) -> None:
        for name in filter(None, (each.name for each in function.parameters)):
            if isinstance(kept := bound[name], Stored):
                # The widths of its rows may be earlier parameters.
                kept = replace(kept, type=self.objects.measured(kept.type))
            self.names.frame.names[name] = kept
            self.names.lifetimes.adopt(kept)

    def _argument(self, call: c_ast.FuncCall, parameter: c_ast.Node, argument: c_ast.Node) -> Binding:
        declared, name = self.declarators.global_type(parameter), parameter.name or "argument"
        if isinstance(declared, Unsupported):
            self.library.discard([argument])
            return declared
        if self.draft.plan.is_general or (isinstance(declared, IntegerType) and not is_text(argument)):
            with self.names.lifetimes.calling(call):
                kept = self._variable(parameter, name, as_parameter(declared), len(self.names.lifetimes.blocks) + 1)
            self.access.store(located(kept), self.expressions.evaluate(argument), argument, parameter.name or "")
            return kept
        takes_text = isinstance(declared, ArrayType) and declared.element == TYPES["char"]
        if takes_text and is_text(argument) and argument.value.startswith('"'):
            return self.memory.text_argument(parameter.name or "argument", argument)
        if is_text(argument):
            return bindings.NOT_YET
        array = self.expressions.array(argument)
        if array.type != integers_of(declared):
            raise self.draft.refusal(bindings.NOT_YET, argument)
        if array.kind == "array":
            self.memory.never_null.add(array.variable)
        return Cell(array.variable, array.type, "parameter")

    def _variable(self, node: c_ast.Node, name: str, of: Type, depth: int) -> Cell | Stored:
        """A parameter or a result, which is about to be given its value."""
        if isinstance(of, IntegerType):
            return self.names.cell(node, name, Cell("", of), depth)
        whole = self.objects.local(node, name, of, depth)
        self.objects.fill(whole, of, node, name, zeroed=True, with_pointers=False)
        return Stored(whole, of)

    def _body(self, function: Function, call_line: int | None, wanted: bool) -> Operand | None:
        frame, returned = self.names.frame, self.declarators.type_of(function.declaration.type.type)
        is_kept = isinstance(returned, IntegerType) or (
            self.draft.plan.is_general and not isinstance(returned, Unsupported)
        )
        if wanted and not is_kept:
            raise Refusal((returned if isinstance(returned, Unsupported) else bindings.NOT_YET).cause, line=call_line)
        if wanted and not function.definition and _has_pointer(returned):
            raise Refusal(bindings.INPUT_POINTERS.cause, line=call_line)
        if isinstance(returned, IntegerType):
            self.draft.types[function.name] = returned
        promises = any(each.keyword == "ensures" for each in function.clauses)
        if isinstance(returned, IntegerType) and (wanted or promises):
            frame.result = Cell(self.draft.temporary(returned), returned)
        elif is_kept and (wanted or promises):
            frame.result = self._variable(
                function.declaration, "result", self.objects.measured(returned), frame.depth - 1
            )
        frame.inputs, frame.start = self.names.cells(), self.draft.gap()
        self.contracts.require(function, call_line)
        if self.draft.graph.is_called_by_contract(function.name):
            self.procedures.call(function, returned, call_line or frame.line)
            self.contracts.ensure(function, is_checked=False)
        else:
            self._statements(function, call_line)
            self.contracts.ensure(function, is_checked=bool(function.definition))
        return self.access.load(located(frame.result), function.declaration) if frame.result else None

    def _procedure(self, function: Function, parameters: Mapping[str, Binding]) -> None:
        """Every call has met the file's preconditions. Players' postconditions are proved without the file's."""
        self._bind(function, parameters)
        self.procedures.mark(function, "entry")
        self.names.frame.inputs, self.names.frame.start = self.names.cells(), self.draft.gap()
        self.contracts.require(function, None)
        self._statements(function, None)
        self.procedures.mark(function, "exit")
        self.contracts.ensure(function, is_checked=True)

    def _statements(self, function: Function, call_line: int | None) -> None:
        frame = self.names.frame
        if function.definition:
            self.contracts.check_contract(function)
            self.statements.statement(function.definition.body)
        else:
            self.contracts.assign(function, call_line)
        last = function.definition and (function.definition.body.block_items or [None])[-1]
        if frame.result and not (isinstance(last, c_ast.Return) and last.expr):
            if function.name == "main":
                self.access.store(located(frame.result), constant(0), function.declaration)
            else:
                self.statements.return_anything(function.declaration)
        self.statements.settle_gotos()
        self.draft.emit(Mark(frame.exit))


def _has_pointer(of: Type) -> bool:
    if isinstance(of, StructType):
        return any(_has_pointer(inner) for _, inner in of.fields)
    return isinstance(of, ArrayType) and (of.is_pointer or _has_pointer(of.element))
