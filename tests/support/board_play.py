"""A ranked board whose points are easy to work out, and playing it through the API.

It has 20 pairs that each want to agree and cost 10 while false, and a last variable that must be false. `greedy` has
every pair false, at 200, and `search` has half of them, at 100. So a pair earns 50, and past ten of them 250 beyond.
"""

import numpy as np
from django.db import transaction

from games.models import Board, BoardData
from games.services.boards import preparing, scoring
from scoring.boards import storage
from scoring.boards.problem import HARD
from scoring.boards.solving import Solved
from tests.support.boards import bits, source_of

PAIRS = 20


def pairs(*chosen):
    """The assignment in which these pairs, from 0, are true."""
    return "".join("11" if each in chosen else "00" for each in range(PAIRS)) + "0"


def first(count):
    return pairs(*range(count))


@transaction.atomic
def add_board(slug="pairs", **fields):
    """In one transaction, so that a running service's own machines never get to it."""
    clauses = [each for a in range(1, 2 * PAIRS, 2) for each in (([a], 10), ([a, -a - 1], 25), ([-a, a + 1], 25))]
    source = source_of(2 * PAIRS + 1, *clauses, ([-2 * PAIRS - 1], HARD))
    board = Board.objects.create(**{"slug": slug, "title": slug.title(), "digest": slug, "origin": "a test"} | fields)
    BoardData.objects.create(board=board, source=storage.dump_source(source))
    preparing.prepare(
        board.pk, wait=True, solved=Solved(bits(first(0)), bits(first(10)), np.zeros(2 * PAIRS + 1, bool))
    )
    board.refresh_from_db()
    assert board.state == "ready", board.error
    return board


def send(client, board, assignment, **body):
    response = client.post(f"boards/{board.slug}/solutions/", assignment=assignment, **body)
    assert response.status_code == 202, response.json()
    return response.json()["id"]


def drain(board):
    while board.solutions.filter(status="queued").exists():
        scoring.score_waiting(board.pk)


def scored(client, sent):
    return client.get(f"solutions/{sent}/").json()


def play(client, board, assignment, **body):
    sent = send(client, board, assignment, **body)
    drain(board)
    return scored(client, sent)


def earned(solution):
    return solution["verdict"], solution["points"], solution["beyond"]


def ranking(client, **query):
    found = client.get("leaderboard/", **{"game": "boards"} | query).json()["results"]
    return [(each["name"], each["points"]) for each in found]
