"""The verdicts that need no proof: trivial, detectable and duplicate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scoring.assertions.evaluation import checker
from scoring.budget import Deadline
from scoring.entailment import Hardness, hardness
from scoring.judging import reasons
from scoring.judging.awards import Earnings
from scoring.judging.implication import fewest
from scoring.judging.moves import Judgement, Move, Verdict
from scoring.judging.pool import Pool, key, text
from scoring.judging.theory import Theory
from scoring.programs.prover import Claim
from scoring.solver import LIGHT


@dataclass(frozen=True)
class Entry:
    """A move that has a place in the pool.

    A `helper` has its verdict already, and is there only because it may help a proof. An `accepted` one has an
    admin's word for it, and never enters a proof.
    """

    move: Move
    claim: Claim
    standing: Literal["waiting", "helper", "proved", "accepted"]
    judgement: Judgement


def waiting_key(move: int) -> str:
    return f"move-{move}"


class Screen:
    def __init__(self, pool: Pool, earnings: Earnings, entries: Mapping[int, Entry]) -> None:
        self.pool, self.earnings, self.entries, self.evidence = pool, earnings, entries, earnings.evidence
        self._theories: dict[tuple[str, int], Theory] = {}

    def judge(self, move: Move, claim: Claim, deadline: Deadline) -> Judgement:
        """One of this module's verdicts; else `novel` if a state shows that it is new, and `undecided` if none does."""
        if self.evidence.anything(claim.loop).implies(claim.formula, deadline).status == "holds":
            return Judgement(move.id, "trivial", reasons.TRIVIAL, proved=True)
        baseline = self.evidence.baseline(claim.loop)
        result = baseline.implies(claim.formula, deadline)
        if result.status == "holds":
            return self._following(move, claim, "detectable", result.uses, deadline)
        known = self._theory("known", claim.loop, [*baseline.claims, *self._established(move)])
        if len(known.claims) > len(baseline.claims):
            result = known.implies(claim.formula, deadline)
        # A pasted list of cases can imply the real invariant. It earned nothing, and must not use the real one up.
        would_earn = self.earnings.claimable(claim, deadline)
        if result.status == "holds" and not would_earn:
            return self._following(move, claim, "duplicate", result.uses, deadline)
        detected_by = self.evidence.detected_by(claim, deadline.within(3))
        if twin := self._twin(move, claim, known, would_earn, deadline):
            return Judgement(move.id, "duplicate", reasons.WAITING_TWIN, detected_by, rests_on=twin)
        if result.status == "fails" or would_earn:
            return Judgement(move.id, "novel", "", detected_by)
        return Judgement(move.id, "undecided", reasons.UNDECIDED, detected_by)

    def _established(self, move: Move) -> list[Claim]:
        """What was proved, or on a table accepted, among the moves before this one."""
        counts = "proved" if self.evidence.level.program else "accepted"
        earlier = (each for each in self.entries.values() if each.move.id < move.id and each.claim.loop == move.loop)
        return [each.claim for each in earlier if each.standing == counts]

    def _theory(self, name: str, loop: int, claims: Sequence[Claim]) -> Theory:
        theory = self._theories.get((name, loop))
        if theory is None or list(theory.claims) != list(dict.fromkeys(claims)):
            theory = self._theories[name, loop] = self.evidence.theory(loop, claims)
        return theory

    def _following(
        self, move: Move, claim: Claim, verdict: Verdict, uses: Sequence[Claim], deadline: Deadline
    ) -> Judgement:
        if len(uses) > 1 and any(hardness(each.formula) != Hardness.LINEAR for each in (claim, *uses)):
            uses = fewest(self.evidence.level.loop(claim.loop).scope, uses, claim.formula, deadline.within(1))
        texts = tuple(map(text, uses))
        reason = reasons.detectable(texts) if verdict == "detectable" else reasons.duplicate(texts)
        detected_by = self.evidence.detected_by(claim, deadline.within(3), uses)
        judgement = Judgement(move.id, verdict, reason, detected_by, follows_from=texts, rests_on=self._unproved(uses))
        if not judgement.rests_on or not self.evidence.level.program:
            return replace(judgement, proved=bool(self.evidence.level.program))
        proved = self._theory("proved", claim.loop, [each for each in self.pool.proved if each.loop == claim.loop])
        return replace(judgement, proved=proved.implies(claim.formula, deadline, LIGHT).status == "holds")

    def _unproved(self, claims: Iterable[Claim]) -> tuple[str, ...]:
        """Keys for the claims that could yet fall: facts that a run may break, and acceptances."""
        facts = self.evidence.puzzle.unproved if self.evidence.level.program else {}
        accepted = {each.claim: each.move.id for each in self.entries.values() if each.standing == "accepted"}
        keys = [key(claim) for claim in claims if claim in facts and claim not in self.pool.proved]
        return (*keys, *(waiting_key(accepted[claim]) for claim in claims if claim in accepted))

    def _twin(
        self, move: Move, claim: Claim, known: Theory, would_earn: set[int], deadline: Deadline
    ) -> tuple[str, ...]:
        """If an earlier waiting assertion says the same and would earn as much, the keys that this rests on."""
        scope, impostors = known.scope, self.evidence.puzzle.impostors[claim.loop]
        holds = checker(claim.formula, scope)
        for entry in self.entries.values():
            if (
                entry.standing not in ("waiting", "accepted")
                or entry.move.id >= move.id
                or entry.claim.loop != claim.loop
            ):
                continue
            if entry.claim == claim:
                return (waiting_key(entry.move.id),)
            other = checker(entry.claim.formula, scope)
            differing = (each.state for each in impostors if deadline.left and holds(each.state) != other(each.state))
            if any(map(known.meets, differing)) or not would_earn <= self.earnings.claimable(entry.claim, deadline):
                continue
            uses: list[Claim] = []
            for given, wanted in ((entry.claim, claim), (claim, entry.claim)):
                result = Theory(scope, [given, *known.claims]).implies(wanted.formula, deadline.within(2), LIGHT)
                if result.status != "holds":
                    break
                uses += result.uses
            else:
                return tuple(dict.fromkeys((waiting_key(entry.move.id), *self._unproved(uses))))
        return ()
