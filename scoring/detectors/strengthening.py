"""Works from guesses towards a proof of the goal, adding whatever excludes the counterexamples to induction."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, islice

from scoring.assertions.scope import State
from scoring.budgets import LIGHT, STRENGTHENING, Deadline
from scoring.detectors.landmarks import Landmarks
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.separators import Separators
from scoring.detectors.sieve import Sieve
from scoring.programs.form import Program
from scoring.programs.proofs.claims import Claim, holds_on
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.solver.entailment import Hardness, hardness
from scoring.solver.queries import start_afresh

_ROUNDS, _FAILURES_A_ROUND, _GUESSES_A_STATE = 6, 4, 4
_MOST_STALLS = 2
# A proof that rests on more of the other machines' facts than this is left to all of them pooled.
_MOST_BORROWED = 8


def frame_of(loops: Iterable[tuple[Landmarks, Sieve]]) -> list[Finding]:
    """The plain facts that let a machine's own findings prove the goal alone."""
    return [
        Finding(marks.loop.number, each, needs_proof=True)
        for marks, sieve in loops
        for each in filter(sieve.holds, marks.frame())
    ]


class Strengthening:
    def __init__(self, scene: Scene, program: Program) -> None:
        self._scene, self._scopes, self._houdini = scene, program.scopes, Houdini(Prover(program))
        self._borrowed = list(dict.fromkeys(Claim(each.loop, each.formula) for each in scene.proved))
        self._loops: dict[int, tuple[Landmarks, Sieve]] = {}
        self._separators: dict[int, Separators] = {}
        self._reserve: Sequence[Claim] = ()

    def is_needed(self) -> bool:
        """Whether the goal is still open after the earlier machines."""
        if self._scene.level.refutation:
            return False
        return self._houdini.prover.gives_goal(self._borrowed, LIGHT, self._scene.deadline).status != "holds"

    def proof(
        self, loops: Iterable[tuple[Landmarks, Sieve]], guesses: Iterable[Finding], reserve: Iterable[Finding] = ()
    ) -> list[Finding]:
        """What a proof of the goal takes, or nothing. The `reserve` is drawn on as counterexamples call for it."""
        self._loops = {marks.loop.number: (marks, sieve) for marks, sieve in loops}
        self._reserve = [Claim(each.loop, each.formula) for each in reserve]
        deadline, houdini = self._scene.deadline.within(STRENGTHENING), self._houdini
        hopeful = [Claim(each.loop, each.formula) for each in guesses]
        given = frozenset([*hopeful, *self._borrowed])
        proved, tried, stalls = list(self._borrowed), set(given), 0
        for _ in range(_ROUNDS):
            survivors = houdini.largest(hopeful, proved, lambda _: LIGHT, deadline)
            proved += survivors.proved
            goal = houdini.prover.gives_goal(proved, LIGHT, deadline)
            if goal.status == "unknown":
                # The other machines' hard facts can keep the solver from finding a counterexample.
                plain = [
                    each for each in proved if each not in self._borrowed or hardness(each.formula) == Hardness.LINEAR
                ]
                if plain != proved:
                    proved, goal = plain, houdini.prover.gives_goal(plain, LIGHT, deadline)
            if goal.status == "holds":
                return self._findings(list(dict.fromkeys(proved)), given, deadline)
            stalled = [claim for claim, failure in survivors.dropped.items() if failure is None]
            stalls += len(stalled)
            # A claim that fails before any head is passed is false, whatever is added.
            failed = {claim: failure for claim, failure in survivors.dropped.items() if failure and failure.states}
            if goal.model is None or stalls > _MOST_STALLS or not deadline.left:
                break
            # More guesses would only stall the solver again. Preparing the level tries harder on those that stalled it.
            if any(holds_on(goal.model.states, claim, self._scopes) is False for claim in stalled):
                break
            new = list(self._against(goal.model, failed, tried))
            if not new:
                break
            hopeful = [*failed, *new]
        if not deadline.left:
            # Where the time ran out varies from run to run, and must not show in Z3's later answers.
            start_afresh()
        return []

    def _findings(self, proved: Sequence[Claim], given: Set[Claim], deadline: Deadline) -> list[Finding]:
        """The claims that the proof needs, once each that was added to the given ones has been tried without."""
        needed = self._houdini.support(proved, LIGHT, deadline) or set(proved)
        for claim in reversed(proved):
            if claim in needed and claim not in given:
                rest = [each for each in proved if each != claim and each in needed]
                needed = self._houdini.support(rest, LIGHT, deadline) or needed
        if len(needed.intersection(self._borrowed)) > _MOST_BORROWED:
            needed = needed.difference(self._borrowed)
        return [Finding(each.loop, each.formula) for each in proved if each in needed]

    def _against(self, goal: Failure, failed: dict[Claim, Failure], tried: set[Claim]) -> Iterator[Claim]:
        """New guesses that exclude the goal's counterexample, those of the guesses that exclude it, and so on."""
        failures = [goal]
        for failure in islice(failures, _FAILURES_A_ROUND):
            for claim, its_failure in failed.items():
                if its_failure not in failures and holds_on(failure.states, claim, self._scopes) is False:
                    failures.append(its_failure)
            for loop, state in failure.states[-2:]:
                for claim in self._excluding(loop, state, tried) if loop in self._loops else ():
                    tried.add(claim)
                    yield claim

    def _excluding(self, loop: int, state: State, tried: set[Claim]) -> Iterator[Claim]:
        marks, sieve = self._loops[loop]
        if loop not in self._separators:
            self._separators[loop] = Separators(marks, sieve)

        def first(claims: Iterable[Claim], count: int) -> Iterator[Claim]:
            return islice((each for each in claims if each not in tried and sieve.holds(each.formula)), count)

        reserved = (each for each in self._reserve if holds_on(((loop, state),), each, self._scopes) is False)
        made = (Claim(loop, each) for each in self._separators[loop].excluding(state))
        return chain(first(reserved, _GUESSES_A_STATE // 2), first(made, _GUESSES_A_STATE))
