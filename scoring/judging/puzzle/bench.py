"""Tests findings against the rows, proves them or seeks runs that break them, and makes a puzzle of what is left."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from scoring import budgets, progress
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import COMPARISONS, Node, free_names, walk
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.detectors.daikon.terms import PRINTED_BOUNDS
from scoring.detectors.landmarks import landmarks_of
from scoring.detectors.protocol import Finding, Proposal
from scoring.detectors.registry import default_weights
from scoring.errors import InvalidAssertion
from scoring.judging.display import goal_parts
from scoring.judging.points.impostors import TEMPLATES, make_impostors
from scoring.judging.points.templates import mark_plain
from scoring.judging.puzzle.puzzle import BASELINE, POOLED, DetectorReport, Fact, Puzzle
from scoring.judging.termination.arguing import argue
from scoring.judging.termination.arguments import Argument
from scoring.judging.termination.examining import Examiner
from scoring.level import SampledLevel
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.stamps import UNSTAMPED, Stamp, stamp_of
from scoring.programs.proofs.termination.prover import TerminationProver
from scoring.programs.runs.interpreter import Run
from scoring.programs.runs.search import Search
from scoring.solver.entailment import Hardness, hardness


def _is_a_guess(formula: Node) -> bool:
    """Whether it rests on a number that the rows may only happen to stay within, or to avoid."""
    tests = (node for node in walk(formula) if node.op in COMPARISONS and (node.op != "==" or node is not formula))
    sides = (side for node in tests for side in node.args)
    terms = (term for side in sides for term in (side.args if side.op in ("+", "-") else [side]))
    return any(not free_names(term) and (term.op != "int" or term.number not in PRINTED_BOUNDS) for term in terms)


class Bench:
    def __init__(self, level: SampledLevel) -> None:
        self.level = level
        self.facts: list[Fact] = []
        self.reports: dict[str, DetectorReport] = {}
        self.houdini = Houdini(Prover(level.program)) if level.program else None
        self.has_goal = bool(goal_parts(level) or (self.houdini and self.houdini.prover.obligations.hazards))
        self.search = Search(level.program) if level.program else None
        # Claims that stalled the solver once are not worth its time again.
        self.stalling: set[Claim] = set()
        self.failures: dict[Claim, Failure] = {}
        # What each machine has proposed of termination, and those of the proposals that are proved.
        self.proposals: dict[str, list[Proposal]] = {}
        self.arguments: list[Argument] = []

    @classmethod
    def of(cls, puzzle: Puzzle) -> "Bench":
        bench = cls(puzzle.level)
        bench.facts, bench.arguments = list(puzzle.facts), list(puzzle.arguments)
        bench.reports = {each.detector: each for each in puzzle.reports if each.detector in puzzle.detectors}
        return bench

    def storable(self, finding: Finding) -> Finding | None:
        """The finding as it reads back from its text, if it does."""
        try:
            return replace(finding, formula=read(to_c(finding.formula), self.level.scopes[finding.loop], limited=False))
        except InvalidAssertion:
            return None

    def imported(self, detector: str, findings: Iterable[Finding]) -> list[Fact]:
        """Facts from elsewhere. On a program a guess among them counts only if it is proved, as a detector's does."""
        marked = (
            replace(each, needs_proof=each.needs_proof or bool(self.level.program and _is_a_guess(each.formula)))
            for each in filter(None, map(self.storable, findings))
        )
        return self.checked(detector, marked, imported=True)

    def checked(self, detector: str, findings: Iterable[Finding], *, imported: bool = False) -> list[Fact]:
        """The findings that no row breaks."""
        facts: dict[Claim, Fact] = {}
        for finding in findings:
            loop = self.level.loop(finding.loop)
            if finding.needs_proof and not self.level.program:
                continue
            holds = checker(finding.formula, loop.scope)
            # A table's own detectors have seen all of its rows, and there may be a million.
            states = loop.states if self.level.program or imported else loop.states[:: 1 + len(loop.rows) // 5_000]
            if False not in map(holds, states):
                needs_proof = finding.needs_proof or not loop.rows
                fact = Fact(loop.number, detector, finding.formula, needs_proof=needs_proof, imported=imported)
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
        progress.report("proving what the machines found")
        known = [fact.claim for fact in self.facts if fact.proved]
        proved = set(self.largest([fact.claim for fact in self.facts], known))
        marked = (replace(fact, proved=fact.claim in proved) for fact in self.facts)
        self.facts = [fact for fact in marked if fact.proved or not fact.needs_proof]

    def insist(self, found: Sequence[Fact]) -> None:
        """Where the goal hangs on facts that stalled the solver, give them the effort that a player's would get."""
        # An earlier detector's linear fact may have lacked only what was found just now.
        again = [fact for fact in self.facts if not fact.proved and hardness(fact.formula) == Hardness.LINEAR]
        stalled = [fact.claim for fact in (*found, *again) if not fact.needs_proof and fact.claim in self.stalling]
        if self.houdini is None or not stalled or self.level.refutation:
            return
        known, deadline = [fact.claim for fact in self.facts if fact.proved], Deadline(budgets.INSISTING)
        before, after = (self.houdini.prover.gives_goal(each, LIGHT, deadline) for each in (known, known + stalled))
        if before.status == "holds" or after.status == "fails":
            return
        # The other detectors' facts may be what it needs, or what stalled it.
        for given in ([fact.claim for fact in found if fact.claim in known], known):
            if proved := self.houdini.largest(stalled, given, lambda _: NORMAL, deadline).proved:
                self.stalling.difference_update(proved)
                self.facts = [replace(fact, proved=fact.proved or fact.claim in proved) for fact in self.facts]
                return

    def break_facts(self, among: Collection[Claim] = ()) -> bool:
        """Search for runs that break the unproved facts, or only some of them. Says whether any fell."""
        before, deadline = len(self.facts), Deadline(budgets.BREAKING_FACTS)
        for claim in dict.fromkeys(
            fact.claim for fact in self.facts if not fact.proved and (not among or fact.claim in among)
        ):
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

    @cached_property
    def _termination_prover(self) -> TerminationProver:
        assert self.houdini is not None
        return TerminationProver(self.houdini)

    def argue(self, detector: str, weights: Mapping[str, int]) -> None:
        """Keep, for each loop, one of a machine's measures or divergences that the proved facts bear out."""
        done = {each.claim.loop for each in self.arguments if each.detector == detector}
        if not (proposals := [each for each in self.proposals.get(detector, ()) if each.claim.loop not in done]):
            return
        dearest_first = sorted((fact for fact in self.facts if fact.proved), key=lambda fact: -weights[fact.detector])
        facts = {fact.claim: weights[fact.detector] for fact in dearest_first}
        examiner = Examiner(self._termination_prover, self.level, self.arguments)
        found = argue(examiner, proposals, facts, weights[detector], self.arguments)
        self.arguments += [replace(each, detector=detector) for each in found]

    def proves_goal(self, detectors: Collection[str]) -> bool:
        if self.houdini is None or not self.has_goal or self.level.refutation:
            return False
        claims = [fact.claim for fact in self.facts if fact.proved and fact.detector in detectors]
        return self.houdini.support(claims, NORMAL, Deadline(budgets.GOAL_BY_MACHINES)) is not None

    def puzzle(self, weights: Mapping[str, int], stamp: Stamp | None = None) -> Puzzle:
        """`stamp` is that of the proofs that the facts came with."""
        progress.report("trying the goal, and making the impostors")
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
        for marks in landmarks_of(self.level) if TEMPLATES in self.reports else ():
            number = marks.loop.number
            certain = [fact.formula for fact in self.facts if fact.proved and fact.loop == number]
            impostors[number] = mark_plain(marks, impostors[number], certain)
        facts = tuple(self.facts)
        stamp = stamp or (stamp_of(self.level.program) if self.level.program else UNSTAMPED)
        found = (facts, tuple(reports), self.has_goal, tuple(proved), unproved)
        return Puzzle(self.level, weights, *found, impostors, stamp, tuple(self.arguments))
