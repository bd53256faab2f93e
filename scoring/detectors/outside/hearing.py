"""Reads what an outside machine said, line by line, and tries each line on the rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from scoring import budgets
from scoring.assertions.aiming import aimed
from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.statements import read_statement
from scoring.assertions.tree import bound_names
from scoring.budgets import Deadline
from scoring.detectors.protocol import Finding, Proposal
from scoring.errors import InvalidAssertion
from scoring.level import SampledLevel
from scoring.programs.proofs.termination.claims import TerminationClaim

# These bound the work of proving and pricing, whatever a machine prints.
MOST_LINES = 2_000
MOST_FINDINGS = 200
LONGEST_LINE = 2_000
LARGEST_FINDING = 500


@dataclass(frozen=True)
class Heard:
    """How a line fared."""

    standing: Literal["true on the rows", "false", "unreadable", "past a limit", "about termination"]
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

    def __init__(self, level: SampledLevel, proposals: list[Proposal] | None = None) -> None:
        """Its measures and divergences are left in `proposals`."""
        self.level, self.proposals = level, [] if proposals is None else proposals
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
        loop, text = aimed(line, scopes=self.level.scopes)
        if loop not in self.level.scopes:
            return Heard("unreadable", f"there is no loop {loop}.")
        try:
            statement = read_statement(text, self.level.scopes[loop])
        except InvalidAssertion as error:
            return Heard("unreadable", str(error))
        if sum(part.size for part in statement.parts) > LARGEST_FINDING:
            return Heard("past a limit", "it is too long")
        if statement.kind == "invariant":
            return try_on_rows(Finding(loop, statement.parts[0]), self.level, deadline.within(budgets.OUTSIDE_LINE))
        if not self.level.asks_termination:
            return Heard("unreadable", "this level does not ask whether its loops end.")
        self.proposals.append(Proposal(TerminationClaim(loop, statement)))
        return Heard("about termination")

    @property
    def is_nonsense(self) -> bool:
        return bool(self.lines) and all(each.standing == "unreadable" for each in self.lines.values())

    def summary(self) -> str:
        counts = Counter[str](each.standing for each in self.lines.values())
        listed = [
            "true on the rows",
            "false",
            "unreadable",
            *sorted(counts.keys() & {"past a limit", "about termination"}),
        ]
        return f"Its lines: {', '.join(f'{counts[name]} {name}' for name in listed)}."
