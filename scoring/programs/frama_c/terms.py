"""A place's columns as ACSL terms.

A column may be a pointer's offset, a grid laid end to end, or an array that nothing in the source names. Frama-C checks
every clause that is made of these terms, so a wrong one can only leave a goal unproved.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from scoring.assertions.addresses import INVALID, NULL, ONE, ZERO, divided, minus, plus, times
from scoring.assertions.formulas import same_elements
from scoring.assertions.notation.definedness import where_defined
from scoring.assertions.regions import Pointer, Region, Width
from scoring.assertions.scope import earlier
from scoring.assertions.tree import ON_ARRAYS, Node, fold, free_names, make, num, takes_array, var, with_args
from scoring.errors import Refusal
from scoring.integers import TYPES
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.bindings import VOID, ArrayType, Cell
from scoring.programs.c.lowering.draft import InputSite
from scoring.programs.c.lowering.storage import Stored
from scoring.programs.frama_c.arrays import identity_of, known_length, written_variables
from scoring.programs.frama_c.definitions import with_own_functions
from scoring.programs.frama_c.logic import LEN, PREFIX, printed, verbatim
from scoring.programs.frama_c.reserved import with_unreserved_variables

_WORD = re.compile(r"\\?\w+")


class Terms:
    def __init__(self, reading: Reading, number: int) -> None:
        self.reading, self.site, self.scope = reading, reading.sites[number], reading.program.scopes[number]
        self.regions, self.cells = self.site.regions, self.site.cells
        by_contract = reading.draft.graph.is_called_by_contract(self.site.function)
        self.is_entry = self.site.function == reading.program.function and not by_contract
        self.is_inlined = not (self.is_entry or by_contract)
        self.pointers = {name: each.pointer for name, each in self.regions.items() if each.pointer}
        # The name of the region that each column of integers belongs to.
        self._owners = {each.column: name for name, each in self.regions.items() if each.column}
        self._parents = {inner: name for name, each in self.regions.items() for inner in each.fields.values()}
        self._spelling: set[str] = set()

    def text(self, formula: Node, *, as_number: bool = False) -> str:
        others = self.site.names.keys() - self.cells.keys()
        formula = formula if self._file_has_sums else with_own_functions(formula, self.scope)
        formula = fold(with_unreserved_variables(formula, self.reading.unit, others), self._by_elements)
        formula = fold(formula, self._with_typed_operands)
        arrays = set[str]()

        def spelled(node: Node, args: Sequence[Node]) -> Node:
            if node.op == "var":
                return self._number(node) if self._column(node) and not self._is_array(node) else node
            if node.op not in (*ON_ARRAYS, "call"):
                return with_args(node, args)
            if node.op == "len":
                return self._length(self._column(args[0]))
            if node.op == "index" and self._column(args[0]) in self._owners:
                return self._element(args[0], args[1])
            given = [self._array(x, node.op) if takes_array(node, place) else x for place, x in enumerate(args)]
            arrays.update(each.name for place, each in enumerate(given) if takes_array(node, place))
            return with_args(node, given)

        tree = fold(formula, spelled)
        return printed(tree, arrays, inlined=self.is_inlined, as_number=as_number)

    def whereabouts(self, *, changing: bool) -> Iterator[str]:
        """Which array each pointer is in. Loopwright knows that from the code, and WP has to be told."""
        for name, pointer in self.pointers.items():
            columns = [self.scope.column(each) for each in (pointer.offset, pointer.selector) if each]
            if pointer.lowest == INVALID or (changing and not any(each.changes for each in columns)):
                continue
            try:
                spelled = self._lvalue(name)
                cases = [self._is_in(name, each) for each in pointer.targets]
            except Refusal:
                continue
            if changing and not pointer.selector and f"\\base_addr({spelled})" in self._start(pointer.targets[0]):
                cases = [f"\\base_addr({spelled}) == \\base_addr(\\at({spelled}, LoopEntry))"]
            if not any(len(set(each.split(" == "))) == 1 for each in cases):
                yield " || ".join([f"{spelled} == \\null"] * (pointer.lowest == NULL) + cases)

    def memory(self) -> Iterator[str]:
        """What a function that is called by its contract knows of the memory that it is given."""
        written, found = written_variables(self.reading.program), dict[str, bool]()
        for name in (each for each in self.site.objects if each not in self._parents and self._is_memory(each)):
            try:
                start = self._start(name)
            except Refusal:
                continue
            found[name] = any(self.cells[each].variable in written for each in self._columns_in(name))
            if self.reading.program.integers == "checked":
                cells = f" + ({_range(self._count(name))})" * self._is_many(name)
                yield f"\\valid{'_read' * (not found[name])}({start}{cells})"
        for one, other in combinations(found, 2):
            if (found[one] or found[other]) and not self.scope.identities.keys() >= {one, other}:
                yield f"\\base_addr({self._start(one)}) != \\base_addr({self._start(other)})"

    def assigned(self, every_index: str, *, within_lengths: bool) -> list[str]:
        """The places that may change. With `within_lengths`, an array's range is its own where the proof shows that."""
        owners = {x: name for name, each in self.pointers.items() for x in (each.offset, each.selector) if x}
        places = []
        for column in (each.name for each in self.scope.columns if each.changes and not each.earlier):
            if "\\result" in column or column.startswith("width("):
                continue
            if column in owners or not self.cells[column].is_array:
                places.append(self._lvalue(owners.get(column, column)))
                continue
            path = self._path(column)
            count = self._count(path[0])
            is_inside = within_lengths and self.reading.program.integers == "checked"
            is_whole = self._is_proper(path[0]) and count.op == "int"
            span = _range(count) if is_whole or is_inside else every_index
            text = f"{self._indexable(path[0])}[{span}]"
            for name in path:
                widths = self._widths(name)
                text += "" if name == path[0] else f".{_WORD.findall(name)[-1]}"
                text += "".join(f"[{_range(each)}]" for each in widths)
            places.append(text)
        return list(dict.fromkeys(places))

    def _column(self, node: Node) -> str:
        """The column that this is now or was earlier. Empty for anything else."""
        if node.op != "var" or node.name not in self.scope.positions:
            return ""
        return self.site.earlier[node.name][1] if node.name in self.site.earlier else node.name

    def _label(self, node: Node) -> str | None:
        return (earlier(node.name) or ("", None))[1]

    def _is_array(self, node: Node) -> bool:
        return bool(column := self._column(node)) and self.cells[column].is_array

    def _by_elements(self, node: Node, args: Sequence[Node]) -> Node:
        """ACSL has no `defined`, and its `==` would compare two arrays' addresses."""
        if node.op == "defined":
            return where_defined(args[0])
        if node.op not in ("==", "!=") or not all(map(self._is_array, args)):
            return with_args(node, args)
        equal = same_elements(args[0], args[1], var(f"{PREFIX}k"))
        return equal if node.op == "==" else make("!", equal)

    def _with_typed_operands(self, node: Node, args: Sequence[Node]) -> Node:
        """Frama-C does not convert an `integer`, even a literal, to the C type of a logic function's parameter."""
        if node.op != "call":
            return with_args(node, args)
        given = list(args)
        named = self.scope.definitions.get(node.function.name, ())
        for number, parameter in enumerate(next((x.parameters for x in named if x.function == node.function), ())):
            operand = given[place := node.function.first_operand(number)]
            column = self._column(operand)
            of = self.cells[column].type.name if column else operand.name if operand.op == "cast" else ""
            if not parameter.is_pointer and parameter.type in TYPES and of != parameter.type:
                given[place] = make("cast", operand, value=parameter.type)
        return with_args(node, given)

    def _number(self, node: Node) -> Node:
        column = self._column(node)
        for name, pointer in self.pointers.items():
            if column in (pointer.offset, pointer.selector):
                term = self._offset(name, pointer) if column == pointer.offset else self._selector(name, pointer)
                return verbatim(f"({term})", self._label(node))
        if column.startswith("width("):
            raise self._unnamed(column)
        return node if column == self._lvalue(column) and column.isidentifier() else self._atom(column, node)

    def _atom(self, column: str, node: Node) -> Node:
        text = self._lvalue(column)
        return verbatim(f"({text})" if text.startswith("*") else text, self._label(node))

    def _offset(self, name: str, pointer: Pointer) -> str:
        def within(target: str) -> str:
            start = self._first(target) if self._widths(target) else self._start(target)
            at = self._typed(name, target)
            return _distance(f"&{at}{'[0]' * (len(pointer.widths) + 1)}" if pointer.widths else at, start)

        if not pointer.selector:
            return within(pointer.targets[0])
        return "".join(f"{self._same_base(name, each)} ? {within(each)} : " for each in pointer.targets) + "0"

    def _selector(self, name: str, pointer: Pointer) -> str:
        cases = [f"{self._lvalue(name)} == \\null ? {NULL} : "] * (pointer.lowest <= NULL)
        cases += [f"{self._same_base(name, each)} ? {number} : " for number, each in enumerate(pointer.targets, 1)]
        return "".join(cases) + str(INVALID)

    def _same_base(self, name: str, target: str) -> str:
        return f"\\base_addr({self._lvalue(name)}) == \\base_addr({self._start(target)})"

    def _is_in(self, name: str, target: str) -> str:
        at, start, pointer = self._typed(name, target), self._start(target), self.pointers[name]
        if pointer.offset and (pointer.widths or target in self.cells or self._widths(target)):
            return self._same_base(name, target)
        if self._widths(target):
            start = f"&{self._indexable(target)}{'[0]' * (1 + len(self._widths(target)) - len(pointer.widths))}"
        return f"{at} == {start} + ({_distance(at, start)})" if pointer.offset else f"{at} == {start}"

    def _array(self, node: Node, op: str) -> Node:
        """An operand that is an array. Only an index can follow an array proper."""
        path = self._path(self._column(node))
        if path[1:]:
            cause = f'cannot export a sum or a function over "{path[-1]}", which is a field of an array of structs'
            raise Refusal(cause, line=self.site.line)
        text = self._indexable(path[0]) if op == "index" else self._first(path[0])
        return verbatim(f"({text})" if text.startswith("&") else text, self._label(node))

    def _element(self, array: Node, offset: Node) -> Node:
        """Of a grid, or of a field of an array of structs."""
        path, label = self._path(self._column(array)), self._label(array)
        while offset.op == "?:" and offset.args[2] == num(-1):
            offset = offset.args[1]
        indices: list[Node] = []
        for width in reversed([each for name in path for each in self._widths(name)]):
            offset, last = _row_and_column(offset, width)
            indices.append(last)
        indices = [make("at", x, value="Here") if label and free_names(x) else x for x in (*indices, offset)]
        place = make("index", verbatim(self._indexable(path[0])), indices.pop())
        for name in path:
            place = place if name == path[0] else make("field", place, value=_WORD.findall(name)[-1])
            for _ in self._widths(name):
                place = make("index", place, indices.pop())
        return make("at", place, value=label) if label else place

    def _length(self, column: str) -> Node:
        path = self._path(column)
        return times(self._count(path[0]), *(each for name in path for each in self._widths(name)))

    def _count(self, name: str) -> Node:
        """How many integers, rows or structs an array has."""
        column = next(self._columns_in(name))
        copies = (each for each in self.reading.draft.sites if each.node is self.site.node and column in each.cells)
        lengths = {each.cells[column].length for each in copies}
        scale = times(*(each for part in self._path(column) for each in self._widths(part)))
        if len(lengths) == 1 and (length := lengths.pop()) is not None and scale.op == "int":
            return num(length // max(1, scale.number))
        for given in self.reading.draft.inputs if self.is_entry else ():
            is_it = identity_of(given.whole) == self.site.objects.get(name, self.cells[column].variable)
            if is_it and (known := known_length(self.reading, given, later=True)) is not None:
                return known
        return verbatim(f"{LEN}({'' if name in self.cells else '(char *)'}{self._start(name)})")

    def _path(self, column: str) -> list[str]:
        """The regions from the outermost array down to the one that this column holds."""
        path = [self._owners.get(column, column)]
        while path[0] in self._parents and self.regions[self._parents[path[0]]].is_array:
            path.insert(0, self._parents[path[0]])
        return path

    def _widths(self, name: str) -> list[Node]:
        """The dimensions of one element of an array, or of a field within an array of structs."""
        widths: Sequence[Width] = self.regions.get(name, Region()).widths
        is_field = name in self._parents and self.regions[self._parents[name]].is_array
        return [num(each) if isinstance(each, int) else var(each) for each in widths[0 if is_field else 1 :]]

    def _columns_in(self, name: str) -> Iterator[str]:
        region = self.regions.get(name, Region(name))
        parts = (region.pointer.offset, region.pointer.selector) if region.pointer else (region.column,)
        yield from filter(None, parts)
        for inner in region.fields.values():
            yield from self._columns_in(inner)

    def _is_many(self, name: str) -> bool:
        return self.regions[name].is_array if name in self.regions else self.cells[name].is_array

    def _is_proper(self, name: str) -> bool:
        """Whether it is an array that the source declares, and no pointer."""
        found = self.site.names.get(name)
        if isinstance(found, Stored):
            return isinstance(found.type, ArrayType) and not found.type.is_pointer
        return found.kind == "array" if isinstance(found, Cell) else name in self._parents

    def _is_memory(self, name: str) -> bool:
        """Whether only pointers lead to it."""
        return name not in self.site.names or (self._is_many(name) and not self._is_proper(name))

    def _lvalue(self, name: str) -> str:
        """A variable, a field, or what a pointer points to."""
        root = _WORD.findall(name)[0]
        return name if root in self.site.names else name.replace(root, f"(*{self._unnamed_start(root)})", 1)

    def _indexable(self, name: str) -> str:
        if name.isidentifier() and name not in self.site.names:
            return self._unnamed_start(name)
        return self._typed(name, name)

    def _start(self, name: str) -> str:
        """A pointer to a region, or to its first element."""
        if self._is_many(name):
            return f"&{self._indexable(name)}[0]" if self._is_proper(name) else self._indexable(name)
        if name.isidentifier() and name not in self.site.names:
            return self._unnamed_start(name)
        return self._lvalue(name[1:]) if name.startswith("*") else f"&{self._lvalue(name)}"

    def _first(self, name: str) -> str:
        depth = len(self._widths(name))
        return f"&{self._indexable(name)}{'[0]' * (depth + 1)}" if depth else self._start(name)

    def _typed(self, name: str, target: str) -> str:
        """A pointer, as one to the elements of this region."""
        text, cell = self._lvalue(name), self.cells.get(target)
        declared = getattr(getattr(self.site.names.get(name), "type", None), "element", None)
        is_other = declared == VOID or (name in self.pointers and self.pointers[name].view)
        if cell and is_other:
            return f"(({cell.type.name} *){text})"
        return f"({text})" if text.startswith("*") else text

    def _unnamed_start(self, name: str) -> str:
        """Memory that only moving pointers lead to: where the entry's pointer began, or where its block starts."""
        cell = self.cells.get(name)
        for other, pointer in self.pointers.items():
            is_fixed = pointer.targets == (name,) and not (pointer.offset or pointer.selector)
            if is_fixed and _WORD.findall(other)[0] in self.site.names:
                return self._typed(other, name)
        for given in self._given:
            if identity_of(given.whole) == self.site.objects.get(name):
                text = f"\\at({given.pointers[0]}, Pre)"
                return f"(({cell.type.name} *){text})" if cell and given.is_void else text
        within = [each for each, pointer in self.pointers.items() if pointer.targets == (name,)]
        within.sort(key=lambda each: bool(self.pointers[each].selector))
        if not within or name in self._spelling or cell is None:
            raise self._unnamed(name)
        self._spelling.add(name)
        try:
            return f"(({cell.type.name} *)\\base_addr({self._lvalue(within[0])}))"
        finally:
            self._spelling.discard(name)

    @cached_property
    def _file_has_sums(self) -> bool:
        """Whether the goal may be about a sum as such."""
        stated = (each for each in self.reading.unit.annotations if not (each.is_logic or each.is_for_loop))
        return any(not {"\\sum", "\\numof"}.isdisjoint(x.words) for each in stated for x in each.clauses)

    @cached_property
    def _given(self) -> list[InputSite]:
        return [each for each in self.reading.draft.inputs if self.is_entry and each.at_start]

    def _unnamed(self, name: str) -> Refusal:
        cause = f'cannot export a proof about "{name}", since nothing in scope at {self.scope.place} says where it is'
        return Refusal(cause, line=self.site.line)


def _distance(pointer: str, start: str) -> str:
    """WP cannot subtract the address of a variable from a pointer, until a choice has made it a pointer too."""
    return f"{pointer} - (\\true ? {start} : {pointer})" if start.startswith("&") else f"{pointer} - {start}"


def _range(count: Node) -> str:
    """An empty range needs no `max`."""
    count = count.args[0] if count.op == "max" and count.args[1] == ZERO else count
    return f"0 .. {printed(minus(count, ONE), as_number=True)}"


def _row_and_column(offset: Node, width: Node) -> tuple[Node, Node]:
    row, column = offset.args if offset.op == "+" else (offset, ZERO)
    if row.op == "*" and row.args[1] == width:
        return row.args[0], column
    if row.op == width.op == "int" and (column == ZERO or not row.number % width.number):
        return num(row.number // width.number), plus(num(row.number % width.number), column)
    return divided(offset, width), ZERO if width == ONE else make("%", offset, width)
