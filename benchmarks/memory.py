"""How Loopwright does on C with pointers.

    python -m benchmarks.memory SETS [--only loads,unsafe,scale] [--sample 10] [--seconds 60] [--wp-timeout 10]

loads   how many of TPDB's programs that use alloca become levels, and of the files with loops in musl's src/string
        and in ACSL by Example
unsafe  that under `checked` no program of TPDB's that makes a memory error is proved, with every machine at work
scale   the time to read a generated file of pointer loops, and one ten times as long
own     how many of ACSL by Example's files `prove --own --trust-lemmas` confirms, as they are and with a postcondition
        negated. A negated one gets three times as long as its original took, and at least a second.
lemmas  how many it confirms without --trust-lemmas
exports how many of the proofs of `own` Frama-C accepts in full

Times are CPU seconds. Every miss is printed with its cause. benchmarks/sets.py says how to lay out SETS.
"""

import argparse
import re
import statistics
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from benchmarks import sets
from benchmarks.real_c import Result, check_export, confirms, report
from scoring import budgets
from scoring.engine import Game, load_levels, load_program, prepare
from scoring.errors import Refusal
from scoring.programs.c.front_end import read_again, read_program
from scoring.programs.form import Program
from scoring.programs.options import ReadOptions
from scoring.programs.proofs.own import prove_own
from scoring.programs.proofs.prover import Proof, Prover

PARTS = ("loads", "unsafe", "scale", "own", "lemmas", "exports")
OWN_TITLES = {
    "own": "own: with --trust-lemmas",
    "negated": "own: with a postcondition negated",
    "lemmas": "lemmas: without --trust-lemmas",
    "exports": "exports: given to Frama-C",
}
FUNCTION = """
struct span{n} {{ char *from; int length; }};
static int work{n}(char *text, int c) {{
  struct span{n} whole = {{text, 0}};
  char *last = 0;
  for (char *p = whole.from; *p; p++) {{ if (*p == c) last = p; whole.length++; }}
  return last ? last - text : whole.length;
}}"""


def looping(root: Path, name: str) -> list[Path]:
    pattern = re.compile(r"\b(for|while)\s*\(|\bgoto\b")
    return [each for each in sets.programs(root, name) if pattern.search(each.read_text(errors="replace"))]


def book_options(root: Path) -> ReadOptions:
    """-I for the book's folder, and for each one in it."""
    folder = sets.folder_of(root, "acsl-by-example")
    return ReadOptions(
        include_folders=tuple(str(each) for each in sorted(folder.glob("**/")) if folder in (each, each.parent))
    )


def load_one(path: Path, options: ReadOptions) -> Result:
    start = time.process_time()
    try:
        [level] = load_levels(path, options)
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


def own_result(path: Path, program: Program, seconds: float) -> tuple[Result, Proof]:
    start = budgets.spent()
    own = prove_own(Prover(program), {}, seconds)
    proof, spent = own.proof, budgets.spent() - start
    if confirms(proof):
        return Result(path, "confirmed", " ".join(own.notices), spent), proof
    outcome = "failed" if "fails" in (proof.entry, proof.preserved, proof.goal) else "left undecided"
    return Result(path, outcome, f"entry {proof.entry}, preserved {proof.preserved}, goal {proof.goal}", spent), proof


def with_a_postcondition_negated(program: Program) -> Program | None:
    """The file's name picks which."""
    unit = read_again(program).unit
    spans = [
        (clause.offset, end)
        for each, _ in unit.functions[program.function].contracts
        for clause, end in zip(each.clauses, [*(x.offset for x in each.clauses[1:]), each.end], strict=True)
        if clause.keyword == "ensures"
    ]
    if not spans:
        return None
    start, end = spans[sum(program.file.encode()) % len(spans)]
    file, clause = unit.sources.file_at(start), re.sub("//.*", "", unit.source[start:end])
    negated = re.sub(r"(?s)ensures\s+(?:\w+\s*:)*(.*);", r"ensures !(\1);", clause)
    texts = {"": program.source, **program.headers}
    texts[file.path] = unit.source[file.start : start] + negated + unit.source[end : file.end]
    return read_program(texts[""], program.file, program.options, texts.get)


def check_own(
    path: Path, options: ReadOptions, seconds: float, wp_timeout: int, parts: Collection[str]
) -> dict[str, Result]:
    found = {}
    try:
        if "lemmas" in parts:
            found["lemmas"] = own_result(path, load_program(path, options, own=True), seconds)[0]
        if "own" not in parts and "exports" not in parts:
            return found
        program = load_program(path, options, own=True, trust_lemmas=True)
    except Refusal as refusal:
        return dict.fromkeys({"own", "lemmas"} & set(parts), Result(path, "refused", str(refusal)))
    found["own"], proof = own_result(path, program, seconds)
    if confirms(proof) and "own" in parts and (changed := with_a_postcondition_negated(program)):
        result, attempt = own_result(path, changed, max(1, 3 * found["own"].seconds))
        wrong = Result(path, "WRONGLY CONFIRMED", "a negated postcondition holds")
        found["negated"] = wrong if confirms(attempt) else replace(result, cause="")
    if confirms(proof) and "exports" in parts:
        found["exports"] = check_export(path, program, proof, f"-wp-timeout={wp_timeout}", "-wp-par=1")
    return found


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
    parser.add_argument(
        "--seconds", type=float, default=float(budgets.PROOF), help="for each proof; as `prove` by default"
    )
    parser.add_argument("--wp-timeout", type=int, default=10, help="Frama-C's seconds for each goal")
    options = parser.parse_args()
    parts = options.only.split(",")
    if unknown := set(parts) - set(PARTS):
        parser.error(f"--only takes {', '.join(PARTS)}, not {', '.join(sorted(unknown))}")
    for name in ("tpdb-alloca", "musl", "acsl-by-example") if "loads" in parts else ():
        paths = (sets.programs if name == "tpdb-alloca" else looping)(options.sets, name)
        reading = book_options(options.sets) if name == "acsl-by-example" else ReadOptions()
        results = [load_one(each, reading) for each in sets.sample(paths, options.sample)]
        report(f"loads: {name}", results)
        print(f"    the median takes {statistics.median(each.seconds for each in results if each.seconds):.2f} s")
    if "unsafe" in parts:
        paths = sets.sample(sets.programs(options.sets, "tpdb-unsafe"), options.sample)
        report("unsafe: under checked", [judge_unsafe(each) for each in paths])
    if "scale" in parts:
        short, long = (min(seconds_to_read(count) for _ in range(2)) for count in (15, 150))
        print(f"scale: 15 functions take {short:.2f} s, and 150 take {long:.2f} s, or {long / short:.1f} times as long")
    if OWN_TITLES.keys() & parts:
        paths = sets.sample(looping(options.sets, "acsl-by-example"), options.sample)
        checked = [
            check_own(each, book_options(options.sets), options.seconds, options.wp_timeout, parts) for each in paths
        ]
        for part, title in OWN_TITLES.items():
            if results := [each[part] for each in checked if part in each]:
                report(title, results)


if __name__ == "__main__":
    main()
