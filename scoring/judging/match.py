"""A game kept in memory, with no database: what the `judge` command plays."""

from collections import defaultdict
from collections.abc import Collection

from scoring.judging.game import Game
from scoring.judging.moves import Judgement, Move, Outcome, Payment
from scoring.judging.puzzle.puzzle import Puzzle


class Match:
    def __init__(self, puzzle: Puzzle) -> None:
        self.game = Game(puzzle, recall=self.recall)
        self.moves: dict[int, Move] = {}
        self.judgements: dict[int, Judgement] = {}
        self._awards: dict[int, dict[str, Payment]] = defaultdict(dict)

    def play(self, text: str, loop: int = 1, player: int = 1) -> Move:
        move = Move(len(self.moves) + 1, player, loop, text)
        self.moves[move.id] = move
        self.record(self.game.play(move))
        return move

    def record(self, outcome: Outcome) -> None:
        self.judgements.update(outcome.judgements)
        for award in outcome.awards:
            self._awards[award.move][award.kind] = award

    def recall(self, keys: Collection[str]) -> list[Move]:
        return [self.moves[move] for move, each in self.judgements.items() if not set(keys).isdisjoint(each.rests_on)]

    def points(self, move: int) -> int:
        return sum(award.points for award in self._awards[move].values())

    def beyond(self, move: int) -> int:
        return sum(award.beyond for award in self._awards[move].values())
