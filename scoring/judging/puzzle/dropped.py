"""Why a finding from a file did not become a fact."""

from collections.abc import Iterable

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.detectors.protocol import Finding
from scoring.errors import InvalidAssertion
from scoring.judging.puzzle.puzzle import Puzzle


def why_dropped(puzzle: Puzzle, findings: Iterable[Finding], detector: str) -> dict[Finding, str]:
    """Of findings that held on the rows and were given to `add_facts`, those that its puzzle lacks."""
    kept = {(fact.loop, fact.formula) for fact in puzzle.facts if fact.detector == detector}
    dropped = {}
    for finding in findings:
        loop = puzzle.level.loop(finding.loop)
        try:
            formula = read(to_c(finding.formula), loop.scope, limited=False)
        except InvalidAssertion as error:
            dropped[finding] = f"it cannot be stored: {error}"
            continue
        if (loop.number, formula) not in kept:
            guess = "the rows may only happen to fit it, so it counts only if it is proved, and it was not"
            dropped[finding] = "a run of the program breaks it" if loop.breaks(formula) else guess
    return dropped
