"""Fits a written assertion to one loop: every name becomes a column, and only operators with a value remain."""

from collections.abc import Generator
from itertools import count

from scoring.assertions import bounds
from scoring.assertions.expansion import HERE, without_definitions
from scoring.assertions.names import ColumnFinder
from scoring.assertions.notation.mistakes import complaint, quoted
from scoring.assertions.notation.parsing import parse
from scoring.assertions.paths import path_name
from scoring.assertions.pointers import is_null, without_pointers
from scoring.assertions.scope import Scope
from scoring.assertions.tree import QUANTIFIERS, Node, free_names, make, num, takes_array, var, with_args
from scoring.integers import in_model

# A tree may be too deep to recurse on. So a step yields a child, with the label of the `\at` around it, and is
# sent the fitted child.
Steps = Generator[tuple[Node, str | None], Node, Node]

MEANINGLESS = {
    "const": ('this "Const" has no value.', "Give it one, as in (Const 0)."),
    "error": ('"Error" has no value on any row.', ""),
    "sizeof": ("the size of a type is not part of a row.", "For the length of an array, write len(a)."),
    "apply": ("only a C file's own definitions take labels.", r"Write \at(x, Pre)."),
    "states": ("states(...) can only be an operand of a recursive function.", ""),
    "same": ("this compares addresses, which are not part of a row.", ""),
    "separated": ("this compares addresses, which are not part of a row.", ""),
}


def read(text: str, scope: Scope, *, limited: bool = True) -> Node:
    """Parse and fit. Text that the engine printed itself may be read with `limited` off."""
    return fit(parse(text, limited=limited, words=scope.definitions, names=scope.names), scope, limited=limited)


def fit(node: Node, scope: Scope, *, limited: bool = True, keep_pointers: bool = False) -> Node:
    """With `keep_pointers`, `NULL` and `\\valid` are checked but stay as written, which suits printing only."""
    fitter = _Fitter(scope, keep_pointers)
    stack = [fitter.number(without_pointers(without_definitions(node, scope), scope), None)]
    fitted: Node | None = None
    while stack:
        try:
            child = next(stack[-1]) if fitted is None else stack[-1].send(fitted)
        except StopIteration as finished:
            stack.pop()
            fitted = finished.value
        else:
            stack.append(fitter.anything(*child))
            fitted = None
    assert fitted is not None
    if limited and fitted.size > node.size:
        bounds.check_tree(fitted)
    return fitted


class _Fitter:
    def __init__(self, scope: Scope, keep_pointers: bool) -> None:
        self.names = ColumnFinder(scope)
        self.arrays = {column.name for column in scope.columns if column.kind == "array"}
        self.keep_pointers = keep_pointers
        # The quantifiers' variables in force, from the name as written to the name as fitted.
        self.bound: dict[str, str] = {}
        self.bound_names: set[str] = set()
        self.open_sums = 0

    def is_array(self, fitted: Node) -> bool:
        return fitted.op == "var" and fitted.value in self.arrays

    def number(self, node: Node, label: str | None) -> Steps:
        fitted = yield node, label
        return self.as_number(node, fitted)

    def as_number(self, node: Node, fitted: Node) -> Node:
        if self.is_array(fitted):
            name = fitted.name
            fix = f"Use an element, {name}[i], or len({name}) or sum({name}, from, to)."
            raise complaint(node, f"{quoted(name)} is an array, not a number.", fix)
        return fitted

    def array(self, node: Node, label: str | None) -> Steps:
        fitted = yield node, label
        if not self.is_array(fitted):
            what = quoted(fitted.name) if fitted.op == "var" else "this"
            arrays = sorted(name for name in self.arrays if not self.names.scope.column(name).earlier)
            fix = f"The arrays are {', '.join(arrays[:12])}." if arrays else ""
            raise complaint(node, f"{what} is not an array.", fix)
        return fitted

    def anything(self, node: Node, label: str | None) -> Steps:
        op = node.op
        if op in MEANINGLESS:
            raise complaint(node, *MEANINGLESS[op])
        if op == "var":
            return self.variable(node, node.name, label)
        if op == "null":
            return node if self.keep_pointers else num(0)
        if op == "at":
            return (yield node.args[0], None if node.name == HERE else node.name)
        if op in ("field", "deref", "index"):
            return (yield from self.path(node, label))
        if op in QUANTIFIERS:
            return (yield from self.binding(node, label))
        if op == "total":
            return (yield from self.total(node, label))
        if op == "count" and node.args[0].op == "var":
            self.check_counted(node.args[0].name, node.args[3], label)
        if op in ("==", "!="):
            return (yield from self.equality(node, label))
        if op == "valid":
            return (yield from self.valid(node, label))
        if op == "cast":
            to = in_model(node.name, self.names.scope.data_model)
            return Node(op, ((yield from self.number(node.args[0], label)),), to.name, node.span)
        if op == "defined":
            return make(op, (yield node.args[0], label))
        args: list[Node] = []
        for arg in node.args:
            wanted = self.array if takes_array(node, len(args)) else self.number
            args.append((yield from wanted(arg, label)))
        return with_args(node, args)

    def variable(self, node: Node, name: str, label: str | None) -> Node:
        if label is None and name in self.names.scope.positions and name not in self.bound:
            return node
        found = self.lookup(name, label)
        if found is None:
            raise self.names.unknown(node, name, label)
        return found

    def lookup(self, name: str, label: str | None) -> Node | None:
        if name in self.bound:
            return var(self.bound[name])
        if column := self.names.column(name, label):
            return var(column.name)
        if self.names.column(name, None):
            return None
        if constant := self.names.constant(name):
            return num(0) if constant.op == "null" else constant
        other = self.names.in_other_case(name)
        # With both a column and a quantifier's variable to choose from, the case is not a slip to put right.
        if other is None or name.swapcase() in self.bound or other in self.bound:
            return None
        return self.lookup(other, label)

    def path(self, node: Node, label: str | None) -> Steps:
        """An array's element, or else the column that the path spells."""
        base, name = node.args[0], path_name(node)
        if node.op == "index":
            known = self.lookup(path_name(base) or "", label)
            if name and not (known and self.is_array(known)) and (column := self.lookup(name, label)):
                return column
            return make("index", (yield from self.array(base, label)), (yield from self.number(node.args[1], label)))
        if name and (column := self.lookup(name, label)):
            return column
        if node.op == "deref":
            pointer, offset = base.args if base.op == "+" else (base, num(0))
            array = yield pointer, label
            if self.is_array(array):
                return make("index", array, (yield from self.number(offset, label)))
        elif node.value in ("length", "size") and self.is_array(array := (yield base, label)):
            return make("len", array)
        if name is None:
            fix = 'For "implies", write "==>".' if node.op == "field" and base.op == "deref" else ""
            raise complaint(node, f"{self.names.scope.place} has no column for this place in memory.", fix)
        raise self.names.unknown(node, name, label)

    def check_counted(self, name: str, value: Node, label: str | None) -> None:
        if self.lookup(name, label) is None and name in free_names(value):
            fix = f"Compare it, as in count({name}, from, to, a[{name}] != 0)."
            raise complaint(value, "what is counted must be a condition.", fix)

    def total(self, node: Node, label: str | None) -> Steps:
        if node.name in self.arrays and node.name not in self.bound:
            fix = f"Write sum(k, from, to, 2*{node.name}[k]) or count(k, from, to, {node.name}[k] > 0)."
            raise complaint(node, f"{quoted(node.name)} is an array, so it cannot run over the range.", fix)
        if self.open_sums == bounds.DEEPEST_SUMS:
            raise complaint(node, f"sums and counts are nested past the limit of {bounds.DEEPEST_SUMS} levels.")
        self.open_sums += 1
        start = yield from self.number(node.args[0], label)
        stop = yield from self.number(node.args[1], label)
        fitted = yield from self.binding(node, label, start, stop)
        self.open_sums -= 1
        return fitted

    def binding(self, node: Node, label: str | None, *ends: Node) -> Steps:
        written = name = node.name
        suffixes = count(len(self.bound_names) + 1)
        while name in self.bound_names or self.names.is_taken(name):
            name = f"{written}{next(suffixes)}"
        hidden = self.bound.get(written)
        self.bound[written] = name
        self.bound_names.add(name)
        body = yield from self.number(node.args[-1], label)
        self.bound_names.remove(name)
        if hidden is None:
            del self.bound[written]
        else:
            self.bound[written] = hidden
        return Node(node.op, (*ends, body), name)

    def equality(self, node: Node, label: str | None) -> Steps:
        sides = [(yield node.args[0], label), (yield node.args[1], label)]
        if not all(map(self.is_array, sides)):
            for side, other in ((0, 1), (1, 0)):
                if self.is_array(sides[side]) and is_null(node.args[other]):
                    address = self.names.address(sides[side].name)
                    if address is None:
                        cause = f"{self.names.scope.place} has the elements of this array, but not its address."
                        raise complaint(node.args[side], cause)
                    sides[side] = sides[side] if self.keep_pointers else var(address.name)
                else:
                    self.as_number(node.args[side], sides[side])
        return make(node.op, *sides)

    def valid(self, node: Node, label: str | None) -> Steps:
        place, *written = node.args
        if place.op == "+" and not written:
            place, written = place.args[0], [place.args[1]]
        pointer = yield place, label
        offsets = []
        for offset in written:
            offsets.append((yield from self.number(offset, label)))
        first, last = (offsets[0], offsets[-1]) if offsets else (num(0), num(0))
        if pointer.op != "var" or pointer.name in self.bound_names:
            raise complaint(
                place, "only a pointer or an array can be valid.", r"Write \valid(p) or \valid(a + (i .. j))."
            )
        if not self.is_array(pointer):
            if not first == last == num(0):
                cause = f"{self.names.scope.place} does not record how far {quoted(pointer.name)} reaches."
                raise complaint(node, cause, f"Write \\valid({pointer.name}).")
            meaning = make("!=", pointer, 0)
        elif first == last == num(0) and (address := self.names.address(pointer.name)):
            meaning = make("!=", var(address.name), 0)
        else:
            meaning = _within(pointer, first, last)
        if self.keep_pointers:
            return make("valid", pointer, first, last) if offsets else make("valid", pointer)
        return meaning


def _within(array: Node, first: Node, last: Node) -> Node:
    """Every offset from `first` to `last` is inside the array. As in ACSL, an empty range is valid."""
    below_length = make("<", last, make("len", array))
    if first == num(0):
        return below_length
    inside = make("&&", make("<=", 0, first), below_length)
    return inside if first == last else make("||", make(">", first, last), inside)
