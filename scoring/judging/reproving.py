"""Looks at a stored level again: checks its proofs afresh, takes back those that fail, and runs today's machines."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from scoring import progress
from scoring.judging.entries import text
from scoring.judging.moves import Json
from scoring.judging.position import Position
from scoring.judging.puzzle.preparation import prepare
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.termination.arguments import Argument
from scoring.judging.termination.rechecking import recheck_arguments
from scoring.level import SampledLevel
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.rechecking import Recheck, recheck
from scoring.programs.proofs.termination.prover import TerminationProver
from scoring.programs.runs.interpreter import Interpreter
from scoring.programs.runs.repeating import reaches, repeats
from scoring.programs.runs.sampling import sample_level
from scoring.solver.entailment import Status

THE_GOAL = "the goal"


@dataclass
class Reproved:
    """What checking again has shown. A proof is named as `2: x > 0`, or as `THE_GOAL`."""

    withdrawn: list[str] = field(default_factory=list)
    # Kept, though the solver cannot now repeat them.
    unconfirmed: list[str] = field(default_factory=list)
    # The moves whose own proofs those are.
    unconfirmed_moves: set[int] = field(default_factory=set)

    def note(self, result: Recheck) -> None:
        for listed, claims, status in (
            (self.withdrawn, result.withdrawn, "fails"),
            (self.unconfirmed, result.unconfirmed, "unknown"),
        ):
            names = sorted(f"{each.loop}: {text(each)}" for each in claims)
            names += [THE_GOAL] if result.goal == status else []
            listed += [name for name in names if name not in listed]

    def note_arguments(self, statuses: Mapping[Argument, Status]) -> None:
        for listed, status in ((self.withdrawn, "fails"), (self.unconfirmed, "unknown")):
            names = (f"{each.claim.loop}: {each.claim.text}" for each in statuses if statuses[each] == status)
            listed += [name for name in dict.fromkeys(names) if name not in listed]


def _with_real_rows(puzzle: Puzzle) -> SampledLevel:
    """The puzzle's level, sampled again if its C no longer gives its rows."""
    level = puzzle.level
    if level.program is None or puzzle.stamp == puzzle.todays_stamp:
        return level
    return level if repeats(level) else sample_level(level.program, level.name)


def redetect(puzzle: Puzzle, *, hidden: bool = False, ask_outside: bool = True) -> Puzzle:
    """The level as today's machines see it, with new impostors."""
    return prepare(_with_real_rows(puzzle), puzzle.weights, earlier=puzzle, hidden=hidden, ask_outside=ask_outside)


def reprove_puzzle(puzzle: Puzzle) -> tuple[Puzzle, Reproved]:
    """Check the machines' proofs. If one fails, or the program no longer gives the rows, they see the level again."""
    level, found = _with_real_rows(puzzle), Reproved()
    if puzzle.houdini is None:
        return puzzle, found
    progress.report("checking its proofs again")
    pooled = [fact.claim for fact in puzzle.facts if fact.proved]
    results = []
    for claims, with_goal in ((pooled, puzzle.machines_prove), (puzzle.proved, puzzle.baseline_proves)):
        proof = claims if with_goal else None
        results.append(recheck(puzzle.houdini.prover, claims, proof=proof, false=_broken(level, claims)))
        found.note(results[-1])
    if prover := puzzle.termination_prover:
        found.note_arguments(recheck_arguments(prover, puzzle.arguments, set(), results[0]))
    if found.withdrawn or level is not puzzle.level:
        again = prepare(level, puzzle.weights, only=puzzle.detectors, earlier=puzzle, ask_outside=False)
        return again, replace(found, unconfirmed=[])
    return puzzle if found.unconfirmed else replace(puzzle, stamp=puzzle.todays_stamp), found


def reprove_game(puzzle: Puzzle, saved: Json | None) -> tuple[Json | None, Reproved]:
    """A saved game with only the proofs and runs that still stand, to be given to `Game` as `replaying`."""
    found = Reproved()
    if not saved or puzzle.houdini is None or puzzle.level.program is None:
        return saved, found
    position = Position(puzzle, saved)
    pool, proof, evidence = position.pool, position.progress.proof, position.evidence
    if evidence.found:
        interpreter = Interpreter(puzzle.level.program)
        evidence.found = [
            each for each in evidence.found if reaches(interpreter, each.inputs, [(each.loop, each.row.state)])
        ]
    # The baseline may have been another when a proof was found, so any fact that `reprove_puzzle` kept may support it.
    facts = [*puzzle.proved, *(fact.claim for fact in puzzle.facts if fact.proved)]
    claims = [claim for claim in dict.fromkeys([*pool.proved, *(proof or ())]) if claim not in puzzle.proved]
    false = _broken(puzzle.level, claims) | {
        claim for claim in claims if any(evidence.breaks(each, claim) for each in evidence.found)
    }
    result = recheck(puzzle.houdini.prover, claims, proof=proof, false=false, trusted=facts)
    if proof is not None and position.progress.refutation:
        result = replace(result, goal="fails")
    found.note(result)
    found.unconfirmed_moves = {move for move, entry in pool.entries.items() if entry.claim in result.unconfirmed}
    pool.withdraw(result.withdrawn)
    pool.confirm(claim for claim in claims if claim not in result.unconfirmed)
    if result.goal == "fails":
        position.progress.withdraw()
    elif result.goal == "holds":
        position.progress.stamp = puzzle.todays_stamp
    if prover := puzzle.termination_prover:
        _reprove_termination(prover, position, result, found)
    return position.save(), found


def _reprove_termination(prover: TerminationProver, position: Position, result: Recheck, found: Reproved) -> None:
    standing, puzzle = position.termination, position.puzzle
    ending = {each.claim.loop for each in puzzle.arguments if each.claim.is_measure}
    statuses = recheck_arguments(prover, [each.argument for each in standing.settlements], ending, result)
    found.note_arguments(statuses)
    found.unconfirmed_moves |= {each.move.id for each in standing.settlements if statuses[each.argument] == "unknown"}
    standing.settlements = [
        replace(each, stamp=puzzle.todays_stamp) if statuses[each.argument] == "holds" else each
        for each in standing.settlements
        if statuses[each.argument] != "fails"
    ]


def _broken(level: SampledLevel, claims: Collection[Claim]) -> set[Claim]:
    """Those that a row breaks."""
    return {each for each in claims if level.loop(each.loop).breaks(each.formula)}
