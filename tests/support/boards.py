"""Small boards, and their optimum by trying everything."""

import random
from pathlib import Path

import numpy as np

from scoring.boards.formats.source import BoardSource
from scoring.boards.problem import HARD, Problem

PACK_FILE = Path(__file__).parents[2] / "games" / "pack" / "boards.toml"


def bits(text):
    return np.array([each == "1" for each in text])


def source_of(variables, *clauses):
    return BoardSource("dimacs", Problem.of(variables, clauses), np.arange(1, len(clauses) + 1))


def random_source(seed):
    """Up to 12 variables in up to three parts, with hard, empty, repeated, weightless and always true clauses."""
    chance = random.Random(seed)
    count = chance.randint(1, 12)
    parts = np.array_split(chance.sample(range(1, count + 1), count), chance.randint(1, min(3, count)))
    weights = chance.choice([[1], [0, 1, 2, 3], [1, 10, 100, 1000], [2**55, 2**55 + 1, 7]])
    hard, clauses = chance.choice([0, 0.1, 0.3]), []
    for _ in range(chance.randint(1, 6 * count)):
        part, width = chance.choice(parts).tolist(), chance.choices(range(6), [1, 15, 45, 30, 5, 4])[0]
        literals = [chance.choice(part) * chance.choice([1, -1]) for _ in range(width)]
        clauses.append((literals, HARD if chance.random() < hard else chance.choice(weights)))
    return source_of(count, *clauses)


def least_cost(problem):
    """None if the hard clauses cannot hold. It shares no code with the engine's evaluation."""
    every = np.arange(2**problem.variables)
    costs, allowed = np.zeros(len(every), np.int64), np.ones(len(every), bool)
    for literals, weight in problem.listed():
        holds = np.zeros(len(every), bool)
        for literal in literals:
            holds |= (every >> (abs(literal) - 1) & 1) == (literal > 0)
        if weight == HARD:
            allowed &= holds
        else:
            costs += ~holds * weight
    return int(costs[allowed].min()) if allowed.any() else None
