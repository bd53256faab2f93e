"""How far a loop has come: its counters, and each running value as a formula of a counter, with sums and counts."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice, permutations

from scoring.assertions.evaluation import evaluator
from scoring.assertions.formulas import shifted, spare_variables
from scoring.assertions.scope import at
from scoring.assertions.summands import stride
from scoring.assertions.tree import Node, all_of, free_names, make, num, replaced, substitute, var, walk
from scoring.detectors.arrays.body import Body, Update, elements_in, mentions
from scoring.detectors.arrays.regression import equal_to, fitted
from scoring.detectors.arrays.stretches import Stretches, longest_array
from scoring.detectors.landmarks import Landmarks, tidied
from scoring.detectors.relations.expansion import Expansion, TooManyTerms, expand, product

_MOST_COUNTERS, _MOST_SCALARS, _MOST_CELLS, _MOST_SUMS = 3, 10, 6, 10
_ENTRY_ROWS = 200


class Progress:
    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.body, columns = marks, Body(marks), marks.scope.columns
        self.position, self.inner = islice(spare_variables(marks.scope), 2)
        self.in_terms_of = cache(self._fit)
        self.arrays = [var(each.name) for each in columns if each.kind == "array" and not each.earlier]
        self.written = [each for each in self.arrays if each.name in marks.changing]
        self.moving = {each.name for each in marks.counters}
        indexing = [*(each.args[1] for each in self.body.elements), *marks.guards]
        self.indices = [each for each in marks.counters if any(mentions(index, [each.name]) for index in indexing)]
        guarded = [each for each in self.indices if any(mentions(guard, [each.name]) for guard in marks.guards)]
        # The counters that move by a fixed number. An inner loop's is left out, unless the guard has none.
        self.steps = {
            each: step.number
            for each in dict.fromkeys([*guarded, *self.indices])
            if (step := marks.steps.get(each.name)) and step.op == "int" and step.number
        }
        self.steps = dict(islice(self.steps.items(), _MOST_COUNTERS))
        sides = (side for guard in marks.guards for side in guard.args if side.op != "index")
        self.limits = [tidied(side) for side in sides if not mentions(side, marks.changing)]
        self.fixed = [
            var(each.name) for each in columns if each.kind == "integer" and not (each.changes or each.earlier)
        ]
        self.fixed = sorted(self.fixed, key=lambda each: not any(mentions(x, [each.name]) for x in indexing))[
            :_MOST_SCALARS
        ]
        self.stretches = Stretches(marks.loop, self.position, self._ends())

    def _ends(self) -> Iterator[Node]:
        places = [each.args[1] for each in self.body.elements if each.args[1].size <= 7]
        yield num(0)
        yield from (shifted(each, by) for by in (0, 1) for each in self.indices)
        yield from self.limits
        yield from (each for each in self.fixed if self._is_a_position(each))
        yield from (self.at_entry(each) for each in self.steps)
        yield from (make("len", each) for each in self.arrays)
        yield from (tidied(shifted(each, by)) for each in places if each.op != "int" for by in (0, 1))
        yield from (shifted(self.at_entry(each), 1) for each, step in self.steps.items() if step < 0)
        yield from (shifted(each, 1) for each in self.fixed if self._is_a_position(each))
        yield from (self.at_entry(each) for each in self.indices)
        yield from (num(1), *(tidied(shifted(each, by)) for each in self.limits for by in (1, -1)))

    def _is_a_position(self, column: Node) -> bool:
        value, rows = evaluator(column, self.marks.scope), self.marks.loop.rows[::16]
        return all(-1 <= (value(row.state) or 0) <= longest_array(row) for row in rows)

    def at_entry(self, term: Node) -> Node:
        """The term when the loop started: in shown columns if the rows allow, else with `\\at`."""
        return substitute(term, self._entries)

    @cached_property
    def _entries(self) -> dict[str, Node]:
        scope, rows, found = self.marks.scope, self.marks.loop.rows, {}

        def values(name: str) -> list[int]:
            cells = (row.state[scope.positions[name]] for row in rows[:: 1 + len(rows) // _ENTRY_ROWS])
            return [each for each in cells if isinstance(each, int)]

        fixed = {each: values(each.name) for each in self.fixed}
        for name in sorted(self.marks.changing):
            if (earlier := at(name, "LoopEntry")) in scope.positions:
                plain = fitted(values(earlier), fixed, products=False) if name in self.moving else None
                found[name] = plain.node if plain and plain.denominator == 1 else var(earlier)
        return found

    def unwritten(self, term: Node) -> list[Node]:
        """The term with its reads taken from when the loop started, and as it is."""
        earlier = {each.name: self.at_entry(each) for each in self.written}
        return list(dict.fromkeys([substitute(term, earlier), term]))

    @cached_property
    def cells(self) -> list[Node]:
        """Elements whose index the loop leaves alone, which serve it as variables."""
        return [each for each in self.body.elements if not mentions(each.args[1], self.marks.changing)][:_MOST_CELLS]

    @cached_property
    def running(self) -> list[Node]:
        """The variables and cells that the body sets."""
        targets = dict.fromkeys(each.target for each in self.body.updates)
        return [each for each in targets if each.op == "var" or each in self.cells]

    @cached_property
    def constants(self) -> list[Node]:
        """What a formula may use that no pass changes."""
        return [*self.fixed, *(each for each in self.cells if not mentions(each, self.marks.changing))]

    def formulas(self) -> Iterator[Node]:
        """Each running value in terms of the first counter, from the start or else from the first pass on."""
        yield from (self.in_step(counter, counter) for counter, step in self.steps.items() if abs(step) > 1)
        # A position that moves only now and then stays on its side of the others.
        for each in (each for each in self.indices if each not in self.steps):
            yield from (
                make("<=", *pair) for other in self.indices if other != each for pair in permutations((each, other))
            )
            yield make(">=", each, self.at_entry(each))
            yield from (make("<", each, limit) for limit in self.limits)
        for counter in islice(self.steps, 1):
            for target in self.running:
                if target != counter and (found := self.in_terms_of(counter, target)):
                    yield equal_to(target, found)
                elif target != counter and (found := self._fit(counter, target, passes=1)):
                    yield make("==>", self.has_begun(counter), equal_to(target, found))

    def in_step(self, counter: Node, value: Node) -> Node:
        """That the counter's stride lands on this value."""
        gone = tidied(make("-", value, self.at_entry(counter)))
        return make("==", make("%", gone, abs(self.steps[counter])), 0)

    def has_begun(self, counter: Node) -> Node:
        return make(">" if self.steps[counter] > 0 else "<", counter, self.at_entry(counter))

    def at_position(self, term: Node, counter: Node, value: Node) -> Node:
        """The term in the pass in which the counter had this value."""
        others = [each for each in self.running if each != counter and each in set(walk(term))]
        known = {each: found.node for each in others if (found := self.in_terms_of(counter, each))}
        return tidied(substitute(replaced(term, known), {counter.name: value}))

    def _fit(self, counter: Node, target: Node, passes: int = 0) -> Expansion | None:
        """A polynomial is sought before a sum, since it says more."""
        rows = [place for place, row in enumerate(self.stretches.rows) if row.iteration >= passes]

        def columns(terms: list[Node]) -> dict[Node, list[int]]:
            return {each: [values[at] for at in rows] for each in terms if (values := self.stretches.on_rows(each))}

        values = columns([target]).get(target)
        plain = columns([counter, *self.constants, self.at_entry(counter)])
        if not values or (found := fitted(values, plain)):
            return found if values else None
        updates = [each for each in self.body.updates if each.target == target and counter in self.steps]
        sums = dict.fromkeys(each for update in updates for each in self._sums(update, counter))
        return fitted(values, plain | columns([*islice(sums, _MOST_SUMS), self.at_entry(target)]))

    def _sums(self, update: Update, counter: Node) -> Iterator[Node]:
        """What this update has added so far, if it is an addition."""
        try:
            added = expand(make("-", update.value, update.target))
        except TooManyTerms:
            return
        step, first, k = self.steps[counter], self.at_entry(counter), self.inner
        start, stop = (first, counter) if step > 0 else (shifted(counter, 1), tidied(shifted(first, 1)))
        conditions = list(update.conditions)
        if abs(step) > 1:
            conditions.append(self.in_step(counter, counter))
        if update.target in walk(added.node):
            return
        others = {each: found.node for each in self.steps if each != counter and (found := self._pace(counter, each))}
        for term in [added.node] if conditions else filter(None, map(product, added.terms)):
            if conditions:
                term = all_of(conditions) if term.op == "int" else make("?:", all_of(conditions), term, 0)
            for each in self.unwritten(replaced(term, others)):
                if free_names(each) & self.moving != {counter.name} or not (conditions or elements_in(each)):
                    continue
                if each.op == "index" and stride(each.args[1], counter.name) == 1:
                    low, high = (tidied(substitute(each.args[1], {counter.name: end})) for end in (start, stop))
                    ranges = [(num(0), high), (low, high), *((num(0), limit) for limit in self.limits)]
                    yield from (make("sum", each.args[0], *ends) for ends in ranges)
                else:
                    yield make("total", start, stop, tidied(substitute(each, {counter.name: k})), value=k.name)

    def _pace(self, counter: Node, other: Node) -> Expansion | None:
        terms = [counter, *self.fixed, self.at_entry(counter), self.at_entry(other)]
        columns = {each: values for each in terms if (values := self.stretches.on_rows(each))}
        return fitted(self.stretches.on_rows(other) or [], columns, products=False)
