"""Find the public sets of C programs under one folder, which holds a clone of each repository.

FOLDER/dig                                       dynaroars/dig
FOLDER/code2inv                                  PL-ML/code2inv
FOLDER/loop-invariant-gen-experiments/dataset    microsoft/loop-invariant-gen-experiments, with dataset.zip unpacked
FOLDER/InvBench                                  Anjiang-Wei/InvBench
FOLDER/acsl-by-example                           fraunhoferfokus/acsl-by-example
FOLDER/musl                                      ifduyue/musl, with the header that docs/source-tree.md generates
FOLDER/TPDB                                      TermCOMP/TPDB
FOLDER/starexec-master                           TermCOMP/starexec-master
"""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# Each set's folder, and the pattern of its programs there.
SETS = {
    "nla": ("dig/benchmark/c/nla", "*.c"),
    "hola": ("dig/benchmark/c/hola", "*.c"),
    "code2inv": ("code2inv/benchmarks/C_instances/c", "[0-9]*.c"),
    "loopy": ("loop-invariant-gen-experiments/dataset/loop_invariants", "**/*.c"),
    "loopy-arrays": ("loop-invariant-gen-experiments/dataset/arrays", "**/*.c"),
    "loopy-recursive": ("loop-invariant-gen-experiments/dataset/recursive_functions", "**/*.c"),
    "tpdb-numeric": ("TPDB/C/AProVE_numeric", "*.c"),
    "invbench": ("InvBench/Dataset/Evaluation", "*/*.c"),
}

# Likewise for those that have pointers.
MEMORY_SETS = {
    "tpdb-alloca": ("TPDB/C/AProVE_memory_alloca", "*.c"),
    "tpdb-unsafe": ("TPDB/C/AProVE_memory_unsafe", "*.c"),
    "acsl-by-example": ("acsl-by-example/StandardAlgorithms", "*/*.c"),
    "musl": ("musl/src/string", "*.c"),
}

# The Code2Inv programs whose assertion can fail.
CODE2INV_UNSAFE = frozenset(f"{number}.c" for number in (26, 27, 31, 32, 61, 62, 72, 75, 106))


def folder_of(root: Path, name: str) -> Path:
    folder = root / (SETS | MEMORY_SETS)[name][0]
    if not folder.is_dir():
        raise SystemExit(f"{folder} is missing. benchmarks/sets.py says how to lay out the sets.")
    return folder


def programs(root: Path, name: str) -> list[Path]:
    return sorted(folder_of(root, name).glob((SETS | MEMORY_SETS)[name][1]))


def invbench_verdicts(root: Path) -> dict[str, bool]:
    """By file name, whether Ultimate Automizer found the program safe."""
    timings = json.loads((folder_of(root, "invbench") / "timing.json").read_text(encoding="utf-8"))
    return {each["file"]: each["result"] == "TRUE" for each in timings}


def known_invariants(root: Path, name: str, listing: Path) -> list[tuple[Path, list[str]]]:
    """The programs of a set, each with the assertions that a JSON Lines file gives for it."""
    entries = [json.loads(line) for line in listing.read_text(encoding="utf-8").splitlines() if line.strip()]
    return [(folder_of(root, name) / each["program"], each["assertions"]) for each in entries]


def sample(items: Sequence[T], count: int | None) -> list[T]:
    """The same few items every time, in their order. With no count, all of them."""
    if count is None or count >= len(items):
        return list(items)
    return [items[place] for place in sorted(random.Random(0).sample(range(len(items)), count))]
