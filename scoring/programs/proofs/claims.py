"""Claims, and which of them exclude a counterexample."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Scope, State
from scoring.assertions.tree import Node

# The states of a counterexample to induction, each with its loop. No proof exists until a hypothesis excludes one.
Blocker = tuple[tuple[int, State], ...]

_REMEMBERED = 400


@dataclass(frozen=True)
class Claim:
    """That a formula holds whenever a loop's head is reached."""

    loop: int
    formula: Node


def holds_on(blocker: Blocker, claim: Claim, scopes: Mapping[int, Scope]) -> bool | None:
    """None where no state breaks the claim, but its value on one is past a limit."""
    holds = checker(claim.formula, scopes[claim.loop])
    results = {holds(state) for loop, state in blocker if loop == claim.loop}
    return False if False in results else None if None in results else True


class Exclusions:
    """How claims fare on one blocker. The same ones are asked about again and again, so each is evaluated once."""

    def __init__(self, scopes: Mapping[int, Scope], blocker: Blocker) -> None:
        self._scopes, self._blocker = scopes, blocker
        # A claim whose value is past a limit is in neither of the last two.
        self._tried, self._met, self._broken = set[Claim](), set[Claim](), set[Claim]()

    def among(self, claims: Set[Claim]) -> set[Claim]:
        """Those of the claims that exclude the blocker."""
        for claim in self._untried(claims):
            self._try(claim)
        return self._broken.intersection(claims)

    def meets_all(self, claims: Set[Claim]) -> bool:
        return self._tried & claims <= self._met and all(map(self._try, self._untried(claims)))

    def _untried(self, claims: Set[Claim]) -> Set[Claim]:
        if len(self._tried) > len(claims) + _REMEMBERED:
            self._tried, self._met, self._broken = set(), set(), set()
        return claims - self._tried

    def _try(self, claim: Claim) -> bool:
        self._tried.add(claim)
        if (held := holds_on(self._blocker, claim, self._scopes)) is not None:
            (self._met if held else self._broken).add(claim)
        return claim in self._met
