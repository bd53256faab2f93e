"""A move's place in the pool, and the keys by which a verdict names what it rests on."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Literal

from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import spelled
from scoring.judging.moves import Judgement, Move
from scoring.programs.proofs.claims import Claim

_MOVE = "move-"


@lru_cache(maxsize=8_192)
def key(claim: Claim) -> str:
    """A short name for a claim that is the same in every process and release."""
    return blake2b(f"{claim.loop}:{spelled(claim.formula)}".encode(), digest_size=8).hexdigest()


def waiting_key(move: int) -> str:
    return f"{_MOVE}{move}"


@lru_cache(maxsize=8_192)
def text(claim: Claim) -> str:
    return to_c(claim.formula)


@dataclass(frozen=True)
class Entry:
    """A move that has a place in the pool.

    A `waiting` one earns points if it is proved. A `helper` has its verdict already, and is there only because it may
    help a proof. An `accepted` one has an admin's word for it, and never enters a proof.
    """

    move: Move
    claim: Claim
    standing: Literal["waiting", "helper", "proved", "accepted"]
    judgement: Judgement

    @property
    def may_earn(self) -> bool:
        """True of a waiting move, and of its twin, which earns if it proves where the original could not."""
        is_twin = self.standing == "helper" and any(each.startswith(_MOVE) for each in self.judgement.rests_on)
        return self.standing == "waiting" or is_twin
