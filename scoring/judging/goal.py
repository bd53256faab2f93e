"""Whether the proved assertions give the goal, and whose assertions its proof needs."""

from collections.abc import Sequence

from scoring import budgets
from scoring.assertions.tree import TRUE
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.judging.display import shown_refutation
from scoring.judging.explaining import Explanation
from scoring.judging.moves import Goal, Json
from scoring.judging.points.listing import listed_in
from scoring.judging.pool import ClaimPool
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.level import Refutation
from scoring.programs.proofs.claims import Claim
from scoring.solver.entailment import Status


class GoalProgress:
    def __init__(self, puzzle: Puzzle, pool: ClaimPool) -> None:
        self.puzzle, self.pool = puzzle, pool
        refutation = puzzle.level.refutation
        self.refutation: Json | None = shown_refutation(refutation, puzzle.level) if refutation else None
        # The claims that the goal's proof needs, and the id of the move whose arrival gave them.
        self.proof: list[Claim] | None = None
        self.proved_at, self.stamp = 0, puzzle.stamp
        # A proof by listing cases is a proof, but leaves the bonus to whoever finds a better one.
        self.bonus_settled = puzzle.baseline_proves
        self._last_try: Status = "unknown"
        self._obligations: tuple[int, dict[int, Json]] = (-1, {})

    @property
    def goal(self) -> Goal:
        if not self.puzzle.has_goal:
            return "none"
        if self.refutation:
            return "refuted"
        return "proved" if self.proof is not None or self.puzzle.baseline_proves else "open"

    def refute(self, refutation: Refutation) -> None:
        self.refutation = self.refutation or shown_refutation(refutation, self.puzzle.level)

    def withdraw(self) -> None:
        self.proof, self.proved_at, self.bonus_settled = None, 0, self.puzzle.baseline_proves

    @property
    def bonus_is_open(self) -> bool:
        return self.pool.houdini is not None and not self.bonus_settled and self.goal in ("open", "proved")

    def status_with(self, claim: Claim) -> Status:
        """Whether the goal would follow if this claim were proved too."""
        if self.goal != "open" or self.pool.houdini is None:
            return self.status
        deadline = Deadline(budgets.GOAL_IF_PROVED)
        return self.pool.houdini.prover.gives_goal([*self.pool.proved, claim], LIGHT, deadline).status

    @property
    def status(self) -> Status:
        """Whether the goal follows from what is proved."""
        return self._last_try if self.goal == "open" else "fails" if self.goal == "refuted" else "holds"

    def advance(self, assertions: Sequence[Claim], now: int, past: "GoalProgress | None") -> bool:
        """Try the goal, given the players' proved assertions in the order of acceptance. Says if the bonus is due.

        A proof that a replayed game had found by now is taken as it is.
        """
        houdini = self.pool.houdini
        if houdini is None or not self.bonus_is_open:
            return False
        if past and past.bonus_settled and past.proved_at == now and set(past.proof or ()) <= self.pool.proved.keys():
            self.proof, self.proved_at, self.bonus_settled, self.stamp = past.proof, now, True, past.stamp
            return True
        if self.proof is None:
            self._last_try = houdini.prover.gives_goal(list(self.pool.proved), NORMAL, Deadline(budgets.GOAL)).status
            if self._last_try != "holds":
                return False
        self.stamp = self.puzzle.todays_stamp
        facts, shrinking = [claim for claim in self.pool.proved if claim not in assertions], Deadline(budgets.SHRINKING)
        proof = houdini.shrink(facts, assertions, shrinking)
        if self.proof is None:
            # Each claim was proved once, so all of them are a proof even if the solver cannot repeat the feat.
            self.proof, self.proved_at = [*facts, *assertions] if proof is None else proof, now
            proof = self.proof
        while proof is not None and (listed := listed_in(self.puzzle.level, [x for x in proof if x in assertions])):
            assertions = [claim for claim in assertions if claim not in listed]
            proof = houdini.shrink(facts, assertions, shrinking)
        if proof is not None:
            self.proof, self.proved_at, self.bonus_settled = proof, now, True
        return self.bonus_settled

    def needed(self) -> list[Claim] | None:
        if self.proof is None and self.goal == "proved" and self.pool.houdini:
            facts = list(self.puzzle.proved)
            self.proof = self.pool.houdini.shrink(facts, (), Deadline(budgets.SHRINKING))
            self.proof = facts if self.proof is None else self.proof
        return self.proof

    def obligations(self, loop: int) -> Json | None:
        """How the proved claims stand at one loop. Being proved, they hold on entry and are preserved."""
        if self.pool.houdini is None:
            return None
        standing: Json = {"entry": "holds", "preserved": "holds", "goal": "holds", "counterexample": None}
        if self.goal in ("proved", "none"):
            return standing
        if self._obligations[0] != len(self.pool.proved):
            self._obligations = (len(self.pool.proved), {})
        known = self._obligations[1]
        if loop not in known:
            prover = self.pool.houdini.prover
            result = prover.gives_goal(list(self.pool.proved), LIGHT, Deadline(budgets.VIEW), loop)
            explanation = Explanation(prover, self.pool.proved)
            result = explanation.in_detail(result)
            failure = result.model and explanation.step(result.model, loop)
            if failure:
                failure["paths"] = {"goal": explanation.paths(loop, "goal", TRUE, result)}
            known[loop] = {**standing, "goal": result.status, "counterexample": failure}
        return known[loop]
