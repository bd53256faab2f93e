"""PySAT's solvers, as jobs for `process.run`: RC2 for the optimum, and CaDiCaL for the hard clauses."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from scoring.boards.problem import HARD, Bits, Problem
from scoring.budgets import Deadline, OutOfTime


class Finding(NamedTuple):
    values: Bits
    # Whether it is proved that no assignment is better.
    optimal: bool
    # Whether it is proved that every assignment breaks a hard clause.
    stuck: bool = False


def optimum(problem: Problem, values: Bits, deadline: Deadline) -> Iterator[Finding]:
    """The optimum, or the solver's best so far. `values` again if the hard clauses cannot hold."""
    from pysat.examples.rc2 import RC2, RC2Stratified
    from pysat.formula import WCNF

    problem = problem.tidied()
    if not len(problem):
        yield Finding(values, True)
        return
    formula = WCNF()
    formula.nv = problem.variables
    for literals, weight in problem.listed():
        if weight == HARD:
            formula.hard.append(literals)
        else:
            formula.soft.append(literals)
            formula.wght.append(weight)
    stratified = len(set(formula.wght)) > 1
    kind = partial(RC2Stratified, blo="cluster") if stratified else RC2
    with kind(formula, solver="g3", adapt=True, exhaust=True, minz=True) as solver:
        # RC2's own interruption goes by the clock and gives no model, so two of its steps are wrapped.
        ask, last = solver._call_oracle, None

        def ask_in_time(*arguments: Any, **options: Any) -> bool | None:
            deadline.check()
            return ask(*arguments, **options)

        def keep_level() -> None:
            # The heavier clauses have their optimum, and the lighter ones have not been looked at.
            nonlocal last
            last = solver.oracle.get_model()
            finish_level()

        solver._call_oracle = ask_in_time
        if stratified:
            finish_level, solver.finish_level = solver.finish_level, keep_level
        try:
            model = solver.compute()
        except OutOfTime:
            if last:
                yield Finding(_values(last, problem.variables), False)
            return
        if model is None:
            yield Finding(values, False, stuck=True)
        else:
            values = _values(model, problem.variables)
            yield Finding(values, problem.tab(values) == (0, solver.cost))


def feasible(problem: Problem, near: Bits, deadline: Deadline) -> Iterator[Bits | list[int]]:
    """Values that break no clause, close to `near` if that is easy. Or else clauses that cannot hold together."""
    from pysat.solvers import Solver

    clauses = [literals for literals, _ in problem.listed()]
    with Solver(name="cadical195", bootstrap_with=clauses) as solver:
        solver.set_phases((np.arange(1, problem.variables + 1) * np.where(near, 1, -1)).tolist())
        if solver.solve():
            values = near.copy()
            values[problem.variable_of] = _values(solver.get_model(), problem.variables)[problem.variable_of]
            yield values
            return
    yield list(range(len(clauses)))
    deadline.check()
    switches = range(problem.variables + 1, problem.variables + 1 + len(clauses))
    switched = ([*literals, -switch] for literals, switch in zip(clauses, switches, strict=True))
    with Solver(name="g3", bootstrap_with=switched) as solver:
        solver.solve(assumptions=list(switches))
        yield sorted(switch - switches.start for switch in solver.get_core())


def _values(model: list[int], variables: int) -> Bits:
    return np.isin(np.arange(1, variables + 1), model)
