"""Fits a measure to the passes that are known, and asks the solver for one more, until it has none to give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scoring.assertions.scope import State
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.protocol import Proposal
from scoring.detectors.ranking.fitting import Fitter, Part
from scoring.detectors.ranking.lemmas import limits_near
from scoring.detectors.ranking.vocabulary import Family, Vocabulary
from scoring.detectors.ranking.weighing import Weigher
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.prover import Check, Prover
from scoring.programs.proofs.termination.claims import TerminationClaim, decreases, fall_checker
from scoring.programs.proofs.termination.measures import falls

_MOST_ROUNDS, _MOST_FLOORS = 70, 14


class Refiner:
    def __init__(
        self, prover: Prover, words: Vocabulary, lemmas: Sequence[Claim], passes: Sequence[tuple[State, State]]
    ) -> None:
        self._prover, self._words, self._lemmas, self._passes = prover, words, lemmas, list(passes)

    def find(self, family: Family, deadline: Deadline) -> Proposal | None:
        """A measure whose parts are small sums."""
        return self._refined(Fitter(family, self._words.scope, self._words.numbers), deadline)

    def weigh(self, family: Family, deadline: Deadline) -> Proposal | None:
        """A measure of one part, with weights of any size."""
        return self._refined(Weigher(family, self._words.scope), deadline)

    def _refined(self, fitter: Fitter | Weigher, deadline: Deadline) -> Proposal | None:
        for each in self._passes:
            fitter.add(*each)
        for _ in range(_MOST_ROUNDS):
            if not deadline.left or (parts := fitter.fit()) is None:
                break
            result = self._check(parts, deadline)
            if result.status == "unknown":
                # A floor can be what stalls the solver on a sum of squares.
                parts = [replace(each, floor=0, stops=False) for each in parts]
                if self._check(parts, deadline).status == "holds":
                    return Proposal(self._claim(parts))
            if result.status == "holds":
                return Proposal(self._claim(self._tidied(parts, deadline)))
            if result.model is None or result.model.after is None:
                break
            self._passes.append((result.model.state_at(self._words.loop), result.model.after))
            if not fitter.add(*self._passes[-1]):
                break
        return None

    def _claim(self, parts: Sequence[Part]) -> TerminationClaim:
        return decreases(self._words.loop, *(each.formula for each in parts))

    def _check(self, parts: Sequence[Part], deadline: Deadline) -> Check:
        return falls(self._prover, self._claim(parts), self._lemmas, 2 * LIGHT, deadline)

    def _tidied(self, parts: list[Part], deadline: Deadline) -> list[Part]:
        """Without the parts, floors and large numbers that it can do without."""

        def will_do(others: Sequence[Part]) -> bool:
            lowers = fall_checker(self._claim(others).parts, self._words.scope)
            return all(lowers(*each) for each in self._passes) and self._check(others, deadline).status == "holds"

        for place in reversed(range(len(parts))):
            choices = ([*parts[:place], *each, *parts[place + 1 :]] for each in self._simpler(parts[place]))
            parts = next((each for each in choices if each and will_do(each)), parts)
        return parts

    def _simpler(self, part: Part) -> Iterator[list[Part]]:
        yield []
        higher = [-each for each in limits_near(self._words.numbers) if -each > part.floor][:_MOST_FLOORS]
        for stops in (False, True):
            for floor in dict.fromkeys([0, *higher, part.floor]):
                yield [replace(part, floor=floor, stops=stops)]
