"""Variables and their first values: locals, globals, the entry's parameters, and memory from malloc."""

from collections import Counter
from dataclasses import replace

from pycparser import c_ast

from scoring.assertions.tree import Node, make, num, var
from scoring.errors import Refusal
from scoring.integers import TYPES, IntegerType, Semantics
from scoring.programs.c.arithmetic import INT, SIZE, Typed, constant, size_of
from scoring.programs.c.literals import characters
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Binding, Cell, Type, Typedef, Unsupported
from scoring.programs.c.lowering.contracts import SEPARATED, VALID, Contracts
from scoring.programs.c.lowering.draft import ArraySite, Item, flattened
from scoring.programs.c.lowering.expressions import Lvalue, without_casts
from scoring.programs.c.syntax import Function, Unit
from scoring.programs.form import LENGTH_LABEL, Allocate, Assign, Assume, Choose

NO_OVERLAP = "Arrays are assumed not to overlap."
MALLOC_SUCCEEDS = "malloc and calloc are assumed to succeed."
_MAY_BE_NULL = Unsupported.construct("pointers that may be null")


def length_label(array: str) -> str:
    """The label of the input that gives an array parameter its length, where nothing else does."""
    return f"{LENGTH_LABEL}{array})"


class Declarations(Contracts):
    def __init__(self, unit: Unit, integers: Semantics) -> None:
        super().__init__(unit, integers)
        # True when the entry is main. Otherwise earlier calls may have left anything in the globals.
        self.starts_fresh = False
        # The globals that each function can see.
        self.seen_by: dict[str, dict[str, Binding]] = {}
        self.statics: dict[int, Binding] = {}
        self.before_entry: list[Item] = []
        # Pointers that have had memory since their declaration.
        self.never_null: set[str] = set()
        # Those of them that a test has taken not to be null.
        self.null_tested: set[str] = set()

    def declare_globals(self) -> None:
        mentions = Counter(each.text for each in self.unit.preprocessed.tokens)
        settled: set[str] = set()
        for node in self.unit.declarations:
            if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
                function = self.unit.functions[node.name]
                if function.declaration is node and (function.definition or function.contracts):
                    self.seen_by[node.name] = dict(self.globals)
                continue
            only_named = "extern" in node.storage and getattr(node, "init", None) is None
            if only_named or isinstance(node.type, c_ast.ArrayDecl | c_ast.PtrDecl):
                unused = isinstance(node, c_ast.Decl) and mentions[node.name] == 1
                if unused or (only_named and node.name in self.globals):
                    continue
            if node.name in settled:
                continue
            start = len(self.draft.items)
            try:
                self.declare(node, lasting=True)
            except Refusal as refusal:
                del self.draft.items[start:]
                self.globals[node.name or ""] = Unsupported(refusal.cause)
            if getattr(node, "init", None):
                settled.add(node.name)
        self.before_entry = self.draft.gap()

    def declare_local(self, node: c_ast.Decl | c_ast.Typedef) -> None:
        if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            self.unit.functions.setdefault(node.name, Function(node.name, node))
        elif "extern" in node.storage:
            self.frame.names[node.name] = self.globals.get(node.name, Unsupported(f'"{node.name}" is never defined'))
        elif "static" not in node.storage:
            self.declare(node, lasting=False)
        elif id(node) in self.statics:
            # For its enumerators.
            self.type_of(node)
            self.frame.names[node.name] = self.statics[id(node)]
        else:
            start = len(self.draft.items)
            self.declare(node, lasting=True)
            self.statics[id(node)] = self.frame.names[node.name]
            self.before_entry += self.draft.items[start:]
            del self.draft.items[start:]

    def declare(self, node: c_ast.Decl | c_ast.Typedef, lasting: bool) -> None:
        declared, names, line = self.type_of(node), self.frame.names, self.unit.line(node)
        if isinstance(node, c_ast.Typedef):
            names[node.name] = Typedef(self._with_its_length_now(declared), self.is_const(node))
            return
        if node.name is None:
            return
        if isinstance(declared, Unsupported):
            if node.init or lasting:
                raise self.refusal(declared, node)
            names[node.name] = declared
            return
        is_const = self.is_const(node) and not (isinstance(declared, ArrayType) and declared.is_pointer)
        is_defined = "extern" not in node.storage or node.init is not None
        # What a lasting variable starts with holds at the entry only if nothing can have changed it.
        initialised = not lasting or (is_defined and (self.starts_fresh or is_const))
        init = node.init if initialised else None
        if isinstance(declared, ArrayType):
            self._declare_array(node, declared, lasting, initialised)
            return
        if isinstance(init, c_ast.InitList) and len(init.exprs) == 1:
            init = init.exprs[0]
        if lasting and is_const and init and node.name not in names.maps[0]:
            names[node.name] = self.arithmetic.convert(self.fixed(init, "a global's first value"), declared)
            return
        cell = self._bind(node, Cell("", declared, "integer", lasting))
        if init:
            term = self.fixed(init, "a global's first value") if lasting else self._first_value(node, cell, init)
            self.write(Lvalue(cell), term, node, node.name)
        elif lasting and initialised:
            self.draft.emit(Assign(line, cell.variable, num(0)))
        else:
            self.draft.emit(Choose(line, cell.variable, node.name))

    def _with_its_length_now(self, declared: Type) -> Type:
        """A typedef's length is fixed where it stands, whatever its names mean where it is used."""
        if not isinstance(declared, ArrayType) or declared.length is None:
            return declared
        start = len(self.draft.items)
        length = self.value(declared.length)
        if length.constant is None or not self.draft.is_quiet_since(start):
            return Unsupported.construct("typedefs of variable-length arrays")
        return replace(declared, length=c_ast.Constant("int", str(length.constant), declared.length.coord))

    def _first_value(self, node: c_ast.Decl, cell: Cell, init: c_ast.Node) -> Typed:
        if self.unit.mentions(init, node.name):
            # `int x = x;` reads the new x.
            self.draft.emit(Choose(self.unit.line(node), cell.variable, node.name))
        return self.value(init)

    def _bind(self, node: c_ast.Node, shape: Cell) -> Cell:
        """A global may be declared more than once, and is still one variable."""
        name = node.name
        earlier = self.frame.names.maps[0].get(name)
        if isinstance(earlier, Cell) and not shape.lasting:
            raise self.refusal(f'"{name}" is declared twice in one block', node)
        reused = isinstance(earlier, Cell) and (earlier.type, earlier.kind) == (shape.type, shape.kind) and earlier
        variable = reused.variable if reused else self.draft.variable(name, shape.type, shape.is_array)
        self.frame.names[name] = cell = Cell(variable, shape.type, shape.kind, shape.lasting, shape.length)
        return cell

    def _declare_array(self, node: c_ast.Decl, declared: ArrayType, lasting: bool, initialised: bool) -> None:
        line = self.unit.line(node)
        if declared.is_pointer:
            if not initialised or (lasting and node.init and not self._is_null(node.init)):
                raise self.refusal(bindings.POINTERS, node)
            cell = self._bind(node, Cell("", declared.element, "pointer", lasting))
            if node.name in self.unit.assigned or node.init is None or self._is_null(node.init):
                self.draft.moved.add(cell.variable)
            if node.init is None or self._is_null(node.init):
                self.draft.emit(Allocate(line, cell.variable, num(0), True, node.name))
            else:
                self.point(cell, node.name, node.init)
                self.never_null.add(cell.variable)
            return
        elements = self._elements(node.init) if node.init else {}
        if declared.length is None and not elements:
            raise self.refusal(f'the array "{node.name}" has no length', node)
        length = self.value(declared.length) if declared.length else constant(max(elements) + 1)
        if elements and length.constant is None:
            cause = (
                f'the array "{node.name}" has first values, so its length must be a constant. Use #define or an enum'
            )
            raise self.refusal(cause, node)
        cell = self._bind(node, Cell("", declared.element, "array", lasting, length.constant))
        zeroed = initialised and (lasting or node.init is not None)
        self._allocate(node, node.name, cell, length.node, zeroed)
        for index, element in elements.items() if initialised else ():
            if index < (length.constant or 0):
                self.write(
                    Lvalue(cell, num(index)), element if isinstance(element, Typed) else self.value(element), node
                )

    def text_argument(self, name: str, literal: c_ast.Constant) -> Cell:
        """A string literal that is passed to a function, as an array of its own."""
        codes, of = [*characters(literal.value), 0], TYPES["char"]
        self.spend(literal, len(codes))
        cell = Cell(self.draft.variable(name, of, True), of, "parameter")
        self.draft.emit(Allocate(self.unit.line(literal), cell.variable, num(len(codes)), True, name))
        for index, code in enumerate(codes[:-1]):
            self.write(Lvalue(cell, num(index)), constant(code), literal)
        self.never_null.add(cell.variable)
        return cell

    def _allocate(self, node: c_ast.Node, name: str, cell: Cell, length: Node, zeroed: bool) -> None:
        self.spend(node, len(cells := self.cells()))
        self.draft.emit(Allocate(self.unit.line(node), cell.variable, length, zeroed, name))
        self.draft.arrays.append(ArraySite(node, name, cell, length, cells))

    def _elements(self, init: c_ast.Node) -> dict[int, c_ast.Node | Typed]:
        if isinstance(init, c_ast.Constant) and init.value.startswith('"'):
            return dict(enumerate(map(constant, [*characters(init.value), 0])))
        if not isinstance(init, c_ast.InitList):
            raise self.refusal("an array's first values must be in braces", init)
        elements, index = {}, -1
        for each in init.exprs:
            index += 1
            if isinstance(each, c_ast.NamedInitializer):
                index, each = self.fixed(getattr(each.name[0], "expr", each.name[0]), "an index").node.number, each.expr
            elements[index] = each
        return elements

    def _is_null(self, node: c_ast.Node) -> bool:
        node = without_casts(node)
        return getattr(node, "value", None) == "0" or getattr(node, "name", None) == "NULL"

    def point(self, cell: Cell, name: str, target: c_ast.Node) -> None:
        """Give a pointer fresh memory or none, which is all that it may be given."""
        target = without_casts(target)
        called = getattr(target.name, "name", "") if isinstance(target, c_ast.FuncCall) else ""
        sizes = target.args.exprs if called and target.args else []
        own = self.unit.functions.get(called)
        # A parameter stands for its argument's variable, so it would follow a global pointer to the new memory.
        passed = any(each.kind == "parameter" and each.variable == cell.variable for each in self._all_cells())
        allocates = (called, len(sizes)) in (("malloc", 1), ("calloc", 2)) and not (own and own.definition)
        if cell.kind != "pointer" or passed or not (allocates or self._is_null(target)):
            raise self.refusal(bindings.POINTERS, target)
        if not allocates:
            self._make_null(cell, name, target)
            return
        total = sizes[0] if called == "malloc" else c_ast.BinaryOp("*", *sizes, target.coord)
        length = self._count(total, size_of(cell.type))
        self._allocate(target, name, cell, length, zeroed=called == "calloc")
        self.draft.notice(MALLOC_SUCCEEDS)

    def _make_null(self, cell: Cell, name: str, node: c_ast.Node) -> None:
        may_go_back = any(frame.loops or frame.jumps.labels for frame in self.frames)
        if may_go_back and cell.variable in self.null_tested:
            raise self.refusal(_MAY_BE_NULL, node)
        self.never_null.discard(cell.variable)
        self.draft.emit(Allocate(self.unit.line(node), cell.variable, num(0), True, name))

    def _all_cells(self) -> list[Cell]:
        return [cell for frame in self.frames for cell in frame.inputs.values()]

    def _count(self, total: c_ast.Node, size: int) -> Node:
        """How many elements fit in this many bytes. `n * sizeof(int)` is simply n."""
        if isinstance(total, c_ast.BinaryOp) and total.op == "*":
            left, right = self.value(total.left), self.value(total.right)
            if size in (left.constant, right.constant):
                return right.node if left.constant == size else left.node
            whole = self.arithmetic.binary("*", left, right)
        else:
            whole = self.value(total)
        return self.arithmetic.binary("/", whole, constant(size, SIZE)).node

    def null_test(self, node: c_ast.ID, cell: Cell) -> Typed:
        """1, for an array that cannot be null here."""
        last = next(reversed(list(flattened(self.draft.items[-1:]))), None)
        just_made = isinstance(last, Allocate) and last.target == cell.variable and last.length != num(0)
        if cell.kind == "array" or cell.variable in self.never_null or just_made:
            self.null_tested.add(cell.variable)
            return constant(1)
        raise self.refusal(_MAY_BE_NULL, node)

    def declare_inputs(self, function: Function) -> None:
        """The entry's parameters. Integers come first, as the lengths of arrays depend on them."""
        arrays = []
        for node in function.parameters:
            declared, line = self.type_of(node), self.unit.line(node)
            if not getattr(node, "name", None):
                continue
            if isinstance(declared, Unsupported):
                self.frame.names[node.name] = declared
            elif isinstance(declared, IntegerType):
                self.draft.emit(Choose(line, self._bind(node, Cell("", declared)).variable, node.name))
            else:
                arrays.append((node, declared, self._bind(node, Cell("", declared.element, "parameter"))))
        for node, declared, cell in arrays:
            length = self._parameter_length(function, node, declared)
            self._allocate(node, node.name, cell, length, zeroed=False)
            self.never_null.add(cell.variable)
        if arrays and sum(cell.is_array for cell in self.cells().values()) > 1:
            self.draft.notice(NO_OVERLAP)

    def _parameter_length(self, function: Function, node: c_ast.Decl, declared: ArrayType) -> Node:
        name, line = node.name, self.unit.line(node)
        for predicates in (VALID, (SEPARATED,)):
            if length := self.length_in_contract(function, name, *predicates):
                self.draft.notice(f"The array {name} is taken to end where its {predicates[0]} range does.")
                return length
        if declared.length:
            self.draft.notice(f"The array {name} is taken to have the length in its declaration.")
            return self.value(declared.length).node
        self.draft.notice(f"The array {name} may have any length. A \\valid precondition would give it one.")
        chosen = self.draft.temporary(INT)
        self.draft.emit(Choose(line, chosen, length_label(name)), Assume(line, make(">=", var(chosen), 0)))
        return var(chosen)
