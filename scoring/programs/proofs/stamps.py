"""What a stored proof names: the prover that found it, and the program that it is about."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass
from hashlib import blake2b
from typing import Any

from scoring.assertions.tree import Node, fold
from scoring.programs.form import Program

# Raise this with any correction to what the prover, the translation of assertions or the interpreter decides.
REVISION = 2


@dataclass(frozen=True)
class Stamp:
    prover: int
    # A hash of the lowered program.
    program: str


# Format 1 recorded neither.
UNSTAMPED = Stamp(1, "")


def spelled(formula: Node) -> str:
    """A formula as stored hashes spell it. This must never change."""

    def spell(node: Node, args: Sequence[str]) -> str:
        words = [*([] if node.value is None else [str(node.value)]), *args]
        return words[0] if node.op in ("int", "var") else f"({' '.join([node.op, *words])})"

    return fold(formula, spell)


def stamp_of(program: Program) -> Stamp:
    """The stamp of a proof that is found now."""

    def plain(value: Any) -> Any:
        if isinstance(value, Node):
            return spelled(value)
        assert is_dataclass(value)
        return {"": type(value).__name__, **vars(value)}

    columns = {number: scope.columns for number, scope in program.scopes.items()}
    own = [sorted(each.own) for each in program.procedures.values()]
    parts = [program.integers, program.code, program.variables, columns, *own]
    content = json.dumps(parts, default=plain, sort_keys=True)
    return Stamp(REVISION, blake2b(content.encode(), digest_size=8).hexdigest())
