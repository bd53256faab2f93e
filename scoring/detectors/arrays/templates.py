"""Statements about one position of an array, each claimed of the widest ranges on which the rows bear it out."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from scoring.assertions.evaluation import checker
from scoring.assertions.formulas import for_all, for_some, shifted
from scoring.assertions.summands import stride
from scoring.assertions.tree import (
    ORDERS,
    Node,
    all_of,
    bound_names,
    free_names,
    make,
    num,
    replaced,
    split,
    substitute,
    var,
    walk,
)
from scoring.detectors.arrays.body import Update, elements_in, mentions
from scoring.detectors.arrays.progress import Progress
from scoring.detectors.arrays.regression import equal_to, fitted
from scoring.detectors.arrays.stretches import Mask
from scoring.detectors.landmarks import Landmarks, landmarks_of, tidied, under
from scoring.detectors.protocol import Finding, Scene
from scoring.programs.form import Assert, Branch, Store, expressions_of

_MOST_FACTS, _MOST_RANGES, _MOST_ARRAYS, _MOST_GOALS, _MOST_FLAGS = 16, 3, 12, 6, 2
# Each comparison, strongest first, with those that make it idle.
_COMPARISONS = {"==": (), "<": (), ">": (), "<=": ("==", "<"), ">=": ("==", ">"), "!=": ("<", ">")}
_MORE_ROWS = 60


def detect(scene: Scene) -> Iterator[Finding]:
    program = scene.level.program
    if program is None or not program.has_arrays:
        return
    for marks in reversed(landmarks_of(scene.level)):
        if any(column.kind == "array" for column in marks.scope.columns):
            rows = marks.loop.rows[:: 1 + len(marks.loop.rows) // _MORE_ROWS]
            found: dict[Node, Finding] = {}
            for formula in chain(marks.frame(), _Templates(marks).guesses()):
                scene.deadline.check()
                if formula not in found and False not in map(checker(formula, marks.scope), (r.state for r in rows)):
                    found[formula] = Finding(marks.loop.number, formula, needs_proof=_may_be_chance(formula))
                    yield found[formula]
                if sum(bool(elements_in(each)) for each in found) == _MOST_FACTS:
                    break


def _may_be_chance(formula: Node) -> bool:
    """Random elements seldom meet a given value, and a bound outside a quantifier may hold only so far."""
    claim = formula
    while claim.op in ("forall", "==>"):
        claim = claim.args[-1]
    return claim.op == "!=" or (claim.op in ORDERS and formula.op != "forall")


class _Templates:
    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.progress = marks, Progress(marks)
        self.stretches, self.k = self.progress.stretches, self.progress.position
        self.nowhere = self.stretches.truth(make("false"))
        # For each array, the positions at which a formula gives the element, and those where it needs no other array.
        self.given: dict[Node, Mask] = {}
        self.settled: dict[Node, Mask] = {}

    def guesses(self) -> Iterator[Node]:
        progress = self.progress
        yield from progress.formulas()
        for array in progress.written[:_MOST_ARRAYS]:
            yield from self._contents(array)
            yield from self._untouched(array)
        for update in progress.body.updates:
            if update.target.op == "index" and update.target not in progress.cells:
                yield from self._written(update)
        for test in progress.body.tests:
            yield from self._tested(test)
        for array in progress.written[:_MOST_ARRAYS]:
            yield from self._ordered(array)
        yield from self._asserted()
        for array in self._carried()[:_MOST_ARRAYS]:
            yield from self._contents(array)

    def _everywhere(self, statement: Node, known: Mask | None = None, truth: Mask | None = None) -> Iterator[Node]:
        """The statement over its widest ranges, but only those with a position where it says what is not `known`."""
        truth = self.stretches.truth(statement) if truth is None else truth
        telling = ~(self.nowhere if known is None else known)
        if statement.op == "==>" and truth.any():
            telling = telling & self.stretches.truth(statement.args[0])
        for each in islice(self.stretches.widest(truth), _MOST_RANGES):
            if (each.mask & telling).any():
                yield for_all(self.k, each.start, each.stop, statement)

    def _covered(self, truth: Mask) -> Mask:
        covered: Mask = np.logical_or.reduce([self.nowhere, *(each.mask for each in self.stretches.widest(truth))])
        return covered

    def _carried(self) -> list[Node]:
        """The arrays that earlier code filled, that this loop leaves alone, and that it or later code reads."""
        code, head = self.marks.program.code, self.marks.position
        filled = {each.target for each in code[:head] if isinstance(each, Store)}
        read = {name for each in code[head:] for root in expressions_of(each) for name in free_names(root)}
        alone = [each for each in self.progress.arrays if each not in self.progress.written]
        return [each for each in alone if self.marks.variables[each.name] in filled & read]

    def _contents(self, array: Node) -> Iterator[Node]:
        """The element as a polynomial of its position, the variables, and other elements at that position."""
        progress, k, element = self.progress, self.k, make("index", array, self.k)
        is_written, ends = array in progress.written, [make("len", array), *progress.limits]
        ranges = [(num(0), end) for end in ends]
        for counter, step in progress.steps.items() if is_written else ():
            cut, first = shifted(counter, step < 0), shifted(progress.at_entry(counter), step < 0)
            ranges += [(num(0), cut), *((cut, end) for end in ends), (first, cut) if step > 0 else (cut, first)]
        before = progress.arrays[: progress.arrays.index(array)]
        used = {each.args[0] for each in progress.body.elements}
        others = [
            each for each in progress.arrays if each != array and (each in used if is_written else each in before)
        ]
        terms = [k, *progress.constants, *(progress.steps if is_written else ())]
        terms += [make("index", each, k) for each in others if each in before or each not in progress.written]
        terms += [make("index", progress.at_entry(array), k)] if is_written else []
        for start, stop in dict.fromkeys(ranges):
            mask, given = self.stretches.between(start, stop), self.given.get(array, self.nowhere)
            if mask is None or not (mask & ~given).any() or not (values := self.stretches.within(mask, element)):
                continue
            columns = {each: column for each in terms if (column := self.stretches.within(mask, each))}
            plain = {each: column for each, column in columns.items() if each.op == "var"}
            if found := fitted(values, plain) or (len(columns) > len(plain) and fitted(values, columns)):
                statement = equal_to(element, found)
                truth = self.stretches.truth(statement)
                yield from self._everywhere(statement, given, truth)
                self.given[array] = given | self._covered(truth)
                if len(elements_in(statement)) == 1:
                    self.settled[array] = self.settled.get(array, self.nowhere) | self._covered(truth)

    def _untouched(self, array: Node) -> Iterator[Node]:
        same = make("==", *(make("index", each, self.k) for each in (array, self.progress.at_entry(array))))
        yield from self._everywhere(same)

    def _written(self, update: Update) -> Iterator[Node]:
        """What a write leaves in the elements that it has reached, and in those that it has passed over."""
        progress, k, (array, index) = self.progress, self.k, update.target.args
        element = make("index", array, k)
        if update.value.op == "index":
            # What is copied under a test passes that test.
            copied = (replaced(each, {update.value: element}) for each in update.conditions)
            yield from (found for each in copied if mentions(each, [k.name]) for found in self._everywhere(each))
        counters = [each for each in progress.indices if stride(index, each.name)]
        if not counters:
            return
        counter, pace = counters[0], stride(index, counters[0].name) or 0
        # The variable is the index itself wherever it can be, which the solver matches best.
        offset = tidied(substitute(index, {counter.name: num(0)}))
        value = {1: make("-", k, offset), -1: make("-", offset, k)}.get(pace, k)
        target, stored = (progress.at_position(each, counter, value) for each in (index, update.value))
        tests = [progress.at_position(each, counter, value) for each in update.conditions]
        if abs(progress.steps.get(counter, 1)) > 1:
            tests.append(progress.in_step(counter, value))
        if any(mentions(each, progress.moving) for each in (target, stored, *tests)):
            return
        now, before = (make("index", each, target) for each in (array, progress.at_entry(array)))
        known = self.given.get(array, self.nowhere) if abs(pace) == 1 else None
        for test in progress.unwritten(all_of(tests)):
            for each in progress.unwritten(stored):
                if each != now:
                    yield from self._everywhere(under(split(test) if tests else (), make("==", now, each)), known)
            if tests and sum(each.target.args[:1] == (array,) for each in progress.body.updates) == 1:
                yield from self._everywhere(make("||", test, make("==", now, before)), known)

    def _tested(self, test: Node) -> Iterator[Node]:
        """Each way for the two sides of a test to compare, of any one of its elements and of all of them in step."""
        progress, k = self.progress, self.k
        moving = [each for each in elements_in(test) if each not in progress.cells]
        forms = [replaced(test, {each: make("index", each.args[0], k)}) for each in moving]
        for counter in progress.steps if len(moving) > 1 else ():
            forms.insert(0, progress.at_position(test, counter, k))
        for form in dict.fromkeys(each for each in forms if mentions(each, [k.name])):
            arrays = [each.args[0] for each in elements_in(form) if mentions(each, [k.name])]
            settled = np.logical_and.reduce([self.settled.get(each, self.nowhere) for each in arrays])
            yield from self._compared(form.args, settled)

    def _ordered(self, array: Node) -> Iterator[Node]:
        """Where the body orders an array that it writes: elements that bound all before or after them."""
        marks, k, j = self.marks, self.k, self.progress.inner
        own, body = var(marks.variables[array.name]), marks.program.code[marks.position : marks.head.end]
        tests = [each.condition for each in body if isinstance(each, Branch)]
        if not any(node.op in ORDERS and own in walk(node) for test in tests for node in walk(test)):
            return
        inside = self.stretches.truth(make("defined", make("index", array, k)))
        for op in ("<=", ">="):
            known = self.settled.get(array, self.nowhere)
            for start, stop, pair in ((num(0), k, (j, k)), (shifted(k, 1), make("len", array), (k, j))):
                statement = for_all(j, start, stop, make(op, *(make("index", array, each) for each in pair)))
                yield from self._everywhere(statement, known, inside & self.stretches.truth(statement))

    def _compared(self, sides: Sequence[Node], settled: Mask) -> Iterator[Node]:
        truths = {op: self.stretches.truth(make(op, *sides)) for op in _COMPARISONS}
        for op, stronger in _COMPARISONS.items():
            known = np.logical_or.reduce([settled, *(self._covered(truths[each]) for each in stronger)])
            yield from self._everywhere(make(op, *sides), known, truths[op])
            for flag in self._flags() if op not in ("<", ">") else ():
                known |= self._covered(truths[op])
                yield from self._everywhere(make("==>", flag, make(op, *sides)), known)
        # A running value that is compared with elements is often one of them.
        is_kept = any(side in self.progress.running for side in sides)
        if is_kept and (found := self.stretches.narrowest(truths["=="])):
            (start, stop, _), may_be_empty = found
            yield under([make("<", start, stop)] * may_be_empty, for_some(self.k, start, stop, make("==", *sides)))

    def _flags(self) -> list[Node]:
        """That a variable which some test sets to a number has not been set."""
        updates = [each for each in self.progress.body.updates if each.target in self.progress.running]
        setting = (each for each in updates if each.value.op == "int" and any(map(elements_in, each.conditions)))
        return list(dict.fromkeys(make("!=", each.target, each.value) for each in setting))[:_MOST_FLAGS]

    def _asserted(self) -> Iterator[Node]:
        """What is asserted of one element, as true of a range, and of a running value, as true so far."""
        marks, progress = self.marks, self.progress
        goals = [each.condition for each in marks.program.code[marks.position :] if isinstance(each, Assert)]
        for part in [part for each in goals for part in split(each) if part.op != "defined"][:_MOST_GOALS]:
            indices = [each.args[1] for each in elements_in(part) if each.args[1].op == "var"]
            if indices and not bound_names(part):
                # The position is no column here, so one stands in for it on the way.
                stand_in = make("len", var(marks.variables[progress.arrays[0].name]))
                said = marks.in_columns(substitute(part, {indices[0].name: stand_in}))
                if said:
                    statement = replaced(said, {make("len", progress.arrays[0]): self.k})
                    arrays = [each.args[0] for each in elements_in(statement)]
                    yield from self._everywhere(statement, self.given.get(arrays[0]) if arrays else None)
            elif (said := marks.in_columns(part)) and said.op in ORDERS and set(walk(said)) & set(progress.running):
                for counter in islice(progress.steps, 1):
                    so_far = replaced(said, dict.fromkeys(progress.limits, counter))
                    yield make("==>", progress.has_begun(counter), so_far)
