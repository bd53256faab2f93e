"""A program's level: its loops' rows, from many seeded runs.

Work is bounded by counting steps, never by the clock, so a seed gives the same level on any machine.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from scoring.assertions.scope import State
from scoring.assertions.tree import FALSE, walk
from scoring.garbage import collected_rarely
from scoring.level import Loop, Refutation, Row, SampledLevel
from scoring.programs.form import Assert, Branch, Choose, Head, Program, Script, expressions_of
from scoring.programs.proofs.unrolling import inputs_reaching
from scoring.programs.runs.compiling import stretch_starts
from scoring.programs.runs.interpreter import Interpreter, Run
from scoring.programs.runs.showing import arrange, cells_of

WANTED_ROWS, WANTED_ITERATIONS, LONGEST_RUN = 2_400, 120, 200_000
# Larger numbers slow every detector and teach them nothing more.
_LARGEST = 1 << 1_024
_SOLVER_CALLS = 4
_MOST_CELLS = 2_000_000
# Where a loop has ordinary rows, those with more cells than this share a small allowance, so as not to crowd them out.
_HUGE_ROW, _MOST_HUGE_CELLS = 2_000, 150_000


@collected_rarely()
def sample_level(program: Program, name: str, *, seed: int = 0) -> SampledLevel:
    sampler = _Sampler(program, seed)
    sampler.sample()
    arranged = {loop: arrange(sampler.rows[loop], seed) for loop in program.scopes}
    used = dict.fromkeys(row.run for rows, _ in arranged.values() for row in rows)
    renumbered = {run: number for number, run in enumerate(used)}
    lines = {each.loop: each.line for each in program.code if isinstance(each, Head)}
    loops, notices = [], list(program.notices)
    for number, (rows, shown) in arranged.items():
        place = program.scopes[number].place
        kept = tuple(Row(row.state, renumbered[row.run], row.iteration) for row in rows)
        loops.append(Loop(number, place, lines[number], program.scopes[number], kept, shown))
        if not rows:
            notices.append(f"No run reached {place}, on line {lines[number]}, so it is not served.")
    inputs = tuple(sampler.runs[run].inputs for run in used)
    return SampledLevel(name, tuple(loops), program, inputs, sampler.refutation(), tuple(notices))


def hints_of(program: Program) -> list[int]:
    """The program's own constants, smallest first."""
    nodes = (node for each in program.code for root in expressions_of(each) for node in walk(root))
    return sorted({node.number for node in nodes if node.op == "int"} | {0}, key=lambda each: (abs(each), each))


class _Sampler:
    def __init__(self, program: Program, seed: int) -> None:
        self.program, self.interpreter, self.random = program, Interpreter(program), Random(seed)
        self.hints = hints_of(program)
        self.has_arrays = program.has_arrays
        # A pass through a long body takes longer.
        self.weight = 1 + max(each.end - at for at, each in enumerate(program.code) if isinstance(each, Head)) // 150
        self.runs: list[Run] = []
        # For each loop, its rows in each run.
        self.rows: dict[int, list[list[Row]]] = {loop: [] for loop in program.scopes}
        self.states: dict[int, set[State]] = {loop: set() for loop in program.scopes}
        self.cells = dict.fromkeys(program.scopes, 0)
        self.huge_cells = dict.fromkeys(program.scopes, 0)
        self.visited: set[int] = set()
        # Inputs from the solver, for later runs to vary.
        self.scripts: list[Script] = []

    def sample(self) -> None:
        self.batch(80, (3, 5, 6, 8, 10, 12), steps=300, keep=36, budget=25_000, small=True)
        if not any(run.inputs for run in self.runs) and self.runs[0].ending != "limit":
            self.run({}, 1, (), LONGEST_RUN, WANTED_ROWS)
            return
        self.ask_solver()
        middling = (20, 40, 64, 64) if self.has_arrays else (20, 50, 130, 200)
        # Rows with long arrays give impostors their many passes. They are dear to test, so several loops share them.
        shared = self.has_arrays and len(self.rows) > 1
        self.batch(50, middling, steps=3_000, keep=12 if shared else 45, budget=45_000)
        self.batch(30, (10, 100), steps=200, keep=12, budget=8_000, extremes=True)
        deep = (150, 300) if self.has_arrays else (1_000, 5_000)
        self.batch(8, deep, steps=6_000, keep=10 if self.has_arrays else 90, budget=25_000)
        if not self.has_arrays:
            # A loop that halves or doubles makes many passes only on large inputs.
            self.batch(40, (10**4, 10**5, 10**7, 2**31), steps=400, keep=40, budget=12_000)
        self.go_on_with_longest()
        self.go_deeper()
        wanted = WANTED_ROWS // 2 if self.has_arrays else WANTED_ROWS
        for _ in range(6):
            before = self.count()
            if all(len(states) >= wanted or not states for states in self.states.values()):
                break
            sizes = (4, 6, 8, 10, 12) if self.has_arrays else (8, 30, *middling, 1_000, 10**5)
            self.batch(50, sizes, steps=2_000, keep=100, budget=14_000)
            if self.count() < before + 30:
                break

    def count(self) -> int:
        return sum(min(WANTED_ROWS, len(states)) for states in self.states.values())

    def batch(
        self,
        count: int,
        sizes: Sequence[int],
        steps: int,
        keep: int,
        budget: int,
        small: bool = False,
        extremes: bool = False,
    ) -> None:
        hints = [each for each in self.hints if abs(each) <= 128] if small else self.hints
        if extremes:
            types = {self.program.variables[each.target].type for each in self.program.code if isinstance(each, Choose)}
            hints = [*hints, *sorted(end for each in types for end in (each.low + 1, each.high - 1))]
        for number in range(count):
            near = hints if number % 2 or extremes or not small else hints[:1]
            run = self.run(self.varied_script(), sizes[number % len(sizes)], near, steps, keep)
            budget -= run.cost * self.weight
            # With no inputs, every run is the same.
            if budget < 0 or not run.inputs:
                break

    def varied_script(self) -> Script:
        if not self.scripts or self.random.random() < 0.4:
            return {}
        script, kept = self.random.choice(self.scripts), self.random.choice((0.5, 0.8, 1.0))
        return {position: values for position, values in script.items() if self.random.random() < kept}

    def run(self, script: Script, size: int, hints: Sequence[int], steps: int, keep: int) -> Run:
        seed = self.random.getrandbits(32)
        run = self.interpreter.run(script, seed=seed, size=size, hints=hints, steps=steps, keep=keep)
        number = len(self.runs)
        by_loop: dict[int, list[Row]] = {}
        for loop, row in run.rows:
            by_loop.setdefault(loop, []).append(Row(row.state, number, row.iteration))
        for loop, rows in by_loop.items():
            while rows and any(type(each) is int and not -_LARGEST < each < _LARGEST for each in rows[-1].state):
                rows.pop()
            if rows:
                self.keep(loop, rows)
        self.visited |= run.visited
        self.runs.append(run if run.ending == "goal" else replace(run, rows=()))
        return run

    def keep(self, loop: int, rows: list[Row]) -> None:
        """Add one run's rows, as far as the loop has room for their arrays."""
        width = cells_of(rows[-1].state)
        if width <= _HUGE_ROW:
            if self.cells[loop] >= _MOST_CELLS:
                return
            self.cells[loop] += width * len(rows)
        else:
            room = (_MOST_HUGE_CELLS if self.cells[loop] else _MOST_CELLS) - self.huge_cells[loop]
            if room <= 0:
                return
            if self.cells[loop]:
                # Counted from the end, where the large values are.
                rows = rows[:: -(1 + width * len(rows) // room)][::-1]
            self.huge_cells[loop] += width * len(rows)
        self.rows[loop].append(rows)
        self.states[loop].update([row.state for row in rows])

    def ask_solver(self) -> None:
        """Find inputs for what random runs missed: heads first, then goals, then branches."""
        code = self.program.code
        arriving = sum(bool(run.steps) for run in self.runs)
        heads = [position for position, each in enumerate(code) if isinstance(each, Head)]
        if 0 < arriving < len(self.runs) // 8:
            self.scripts += [run.script(16) for run in self.runs if run.steps]
        starts = stretch_starts(self.program)
        stretches = dict(zip(starts, [*starts[1:], len(code)], strict=True))
        goals = [start for start, end in stretches.items() if any(isinstance(each, Assert) for each in code[start:end])]
        branches = [start for start in starts if start and isinstance(code[start - 1], Branch)]
        branches += [each.otherwise for each in code if isinstance(each, Branch) and each.otherwise < len(code)]
        calls = _SOLVER_CALLS if any(run.inputs for run in self.runs) else 0
        for position in dict.fromkeys([*heads, *goals, *branches]):
            # In a safe program nothing arrives at a goal of "never", and showing so is the prover's work.
            never = isinstance(goal := code[position], Assert) and goal.condition == FALSE
            if position in self.visited or not calls or (never and calls < _SOLVER_CALLS):
                continue
            calls -= 1
            for seed in range(1, 7 if position in heads else 2):
                if (script := inputs_reaching(self.program, position, seed)) is None:
                    break
                self.scripts.append(script)
                self.run(script, 8, (), 300, 36)

    def go_on_with_longest(self) -> None:
        """Give one run that was cut short the steps that a loop with a large fixed bound needs."""
        cut = [run for run in self.runs if run.ending == "limit" and run.steps]
        if not cut:
            return
        # A run with small inputs that did not end is long because of the program.
        chosen = cut[0]
        steps = min(LONGEST_RUN, 2 * LONGEST_RUN * chosen.steps // chosen.cost) // self.weight
        steps = min(steps, 20_000 * chosen.steps // max(1, len(chosen.inputs)))
        stuck = len(cut) > len(self.runs) // 3 or not all(self.states.values())
        scarce = any(len(states) < WANTED_ROWS // 2 for states in self.states.values())
        if stuck:
            self.run(chosen.script(), 10, self.hints, steps, WANTED_ROWS if scarce else 300)

    def go_deeper(self) -> None:
        """Where inputs taken within a loop end most runs early, back up the longest run a little and try again."""
        budget, best = 30_000, max(self.runs, key=lambda run: run.steps)
        while budget > 0 and best.steps < WANTED_ITERATIONS * 2 and len(best.sites) > len(set(best.sites)):
            script = best.script(max(0, len(best.inputs) - self.random.choice((2, 4, 8, 16))))
            run = self.run(script, 1_000, self.hints, WANTED_ITERATIONS * 2, 8 + best.steps // 4)
            budget -= run.cost * self.weight
            best = run if run.steps >= best.steps else best

    def refutation(self) -> Refutation | None:
        """The simplest of the runs that broke the goal."""

        def complexity(run: Run) -> tuple[int, int]:
            return run.steps, sum(len(each) if isinstance(each, tuple) else abs(each or 0) for _, each in run.inputs)

        broken = [run for run in self.runs if run.ending == "goal"]
        return min(broken, key=complexity).refutation if broken else None
