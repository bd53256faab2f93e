"""Rewrites the pointers, structs and grids of a written assertion as terms over columns. Fitting does the rest.

`*p` becomes an element of the array that `p` is in, and `p < q` a comparison of offsets. What speaks of columns alone
is left as it was written.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from scoring.assertions.addresses import (
    NO_VALUE,
    NULL,
    ONE,
    ZERO,
    PointerValue,
    chosen,
    compare,
    denied,
    divided,
    either,
    equal,
    every,
    in_one_array,
    minus,
    negated,
    one_of,
    plus,
    start_of,
    times,
)
from scoring.assertions.notation.mistakes import complaint, quoted
from scoring.assertions.places import Places, Reference, Target, check_size
from scoring.assertions.regions import field_name
from scoring.assertions.scope import Scope
from scoring.assertions.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    ON_ARRAYS,
    QUANTIFIERS,
    TRUE,
    Node,
    fold,
    make,
    rebound,
    var,
    walk,
    with_args,
)

Value = Node | Reference

_NULL = Reference(PointerValue(null=TRUE, lowest=NULL), is_pointer=True)


def without_pointers(root: Node, scope: Scope) -> Node:
    """Raises `InvalidAssertion`."""
    if not scope.regions and not any(_may_point(node, scope) for node in walk(root)):
        return root
    resolver = _Resolver(scope, root)
    resolved = resolver.condition(root, resolver.resolved())
    check_size(root, resolved.size)
    return resolved


def array_and_offset(pointer: Node, scope: Scope) -> tuple[Node, Node] | None:
    """A written term such as `p`, `a + k` or `&a[i]`, as an array and an offset that are both still to be fitted.

    None unless it always points into one array of integers, and reads them as they are.
    """
    resolver = _Resolver(scope, pointer)
    term = resolver.pointer(pointer, resolver.resolved())
    if term is None or term.view or term.address.lowest < 1 or len(term.address.cases) != 1:
        return None
    region = resolver.places.region(target := term.address.targets[0])
    return (resolver.places.holder(target), term.address.offset) if region.column and region.is_array else None


def points(term: Node, scope: Scope) -> bool:
    """Whether a written term is a pointer or an array."""
    if not scope.regions and not any(_may_point(node, scope) for node in walk(term)):
        return is_null(term) or _column(term, scope, "array") is not None
    resolver = _Resolver(scope, term)
    found = resolver.resolved()
    if isinstance(found, Reference) and not (found.is_pointer or found.widths):
        return any(resolver.places.region(each).pointer for each in found.address.targets)
    return is_null(term) or resolver.pointer(term, found) is not None


def integers_in(place: Node, scope: Scope, *, pointers: bool) -> list[tuple[Node, bool]] | None:
    """A written place as its integers and arrays of them, each with whether it is an array. None if it has more.

    With `pointers`, a pointer in it is the columns that say where that points.
    """
    resolver = _Resolver(scope, place)
    found = resolver.resolved()
    if isinstance(found, Node):
        return [(place, _column(found, scope, "array") is not None)]
    regions = [resolver.places.region(each) for each in found.address.targets]
    held = [each.pointer for each in regions if each.pointer]
    if found.is_pointer or (held and not pointers):
        return None
    if held:
        return [(var(name), False) for each in held for name in (each.offset, each.selector) if name]
    if found.widths[1:]:
        return [(var(each.column), True) for each in regions] if place.op == "var" and regions[0].column else None
    fields = regions[0].fields if regions else ()
    parts = [integers_in(make("field", place, value=name), scope, pointers=pointers) for name in fields]
    if None in parts:
        return None
    return [each for part in parts for each in part or ()] if fields else [(place, bool(found.widths))]


def is_null(node: Node) -> bool:
    return node.op == "null" or (node.op == "var" and node.name.lower() in ("null", "nullptr"))


def _may_point(node: Node, scope: Scope) -> bool:
    if node.op in ("+", "-", "?:", "<", "<=", ">", ">="):
        return any(_column(arg, scope, "array") for arg in node.args)
    return node.op in ("address", "view") or (node.op == "strlen" and len(node.args) == 1)


def _column(node: Node, scope: Scope, kind: str) -> Target | None:
    """The column of this kind that the node names, perhaps at a label."""
    label = None
    while node.op == "at":
        node, label = node.args[0], node.name
    if node.op == "var" and node.name in scope.positions and scope.column(node.name).kind == kind:
        return Target(node.name, label)
    return None


class _Resolver:
    def __init__(self, scope: Scope, root: Node) -> None:
        self.scope, self.places, self.root = scope, Places(scope), root
        taken = {node.value for node in walk(root)} | {*scope.positions, *scope.regions, *scope.constants}
        self.fresh = (name for number in count(1) if (name := f"k{number}") not in taken)

    def resolved(self) -> Value:
        return fold(fold(self.root, self.uncaptured), self.anything)

    def uncaptured(self, node: Node, args: Sequence[Node]) -> Node:
        """A quantifier's variable must hide neither a pointer nor a column that one brings in."""
        if node.op in BINDERS and (node.name in self.scope.regions or node.name in self.scope.positions):
            if node.op == "total" and (node.name in self.scope.regions or _column(var(node.name), self.scope, "array")):
                fix = f"Write sum(k, from, to, 2*{node.name}[k]) or count(k, from, to, {node.name}[k] > 0)."
                raise complaint(node, f"{quoted(node.name)} is an array, so it cannot run over the range.", fix)
            return rebound(node, args, next(self.fresh))
        return with_args(node, args)

    def value(self, node: Node, given: Value) -> Value:
        return given if isinstance(given, Node) else self.places.value(node, given)

    def number(self, node: Node, given: Value) -> Node:
        if isinstance(value := self.value(node, given), Reference):
            if self.is_mistaken(node):
                return node
            fix = "Use what it points to, as in *p or m[i][j], or subtract a pointer into the same array."
            raise complaint(node, "this is a pointer or a row, not a number.", fix)
        return value

    def condition(self, node: Node, given: Value) -> Node:
        value = self.value(node, given)
        if isinstance(value, Reference):
            return node if self.is_mistaken(node) else denied(value.address.null)
        return value

    def is_mistaken(self, node: Node) -> bool:
        """Whoever tests `a + 1` has most likely taken the array for a number, which fitting explains."""
        return node.op in ("+", "-") and any(_column(arg, self.scope, "array") for arg in node.args)

    def pointer(self, node: Node, given: Value) -> Reference | None:
        value = self.value(node, given)
        if isinstance(value, Reference):
            return value
        array = _column(value, self.scope, "array")
        return Reference(start_of(array), is_pointer=True) if array else None

    def anything(self, node: Node, args: Sequence[Value]) -> Value:
        op = node.op
        if op == "var":
            is_column = node.name in self.scope.positions or node.name not in self.scope.regions
            return node if is_column else self.places.named(node.name)
        if op == "at" and isinstance(args[0], Reference):
            return self.places.earlier(args[0], node.name)
        if op == "field" and isinstance(args[0], Reference):
            return self.places.field(node, args[0])
        if op == "address":
            return self.address(node, args[0])
        values = [self.value(*pair) for pair in zip(node.args, args, strict=True)]
        is_test = op in CONNECTIVES or op in QUANTIFIERS or op == "defined"
        if not is_test and (found := self.on_pointers(node, values)):
            return found
        tests = len(values) if is_test else op == "?:"
        plain = [
            (self.condition if place < tests else self.number)(*pair)
            for place, pair in enumerate(zip(node.args, values, strict=True))
        ]
        rebuilt = with_args(node, plain)
        return rebuilt if rebuilt is node else replace(rebuilt, span=node.span)

    def on_pointers(self, node: Node, values: Sequence[Value]) -> Value | None:
        """None where the operator has no pointer to work on."""
        op, pointers = node.op, [self.pointer(*pair) for pair in zip(node.args, values, strict=True)]
        is_plain = not any(isinstance(each, Reference) for each in values)
        if op in ("strlen", "view") and len(values) == 1 and pointers[0] is None:
            return make(op, self.number(node.args[0], values[0]), 0) if op == "strlen" else values[0]
        if not any(pointers):
            return None
        # A program's array is never null, where a table's may have been.
        is_plain &= not (self.scope.regions and op in ("==", "!=") and any(map(is_null, node.args)))
        if op == "?:" or (op in ("==", "!=") and not is_plain and not any(map(self.is_mistaken, node.args))):
            pointers = [
                _NULL if isinstance(v, Node) and (v == ZERO or is_null(v)) else p
                for v, p in zip(values, pointers, strict=True)
            ]
        first, last = pointers[0], pointers[-1]
        if op == "?:":
            if not (pointers[1] and last):
                return None
            condition, sides = self.condition(node.args[0], values[0]), (pointers[1], last)
            typed = sides[not sides[0].address.cases]
            regions = [(each, self.places.region(target)) for each in sides for target in each.address.targets]
            if len({(each.widths, each.view, *to.fields, to.pointer is None) for each, to in regions}) > 1:
                raise complaint(node, "these pointers are of different types.")
            return replace(typed, address=either(condition, *(replace(each.address, span=None) for each in sides)))
        if op == "apart":
            return self.apart(node, *filter(None, pointers))
        if first and last and len(values) == 2 and (op == "-" or op in COMPARISONS):
            return None if is_plain and op in ("==", "!=") else self.between(node, first, last)
        if op == "+" and last and not first:
            return self.moved(last, self.number(node.args[0], values[0]))
        if first is None or (op not in ON_ARRAYS and op not in ("+", "-", "deref", "valid", "view")):
            return None
        numbers = [self.number(*pair) for pair in zip(node.args[1:], values[1:], strict=True)]
        if op in ("+", "-"):
            return self.moved(first, numbers[0] if op == "+" else negated(numbers[0]))
        if op == "view":
            return replace(first, view="" if node.name == "void" else node.name)
        if is_plain and not (op == "strlen" and not numbers):
            return None
        if op in ("index", "deref"):
            return replace(self.moved(first, numbers[0]) if numbers else first, is_pointer=False)
        return self.valid(first, *numbers) if op == "valid" else self.over_elements(node, first, numbers)

    def moved(self, pointer: Reference, by: Node) -> Reference:
        return replace(pointer, address=pointer.address.moved(times(by, pointer.stride)))

    def address(self, node: Node, place: Value) -> Reference:
        if isinstance(place, Node):
            if integer := _column(place, self.scope, "integer") or _column(place, self.scope, "array"):
                place = self.places.named(integer.region)
            elif place.op in ("index", "deref") and (array := self.pointer(place, place.args[0])):
                return self.moved(array, place.args[1]) if place.op == "index" else array
        if isinstance(place, Node) or place.is_pointer:
            raise complaint(node, "only a variable, an element or a field has an address.", 'For "and", write "&&".')
        return replace(place, is_pointer=True)

    def between(self, node: Node, left: Reference, right: Reference) -> Node:
        def same(one: Target, other: Target) -> bool:
            return self.places.are_one(node, one, other)

        one, other = left.address, right.address
        if node.op in ("==", "!="):
            return equal(one, other, same) if node.op == "==" else denied(equal(one, other, same))
        together = in_one_array(one, other, same)
        if together == one_of(()):
            fix = "Only pointers into one array have an order and a difference."
            raise complaint(node, "these pointers are never in the same array.", fix)
        if node.op == "-":
            return chosen(together, divided(minus(one.offset, other.offset), left.stride), NO_VALUE)
        return chosen(together, compare(node.op, one.offset, other.offset), NO_VALUE)

    def apart(self, node: Node, *ends: Reference) -> Node:
        """That two ranges, each given by its first and its last place, do not overlap."""

        def same(one: Target, other: Target) -> bool:
            if any(a.region.startswith(field_name(b.region, "")) for a, b in ((one, other), (other, one))):
                raise complaint(node, "a struct and one of its own fields cannot be told apart.")
            return self.places.are_one(node, one, other)

        starts = [each.address.offset for each in ends[::2]]
        stops = [plus(each.address.offset, each.stride) for each in ends[1::2]]
        together = in_one_array(ends[0].address, ends[2].address, same)
        return one_of([denied(together), compare("<=", stops[0], starts[1]), compare("<=", stops[1], starts[0])])

    def valid(self, pointer: Reference, first: Node = ZERO, last: Node = ZERO) -> Node:
        address, stride = pointer.address, pointer.stride
        low, high = (plus(address.offset, times(each, stride)) for each in (first, last))
        high = plus(high, minus(stride, ONE))
        ends = (replace(address, offset=each).within_span for each in (low, high))
        cases = (
            every(when, compare("<=", ZERO, low), compare("<", high, self.places.length(each)))
            for when, each in address.cases
        )
        inside = every(one_of(cases), *ends)
        return inside if first == last else one_of([compare(">", first, last), inside])

    def over_elements(self, node: Node, pointer: Reference, numbers: Sequence[Node]) -> Node:
        """`len`, `strlen`, `sum` and `count`, counted from where the pointer is."""
        address, op = pointer.address, node.op
        if op == "len":
            end = plus(*address.span) if address.span else address.pick(self.places.length)
            return divided(minus(end, address.offset), pointer.stride)
        regions = [self.places.region(each) for each in address.targets]
        if pointer.widths or not all(each.column for each in regions):
            fix = "Name a row or a field, as in sum(m[i], 0, n), or write sum(k, 0, n, a[k].x)."
            raise complaint(node.args[0], "this is not an array of numbers.", fix)
        if op == "strlen":
            start = plus(address.offset, numbers[0]) if numbers else address.offset
            return address.pick(
                lambda each: (
                    make(op, self.places.holder(each), start) if self.places.region(each).is_array else NO_VALUE
                )
            )
        if pointer.view or not all(each.is_array for each in regions):
            position = var(next(self.fresh))
            element = self.number(node, replace(self.moved(pointer, position), is_pointer=False))
            term = make("==", element, numbers[2]) if op == "count" else element
            return make("total", *numbers[:2], term, value=position.name)
        ends = [plus(address.offset, each) for each in numbers[:2]]
        return address.pick(lambda each: make(op, self.places.holder(each), *ends, *numbers[2:]))
