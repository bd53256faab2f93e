"""Why an obligation fails, read from the solver's model."""

from collections.abc import Iterable
from dataclasses import dataclass

from scoring.assertions.scope import State, Value
from scoring.assertions.translation.terms import Array
from scoring.programs.form import Script
from scoring.programs.proofs.claims import Blocker
from scoring.programs.proofs.obligations import Arrival, Obligations, span_of
from scoring.programs.proofs.symbolic import Hazard, SymbolicState, input_lengths, input_terms, read_script
from scoring.solver.queries import Model, mentions


@dataclass(frozen=True)
class Failure:
    """A path, perhaps of no real run, on which every hypothesis holds and the obligation does not."""

    obligation: str
    # The heads that it passes, in order: each one's loop, and the state there.
    states: Blocker
    # Each test since the last of them: its line, and whether it was true.
    branches: tuple[tuple[int, bool], ...]
    # The state that breaks the claim. None where it is the goal that breaks.
    after: State | None
    line: int
    inputs: Script
    place: Arrival | Hazard | None = None
    # Each test of the whole path: its position, and whether it was true.
    turns: frozenset[tuple[int, bool]] = frozenset()
    # The variables that were asked for, as they are at its end.
    values: tuple[tuple[str, Value], ...] = ()

    def state_at(self, loop: int) -> State:
        """The latest at that loop, whose head the path must have passed."""
        return next(state for each, state in reversed(self.states) if each == loop)


class FailureReader:
    def __init__(
        self, obligations: Obligations, point: SymbolicState, place: Arrival | Hazard, watched: Iterable[str] = ()
    ) -> None:
        self.place, self.code = place, obligations.program.code
        self.cuts = {head: obligations.cuts[head] for head in sorted(point.passed)}
        self.position, end = span_of(place, self.code)
        self.after = [] if isinstance(place, Hazard) else list(place.columns.values())
        self.watched = {name: point.values[name] for name in sorted(watched) if name in point.values}
        self.forks = [fork for fork in obligations.forks if fork.position < end]
        self.inputs = [each for each in obligations.taken if each.position < end]
        self.flags = [cut.reached for cut in self.cuts.values()]
        self.flags += [term for fork in self.forks for term in (fork.reached, fork.condition)]
        meanings = [
            *self.after,
            *self.watched.values(),
            *(value for cut in self.cuts.values() for value in cut.columns.values()),
        ]
        self.wanted = [*self.flags, *mentions(meanings), *input_terms(self.inputs)]
        lengths = [each.value.length for each in meanings if isinstance(each.value, Array)]
        self.lengths = list({each.text: each for each in [*lengths, *input_lengths(self.inputs)]}.values())

    def read(self, model: Model) -> Failure:
        flags = iter(model.values(self.flags))
        heads = [head for head in self.cuts if next(flags)]
        outcomes = [(fork, next(flags), next(flags)) for fork in self.forks]
        since = heads[-1] if heads else -1
        return Failure(
            obligation="goal" if isinstance(self.place, Hazard) else self.place.obligation,
            states=tuple((self.cuts[head].loop, model.state(list(self.cuts[head].columns.values()))) for head in heads),
            branches=tuple(
                (fork.line, bool(true)) for fork, reached, true in outcomes if reached and fork.position > since
            ),
            after=None if isinstance(self.place, Hazard) else model.state(self.after),
            line=self.code[self.position].line,
            inputs=read_script(model, self.inputs),
            place=self.place,
            turns=frozenset((fork.position, bool(true)) for fork, reached, true in outcomes if reached),
            values=tuple(zip(self.watched, model.state(list(self.watched.values())), strict=True)),
        )
