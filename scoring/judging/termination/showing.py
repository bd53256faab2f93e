"""A claim about termination as players are told of it: its counterexample, and the reason for its verdict."""

from collections.abc import Iterable, Mapping

from scoring.assertions.evaluation import evaluator
from scoring.assertions.headings import shown_value
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Scope, State
from scoring.assertions.tree import all_of
from scoring.judging import reasons
from scoring.judging.display import in_words, shown_failure, shown_inputs, shown_state
from scoring.judging.moves import Json, Judgement
from scoring.judging.termination.arguments import Argument
from scoring.judging.termination.examining import Examination
from scoring.programs.proofs.termination.claims import TerminationClaim

KNOWN = "This is proved, but the machine already knows {}."
LATER = "This is proved, but only the first answer for a loop earns, and this loop has one."
ACCEPTED_TOO_LATE = "An admin accepted this, but only the first answer for a loop earns, and this loop has one."
LISTED = "New, and proved, but by listing cases. The loop's points are left for a general answer."
_WAITS = "No run is known to break it, so it waits for an invariant to rule out the state that it starts from."
_LACKS = {
    "a bound": (
        "It falls only because a C type has a largest or a smallest value, and that is not accepted: "
        "a measure has to hold for inputs of any size."
    ),
    "a run": "The loop would never leave such states, but no run is known that gets to one.",
    "an inner measure": "It may also need a measure for each loop within this one, which a pass must get through.",
}


def measure_values(claim: TerminationClaim, scope: Scope, state: State) -> list[str]:
    """A part that has no value is empty."""
    return [shown_value(evaluator(part, scope)(state)) for part in claim.parts]


def shown_counterexample(claim: TerminationClaim, result: Examination, scopes: Mapping[int, Scope]) -> Json | None:
    """As for an invariant, with the state `after` a real pass too, and a `measure`'s values at both ends."""
    scope, named = scopes[claim.loop], all_of(claim.parts)
    if result.broken:
        before, after = result.broken.before.state, result.broken.after
        shown = {
            "state": shown_state(before, scope, named),
            "inputs": shown_inputs(result.broken.inputs),
            "iteration": result.broken.before.iteration,
            "after": None if after is None else shown_state(after, scope, named),
        }
    elif result.failure:
        before = result.failure.state_at(claim.loop)
        after, shown = result.failure.after, shown_failure(result.failure, scopes, claim.loop, named)
        shown |= {"before": shown_state(before, scope, named), "before_loop": claim.loop}
        shown |= {"paths": {"preserved": list(result.paths)}} if result.paths else {}
    else:
        return None
    if claim.is_measure and after is not None:
        shown["measure"] = {
            "before": measure_values(claim, scope, before),
            "after": measure_values(claim, scope, after),
        }
    return shown


def shown_witness(argument: Argument, scope: Scope) -> Json | None:
    if argument.witness is None:
        return None
    row, inputs = argument.witness.row, argument.witness.inputs
    state = shown_state(row.state, scope, argument.claim.condition)
    return {"state": state, "inputs": shown_inputs(inputs), "iteration": row.iteration}


def shown_arguments(arguments: Iterable[Argument], scopes: Mapping[int, Scope]) -> list[Json]:
    return [
        {
            "loop": each.claim.loop,
            "kind": each.claim.statement.kind,
            "text": each.claim.text,
            "detector": each.detector,
            "needs": [f"{claim.loop}: {to_c(claim.formula)}" for claim in each.support],
            "witness": shown_witness(each, scopes[each.claim.loop]),
        }
        for each in sorted(arguments, key=lambda each: each.claim.loop)
    ]


def _change(measure: Json) -> str:
    def one(values: list[str]) -> str:
        shown = [reasons.cut(each) or "no value" for each in values]
        return f"({', '.join(shown)})" if values[1:] else shown[0]

    changed = ((a, b) for a, b in zip(measure["before"], measure["after"], strict=True) if a != b)
    before, after = next(changed, ("", ""))
    is_low = before and after and int(after) < int(before) < 0
    return f"from {one(measure['before'])} to {one(measure['after'])}" + (", starting below 0" if is_low else "")


def _where(claim: TerminationClaim, state: Json) -> str:
    """Why a pass leaves a set often lies in a variable that the set does not name."""
    named = reasons.named_values(state, all_of(claim.parts)) if claim.is_measure else ""
    return named or reasons.cut(in_words(state)) or "the head"


def why_not(claim: TerminationClaim, result: Examination, shown: Json | None, scope: Scope) -> str:
    if shown is None or result.lacks == "a bound":
        return _LACKS.get(result.lacks, "The solver could not settle this within its budget.")
    if result.broken:
        return _false(claim, shown, scope)
    return f"{_unproved(claim, shown, scope)} {_LACKS.get(result.lacks, '')}".strip()


def judged(move: int, claim: TerminationClaim, result: Examination, scopes: Mapping[int, Scope]) -> Judgement:
    """The verdict of a claim that is not proved."""
    shown = shown_counterexample(claim, result, scopes)
    if shown is None and not result.lacks:
        return Judgement(move, "undecided", reasons.UNDECIDED)
    reason = why_not(claim, result, shown, scopes[claim.loop])
    if result.failure and result.lacks != "a bound":
        reason += f" {_WAITS}"
    return Judgement(move, "false" if result.broken else "unproved", reason, counterexample=shown)


def _false(claim: TerminationClaim, shown: Json, scope: Scope) -> str:
    where = _where(claim, shown["state"])
    if scope.function:
        reason = f"A recursive call from {where} takes the measure {_change(shown['measure'])}."
    elif claim.is_measure:
        reason = (
            f"Pass {shown['iteration'] + 1}, which starts at {where}, takes the measure {_change(shown['measure'])}."
        )
    elif shown["after"] is None:
        reason = f"From {where}, no choice of inputs makes a pass to another such state. This run does not come back."
    else:
        after = _where(claim, shown["after"])
        reason = f"From {where}, no choice of inputs makes a pass to another such state. This one leads to {after}."
    return f"{reason} {reasons.way_there(shown, scope)}".strip()


def _unproved(claim: TerminationClaim, shown: Json, scope: Scope) -> str:
    where = _where(claim, shown["before"])
    if claim.is_measure:
        step = "a recursive call" if scope.function else "a pass"
        return f"It is not shown to fall yet: {step} from {where} could take it {_change(shown['measure'])}."
    return f"It is not shown to go on yet: from {where}, no pass is sure to lead to another such state."


def novel(claim: TerminationClaim, points: int, sharers: int, *, accepted: bool = False) -> str:
    fate = "it always ends" if claim.is_measure else "the loop can run for ever"
    opening = f"New, and {'accepted by an admin' if accepted else 'proved'}: {fate}."
    if not points:
        return opening
    others = f"{sharers - 1} other player{'s' if sharers > 2 else ''}"
    shared = f", and as much to {'each of ' if sharers > 2 else ''}the {others} whose invariants it needs"
    return f"{opening} That is worth {points} point{'' if points == 1 else 's'}{shared if sharers > 1 else ''}."
