"""The audit's running totals. Their size does not grow with the corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from scoring.assertions.tree import Node
from scoring.corpus.entries import KINDS, CorpusEntry
from scoring.corpus.rules import Shape

# Table 1's rows, then the constructors that it leaves out.
OPERATORS = (
    *("Add", "Sub", "Mul", "Div", "Mod", "Deref", "SizeOf", "ArrayIx", "Var", "Const", "Null"),
    *("FNot", "FOr", "FEq", "FGt", "FNeq", "FValid"),
    *("GetField", "Error", "FAnd", "FTrue", "FFalse"),
)
LOGIC_VERDICTS = ("tautology", "contradiction", "repeat", "undecided", "contingent")
# These add nothing to a corpus, whatever their shape.
IDLE = LOGIC_VERDICTS[:3]
PROBLEMS_KEPT = 1000
SHAPES_LISTED = 15


@dataclass(frozen=True, slots=True)
class Profile:
    """What follows from an assertion's operators alone."""

    operators: tuple[tuple[str, int], ...]
    variables: int
    parameters: int
    # One for each set of rules.
    shapes: tuple[Shape, ...]


@dataclass(frozen=True, slots=True)
class Result:
    entry: CorpusEntry
    tree: Node | None = None
    # An unreadable assertion has no profile, and has a problem.
    profile: Profile | None = None
    problem: str = ""
    column: int | None = None
    logic: str = ""
    # The place of the assertion that this one repeats.
    repeats: str = ""


@dataclass
class RuleTally:
    name: str
    detectable: Counter[str] = field(default_factory=Counter)
    uncovered: Counter[str] = field(default_factory=Counter)
    # Not detectable, and not idle either.
    remaining: int = 0


class Tally:
    def __init__(self, rule_names: Sequence[str], chosen: str, logic: bool) -> None:
        self.rules = [RuleTally(name) for name in rule_names]
        self.chosen = self.rules[rule_names.index(chosen)]
        self.kinds: Counter[str] = Counter()
        self.unreadable: Counter[str] = Counter()
        self.problems: list[Result] = []
        self.counts = dict.fromkeys(OPERATORS, 0)
        self.most = dict.fromkeys(OPERATORS, 0)
        self.variables: Counter[int] = Counter()
        self.parameters: Counter[int] = Counter()
        self.logic: Counter[str] | None = Counter() if logic else None
        self.notices: list[str] = []

    @property
    def readable(self) -> int:
        return self.kinds.total() - self.unreadable.total()

    def add(self, result: Result) -> None:
        kind, profile = result.entry.kind, result.profile
        self.kinds[kind] += 1
        if profile is None:
            self.unreadable[kind] += 1
            if len(self.problems) < PROBLEMS_KEPT:
                # Without its text, which may be long.
                self.problems.append(
                    Result(CorpusEntry(result.entry.place, ""), problem=result.problem, column=result.column)
                )
            return
        for name, count in profile.operators:
            self.counts[name] += count
            if count > self.most[name]:
                self.most[name] = count
        self.variables[profile.variables] += 1
        self.parameters[profile.parameters] += 1
        for rules, shape in zip(self.rules, profile.shapes, strict=True):
            if shape.detectable:
                rules.detectable[kind] += 1
            else:
                rules.uncovered[shape.shape] += 1
                rules.remaining += result.logic not in IDLE
        if self.logic is not None:
            self.logic[result.logic] += 1

    def as_json(self) -> dict[str, Any]:
        chosen = self._rule_set(self.chosen)
        return {
            "total": self.kinds.total(),
            "unreadable": self.unreadable.total(),
            "readable": self.readable,
            "rules": self.chosen.name,
            "detectable": chosen["detectable"],
            "not_detectable": chosen["not_detectable"],
            "kinds": {
                kind or "unknown": {
                    "total": self.kinds[kind],
                    "unreadable": self.unreadable[kind],
                    "detectable": self.chosen.detectable[kind],
                }
                for kind in KINDS
            },
            "operators": {
                name: {"count": count, "mean": count / self.readable, "max": self.most[name]}
                for name, count in self.counts.items()
            },
            "rule_sets": {rules.name: self._rule_set(rules) for rules in self.rules},
            "distributions": {
                "variables": dict(sorted(self.variables.items())),
                "parameters": dict(sorted(self.parameters.items())),
            },
            "logic": None
            if self.logic is None
            else {**{verdict: self.logic[verdict] for verdict in LOGIC_VERDICTS}, "remaining": self.chosen.remaining},
            "problems": [
                {"place": each.entry.place, "column": each.column, "cause": each.problem} for each in self.problems
            ],
            "notices": self.notices,
        }

    def _rule_set(self, rules: RuleTally) -> dict[str, Any]:
        return {
            "detectable": rules.detectable.total(),
            "not_detectable": rules.uncovered.total(),
            "share": rules.detectable.total() / self.readable,
            "remaining": None if self.logic is None else rules.remaining,
            "uncovered": dict(rules.uncovered.most_common(SHAPES_LISTED)),
        }
