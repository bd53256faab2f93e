"""The time of a full verdict, beside checking entry, preservation and goal with a new Z3 solver each.

python -m benchmarks.judging SETS [--sample N] [--service-levels N]

Each Code2Inv level gets 10 random assertions that hold on its rows, 6 that do not, and 4 repeats, shuffled.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import z3

from benchmarks import sets
from benchmarks.load import percentiles
from scoring import engine
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.translation.logic import assumed, broken
from scoring.assertions.translation.terms import Term, both, either, reach
from scoring.judging.match import Match
from scoring.level import Loop
from scoring.programs.proofs.obligations import Obligations
from tests.support.launcher import Service

TRUE, FALSE, REPEATED = 10, 6, 4


def guesses(loop: Loop, chance: random.Random) -> Iterator[str]:
    names = [column.name for column in loop.scope.columns if not column.earlier]
    while True:
        x, y, z = (chance.choice(names) for _ in range(3))
        c = chance.randint(0, 5)
        left = chance.choice([x, f"{x} + {y}", f"{x} - {y}", f"{c + 2}*{x}"])
        right = chance.choice([z, str(c), f"{z} + {c}", f"{z} - {c}", str(-c)])
        comparison = f"{left} {chance.choice(['==', '<=', '>=', '<', '>', '!='])} {right}"
        yield f"{y} > {c} ==> {comparison}" if chance.random() < 0.2 else comparison


def mix(loop: Loop, chance: random.Random) -> list[str]:
    found: dict[bool, list[str]] = {True: [], False: []}
    for text in guesses(loop, chance):
        holds = checker(read(text, loop.scope), loop.scope)
        found[all(holds(row.state) for row in loop.rows)].append(text)
        if len(found[True]) >= TRUE and len(found[False]) >= FALSE:
            break
    # The verdicts must pay for compiling their own assertions.
    checker.cache_clear()
    texts = found[True][:TRUE] + found[False][:FALSE]
    texts += chance.choices(texts, k=REPEATED)
    chance.shuffle(texts)
    return texts


def with_new_solvers(obligations: Obligations, loop: Loop, text: str) -> float:
    """Seconds in Z3 alone: parsing the assertion and building the three queries are left out."""
    formula = read(text, loop.scope)
    hypothesis = both(*(assumed(formula, cut.columns) for cut in obligations.cuts.values()))
    ways: dict[str, list[Term]] = defaultdict(list)
    for each in obligations.arrivals:
        given = [hypothesis] if each.obligation == "preserved" else []
        ways[each.obligation].append(both(*given, *each.point.path, broken(formula, each.columns)))
    ways["goal"] = [both(hypothesis, *each.point.path, each.broken) for each in obligations.hazards]
    terms = [either(*ways[name]) for name in ("entry", "preserved", "goal")]
    queries = ["".join(symbol.command for symbol in reach([term], {})) + f"(assert {term.text})" for term in terms]
    started = time.perf_counter()
    for query in queries:
        solver = z3.Solver()
        solver.from_string(query)
        solver.check()
    return time.perf_counter() - started


def measure_engine(paths: Sequence[Path]) -> dict[Path, list[str]]:
    preparing, ours, theirs, verdicts, played = [], [], [], Counter[str](), {}
    for seed, path in enumerate(paths):
        started = time.perf_counter()
        puzzle = engine.prepare(engine.load_levels(path)[0])
        preparing.append(time.perf_counter() - started)
        assert puzzle.level.program is not None
        loop, match, obligations = puzzle.level.loops[0], Match(puzzle), Obligations(puzzle.level.program)
        played[path] = mix(loop, random.Random(seed))
        for text in played[path]:
            started = time.perf_counter()
            move = match.play(text)
            ours.append(time.perf_counter() - started)
            verdicts[match.judgements[move.id].verdict] += 1
        theirs += [with_new_solvers(obligations, loop, text) for text in played[path]]
    print(f"Preparing {len(paths)} levels, all detectors: {percentiles(preparing)}")
    print(f"{len(ours)} verdicts, {dict(verdicts)}: {percentiles(ours)}")
    print(f"Three new solvers: {percentiles(theirs)}")
    print(f"Ratio of medians: {statistics.median(theirs) / statistics.median(ours):.1f}")
    return played


def measure_service(played: dict[Path, list[str]]) -> None:
    waits, probes = [], []
    with tempfile.TemporaryDirectory() as folder, Service(folder) as service:
        service.manage("import_levels", *played)
        for path, texts in played.items():
            player = service.register(f"player-{path.stem}")
            for text in texts:
                started = time.perf_counter()
                player.play(path.stem, text)
                waits.append(time.perf_counter() - started)
                started = time.perf_counter()
                player.get("seasons/")
                probes.append(time.perf_counter() - started)
    print(f"Submit to verdict on the idle embedded service, polling every 20 ms: {percentiles(waits)}")
    print(f"A plain GET on the same service: {percentiles(probes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--service-levels", type=int, default=8)
    options = parser.parse_args()
    played = measure_engine(sets.sample(sets.programs(options.sets, "code2inv"), options.sample))
    if options.service_levels:
        measure_service(dict(sets.sample(list(played.items()), options.service_levels)))


if __name__ == "__main__":
    main()
