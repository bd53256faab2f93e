"""What a model is told: first the level, and then what is wrong with its last answer."""

from collections.abc import Iterator, Sequence

from scoring import budgets
from scoring.assertions.scope import Scope, State
from scoring.assertions.tree import free_names
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.outside.hearing import Hearing
from scoring.detectors.outside.question import goal_of, plain, spread
from scoring.level import SampledLevel
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover

# Of one loop's rows.
SHOWN_VALUES = 150
MOST_OBJECTIONS = 12
_LONGEST_STATE = 600

_FORM = (
    "Answer with assertions only, one a line, each after its loop's number and a colon. Use C's operators, ==> for "
    "implication, \\forall integer k; ... for arrays, and \\at(v, Pre) for a variable's first value."
)
_TERMINATION = (
    "Also settle whether each loop ends. Give a measure that is at least 0 and falls on every pass, as in "
    "`1: decreases n - i` or, in lexicographic order, `1: decreases i, j`. Or give states that a run reaches and need "
    "never leave, as in `1: diverges x > 0`. Add the invariants that these need."
)


def opening(level: SampledLevel) -> str:
    parts = ["Find what is true of every row in each of these tables. Each table is called a loop."]
    if level.program:
        parts = [
            "Find loop invariants for this C program. Each must be true whenever its loop's condition is tested, "
            "and together they must be inductive.",
            f"```c\n{level.program.listing.rstrip()}\n```",
        ]
    if goal := goal_of(level):
        parts.append(f"They should prove this goal: {goal}")
    if level.asks_termination:
        parts.append(_TERMINATION)
    for loop in level.loops:
        rows = [_in_words(state, loop.scope) for state in spread(loop, SHOWN_VALUES)] or ["(no run reaches it)"]
        place = f", on line {loop.line}" if level.program else ""
        parts.append("\n".join([f"Rows of loop {loop.number}{place}:", *dict.fromkeys(rows)]))
    return "\n\n".join([*parts, _FORM])


class Critic:
    """Checks a model's lines with no other machine's help, so that it is told nothing of their answers."""

    def __init__(self, hearing: Hearing) -> None:
        self.hearing, self.level = hearing, hearing.level
        self.houdini = Houdini(Prover(self.level.program)) if self.level.program else None

    def objections(self, lines: Sequence[str]) -> str:
        """The next prompt, after an answer with these lines. Empty if there is nothing left to ask for."""
        if not lines:
            return f"Your answer had no assertion. {_FORM}"
        dropped: dict[Claim, Failure | None] = {}
        about_goal = []
        if self.houdini:
            deadline = Deadline(budgets.OUTSIDE_OBJECTIONS)
            claims = [Claim(each.loop, each.formula) for each in self.hearing.findings]
            survivors = self.houdini.largest(claims, [], lambda _: LIGHT, deadline)
            dropped = survivors.dropped
            if self.houdini.prover.obligations.hazards and not self.level.refutation:
                goal = self.houdini.prover.gives_goal(survivors.proved, LIGHT, deadline)
                if goal.status == "holds":
                    return ""
                about_goal = [f"What is proved so far does not give the goal. {self._path(goal.model)}".strip()]
        found = [*list(self._about(lines, dropped))[:MOST_OBJECTIONS], *about_goal]
        return "\n".join([*found, f"Correct them, and add what is missing. {_FORM}"]) if found else ""

    def _about(self, lines: Sequence[str], dropped: dict[Claim, Failure | None]) -> Iterator[str]:
        for line in lines:
            heard, quoted = self.hearing.lines[line], f"`{line[:200]}`"
            if heard.standing == "about termination":
                continue
            if heard.finding is None:
                yield f"{quoted} cannot be used: {heard.reason}"
                continue
            claim = Claim(heard.finding.loop, heard.finding.formula)
            if heard.state is not None:
                yield f"{quoted} is false on the row {self._state(claim.loop, heard.state, claim)}."
            elif failure := dropped.get(claim):
                how = "on entry to the loop" if failure.obligation == "entry" else "to be kept by a pass"
                yield f"{quoted} is not proved {how}. {self._path(failure, claim)}"
            elif claim in dropped:
                yield f"{quoted} is true on the rows, but the solver could not prove it."

    def _path(self, failure: Failure | None, claim: Claim | None = None) -> str:
        if failure is None:
            return ""
        steps = [f"From {self._state(loop, state, claim)} at loop {loop}" for loop, state in failure.states[-1:]]
        if claim and failure.after:
            steps.append(f"it reaches {self._state(claim.loop, failure.after, claim)}.")
        else:
            steps.append(f"line {failure.line} fails.")
        return ", ".join(steps if len(steps) > 1 else ["From the start", *steps])

    def _state(self, loop: int, state: State, claim: Claim | None) -> str:
        return _in_words(state, self.level.scopes[loop], tuple(free_names(claim.formula)) if claim else ())


def _in_words(state: State, scope: Scope, named: Sequence[str] = ()) -> str:
    """The loop's variables, and the earlier values that are `named`."""
    pairs = zip(scope.columns, plain(state), strict=True)
    shown = [(column.name, value) for column, value in pairs if not column.earlier or column.name in named]
    text = ", ".join(f"{name} = {'missing' if value is None else value}" for name, value in shown)
    return text if len(text) <= _LONGEST_STATE else f"{text[:_LONGEST_STATE]}..."
