"""Turns a level into a puzzle: runs the detectors, tests and proves their findings, and makes the impostors."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from scoring import budgets
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.budgets import LIGHT, NORMAL, Deadline, OutOfTime
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.registry import DETECTORS, default_weights
from scoring.errors import InvalidAssertion, Refusal
from scoring.judging.display import goal_parts
from scoring.judging.points.impostors import make_impostors
from scoring.judging.puzzle.puzzle import BASELINE, POOLED, DetectorReport, Fact, Puzzle
from scoring.level import SampledLevel
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.runs.interpreter import Run
from scoring.programs.runs.search import Search
from scoring.solver.entailment import Hardness, hardness
from scoring.solver.queries import start_afresh

# How many times the detectors may see the level, each time with the runs that broke their last findings.
_ROUNDS = 3


def prepare(level: SampledLevel, weights: Mapping[str, int] | None = None, only: Collection[str] = ()) -> Puzzle:
    """Run the detectors, or `only` some of them."""
    if not any(loop.rows for loop in level.loops):
        file = level.program.file if level.program else level.name
        raise Refusal("no run reaches a loop, so there is nothing to play", file)
    start_afresh()
    bench = _Bench(level)
    bench.detect([name for name in DETECTORS if not only or name in only])
    return bench.puzzle(weights or {})


def reweigh(puzzle: Puzzle, weights: Mapping[str, int]) -> Puzzle:
    weights = {**default_weights(), **weights}
    if all(bool(weights[name]) == bool(puzzle.weights.get(name, 1)) for name in DETECTORS):
        return replace(puzzle, weights=weights)
    return _Bench(puzzle.level, puzzle.facts, puzzle.reports).puzzle(weights)


def add_facts(puzzle: Puzzle, findings: Iterable[Finding]) -> Puzzle:
    """Add what real Daikon printed to the `daikon` detector's facts. Findings that a row breaks are left out."""
    bench = _Bench(puzzle.level, puzzle.facts, puzzle.reports)
    known = {(fact.claim, fact.detector) for fact in puzzle.facts}
    new = [fact for fact in bench.checked("daikon", findings) if (fact.claim, fact.detector) not in known]
    if not new:
        return puzzle
    bench.facts += new
    bench.prove()
    return bench.puzzle(puzzle.weights)


class _Bench:
    def __init__(self, level: SampledLevel, facts: Sequence[Fact] = (), reports: Sequence[DetectorReport] = ()) -> None:
        self.level, self.facts = level, list(facts)
        self.reports = {report.detector: report for report in reports if report.detector in DETECTORS}
        self.houdini = Houdini(Prover(level.program)) if level.program else None
        self.has_goal = bool(goal_parts(level) or (self.houdini and self.houdini.prover.obligations.hazards))
        self.search = Search(level.program) if level.program else None
        # Claims that stalled the solver once are not worth its time again.
        self.stalling: set[Claim] = set()
        self.failures: dict[Claim, Failure] = {}

    def detect(self, names: Sequence[str]) -> None:
        if self.search and self.has_goal and not self.level.refutation:
            self.learn(self.search.breaking_goal(Deadline(budgets.REFUTING)))
        overall = Deadline(budgets.ANOTHER_ROUND)
        for round_ in range(1, _ROUNDS + 1):
            self.facts = [fact for name in names if not DETECTORS[name].builds_on_proofs for fact in self.run(name)]
            self.prove()
            if not self.break_facts() or round_ == _ROUNDS or not overall.left:
                break
        for name in names:
            if DETECTORS[name].builds_on_proofs and (found := self.run(name)):
                self.facts += found
                self.prove()

    def run(self, name: str) -> list[Fact]:
        started, findings, finished = budgets.spent(), [], False
        proved = tuple(Finding(fact.loop, fact.formula) for fact in self.facts if fact.proved)
        scene = Scene(self.level, Deadline(budgets.DETECTOR), proved if DETECTORS[name].builds_on_proofs else ())
        with suppress(OutOfTime):
            for finding in DETECTORS[name].detect(scene):
                findings.append(finding)
            finished = True
        for script in scene.suspects if self.search else ():
            self.learn(self.search.replay(script) if self.search else None)
        earlier = self.reports.get(name, DetectorReport(name)).seconds
        self.reports[name] = DetectorReport(name, round(earlier + budgets.spent() - started, 3), finished)
        return self.checked(name, findings)

    def checked(self, detector: str, findings: Iterable[Finding]) -> list[Fact]:
        """The findings that can be stored as text and that no row breaks."""
        facts: dict[Claim, Fact] = {}
        for finding in findings:
            loop = self.level.loop(finding.loop)
            if finding.needs_proof and not self.level.program:
                continue
            try:
                formula = read(to_c(finding.formula), loop.scope, limited=False)
            except InvalidAssertion:
                continue
            holds = checker(formula, loop.scope)
            # A table's detectors have seen all of its rows, and there may be a million.
            rows = loop.rows if self.level.program else loop.rows[:: 1 + len(loop.rows) // 5_000]
            if False not in (holds(row.state) for row in rows):
                fact = Fact(loop.number, detector, formula, needs_proof=finding.needs_proof or not loop.rows)
                if fact.claim not in facts or not fact.needs_proof:
                    facts[fact.claim] = fact
        return list(facts.values())

    def largest(self, claims: Iterable[Claim], known: Sequence[Claim] = ()) -> list[Claim]:
        """Those of the claims that are inductive together, with the known ones."""
        if self.houdini is None:
            return []
        hopeful = sorted(
            (each for each in claims if each not in self.stalling), key=lambda each: hardness(each.formula)
        )
        linear = [each for each in hopeful if hardness(each.formula) == Hardness.LINEAR]
        proved = list(known)
        # The linear ones go first and alone, so that they are safe if the others use up the time.
        for batch in [linear, hopeful] if linear != hopeful else [linear]:
            deadline = Deadline(budgets.PROVING_FACTS)
            survivors = self.houdini.largest(batch, proved, lambda _: LIGHT, deadline)
            proved += survivors.proved
            self.failures.update({claim: failure for claim, failure in survivors.dropped.items() if failure})
            if deadline.left:
                self.stalling.update(claim for claim, failure in survivors.dropped.items() if failure is None)
        return list(dict.fromkeys(proved))

    def prove(self) -> None:
        """Prove what can be proved with all the facts pooled, and drop the guesses that cannot."""
        known = [fact.claim for fact in self.facts if fact.proved]
        proved = set(self.largest([fact.claim for fact in self.facts], known))
        marked = (replace(fact, proved=fact.claim in proved) for fact in self.facts)
        self.facts = [fact for fact in marked if fact.proved or not fact.needs_proof]

    def break_facts(self) -> bool:
        """Search for runs that break the unproved facts. Says whether any fell."""
        before, deadline = len(self.facts), Deadline(budgets.BREAKING_FACTS)
        for claim in dict.fromkeys(fact.claim for fact in self.facts if not fact.proved):
            if self.search and deadline.left and any(fact.claim == claim for fact in self.facts):
                failure = self.failures.get(claim)
                self.learn(self.search.breaking(claim, [failure.inputs] if failure else [], deadline, tries=0))
        return len(self.facts) < before

    def learn(self, run: Run | None) -> None:
        """Add a run's rows to the level, and drop the facts that they break."""
        if run is None:
            return
        level, rows = self.level, [*run.rows, *([run.caught] if run.caught else [])]
        numbered = [(loop, replace(row, run=len(level.inputs))) for loop, row in rows]
        # A loop that only a search reaches has no rows to show, so it stays out of play.
        loops = tuple(
            replace(loop, rows=(*loop.rows, *(row for number, row in numbered if number == loop.number and loop.rows)))
            for loop in level.loops
        )
        refutation = level.refutation or run.refutation
        self.level = replace(level, loops=loops, inputs=(*level.inputs, run.inputs), refutation=refutation)
        self.facts = [
            fact
            for fact in self.facts
            if False not in (checker(fact.formula, level.loop(n).scope)(row.state) for n, row in rows if n == fact.loop)
        ]

    def proves_goal(self, detectors: Collection[str]) -> bool:
        if self.houdini is None or not self.has_goal or self.level.refutation:
            return False
        claims = [fact.claim for fact in self.facts if fact.proved and fact.detector in detectors]
        return self.houdini.support(claims, NORMAL, Deadline(budgets.GOAL_BY_MACHINES)) is not None

    def puzzle(self, weights: Mapping[str, int]) -> Puzzle:
        weights = {**default_weights(), **weights}
        names = [name for name in self.reports if not weights[name]]
        baseline = [fact for fact in self.facts if fact.detector in names]
        # What failed with all the facts pooled would fail in the same way with fewer.
        proved = self.largest(fact.claim for fact in baseline if fact.proved or fact.claim not in self.failures)
        rest = [fact.claim for fact in baseline if not fact.needs_proof and fact.claim not in proved]
        unproved = {claim: self.failures[claim].states if claim in self.failures else None for claim in rest}
        pooled = self.proves_goal(list(self.reports))
        reports = [
            replace(each, proves_goal=pooled and self.proves_goal([name])) for name, each in self.reports.items()
        ]
        reports += [
            DetectorReport(BASELINE, proves_goal=pooled and self.proves_goal(names)),
            DetectorReport(POOLED, proves_goal=pooled),
        ]
        claims = [*proved, *unproved]
        impostors = {
            loop.number: make_impostors(loop, [claim.formula for claim in claims if claim.loop == loop.number])
            for loop in self.level.loops
            if loop.rows
        }
        facts = tuple(self.facts)
        return Puzzle(self.level, weights, facts, tuple(reports), self.has_goal, tuple(proved), unproved, impostors)
