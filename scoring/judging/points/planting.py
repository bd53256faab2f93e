"""Tells a lemma that waited from a weak assertion that was left to take a share of someone else's proof."""

from collections.abc import Iterator, Sequence

from scoring.assertions.tree import Node, all_of, make, opposite, split, with_args
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.carrying import goal_at_loop
from scoring.judging.evidence import Evidence
from scoring.judging.points.worth import LARGEST_PART, MOST_PARTS
from scoring.judging.theory import Theory
from scoring.programs.proofs.claims import Claim
from scoring.solver.entailment import Status


class Planting:
    """`known` was proved before this move, and `arrived` is all that has been proved with it."""

    def __init__(
        self, evidence: Evidence, known: Sequence[Claim], arrived: Sequence[Claim], deadline: Deadline
    ) -> None:
        self.evidence, self.known, self.arrived, self.deadline = evidence, known, arrived, deadline

    def own_part(self, claim: Claim) -> Claim | None:
        """The claim without its planted parts. None if it has some, and the rest was known already."""
        parts = [Claim(claim.loop, part) for part in dict.fromkeys(split(claim.formula))]
        others = [each for each in self.arrived if each.loop == claim.loop and each != claim]
        fresh = [part for part in parts if self._implies([], part) != "holds"]
        own = [part for part in fresh if not self._is_weaker(part, others) and not self._only_says_goal(part)]
        if own == fresh:
            return claim
        return Claim(claim.loop, all_of(part.formula for part in own)) if own else None

    def _is_weaker(self, part: Claim, others: Sequence[Claim]) -> bool:
        """Whether it is strictly weaker than one part of another claim, and is not merely a piece of that part."""
        theirs = [Claim(part.loop, each) for other in others for each in split(other.formula)][:MOST_PARTS]
        stronger = [each for each in theirs if self._covers(each, part)]
        pieces = (Claim(part.loop, piece) for each in stronger for piece in (each.formula, *_pieces(each.formula)))
        return bool(stronger) and not any(self._covers(part, piece) and self._covers(piece, part) for piece in pieces)

    def _only_says_goal(self, part: Claim) -> bool:
        assert self.evidence.level.program is not None
        goal = goal_at_loop(self.evidence.level.program, part.loop)
        return bool(goal) and self._implies([Claim(part.loop, each) for each in goal], part) == "holds"

    def _covers(self, given: Claim, wanted: Claim) -> bool:
        """Whether one implies the other. Where the solver cannot tell, the impostors that each rules out decide."""
        status = self._implies([given], wanted)
        if status != "unknown" or max(given.formula.size, wanted.formula.size) > LARGEST_PART:
            return status == "holds"
        rules_out = self.evidence.rules_out
        return bool(rules_out(wanted)) and rules_out(wanted) <= rules_out(given)

    def _implies(self, given: Sequence[Claim], wanted: Claim) -> Status:
        known = [each for each in self.known if each.loop == wanted.loop]
        theory: Theory = self.evidence.theory(wanted.loop, [*given, *known])
        return theory.implies(wanted.formula, self.deadline, LIGHT).status


def _pieces(formula: Node, depth: int = 0) -> Iterator[Node]:
    """What the formula joins, however the `&&` is dressed up. Wrapping a lemma must not take its author's points."""
    inner = formula.args[-1] if formula.args else formula
    pieces: list[Node] = []
    if formula.op == "&&":
        pieces = list(formula.args)
    elif formula.op == "!" and inner.op == "||":
        pieces = list(map(opposite, inner.args))
    elif formula.op == "!" and inner.op == "!":
        pieces = list(inner.args)
    elif formula.op == "?:":
        test, then, otherwise = formula.args
        pieces = [make("==>", test, then), make("==>", opposite(test), otherwise)]
    elif formula.op == "||" and depth < 6:
        left, right = formula.args
        yield from (make("||", piece, right) for piece in _pieces(left, depth + 1))
    for piece in pieces if depth < 6 else ():
        yield piece
        yield from _pieces(piece, depth + 1)
    if formula.op in ("==>", "||", "forall") and depth < 6:
        yield from (with_args(formula, [*formula.args[:-1], piece]) for piece in _pieces(inner, depth + 1))
