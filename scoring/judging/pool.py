"""A level's pool: the claims that are proved, and those that wait for help.

For example, `cube == i*i*i` cannot be proved while nothing is known of `gap`. The solver shows a made-up state, with a
wrong `gap`, from which one pass breaks it. That state is the claim's *blocker*. It has no proof until another claim
excludes the blocker, so the claim waits, and the solver is asked again only when such a claim arrives.

A claim waits for as long as it is not proved, and is either an unbroken fact or the claim of an entry. An *entry* is a
move that has a place in the pool. A *helper* is an entry that can earn nothing, and is kept only to help other proofs.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from scoring import budgets
from scoring.assertions.tree import walk
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.graphs import reachable
from scoring.judging.entries import Entry, key
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.limits import LIMITS
from scoring.programs.proofs.claims import Blocker, Claim, Exclusions
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.stamps import Stamp
from scoring.solver.entailment import Hardness, hardness

# A loop keeps only the latest helpers, since every player can add some. Dropping one changes no verdict.
_MOST_HELPERS = 30


@dataclass(frozen=True)
class Proved:
    # The id of the move whose arrival proved it, or 0 for a fact.
    at: int
    stamp: Stamp


@dataclass
class Waiting:
    # None for a claim that has not been tried, and is tried at the next chance.
    blocker: Blocker | None
    # The keys of helpers with which the solver stalled, and which so give no reason to try again.
    stalled_with: set[str] = field(default_factory=set)
    # Whether the solver has stalled on it, which sends it to the back of the queue.
    stalled: bool = False
    exclusions: Exclusions | None = None


class ClaimPool:
    """Holds `entries`, `proved` and `waiting`. Other classes read those, and change them only through this one."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.houdini, self._facts, self._today = puzzle.houdini, set(puzzle.unproved), puzzle.todays_stamp
        self._entries: dict[int, Entry] = {}
        self._proved = dict.fromkeys(puzzle.proved, Proved(0, puzzle.stamp))
        self._waiting = {claim: Waiting(blocker) for claim, blocker in puzzle.unproved.items() if blocker is not None}
        self.entries: Mapping[int, Entry] = self._entries
        self.proved: Mapping[Claim, Proved] = self._proved
        self.waiting: Mapping[Claim, Waiting] = self._waiting

    def restore(self, entries: Iterable[Entry], waiting: Mapping[Claim, Waiting]) -> None:
        self._entries.update((entry.move.id, entry) for entry in entries)
        self._waiting.clear()
        self._waiting.update(waiting)

    def in_order(self) -> list[Entry]:
        return [entry for _, entry in sorted(self._entries.items())]

    def enter(self, entry: Entry) -> None:
        self._entries[entry.move.id] = entry
        if entry.standing == "accepted":
            self._waiting.pop(entry.claim, None)

    def admit(self, entry: Entry, blocker: Blocker | None, *, stalled: bool) -> list[Entry]:
        """Let an entry wait for its proof. Gives the older ones that must leave to make room for it."""
        self.enter(entry)
        if entry.claim in self._proved:
            return []
        if self.houdini:
            self._waiting[entry.claim] = Waiting(blocker, stalled=stalled)
        kind = (entry.standing, entry.claim.loop)
        alike = [each for each in self.in_order() if (each.standing, each.claim.loop) == kind]
        crowded = [each for each in alike if each.move.player == entry.move.player][: -LIMITS.waiting_per_player]
        return crowded or (alike[:-_MOST_HELPERS] if entry.standing == "helper" else [])

    def remove(self, move: int) -> Entry:
        entry = self._entries.pop(move)
        if entry.claim not in self._facts and all(each.claim != entry.claim for each in self._entries.values()):
            self._waiting.pop(entry.claim, None)
        return entry

    def drop_facts(self, fallen: Iterable[Claim]) -> None:
        for claim in fallen:
            self._facts.discard(claim)
            self._waiting.pop(claim, None)

    def mark_proved(self, claims: Iterable[Claim], now: int, stamp: Stamp | None = None) -> None:
        """Record that move `now` got these claims proved. Give a `stamp` where an earlier prover made the proof."""
        for claim in claims:
            self._proved.setdefault(claim, Proved(now, stamp or self._today))
            self._waiting.pop(claim, None)

    def confirm(self, claims: Iterable[Claim]) -> None:
        """Record that today's prover has repeated these proofs."""
        for claim in filter(self._proved.__contains__, claims):
            self._proved[claim] = Proved(self._proved[claim].at, self._today)

    def withdraw(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._proved.pop(claim, None)

    def prized(self) -> set[Claim]:
        """The claims that may yet earn points."""
        return {each.claim for each in self._entries.values() if each.may_earn}

    def retry(self, newcomer: Claim, now: int, deadline: Deadline) -> dict[Claim, Failure]:
        """Try to prove the waiting claims whose blockers are now excluded. Gives those that failed, with the reason.

        Claims may need each other, so they are tried in batches: the smallest claim alone, then the two smallest, then
        four, and so on. That way a heap of junk cannot use up the time of a simple claim. Facts and helpers get less
        of the solver than the claims that may yet earn points.
        """
        prized = self.prized()
        stalling = {claim for claim, waiting in self.waiting.items() if waiting.stalled and claim != newcomer}
        waiting_now = set(self.waiting)
        wanted = prized.union(*(self._helpers(claim, waiting_now) for claim in prized & waiting_now))

        def effort(claim: Claim) -> int:
            # Facts like `x % y == 0` prove at once or not at all.
            if claim not in prized and hardness(claim.formula) == Hardness.OTHER:
                return LIGHT // 2
            # Crowds send endless variations of the facts. One is worth more only if a prized claim is waiting for it.
            if claim not in wanted and claim not in self._facts:
                return LIGHT // 2
            return LIGHT if claim in stalling else NORMAL

        failed = self._try_newcomer(newcomer, effort(newcomer), now, deadline) if newcomer in self.waiting else {}
        hopeful = sorted(self._hopeful(self.waiting), key=lambda each: (self.waiting[each].stalled, each.formula.size))
        tried: list[Claim] = []
        futile: set[Claim] = set()
        for count in range(len(hopeful).bit_length() + 1) if hopeful else ():
            futile |= self._futile(tried)
            batch = self._hopeful(each for each in hopeful[: 1 << count] if each in self.waiting and each not in futile)
            alone_again = len(batch) == 1 and self.waiting[batch[0]].stalled and self.waiting[batch[0]].blocker is None
            if batch and batch != tried and not alone_again and deadline.left:
                failed |= self._try(batch, effort, now, deadline)
                tried = batch
        for claim in [each for each, waiting in self.waiting.items() if waiting.blocker is None]:
            del self._waiting[claim]
        return {claim: failure for claim, failure in failed.items() if claim in self.waiting}

    def _futile(self, tried: Collection[Claim]) -> set[Claim]:
        """The helpers that spell out a fact, or a claim just tried, on which the solver stalled.

        One that has not had its first try is not among them, nor one that a prized claim may need, even through others.
        """
        waiting = set(self.waiting)
        stalled = {each.formula for each in waiting.intersection([*self._facts, *tried]) if self.waiting[each].stalled}
        others = (each for each in waiting - self._facts if stalled and self.waiting[each].blocker is not None)
        found = {each for each in others if not stalled.isdisjoint(walk(each.formula))}
        return found and found - reachable(self.prized() & waiting, lambda claim: self._helpers(claim, waiting))

    def _try_newcomer(self, claim: Claim, effort: int, now: int, deadline: Deadline) -> dict[Claim, Failure]:
        """Try a new claim once, with every hopeful claim assumed.

        Most new claims fail even so. The claims that were counting on this one then need not be tried at all.
        """
        assert self.houdini is not None
        hopeful, waiting = self._hopeful(self.waiting), self.waiting[claim]
        if claim not in hopeful or len(hopeful) == 1 or waiting.stalled:
            return {}
        company = dict.fromkeys([*self.proved, *hopeful])
        result = self.houdini.check(claim, company, min(LIGHT, effort), deadline.within(budgets.NEWCOMER))
        if result.model is not None:
            self._waiting[claim] = Waiting(result.model.states)
            return {claim: result.model}
        if result.status == "unknown" and waiting.blocker is None:
            # A helper that stalls in company stays only if it proves alone.
            del self._waiting[claim]
            if self.houdini.check(claim, dict.fromkeys([*self.proved, claim]), effort, deadline).status == "holds":
                self.mark_proved([claim], now)
        return {}

    def _try(
        self, batch: Sequence[Claim], effort: Callable[[Claim], int], now: int, deadline: Deadline
    ) -> dict[Claim, Failure]:
        """Prove as much of a batch as is inductive together. Each claim that fails gets a new blocker."""
        assert self.houdini is not None
        company = {*self.proved, *batch}
        helpers = {claim: self._helpers(claim, company) for claim in batch}
        survivors = self.houdini.largest(batch, list(self.proved), effort, deadline, self._hopeless)
        self.mark_proved(survivors.proved, now)
        for claim, failure in survivors.dropped.items():
            if failure is not None:
                self._waiting[claim] = Waiting(failure.states, stalled=self.waiting[claim].stalled)
            elif deadline.left:
                # With no time left the solver was never asked, and the claim keeps its chance.
                self.waiting[claim].stalled = True
                self.waiting[claim].stalled_with.update(map(key, helpers[claim]))
        return {claim: failure for claim, failure in survivors.dropped.items() if failure}

    def _hopeful(self, claims: Iterable[Claim]) -> list[Claim]:
        """The claims that have a chance: each one's blocker is excluded by a proved claim, or by another of them."""
        hopeful = list(claims)
        company = {*self.proved, *hopeful}
        helpers = {each: self._helpers(each, company) for each in hopeful if self.waiting[each].blocker is not None}
        while lost := [each for each, needed in helpers.items() if needed.isdisjoint(company)]:
            company.difference_update(lost)
            for each in lost:
                del helpers[each]
        return [each for each in hopeful if each in company]

    def _hopeless(self, claims: Collection[Claim]) -> set[Claim]:
        return set(claims).difference(self._hopeful(claims))

    def _helpers(self, claim: Claim, company: Set[Claim]) -> set[Claim]:
        """Those of `company` that exclude this claim's blocker, leaving out any that the solver has stalled with."""
        assert self.houdini is not None
        waiting = self.waiting[claim]
        waiting.exclusions = waiting.exclusions or self.houdini.prover.exclusions(waiting.blocker or ())
        found = waiting.exclusions.among(company)
        return {each for each in found if key(each) not in waiting.stalled_with} if waiting.stalled_with else found
