"""Checks invariants against a program's obligations. Only the solver's `unsat` makes anything hold."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import SupportsFloat

from scoring import budgets, progress
from scoring.assertions.evaluation import checker
from scoring.assertions.translation.logic import assumed, broken
from scoring.assertions.translation.terms import YES, Term, both, call, implies
from scoring.assertions.tree import Node, all_of, free_names, split
from scoring.budgets import HEAVY, LIGHT, NORMAL, Deadline
from scoring.graphs import reachable
from scoring.programs.form import Program, Store, expressions_of
from scoring.programs.proofs.claims import Claim, Exclusions, holds_on
from scoring.programs.proofs.failures import Failure, FailureReader
from scoring.programs.proofs.focusing import Focus
from scoring.programs.proofs.obligations import Arrival, Obligations
from scoring.programs.proofs.symbolic import Hazard, SymbolicState
from scoring.solver.entailment import Entailment, Hardness, Status, by_parts, entail, every, hardness
from scoring.solver.queries import Answer, narrowed, solve, start_afresh

# A counterexample with larger values than this is worth one more question.
_READABLE = 200
_REMEMBERED_FAILURES = 24

Check = Entailment[Claim, Failure]


@dataclass(frozen=True)
class LoopProof:
    entry: Check
    preserved: Check
    goal: Check


@dataclass(frozen=True)
class Proof:
    entry: Status
    preserved: Status
    goal: Status
    loops: Mapping[int, LoopProof]
    # The parts of the invariants that the goal's proof rests on. All of them, if it is not proved or there is no goal.
    needed: Mapping[int, Sequence[Node]]


class Prover:
    def __init__(self, program: Program, obligations: Obligations | None = None) -> None:
        self.program = program
        self.obligations = obligations or Obligations(program)
        has_logic = program.options.own or program.lemmas or any(each.definitions for each in program.scopes.values())
        self._focus = Focus(self.obligations) if has_logic else None
        self.exclusions = lru_cache(maxsize=256)(partial(Exclusions, program.scopes))
        self._assumed = lru_cache(maxsize=1_024)(self._assume)
        # The latest failures at each place. One that still fits saves the solver's dearest work, finding a model.
        self._failures: dict[Arrival | Hazard, deque[tuple[Failure, Exclusions]]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED_FAILURES)
        )

    def keeps(
        self,
        claim: Claim,
        hypotheses: Sequence[Claim],
        effort: int,
        deadline: Deadline,
        obligations: Sequence[str] = ("entry", "preserved"),
        *,
        for_people: bool = False,
        sparing: bool = False,
    ) -> Check:
        """Whether a claim holds on entry and is preserved, where it and the hypotheses held at every earlier head.

        `sparing`, here and in `gives_goal`, takes more queries to find a proof that uses few hypotheses.
        """
        # Its parts stand apart so that the easy ones can help without the hard ones.
        own = [Claim(claim.loop, part) for part in split(claim.formula)]
        given = list(dict.fromkeys([*own, *hypotheses]))

        def check(arrival: Arrival) -> Check:
            def check_part(part: Node) -> Check:
                if self._is_left_alone(part, arrival):
                    return Check("holds")
                if not for_people and (known := self._recall(arrival, part, given)):
                    return known
                goal = broken(part, arrival.columns)
                result = self._check(arrival.point, goal, given, arrival, part, effort, deadline, sparing=sparing)
                if for_people and result.model and _largest(result.model) > _READABLE:
                    small = both(goal, *self._small(arrival))
                    brief = deadline.within(budgets.READABLE_FAILURE)
                    smaller = self._check(arrival.point, small, given, arrival, part, LIGHT, brief)
                    return smaller if smaller.model else result
                return result

            return by_parts(claim.formula, check_part)

        result = every(check(each) for kind in obligations for each in self.arrivals(claim.loop, kind))
        return Entailment(result.status, tuple(each for each in result.uses if each not in own), result.model)

    def gives_goal(
        self,
        hypotheses: Sequence[Claim],
        effort: int,
        deadline: Deadline,
        loop: int | None = None,
        *,
        sparing: bool = False,
    ) -> Check:
        """Whether the hypotheses give the goal, or with `loop`, the parts of it that come after that loop's head."""
        return every(
            self._recall(hazard, None, hypotheses)
            or self._check(hazard.point, hazard.broken, hypotheses, hazard, None, effort, deadline, sparing=sparing)
            for hazard in self.hazards_after(loop)
        )

    def arrivals(self, loop: int, obligation: str) -> list[Arrival]:
        return [each for each in self.obligations.arrivals if (each.loop, each.obligation) == (loop, obligation)]

    def hazards_after(self, loop: int | None) -> list[Hazard]:
        """Those that come after this loop's head, or after no head. With no loop, all."""
        cuts = self.obligations.cuts
        return [
            each
            for each in self.obligations.hazards
            if loop is None or not each.point.passed or any(cuts[head].loop == loop for head in each.point.passed)
        ]

    def on_paths(
        self,
        place: Arrival | Hazard,
        within: Term,
        formula: Node | None,
        given: Sequence[Claim],
        effort: int,
        deadline: Deadline,
    ) -> Check:
        """Whether the formula holds on arrival, or else this part of the goal does, on the paths that meet a condition.

        A failure of the goal has the `values` that its instruction reads.
        """
        point = place.point.turning(within)
        if isinstance(place, Hazard):
            instruction = self.program.code[place.position]
            watched = free_names(all_of(expressions_of(instruction)))
            watched |= {instruction.target} if isinstance(instruction, Store) else set()
            return self._check(point, place.broken, given, place, None, effort, deadline, watched)
        assert formula is not None
        return by_parts(
            formula,
            lambda part: (
                Check("holds")
                if self._is_left_alone(part, place)
                else self._check(point, broken(part, place.columns), given, place, part, effort, deadline)
            ),
        )

    def excludes(
        self, arrival: Arrival, unwanted: Term, hypotheses: Sequence[Claim], effort: int, deadline: Deadline
    ) -> Check:
        """Whether the hypotheses rule out arriving in this way with `unwanted` true."""
        return self._check(arrival.point, unwanted, hypotheses, arrival, None, effort, deadline)

    def prove(self, invariants: Mapping[int, Sequence[Node]], seconds: SupportsFloat = budgets.PROOF) -> Proof:
        """Check exactly these invariants, together."""
        deadline = Deadline(seconds)
        parts = (Claim(loop, part) for loop, nodes in invariants.items() for node in nodes for part in split(node))
        claims = list(dict.fromkeys(parts))
        uses: dict[Claim, list[Claim]] = {claim: [] for claim in claims}

        def keeps(claim: Claim, obligation: str) -> Check:
            progress.report(f"loop {claim.loop}, invariant {claims.index(claim) + 1} of {len(claims)}: {obligation}")
            result = patiently(
                lambda effort: self.keeps(claim, claims, effort, deadline, [obligation], for_people=True)
            )
            uses[claim] += result.uses
            return result

        loops = {
            loop: LoopProof(
                entry=every(keeps(claim, "entry") for claim in claims if claim.loop == loop),
                preserved=every(keeps(claim, "preserved") for claim in claims if claim.loop == loop),
                goal=patiently(lambda effort, loop=loop: self.gives_goal(claims, effort, deadline, loop)),  # type: ignore[misc]
            )
            for loop in self.program.scopes
        }
        entry = every(each.entry for each in loops.values())
        preserved = every(each.preserved for each in loops.values())
        goal = every(each.goal for each in loops.values()) if loops else self.gives_goal([], HEAVY, deadline)
        needed: Iterable[Claim] = claims
        if self.obligations.hazards and entry.status == preserved.status == goal.status == "holds":
            needed = reachable(goal.uses, lambda claim: uses.get(claim, ()))
        by_loop = {loop: [each.formula for each in claims if each.loop == loop and each in needed] for loop in loops}
        return Proof(entry.status, preserved.status, goal.status, loops, by_loop)

    def _is_left_alone(self, formula: Node, arrival: Arrival) -> bool:
        """Whether a pass comes back with the very values that the formula held of."""
        before = self.obligations.cuts[arrival.head].columns
        same = (arrival.columns[name] is before[name] for name in free_names(formula))
        return arrival.obligation == "preserved" and all(same)

    def _recall(self, place: Arrival | Hazard, formula: Node | None, hypotheses: Sequence[Claim]) -> Check | None:
        """An earlier failure at this place that meets the hypotheses, and breaks the formula or else the goal."""
        given = set(hypotheses)
        for failure, exclusions in self._failures[place]:
            if (formula is None or self._breaks(failure, place, formula)) and exclusions.meets_all(given):
                return Check("fails", model=failure)
        return None

    def _meets(self, failure: Failure, claim: Claim) -> bool | None:
        return holds_on(failure.states, claim, self.program.scopes)

    def _breaks(self, failure: Failure, place: Arrival | Hazard, formula: Node | None) -> bool:
        """Whether evaluation confirms that the failure ends in a state where the formula does not hold."""
        if isinstance(place, Hazard) or formula is None or failure.after is None:
            return False
        return checker(formula, self.program.scopes[place.loop])(failure.after) is False

    def _small(self, arrival: Arrival) -> Iterator[Term]:
        before = [value for head in arrival.point.passed for value in self.obligations.cuts[head].columns.values()]
        for each in (*before, *arrival.columns.values()):
            if isinstance(each.value, Term) and each.value.number is None:
                yield both(call("<=", -_READABLE, each.value), call("<=", each.value, _READABLE))

    def _assume(self, head: int, formula: Node) -> Term:
        return assumed(formula, self.obligations.cuts[head].columns)

    def _check(
        self,
        point: SymbolicState,
        goal: Term,
        hypotheses: Sequence[Claim],
        place: Arrival | Hazard,
        formula: Node | None,
        effort: int,
        deadline: Deadline,
        watched: Iterable[str] = (),
        *,
        sparing: bool = False,
    ) -> Check:
        cuts = {head: self.obligations.cuts[head] for head in sorted(point.passed)}
        reader = FailureReader(self.obligations, point, place, watched)
        exact: list[Failure] = []

        def term(claim: Claim) -> Term:
            # A head that only some paths pass says nothing about the others.
            return both(
                *(
                    implies(YES if head in point.surely_passed else cut.reached, self._assumed(head, claim.formula))
                    for head, cut in cuts.items()
                    if cut.loop == claim.loop
                )
            )

        def ask(chosen: Sequence[Claim]) -> Answer[Failure]:
            answer = solve(
                [*point.path, goal],
                [term(claim) for claim in chosen],
                effort=effort,
                read=reader.read,
                wanted=reader.wanted,
                lengths=reader.lengths,
            )
            if answer.model is not None and answer.exact:
                exact.append(answer.model)
            elif answer.model is not None and not self._breaks(answer.model, place, formula):
                return Answer("unknown")
            return answer

        loops = {cut.loop for cut in cuts.values()}
        relevant = [claim for claim in hypotheses if claim.loop in loops]
        is_quantified = formula is not None and hardness(formula) == Hardness.QUANTIFIED
        if is_quantified and deadline.left and (quick := _glance([*point.path, goal], relevant, term)):
            return quick
        if self._focus and deadline.left:
            uses = self._focus.proves(place, formula, relevant, effort, deadline)
            if uses is not None:
                return Check("holds", uses)
        result = entail(relevant, ask, self._meets, effort, deadline)
        if result.model is not None and result.model in exact:
            self._failures[place].appendleft((result.model, self.exclusions(result.model.states)))
        if sparing and len(result.uses) > 1 and deadline.left:
            places = narrowed([*point.path, goal], [term(claim) for claim in result.uses], effort)
            return Check("holds", tuple(result.uses[place] for place in places))
        return result


def _glance(terms: Sequence[Term], hypotheses: Sequence[Claim], term: Callable[[Claim], Term]) -> Check | None:
    """A proof from all the linear hypotheses at once, quantified ones too, if it takes next to no effort.

    Finding the same ones through counterexamples means reading arrays from a model for each.
    """
    if any(each.nonlinear for each in terms):
        return None
    easy = {each: term(each) for each in hypotheses if hardness(each.formula) <= Hardness.QUANTIFIED}
    chosen = [each for each in easy if not easy[each].nonlinear]
    answer: Answer[None] = solve(terms, [easy[each] for each in chosen], effort=budgets.GLANCE)
    return Check("holds", tuple(chosen[place] for place in answer.core)) if answer.status == "unsat" else None


def _largest(failure: Failure) -> int:
    states = [failure.after or (), *(state for _, state in failure.states)]
    return max((abs(value) for state in states for value in state if isinstance(value, int)), default=0)


def patiently(check: Callable[[int], Check]) -> Check:
    """A check that stalls gets more effort, and a new Z3, since what it was asked before can be what stalls it."""
    if (result := check(NORMAL)).status != "unknown":
        return result
    start_afresh()
    return check(HEAVY)
