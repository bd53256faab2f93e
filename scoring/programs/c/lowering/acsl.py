"""What a clause of the file's ACSL means, in the variables of the place that is being lowered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from scoring.assertions.addresses import ZERO
from scoring.assertions.expansion import HERE, Setting, expanded
from scoring.assertions.fitting import fit
from scoring.assertions.paths import path_name
from scoring.assertions.pointers import points
from scoring.assertions.scope import Column, Scope, at
from scoring.assertions.tree import (
    BINDERS,
    FALSE,
    TRUE,
    Node,
    all_of,
    any_of,
    fold,
    free_names,
    make,
    num,
    rebound,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.errors import InvalidAssertion, Refusal
from scoring.programs.c.acsl.terms import RESULT, Reader, Visible
from scoring.programs.c.annotations import Clause
from scoring.programs.c.arithmetic import negation
from scoring.programs.c.lowering.bindings import Cell, cells_among, constants_in
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.layout import Columns, identities_of
from scoring.programs.c.lowering.listed import Listed, listed_in
from scoring.programs.c.lowering.names import Names

# The label of the place before a statement that has a contract.
BEFORE = "Before"
LABELS = {HERE: HERE, "Pre": "Pre", "Old": "Pre", "LoopEntry": "LoopEntry"}


@dataclass(frozen=True)
class Cells:
    """The memory that `\\valid` or `\\separated` names: `array + (first .. last)`, not yet fitted."""

    array: str
    first: Node
    last: Node


def cells_of(valid: Node) -> Cells | None:
    """Where it is a `valid` of a plain range, with its definitions written out."""
    if valid.op != "valid":
        return None
    array, *ends = valid.args
    if array.op == "+" and not ends:
        array, *ends = array.args
    while array.op in ("at", "view"):
        array = array.args[0]
    ends = ends or [num(0)]
    name = path_name(array)
    return Cells(name, ends[0], ends[-1]) if name else None


def written_out(written: Node, names: Visible, scope: Scope, draft: Draft, labels: Mapping[str, str]) -> Node:
    """With no definition left in it, and each label one of the scope's. Raises `InvalidAssertion`."""
    cells = cells_among(names)
    whole = {name for name, cell in cells.items() if cell.kind == "array"}
    moving = {name for name, cell in cells.items() if cell.kind == "pointer" and cell.variable in draft.moved}
    return expanded(written, scope, Setting(labels.get, whole=whole, moving=moving))


def meaning(whole: Node, names: Visible, scope: Scope, draft: Draft, number: Callable[[], int]) -> Node:
    """A clause that is written out, in the scope's columns. Raises `InvalidAssertion`.

    `number` gives unused numbers, since a quantifier's variable may share its name with one that is out of scope here.
    """

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op in BINDERS:
            return rebound(node, args, node.name.partition("'")[0] + f"'{number()}")
        if draft.plan.is_general and (general := _between_pointers(node, args, scope)):
            return general
        if node.op == "same":
            same = _same(args, names, draft)
            return same if node.name == "==" else negation(same)
        if node.op == "separated":
            return all_of(filter(TRUE.__ne__, (_apart(pair, names) for pair in combinations(args, 2))))
        return with_args(node, args)

    return fit(fold(whole, rebuild), scope)


def _between_pointers(node: Node, args: Sequence[Node], scope: Scope) -> Node | None:
    """Where pointers are general, fitting works out which array each is in."""

    def address(pointer: Node, by: Node = ZERO) -> Node:
        return make("address", make("index", pointer, by))

    def apart(*valids: Node) -> Node:
        ranges = [(each.args[0], *(each.args[1:] or (ZERO, ZERO))) for each in valids]
        ends = (address(pointer, end) for pointer, *pair in ranges for end in pair)
        return any_of([*(make(">", first, last) for _, first, last in ranges if first != last), make("apart", *ends)])

    if node.op == "separated":
        return all_of(apart(*pair) for pair in combinations(args, 2))
    is_null_test = node.op in ("==", "!=") and any(each.op == "null" for each in args)
    if node.op == "same" or (is_null_test and all(points(each, scope) for each in args)):
        return make(str(node.value or node.op), *(each if each.op == "null" else address(each) for each in args))
    return None


def _located(valids: Sequence[Node], names: Visible) -> list[tuple[Cell, Cells]]:
    found = [(names.get(cells.array), cells) for cells in map(cells_of, valids) if cells]
    arrays = [(cell, cells) for cell, cells in found if isinstance(cell, Cell) and cell.is_array]
    if len(arrays) < len(valids):
        raise InvalidAssertion("\\separated is supported only between arrays.")
    return arrays


def _same(pointers: Sequence[Node], names: Visible, draft: Draft) -> Node:
    (one, here), (other, there) = _located([make("valid", each) for each in pointers], names)
    if one.variable == other.variable:
        return TRUE if here.first == there.first else make("==", here.first, there.first)
    if one.variable in draft.moved and other.variable in draft.moved:
        raise InvalidAssertion("two pointers that may be null cannot be compared.")
    return FALSE


def _apart(valids: Sequence[Node], names: Visible) -> Node:
    (one, a), (other, b) = _located(valids, names)
    ends = ((a.last, a.first), (b.last, b.first), (a.last, b.first), (b.last, a.first))
    return any_of(make("<", *each) for each in ends) if one.variable == other.variable else TRUE


@dataclass
class Meanings:
    """Reads clauses where lowering has got to. A step that fails refuses the file, with the clause's line."""

    draft: Draft
    names: Names

    @property
    def reader(self) -> Reader:
        return self.draft.logic.reader(self.names.frame.names)

    @contextmanager
    def reading(self, clause: Clause) -> Iterator[None]:
        try:
            yield
        except InvalidAssertion as error:
            raise Refusal(f"cannot read this annotation: {error}", line=clause.line) from error

    def syntax(self, clause: Clause) -> Node:
        self.draft.work += len(clause.words)
        with self.reading(clause):
            return self.reader.syntax(clause.words)

    def whole(self, clause: Clause, syntax: Node | None = None, old: str = "Pre") -> Node:
        """The clause, or this part of it, written out. `old` is the label that `\\old` means."""
        with self.reading(clause):
            return self.written_out(clause, self.reader.written(syntax or self.syntax(clause)), old)

    def written_out(self, clause: Clause, written: Node, old: str = "Pre") -> Node:
        frame = self.names.frame
        self.draft.clauses[clause.offset] = names = dict(frame.names)
        labels = {**{each: each for each in frame.moments}, **LABELS, "Old": old}
        labels |= {"Post": HERE} if clause.keyword in ("ensures", "exits") else {}
        scope = self.scope(with_result=clause.keyword == "ensures")
        scope = replace(
            scope, types=self.draft.logic.types_in({**names, RESULT: frame.result} if frame.result else names)
        )
        with self.reading(clause):
            return written_out(written, names, scope, self.draft, labels)

    def formula(self, clause: Clause, whole: Node, *, at_exit: bool = False) -> Node:
        """`at_exit` says that a parameter means the value that was passed, as it does in a postcondition."""
        visible, frame = self._visible(with_result=at_exit), self.names.frame
        cells = visible.cells
        self.check_casts(clause, whole, with_result=at_exit)
        self.draft.work += whole.size + len(cells)
        known = {name: cell.variable for name, cell in cells.items()}
        if frame.loops:
            loop = frame.loops[-1]
            known |= {column: copy for column, (copy, of) in loop.earlier.items() if loop.cells[of] == cells.get(of)}
        # The columns that need a copy of a variable, which is made only if they are used.
        firsts = {at(name, "Pre"): name for name in self.names.inputs_among(cells)}
        if at_exit:
            passed = (name for name in self.names.inputs_among(cells) if not cells[name].lasting)
            firsts |= {name: name for name in passed if not cells[name].is_array}
        labels = {node.name for node in walk(whole) if node.op == "at"} & frame.moments.keys()
        moments = {
            at(name, label): (frame.moments[label], name)
            for label in labels
            for name in frame.moments[label].names_among(cells)
        }
        known |= {column: frame.inputs[name].variable for column, name in firsts.items()}
        known |= {column: cells[name].variable for column, (_, name) in moments.items()}
        with self.reading(clause):
            formula = meaning(whole, frame.names, self._scope(known, visible), self.draft, self.draft.label)
        for column in sorted(free_names(formula)):
            if column in firsts:
                known[column] = self.names.first_value(firsts[column])
            elif column in moments:
                known[column] = moments[column][0].value(moments[column][1], self.draft)
        return substitute(formula, {name: var(variable) for name, variable in known.items()})

    def check_casts(self, clause: Clause, whole: Node, *, with_result: bool = False) -> None:
        """A cast to a pointer keeps the count of elements, so what it points to must be bytes already."""
        for cast in (each for each in walk(whole) if each.op == "view"):
            visible, pointer = self._visible(with_result), cast.args[0]
            while pointer.op in ("at", "view", "+", "-"):
                pointer = pointer.args[0]
            name = path_name(pointer) or ""
            region = visible.regions.get(name)
            targets = map(visible.cells.get, region.pointer.targets if region and region.pointer else [name])
            if not all(each and each.is_array and each.type.bits == 8 for each in targets):
                cause = "cannot read this annotation: only a pointer into an array of bytes can be cast"
                raise Refusal(cause, line=clause.line)

    def listed(self, clause: Clause, *, pointers: bool) -> list[Listed]:
        """What an `assigns` lists, as of now."""
        with self.reading(clause):
            places = [self.written_out(clause, each) for each in self.reader.locations(clause.words)]
            self.check_casts(clause, all_of(places))
            scope, fitted = self.scope(), partial(self.formula, clause)
            return [each for place in places for each in listed_in(place, scope, fitted, pointers=pointers)]

    def scope(self, with_result: bool = False) -> Scope:
        """Of today's values."""
        visible = self._visible(with_result)
        return self._scope({name: cell.variable for name, cell in visible.cells.items()}, visible)

    def _visible(self, with_result: bool) -> Columns:
        frame = self.names.frame
        return self.names.columns({**frame.names, RESULT: frame.result} if with_result and frame.result else None)

    def _scope(self, known: Mapping[str, str], visible: Columns) -> Scope:
        names = self.names.frame.names
        columns = [Column(name, "array" if self.draft.variables[known[name]].is_array else "integer") for name in known]
        constants = {name: entry[0] for name, entry in self.draft.unit.constants.items()} | constants_in(names)
        constants = {name: constants[name] for name in constants.keys() - known - visible.regions.keys()}
        return Scope(
            tuple(columns),
            constants,
            "this place",
            definitions=self.draft.logic.seen_from(names),
            regions=visible.regions,
            identities=identities_of([visible.objects]),
        )
