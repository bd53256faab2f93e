"""Making one player of two in a saved game, as if they had been one from the start. No solver runs."""

from collections.abc import Callable

from scoring.judging.moves import Json, Payment
from scoring.judging.points.worth import bonus
from scoring.judging.puzzle.puzzle import Puzzle


def join_players(saved: Json, view: Json, leaving: int, staying: int, puzzle: Callable[[], Puzzle]) -> list[Payment]:
    """Changes `saved` and `view` in place. Where both had a share of the bonus, gives what each share now is."""
    proved = (each for loop in view["loops"] for each in loop["proved"])
    for named in (*(move for move, *_ in saved["entries"]), *proved):
        if named["player"] == leaving:
            named["player"] = staying

    shares = dict(saved["shares"])
    theirs = sorted(
        (judgement["verdict"] != "novel", move["id"])
        for move, _, _, judgement in saved["entries"]
        if move["player"] == staying and move["id"] in shares
    )
    if len(theirs) < 2:
        return []
    _, second = theirs[1]
    del shares[second]
    whole = bonus(puzzle())
    share = whole.points // len(shares)
    saved["shares"] = [[move, share] for move in shares]
    return [Payment(second, "bonus", 0), *(Payment(move, "bonus", share, whole.beyond and share) for move in shares)]
