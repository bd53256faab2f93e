"""Reads what an outside machine said, line by line, and tries each line on the rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from scoring import budgets
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.parsing import aimed
from scoring.assertions.scope import State
from scoring.assertions.tree import bound_names
from scoring.budgets import Deadline
from scoring.detectors.protocol import Finding
from scoring.errors import InvalidAssertion
from scoring.level import SampledLevel

# These bound the work of proving and pricing, whatever a machine prints.
MOST_LINES = 2_000
MOST_FINDINGS = 200
LONGEST_LINE = 2_000
LARGEST_FINDING = 500


@dataclass(frozen=True)
class Heard:
    """How a line fared."""

    standing: Literal["true on the rows", "false", "unreadable", "past a limit"]
    reason: str = ""
    finding: Finding | None = None
    # The row that breaks it.
    state: State | None = None


def try_on_rows(finding: Finding, level: SampledLevel, deadline: Deadline) -> Heard:
    """A finding that some row cannot decide is only a guess."""
    loop = level.loop(finding.loop)
    holds = checker(finding.formula, loop.scope)
    # Reading the clock costs more than a simple row does, while a row under a quantifier may take half a second.
    stride = 1 if len(loop.rows) < 10_000 or bound_names(finding.formula) else 100
    for place, row in enumerate(loop.rows):
        if place % stride == 0 and not deadline.left:
            return Heard("past a limit", "trying it on the rows takes too long")
        if (value := holds(row.state)) is False:
            return Heard("false", "one of the level's rows breaks it", finding, row.state)
        if value is None and not finding.needs_proof:
            if not level.program:
                return Heard("past a limit", "its value on one of the level's rows cannot be worked out")
            finding = replace(finding, needs_proof=True)
    return Heard("true on the rows", finding=finding)


class Hearing:
    """The different lines of one machine's answers on one level."""

    def __init__(self, level: SampledLevel) -> None:
        self.level = level
        self.lines: dict[str, Heard] = {}
        self.findings: dict[Finding, None] = {}

    def hear(self, lines: Iterable[str]) -> Iterator[Finding]:
        """Yields the new findings that no row breaks."""
        deadline = Deadline(budgets.OUTSIDE_ANSWER)
        for line in filter(None, map(str.strip, lines)):
            if line not in self.lines:
                heard = self.lines[line] = self._hear(line, deadline)
                if heard.finding and heard.standing == "true on the rows" and heard.finding not in self.findings:
                    self.findings[heard.finding] = None
                    yield heard.finding

    def _hear(self, line: str, deadline: Deadline) -> Heard:
        if len(self.lines) >= MOST_LINES or len(self.findings) >= MOST_FINDINGS or not deadline.left:
            return Heard("past a limit", "too much came before it")
        if len(line) > LONGEST_LINE:
            return Heard("past a limit", "it is too long")
        loop, text = aimed(line)
        if loop not in self.level.scopes:
            return Heard("unreadable", f"there is no loop {loop}.")
        try:
            finding = Finding(loop, read(text, self.level.scopes[loop]))
        except InvalidAssertion as error:
            return Heard("unreadable", str(error))
        if finding.formula.size > LARGEST_FINDING:
            return Heard("past a limit", "it is too long")
        return try_on_rows(finding, self.level, deadline.within(budgets.OUTSIDE_LINE))

    @property
    def is_nonsense(self) -> bool:
        return bool(self.lines) and all(each.standing == "unreadable" for each in self.lines.values())

    def summary(self) -> str:
        counts = Counter[str](each.standing for each in self.lines.values())
        listed = ["true on the rows", "false", "unreadable", *(counts.keys() & {"past a limit"})]
        return f"Its lines: {', '.join(f'{counts[name]} {name}' for name in listed)}."
