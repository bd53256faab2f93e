"""How Loopwright does on C with pointers.

    python -m benchmarks.memory SETS [--only loads,unsafe,scale] [--sample 10]

loads   how many of TPDB's programs that use alloca, and of musl's string functions that have a loop, become levels
unsafe  that under `checked` no program of TPDB's that makes a memory error is proved, with every machine at work
scale   the time to read a generated file of pointer loops, and one ten times as long

Times are CPU seconds. Every miss is printed with its cause. benchmarks/sets.py says how to lay out SETS.
"""

import argparse
import re
import statistics
import time
from pathlib import Path

from benchmarks import sets
from benchmarks.real_c import Result, report
from scoring.engine import Game, load_levels, prepare
from scoring.errors import Refusal
from scoring.programs.c.front_end import read_program
from scoring.programs.options import ReadOptions

PARTS = ("loads", "unsafe", "scale")
FUNCTION = """
struct span{n} {{ char *from; int length; }};
static int work{n}(char *text, int c) {{
  struct span{n} whole = {{text, 0}};
  char *last = 0;
  for (char *p = whole.from; *p; p++) {{ if (*p == c) last = p; whole.length++; }}
  return last ? last - text : whole.length;
}}"""


def load_one(path: Path) -> Result:
    start = time.process_time()
    try:
        [level] = load_levels(path)
    except Refusal as refusal:
        return Result(path, "refused", f"line {refusal.line}: {refusal.cause.partition('. ')[0]}")
    unreached = [str(loop.number) for loop in level.loops if not loop.rows]
    outcome = "no loop reached" if len(unreached) == len(level.loops) else "imported"
    cause = f"no run reaches loop {', '.join(unreached)}" if unreached else ""
    return Result(path, outcome, cause, time.process_time() - start)


def judge_unsafe(path: Path) -> Result:
    try:
        [level] = load_levels(path, ReadOptions(integers="checked"))
        outcome = "refuted" if level.refutation else Game(prepare(level)).goal
    except Refusal as refusal:
        return Result(path, "refused", refusal.cause.partition(". ")[0])
    return Result(path, outcome, "" if outcome == "refuted" else "no run was found to break it")


def seconds_to_read(functions: int) -> float:
    calls = " + ".join(f"work{n}(text, c)" for n in range(functions))
    source = "".join(FUNCTION.format(n=n) for n in range(functions))
    start = time.process_time()
    read_program(f"{source}\nint main(char *text, int c) {{ return {calls}; }}", "scale.c", integers="checked")
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    parser.add_argument("--only", default=",".join(PARTS), help="parts to run, with commas between")
    parser.add_argument("--sample", type=int, help="take this many programs from each set")
    options = parser.parse_args()
    parts = options.only.split(",")
    if unknown := set(parts) - set(PARTS):
        parser.error(f"--only takes {', '.join(PARTS)}, not {', '.join(sorted(unknown))}")
    for name in ("tpdb-alloca", "musl") if "loads" in parts else ():
        paths = sets.programs(options.sets, name)
        looping = [
            each for each in paths if re.search(r"\b(for|while)\s*\(|\bgoto\b", each.read_text(errors="replace"))
        ]
        results = [load_one(each) for each in sets.sample(looping if name == "musl" else paths, options.sample)]
        report(f"loads: {name}", results)
        print(f"    the median takes {statistics.median(each.seconds for each in results if each.seconds):.2f} s")
    if "unsafe" in parts:
        paths = sets.sample(sets.programs(options.sets, "tpdb-unsafe"), options.sample)
        report("unsafe: under checked", [judge_unsafe(each) for each in paths])
    if "scale" in parts:
        short, long = (min(seconds_to_read(count) for _ in range(2)) for count in (15, 150))
        print(f"scale: 15 functions take {short:.2f} s, and 150 take {long:.2f} s, or {long / short:.1f} times as long")


if __name__ == "__main__":
    main()
