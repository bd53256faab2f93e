"""The audit's time and memory, beside what Lark takes just to parse the same corpus.

    python -m benchmarks.audit [--count N] [--times K]

Each figure is one whole process, start-up included. The audit is the real command. Lark has the product's own
grammar, LALR and an inline transformer that only makes tuples.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.stormbound_corpus import TABLE_1, THESIS_SIZE, write_corpus

ROOT = Path(__file__).parent.parent
JUST_PARSE = """
import sys
from lark import Lark, Transformer

class Tuples(Transformer):
    constructed = variable = constant = field = tuple

parser = Lark.open("scoring/assertions/notation/stormbound.lark", parser="lalr", transformer=Tuples())
for line in open(sys.argv[1], encoding="utf-8"):
    parser.parse(line)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: str


def measure(*arguments: str | Path) -> Cost:
    """CPU time, which other work on the machine disturbs less than it does the clock."""
    with subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed.")
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the audit against Lark alone.")
    parser.add_argument("--count", type=int, default=THESIS_SIZE)
    parser.add_argument("--times", type=int, default=10, help="how much larger the second corpus is; 1 skips it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        write_corpus(corpus, options.count)
        lark = measure("-c", JUST_PARSE, corpus)
        audit = measure("manage.py", "audit", corpus, "--json")
        found = json.loads(audit.output)
        with corpus.open(encoding="utf-8") as lines:
            distinct = len(set(map(hash, lines)))
        print(f"{found['total']:,} assertions, {distinct:,} distinct, {found['unreadable']} unreadable")
        print(f"{'operator':10}{'mean':>8}{'Table 1':>9}")
        for name, count in TABLE_1.items():
            print(f"{name:10}{found['operators'][name]['mean']:8.2f}{count / THESIS_SIZE:9.2f}")
        print(f"\nLark alone  {lark.seconds:7.2f} s {lark.megabytes:5.0f} MB")
        ratio = f"{audit.seconds / lark.seconds:.2f} times Lark (target: 1.5, under 200 MB)"
        print(f"audit       {audit.seconds:7.2f} s {audit.megabytes:5.0f} MB  {ratio}", flush=True)
        if options.times > 1:
            write_corpus(corpus, options.count * options.times)
            large = measure("manage.py", "audit", corpus, "--json")
            ratio = f"{large.seconds / audit.seconds:.1f} times as long (target: {1.1 * options.times:g})"
            print(f"{f'audit, ×{options.times}':12}{large.seconds:7.2f} s {large.megabytes:5.0f} MB  {ratio}")


if __name__ == "__main__":
    main()
