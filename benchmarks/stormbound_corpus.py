"""A synthetic StormBound corpus with the operator mix of Table 1 in Yilmaz's thesis.

The real corpus is not public. This one serves for timing: its share of detectable assertions means nothing.

    python -m benchmarks.stormbound_corpus corpus.txt [--count N]
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

THESIS_SIZE = 48_244
TABLE_1 = {
    **{"Add": 4604, "Sub": 1320, "Mul": 3657, "Div": 892, "Mod": 0, "Deref": 36426, "SizeOf": 1428, "ArrayIx": 11053},
    **{"Var": 88222, "Const": 70279, "Null": 6613},
    **{"FNot": 2742, "FOr": 17921, "FEq": 21581, "FGt": 19582, "FNeq": 4920, "FValid": 17145},
}
LONGEST_SUM = 1247
STEMS = ("ctx", "msg", "sock", "task", "node", "zone", "buf", "key", "len", "pos", "count", "flags", "magic", "next")


def _weights(*names: str) -> dict[str, int]:
    return {name: TABLE_1[name] for name in names}


# A tree has one more leaf than it has two-operand nodes, which gives the counts that the table leaves out.
ATOMS = _weights("FEq", "FGt", "FNeq", "FValid")
ATOMS["FTrue"] = THESIS_SIZE + TABLE_1["FOr"] - sum(ATOMS.values())
FORMULAS = {**ATOMS, **_weights("FOr", "FNot")}
# The one long sum accounts for that many of the additions and constants.
TERMS = _weights("Add", "Sub", "Mul", "Div", "Deref", "SizeOf", "ArrayIx", "Var", "Const", "Null")
TERMS["Add"] -= LONGEST_SUM
TERMS["Const"] -= LONGEST_SUM


def assertions(count: int, seed: int = 0) -> Iterator[str]:
    chance = random.Random(seed)

    def draw(weights: dict[str, int]) -> str:
        return chance.choices(list(weights), list(weights.values()))[0]

    def name() -> str:
        return f'"{chance.choice(STEMS)}_{chance.randrange(100)}"'

    def term() -> str:
        match kind := draw(TERMS):
            case "Var":
                return f"(Var {name()})"
            case "Const":
                return chance.choice(["(Const)", "(Const (-1))", *[f"(Const {chance.randrange(4096)})"] * 4])
            case "Null":
                return "Null"
            case "Deref":
                return f"(GetField (Deref {term()}) {name()})"
            case "SizeOf":
                return f"(SizeOf {term()})"
        return f"({kind} {term()} {term()})"

    def formula() -> str:
        match kind := draw(FORMULAS):
            case "FTrue":
                return kind
            case "FNot":
                return f"FNot ({formula()})"
            case "FOr":
                return f"FOr ({formula()}) ({formula()})"
            case "FValid":
                return f"FValid {term()} {term()} {term()}"
        return f"{kind} {term()} {term()}"

    for number in range(count):
        if number % THESIS_SIZE == THESIS_SIZE // 2:
            yield f"FGt {'(Add ' * LONGEST_SUM}(Var {name()}){' (Const 1))' * LONGEST_SUM} (Const 0)"
        else:
            yield formula()


def write_corpus(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{assertion}\n" for assertion in assertions(count))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a synthetic StormBound corpus, one assertion a line.")
    parser.add_argument("path", type=Path)
    parser.add_argument("--count", type=int, default=THESIS_SIZE)
    options = parser.parse_args()
    write_corpus(options.path, options.count)
