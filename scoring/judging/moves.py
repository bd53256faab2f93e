"""What goes into a game and what comes out of it. Every `Json` here is ready to store and to serve."""

from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Verdict = Literal["invalid", "false", "trivial", "detectable", "duplicate", "novel", "unproved", "undecided"]
Goal = Literal["open", "proved", "refuted", "none"]
# Not asked; or else whether every loop has a measure, or one diverges.
Termination = Literal["none", "open", "proved", "refuted"]


def tuples(value: Any) -> Any:
    """JSON's lists as the tuples that they were."""
    if not isinstance(value, list):
        return value
    return tuple([tuples(each) if isinstance(each, list) else each for each in value])


@dataclass(frozen=True)
class Move:
    """One submitted assertion. Ids rise in the order of acceptance."""

    id: int
    player: int
    loop: int
    text: str


@dataclass(frozen=True)
class Judgement:
    """How a move stands now. It replaces any earlier judgement of that move.

    Everything but `rests_on` may be shown to the move's player. A state is {column: string}.
    """

    move: int
    verdict: Verdict
    reason: str
    detected_by: tuple[str, ...] = ()
    # Whether the solver has proved it, whatever the verdict.
    proved: bool = False
    # For `false`: {"state", "inputs": [{"name", "value"}], "iteration"}. None once a table's quota is used up.
    # For `unproved`: {"obligation": "entry" or "preserved", "before": state or None, "before_loop": number or None,
    #                  "branches": [{"line", "taken"}], "after": state, "paths": {obligation: [tree]}}.
    # Either may have a "cause": the part that broke, and the quantified values and elements that it rests on.
    # A measure or a divergence adds "after" to `false`, and a measure adds "measure": {"before", "after"} to both.
    counterexample: Json | None = None
    # For `detectable` and `duplicate`: the facts and proved assertions that imply it.
    follows_from: tuple[str, ...] = ()
    # For an assertion that went to the prover: {"entry", "preserved", "goal"}, each a `Status`.
    obligations: Json | None = None
    # How many impostors it earned.
    impostors: int = 0
    # Keys of the unproved facts and waiting assertions that this verdict depends on. See `Game`'s `recall`.
    rests_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Payment:
    """The points that a move now has of one kind. It replaces an earlier award of that kind, and 0 withdraws it."""

    move: int
    kind: Literal["impostors", "bonus", "termination"]
    points: int
    # The part of them that no machine could have earned.
    beyond: int = 0


@dataclass
class Outcome:
    """All that one step changed, to be stored in one transaction."""

    judgements: dict[int, Judgement] = field(default_factory=dict)
    awards: list[Payment] = field(default_factory=list)
    # Whether `Game.save()` and `Game.view()` would now give something else.
    changed: bool = False
