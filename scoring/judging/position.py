"""All that a game knows beyond its puzzle, and how that is stored and shown."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache

from scoring.assertions.fitting import read
from scoring.assertions.scope import Scope
from scoring.judging.entries import Entry, text
from scoring.judging.evidence import Evidence, Sighting
from scoring.judging.goal import GoalProgress
from scoring.judging.moves import Json, Judgement, Move, Verdict, tuples
from scoring.judging.points.earnings import Earnings
from scoring.judging.points.worth import Worth, bonus, total
from scoring.judging.pool import ClaimPool, Waiting
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.storage import FORMAT, check_format, stored_stamp
from scoring.judging.termination.standing import TerminationStanding
from scoring.level import Row
from scoring.programs.proofs.claims import Claim


@lru_cache(maxsize=4_096)
def _read_claim(loop: int, formula: str, scope: Scope) -> Claim:
    """A worker loads a game again whenever another has changed it, and finds nearly the same claims."""
    return Claim(loop, read(formula, scope, limited=False))


class Position:
    """With `only_discoveries`, only the proofs and runs are loaded: they stay true when the puzzle's facts change."""

    def __init__(self, puzzle: Puzzle, saved: Json | None, *, only_discoveries: bool = False) -> None:
        self.puzzle = puzzle
        self.pool, self.evidence = ClaimPool(puzzle), Evidence(puzzle)
        self.earnings, self.progress = Earnings(self.evidence), GoalProgress(puzzle, self.pool)
        self.termination = TerminationStanding(puzzle)
        # The id of the latest move.
        self.now = 0
        if saved:
            check_format(saved)
            self._load_discoveries(saved)
            if not only_discoveries:
                self._load_play(saved)
        # How many claims were proved when the goal was last tried.
        self.settled = len(self.pool.proved)

    def judged(self, verdict: Verdict) -> list[Entry]:
        standing = (each for each in self.pool.in_order() if each.move.id not in self.earnings.rejected)
        return [each for each in standing if each.judgement.verdict == verdict]

    def provers(self, verdict: Verdict = "novel", proof: Iterable[Claim] | None = None) -> list[Entry]:
        """The assertions in a proof, or else in the goal's, that have this verdict."""
        needed = set((self.progress.proof or ()) if proof is None else proof)
        return [each for each in self.judged(verdict) if each.standing == "proved" and each.claim in needed]

    def sightings_at(self, move: int) -> list[Sighting]:
        """Hand over the rows that were found up to the arrival of this move."""
        due = [each for each in self.evidence.found if each.found_at <= move]
        del self.evidence.found[: len(due)]
        return due

    def left(self) -> Worth:
        """What a player could still earn, the bonus included."""
        unpaid = [bonus(self.puzzle)] if self.progress.bonus_is_open else []
        return total([self.earnings.at_large(), *unpaid, self.termination.left()])

    def view(self) -> Json:
        proved = self.judged("novel")
        loops = [
            {
                "number": loop.number,
                "facts": [text(claim) for claim in self.evidence.baseline(loop.number).claims],
                "proved": [
                    {"move": each.move.id, "player": each.move.player, "text": text(each.claim)}
                    for each in proved
                    if each.claim.loop == loop.number and (each.standing == "proved" or not self.puzzle.level.program)
                ],
                "obligations": self.progress.obligations(loop.number),
                "termination": self.termination.view(loop.number, self.earnings.rejected),
            }
            for loop in self.puzzle.level.loops
            if loop.rows
        ]
        goal = {"goal": self.progress.goal, "refutation": self.progress.refutation}
        return {**goal, "termination": self.termination.status, "loops": loops}

    def save(self) -> Json:
        def claim(each: Claim) -> list[int | str]:
            return [each.loop, text(each)]

        progress = self.progress
        return {
            "format": FORMAT,
            "now": self.now,
            "proved": [[claim(each), how.at, asdict(how.stamp)] for each, how in self.pool.proved.items() if how.at],
            "waiting": [
                [claim(each), why.blocker, sorted(why.stalled_with), why.stalled]
                for each, why in self.pool.waiting.items()
            ],
            "entries": [
                [asdict(each.move), claim(each.claim), each.standing, asdict(each.judgement)]
                for each in self.pool.entries.values()
            ],
            "found": [
                [each.loop, each.row.state, each.row.iteration, each.inputs, each.found_at]
                for each in self.evidence.found
            ],
            "revealed": list(self.evidence.revealed),
            "earned": [[loop, list(earned.items())] for loop, earned in self.earnings.earned.items()],
            "rejected": sorted(self.earnings.rejected),
            "shares": list(self.earnings.shares.items()),
            "refutation": progress.refutation,
            "proof": None if progress.proof is None else [claim(each) for each in progress.proof],
            "stamp": asdict(progress.stamp),
            "proved_at": progress.proved_at,
            "bonus_settled": progress.bonus_settled,
            **({"termination": self.termination.save()} if self.puzzle.level.asks_termination else {}),
        }

    def _claim(self, stored: tuple[int, str]) -> Claim:
        loop, formula = stored
        return _read_claim(loop, formula, self.puzzle.level.loop(loop).scope)

    def _load_discoveries(self, saved: Json) -> None:
        for stored, at, *stamp in saved["proved"]:
            self.pool.mark_proved([self._claim(stored)], at, stored_stamp(*stamp))
        for loop, state, iteration, inputs, at in tuples(saved["found"]):
            self.pool.drop_facts(self.evidence.add(Sighting(loop, Row(state, 0, iteration), inputs, at)))
        progress = self.progress
        progress.proof = None if saved["proof"] is None else [self._claim(each) for each in saved["proof"]]
        progress.proved_at, progress.bonus_settled = saved["proved_at"], saved["bonus_settled"]
        progress.stamp = stored_stamp(saved.get("stamp"))
        progress.refutation = saved["refutation"] or progress.refutation
        if "termination" in saved:
            self.termination.load_discoveries(saved["termination"])

    def _load_play(self, saved: Json) -> None:
        self.now = saved["now"]
        waiting = {
            self._claim(stored): Waiting(blocker, set(helpers), stalled)
            for stored, blocker, helpers, stalled in tuples(saved["waiting"])
        }
        entries = (
            Entry(Move(**move), self._claim(stored), standing, Judgement(**{k: tuples(v) for k, v in fields.items()}))
            for move, stored, standing, fields in saved["entries"]
        )
        self.pool.restore(entries, waiting)
        self.evidence.revealed = list(tuples(saved["revealed"]))
        self.earnings.earned = {loop: dict(earned) for loop, earned in saved["earned"]}
        self.earnings.rejected = set(saved["rejected"])
        self.earnings.shares = dict(saved["shares"])
        if "termination" in saved:
            self.termination.load_play(saved["termination"])
