"""Coverage-guided fuzzing of everything that reads a user's text. Needs `pip install atheris`.

    python -m benchmarks.fuzz TARGET [--seconds N] [--keep FOLDER] [--replay FILE]

Bad input may raise Refusal or InvalidAssertion. Anything else is a crash, and so is an input that takes too long.
A crash stops the run and saves its input under the `--keep` folder, where the inputs found so far also stay.
"""

import argparse
import io
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import atheris

from benchmarks import annotated
from scoring.corpus.listing import csv_writer

with atheris.instrument_imports(include=["scoring"]):
    from scoring.assertions.fitting import read
    from scoring.assertions.notation.parsing import parse
    from scoring.assertions.notation.printing import to_acsl, to_c, to_english, to_stormbound, translations
    from scoring.assertions.scope import Column, Scope, at
    from scoring.corpus.audit import audit
    from scoring.corpus.listing import Listing
    from scoring.corpus.rules import load_rules, read_rules, shape_verdict
    from scoring.errors import InvalidAssertion, Refusal
    from scoring.programs.c.front_end import read_program
    from scoring.programs.proofs.obligations import Obligations
    from scoring.tables.daikon.output import read_daikon_output
    from scoring.tables.files import read_tables

ROOT = Path(__file__).parent.parent
SCRATCH = tempfile.TemporaryDirectory()
SLOWEST_SECONDS = 20
RULES = load_rules("published")
SCOPE = Scope(
    (
        *map(Column, ("x", "y", "n", "or", "p->f", "*p", "orig(n)", "return", "::g", at("x", "LoopEntry"))),
        *(Column(name, "array") for name in ("a", "b", "orig(a)")),
        *(Column(name, "pointer") for name in ("p", "address(a)")),
    ),
    {"SIZE": 8},
)

ASSERTIONS = [
    r"loop invariant 0 <= x < n && \forall int i, j; i < j ==> a[i] <= \at(a, Pre)[j];",
    r"assert(\valid(a + (0 .. n - 1)) and not p->f = NULL => (unsigned char)*p ≥ -2**y)",
    r"x > 0 ? pow2(y | 0x1F) : sum(a[0..x]) + `or` == max(\result, ::g, 'c') <==> defined(x / SIZE) || a != b",
]
STORMBOUND = [
    'FOr (FGt (Add (Const) (Var "x")) (Mod (Var "y") (Const (-3)))) (Ftrue)',
    'FAnd(FNot(FValid(GetField(Deref("p"))"f")(Const 0)(SizeOf(Var “n”))))(FNeq (ArrayIx (Var "a") Error) Null)',
]
TABLE = "run,iteration,x,n,a\n1,0,0,3,[1 2 3]\n1,1,-4,3,[]\n2,0,null,0x10,[7]\n"
TRACE = """decl-version 2.0

ppt ..f():::ENTER
  ppt-type enter
  variable n
    var-kind variable
    rep-type int
    dec-type int
  variable a
    var-kind variable
    rep-type hashcode
    dec-type int*
  variable a[..]
    var-kind array
    enclosing-var a
    array 1
    rep-type int[]
    dec-type int[]

ppt ..f():::EXIT0
  ppt-type subexit
  variable return
    var-kind return
    rep-type int
    dec-type int

..f():::ENTER
this_invocation_nonce
1
n
3
1
a
0x10
1
a[..]
[ 1 2 3 ]
1

..f():::EXIT0
this_invocation_nonce
1
return
nonsensical
2
"""
DAIKON_OUTPUT = """=====
..f():::ENTER
n one of { 1, 2 }
a[] elements >= 0
a[] sorted by <
a[0..n-1] == [1, 2]
n in a[]
size(a[]) - 2 * n + 1 == 0
n == 1  (mod 2)
(n == 0) ==> (a != null)
=====
..f():::EXIT
return == max(orig(n), sum(orig(a[])))
"""


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _saved(name: str, data: bytes) -> Path:
    path = Path(SCRATCH.name, name)
    path.write_bytes(data)
    return path


def _zipped(content: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("f/loopI/human/1/prop", content)
    return packed.getvalue()


def assertion(data: bytes) -> None:
    text = _text(data)
    try:
        written = parse(text, words=SCOPE.definitions, names=SCOPE.names)
        for printer in (to_c, to_acsl, to_english, to_stormbound):
            printer(written)
        shape_verdict(text, RULES, SCOPE)
        fitted = read(text, SCOPE)
        translations(text, SCOPE)
    except InvalidAssertion as error:
        assert 1 <= error.column <= len(text) + 1, "the error points outside the text"
        return
    try:
        assert read(to_c(fitted), SCOPE, limited=False) == fitted, "it reads back as another tree"
    except InvalidAssertion as error:
        raise AssertionError("it does not read back") from error


def corpus(data: bytes) -> None:
    for name in ("corpus.zip",) if data.startswith(b"PK") else ("corpus.txt", "corpus.csv"):
        with suppress(Refusal):
            audit(_saved(name, data), RULES, trees=True, each=Listing([csv_writer(io.StringIO())], RULES).add).as_json()


def rules(data: bytes) -> None:
    shape_verdict(STORMBOUND[0], read_rules(_text(data), "rules.toml"))


def table(data: bytes) -> None:
    read_tables(_saved("table.csv", data))


def trace(data: bytes) -> None:
    read_tables(_saved("trace.dtrace", data))


TRACED = read_tables(_saved("traced.dtrace", TRACE.replace("nonsensical\n2", "4\n1").encode()))[0]


def daikon_output(data: bytes) -> None:
    read_daikon_output(_text(data), TRACED)


def program(data: bytes) -> None:
    read_program(_text(data), "program.c")


def acsl(data: bytes) -> None:
    """With the options that read every clause, and then with the one that takes the hints away."""
    whole = read_program(_text(data), "program.c", own=True, trust_lemmas=True)
    Obligations(whole)
    plain = read_program(whole.source, "program.c", without_annotations=True)
    assert not plain.own_invariants, "an invariant is left"


def _mostly_by_words(data: bytes, largest: int, seed: int) -> bytes:
    return annotated.mutated(data, largest, seed) if seed % 4 else atheris.Mutate(data, largest)


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: list[str | bytes]
    # In place of changing bytes: from an input, the largest size and a seed.
    mutate: Callable[[bytes, int, int], bytes] | None = None


TARGETS = {
    "assertion": Target(assertion, [*ASSERTIONS, *STORMBOUND]),
    "corpus": Target(corpus, [*STORMBOUND, f"Title\nid;kind;assertion\n1;P;{STORMBOUND[0]}\n", _zipped(STORMBOUND[0])]),
    "rules": Target(rules, [(ROOT / "scoring/corpus/strict.toml").read_bytes(), "detectable=['FTrue']\n[conversions]"]),
    "table": Target(table, [TABLE, TABLE.replace(",", ";"), "vtrace1; I x; I y\nvtrace1; 1; 2\nvtrace1; 3; -4\n"]),
    "trace": Target(trace, [TRACE]),
    "daikon-output": Target(daikon_output, [DAIKON_OUTPUT]),
    "program": Target(program, [path.read_bytes() for path in sorted((ROOT / "games/pack").glob("**/*.c"))]),
    "acsl": Target(acsl, [*annotated.SEEDS], _mostly_by_words),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fuzz one of the readers.")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "loopwright-fuzz"), metavar="FOLDER")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one saved input, and stop")
    options = parser.parse_args()
    target = TARGETS[options.target]

    def one_input(data: bytes) -> None:
        with suppress(Refusal, InvalidAssertion):
            target.run(data)

    if options.replay:
        one_input(options.replay.read_bytes())
        return
    inputs = options.keep / options.target
    inputs.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (inputs / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    flags = [f"-max_total_time={options.seconds}", f"-timeout={SLOWEST_SECONDS}", f"-artifact_prefix={inputs}-"]
    mutator = {"custom_mutator": target.mutate} if target.mutate else {}
    atheris.Setup([sys.argv[0], *flags, "-print_final_stats=1", str(inputs)], one_input, **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
