"""Looks for real runs that break a claim or the goal. The solver only suggests inputs; the interpreter decides."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from scoring.assertions.evaluation import checker
from scoring.assertions.tree import Node, is_costly, walk
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.programs.form import Choose, Program, Script
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.unrolling import inputs_breaking, inputs_breaking_goal
from scoring.programs.runs.interpreter import Follow, Interpreter, Run, Watch

_SHORT_RUN, _LONG_RUN = 2_000, 150_000
# A large input may become an array's length, and a row that breaks a claim is stored and shown whole.
_LONGEST_ARRAY = 400
# What all the runs of one search may cost together, in steps.
_MOST_COST = 450_000
# An input that is steered towards a condition costs dozens of steps, so a run gets only about this many.
_MOST_GUIDED = 10_000
_SIZES = (3, 10, 30, 100, 1_000)


def _literals(formula: Node) -> list[int]:
    found = dict.fromkeys(node.number for node in walk(formula) if node.op == "int" and abs(node.number) > 2)
    return list(found)[:8]


class Search:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.interpreter = Interpreter(program)
        self._guided = {place for place, site in self.interpreter.sites.items() if site.guides and site.coin is None}
        self._first_inputs = [position for position, each in enumerate(program.code) if isinstance(each, Choose)]

    def breaking(self, claim: Claim, suspects: Sequence[Script], deadline: Deadline, tries: int = 20) -> Run | None:
        """A run that reaches a state where the claim does not hold, or else one that happens to break the goal.

        `suspects` are the inputs of counterexamples to induction. Many are unreachable, but replaying them is cheap.
        """
        holds = checker(claim.formula, self.program.scopes[claim.loop])
        # A heavy assertion must not make one run outlast the deadline.
        heavy = claim.formula.size > 100 or is_costly(claim.formula)
        watch = {claim.loop: (lambda state: holds(state) if deadline.left else None) if heavy else holds}
        unrolled = (inputs_breaking(self.program, claim.loop, claim.formula, passes) for passes in (1, 5))
        refuting = None
        for run in self.runs(claim.formula, suspects, unrolled, deadline, tries, watch=watch):
            if run.caught:
                return run
            refuting = refuting or (run if run.refutation else None)
        return refuting

    def runs(
        self,
        formula: Node,
        suspects: Sequence[Script],
        unrolled: Iterable[Script | None],
        deadline: Deadline,
        tries: int = 20,
        *,
        watch: Watch | None = None,
        follow: Callable[[], Follow] = dict,
    ) -> Iterator[Run]:
        """Runs that may tell against a formula, the cheapest first. `follow` is called afresh for each."""
        hints = _literals(formula)
        # A large number in the assertion may be a count of passes, which only a long run can reach.
        steps = min(_LONG_RUN, 3 * max([_SHORT_RUN, *map(abs, hints)]))
        largest = steps * 4
        if self.program.has_arrays:
            steps, largest = _SHORT_RUN, _LONGEST_ARRAY
            hints = [each for each in hints if abs(each) <= largest]
        attempts: Iterator[tuple[Script | None, int, int]] = chain(
            ((script, 10, _SHORT_RUN) for script in suspects),
            (({}, min(largest, _SIZES[each % len(_SIZES)]), _SHORT_RUN) for each in range(tries)),
            ((script, 10, _SHORT_RUN) for script in unrolled),
            ((script, 10, steps) for script in suspects[:1] if tries),
            # Many loops run longest when one input is far larger than the others.
            (({position: [largest]}, 3, steps) for position in self._first_inputs[: tries // 3]),
            (({}, largest // 4, steps) for _ in range(tries // 10)),
        )
        cost, made, guided = 0, 1, 1
        for seed, (script, size, most) in enumerate(attempts):
            if script is not None:
                most = min(most, max(_SHORT_RUN, _MOST_GUIDED * made // guided))
                run = self.interpreter.run(
                    script, seed=seed, size=size, hints=hints, steps=most, keep=40, watch=watch, follow=follow()
                )
                cost, made = cost + run.cost, made + run.steps
                guided += sum(map(self._guided.__contains__, run.sites))
                yield run
            if not deadline.left or cost > _MOST_COST:
                break

    def replay(self, script: Script) -> Run:
        return self.interpreter.run(script, steps=_LONG_RUN, keep=40)

    def breaking_goal(self, deadline: Deadline) -> Run | None:
        for passes in (1, 4, 12):
            script = inputs_breaking_goal(self.program, passes, NORMAL if passes < 2 else LIGHT)
            if script is not None and (run := self.replay(script)).refutation:
                return run
            if not deadline.left:
                break
        return None


search_of = lru_cache(maxsize=64)(Search)
