"""Turns a level into a puzzle: runs the detectors, and puts their findings on the bench."""

import logging
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from scoring import budgets, progress
from scoring.budgets import Deadline, OutOfTime
from scoring.detectors.protocol import Finding, Proposal, Scene, printable
from scoring.detectors.registry import DETECTORS, default_weights
from scoring.errors import INTERRUPTIONS, Refusal
from scoring.garbage import collected_rarely
from scoring.judging.puzzle.bench import Bench
from scoring.judging.puzzle.puzzle import DetectorReport, Fact, Puzzle
from scoring.level import SampledLevel
from scoring.programs.runs.interpreter import LARGEST_ARRAY, oversized_array
from scoring.solver.queries import start_afresh

log = logging.getLogger(__name__)

# How many times the detectors may see the level, each time with the runs that broke their last findings.
_ROUNDS = 3


@collected_rarely()
def prepare(
    level: SampledLevel,
    weights: Mapping[str, int] | None = None,
    only: Collection[str] = (),
    earlier: Puzzle | None = None,
    *,
    hidden: bool = False,
    ask_outside: bool = True,
    for_play: bool = True,
) -> Puzzle:
    """Run the detectors, or `only` some of them. Of an `earlier` puzzle of the level, the imported facts are kept.

    `hidden` says that players do not get the level's source. Without `ask_outside`, nothing leaves this process.
    Unless it is `for_play`, a level that asks for termination need not have a loop that some run reaches.
    """
    asks = level.asks_termination
    _check(level, needs_rows=for_play or not asks)
    start_afresh()
    bench = Bench(level)
    names = [name for name in DETECTORS if (not only or name in only) and (asks or not DETECTORS[name].termination)]
    if earlier:
        _inherit(bench, earlier, names, ask_outside=ask_outside)
    weights = {**default_weights(), **(weights or {})}
    asked = [name for name in names if ask_outside or not DETECTORS[name].outside]
    list(_detecting(bench, asked, weights, hidden=hidden))
    if any(DETECTORS[name].outside for name in bench.reports):
        # With an outside machine's invariants a plain measure may do, and is then worth no more than those.
        for name in bench.proposals:
            bench.argue(name, weights)
    return bench.puzzle(weights)


@collected_rarely()
def until_proved(level: SampledLevel) -> tuple[Bench, str | None]:
    """Run the built-in machines only until the goal is proved, and name the last. It is empty if none was needed."""
    _check(level, needs_rows=True)
    start_afresh()
    bench = Bench(level)
    if not bench.has_goal or level.refutation:
        return bench, None
    if bench.proves_goal(()):
        return bench, ""
    names = [name for name, each in DETECTORS.items() if not each.outside and not each.termination]
    # The baseline is quick and proves most goals, so it goes before the search for a breaking run too.
    for name in (each for each in names if not DETECTORS[each].weight):
        if found := _run(bench, name, hidden=False):
            bench.facts += found
            bench.prove()
            if bench.proves_goal(names):
                return bench, name
    bench = Bench(level)
    for name in _detecting(bench, names, default_weights(), hidden=False):
        if bench.level.refutation:
            break
        if name and bench.proves_goal(names):
            return bench, name
    return bench, None


def _check(level: SampledLevel, *, needs_rows: bool) -> None:
    file = level.program.file if level.program else level.name
    if level.unreadable:
        raise Refusal(level.unreadable, file)
    if needs_rows and not any(loop.rows for loop in level.loops):
        if array := level.program and oversized_array(level.program):
            size = f"has {array.length.number:,} elements" if array.length.op == "int" else "is too long"
            cause = f'the array "{array.label}" {size}, and a run holds about {LARGEST_ARRAY:,}. Make it shorter'
            raise Refusal(cause, file, array.line)
        raise Refusal("no run reaches a loop, so there is nothing to play", file)


def ask_termination(puzzle: Puzzle) -> Puzzle:
    """The same puzzle, now asking for termination too. Its impostors stay as they are."""
    program = puzzle.level.program
    if program is None:
        raise Refusal(puzzle.level.unreadable or "a table has no loop that could end", puzzle.level.name)
    if puzzle.level.asks_termination:
        return puzzle
    level = replace(puzzle.level, program=replace(program, options=replace(program.options, termination=True)))
    bench = Bench.of(replace(puzzle, level=level))
    names = [name for name, each in DETECTORS.items() if each.termination]
    weights = {**default_weights(), **puzzle.weights}
    start_afresh()
    for name in names:
        found = _run(bench, name, hidden=False)
        proved = bench.largest([fact.claim for fact in found], [fact.claim for fact in bench.facts if fact.proved])
        bench.facts += [replace(fact, proved=True) for fact in found if fact.claim in proved]
        bench.argue(name, weights)
    facts, reports = tuple(bench.facts), (*puzzle.reports, *(bench.reports[name] for name in names))
    return replace(puzzle, level=level, weights=weights, facts=facts, reports=reports, arguments=tuple(bench.arguments))


def reweigh(puzzle: Puzzle, weights: Mapping[str, int]) -> Puzzle:
    """A detector that has been removed keeps its facts, and the weight that it had."""
    weights = {**default_weights(), **puzzle.weights, **weights}
    if weights == puzzle.weights:
        return puzzle
    if all(bool(weights[name]) == bool(puzzle.weights[name]) for name in puzzle.detectors):
        return replace(puzzle, weights=weights)
    return Bench.of(puzzle).puzzle(weights, puzzle.stamp)


def add_facts(puzzle: Puzzle, findings: Iterable[Finding], detector: str = "daikon") -> Puzzle:
    """Add what another tool found to a detector's facts. Findings that a row or a run breaks are left out."""
    bench = Bench.of(puzzle)
    known = {(fact.claim, fact.detector) for fact in puzzle.facts}
    new = [fact for fact in bench.imported(detector, findings) if (fact.claim, fact.detector) not in known]
    if not new:
        return puzzle
    bench.facts += new
    bench.reports.setdefault(detector, DetectorReport(detector))
    bench.prove()
    bench.break_facts()
    return bench.puzzle(puzzle.weights, puzzle.stamp)


def _inherit(bench: Bench, earlier: Puzzle, names: Collection[str], *, ask_outside: bool) -> None:
    """Take over the imported facts, unproved. An outside machine that has answered is not asked again."""
    for report in (each for each in earlier.reports if each.detector in names):
        facts = [fact for fact in earlier.facts if fact.imported and fact.detector == report.detector]
        bench.facts += bench.imported(
            report.detector, (Finding(each.loop, each.formula, each.needs_proof) for each in facts)
        )
        if DETECTORS[report.detector].outside and (earlier.has_answer_of(report.detector) or not ask_outside):
            bench.reports[report.detector] = report
            said = (each for each in earlier.arguments if each.detector == report.detector)
            bench.proposals[report.detector] = [Proposal(each.claim) for each in said]


def _detecting(bench: Bench, names: Sequence[str], weights: Mapping[str, int], *, hidden: bool) -> Iterator[str]:
    """Pauses after each step that may have settled the goal, with the last machine that found something in it."""
    if bench.search and bench.has_goal and not bench.level.refutation:
        progress.report("looking for a run that breaks the goal")
        bench.learn(bench.search.breaking_goal(Deadline(budgets.REFUTING)))
        yield ""
    last = [name for name in names if DETECTORS[name].builds_on_proofs or DETECTORS[name].outside]
    overall = Deadline(budgets.ANOTHER_ROUND)
    for round_ in range(1, _ROUNDS + 1):
        found = [fact for name in names if name not in last for fact in _run(bench, name, hidden=hidden)]
        bench.facts = [*found, *(fact for fact in bench.facts if fact.imported)]
        bench.prove()
        yield next((fact.detector for fact in bench.facts[::-1] if fact.proved), "")
        if not bench.break_facts() or round_ == _ROUNDS or not overall.left:
            break
    for name in last:
        # What used up the time for proofs would use it up again after each of these.
        bench.stalling |= {fact.claim for fact in bench.facts if not fact.proved} - bench.failures.keys()
        if name not in bench.reports and (found := _run(bench, name, hidden=hidden)):
            bench.facts += found
            bench.prove()
            bench.insist(found)
            bench.break_facts([fact.claim for fact in found])
            yield name
        bench.argue(name, weights)


def _run(bench: Bench, name: str, *, hidden: bool) -> list[Fact]:
    """One detector's facts. One that runs out of time or fails keeps what it had found."""
    progress.report(f"running {name}")
    registration, findings = DETECTORS[name], []
    clock = time.monotonic if registration.outside else budgets.spent
    started = clock()
    # An outside machine's facts are there only when a level is seen again, and must not change what others find.
    ours = [fact for fact in bench.facts if registration.builds_on_proofs and not DETECTORS[fact.detector].outside]
    proved = tuple(Finding(fact.loop, fact.formula) for fact in ours if fact.proved)
    settled = tuple(each.claim for each in bench.arguments)
    scene = Scene(bench.level, Deadline(budgets.DETECTOR), proved, hidden=hidden, settled=settled)
    bench.proposals[name] = scene.proposals
    report = DetectorReport(name, finished=False)
    try:
        for finding in registration.detect(scene):
            findings.append(bench.storable(finding))
        report = DetectorReport(name)
    except OutOfTime:
        pass
    except tuple(INTERRUPTIONS):
        raise
    except Refusal as refusal:
        report = replace(report, problem=printable(str(refusal)))
    except Exception as error:
        log.exception("The detector %s failed on %s", name, bench.level.name)
        report = replace(report, problem=f"It failed with {error!r}.")
    for script in scene.suspects:
        bench.learn(bench.search.replay(script) if bench.search else None)
    earlier = bench.reports.get(name, report).seconds
    report = replace(report, outside=registration.outside, **vars(scene.transcript))
    bench.reports[name] = replace(report, seconds=round(earlier + clock() - started, 3))
    return (bench.imported if registration.outside else bench.checked)(name, filter(None, findings))
