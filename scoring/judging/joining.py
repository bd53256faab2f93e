"""Making one player of two in a saved game, as if they had been one from the start. No solver runs."""

from collections.abc import Callable

from scoring.judging.moves import Json, Payment
from scoring.judging.points.worth import Worth, bonus, termination_price
from scoring.judging.position import Position
from scoring.judging.puzzle.puzzle import Puzzle


def join_players(saved: Json, view: Json, leaving: int, staying: int, puzzle: Callable[[], Puzzle]) -> list[Payment]:
    """Changes `saved` and `view` in place. Where both had a share of one prize, gives what the shares now are."""
    termination = saved.get("termination", {})
    authors = [each[1] for each in termination.get("settlements", ())]
    moves = [*authors, *(each[0] for each in (*saved["entries"], *termination.get("contenders", ())))]
    shown = [each for loop in view["loops"] for each in (*loop["proved"], loop.get("termination")) if each]
    for named in (*moves, *shown):
        if named["player"] == leaving:
            named["player"] = staying

    # A share goes to a measure before an invariant, to a novel one before an undecided one, and then to the earliest.
    claims = {move["id"]: (1 + (judged["verdict"] != "novel"), move["id"]) for move, _, _, judged in saved["entries"]}
    theirs = {move["id"] for move in moves if move["player"] == staying}

    def share_again(shares: list[list[int]], loop: int | None = None) -> list[int]:
        """Gives the moves whose shares have changed."""
        before = [move for move, _ in shares]
        doubled = sorted(theirs.intersection(before), key=lambda move: claims.get(move, (0, move)))[1:]
        if not doubled:
            return []
        kept = [move for move in before if move not in doubled]
        whole = bonus(puzzle()) if loop is None else termination_price(puzzle(), loop)
        shares[:] = [[move, whole.points // len(kept)] for move in kept]
        return before

    of_goal = share_again(saved["shares"])
    of_loops = {move for loop, shares in termination.get("shares", ()) for move in share_again(shares, loop)}
    if not of_goal and not of_loops:
        return []
    position = Position(puzzle(), saved)
    bonuses = {move: position.earnings.share_worth(move) for move in position.earnings.shares}
    return [
        *(Payment(move, "bonus", *bonuses.get(move, Worth(0, 0))) for move in of_goal),
        *(Payment(move, "termination", *position.termination.worth(move)) for move in of_loops),
    ]
