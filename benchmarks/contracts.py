"""How many of the machines' proofs of Loopy's recursive programs Frama-C accepts, with their contracts.

python -m benchmarks.contracts SETS [--sample N]
"""

import argparse
from pathlib import Path

from benchmarks import sets
from benchmarks.real_c import Result, check_exported, report
from scoring import budgets, engine
from scoring.assertions.tree import Node
from scoring.budgets import Deadline
from scoring.errors import Refusal
from scoring.judging.puzzle.preparation import until_proved
from scoring.programs.frama_c.export import export_acsl

PROGRAMS = "loop-invariant-gen-experiments/dataset/recursive_functions"


def check(path: Path) -> Result | None:
    """None unless the machines prove it."""
    try:
        [level] = engine.load_levels(path)
        bench, machine = until_proved(level)
    except Refusal:
        return None
    if machine is None or bench.houdini is None or level.program is None:
        return None
    facts, invariants = [fact.claim for fact in bench.facts if fact.proved], dict[int, list[Node]]()
    needed = bench.houdini.shrink(facts, (), Deadline(budgets.SHRINKING))
    for claim in facts if needed is None else needed:
        invariants.setdefault(claim.loop, []).append(claim.formula)
    try:
        return check_exported(path, export_acsl(level.program, invariants))
    except Refusal as refusal:
        return Result(path, "refused", str(refusal))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--sample", type=int)
    given = parser.parse_args()
    paths = sets.sample(sorted((given.sets / PROGRAMS).rglob("*.c")), given.sample)
    report(f"the proofs among {len(paths)} programs", list(filter(None, map(check, paths))))
