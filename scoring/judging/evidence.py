"""The states that are known to be reachable, and the facts that have survived them."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from weakref import WeakKeyDictionary

from scoring.assertions.causes import cause_of, has_details
from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, free_names
from scoring.budgets import LIGHT, Deadline
from scoring.forgery import forgeries
from scoring.judging.display import shown_cause, shown_inputs, shown_state
from scoring.judging.implication import follows
from scoring.judging.moves import Json
from scoring.judging.points.worth import Worth, prices
from scoring.judging.puzzle.puzzle import POOLED, Fact, Puzzle
from scoring.judging.theory import Theory, arbitrary_states
from scoring.level import Inputs, Row
from scoring.limits import LIMITS
from scoring.programs.proofs.claims import Claim
from scoring.solver.entailment import Hardness, hardness

# Each new assertion can add a row, and every row is stored with the game. Those that broke a fact are always kept.
_MOST_FOUND = 300
_REMEMBERED = 150
_TELLING_IMPOSTORS = 64
_FORGERIES = 400

# By name and loop.
Theories = dict[tuple[str, int], Theory]
# The latest claim of each kind, and the detectors that imply it. See `Evidence.detected_by_alone`.
Detections = dict[Hashable, tuple[Claim, tuple[str, ...]]]


@dataclass(frozen=True)
class Sighting:
    """A reachable state, and how to get there."""

    loop: int
    row: Row
    inputs: Inputs
    # The id of the move whose arrival led to it, or 0 for one of the level's own rows.
    found_at: int = 0


class _Shared:
    """What every game of one puzzle works out alike."""

    def __init__(self, puzzle: Puzzle) -> None:
        # By the facts that have fallen. A game is loaded again whenever another worker has changed it.
        self.theories: Callable[[frozenset[Claim]], Theories] = lru_cache(maxsize=3)(lambda _: {})
        self.prices: Callable[[frozenset[Claim]], dict[int, list[Worth]]] = lru_cache(maxsize=3)(lambda _: {})
        self.detections: Callable[[frozenset[Claim]], Detections] = lru_cache(maxsize=3)(lambda _: {})
        self.ruled_out: dict[Claim, array[int]] = {}
        loops = {loop.number: loop for loop in puzzle.level.loops}
        self.forgeries: Callable[[int], list[State]] = cache(
            lambda number: forgeries(loops[number], _FORGERIES, any_column=True)
        )


_SHARED: WeakKeyDictionary[Puzzle, _Shared] = WeakKeyDictionary()


class Evidence:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, self.level = puzzle, puzzle.level
        baseline = {*puzzle.proved, *puzzle.unproved}
        # A baseline detector's guess that only stronger machines could prove is not the baseline's own.
        self._facts = [
            fact if puzzle.weight(fact.detector) or fact.claim in baseline else replace(fact, detector=POOLED)
            for fact in puzzle.facts
        ]
        self.found: list[Sighting] = []
        self.broken_facts: dict[Claim, Sighting] = {}
        # A table's hidden rows that players have been shown, as their loop and place.
        self.revealed: list[tuple[int, int]] = []
        self._shared = _SHARED.get(puzzle) or _SHARED.setdefault(puzzle, _Shared(puzzle))

    @cached_property
    def _theories(self) -> Theories:
        return self._shared.theories(frozenset(self.broken_facts))

    def breaks(self, sighting: Sighting, claim: Claim) -> bool:
        scope = self.level.loop(claim.loop).scope
        return sighting.loop == claim.loop and checker(claim.formula, scope)(sighting.row.state) is False

    def add(self, sighting: Sighting) -> list[Claim]:
        """Keep a new row. Gives the facts that it breaks."""
        standing = [fact.claim for fact in self.facts(sighting.loop) if not fact.proved]
        broken = [claim for claim in dict.fromkeys(standing) if self.breaks(sighting, claim)]
        self.broken_facts.update(dict.fromkeys(broken, sighting))
        self.found.append(sighting)
        if len(self.found) > _MOST_FOUND + len(self.broken_facts):
            self.found.remove(next(each for each in self.found if each not in self.broken_facts.values()))
        if broken:
            self.__dict__.pop("_theories", None)
        return broken

    def breaking(self, claim: Claim, deadline: Deadline, among: int | None = None) -> Sighting | None:
        """A known row, perhaps only `among` the first few, that breaks the claim. May raise `OutOfTime`."""
        loop = self.level.loop(claim.loop)
        holds, states = checker(claim.formula, loop.scope), loop.states[:among]
        stride = 256 if hardness(claim.formula) == Hardness.LINEAR else 1
        for start in range(0, len(states), stride):
            if False in (results := list(map(holds, states[start : start + stride]))):
                place = start + results.index(False)
                seen = (at for number, at in self.revealed if number == claim.loop and holds(states[at]) is False)
                row = loop.rows[place if place < loop.shown else next(seen, place)]
                return Sighting(claim.loop, row, self.level.inputs[row.run] if self.level.program else ())
            if not start % 16:
                deadline.check()
        if among:
            return None
        return next((each for each in self.found if self.breaks(each, claim)), None)

    def rules_out(self, claim: Claim, deadline: Deadline | None = None) -> frozenset[int]:
        """The places of the impostors that break a claim. Kept, so that a slow claim takes only its own move's time."""
        known = self._shared.ruled_out
        if (places := known.pop(claim, None)) is None:
            holds, found = checker(claim.formula, self.level.scopes[claim.loop]), []
            for place, impostor in enumerate(self.puzzle.impostors[claim.loop]):
                if holds(impostor.state) is False:
                    found.append(place)
                if deadline and not place % 4:
                    deadline.check()
            places = array("H", found)
        known[claim] = places
        if len(known) > _REMEMBERED:
            del known[next(iter(known))]
        return frozenset(places)

    def counterexample(self, sighting: Sighting, formula: Node) -> Json | None:
        """A row as the player sees it. A table's rows are all that it has to hide, so only a few are given away."""
        loop = self.level.loop(sighting.loop)
        public = [*loop.rows[: loop.shown], *(loop.rows[at] for number, at in self.revealed if number == loop.number)]
        if not self.level.program and not sighting.found_at and sighting.row not in public:
            if len(self.revealed) >= LIMITS.revealed_rows:
                return None
            self.revealed.append((loop.number, loop.rows.index(sighting.row)))
        state = shown_state(sighting.row.state, loop.scope, formula)
        shown = {"state": state, "inputs": shown_inputs(sighting.inputs), "iteration": sighting.row.iteration}
        if formula.op == "&&" or has_details(formula):
            shown["cause"] = shown_cause(cause_of(formula, loop.scope, sighting.row.state))
        return shown

    def facts(self, loop: int) -> list[Fact]:
        return [fact for fact in self._facts if fact.loop == loop and fact.claim not in self.broken_facts]

    def prices(self, loop: int) -> list[Worth]:
        """What each of the loop's impostors is worth."""
        known = self._shared.prices(frozenset(self.broken_facts))
        if loop not in known:
            known[loop] = prices(self.puzzle, loop, self.facts(loop))
        return known[loop]

    def baseline(self, loop: int) -> Theory:
        if ("baseline", loop) not in self._theories:
            claims = (*self.puzzle.proved, *self.puzzle.unproved)
            standing = [claim for claim in claims if claim.loop == loop and claim not in self.broken_facts]
            self._theories["baseline", loop] = self.theory(loop, standing)
        return self._theories["baseline", loop]

    def anything(self, loop: int) -> Theory:
        """The theory with no claims, which implies only what is trivial."""
        if ("", loop) not in self._theories:
            scope = self.level.loop(loop).scope
            self._theories["", loop] = Theory(scope, (), arbitrary_states(scope))
        return self._theories["", loop]

    def latest(self, name: str, loop: int, claims: Sequence[Claim]) -> Theory:
        """The theory of claims that change as play goes on. It is kept under this name for as long as they do not."""
        theory = self._theories.get((name, loop))
        if theory is None or list(theory.claims) != list(dict.fromkeys(claims)):
            theory = self._theories[name, loop] = Theory(self.level.scopes[loop], claims)
        return theory

    def theory(self, loop: int, claims: Iterable[Claim]) -> Theory:
        return Theory(self.level.loop(loop).scope, claims, (each.state for each in self.puzzle.impostors[loop]))

    def _of_detector(self, name: str, loop: int, *, detectable: bool) -> Theory:
        """No impostor breaks a `detectable` claim, so for those it has states that the baseline may rule out."""
        key = f"{name}, {detectable=}", loop
        if key not in self._theories:
            facts = [fact.claim for fact in self.facts(loop) if name in (fact.detector, POOLED)]
            scope, forged = self.level.scopes[loop], self._shared.forgeries
            self._theories[key] = Theory(scope, facts, forged(loop)) if detectable else self.theory(loop, facts)
        return self._theories[key]

    def detected_by_alone(self, claim: Claim, deadline: Deadline) -> tuple[str, ...]:
        """For a claim that nothing known implies. A class sends one such in many wordings, which share an answer."""
        scope, impostors = self.level.scopes[claim.loop], self.puzzle.impostors[claim.loop]
        if hardness(claim.formula) > Hardness.EQUATION:
            return self.detected_by(claim, deadline)

        def implies(given: Claim, wanted: Claim) -> bool:
            return follows(scope, [given], wanted.formula, effort=LIGHT // 10, at_once=True).status == "holds"

        holds, some = checker(claim.formula, scope), impostors[:: len(impostors) // _TELLING_IMPOSTORS + 1]
        kind = claim.loop, frozenset(free_names(claim.formula)), tuple(holds(each.state) for each in some)
        known = self._shared.detections(frozenset(self.broken_facts))
        if (earlier := known.get(kind)) and implies(earlier[0], claim) and implies(claim, earlier[0]):
            return earlier[1]
        names = self.detected_by(claim, deadline)
        if deadline.left:
            known[kind] = claim, names
            if len(known) > _REMEMBERED:
                del known[next(iter(known))]
        return names

    def detected_by(
        self, claim: Claim, deadline: Deadline, uses: Sequence[Claim] = (), *, detectable: bool = False
    ) -> tuple[str, ...]:
        """Every detector whose facts imply the claim, or `pooled` where only several together do.

        `uses` are claims already known to imply it. Most moves have some, and the answers about those are kept.
        """

        # States that break the claim. One that meets a detector's facts often meets another's.
        breaking: list[State] = []
        stalled: set[str] = set()

        def implies(name: str) -> bool:
            theory = self._of_detector(name, claim.loop, detectable=detectable)
            statuses = {theory.has(each, deadline) for each in uses} if theory.claims else {"unknown"}
            if statuses and "fails" not in statuses:
                return statuses == {"holds"}
            if any(map(theory.meets, breaking)):
                return False
            # Only a proof names a detector. Where the search for such a state is likely to stall, it is not made.
            at_once = POOLED in stalled or (bool(uses) and not theory.is_linear)
            result = theory.implies(claim.formula, deadline, LIGHT // 5 if uses else LIGHT, at_once=at_once)
            stalled.update([name] if result.status == "unknown" else [])
            breaking.extend([] if result.model is None else [result.model])
            return result.status == "holds"

        # What the whole baseline does not imply, none of its detectors does.
        names = dict.fromkeys(
            each.detector for each in self.puzzle.facts if detectable or self.puzzle.weight(each.detector)
        )
        # A state that meets every detector's facts answers for all of them.
        together = () if uses else tuple(filter(implies, [POOLED]))
        return tuple(filter(implies, names)) or (tuple(filter(implies, [POOLED])) if uses else together)
