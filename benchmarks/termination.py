"""What the machines decide of the termination competition's integer programs, and how long a measure's verdict takes.

    python -m benchmarks.termination SETS [--results FILE] [--sample N] [--only NAME...] [--detector NAME...]
        [--frama-c N] [--verdicts N]

Each program is prepared as `detect --termination` prepares it. With --results, each result is added to a JSON Lines
file as it comes, and the programs that are already there are not run again.
"""

import argparse
import json
import os
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks import sets
from benchmarks.real_c import check_exported
from scoring import budgets, engine
from scoring.assertions.aiming import aimed
from scoring.assertions.statements import read_statement
from scoring.assertions.tree import Node
from scoring.judging.match import Match
from scoring.programs.frama_c.export import export_acsl

PROGRAMS, ANSWERS = "TPDB/C_Integer/Stroeder_15", "starexec-master/Y2023/C_Integer.VBS.json"
AGREEING = {"proved": "YES", "refuted": "NO"}


@dataclass(frozen=True)
class Decision:
    program: str
    termination: str
    # CPU time from the file to the puzzle, and the part of it that `ranking` took.
    seconds: float
    ranking_seconds: float
    by_guard: bool
    # One measure or divergence a loop, and the invariants that they need.
    claims: list[str]
    invariants: list[str]


def decide(path: Path, only: Sequence[str]) -> Decision:
    started = budgets.spent()
    puzzle = engine.prepare(engine.load_levels(path, termination=True)[0], only=only, for_play=False)
    seconds = budgets.spent() - started
    shown = {each["loop"]: each for each in engine.shown_arguments(puzzle.arguments, puzzle.level.scopes)[::-1]}
    for report in (each for each in puzzle.reports if each.problem):
        print(f"{path.name}: {report.detector}: {report.problem}")
    return Decision(
        path.name,
        puzzle.termination_given(puzzle.arguments),
        round(seconds, 2),
        sum(each.seconds for each in puzzle.reports if each.detector == "ranking"),
        puzzle.termination_given([each for each in puzzle.arguments if each.detector == "guard"]) == "proved",
        [f"{loop}: {each['text']}" for loop, each in sorted(shown.items())],
        list(dict.fromkeys(text for each in shown.values() for text in each["needs"])),
    )


def decisions(paths: Sequence[Path], only: Sequence[str], results: Path) -> list[Decision]:
    with results.open("a+", encoding="utf-8") as file:
        file.seek(0)
        done = {each.program: each for each in (Decision(**json.loads(line)) for line in file)}
        for path in (each for each in paths if each.name not in done):
            done[path.name] = decide(path, only)
            print(json.dumps(asdict(done[path.name])), file=file, flush=True)
    return [done[path.name] for path in paths]


def report_decisions(found: Sequence[Decision], answers: Path) -> None:
    best = {Path(name).name: set(said) for name, said in json.loads(answers.read_text(encoding="utf-8")).items()}
    decided, times = [each for each in found if each.termination in AGREEING], [each.seconds for each in found]
    against = [x.program for x in decided if best[x.program] & set(AGREEING.values()) - {AGREEING[x.termination]}]
    print(f"{len(decided)} of {len(found)} decided: {dict(Counter(each.termination for each in found))}")
    print(f"  by guard's measures alone: {sum(each.by_guard for each in found)}")
    print(f"  against the competition's answers: {', '.join(against) or 'none'}")
    print(f"  CPU time: median {statistics.median(times):.2f} s, slowest {max(times):.1f} s")
    for each in (each for each in found if each.termination == "open"):
        answer = " ".join(sorted(best[each.program] & set(AGREEING.values()))) or "open"
        print(f"  open, {each.seconds:4.1f} s, the competition says {answer}: {each.program}")


def report_exports(folder: Path, found: Sequence[Decision], count: int) -> None:
    """Of the programs in which every loop has a measure of one part."""
    outcomes, exports = Counter[str](), []
    for each in (each for each in found if each.termination == "proved"):
        program = engine.load_program(folder / each.program)
        measures, invariants = dict[int, Sequence[Node]](), dict[int, list[Node]]()
        for loop, text in map(aimed, [*each.claims, *each.invariants]):
            statement = read_statement(text, program.scopes[loop], limited=False)
            if statement.kind == "decreases":
                measures[loop] = statement.parts
            else:
                invariants.setdefault(loop, []).extend(statement.parts)
        if all(len(parts) == 1 for parts in measures.values()):
            exports.append((each.program, export_acsl(program, invariants, measures=measures)))
    for name, export in sets.sample(exports, count):
        result = check_exported(folder / name, export)
        outcomes[result.outcome] += 1
        if result.outcome != "accepted":
            print(f"  export {result.outcome}: {name}: {result.cause}")
    print(f"Frama-C, on {outcomes.total()} of the {len(exports)} exports with single measures: {dict(outcomes)}")


def report_verdicts(folder: Path, found: Sequence[Decision], count: int) -> None:
    """Plays `ranking`'s answers, and a wrong copy of each, on levels that only the baseline has seen."""
    times: dict[str, list[float]] = {"invariant": [], "measure": []}
    verdicts = {kind: Counter[str]() for kind in times}
    for each in sets.sample([x for x in found if x.termination == "proved" and x.invariants], count):
        level = engine.load_levels(folder / each.program, termination=True)[0]
        match = Match(engine.prepare(level, only=("source", "daikon", "guard"), for_play=False))
        moves = [("invariant", x) for text in each.invariants for x in (text, f"{text} && {_other(level, text)} != 7")]
        moves += [("measure", x) for text in each.claims for x in (f"{text} + 9*{_other(level, text)}", text)]
        for kind, line in moves:
            started = budgets.spent()
            loop, text = aimed(line)
            move = match.play(text, loop)
            times[kind].append(budgets.spent() - started)
            verdicts[kind][match.judgements[move.id].verdict] += 1
    medians = {kind: statistics.median(each) for kind, each in times.items()}
    for kind, median in medians.items():
        print(f"{kind}: median {1000 * median:.1f} ms of CPU time, {dict(verdicts[kind])}")
    print(f"A measure takes {medians['measure'] / medians['invariant']:.2f} times as long as an invariant.")


def _other(level: engine.SampledLevel, line: str) -> str:
    """A column that the line's loop changes."""
    return next((each.name for each in level.scopes[aimed(line)[0]].columns if each.changes), "1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--results", type=Path, default=Path(os.devnull), help="a file to add to and resume from")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="these files only")
    parser.add_argument("--detector", nargs="+", default=[], metavar="NAME", help="these machines only")
    parser.add_argument("--frama-c", type=int, metavar="N", help="give so many of the exports to Frama-C")
    parser.add_argument("--verdicts", type=int, metavar="N", help="time the verdicts on so many of the programs")
    options = parser.parse_args()
    folder = options.sets / PROGRAMS
    paths = [each for each in sorted(folder.glob("*.c")) if not options.only or each.name in options.only]
    if not paths:
        raise SystemExit(f"{folder} has no such programs. benchmarks/sets.py says how to lay out the sets.")
    found = decisions(sets.sample(paths, options.sample), options.detector, options.results)
    report_decisions(found, options.sets / ANSWERS)
    if options.frama_c:
        report_exports(folder, found, options.frama_c)
    if options.verdicts:
        report_verdicts(folder, found, options.verdicts)


if __name__ == "__main__":
    main()
