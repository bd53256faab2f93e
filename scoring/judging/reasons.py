"""Each verdict with its reason, in plain words."""

from collections.abc import Sequence

from scoring.assertions.headings import heading_of
from scoring.assertions.scope import Scope
from scoring.assertions.tree import Node, free_names
from scoring.errors import InvalidAssertion
from scoring.judging.display import cause_in_words, in_words
from scoring.judging.moves import Json, Judgement

TRIVIAL = "This is true of every state, so it says nothing about this code."
WAITING_TWIN = "An earlier assertion says the same, so whatever this could earn goes to that one."
ON_A_TABLE = "This is new and holds on every row. A table has no code to prove it from, so it waits for an admin."
PLANTED = (
    "This is proved now, but added nothing to that proof: it is weaker than the assertion that got it proved, or only "
    "says that the goal holds once the loop ends."
)
REJECTED = "An admin rejected this."
UNDECIDED = "The solver could not settle this within its budget. An admin will look at it."
PROVED_BUT_UNDECIDED = "This is proved, but the solver could not tell whether it is new. An admin will look at it."


def cut(text: str) -> str:
    return text if len(text) < 200 else f"{text[:200]}…"


def named_values(state: Json, formula: Node) -> str:
    named = {each for column in free_names(formula) for each in (column, heading_of(column))}
    return cut(in_words({name: value for name, value in state.items() if name in named}))


def unreadable(cause: str) -> str:
    return f"Nothing can be judged on this level until an admin mends it: {cause}"


def invalid(error: InvalidAssertion) -> str:
    return f"Column {error.column}: {error}"


def false(counterexample: Json | None, formula: Node, scope: Scope) -> str:
    if counterexample is None:
        return "It does not hold on a hidden row. This level has revealed all the rows that it will."
    values = named_values(counterexample["state"], formula)
    reason = f"It does not hold when {values}{_because(counterexample)}." if values else "It never holds."
    return f"{reason} {way_there(counterexample, scope)}".strip()


def way_there(counterexample: Json, scope: Scope) -> str:
    inputs = [f"{each['name']} = {each['value'][:60]}" for each in counterexample["inputs"]]
    if not inputs:
        return ""
    more = ", …" if len(inputs) > 8 else ""
    if scope.function:
        return f"A run gets there on the inputs {', '.join(inputs[:8])}{more}."
    passes = f"{counterexample['iteration']} pass{'' if counterexample['iteration'] == 1 else 'es'}"
    return f"The loop gets there after {passes} on the inputs {', '.join(inputs[:8])}{more}."


def _listed(texts: Sequence[str]) -> str:
    return "; ".join(map(cut, texts[:6])) + ("; …" if texts[6:] else "")


def detectable(facts: Sequence[str]) -> str:
    return f"The machine already knows this. It follows from: {_listed(facts)}"


def duplicate(known: Sequence[str]) -> str:
    return f"This follows from what is already known: {_listed(known)}"


def of_proved(judgement: Judgement) -> str:
    """For a proved assertion that is not novel."""
    if judgement.verdict == "undecided":
        return PROVED_BUT_UNDECIDED
    if judgement.verdict == "detectable":
        return detectable(judgement.follows_from)
    return duplicate(judgement.follows_from) if judgement.follows_from else PLANTED


def _because(counterexample: Json) -> str:
    words = cause_in_words(counterexample.get("cause"))
    return f" ({cut(words)})" if words else ""


def unproved(failure: Json, formula: Node, scope: Scope) -> str:
    after = named_values(failure["after"], formula) + _because(failure)
    # Why a step goes wrong often lies in a variable that the assertion does not name.
    before = cut(in_words(failure["before"] or {}))
    if scope.function or failure["obligation"] == "entry":
        event = {"loop": "when the loop starts", "entry": "at each call", "exit": "at each return"}[scope.point]
        opening = f"Nothing proved so far shows that it holds {event}"
        step = f"{opening}: the code can lead from {before} to {after}." if before else f"{opening}, as with {after}."
    else:
        step = f"It is not preserved yet: one pass can lead from {before} to {after}."
    wanted = "another assertion to rule out the first of those states" if before else "a proof"
    return f"{step} No run is known to break it, so it waits for {wanted}."


def novel(impostors: int, points: int, *, accepted: bool, practice: bool) -> str:
    opening = "New, and accepted by an admin." if accepted else "New, and proved."
    if not impostors:
        return (
            f"{opening} It may help other proofs, but earns no impostors. That takes a short, general statement that "
            "rules out impostors which nobody has, from many different passes or calls."
        )
    caught = f"{opening} It rules out {impostors} impostor{'s' if impostors > 1 else ''} that nobody had"
    return f"{caught}." if practice else f"{caught}, worth {points} point{'' if points == 1 else 's'}."
