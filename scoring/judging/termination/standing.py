"""How termination stands in one game: the claims that wait, the proofs, and who has each loop's points."""

from collections.abc import Set
from dataclasses import asdict, dataclass

from scoring.judging.moves import Json, Judgement, Move, Termination, tuples
from scoring.judging.points.worth import Worth, termination_price, total
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.storage import stored_stamp
from scoring.judging.termination.arguments import (
    Argument,
    loaded_argument,
    loaded_claim,
    stored_argument,
    stored_claim,
)
from scoring.judging.termination.showing import shown_witness
from scoring.programs.proofs.claims import Blocker
from scoring.programs.proofs.stamps import Stamp
from scoring.programs.proofs.termination.claims import TerminationClaim


@dataclass(frozen=True)
class Contender:
    """A move that waits for its proof, or has been the first for its loop."""

    move: Move
    claim: TerminationClaim
    judgement: Judgement
    # The last counterexample, if the solver gave one, and the id of the latest move when it was last tried.
    blocker: Blocker | None = None
    tried_at: int = 0


@dataclass(frozen=True)
class Settlement:
    argument: Argument
    move: Move
    # The id of the move whose arrival proved it.
    at: int
    stamp: Stamp


class TerminationStanding:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.contenders: dict[int, Contender] = {}
        # The players' proofs, earliest first. A loop has a second only if its first earned nothing for listing cases.
        self.settlements: list[Settlement] = []
        # For each loop whose points are taken, the share of each move.
        self.shares: dict[int, dict[int, int]] = {}

    @property
    def arguments(self) -> dict[int, Argument]:
        """By loop, what players have been told or have proved."""
        return self.puzzle.known_arguments | {each.argument.claim.loop: each.argument for each in self.settlements}

    @property
    def status(self) -> Termination:
        return self.puzzle.termination_given(self.arguments.values())

    @property
    def ending(self) -> set[int]:
        """The loops that have a measure. A machine's counts even if it is hidden."""
        claims = (each.claim for each in (*self.puzzle.arguments, *self.arguments.values()))
        return {claim.loop for claim in claims if claim.is_measure}

    def is_open(self, loop: int) -> bool:
        """Whether the loop's points are still to be earned."""
        asked = self.puzzle.level.asks_termination and self.puzzle.level.scopes[loop].comes_round
        return asked and loop not in self.shares and loop not in self.puzzle.known_arguments

    def left(self) -> Worth:
        served = (each.number for each in self.puzzle.level.loops if each.rows)
        return total(termination_price(self.puzzle, loop) for loop in served if self.is_open(loop))

    def worth(self, move: int) -> Worth:
        """A move's shares at all loops, since one invariant may serve several measures."""
        shares = ((loop, each[move]) for loop, each in self.shares.items() if move in each)
        return total(
            Worth(share, share if termination_price(self.puzzle, loop).beyond else 0) for loop, share in shares
        )

    def view(self, loop: int, rejected: Set[int]) -> Json | None:
        if not (self.puzzle.level.asks_termination and self.puzzle.level.scopes[loop].comes_round):
            return None
        argument = self.arguments.get(loop)
        if argument is None:
            return {"status": "open", "text": None, "player": None, "witness": None}
        authors = (each.move for each in self.settlements if each.argument is argument)
        return {
            "status": "proved" if argument.claim.is_measure else "refuted",
            "text": argument.claim.text,
            "player": next((move.player for move in authors if move.id not in rejected), None),
            "witness": shown_witness(argument, self.puzzle.level.scopes[loop]),
        }

    def save(self) -> Json:
        return {
            "contenders": [
                [asdict(each.move), stored_claim(each.claim), asdict(each.judgement), each.blocker, each.tried_at]
                for each in self.contenders.values()
            ],
            "settlements": [
                [stored_argument(each.argument), asdict(each.move), each.at, asdict(each.stamp)]
                for each in self.settlements
            ],
            "shares": [[loop, list(each.items())] for loop, each in self.shares.items()],
        }

    def load_discoveries(self, saved: Json) -> None:
        self.settlements = [
            Settlement(loaded_argument(argument, self.puzzle.level.scopes), Move(**move), at, stored_stamp(stamp))
            for argument, move, at, stamp in saved["settlements"]
        ]

    def load_play(self, saved: Json) -> None:
        for move, claim, fields, blocker, tried_at in saved["contenders"]:
            judgement = Judgement(**{name: tuples(value) for name, value in fields.items()})
            claim = loaded_claim(claim, self.puzzle.level.scopes)
            self.contenders[move["id"]] = Contender(Move(**move), claim, judgement, tuples(blocker), tried_at)
        self.shares = {loop: dict(each) for loop, each in saved["shares"]}
