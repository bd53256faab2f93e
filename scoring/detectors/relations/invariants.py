"""Keeps what all of a body's passes share, and ties it to the state in which the loop is entered."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import factorial, gcd, lcm

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import at
from scoring.assertions.tree import Node, fold, free_names, make, num, substitute, var, with_args
from scoring.budgets import Deadline
from scoring.detectors.polynomials import null_vectors
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.relations.expansion import Expansion, Factors, TooManyTerms, expand, product
from scoring.detectors.relations.passes import Pass, passes
from scoring.detectors.relations.recognizers import Recognizer, recognizers
from scoring.level import Loop
from scoring.programs.form import Head

_MOST_PRODUCTS = 200
# Larger powers and factorials of constants read better as they are written.
_LARGEST_WORKED_OUT = 12


def detect(scene: Scene) -> Iterator[Finding]:
    program = scene.level.program
    if program is None:
        return
    heads = {step.loop: position for position, step in enumerate(program.code) if isinstance(step, Head)}
    for loop in scene.level.loops:
        if not loop.rows or loop.scope.point != "loop":
            continue
        with suppress(TooManyTerms):
            body = _Body(loop, passes(program, heads[loop.number], scene.deadline), scene.deadline)
            for formula in body.invariants():
                # A pass ignores wrapping and negative remainders, so what it suggests may not be so.
                holds = checker(formula, loop.scope)
                if all(holds(row.state) is not False for row in loop.rows):
                    yield Finding(loop.number, formula)


class _Body:
    def __init__(self, loop: Loop, steps: Sequence[Pass], deadline: Deadline) -> None:
        self._steps, self._deadline = steps, deadline
        columns = loop.scope.columns
        changed = {name for step in steps for name in step}
        self._names = frozenset(loop.scope.positions)
        self._arrays = [each.name for each in columns if each.kind == "array" and not each.earlier]
        self._arrays = [name for name in self._arrays if name not in changed]
        self._entry = {
            each.name: _entry_value(loop, each.name)
            for each in columns
            if each.kind == "integer" and each.name in changed and at(each.name, "LoopEntry") in self._names
        }
        self._integers = list(self._entry)
        self._usable = self._names - changed | self._entry.keys()

    def invariants(self) -> Iterator[Node]:
        if not self._integers:
            return
        for quantity in self._conserved():
            left = Expansion.of((factors, weight) for factors, weight in quantity.terms.items() if weight > 0)
            yield make("==", left.node, (left - quantity + expand(substitute(quantity.node, self._entry))).node)
        seen = set()
        for recognizer in recognizers():
            for formula in self._related(recognizer) if recognizer.relates else ():
                # A symmetric recognizer matches each pair twice.
                if (key := (recognizer, free_names(formula))) not in seen:
                    seen.add(key)
                    yield formula

    def _conserved(self) -> Iterator[Expansion]:
        """Each pass conserves its own polynomials. Those that all conserve are sought among their terms."""
        products: dict[Factors, None] = {(var(name),): None for name in self._integers}
        for step in self._steps:
            integers, steady = [name for name in self._integers if name in step], self._usable - step.keys()
            for recognizer in recognizers():
                self._deadline.check()
                if recognizer.conserves:
                    for match in recognizer.matches(step, integers, self._arrays, steady):
                        products.update(dict.fromkeys(match.expanded(recognizer.conserves).terms))
        changes = {}
        for factors in sorted(products, key=len)[:_MOST_PRODUCTS]:
            self._deadline.check()
            if (node := product(factors)) and free_names(node) & self._entry.keys():
                with suppress(TooManyTerms):
                    changes[factors] = [_change(node, step) for step in self._steps]
        yield from _cancelling(changes)

    def _related(self, recognizer: Recognizer) -> Iterator[Node]:
        """The relations that each pass either matches or leaves alone."""
        assert recognizer.relates
        matched = []
        for step in self._steps:
            self._deadline.check()
            matched.append(recognizer.matches(step, self._integers, self._arrays, self._usable - self._entry.keys()))
        for match in (match for matches in matched for match in matches):
            touched = [not step.keys().isdisjoint(match.columns.values()) for step in self._steps]
            shared = all(match in matches for matches, counts in zip(matched, touched, strict=True) if counts)
            whole = all(value.denominator == 1 for value in match.parameters.values())
            if shared and whole and not self._only_count(match.columns.values()):
                yield _tidied(match.fill(recognizer.relates, self._entry))

    def _only_count(self, names: Collection[str]) -> bool:
        """Whether these only ever move by steady steps, so that a relation of theirs is just a power of one."""
        return all(
            (step[name] - Expansion.atom(var(name))).names <= self._names - self._entry.keys()
            for step in self._steps
            for name in names
            if name in step
        )


def _change(node: Node, step: Pass) -> Expansion:
    after = substitute(node, {name: value.node for name, value in step.items()})
    return expand(after, whole_division=False) - expand(node, whole_division=False)


def _cancelling(changes: Mapping[Factors, Sequence[Expansion]]) -> Iterator[Expansion]:
    """The combinations of these products whose changes cancel on every pass."""
    equations: dict[tuple[int, Factors], list[int]] = {}
    scale = lcm(*(change.denominator for each in changes.values() for change in each))
    for place, each in enumerate(changes.values()):
        for number, change in enumerate(each):
            for factors, weight in change.terms.items():
                equations.setdefault((number, factors), [0] * len(changes))[place] = int(weight * scale)
    if not equations:
        return
    for weights in null_vectors(list(equations.values())):
        divisor = 1 if next(filter(None, weights)) > 0 else -1
        quantity = Expansion.of(
            (factors, Fraction(weight, divisor)) for factors, weight in zip(changes, weights, strict=True)
        )
        # A multiple of another is no news.
        if len(quantity.terms) == 1 or not set.intersection(*map(set, quantity.terms)):
            yield quantity


def _entry_value(loop: Loop, name: str) -> Node:
    """A column's value as the loop starts: a constant or an unchanging column where the rows show one."""
    earlier, positions = at(name, "LoopEntry"), loop.scope.positions
    values = [row.state[positions[earlier]] for row in loop.rows]
    if isinstance(values[0], int) and len(set(values)) == 1:
        return num(values[0])
    for column in loop.scope.columns:
        place = positions[column.name]
        if not (column.changes or column.earlier) and values == [row.state[place] for row in loop.rows]:
            return var(column.name)
    return var(earlier)


def _tidied(formula: Node) -> Node:
    """With constants worked out, so that `f * fact(1 - 1) == 1 * fact(k - 1)` is `f == fact(k - 1)`."""

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        node = with_args(node, args)
        small = all(arg.op == "int" and 0 <= arg.number <= _LARGEST_WORKED_OUT for arg in args)
        if node.op == "fact" and small:
            return num(factorial(args[0].number))
        if node.op == "gcd" and all(arg.op == "int" for arg in args):
            return num(gcd(*(arg.number for arg in args)))
        if node.op == "**" and small:
            return num(args[0].number ** args[1].number)
        return expand(node, whole_division=False).node if node.op in ("+", "-", "*", "neg") else node

    return fold(formula, rebuild)
