"""Games of one puzzle share what they work out, and none is the different for it."""

from dataclasses import replace

from scoring.judging.match import Match
from tests.support.play import play, puzzle

WORDINGS = [
    "x == q*y + r",
    "x + 1 == y*q + r + 1",
    "x == q*y + r && r >= 0",
    # The same on every impostor, and yet stronger than what any machine knows.
    "x == q*y + r && x*x != 2*y*y + 1000003*1000003*y",
]


def judged(level, text):
    match = Match(level)
    (played,) = play(level, text, match=match)
    return played.verdict, played.points, played.detected_by, match.game.proof()


def test_a_student_is_judged_the_same_whoever_came_before():
    shared = replace(puzzle("division"))
    together = [judged(shared, text) for text in WORDINGS]
    assert together == [judged(replace(shared), text) for text in WORDINGS]
    assert together[0][2] and together[0][3] and together[0][2] != together[-1][2]
