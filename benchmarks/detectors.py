"""How much the detectors find, and how fast, beside what Daikon and DIG report.

    python -m benchmarks.detectors DATA [--sets FOLDER] [--only PART...]

DATA holds traces/ (tables with expected.jsonl), daikon/ (traces with Daikon's output), dig/ and nla-invariants.jsonl.
FOLDER is laid out as benchmarks/sets.py says.
"""

import argparse
import json
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.sets import known_invariants
from scoring.assertions.aiming import aimed
from scoring.assertions.fitting import read
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import Node
from scoring.budgets import Deadline
from scoring.detectors import algebra, daikon
from scoring.detectors.protocol import Detector, Scene
from scoring.engine import load_levels, prepare
from scoring.errors import Refusal
from scoring.judging.match import Match
from scoring.level import Loop, Row, SampledLevel
from scoring.tables.daikon.declarations import declaration, header_of, records
from scoring.tables.daikon.output import Translator, lines_about
from scoring.tables.daikon.terms import Inexpressible
from scoring.tables.files import read_tables
from scoring.tables.lines import lines_of
from tests.support.detecting import implied

# What the peers took on a 2-core machine, as whole processes.
DAIKON_TIME, DIG_TIME = "1.9 to 2.3 s", "19 to 31 s"
SLOW_FOR_DIG = ("division.csv", "square_root.csv", "peasant_product.csv")


def findings(detect: Detector, level: SampledLevel, loop: Loop) -> list[Node]:
    found = detect(Scene(level, Deadline(60)))
    return [each.formula for each in found if each.loop == loop.number and not each.needs_proof]


def expected_lines(data: Path) -> Iterator[str]:
    counts = {(arrays, kind): [0, 0] for arrays in (False, True) for kind in ("detectable", "beyond")}
    for entry in map(json.loads, (data / "traces/expected.jsonl").read_text(encoding="utf-8").splitlines()):
        [level] = read_tables(data / "traces" / entry["table"])
        match = Match(prepare(level))
        for kind in ("detectable", "beyond"):
            for text in entry[kind]:
                verdict = match.judgements[match.play(text).id].verdict
                known = verdict in ("detectable", "trivial")
                counts[entry["arrays"], kind][0] += known
                counts[entry["arrays"], kind][1] += 1
                if verdict != "unproved" if kind == "beyond" else not known:
                    yield f"  {entry['table']}: {kind} line {text} is {verdict}"
    for (arrays, kind), (found, lines) in counts.items():
        tables = "array tables" if arrays else "integer tables"
        yield f"{tables}: {found} of {lines} `{kind}` lines are judged detectable or trivial"


def is_of_integers(line: str, others: set[str]) -> bool:
    """Whether a line of Daikon's speaks only of integers, integer arrays and lengths."""
    names = re.findall(r"(?:::)?[A-Za-z_]\w*(?:\[)?", re.sub(r"size\([^()]*\)", "", line))
    return '"' not in line and others.isdisjoint(names)


def other_variables(declarations: Path) -> dict[str, set[str]]:
    """For each function, its floats, strings and pointers. An array is named with its opening bracket."""
    found: dict[str, set[str]] = {}
    for record in records(lines_of(declarations)):
        if record[1][0].startswith("ppt "):
            point = declaration(record)
            found.setdefault(point.name.partition(":::")[0], set()).update(
                header_of(each.name) + "[" * each.is_array
                for each in point.variables
                if each.why_left_out or each.is_pointer
            )
    return found


def daikon_traces(data: Path) -> Iterator[str]:
    for name in ("replace", "tot_info"):
        output = (data / f"daikon/{name}.default.txt").read_text(encoding="utf-8")
        others = other_variables(data / f"daikon/{name}.decls")
        found = lines = 0
        for level in read_tables(data / f"daikon/{name}.dtrace.gz"):
            facts = {loop.number: findings(daikon.detect, level, loop) for loop in level.loops if loop.rows}
            for loop, heading, line in lines_about(output, level):
                if isinstance(loop, Loop) and is_of_integers(line, others[heading.partition(":::")[0]]):
                    lines += 1
                    try:
                        answer: bool | str | None = implied(
                            loop.scope, facts[loop.number], Translator(loop).formula(line)
                        )
                    except Inexpressible as reason:
                        answer = str(reason)
                    found += answer is True
                    if answer is not True:
                        yield f"  {heading} {line[:60]}: {answer}"
        yield f"{name}: {found} of Daikon's {lines} integer and integer-array lines are implied ({found / lines:.1%})"


def dig_tables(data: Path) -> Iterator[str]:
    for path in sorted((data / "dig").glob("*.csv")):
        try:
            [level] = read_tables(path)
            yield f"{path.name}: rows by point {[len(loop.rows) for loop in level.loops]}"
        except Refusal as refusal:
            yield f"refused: {refusal}"


def nla(data: Path, sets: Path) -> Iterator[str]:
    found = lines = 0
    for path, assertions in known_invariants(sets, "nla", data / "nla-invariants.jsonl"):
        puzzle = prepare(load_levels(path)[0])
        for number, text in map(aimed, assertions):
            loop = next(loop for loop in puzzle.level.loops if loop.number == number)
            facts = [fact.formula for fact in puzzle.facts if (fact.detector, fact.loop) == ("algebra", loop.number)]
            answer = implied(loop.scope, facts, read(text, loop.scope))
            found, lines = found + (answer is True), lines + 1
            if answer is not True:
                yield f"  {path.name} {number}: {text}: implied is {answer}"
    yield f"algebra's facts alone imply {found} of {lines} NLA invariants"


def division_rows(count: int) -> SampledLevel:
    """The six integers at the inner loop of long division by doubling."""
    chance, states = random.Random(0), list[tuple[int, ...]]()
    while len(states) < count:
        x, y = chance.randint(1, 100_000), chance.randint(1, 300)
        q, r = 0, x
        while r >= y:
            a, b = 1, y
            states.append((x, y, q, r, a, b))
            while r >= 2 * b:
                a, b = 2 * a, 2 * b
                states.append((x, y, q, r, a, b))
            q, r = q + a, r - b
    rows = tuple(Row(state, 0, place) for place, state in enumerate(states[:count]))
    return SampledLevel("division", (Loop(1, "table", None, Scope(tuple(map(Column, "xyqrab"))), rows, 0),))


def milliseconds(detect: Detector, level: SampledLevel) -> float:
    """The least processor time of seven runs: whatever else the machine does can only add to it."""
    times = []
    for _ in range(7):
        start = time.process_time()
        list(detect(Scene(level, Deadline(600))))
        times.append(1000 * (time.process_time() - start))
    return min(times)


def speed(data: Path) -> Iterator[str]:
    for table in SLOW_FOR_DIG:
        [level] = read_tables(data / "traces" / table)
        yield f"algebra on {table}: {milliseconds(algebra.detect, level):.0f} ms (DIG: {DIG_TIME})"
    levels = [division_rows(count) for count in (5_000, 50_000, 500_000)]
    for name, detect in (("daikon", daikon.detect), ("algebra", algebra.detect)):
        small, medium, large = (milliseconds(detect, level) for level in levels)
        peer = f" (Daikon: {DAIKON_TIME})" if name == "daikon" else ""
        yield f"{name} on 5,000 rows of 6 integers: {small:.0f} ms{peer}"
        yield f"{name} on 50,000: {medium:.0f} ms, {medium / small:.1f} times as long"
        yield f"{name} on 500,000: {large:.0f} ms, {large / medium:.1f} times as long again"


def main(arguments: Sequence[str] | None = None) -> None:
    parts: dict[str, Callable[[], Iterator[str]]] = {
        "tables": lambda: expected_lines(options.data),
        "daikon": lambda: daikon_traces(options.data),
        "dig": lambda: dig_tables(options.data),
        "nla": lambda: nla(options.data, options.sets) if options.sets else iter(["NLA is skipped: give --sets"]),
        "speed": lambda: speed(options.data),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args(arguments)
    for part in options.only:
        for line in parts[part]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
