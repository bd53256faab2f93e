"""Real passes of one loop, and the runs in which it seems never to end."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise, zip_longest
from random import Random

from scoring.assertions.scope import State
from scoring.assertions.translation.terms import Term, both, call
from scoring.budgets import LIGHT
from scoring.detectors.landmarks import Landmarks
from scoring.level import SampledLevel
from scoring.programs.form import Choose, Script
from scoring.programs.proofs.unrolling import unrolled
from scoring.programs.runs.interpreter import Run
from scoring.programs.runs.repeating import script_of
from scoring.programs.runs.sampling import hints_of
from scoring.programs.runs.search import search_of

_RUNS, _LONGEST_STAY, _STEPS, _MOST_PASSES = 60, 240, 2_000, 240
# A stay that is cut short after fewer passes than this was held up by another loop.
_SHORTEST_STAY = 8
_SMALL_INPUT = 60


@dataclass(frozen=True)
class Stay:
    """The later states of a loop that a run had not left when it was stopped."""

    states: list[State]
    script: Script
    # By position, the last input that was taken within the loop.
    choices: Mapping[int, int]
    # Of its largest input.
    size: int


class Observer:
    def __init__(self, level: SampledLevel, marks: Landmarks) -> None:
        self._program, self._loop, self._random = marks.program, marks.loop.number, Random(0)
        self._interpreter, self._hints = search_of(marks.program).interpreter, hints_of(marks.program)
        body = range(marks.position, marks.head.end)
        self._sites = [place for place in body if isinstance(marks.program.code[place], Choose)]
        self._seen: list[tuple[State, State]] = []
        runs = list(dict.fromkeys(row.run for row in marks.loop.rows))
        inputs = [level.inputs[run] for run in runs[:: 1 + len(runs) // _RUNS]]
        self._stays = list(filter(None, (self._watch(script_of(self._interpreter, each)) for each in inputs)))

    def _watch(self, script: Script, seed: int = 0, size: int = 10) -> Stay | None:
        stays: list[list[State]] = []

        def follow(state: State, iteration: int, calls: int) -> bool:
            # A second recursive call goes on from the same callers as the first.
            if not stays or iteration < len(stays[-1]):
                stays.append(stays[-1][:iteration] if stays else [])
            stays[-1].append(state)
            return iteration < _LONGEST_STAY

        run = self._interpreter.run(
            script, seed=seed, size=size, hints=self._hints, steps=_STEPS, keep=0, follow={self._loop: follow}
        )
        for states in (*stays[:2], *stays[2:][-1:]):
            made = list(pairwise(states))
            self._seen += [*made[:3], *made[-2:], *self._random.sample(made, min(3, len(made)))]
        is_endless = run.ending == "limit" and stays and len(stays[-1]) >= _SHORTEST_STAY
        return self._stay(run, stays[-1]) if is_endless else None

    def _stay(self, run: Run, states: list[State]) -> Stay:
        script = run.script()
        choices = {at: x for at, values in script.items() if at in self._sites and isinstance(x := values[-1], int)}
        size = max((abs(value) for _, value in run.inputs if isinstance(value, int)), default=0)
        return Stay(states[len(states) // 2 :], script, choices, size)

    @cached_property
    def passes(self) -> list[tuple[State, State]]:
        """A sample in which each way of changing the columns has its turn, however rare."""
        kinds = defaultdict(list)
        for before, after in dict.fromkeys(self._seen):
            numbers = [(a, b) for a, b in zip(before, after, strict=True) if isinstance(a, int) and isinstance(b, int)]
            kinds[tuple(((a < b) - (a > b), a < 0) for a, b in numbers)].append((before, after))
        for each in kinds.values():
            self._random.shuffle(each)
        return list(islice(filter(None, chain(*zip_longest(*kinds.values()))), _MOST_PASSES))

    def cycles(self) -> list[Stay]:
        return [each for each in self.long_stays() if each.states[-1] in each.states[:-1]]

    def long_stays(self) -> list[Stay]:
        """A loop that is merely long is so on large inputs, so those come last."""
        return sorted(self._stays, key=lambda each: each.size)

    def contrived_stays(self) -> Iterator[Stay]:
        """On inputs from the solver, and on runs that take the same input on every pass."""
        for script in filter(None, self._suggested()):
            kept_up = {at: [*script[at], *[script[at][-1]] * _STEPS] for at in self._sites if at in script}
            yield from filter(None, [self._watch({**script, **kept_up})])
        values = [0, 1, -1, *self._hints[:6], 2, -2]
        for seed in range(4 * _RUNS):
            pool = values[: 2 + seed // 8]
            same = {at: [self._random.choice(pool)] * _STEPS for at in self._sites}
            yield from filter(None, [self._watch(same, seed, (3, 6, 12, 40)[seed % 4])])

    def _suggested(self) -> Iterator[Script | None]:
        """Inputs on which a pass changes nothing, and small ones on which the loop makes many."""
        unrolling = unrolled(self._program, 1)
        idle = [
            both(
                made,
                *(call("=", x.value, after[name].number) for name, x in before.items() if isinstance(x.value, Term)),
            )
            for made, before, after in unrolling.returns.get(self._loop, ())
        ]
        yield unrolling.inputs(idle, LIGHT)
        unrolling = unrolled(self._program, 5)
        numbers = [each.value.value for each in unrolling.taken if isinstance(each.value.value, Term)]
        small = [both(call("<=", -_SMALL_INPUT, each), call("<=", each, _SMALL_INPUT)) for each in numbers]
        yield unrolling.inputs([made for made, _, _ in unrolling.returns.get(self._loop, ())[-1:]], LIGHT, small)
