"""The verdicts that need no proof: trivial, detectable and duplicate."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from scoring import budgets
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.judging import reasons
from scoring.judging.entries import key, text, waiting_key
from scoring.judging.evidence import Sighting
from scoring.judging.implication import fewest
from scoring.judging.moves import Judgement, Move, Verdict
from scoring.judging.points.earnings import Earnings
from scoring.judging.pool import ClaimPool
from scoring.judging.theory import Theory
from scoring.programs.proofs.claims import Claim
from scoring.solver.entailment import Hardness, hardness

_FIRST_ROWS, _FEW = 256, 3


class Screen:
    def __init__(self, pool: ClaimPool, earnings: Earnings) -> None:
        self.pool, self.earnings, self.entries, self.evidence = pool, earnings, pool.entries, earnings.evidence

    def judge(self, move: Move, claim: Claim) -> Judgement | Sighting:
        """One of this module's verdicts, or a row that breaks the claim.

        Failing those, it is `novel` if a state shows that it is new, and `undecided` if none does.
        """
        deadline = Deadline(budgets.KNOWN_TO_MACHINES)
        # What the facts imply holds on every row that they were tried on, so most assertions need not meet them all.
        first_rows = _FIRST_ROWS if self.evidence.level.program else None
        if sighting := self.evidence.breaking(claim, deadline, first_rows):
            return sighting
        if (
            self.evidence.anything(claim.loop).implies(claim.formula, deadline.within(budgets.TRIVIAL)).status
            == "holds"
        ):
            return Judgement(move.id, "trivial", reasons.TRIVIAL, proved=True)
        baseline, established = self.evidence.baseline(claim.loop), self._established(move)
        known = self.evidence.latest("what is known", claim.loop, [*baseline.claims, *established])
        repeats = known.plainly(claim.formula) if established else ()
        # Whether a repeat is also detectable changes nobody's points, and can take seconds to rule out.
        at_once = bool(repeats) and hardness(claim.formula) == Hardness.QUANTIFIED
        result = baseline.implies(
            claim.formula, deadline.within(budgets.DETECTABLE), LIGHT // 2 if repeats else NORMAL, at_once=at_once
        )
        if result.status == "holds":
            return self._following(move, claim, "detectable", result.uses, deadline)
        deadline = Deadline(budgets.KNOWN_TO_PLAYERS)
        covered = frozenset[int]().union(*map(self.evidence.rules_out, established))
        # No row breaks what is proved, so a repeat need not meet the rest of them either.
        if repeats and first_rows and not self.earnings.could_earn(claim, covered, deadline):
            return self._following(move, claim, "duplicate", repeats, deadline)
        if first_rows and (sighting := self.evidence.breaking(claim, deadline)):
            return sighting
        would_earn = self.earnings.claimable(claim, deadline)
        # A pasted list of cases can imply the real invariant. It earned nothing, and must not use the real one up.
        is_new = bool(would_earn or self.evidence.rules_out(claim, deadline) - covered)
        if not is_new:
            result = known.implies(claim.formula, deadline) if established else result
            if result.status == "holds":
                return self._following(move, claim, "duplicate", result.uses, deadline)
            is_new = result.status == "fails"
        twin = () if claim in self.pool.proved else self._twin(move, claim, known, covered, would_earn)
        if twin:
            return self.with_detectors(Judgement(move.id, "duplicate", reasons.WAITING_TWIN, rests_on=twin), claim)
        return Judgement(move.id, "novel" if is_new else "undecided", "" if is_new else reasons.UNDECIDED)

    def with_detectors(self, judgement: Judgement, claim: Claim) -> Judgement:
        """`judge` leaves this to its caller for what is `novel` or `undecided`, since a run may yet break that."""
        return replace(judgement, detected_by=self.evidence.detected_by_alone(claim, Deadline(budgets.DETECTED_BY)))

    def _established(self, move: Move) -> list[Claim]:
        """What was proved, or on a table accepted, among the moves before this one."""
        counts = "proved" if self.evidence.level.program else "accepted"
        earlier = (each for each in self.entries.values() if each.move.id < move.id and each.claim.loop == move.loop)
        return [each.claim for each in earlier if each.standing == counts]

    def _following(
        self, move: Move, claim: Claim, verdict: Verdict, uses: Sequence[Claim], deadline: Deadline
    ) -> Judgement:
        if len(uses) > _FEW and any(hardness(each.formula) != Hardness.LINEAR for each in (claim, *uses)):
            uses = fewest(
                self.evidence.level.loop(claim.loop).scope, uses, claim.formula, deadline.within(budgets.FEWEST_FACTS)
            )
        texts = tuple(map(text, uses))
        reason = reasons.detectable(texts) if verdict == "detectable" else reasons.duplicate(texts)
        detected_by = self.evidence.detected_by(
            claim, deadline.within(budgets.DETECTED_BY), uses, detectable=verdict == "detectable"
        )
        judgement = Judgement(move.id, verdict, reason, detected_by, follows_from=texts, rests_on=self._unproved(uses))
        if not judgement.rests_on or not self.evidence.level.program:
            return replace(judgement, proved=bool(self.evidence.level.program))
        if hardness(claim.formula) == Hardness.OTHER:
            return judgement
        here = [each for each in self.pool.proved if each.loop == claim.loop]
        proved = self.evidence.latest("what is proved", claim.loop, here)
        # If the solver stalls on a fact, it will on most of what follows from it.
        if any(proved.has(each, deadline) == "unknown" for each in uses):
            return judgement
        return replace(judgement, proved=proved.implies(claim.formula, deadline, LIGHT).status == "holds")

    def _unproved(self, claims: Iterable[Claim]) -> tuple[str, ...]:
        """Keys for the claims that could yet fall: facts that a run may break, and acceptances."""
        facts = self.evidence.puzzle.unproved if self.evidence.level.program else {}
        accepted = {each.claim: each.move.id for each in self.entries.values() if each.standing == "accepted"}
        keys = [key(claim) for claim in claims if claim in facts and claim not in self.pool.proved]
        return (*keys, *(waiting_key(accepted[claim]) for claim in claims if claim in accepted))

    def _twin(
        self, move: Move, claim: Claim, known: Theory, covered: Set[int], would_earn: Set[int]
    ) -> tuple[str, ...]:
        """If an earlier waiting assertion says the same and would earn as much, the keys that this rests on."""
        scope, rules_out, deadline = known.scope, self.evidence.rules_out, Deadline(budgets.TWIN)
        # Under facts that are not proved, one of two equivalent claims can be provable and the other not.
        context = [each for each in known.claims if each in self.pool.proved or not self.evidence.level.program]
        earlier = (each for each in self.entries.values() if each.move.id < move.id and each.claim.loop == claim.loop)
        for entry in (each for each in earlier if each.standing in ("waiting", "accepted")):
            if entry.claim == claim:
                return (waiting_key(entry.move.id),)
            if (rules_out(claim) ^ rules_out(entry.claim)) - covered or not would_earn <= self.earnings.claimable(
                entry.claim
            ):
                continue
            uses: list[Claim] = []
            for given, wanted in ((entry.claim, claim), (claim, entry.claim)):
                result = Theory(scope, [given, *context]).implies(wanted.formula, deadline, LIGHT, at_once=True)
                if result.status != "holds":
                    break
                uses += result.uses
            else:
                return tuple(dict.fromkeys((waiting_key(entry.move.id), *self._unproved(uses))))
        return ()
