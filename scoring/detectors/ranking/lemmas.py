"""The invariants that measures lean on: signs, orders, and how far a loop has moved its counters since it began."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.scope import Scope, State, at
from scoring.assertions.tree import FALSE, Node, all_of, free_names, make, num, var
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.guard import gaps
from scoring.detectors.landmarks import Landmarks
from scoring.detectors.ranking.vocabulary import Vocabulary
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.prover import Prover
from scoring.solver.entailment import Hardness, hardness

_MOST_ROWS, _MOST_PAIRED = 300, 6


def proved_lemmas(
    prover: Prover, loops: Sequence[Landmarks], facts: Sequence[Claim], deadline: Deadline
) -> list[Claim]:
    """Those of the linear facts, and of this module's guesses, that are inductive together for this prover."""
    guesses = [Claim(marks.loop.number, each) for marks in loops for each in _guesses(marks)]
    linear = [each for each in dict.fromkeys([*facts, *guesses]) if hardness(each.formula) == Hardness.LINEAR]
    for claims in (linear, [each for each in linear if each in facts]):
        if (proved := _largest(prover, claims, deadline.within(0.7 * deadline.left))) is not None:
            return proved
    return []


def _largest(prover: Prover, claims: list[Claim], deadline: Deadline) -> list[Claim] | None:
    """Houdini, with one question for all of a loop's claims. None where the solver cannot tell."""
    unchecked = list(prover.program.scopes)
    while unchecked:
        loop = unchecked[0]
        result = prover.keeps(Claim(loop, all_of(x.formula for x in claims if x.loop == loop)), claims, LIGHT, deadline)
        if result.status == "holds":
            del unchecked[0]
            continue
        if result.model is None or (after := result.model.after) is None:
            return None
        scope = prover.program.scopes[loop]
        kept = [each for each in claims if each.loop != loop or checker(each.formula, scope)(after)]
        if len(kept) == len(claims):
            return None
        claims, unchecked = kept, list(dict.fromkeys([loop, *prover.program.scopes]))
    return claims


def sums_of_two(terms: Sequence[Node]) -> Iterator[Node]:
    return (make(op, a, b) for a, b in combinations(terms[:_MOST_PAIRED], 2) for op in "-+")


def bounds_on(term: Node, states: Sequence[State], scope: Scope, limits: Sequence[int]) -> Iterator[Node]:
    """On each side, the closest of the limits that these states keep within, and also 0 and 1 if they are looser."""
    values = list(map(evaluator(term, scope), states))
    numbers = [each for each in values if each is not None]
    for op, sign in ((">=", 1), ("<=", -1)) if len(numbers) == len(values) else ():
        least = min(sign * each for each in numbers)
        closest = max((each for size in limits for each in (size, -size) if each <= least), default=None)
        for limit in dict.fromkeys([closest, 1, 0]):
            if limit is not None and limit <= least:
                yield _compared(op, term, sign * limit)


def _compared(op: str, term: Node, limit: int) -> Node:
    return make(op, *term.args) if term.op == "-" and not limit else make(op, term, num(limit))


def limits_near(numbers: Sequence[int]) -> list[int]:
    return sorted({0, 1, 2, 3, *(each + step for each in numbers for step in (-1, 0, 1))})


def _guesses(marks: Landmarks) -> Iterator[Node]:
    if not marks.loop.rows:
        yield FALSE
        return
    words, scope, rows = Vocabulary(marks), marks.scope, marks.loop.rows
    states = [row.state for row in rows[:: 1 + len(rows) // _MOST_ROWS]]
    changing = [each for each in words.columns if each.name in marks.changing]
    moves = [make("-", x, var(first)) for x in changing if (first := at(x.name, "LoopEntry")) in scope.positions]
    tested = (gaps(test)[0] for test in words.tests)
    terms = [*changing, *sums_of_two(words.columns), *tested, *moves, *sums_of_two(moves)]
    if scope.point == "exit":
        # A call within a call's argument needs a bound on the result, which is often a half or a double.
        shown = [var(each.name) for each in scope.columns if each.kind == "integer" and not each.earlier]
        terms += [make("-", make("*", 2, a), b) for a, b in permutations(shown[:_MOST_PAIRED], 2)]
    for term in dict.fromkeys(terms):
        if free_names(term) & marks.changing:
            yield from bounds_on(term, states, scope, limits_near(words.numbers))
    # A counter that starts on one side of 0 often stays there.
    for now, start in (each.args for each in moves):
        for op in (">", ">=", "<", "<="):
            kept = make("==>", make(op, start, 0), make(op, now, 0))
            if all(map(checker(kept, scope), states)) and not all(map(checker(kept.args[1], scope), states)):
                yield kept
