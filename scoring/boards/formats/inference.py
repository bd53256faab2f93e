"""The constraints that Checker Framework Inference writes for two qualifiers: type:0 is the subtype of type:1.

Every constraint is soft, since one that is broken is a cast for an expert to look at. Unless the file scores it, it
weighs more than all the preferences together, so no preference is ever worth a cast.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scoring.boards.formats.documents import TYPES, conflicts_of, numbered, section, shown, typed, weight_of
from scoring.boards.formats.source import BoardSource, ClauseList
from scoring.boards.problem import Bits
from scoring.errors import Refusal

# A slot, which is a variable or a type, and whether it is wanted at type:1.
_Wish = tuple[str, bool]

_SLOT = re.compile(r"var:[\w.-]+|type:[01]")
# The variable that says whether a potential annotation is written at all.
_ENABLED = "enabled:"
_RELATIONS = {
    "subtype": ("<=", [(False, True)]),
    "equality": ("==", [(False, True), (True, False)]),
    "inequality": ("!=", [(True, True), (False, False)]),
    # Either of two qualifiers is comparable with the other.
    "comparable": ("<>", []),
}
_DEEPEST = 50


@dataclass(frozen=True)
class _Demand:
    wishes: list[_Wish]
    label: str
    line: int
    # None for a constraint that the file gives no score.
    weight: int | None
    preference: bool = False


class _Reader:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.combinations = 0

    def slot(self, value: Any, line: int | None) -> str:
        if not isinstance(value, str) or not _SLOT.fullmatch(value):
            raise Refusal(f"{shown(value)} is not var:N, type:0 or type:1. A board has two qualifiers.", line=line)
        self.names.add(value)
        return value

    def demands(self, constraint: Any, line: int, depth: int = 0) -> Iterator[_Demand]:
        if isinstance(constraint, str) and len(sides := constraint.split("<=")) == 2:
            constraint = {"constraint": "subtype", "sub": sides[0].strip(), "sup": sides[1].strip()}
        kind = constraint.get("constraint") if isinstance(constraint, dict) else None
        if not isinstance(kind, str):
            raise Refusal(f"{shown(constraint)} is not a constraint", line=line)

        def slot(*keys: str) -> str:
            if not (present := [key for key in keys if key in constraint]):
                raise Refusal(f'this {kind} constraint has no "{keys[0]}"', line=line)
            return self.slot(constraint[present[0]], line)

        if kind in _RELATIONS:
            sign, clauses = _RELATIONS[kind]
            a, b = (slot("sub", "lhs"), slot("sup", "rhs")) if kind == "subtype" else (slot("lhs"), slot("rhs"))
            weight = weight_of(constraint["score"], line) if "score" in constraint else None
            yield from (_Demand([(a, x), (b, y)], f"{a} {sign} {b}", line, weight) for x, y in clauses)
        elif kind == "preference":
            a, goal, weight = slot("variable"), slot("goal"), weight_of(constraint.get("weight", 1), line)
            for x, y in _RELATIONS["equality"][1]:
                yield _Demand([(a, x), (goal, y)], f"{a} prefers {goal}", line, weight, preference=True)
        elif kind == "enabled_check":
            name = slot("id")
            self.names.add(_ENABLED + name)
            yield from self._branches(constraint, (_ENABLED + name, True), f"{name} is enabled", line, depth)
        elif kind == "selection_check":
            name, value = slot("id"), slot("type")
            if value not in TYPES:
                raise Refusal('the "type" of a selection_check is type:0 or type:1', line=line)
            yield from self._branches(constraint, (name, value == TYPES[1]), f"{name} is {value}", line, depth)
        elif kind == "combine":
            slot("target"), slot("declared"), slot("result")
            self.combinations += 1
        else:
            raise Refusal(f"a constraint of the kind {shown(kind)} cannot be made into clauses", line=line)

    def _branches(
        self, constraint: dict[str, Any], test: _Wish, words: str, line: int, depth: int
    ) -> Iterator[_Demand]:
        if depth == _DEEPEST:
            raise Refusal(f"conditions are nested more than {_DEEPEST} deep", line=line)
        for key, escape, opening in (("then", not test[1], "if"), ("else", test[1], "unless")):
            if not isinstance(branch := constraint.get(key) or [], list):
                raise Refusal(f'"{key}" must be a list of constraints', line=line)
            for each in (demand for inner in branch for demand in self.demands(inner, line, depth + 1)):
                wishes, label = [(test[0], escape), *each.wishes], f"{opening} {words}: {each.label}"
                yield _Demand(wishes, label, line, each.weight, each.preference)


def read_inference(document: dict[str, Any], constraints: list[tuple[Any, int]]) -> BoardSource:
    reader, scoring, listed = _Reader(), section(document, "scoring"), section(document, "variables")
    demands = [demand for constraint, line in constraints for demand in reader.demands(constraint, line)]
    names = reader.names.union(reader.slot(name, None) for name in listed if not name.startswith("system-"))
    number = numbered(names - set(TYPES))
    for name in (each for each in number if each.startswith("var:")):
        own = section(listed[name], "score") if isinstance(listed.get(name), dict) else {}
        low, high = (weight_of((section(scoring, "variables") | own).get(each, 0)) for each in TYPES)
        if low != high:
            demands.append(
                _Demand([(name, high > low)], f"{name} prefers {TYPES[high > low]}", 1, abs(high - low), True)
            )

    # A wish of a type either always holds, and its clause with it, or never does.
    demands = [each for each in demands if not any(slot == TYPES[wanted] for slot, wanted in each.wishes)]
    cast = 1 + sum(each.weight or 0 for each in demands if each.preference)
    cast, clauses = weight_of(scoring["constraints"]) if "constraints" in scoring else cast, ClauseList()
    for each in demands:
        literals = [number[slot] if wanted else -number[slot] for slot, wanted in each.wishes if slot in number]
        clauses.add(literals, cast if each.weight is None else each.weight, each.line)
    ignored = f"{reader.combinations} combine constraints are left out, since the file does not say what they mean."
    return BoardSource(
        "inference",
        clauses.problem(len(number)),
        clauses.lines(),
        names=list(number),
        labels=[each.label for each in demands],
        header={"version": document.get("version", "2")},
        notices=[ignored] if reader.combinations else [],
    )


def solution_of_inference(source: BoardSource, values: Bits) -> dict[str, Any]:
    """What the framework's SolutionJaifUpdater reads."""
    chosen = (name for name, value in zip(source.names, values, strict=True) if value)
    return {
        **source.header,
        "variables": typed(source, values),
        "enabled_vars": [name.removeprefix(_ENABLED) for name in chosen if name.startswith(_ENABLED)],
        "conflicts": conflicts_of(source, values),
    }
