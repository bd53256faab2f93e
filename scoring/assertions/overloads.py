"""Which of several definitions with one name a use means, by the C types of its operands, as Frama-C chooses."""

from collections.abc import Mapping, Sequence

from scoring.assertions.definitions import INTEGER, Definition, Parameter, applied
from scoring.assertions.scope import Scope
from scoring.assertions.tree import Node
from scoring.integers import TYPES

# The type of each name that ACSL binds. None where it is not known.
Types = Mapping[str, str | None]


def type_of(term: Node, bound: Types, scope: Scope, *, is_pointer: bool = False) -> str | None:
    """That of a written number, or of what a pointer points to. A literal may stand for any type, so it has none."""
    match term.op:
        case "var":
            return bound.get(term.name, scope.types.get(term.name))
        case "at":
            return type_of(term.args[0], bound, scope, is_pointer=is_pointer)
        case "index" | "deref":
            return type_of(term.args[0], bound, scope, is_pointer=True)
        case "address":
            return type_of(term.args[0], bound, scope)
        case "cast" | "view":
            return term.name
        case "apply":
            results = {each.result for each in scope.definitions.get(applied(term)[0], ())}
            return results.pop() if len(results) == 1 else None
        case "+" | "-" if is_pointer:
            # In `n + a` the pointer comes second.
            left = term.args[0]
            is_number = left.op == "var" and left.name in scope.positions and scope.column(left.name).kind == "integer"
            return None if is_number or left.op == "int" else type_of(left, bound, scope, is_pointer=True)
    return None if is_pointer or term.op in ("int", "field", "?:", "let") else INTEGER


def closest(overloads: Sequence[Definition], types: Sequence[str | None]) -> list[Definition]:
    """Those that may be meant. There are several where the operands' types do not decide."""
    fitting = [each for each in overloads if all(map(_takes, each.parameters, types))]

    def is_beaten(one: Definition, other: Definition) -> bool:
        pairs = zip(one.parameters, other.parameters, types, strict=True)
        differing = [(mine, theirs, given) for mine, theirs, given in pairs if mine.type != theirs.type]
        return bool(differing) and all(given and _takes(mine, theirs.type) for mine, theirs, given in differing)

    return [each for each in fitting if not any(is_beaten(each, other) for other in fitting)]


def _takes(parameter: Parameter, given: str | None) -> bool:
    if given is None or parameter.type in (None, given):
        return True
    if parameter.is_pointer or given not in TYPES:
        return False
    wider = TYPES.get(parameter.type or "")
    return wider is None or (wider.low <= TYPES[given].low and TYPES[given].high <= wider.high)
