"""Tells a lemma that waited from a weak assertion that was left to take a share of someone else's proof."""

from collections.abc import Sequence

from scoring.assertions.tree import CONDITIONS, Node, all_of, free_names, make, opposite, split, walk, with_args
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.carrying import goal_at_loop
from scoring.judging.evidence import Evidence
from scoring.judging.points.worth import LARGEST_PART, MOST_PARTS
from scoring.programs.proofs.claims import Claim

_DEEPEST = 6


class Planting:
    """`known` was proved before this move, and `arrived` is all that has been proved with it."""

    def __init__(
        self, evidence: Evidence, known: Sequence[Claim], arrived: Sequence[Claim], deadline: Deadline
    ) -> None:
        self.evidence, self.known, self.arrived, self.deadline = evidence, known, arrived, deadline

    def own_part(self, claim: Claim) -> Claim | None:
        """The claim without what is planted in it. None if something is, and the rest was known already."""
        others = [each.formula for each in self.arrived if each.loop == claim.loop and each != claim]
        theirs = [Claim(claim.loop, part) for other in others for part in split(other)][:MOST_PARTS]
        parts = [Claim(claim.loop, part) for part in dict.fromkeys(split(claim.formula))]
        fresh = [part for part in parts if not self._follows([], part)]
        own = [piece for part in fresh for piece in self._own_pieces(part, theirs)]
        if own == fresh:
            return claim
        return Claim(claim.loop, all_of(piece.formula for piece in own)) if own else None

    def _own_pieces(self, part: Claim, theirs: Sequence[Claim]) -> list[Claim]:
        """The part itself, unless it is planted. Then only the lemmas within it that the others repeat."""
        assert self.evidence.level.program is not None
        goal = [Claim(part.loop, each) for each in goal_at_loop(self.evidence.level.program, part.loop)]
        if goal and self._follows(goal, part):
            return []
        if not self._follows(theirs, part):
            return [part]
        columns = self.evidence.level.scopes[part.loop].positions.keys()
        inner = (node for each in theirs for node in (*_pieces(each.formula), *walk(each.formula)))
        pieces = [
            Claim(part.loop, node)
            for node in dict.fromkeys(inner)
            if node.op in CONDITIONS and free_names(node) <= columns
        ]
        repeated = [
            each for each in pieces[: 2 * MOST_PARTS] if self._follows([part], each) and not self._follows([], each)
        ]
        if self._follows(repeated, part) or not any(self._follows([*repeated, each], part) for each in theirs):
            return [part]
        return repeated

    def _follows(self, given: Sequence[Claim], wanted: Claim) -> bool:
        """Whether it follows from these and what is known. Where the solver cannot tell, the impostors decide."""
        claims = [*given, *(each for each in self.known if each.loop == wanted.loop)]
        status = self.evidence.theory(wanted.loop, claims).implies(wanted.formula, self.deadline, LIGHT).status
        if status != "unknown" or any(each.formula.size > LARGEST_PART for each in (wanted, *given)):
            return status == "holds"
        rules_out = self.evidence.rules_out
        return bool(rules_out(wanted)) and rules_out(wanted) <= frozenset[int]().union(*map(rules_out, given))


def _pieces(formula: Node, depth: int = 0) -> list[Node]:
    """What an `&&` under a condition or a quantifier joins, each under that same condition or quantifier."""
    if depth > _DEEPEST:
        return []
    if formula.op == "&&":
        return [piece for arg in formula.args for piece in (arg, *_pieces(arg, depth + 1))]
    if formula.op == "?:":
        test, then, otherwise = formula.args
        return _pieces(make("&&", make("==>", test, then), make("==>", opposite(test), otherwise)), depth + 1)
    if formula.op not in ("==>", "||", "forall"):
        return []
    return [with_args(formula, [*formula.args[:-1], piece]) for piece in _pieces(formula.args[-1], depth + 1)]
