"""The second game's figures. Each is a word of its own: python -m benchmarks.boards bot --only hamlet

paradox FOLDER  whether `solve` proves the optimum of each level there
brute           whether it agrees with brute force on small generated boards
search          `search` against WalkSAT and RC2 alone on the pack, each with --seconds of CPU time
bot             what a bot earns by painting at random around conflicts, for --bot-seconds of CPU time a board
checking        checking a solution to a million clauses, against a plain NumPy evaluation
stroke          an `exact` stroke on 100 variables

benchmarks/panning.py measures the page.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from scoring import budgets
from scoring.boards import exact, greedy, pack, process
from scoring.boards.brushes.registry import BRUSHES, painted
from scoring.boards.checking import checked
from scoring.boards.formats.files import is_board_file, read_board
from scoring.boards.formats.source import BoardSource
from scoring.boards.generating import generated
from scoring.boards.graph import around
from scoring.boards.points import Tariff
from scoring.boards.problem import HARD, Bits, Problem, as_text, from_text
from scoring.boards.solving import solved
from scoring.errors import Refusal
from tests.support.boards import PACK_FILE, least_cost, random_source


def ranked(options: argparse.Namespace) -> Iterator[tuple[str, BoardSource]]:
    for slug, recipe in reversed(pack.read_recipes(PACK_FILE).items()):
        if "lesson" not in recipe and slug in (options.only or [slug]):
            yield slug, pack.source_of(recipe)


def paradox(options: argparse.Namespace) -> None:
    for path in sorted(filter(is_board_file, options.folder.glob("*.json"))):
        source, started = read_board(path), budgets.spent()
        result = solved(source, options.seconds)
        cost = source.problem.tab(result.search).cost
        print(f"{path.name:10} cost {cost}, optimal {result.optimal}, {budgets.spent() - started:.2f} s")


def brute(options: argparse.Namespace) -> None:
    agreed = refused = 0
    for seed in range(options.count):
        source = random_source(seed)
        least = least_cost(source.problem)
        try:
            result = solved(source, options.seconds)
        except Refusal:
            refused += least is None
        else:
            agreed += result.optimal and source.problem.tab(result.search) == (0, least)
    print(f"Of {options.count}: {agreed} have brute force's optimum, and {refused} are rightly refused.")


def walksat(problem: Problem, start: Bits, seconds: float, noise: float) -> int:
    """Weighted WalkSAT, with counts of true literals. The cost of the best assignment that keeps the hard clauses."""
    deadline, chance = budgets.Deadline(seconds), random.Random(0)
    heavy = int(problem.weights.clip(0).sum()) + 1
    clauses = [literals for literals, _ in problem.listed()]
    weights = np.where(problem.weights == HARD, heavy, problem.weights).tolist()
    holding: dict[int, list[int]] = {each: [] for each in range(-problem.variables, problem.variables + 1)}
    for number, literals in enumerate(clauses):
        for literal in literals:
            holding[literal].append(number)
    counts = np.bincount(problem.clause_of[problem.true_literals(start)], minlength=len(problem)).tolist()
    broken = problem.broken(start).tolist()
    place = {number: index for index, number in enumerate(broken)}
    best = cost = sum(weights[each] for each in broken)
    while broken and deadline.left:
        for _ in range(1000):
            literals = clauses[chance.choice(broken)]
            breaks = [sum(weights[each] for each in holding[-literal] if counts[each] == 1) for literal in literals]
            wander = min(breaks) and chance.random() < noise
            literal = chance.choice(literals) if wander else literals[breaks.index(min(breaks))]
            for each in holding[literal]:
                counts[each] += 1
                if counts[each] == 1:
                    cost -= weights[each]
                    index, last = place.pop(each), broken.pop()
                    if last != each:
                        broken[index], place[last] = last, index
            for each in holding[-literal]:
                counts[each] -= 1
                if not counts[each]:
                    cost += weights[each]
                    place[each] = len(broken)
                    broken.append(each)
            best = min(best, cost)
            if not broken:
                break
    return best


def search(options: argparse.Namespace) -> None:
    print("board          greedy  search   its s  WalkSAT     RC2")
    for slug, source in ranked(options):
        problem, started = source.problem, budgets.spent()
        result = solved(source, options.seconds)
        used = budgets.spent() - started
        walked = walksat(problem, greedy.feasible(problem), used, noise=0.05)
        found = process.run(exact.optimum, problem, result.greedy, seconds=used)
        costs = problem.tab(result.greedy).cost, problem.tab(result.search).cost
        alone = problem.tab(found.values).cost if found else "none"
        print(f"{slug:13}{costs[0]:8}{costs[1]:8}{used:8.1f}{walked:9}{alone:>8}", flush=True)


def near_a_conflict(problem: Problem, values: Bits, count: int, chance: np.random.Generator) -> np.ndarray:
    return around(problem, problem.only(chance.choice(problem.broken(values), 1)).variable_of, count, chance)


def bot(options: argparse.Namespace) -> None:
    """It has no rate limit, and takes either solver at random, as wide as that goes."""
    points = beyond = 0
    print("board         variables  optimal  greedy  search     bot  strokes  points  beyond")
    for slug, source in ranked(options):
        problem, result, chance = source.problem, solved(source, options.seconds), np.random.default_rng(0)
        values, strokes, deadline = result.greedy, 0, budgets.Deadline(options.bot_seconds)
        while deadline.left:
            brush = BRUSHES[chance.choice(["exact", "search"])]
            values = painted(problem, values, near_a_conflict(problem, values, brush.most, chance), brush).values
            strokes += 1
        costs = [problem.tab(each).cost for each in (result.greedy, result.search, values)]
        takings = Tariff(*costs[:2]).at(costs[2])
        points, beyond = points + takings.points, beyond + takings.beyond
        figures = "".join(f"{each:8}" for each in (*costs, strokes, *takings))
        print(f"{slug:13}{problem.variables:10}{result.optimal!s:>9}{figures}", flush=True)
    print(f"{beyond} of {points} points are beyond: {beyond / points:.1%}")


def median_cpu(work: Callable[[], object]) -> float:
    def once() -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    work()
    return statistics.median(once() for _ in range(15))


def checking(_: argparse.Namespace) -> None:
    problem, chance = generated(200_000, 1).problem, np.random.default_rng(0)
    best = greedy.descended(problem, greedy.feasible(problem))
    cost = problem.tab(best).cost
    variables, wanted, weights = problem.variable_of, problem.literals > 0, problem.weights

    def plain() -> int:
        return int(weights[~np.logical_or.reduceat(best[variables] == wanted, problem.starts[:-1])].sum())

    stroke = painted(problem, best, near_a_conflict(problem, best, 1000, chance), BRUSHES["search"]).values
    floor = median_cpu(plain)
    print(f"{len(problem):,} clauses. Plain NumPy: {floor * 1000:.0f} ms")
    offers = {"a stroke of 1,000 variables": stroke, "an unrelated assignment": greedy.descended(problem, best & False)}
    for name, offered in offers.items():
        text = as_text(offered)
        seconds = median_cpu(lambda text=text: checked(problem, best, cost, from_text(text, problem.variables)))
        print(f"Reading, checking and merging {name}: {seconds * 1000:.0f} ms, {seconds / floor:.1f} times that")


def stroke(options: argparse.Namespace) -> None:
    chance, cpu, clock, optimal = np.random.default_rng(0), [], [], 0
    for _, source in ranked(options):
        problem = source.problem
        values = greedy.descended(problem, greedy.feasible(problem))
        for _ in range(5):
            variables = near_a_conflict(problem, values, 100, chance)
            started = budgets.spent(), time.monotonic()
            optimal += painted(problem, values, variables, BRUSHES["exact"]).optimal
            cpu.append(budgets.spent() - started[0])
            clock.append(time.monotonic() - started[1])
    for name, times in (("CPU time", cpu), ("By the clock", clock)):
        print(f"{name}: median {statistics.median(times) * 1000:.0f} ms, longest {max(times) * 1000:.0f} ms")
    print(f"{optimal} of {len(cpu)} are proved optimal.")


def main() -> None:
    figures = {each.__name__: each for each in (paradox, brute, search, bot, checking, stroke)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--seconds", type=float, default=float(budgets.BOARD_MACHINES))
    parser.add_argument("--bot-seconds", type=float, default=60)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--only", nargs="+", metavar="SLUG")
    options = parser.parse_args()
    # The figures are of CPU time, and a busy machine must not cut a solver short.
    budgets.STROKE_BY_CLOCK = budgets.BOARD_SILENCE = 3600
    with process.ended_afterwards():
        figures[options.figure](options)


if __name__ == "__main__":
    main()
