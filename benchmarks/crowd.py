"""What a crowd might submit to the pack's levels, in a campaign's mix of verdicts."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from scoring.assertions.aiming import aimed, kind_of
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import COMPARISONS, TRUE
from scoring.engine import Puzzle
from scoring.level import Loop

# A search breaks half of the wild guesses, and the facts imply some more. With the rest, 1% are judged new or too hard.
MIX = {"detectable": 60, "false": 19.4, "trivial": 10, "duplicate": 9, "progress": 0.8, "guess": 0.8}
_AT_MOST, _AT_LEAST = "<= {} + {}", ">= {} - {}"
_LOOSER = {"==": [_AT_MOST, _AT_LEAST], "<": [_AT_MOST], "<=": [_AT_MOST], ">": [_AT_LEAST], ">=": [_AT_LEAST]}


@dataclass(frozen=True)
class Attempt:
    level: str
    loop: int
    text: str
    # The key of MIX that it was written as. The verdict may differ.
    kind: str


@dataclass(frozen=True)
class Stage:
    """One loop of a level, with the baseline's facts as players see them."""

    level: str
    practice: bool
    loop: Loop
    facts: Sequence[str]


def stages_of(slug: str, practice: bool, puzzle: Puzzle, view: Mapping) -> list[Stage]:
    return [Stage(slug, practice, puzzle.level.loop(each["number"]), each["facts"]) for each in view["loops"]]


def _is_invariant(stage: Stage, text: str) -> bool:
    return kind_of(text, stage.loop.scope)[0] == "invariant"


class Crowd:
    """Each level is as likely as any other, the tutorial's included. The same seed gives the same campaign."""

    def __init__(self, levels: Mapping[str, Sequence[Stage]], solutions: Mapping[str, Sequence[str]], seed: int = 0):
        self.levels, self.solutions, self.random = levels, solutions, random.Random(seed)
        self._sent: list[tuple[Stage, str]] = []

    def campaign(self, size: int) -> Iterator[Attempt]:
        """The levels are solved one after another, all through the campaign."""
        kinds = ["progress", *self.random.choices(list(MIX), list(MIX.values()), k=size - 1)]
        progress = self._progress(kinds.count("progress"))
        writers = {"detectable": self._detectable, "false": self._false, "trivial": self._trivial}
        for kind in kinds:
            if kind == "progress" and progress:
                stage, text, solves = progress.pop(0)
                if solves and not stage.practice and _is_invariant(stage, text):
                    self._sent.append((stage, text))
            elif kind == "duplicate" and self._sent:
                stage, known = self.random.choice(self._sent)
                text = self._following(stage, known)
            else:
                stage = self.random.choice(self.levels[self.random.choice(list(self.levels))])
                text = writers.get("detectable" if kind == "duplicate" else kind, self._guess)(stage)
            yield Attempt(stage.level, stage.loop.number, text, kind)

    def _progress(self, count: int) -> list[tuple[Stage, str, bool]]:
        """The known solutions, and before each of their comparisons, bounds that close in on it."""
        steps = []
        for slug in self.random.sample(list(self.levels), len(self.levels)):
            stages = {each.loop.number: each for each in self.levels[slug]}
            scopes = {number: each.loop.scope for number, each in stages.items()}
            for loop, line in (aimed(each, scopes=scopes) for each in self.solutions.get(slug, ())):
                kind, start = kind_of(line, scopes[loop])
                steps.append((stages[loop], line[start:] if kind == "invariant" else line))
        formulas = [read(text, stage.loop.scope) if _is_invariant(stage, text) else TRUE for stage, text in steps]
        tries = -((len(steps) - count) // sum(each.op in _LOOSER for each in formulas))
        progress = []
        for (stage, text), formula in zip(steps, formulas, strict=True):
            for slack in range(tries, 0, -1) if formula.op in _LOOSER else ():
                left, right = map(to_c, formula.args)
                looser = self.random.choice(_LOOSER[formula.op]).format(f"({right})", slack)
                progress.append((stage, f"({left}) {looser}", False))
            progress.append((stage, text, True))
        return progress[-count:]

    def _names(self, stage: Stage) -> list[str]:
        scope = stage.loop.scope
        names = [each.name for each in scope.columns if each.kind == "integer" and each.name.isidentifier()]
        return self.random.sample(names, 2) if len(names) > 1 else names * 2

    def _detectable(self, stage: Stage) -> str:
        return self._following(stage, self.random.choice(stage.facts)) if stage.facts else self._trivial(stage)

    def _following(self, stage: Stage, known: str) -> str:
        """The same again, reworded, weakened, or joined to a fact."""
        (x, _), k = self._names(stage), self.random.randint(2, 99)
        forms = [known, f"({known}) || {x} > {k}", f"{x} >= {k} ==> ({known})"]
        if stage.facts:
            forms.append(f"({known}) && ({self.random.choice(stage.facts)})")
        formula = read(known, stage.loop.scope)
        arrays = {each.name for each in stage.loop.scope.columns if each.kind == "array"}
        if formula.op in COMPARISONS and not any(arg.op == "var" and arg.name in arrays for arg in formula.args):
            left, right = (f"({to_c(side)})" for side in formula.args)
            forms += [
                f"{left} + {k} {formula.op} {right} + {k}",
                f"{k}*{left} {formula.op} {k}*{right}",
                f"{left} - {right} + {k}*{x} {formula.op} {k}*{x}",
            ]
        return self.random.choice(forms)

    def _false(self, stage: Stage) -> str:
        while True:
            (x, y), k = self._names(stage), self.random.randint(1, 99)
            text = self.random.choice([f"{x} <= {k}", f"{x} == {y} + {k}", f"{x} > {k}*{y}", f"{x} + {y} != {k}"])
            holds = checker(read(text, stage.loop.scope), stage.loop.scope)
            if not all(holds(row.state) for row in stage.loop.rows):
                return text

    def _trivial(self, stage: Stage) -> str:
        (x, y), k = self._names(stage), self.random.randint(1, 99)
        return self.random.choice([f"{x} + {k} > {x}", f"{k}*{x} + {y} == {y} + {x}*{k}", f"{x} < {k} || {x} >= {k}"])

    def _guess(self, stage: Stage) -> str:
        """Unlikely to be broken by a row, so it goes to the prover and to the search for a run that breaks it."""
        (x, y), k = self._names(stage), self.random.randint(10_000, 1_000_000)
        return self.random.choice([f"{x} != {y} + {k}", f"{x}*{x} + {y} != {k}"])
