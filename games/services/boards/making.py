"""Generating boards, and keeping those that no machine solves."""

from collections.abc import Iterator
from itertools import count

from games.models import Board
from games.services.boards import importing, preparing
from scoring.boards import pack, process, solving
from scoring.errors import Refusal
from scoring.progress import report

SMALLEST, LARGEST = 500, 20_000
MOST_TRIES = 10


def sizes(how_many: int, smallest: int = SMALLEST, largest: int = LARGEST) -> list[int]:
    """From the smallest to the largest, each the same multiple of the one before."""
    return [round(smallest * (largest / smallest) ** (place / max(how_many - 1, 1))) for place in range(how_many)]


def make(wanted: list[int], first_seed: int, seconds: float, *, private: bool = False) -> Iterator[tuple[Board, bool]]:
    """A board of each size, and whether it is new. Seeds count up. Raises Refusal if a size is too easy."""
    seeds = (each % 2**32 for each in count(first_seed))
    for variables in wanted:
        for _ in range(MOST_TRIES):
            if made := _try(variables, next(seeds), seconds, private):
                yield made
                break
        else:
            raise Refusal(
                f"The machines solved {MOST_TRIES} boards of {variables} variables in a row. Make larger ones."
            )


def _try(variables: int, seed: int, seconds: float, private: bool) -> tuple[Board, bool] | None:
    recipe = {"title": f"District {seed}", "variables": variables, "seed": seed}
    if known := importing.find_recipe(recipe):
        preparing.prepare(known.pk, seconds, wait=True)
        return known, False
    report(f"{variables} variables, seed {seed}")
    with process.ended_afterwards():
        solved = solving.solved(pack.source_of(recipe), seconds)
    if solved.optimal:
        return None
    board, added = importing.add_recipe(f"district-{variables}-{seed}", recipe, "generated", private=private)
    preparing.prepare(board.pk, seconds, wait=True, solved=solved)
    return board, added
