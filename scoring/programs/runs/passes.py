"""Looks for a real pass that breaks a claim about termination, and for a real run that gets to a set of states."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import FALSE, all_of, make, var
from scoring.budgets import Deadline
from scoring.level import Inputs, Row
from scoring.programs.form import Allocate, Call, Choose, Head, Program, Script
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.termination.claims import TerminationClaim, fall_checker
from scoring.programs.proofs.unrolling import inputs_breaking, inputs_not_lowering
from scoring.programs.runs.sampling import LONGEST_RUN
from scoring.programs.runs.search import Search

# How many states of one search the solver is asked about.
_MOST_QUESTIONS = 12
# A replay allows so many steps for each pass of the loop, since other loops take steps too.
_STEPS_A_PASS = 2_000


@dataclass(frozen=True)
class RealPass:
    before: Row
    # None where it does not come back to the head.
    after: State | None
    inputs: Inputs


class Replay(NamedTuple):
    """A known run, and the pass of it that is in doubt."""

    script: Script
    iteration: int


def takes_inputs(program: Program, loop: int) -> bool:
    code = program.code
    bodies = (code[at : each.end] for at, each in enumerate(code) if isinstance(each, Head) and each.loop == loop)
    return any(
        isinstance(x, Choose | Call) or (isinstance(x, Allocate) and not x.zeroed) for body in bodies for x in body
    )


def never_met(claim: TerminationClaim) -> Claim:
    """The invariant that a state breaks just if it meets the claim's condition."""
    return Claim(claim.loop, make("!", make("&&", make("defined", claim.condition), claim.condition)))


class _Follower:
    """Watches one loop or entry through a run, and stops the run at a pass or a call that `is_wrong`."""

    def __init__(self, is_wrong: Callable[[State, State | None], bool], *, is_entry: bool) -> None:
        self._is_wrong, self._is_entry = is_wrong, is_entry
        # The latest visit at each depth of calls, since a recursion has a loop in progress in several.
        self._visits: dict[int, Row] = {}
        self.latest: Row | None = None
        self.after: State | None = None

    def __call__(self, state: State, iteration: int, calls: int) -> bool:
        # A visit with no pass before it is a new entry, so the loop was left at the latest one.
        self.after = state if iteration else None
        before = self._visits.get(iteration - 1 if self._is_entry else calls)
        if before is not None and self._is_wrong(before.state, self.after):
            self.latest = before
            return False
        self.latest = self._visits[iteration if self._is_entry else calls] = Row(state, 0, iteration)
        return True


def _wrong_pass(
    search: Search,
    claim: TerminationClaim,
    is_wrong: Callable[[State, State | None], bool],
    replays: Sequence[Replay],
    suspects: Sequence[Script],
    suggested: Iterator[Script | None],
    deadline: Deadline,
) -> RealPass | None:
    followers: list[_Follower] = []

    def follow() -> dict[int, _Follower]:
        is_entry = search.program.scopes[claim.loop].point == "entry"
        followers[:] = [_Follower(lambda *ends: bool(deadline.left) and is_wrong(*ends), is_entry=is_entry)]
        return {claim.loop: followers[0]}

    replayed = (
        search.interpreter.run(script, steps=min(LONGEST_RUN, _STEPS_A_PASS * (passes + 1)), keep=0, follow=follow())
        for script, passes in replays
        if deadline.left
    )
    for run in chain(replayed, search.runs(all_of(claim.parts), suspects, suggested, deadline, follow=follow)):
        latest, after = followers[0].latest, followers[0].after
        if latest is not None and run.caught:
            return RealPass(latest, after, run.inputs)
        if latest is not None and run.ending != "limit" and is_wrong(latest.state, None):
            return RealPass(latest, None, run.inputs)
    return None


def pass_not_lowering(
    search: Search, claim: TerminationClaim, replays: Sequence[Replay], suspects: Sequence[Script], deadline: Deadline
) -> RealPass | None:
    program = search.program
    falls = fall_checker(claim.parts, program.scopes[claim.loop])
    suggested = (inputs_not_lowering(program, claim, passes) for passes in (1, 5))

    def is_wrong(before: State, after: State | None) -> bool:
        return after is not None and falls(before, after) is False

    return _wrong_pass(search, claim, is_wrong, replays, suspects, suggested, deadline)


def pass_leaving(
    search: Search,
    claim: TerminationClaim,
    must_leave: Callable[[State], bool],
    replays: Sequence[Replay],
    doubted: State | None,
    deadline: Deadline,
) -> RealPass | None:
    """A pass that leaves the set. Where the loop takes inputs, `must_leave` has to say that any others would too.

    `doubted` is a state of the solver's, which may be a real one.
    """
    program, asked = search.program, set[State]()
    scope, has_choice = program.scopes[claim.loop], takes_inputs(program, claim.loop)
    values = zip(scope.columns, doubted or (), strict=False)
    pins = [make("==", var(each.name), value) for each, value in values if type(value) is int and not each.earlier]
    inside, is_doubted = checker(claim.condition, scope), checker(all_of(pins or [FALSE]), scope)
    avoided = [make("!", all_of([claim.condition, *pins])), never_met(claim).formula]
    suggested = (inputs_breaking(program, claim.loop, each, passes) for each in avoided for passes in (1, 5))

    def is_wrong(before: State, after: State | None) -> bool:
        if (after is not None and inside(after) is not False) or not inside(before):
            return False
        if has_choice and before not in asked and (len(asked) < _MOST_QUESTIONS or is_doubted(before)):
            asked.add(before)
            return must_leave(before)
        return not has_choice

    return _wrong_pass(search, claim, is_wrong, replays, (), suggested, deadline)
