"""Inputs for real runs, from the solver, with each loop unrolled a few times.

What is found here is only a suggestion. It counts once the interpreter has replayed it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

from scoring.assertions.translation.logic import Bindings, broken
from scoring.assertions.translation.terms import Term, both, call, either
from scoring.assertions.tree import Node
from scoring.budgets import LIGHT, NORMAL
from scoring.programs.form import Head, Procedure, Program, Script
from scoring.programs.proofs.symbolic import Execution, SymbolicState, input_lengths, input_terms, read_script
from scoring.programs.proofs.termination.claims import TerminationClaim, does_not_fall
from scoring.solver.queries import solve

_MOST_STEPS = 4_000


class Unrolling(Execution):
    """Every run in which no loop makes more than `passes` passes at a time, and no recursion is deeper."""

    def __init__(self, program: Program, passes: int) -> None:
        super().__init__(program)
        self._passes, self._steps = passes, 0
        self._arrivals: dict[int, list[tuple[Term, ...]]] = defaultdict(list)
        # For each loop, the condition and the columns of each visit to its head.
        self.visits: dict[int, list[tuple[Term, Bindings]]] = defaultdict(list)
        # Likewise for each pass that returns, or each recursive call, with the columns before and after it.
        self.returns: dict[int, list[tuple[Term, Bindings, Bindings]]] = defaultdict(list)
        # For each entry, the columns of its calls that are in progress.
        self._entered: dict[int, list[Bindings]] = defaultdict(list)
        self.start()

    def arrived(self, position: int, point: SymbolicState) -> None:
        self._steps += 1
        self._arrivals[position].append(point.path)

    def loop(self, position: int, head: Head, point: SymbolicState) -> None:
        back: SymbolicState | None = point
        for _ in range(self._passes + 1):
            if back is None:
                break
            self.arrived(position, back)
            before = self.columns(head, back)
            self.visits[head.loop].append((both(*back.path), before))
            back = self.one_pass(position, head, back)
            if back is not None:
                self.returns[head.loop].append((both(*back.path), before, self.columns(head, back)))
            if self._steps > _MOST_STEPS:
                break

    def call(self, position: int, procedure: Procedure, point: SymbolicState) -> SymbolicState | None:
        entry = self.program.head(procedure.entry)
        callers = self._entered[entry.loop]
        if len(callers) > self._passes or self._steps > _MOST_STEPS:
            return None
        if (entered := self.apart(procedure.start, procedure.entry, point)) is None:
            return None
        columns = self.columns(entry, entered)
        self.returns[entry.loop] += [(both(*entered.path), each, columns) for each in callers[-1:]]
        callers.append(columns)
        back = self.apart(procedure.entry, procedure.end, entered)
        callers.pop()
        outer = {name: each for name, each in point.values.items() if name in procedure.own}
        return back and replace(back, values={**back.values, **outer})

    def inputs(self, ways: Sequence[Term], effort: int, also: Sequence[Term] = ()) -> Script | None:
        """Inputs for a run that takes one of these ways."""
        return solve(
            [either(*ways), *also],
            effort=effort,
            read=lambda model: read_script(model, self.taken),
            wanted=input_terms(self.taken),
            lengths=input_lengths(self.taken),
        ).model

    def reaching(self, position: int) -> list[Term]:
        return [both(*path) for path in self._arrivals.get(position, ())]


unrolled = lru_cache(maxsize=4)(Unrolling)


def inputs_reaching(program: Program, position: int, seed: int = 0) -> Script | None:
    """Inputs whose run arrives at this instruction. Different seeds lean towards different inputs."""
    for passes in (1, 6):
        unrolling, random = unrolled(program, passes), Random(seed)
        ways = unrolling.reaching(position)
        script = unrolling.inputs(ways, LIGHT)
        if script is None:
            continue
        numbers = [each.value.value for each in unrolling.taken if isinstance(each.value.value, Term)][:12]
        wishes = [call(random.choice((">", ">", "<")), each, random.randint(-3, 12 + seed % 50)) for each in numbers]
        random.shuffle(wishes)
        while seed and wishes:
            if (varied := unrolling.inputs(ways, LIGHT, wishes)) is not None:
                return varied
            wishes = wishes[: len(wishes) // 2]
        return script
    return None


def inputs_breaking_goal(program: Program, passes: int, effort: int = NORMAL) -> Script | None:
    unrolling = unrolled(program, passes)
    return unrolling.inputs([both(*each.point.path, each.broken) for each in unrolling.hazards], effort)


def inputs_breaking(program: Program, loop: int, formula: Node, passes: int) -> Script | None:
    unrolling = unrolled(program, passes)
    ways = [both(reached, broken(formula, values)) for reached, values in unrolling.visits.get(loop, ())]
    return unrolling.inputs(ways, LIGHT)


def inputs_not_lowering(program: Program, claim: TerminationClaim, passes: int) -> Script | None:
    unrolling = unrolled(program, passes)
    returns = unrolling.returns.get(claim.loop, ())
    return unrolling.inputs([both(made, does_not_fall(claim.parts, a, b)) for made, a, b in returns], LIGHT)
