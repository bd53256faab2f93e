"""Frama-C proves each random clause that holds in our run of a function, and the negation of each that does not."""

import re
import subprocess

from tests.support.random_acsl import INPUTS, RandomClause, function_with
from tests.support.running import run
from tests.support.tools import need, slow

SEEDS = range(40)


def as_we_find_it(seed):
    """The clause or its negation, whichever holds, named for its seed."""
    clause = RandomClause(seed)
    [holding] = [
        text
        for text in (clause.text, f"!({clause.text})")
        if run(function_with([(clause.keyword, text)]), INPUTS)[1].ending == "finished"
    ]
    return clause.keyword, f"seed{seed}: {holding}"


@slow
def test_frama_c_gives_random_clauses_the_value_that_we_do(tmp_path):
    clauses = {seed: as_we_find_it(seed) for seed in SEEDS}
    (tmp_path / "all.c").write_text(function_with(clauses.values()))
    command = [
        need("frama-c"),
        "-machdep",
        "gcc_x86_64",
        "-wp",
        "-wp-prover",
        "z3",
        "-wp-par",
        "1",
        "-wp-timeout",
        "30",
    ]
    said = subprocess.run([*command, tmp_path / "all.c"], capture_output=True, text=True).stdout
    counts = re.search(r"Proved goals: *(\d+) / (\d+)", said)
    assert counts, said
    assert [clauses[int(seed)] for seed in re.findall(r"Goal \w+_seed(\d+) : (?!Valid)", said)] == []
    assert int(counts[2]) == int(counts[1]) >= len(clauses)
