"""Replaying a level from its first submission, beside live play, and then swapping the result in."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.models import Award, Decision, Level, LevelData, Pool, Reliance, Submission
from games.services.levels import preparing
from games.services.play import pools, recording, weights
from games.services.play.changes import Changes, Step
from games.services.ranking import offsets
from games.services.webhooks import events
from games.services.work import locks, waking
from scoring import engine, progress
from scoring.assertions.scope import Scope
from scoring.detectors.registry import DETECTORS
from scoring.errors import Refusal
from scoring.judging.moves import Json

log = logging.getLogger(__name__)

# Ids in one statement, since a database limits its parameters.
_A_STATEMENT = 900


@dataclass
class RescoringReport:
    """What a replay changes. Each pair is before and after."""

    level: str
    goal: tuple[str, str]
    assertions: int = 0
    # [{id, player, text, verdict: pair, points: pair, beyond: pair}]
    changes: list[Json] = field(default_factory=list)
    # The proofs that failed when they were checked again, and those that are kept though the solver cannot tell.
    withdrawn: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    # What is new about the machines, in sentences.
    notes: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return any((self.changes, self.withdrawn, self.unconfirmed, self.notes)) or self.goal[0] != self.goal[1]


class Replay:
    """One pool played again. It holds a saved game, not a live one, since a practice level has thousands.

    `afresh` is for another program than the pool's, of which its proofs and runs say nothing.
    """

    def __init__(self, pool: Pool, *, reprove: bool, afresh: bool = False) -> None:
        self.pool, self._reprove, self._afresh = pool, reprove, afresh
        self.changes = Changes()
        self.snapshot: recording.Snapshot | None = None
        self.reproved = engine.Reproved()
        self._last_submission = 0
        self._decided: set[int] = set()

    def catch_up(self, puzzle: engine.Puzzle, pool: Pool) -> None:
        if self.snapshot and pool.stamp == self.pool.stamp:
            return
        self.pool = pool
        past = None if self._afresh else json.loads(Pool.objects.values_list("saved", flat=True).get(pk=pool.pk))
        if self._reprove and not self._afresh:
            past, self.reproved = engine.reprove_game(puzzle, past)
        saved = json.loads(self.snapshot.saved) if self.snapshot else None
        game = engine.Game(puzzle, saved, practice=not pool.pays, recall=self.changes.recall, replaying=past)
        for step in self._steps():
            self.changes.play(game, step)
        self.snapshot = recording.Snapshot.of(game)

    def _steps(self) -> Iterator[Step]:
        judged = self.pool.submissions.filter(pk__lte=self.pool.judged_up_to)
        submissions = judged.filter(pk__gt=self._last_submission).order_by("pk")
        applied = Decision.objects.filter(submission__in=judged, after__lte=self.pool.judged_up_to)
        decisions = [
            each
            for each in applied.select_related("submission").order_by("after", "pk")
            if each.pk not in self._decided
        ]
        self._last_submission = self.pool.judged_up_to
        self._decided.update(each.pk for each in decisions)
        return merge(
            submissions.only("player", "pool", "loop", "text", "created_at", "given_up"), decisions, key=_place
        )


def _place(step: Step) -> tuple[int, int]:
    return (step.pk, 0) if isinstance(step, Submission) else (step.after or 0, step.pk)


def rescorable() -> QuerySet[Level]:
    return Level.objects.exclude(state__in=[Level.State.PREPARING, Level.State.FAILED]).order_by("pk")


def rescore(
    level: Level,
    chosen: Mapping[str, int] | None = None,
    *,
    revise: Callable[[engine.Puzzle], engine.Puzzle] | None = None,
    reprove: bool = False,
    redetect: bool = False,
    termination: bool = False,
    dry_run: bool = False,
) -> RescoringReport:
    """Replay with these weights, or the current ones. This runs the solver.

    The stored proofs are trusted, unless `reprove` has them checked afresh. `revise` may change the puzzle first.
    With `termination`, the level asks for that from now on.
    """
    with locks.hold(locks.RESCORING, level.pk, wait=True):
        level.refresh_from_db()
        stored = pools.puzzle_of(level)
        puzzle, reproved = engine.reprove_puzzle(stored) if reprove else (stored, engine.Reproved())
        puzzle = engine.redetect(puzzle, hidden=level.hide_source, ask_outside=not dry_run) if redetect else puzzle
        if puzzle.level.unreadable:
            # A replay could prove nothing, and would take away its points.
            raise Refusal(puzzle.level.unreadable, level.slug)
        puzzle = engine.reweigh(puzzle, chosen or weights.current())
        puzzle = engine.ask_termination(puzzle) if termination else puzzle
        puzzle = revise(puzzle) if revise else puzzle
        new_fields = None if puzzle is stored or dry_run else preparing.puzzle_fields(puzzle)
        if new_fields and puzzle.level is not stored.level:
            new_fields[1]["sampled"] = engine.dump_level(puzzle.level)

        replays: dict[int, Replay] = {}

        def catch_up() -> None:
            progress.report("playing its assertions again")
            for pool in level.pools.defer("saved", "view", "proof"):
                replays.setdefault(pool.pk, Replay(pool, reprove=reprove)).catch_up(puzzle, pool)

        catch_up()
        shapes = {} if dry_run else _changed_shapes(level, puzzle.level.scopes)
        # Live play has gone on meanwhile. Take most of that without the lock, and only the last of it with it.
        catch_up()
        with nullcontext() if dry_run else locks.hold(locks.LEVEL, level.pk, wait=True):
            catch_up()
            swap = Swap(level, list(replays.values()), reproved if reprove else None)
            if not dry_run:
                with transaction.atomic(), events.of_play(level.pools.all(), level.submissions.all()):
                    swap.store(new_fields, shapes)
    swap.report.notes += _news_of_machines(stored, puzzle)
    if redetect and dry_run:
        swap.report.notes += [
            f"{name} has not answered, and a dry run does not ask it. The real run may change more."
            for name, each in DETECTORS.items()
            if each.outside and not stored.has_answer_of(name)
        ]
    if not dry_run:
        waking.judge(level.pk)
        for proof in swap.report.withdrawn:
            log.warning("level=%s withdrew the proof of %s", level.slug, proof)
    return swap.report


def _news_of_machines(before: engine.Puzzle, after: engine.Puzzle) -> list[str]:
    newcomers = [name for name in after.detectors if after.has_answer_of(name) and not before.has_answer_of(name)]
    notes = [f"{name} has now seen the level." for name in newcomers]
    notes += [f"{name} is gone, with its facts." for name in before.detectors if name not in after.detectors]
    notes += [
        f"{each.detector}: {each.problem}" for each in after.reports if each.problem and each not in before.reports
    ]
    if after.stamp != after.todays_stamp:
        notes.append("Today's prover has not confirmed all of its proofs. Checking them afresh would try.")
    if before.machines_prove != after.machines_prove:
        notes.append(f"Machines {'now' if after.machines_prove else 'no longer'} prove the goal.")
    settled = [{each.claim.loop for each in puzzle.arguments} for puzzle in (before, after)]
    for when, puzzle, loops in (
        ("now", after, settled[1] - settled[0]),
        ("no longer", before, settled[0] - settled[1]),
    ):
        for loop in sorted(loops):
            function = puzzle.level.scopes[loop].function
            notes.append(f"Machines {when} settle whether {f'{function}()' if function else f'loop {loop}'} ends.")
    return notes


def _changed_shapes(level: Level, scopes: Mapping[int, Scope]) -> dict[int, Json]:
    judged = level.submissions.filter(status=Submission.Status.SCORED, given_up=False)
    return {
        move: fields
        for move, loop, text, detectable, shape in judged.values_list("pk", "loop", "text", "shape_detectable", "shape")
        if (fields := recording.shape_fields(text, scopes.get(loop)))
        != {"shape_detectable": detectable, "shape": shape}
    }


class Swap:
    """The difference between what is stored and what the replays gave. Only that is written.

    `reproved` is what checking the machines' proofs showed. With none, no proof was checked.
    """

    def __init__(self, level: Level, replays: list[Replay], reproved: engine.Reproved | None) -> None:
        self.level, self.replays = level, replays
        judgements = {move: each for replay in replays for move, each in replay.changes.judgements.items()}
        earned = dict(chain(*(replay.changes.awards.items() for replay in replays)))
        # What the replays did not pay again is withdrawn.
        self.awards = recording.withdrawn(level.submissions.all()) | earned
        earned = offsets.net(self.awards)

        public = (each for each in replays if each.pool.player_id is None and each.pool.cohort_id is None)
        now = next(each.snapshot for each in public if each.snapshot)
        goal, termination = Level.objects.values_list("goal", "termination").get(pk=level.pk)
        self.report = RescoringReport(level.slug, (goal, now.goal))
        if termination != now.termination:
            self.report.notes.append(f"Termination goes from {termination} to {now.termination}.")
        checks = [reproved, *(each.reproved for each in replays)] if reproved else []
        self.report.withdrawn = list(dict.fromkeys(name for each in checks for name in each.withdrawn))
        self.report.unconfirmed = list(dict.fromkeys(name for each in checks for name in each.unconfirmed))
        self._unconfirmed_moves = {move for each in checks for move in each.unconfirmed_moves}
        self.revised: dict[int, Json] = {}
        # The verdicts that today's engine has checked, proof and all. The others keep their version stamps.
        self.checked: list[int] = []
        for old in level.submissions.order_by("pk").values(
            "pk", "loop", "text", "points", "beyond", "player__username", *recording.JUDGED_FIELDS
        ):
            if old["pk"] in judgements:
                new = recording.judged_fields(judgements[old["pk"]])
                paid = [earned[old["pk"], kind] for kind in Award.Kind.values if (old["pk"], kind) in earned]
                self._compare(old, new, sum(each.points for each in paid), sum(each.beyond for each in paid))
                trusted = old["proved"] and new["proved"] and new["verdict"] != Submission.Verdict.TRIVIAL
                if not trusted or (reproved and self._is_confirmed(old["pk"], old["loop"], new["follows_from"])):
                    self.checked.append(old["pk"])

    def _is_confirmed(self, move: int, loop: int, follows_from: list[str]) -> bool:
        doubted = self.report.unconfirmed
        return move not in self._unconfirmed_moves and all(f"{loop}: {text}" not in doubted for text in follows_from)

    def _compare(self, old: Json, new: Json, points: int, beyond: int) -> None:
        self.report.assertions += 1
        # The solver may pick another counterexample each time, and the one that the player has seen is as good.
        same_case = old["verdict"] == new["verdict"] and old["counterexample"] and new["counterexample"]
        if any(old[name] != new[name] for name in new.keys() - ({"counterexample", "reason"} if same_case else set())):
            self.revised[old["pk"]] = new
        if (old["verdict"], old["points"], old["beyond"]) != (new["verdict"], points, beyond):
            self.report.changes.append(
                {
                    "id": old["pk"],
                    "player": old["player__username"],
                    "text": old["text"],
                    "verdict": (old["verdict"], new["verdict"]),
                    "points": (old["points"], points),
                    "beyond": (old["beyond"], beyond),
                }
            )

    @transaction.atomic
    def store(self, puzzle_fields: tuple[Json, Json] | None, shapes: dict[int, Json]) -> None:
        level, now = self.level, timezone.now()
        for replay in self.replays:
            recording.store_pool(level, replay.pool, replay.snapshot, replay.changes.proved_at)
            Reliance.objects.filter(pool=replay.pool).delete()
            recording.store_reliances(replay.pool, replay.changes.judgements.values())
        for move, fields in self.revised.items():
            Submission.objects.filter(pk=move).update(**fields, changed_at=now)
        for move, fields in shapes.items():
            Submission.objects.filter(pk=move).update(**fields)
        versions = recording.version_fields()
        for start in range(0, len(self.checked), _A_STATEMENT):
            some = self.checked[start : start + _A_STATEMENT]
            Submission.objects.filter(pk__in=some).exclude(**versions).update(**versions)
        if puzzle_fields:
            summary, data = puzzle_fields
            Level.objects.filter(pk=level.pk).update(**summary)
            LevelData.objects.filter(level=level).update(**data)
        recording.store_awards(self.awards)
