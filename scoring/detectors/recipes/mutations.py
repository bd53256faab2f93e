"""The recipes. Each makes guesses out of an aim, which is something that should hold once the loop has ended.

A recipe gives a pattern with holes, and the terms to try in each. A pattern is compiled once for all its fillings.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations, islice, product

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.formulas import for_all, shifted, spare_variables
from scoring.assertions.scope import Column, at
from scoring.assertions.tree import (
    CONDITIONS,
    Node,
    all_of,
    bound_names,
    fold,
    free_names,
    make,
    num,
    replaced,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.detectors.landmarks import Landmarks, tidied
from scoring.detectors.sieve import Sieve

_HOLES = (var("hole'1"), var("hole'2"))
_FIRST_ROWS = 40
_MOST_COUNTERS, _MOST_TERMS, _MOST_OCCURRENCES, _MOST_PATTERNS = 8, 10, 4, 400
_FUNCTIONS = frozenset({"**", "<<", "fact", "gcd", "sum", "count", "total"})
_WEAKER = {"==": ("<=", ">="), "!=": ("<", ">"), "<": ("<=",), ">": (">=",)}

# A formula, and for each of its holes the terms to try there.
Pattern = tuple[Node, Sequence[Sequence[Node]]]


class Mutations:
    def __init__(self, marks: Landmarks, sieve: Sieve) -> None:
        self._marks, self._sieve, self._scope = marks, sieve, marks.scope
        self._states = sieve.states[:_FIRST_ROWS]
        self._with_holes = replace(self._scope, columns=(*self._scope.columns, *(Column(h.name) for h in _HOLES)))
        self._counters = marks.counters[:_MOST_COUNTERS]
        self._near_counters = [shifted(each, by) for by in (0, 1, -1) for each in self._counters]
        self._values: dict[Node, list[int | None]] = {}

    def fits_some_rows(self, formula: Node) -> bool:
        return False not in map(checker(formula, self._scope), self._states)

    def of(self, aims: Sequence[Node]) -> Iterator[Node]:
        """The mutants that the first rows do not break. The plainer recipes have all the aims before the others."""
        recipes = (self._as_it_is, self._remaining, self._relaxed, self._narrowed, self._parts, self._uncoupled)
        patterns = chain(self._untouched(), (each for recipe in recipes for aim in aims for each in recipe(aim)))
        for formula, choices in islice(patterns, _MOST_PATTERNS):
            self._sieve.deadline.check()
            holds = checker(formula, self._with_holes)
            for terms in product(*choices):
                columns = zip(self._states, *map(self._values_of, terms), strict=True)
                results = (None not in values and holds((*state, *values)) for state, *values in columns)
                # A row on which the value is past a limit says nothing.
                if next((each for each in results if each is not None), False) and False not in results:
                    yield substitute(formula, {hole.name: term for hole, term in zip(_HOLES, terms, strict=False)})

    def _values_of(self, term: Node) -> list[int | None]:
        if term not in self._values:
            self._values[term] = list(map(evaluator(term, self._scope), self._states))
        return self._values[term]

    def _as_it_is(self, aim: Node) -> Iterator[Pattern]:
        """The aim with the goal's other conjuncts dropped, or with half of itself dropped."""
        yield aim, ()
        yield from ((make(op, *aim.args), ()) for op in _WEAKER.get(aim.op, ()))

    def _relaxed(self, aim: Node) -> Iterator[Pattern]:
        """A counter for a term that the loop does not change, or for two, or that term less what a counter has done."""
        terms = [each for each in self._terms(aim) if not free_names(each) & self._marks.changing]
        for term in terms:
            for pattern in _with_hole(aim, term):
                yield pattern, [[*self._near_counters, *self._rests(term), *self._fixed(term)]]
        is_ranged = bool(bound_names(aim)) or any(node.op in ("sum", "count") for node in walk(aim))
        leaves = [each for each in terms if is_ranged or each.op == "var"][:_MOST_OCCURRENCES]
        for one, other in combinations(leaves, 2):
            pattern = replaced(aim, {one: _HOLES[0], other: _HOLES[1]})
            if all(hole.name in free_names(pattern) for hole in _HOLES):
                yield pattern, [self._near_counters if is_ranged else self._counters] * 2

    def _rests(self, term: Node) -> list[Node]:
        return [make("-", term, each) for each in self._counters] if term.op != "int" else []

    def _fixed(self, term: Node) -> list[Node]:
        """A loop may stop at another bound than the goal's."""
        sides = (side for guard in self._marks.guards for side in guard.args)
        return [each for each in sides if term.op == "var" and not free_names(each) & self._marks.changing]

    def _uncoupled(self, aim: Node) -> Iterator[Pattern]:
        """A variable that the loop changes is aged by a pass or back to the entry, or gives its place to another."""
        for counter in self._counters:
            if counter.name in free_names(aim):
                others = [each for each in self._near_counters if each != counter]
                if step := self._marks.steps.get(counter.name):
                    others += [make("-", counter, step), make("+", counter, step)]
                if (entry := at(counter.name, "LoopEntry")) in self._scope.positions:
                    others += [var(entry), make("-", counter, var(entry))]
                yield from ((pattern, [others]) for pattern in _with_hole(aim, counter))

    def _remaining(self, aim: Node) -> Iterator[Pattern]:
        """The aim, of the values that the variables will have after the passes that remain."""
        changing, steps = self._marks.changing, self._marks.steps
        steady = {name: step for name, step in steps.items() if not free_names(step) & changing}
        for passes in self._passes_left if free_names(aim) & steady.keys() else ():
            final = {name: make("+", var(name), make("*", step, passes)) for name, step in steady.items()}
            yield substitute(aim, final), ()

    @cached_property
    def _passes_left(self) -> list[Node]:
        found = []
        for guard in self._marks.guards:
            gap = make("-", *guard.args)
            gaps = {"<": [make("neg", gap)], ">": [gap], "!": [gap, make("neg", gap)]}.get(guard.op[0], [])
            found += [tidied(shifted(each, int(guard.op in ("<=", ">=")))) for each in gaps]
        return found

    def _parts(self, aim: Node) -> Iterator[Pattern]:
        """A variable holds a part of the aim so far, or what is done and what remains make up its whole expression."""
        calls = [node for node in walk(aim) if node.op in _FUNCTIONS]
        sides = [side for side in aim.args if aim.op == "==" and side.op not in ("var", "int")]
        for whole in dict.fromkeys([*calls, *sides]):
            if bound := sorted(free_names(whole) & bound_names(aim)):
                if len(bound) == 1:
                    so_far = substitute(whole, {bound[0]: _HOLES[1]})
                    yield make("==", _HOLES[0], so_far), [self._counters, self._near_counters]
                continue
            if whole in calls:
                yield make("==", _HOLES[0], whole), [self._counters]
                for term in self._terms(whole)[1:]:
                    so_far = replaced(whole, {term: _HOLES[1]})
                    yield make("==", _HOLES[0], so_far), [self._counters, self._near_counters]
            if not free_names(whole) & self._marks.changing:
                for rest in self._rests_of(whole):
                    yield make("==", rest, whole), ()
                    yield from ((make("==", make(op, _HOLES[0], rest), whole), [self._counters]) for op in "+*")

    def _rests_of(self, whole: Node) -> Iterator[Node]:
        """The expression, of the variables that start out as its terms."""
        starts = [row.state for row in self._marks.loop.rows if not row.iteration][:_FIRST_ROWS]

        def start(term: Node) -> list[int | None]:
            return list(map(evaluator(term, self._scope), starts))

        terms = [each for each in self._terms(whole)[1:] if each.op in ("var", "int")][:_MOST_OCCURRENCES]
        heirs = [[term, *(each for each in self._counters if start(each) == start(term))] for term in terms]
        for choice in islice(product(*heirs), 1, _MOST_TERMS):
            yield replaced(whole, dict(zip(terms, choice, strict=True)))

    def _narrowed(self, aim: Node) -> Iterator[Pattern]:
        """One variable of a `\\forall` is kept to one side of a counter, to the counter, or away from it."""
        names, body = [], aim
        while body.op == "forall":
            names.append(body.name)
            body = body.args[0]
        if body.op != "==>":
            return
        for name, op in product(names, (">=", "<", "==", "!=") if len(names) > 1 else ("!=",)):
            narrow = make("==>", all_of([body.args[0], make(op, var(name), _HOLES[0])]), body.args[1])
            yield replaced(aim, {body: narrow}), [self._near_counters if op in (">=", "<") else self._counters]

    def _untouched(self) -> Iterator[Pattern]:
        """The part of an array that the loop has not yet reached is as it was."""
        k = next(spare_variables(self._scope))
        for column in self._scope.columns:
            olds = [old for label in ("Pre", "LoopEntry") if (old := at(column.name, label)) in self._scope.positions]
            for old in olds if column.kind == "array" and column.changes else ():
                same = make("==", make("index", var(column.name), k), make("index", var(old), k))
                ends = self._near_counters[: 2 * len(self._counters)]
                choices = [[num(0), *ends], [make("len", var(column.name)), *ends]]
                yield for_all(k, *_HOLES, same), choices

    def _terms(self, aim: Node) -> list[Node]:
        """Its numbers that no quantifier's variable is in, outermost first."""
        bound = bound_names(aim)
        arrays = {var(column.name) for column in self._scope.columns if column.kind == "array"}
        numbers = (node for node in walk(aim) if node.op not in CONDITIONS and node not in arrays)
        return [each for each in dict.fromkeys(numbers) if not free_names(each) & bound][:_MOST_TERMS]


def _with_hole(aim: Node, term: Node) -> Iterator[Node]:
    """A hole for all the term's occurrences, and then for each alone."""
    yield replaced(aim, {term: _HOLES[0]})
    count = sum(node == term for node in walk(aim))
    for wanted in range(count) if 1 < count <= _MOST_OCCURRENCES else ():
        places = iter(range(count))

        def rebuild(node: Node, args: Sequence[Node], wanted: int = wanted, places: Iterator[int] = places) -> Node:
            return _HOLES[0] if node == term and next(places) == wanted else with_args(node, args)

        yield fold(aim, rebuild)
