"""The terms, conditions and numbers from which one loop's measures and diverging sets are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations

from scoring.assertions.formulas import shifted, spare_variables
from scoring.assertions.tree import COMPARISONS, TRUE, Node, all_of, free_names, make, opposite, var, walk
from scoring.detectors.guard import gaps, staying
from scoring.detectors.landmarks import Landmarks, tidied
from scoring.programs.form import expressions_of
from scoring.solver.entailment import Hardness, hardness

_MOST_COLUMNS, _MOST_OTHERS, _MOST_GATES, _MOST_NUMBERS = 9, 10, 48, 8
_FURTHEST, _LARGEST_GATE = 4, 150


@dataclass(frozen=True)
class Family:
    """Measures whose parts are sums of a few of the terms, each perhaps only where one of the gates is true."""

    terms: Sequence[Node]
    gates: Sequence[Node] = ()
    most_parts: int = 7


class Vocabulary:
    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.loop, self.scope = marks, marks.loop.number, marks.scope
        body = marks.program.code[marks.position : marks.head.end]
        self._read = {name for each in body for root in expressions_of(each) for name in free_names(root)}
        self.staying = staying(marks)
        self.tests = list(dict.fromkeys([*self.staying, *marks.branches]))

    @cached_property
    def columns(self) -> list[Node]:
        """The integers that the loop reads or writes, those of its condition first."""
        tested = {name for each in self.tests for name in free_names(each)}
        guarding = {name for each in self.staying for name in free_names(each)}
        shown = (x for x in self.scope.columns if x.kind == "integer" and not x.earlier)
        used = [x.name for x in shown if x.changes or self.marks.variables[x.name] in self._read]
        used.sort(key=lambda name: (name not in guarding, name not in tested))
        return [var(name) for name in used[:_MOST_COLUMNS]]

    @cached_property
    def numbers(self) -> list[int]:
        """The sizes of the program's constants, smallest first."""
        roots = (root for each in self.marks.program.code for root in expressions_of(each))
        found = sorted({abs(node.number) for root in roots for node in walk(root) if node.op == "int"} | {1})
        return found if len(found) <= _MOST_NUMBERS else [*found[: _MOST_NUMBERS // 2], *found[-_MOST_NUMBERS // 2 :]]

    @cached_property
    def foreseen(self) -> list[Node]:
        """That the loop's condition is true now, after one more pass, after two, and so on."""
        marks, found = self.marks, [all_of(self.marks.guards)]
        while len(found) <= _FURTHEST and found[-1] != TRUE:
            later = marks.in_columns(marks.needed_for(marks.position, marks.in_variables(found[-1])))
            # Carrying it back puts the loop's condition before it.
            while later and later.op == "==>" and later.args[0] in (found[0], *marks.guards):
                later = later.args[1]
            if not later or not free_names(later) or (later := tidied(later)) in found:
                break
            found.append(later)
        return [each for each in found if each != TRUE]

    @cached_property
    def _others(self) -> list[Node]:
        """What the tests compare that is no sum of columns, such as an element or a product; and arrays' lengths."""
        sides = (side for test in self.tests for side in test.args if free_names(side))
        opaque = [x for x in sides if hardness(x) != Hardness.LINEAR or any(y.op in ("index", "cast") for y in walk(x))]
        arrays = (x.name for x in self.scope.columns if x.kind == "array" and not x.earlier)
        lengths = [make("len", var(name)) for name in arrays if self.marks.variables[name] in self._read]
        return list(dict.fromkeys([*lengths, *opaque]))[:3]

    def linear(self) -> Family:
        return Family([*self.columns, *self._others])

    def piecewise(self) -> Family:
        changing = self._changing
        unequal = (gaps(test)[0] for test in self.tests if test.op in ("==", "!="))
        sizes = [make("abs", each) for each in dict.fromkeys([*unequal, *changing]) if free_names(each)]
        extremes = [make(op, a, b) for a, b in combinations(changing[:3], 2) for op in ("min", "max")]
        return Family([*self.linear().terms, *[*sizes[:4], *extremes][:_MOST_OTHERS]])

    @cached_property
    def _changing(self) -> list[Node]:
        return [each for each in self.columns if each.name in self.marks.changing][:4]

    def curved(self) -> Family:
        """With squares and products."""
        areas = [make("*", *pair) for pair in combinations_with_replacement(self._changing, 2)]
        volumes = [make("*", make("*", a, b), c) for a, b, c in combinations(self._changing, 3)]
        return Family([*self.columns[:4], *areas, *volumes[:1]], most_parts=1)

    def scaled(self) -> list[Family]:
        """A column times a power of two. Each has a family to itself, since most are too large to fit."""
        pairs = permutations(self._changing[:3], 2)
        return [Family([make("*", a, make("**", 2, b))], most_parts=1) for a, b in pairs]

    def totals(self) -> Family | None:
        """With the plainest sums and counts over the arrays that the loop writes."""
        k, found = next(spare_variables(self.scope)), list[Node]()
        for array in [var(x.name) for x in self.scope.columns if x.kind == "array" and x.changes][:2]:
            here, before, length = make("index", array, k), make("index", array, shifted(k, -1)), make("len", array)
            weighted = (make("*", weight, here) for weight in (k, make("-", length, k), here))
            terms = [here, make("abs", here), make("!=", here, 0), make("==", here, 0), *weighted]
            found += [make("total", 0, length, each, value=k.name) for each in terms]
            found += [make("total", 1, length, make(op, before, here), value=k.name) for op in ("!=", "==", "<", ">")]
        return Family([*found, *self.columns[:2]], most_parts=1) if found else None

    def gated(self) -> Family:
        lasting = [all_of(self.foreseen[:count]) for count in range(1, len(self.foreseen) + 1)]
        signs = [make(op, each, 0) for each in self.columns[:4] for op in (">", "<")]
        orders = [make(op, a, b) for a, b in combinations(self.columns[:3], 2) for op in (">", "<")]
        tests = [each for test in (*self.tests, *signs, *orders) for each in (test, opposite(test))]
        gates = [each for each in dict.fromkeys([*lasting, *tests]) if each.size <= _LARGEST_GATE]
        return Family(self.linear().terms, gates[:_MOST_GATES])

    @cached_property
    def conditions(self) -> list[Node]:
        """The comparisons that the code makes or will make, in both senses."""
        coming = (node for each in self.foreseen for node in walk(each) if node.op in COMPARISONS)
        tests = dict.fromkeys([*self.tests, *coming])
        sided = (make(op, *test.args) for test in tests if test.op in ("==", "!=") for op in ("<", ">"))
        return list(dict.fromkeys(each for test in (*tests, *sided) for each in (test, opposite(test))))
