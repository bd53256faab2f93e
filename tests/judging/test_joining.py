import json

import pytest

from scoring import engine
from scoring.judging.match import Match
from scoring.judging.moves import Outcome
from scoring.solver.process import Z3Process
from tests.support.termination import CUBE, puzzle

# Its measure needs both invariants, so three players can share its points.
SOURCE = """
    void f(int n) {
        int i = 0, k = 0, cube = 0, j = 0, other = 0;
        while (i < n) {
            i += cube - k*k*k + other - j*j*j + 1;
            if (unknown()) { cube += 3*k*k + 3*k + 1; k++; } else { other += 3*j*j + 3*j + 1; j++; }
        }
    }"""
TEXTS = (CUBE, "other == j*j*j", "decreases n - i")


def played_by(players):
    match = Match(puzzle(SOURCE))
    for text, player in zip(TEXTS, players, strict=True):
        match.play(text, player=player)
    return match


def earned(match):
    return [(match.points(move), match.beyond(move)) for move in match.moves]


@pytest.mark.parametrize(("leaving", "staying"), [(1, 2), (3, 1)])
def test_two_players_who_are_joined_stand_as_one_who_made_both_moves(leaving, staying, monkeypatch):
    apart, together = played_by([1, 2, 3]), played_by([staying if each == leaving else each for each in (1, 2, 3)])
    saved, view, expected, shown = json.loads(
        json.dumps([part for each in (apart, together) for part in (each.game.save(), each.game.view())])
    )
    assert earned(apart) != earned(together)
    monkeypatch.delattr(Z3Process, "ask")
    apart.record(Outcome(awards=engine.join_players(saved, view, leaving, staying, lambda: puzzle(SOURCE))))
    assert (earned(apart), view) == (earned(together), shown)
    assert dict(saved["termination"]["shares"][0][1]) == dict(expected["termination"]["shares"][0][1])
    assert f'"player": {leaving}' not in json.dumps(saved)
