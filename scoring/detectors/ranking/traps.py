"""Sets of states that diverge: what is true throughout a stay that did not end, less whatever a pass can break."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from itertools import combinations
from typing import cast

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, all_of, any_of, make, opposite
from scoring.budgets import LIGHT, Deadline, OutOfTime
from scoring.detectors.algebra.congruences import congruences
from scoring.detectors.algebra.survey import equalities
from scoring.detectors.columns import vector
from scoring.detectors.guard import gaps
from scoring.detectors.protocol import Proposal
from scoring.detectors.ranking.lemmas import bounds_on, limits_near, sums_of_two
from scoring.detectors.ranking.observing import Stay
from scoring.detectors.ranking.vocabulary import Vocabulary
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.obligations import Obligations
from scoring.programs.proofs.prover import Check
from scoring.programs.proofs.termination.claims import diverges
from scoring.programs.proofs.termination.divergence import stays

_MOST_TRIES, _MOST_CASES, _MOST_CLAUSES, _MOST_CONDITIONS = 6, 8, 30, 28
_LARGEST_LAW = 30


class Trapper:
    def __init__(self, obligations: Obligations, words: Vocabulary, lemmas: Sequence[Claim], ending: Set[int]) -> None:
        self._obligations, self._words, self._lemmas, self._ending = obligations, words, lemmas, ending
        self._tried: set[tuple[object, ...]] = set()

    def find(self, candidates: Iterable[Stay], deadline: Deadline) -> Proposal | None:
        tries = 0
        for stay in candidates:
            if tries == _MOST_TRIES or not deadline.left:
                break
            plain, repeats = self._true_of(stay.states, self._plain()), stay.states[-1] in stay.states[:-1]
            # Stays that are alike in all of this would fail alike.
            if (kind := (*plain, repeats, *map(bool, stay.choices.values()), *self._trends(stay))) not in self._tried:
                self._tried.add(kind)
                tries += 1
                usual = list(dict.fromkeys([*plain, *self._special(stay.states, plain)]))
                parts = self._closed(usual, stay, deadline)
                # These may stall the solver, so they come second.
                if parts is None and (laws := self._laws(stay.states, deadline)):
                    parts = self._closed([*plain, *laws, *usual[len(plain) :]], stay, deadline)
                if parts is not None:
                    return Proposal(
                        diverges(self._words.loop, all_of(self._fewest(parts, stay, deadline))), (stay.script,)
                    )
        return None

    def _trends(self, stay: Stay) -> Iterator[int]:
        for first, last in zip(stay.states[0], stay.states[-1], strict=True):
            yield (first < last) - (first > last) if isinstance(first, int) and isinstance(last, int) else 0

    def _true_of(self, states: Sequence[State], conditions: Iterable[Node]) -> list[Node]:
        return [each for each in dict.fromkeys(conditions) if all(map(checker(each, self._words.scope), states))]

    def _plain(self) -> Iterator[Node]:
        yield from self._words.conditions
        yield from (make(op, each, 0) for each in self._words.columns for op in (">=", "<=", ">", "<"))

    def _special(self, states: Sequence[State], plain: Sequence[Node]) -> Iterator[Node]:
        """Bounds, parities, pairs of tests of which one is always true, and the values that a cycle goes through."""
        words, scope = self._words, self._words.scope
        for term in dict.fromkeys([*words.columns, *sums_of_two(words.columns), *(gaps(x)[0] for x in words.tests)]):
            yield from bounds_on(term, states, scope, limits_near(words.numbers))
        parities = (make(op, make("%", each, 2), 0) for each in words.columns for op in ("==", "!="))
        yield from self._true_of(states, (x for x in parities if x.args[0].args[0].name in words.marks.changing))
        varying = [x for x in dict.fromkeys(self._plain()) if x not in plain and opposite(x) not in plain]
        truths = {x: [bool(checker(x, scope)(state)) for state in states] for x in varying[:_MOST_CONDITIONS]}
        pairs = ((a, b) for a, b in combinations(truths, 2) if a != opposite(b) and all(map(max, truths[a], truths[b])))
        yield from list(map(any_of, pairs))[:_MOST_CLAUSES]
        values = {each: [state[scope.positions[each.name]] for state in states] for each in words.columns}
        yield from (make("==", x, found[0]) for x, found in values.items() if len(set(found)) == 1)  # type: ignore[arg-type]
        cycling = {
            each: found for each, found in values.items() if 1 < len(set(found)) <= min(_MOST_CASES, len(found) // 2)
        }
        if 0 < len(cases := set(zip(*cycling.values(), strict=True))) <= _MOST_CASES:
            yield any_of(
                all_of(make("==", *pair) for pair in zip(cycling, case, strict=True)) for case in sorted(cases)
            )

    def _laws(self, states: Sequence[State], deadline: Deadline) -> list[Node]:
        """The congruences of the columns that vary, and their equations up to degree 2."""
        scope = self._words.scope
        values = {x: [state[scope.positions[x.name]] for state in states] for x in self._words.columns}
        varying = {
            x: cast(list[int], found) for x, found in values.items() if None not in found and len(set(found)) > 1
        }
        found = list(congruences(list(varying), list(zip(*varying.values(), strict=True))))
        with suppress(OutOfTime):
            found += equalities({scope.column(x.name): vector(each) for x, each in varying.items()}, deadline, 2)
        return self._true_of(states, (each for each in found if each.size <= _LARGEST_LAW))

    def _check(self, parts: Sequence[Node], stay: Stay, deadline: Deadline) -> Check:
        claim = diverges(self._words.loop, all_of(parts))
        return stays(self._obligations, claim, self._lemmas, self._ending, LIGHT, deadline, stay.choices)

    def _closed(self, parts: list[Node], stay: Stay, deadline: Deadline) -> list[Node] | None:
        while (result := self._check(parts, stay, deadline)).status != "holds":
            if result.model is None or result.model.after is None:
                return None
            if (kept := self._true_of([result.model.after], parts)) == parts:
                return None
            parts = kept
        return parts

    def _fewest(self, parts: list[Node], stay: Stay, deadline: Deadline) -> list[Node]:
        """Drops them from the end, where the least natural are, in ever smaller batches."""
        batch = len(parts)
        while batch := batch // 2:
            for end in range(len(parts), 0, -batch):
                rest = [*parts[: max(0, end - batch)], *parts[end:]]
                if self._check(rest, stay, deadline).status == "holds":
                    parts = rest
        return parts
