"""What a stored proof names: the prover that found it, and the program that it is about."""

import json
from dataclasses import dataclass, is_dataclass
from hashlib import blake2b
from typing import Any

from scoring.assertions.tree import Node, spelled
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
