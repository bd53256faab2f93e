"""The paths to a place where something has to be shown, as a tree that says which of them are closed.

The tree only explains a result. No proof rests on it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from scoring.assertions.translation.terms import Term, both, negation
from scoring.programs.form import Branch, successors
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.obligations import Arrival, Obligations, span_of
from scoring.programs.proofs.prover import Check
from scoring.programs.proofs.symbolic import Hazard
from scoring.solver.entailment import Status

# A tree stops growing after so many forks. Closed paths have fewer, since there is nothing to mend in them.
_MOST_OPEN_FORKS, _MOST_CLOSED_FORKS = 12, 4

# A branch's position, and whether its condition was true.
Turn = tuple[int, bool]
# Whether the obligation holds on the paths that meet a condition.
Ask = Callable[[Term], Check]


@dataclass(frozen=True)
class Paths:
    """Those that start with the same turns."""

    # The last of those turns. None for all the paths to the place.
    turn: Turn | None
    status: Status
    count: int
    # How they part at the next fork. Empty for one path, and where the tree is cut short.
    ways: tuple["Paths", ...]


class PathTree:
    """A pass's paths start at its loop's head. Others start at the last head that all of them pass."""

    def __init__(self, obligations: Obligations, place: Arrival | Hazard, ask: Ask) -> None:
        self._code, self._ask = obligations.program.code, ask
        self._conditions = {fork.position: fork.condition for fork in obligations.forks}
        self._target, self._end = span_of(place, self._code)
        is_pass = self._target < self._end
        self._start = 1 + (self._target if is_pass else max(place.point.surely_passed, default=-1))
        # The number of paths from each position. A jump back has some only if it ends the pass in question.
        self._counts = {self._target: 1}
        for position in reversed(range(self._start, self._end)):
            self._counts[position] = sum(self._counts[each] for each in self._onward(position))
        self._forks_left = {True: _MOST_CLOSED_FORKS, False: _MOST_OPEN_FORKS}

    def grow(self, known: Check | None = None) -> Paths:
        """`known` is how it stands at this place, which saves some questions."""
        known = known or Check("unknown")
        return self._grow(self._start, (), known.status == "holds", known.model)

    def _onward(self, position: int) -> list[int]:
        if isinstance(self._code[position], Branch) and position not in self._conditions:
            return []
        return [each for each in dict.fromkeys(successors(self._code, position)) if self._counts.get(each)]

    def _grow(self, position: int, turns: tuple[Turn, ...], is_closed: bool, failure: Failure | None) -> Paths:
        status: Status = "holds" if is_closed else "fails"
        if not is_closed and not (failure and set(turns) <= set(failure.turns)):
            tests = (self._conditions[at] if taken else negation(self._conditions[at]) for at, taken in turns)
            result = self._ask(both(*tests))
            status, failure = result.status, result.model
        count, ways = max(1, self._counts.get(position, 1)), []
        if count > 1 and self._forks_left[status == "holds"]:
            self._forks_left[status == "holds"] -= 1
            while len(onward := self._onward(position)) == 1:
                position = onward[0]
            nexts: dict[Turn, int] = {(position, each == position + 1): each for each in onward}
            # The way of the known failure goes first, so that the tree shows all of it.
            order = sorted(nexts, key=lambda turn: not failure or turn not in failure.turns)
            grown = {turn: self._grow(nexts[turn], (*turns, turn), status == "holds", failure) for turn in order}
            ways = [grown[turn] for turn in nexts]
        return Paths(turns[-1] if turns else None, status, count, tuple(ways))
