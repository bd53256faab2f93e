"""Variables and their first values: locals, globals and the entry's parameters."""

from collections import Counter
from dataclasses import dataclass, field, replace

from pycparser import c_ast

from scoring.assertions.tree import num
from scoring.errors import Refusal
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import Typed
from scoring.programs.c.lowering.access import located
from scoring.programs.c.lowering.allocation import Allocation
from scoring.programs.c.lowering.bindings import (
    POINTER_ARRAYS,
    ArrayType,
    Binding,
    Cell,
    StructType,
    Type,
    Typedef,
    Unsupported,
    as_parameter,
    integers_of,
)
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft, InputSite
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.initialisers import Initialisers
from scoring.programs.c.lowering.inputs import NO_OVERLAP, EntryInputs, Given
from scoring.programs.c.lowering.memory import Lvalue, Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.storage import Located, Stored
from scoring.programs.c.syntax import Function, descendants
from scoring.programs.form import Assign, Choose


@dataclass
class Declarations:
    draft: Draft
    names: Names
    declarators: Declarators
    memory: Memory
    expressions: Expressions
    allocation: Allocation
    objects: Objects
    initialisers: Initialisers
    inputs: EntryInputs
    # True when the entry is main. Otherwise earlier calls may have left anything in the globals.
    starts_fresh: bool = False
    statics: dict[int, Binding] = field(default_factory=dict)

    def declare_globals(self, starts_fresh: bool) -> None:
        self.starts_fresh = starts_fresh
        mentions = Counter(each.text for each in self.draft.unit.preprocessed.tokens)
        settled: set[str] = set()
        for node in self.draft.unit.declarations:
            if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
                function = self.draft.unit.functions[node.name]
                if function.declaration is node and (function.definition or function.contracts):
                    self.names.seen_by[node.name] = dict(self.names.globals)
                continue
            only_named = "extern" in node.storage and getattr(node, "init", None) is None
            is_general = self.draft.plan.is_general
            is_struct = is_general and isinstance(self._declared_type(node), StructType)
            if only_named or is_struct or isinstance(node.type, c_ast.ArrayDecl | c_ast.PtrDecl):
                unused = isinstance(node, c_ast.Decl) and mentions[node.name] == 1
                if unused or (only_named and node.name in self.names.globals):
                    continue
            if node.name in settled:
                continue
            start = len(self.draft.items)
            try:
                self.declare(node, lasting=True)
            except Refusal as refusal:
                del self.draft.items[start:]
                self.names.globals[node.name or ""] = Unsupported(refusal.cause)
            if getattr(node, "init", None):
                settled.add(node.name)
        self.draft.before_entry = self.draft.gap()

    def declare_local(self, node: c_ast.Decl | c_ast.Typedef) -> None:
        names = self.names.frame.names
        if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            self.draft.unit.functions.setdefault(node.name, Function(node.name, node))
        elif "extern" in node.storage:
            names[node.name] = self.names.globals.get(node.name, Unsupported(f'"{node.name}" is never defined'))
        elif "static" not in node.storage:
            self.declare(node, lasting=False)
        elif id(node) in self.statics:
            # For its enumerators.
            self.declarators.type_of(node)
            names[node.name] = self.statics[id(node)]
        else:
            start = len(self.draft.items)
            self.declare(node, lasting=True)
            self.statics[id(node)] = names[node.name]
            self.draft.before_entry += self.draft.items[start:]
            del self.draft.items[start:]

    def declare_inputs(self, function: Function) -> None:
        """The entry's parameters. Integers come first, as the lengths of arrays depend on them."""
        arrays, pointers = [], list[Given]()
        for node in function.parameters:
            declared, line = self.declarators.type_of(node), self.draft.line(node)
            if not getattr(node, "name", None):
                continue
            if isinstance(declared, Unsupported):
                self.names.frame.names[node.name] = declared
            elif isinstance(declared, IntegerType):
                self.draft.emit(Choose(line, self.names.bind(node, Cell("", declared)).variable, node.name))
            elif self.draft.plan.is_general:
                pointers += self._compound_input(function, node, declared)
            elif isinstance(declared, ArrayType) and (element := integers_of(declared)):
                arrays.append((node, declared, self.names.bind(node, Cell("", element, "parameter"))))
        self.inputs.point(function, pointers)
        named = [node.name for node, _, _ in arrays]
        is_measured = any(self.inputs.is_said_to_be_string(function, name) for name in named)
        if is_measured or self.inputs.contracts.shared_arrays(function, named):
            self.draft.need_general(function.declaration)
        for node, declared, cell in arrays:
            length = self.inputs.known_length(function, node.name, declared.length)
            if length is None and self.inputs.may_be_string(function, node, cell.type):
                self.draft.possible_strings[cell.variable] = id(node), node.name
            length = length or self.inputs.any_length(node.name, self.draft.line(node))
            self.memory.allocate(node, node.name, cell, length, zeroed=False)
            self.memory.never_null.add(cell.variable)
            self.draft.inputs.append(InputSite((node.name,), cell, cell.type, length))
        if arrays and sum(cell.is_array for cell in self.names.cells().values()) > 1:
            self.draft.notice(NO_OVERLAP)

    def declare(self, node: c_ast.Decl | c_ast.Typedef, lasting: bool) -> None:
        declared, names, line = self.declarators.type_of(node), self.names.frame.names, self.draft.line(node)
        if isinstance(node, c_ast.Typedef):
            names[node.name] = Typedef(self._with_its_length_now(declared), self.declarators.is_const(node))
            return
        if node.name is None:
            return
        if isinstance(declared, Unsupported):
            if node.init or lasting:
                raise self.draft.refusal(declared, node)
            names[node.name] = declared
            return
        is_const = self.declarators.is_const(node) and not (isinstance(declared, ArrayType) and declared.is_pointer)
        is_defined = "extern" not in node.storage or node.init is not None
        # What a lasting variable starts with holds at the entry only if nothing can have changed it.
        initialised = not lasting or (is_defined and (self.starts_fresh or is_const))
        init = node.init if initialised else None
        is_pointer = isinstance(declared, ArrayType) and declared.is_pointer
        if not isinstance(declared, IntegerType) and (
            not integers_of(declared) or (is_pointer and self.draft.plan.is_general)
        ):
            is_fixed = "const" in getattr(node.type, "quals", ()) if is_pointer else is_const
            self._declare_compound(
                node, declared, lasting, not lasting or (is_defined and (self.starts_fresh or is_fixed))
            )
            return
        if isinstance(declared, ArrayType):
            self.allocation.declare_array(node, declared, lasting, initialised)
            return
        assert isinstance(declared, IntegerType)
        if isinstance(init, c_ast.InitList) and len(init.exprs) == 1:
            init = init.exprs[0]
        if lasting and is_const and init and node.name not in names.maps[0]:
            names[node.name] = self.draft.arithmetic.convert(self._first_value(node, None, init), declared)
            return
        cell = self.names.bind(node, Cell("", declared, "integer", lasting))
        if init:
            self.memory.write(Lvalue(cell), self._first_value(node, cell, init), node, node.name)
        elif lasting and initialised:
            self.draft.emit(Assign(line, cell.variable, num(0)))
        else:
            self.draft.emit(Choose(line, cell.variable, node.name))

    def compound_literal(self, node: c_ast.CompoundLiteral) -> Located:
        self.draft.need_general(node)
        of = self.objects.measured(self.declarators.type_of(node.type))
        entries = self.initialisers.entries(of, node.init)
        of = self.initialisers.completed(of, entries, node) if _lacks_length(of) else of
        place = located(Stored(self.objects.local(node, "literal", of), of))
        self.initialisers.write(place, entries, node)
        return place

    def _declare_compound(self, node: c_ast.Decl, declared: Type, lasting: bool, initialised: bool) -> None:
        of, names, entries = self.objects.measured(declared), self.names.frame.names, None
        earlier, init = names.maps[0].get(node.name), node.init if initialised else None
        if isinstance(earlier, Cell | Stored) and not lasting:
            raise self.draft.refusal(f'"{node.name}" is declared twice in one block', node)
        if _lacks_length(of):
            entries = self.initialisers.entries(of, node.init) if node.init else []
            of = self.initialisers.completed(of, entries, node)
        if isinstance(earlier, Stored):
            whole = earlier.storage
        elif lasting:
            whole = self.objects.create(self.names.origin(node, node.name, lasting), of, node)
        else:
            whole = self.objects.local(node, node.name, of)
        names[node.name] = variable = Stored(whole, of)
        if init:
            if self.draft.unit.mentions(init, node.name):
                self.objects.fill(whole, of, node, node.name, zeroed=lasting)
            self.initialisers.write(located(variable), entries or self.initialisers.entries(of, init), node)
            return
        self.objects.fill(whole, of, node, node.name, zeroed=lasting and initialised, with_pointers=initialised)
        if not initialised:
            self.inputs.point(None, list(self.inputs.pointers_in(node.name, located(variable), node)))

    def _compound_input(self, function: Function, node: c_ast.Decl, declared: Type) -> list[Given]:
        length = declared.length if isinstance(declared, ArrayType) else None
        of = self.objects.measured(as_parameter(declared))
        if (
            function.name == "main"
            and sum(isinstance(each, c_ast.PtrDecl | c_ast.ArrayDecl) for each in descendants(node)) > 1
        ):
            self.names.frame.names[node.name] = POINTER_ARRAYS
            return []
        self.names.frame.names[node.name] = variable = Stored(self.objects.local(node, node.name, of), of)
        self.objects.fill(variable.storage, of, node, node.name, zeroed=False, with_pointers=False)
        return [replace(each, length=length) for each in self.inputs.pointers_in(node.name, located(variable), node)]

    def _declared_type(self, node: c_ast.Node) -> Type | None:
        """Any struct that it defines comes into scope, even if the variable is never used."""
        try:
            return self.declarators.type_of(node)
        except Refusal:
            return None

    def _with_its_length_now(self, declared: Type) -> Type:
        """A typedef's length is fixed where it stands, whatever its names mean where it is used."""
        if not isinstance(declared, ArrayType) or declared.length is None:
            return declared
        start = len(self.draft.items)
        length = self.expressions.value(declared.length)
        if length.constant is None or not self.draft.is_quiet_since(start):
            return Unsupported.construct("typedefs of variable-length arrays")
        return replace(declared, length=c_ast.Constant("int", str(length.constant), declared.length.coord))

    def _first_value(self, node: c_ast.Decl, cell: Cell | None, init: c_ast.Node) -> Typed:
        if cell is None or cell.lasting:
            return self.expressions.fixed(init, "a global's first value")
        if self.draft.unit.mentions(init, node.name):
            # `int x = x;` reads the new x.
            self.draft.emit(Choose(self.draft.line(node), cell.variable, node.name))
        return self.expressions.value(init)


def _lacks_length(of: Type) -> bool:
    return isinstance(of, ArrayType) and not of.is_pointer and of.count is None
