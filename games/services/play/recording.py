"""Storing what a game decided. Live judging, review and rescoring all write through here, inside a transaction."""

import json
import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from games.models import Award, Credit, Level, Pool, Reliance, Submission
from games.models.levels import Goal
from games.services.play import hot_queries
from games.services.play.changes import AwardKey, Earned, reliance_key
from games.services.ranking import awards, offsets
from scoring import engine
from scoring.assertions.aiming import kind_of
from scoring.assertions.scope import Scope
from scoring.corpus.rules import load_rules, shape_verdict
from scoring.errors import InvalidAssertion
from scoring.judging.moves import Json, Judgement

JUDGED_FIELDS = (
    "verdict", "reason", "detected_by", "proved", "counterexample", "follows_from", "obligations", "impostors",
)  # fmt: skip

shape_rules = cache(load_rules)
versions = cache(engine.versions)


class Overtaken(Exception):
    """Someone else has moved the pool on since this work began, so none of it may be stored."""


@dataclass(frozen=True)
class Snapshot:
    """A game as its pool stores it. Taking one may run the solver, so it is done before the transaction."""

    saved: str
    view: Json
    goal: str
    proof: Json | None
    points_left: int
    beyond_left: int
    termination: str

    @classmethod
    def of(cls, game: engine.Game) -> "Snapshot":
        found = game.proof()
        proof: Json | None = {"invariants": found[0], "players": list(found[1])} if found else None
        if proof and game.termination != Goal.NONE:
            proof["measures"], proof["measured_by"] = game.measures()
        saved, view = json.dumps(game.save()), game.view()
        return cls(saved, view, game.goal, proof, view["points_left"], view["beyond_left"], game.termination)


def judged_fields(judgement: Judgement) -> Json:
    fields = {name: getattr(judgement, name) for name in JUDGED_FIELDS}
    return fields | {"detected_by": list(judgement.detected_by), "follows_from": list(judgement.follows_from)}


def shape_fields(text: str, scope: Scope | None) -> Json:
    """A contract's clause has the shape of its formula. StormBound cannot say a measure or a divergence."""
    try:
        kind, start = kind_of(text, scope) if scope else ("invariant", 0)
        shape = shape_verdict(text[start:], shape_rules(settings.SHAPE_RULES), scope) if kind == "invariant" else None
    except InvalidAssertion:
        shape = None
    return {"shape_detectable": shape.detectable if shape else None, "shape": shape.shape if shape else ""}


def version_fields() -> Json:
    return {"engine_version": versions()["engine"], "z3_version": versions()["z3"]}


def store_pool(level: Level, pool: Pool, snapshot: Snapshot | None, proved_at: datetime | None) -> None:
    """Pass the fence, and store the game if it changed. Call this first: it raises Overtaken."""
    fields: Json = {"stamp": uuid.uuid4(), "judged_up_to": pool.judged_up_to, "solver_seconds": pool.solver_seconds}
    if snapshot:
        proved = snapshot.goal == Goal.PROVED
        fields |= vars(snapshot) | {"proved_at": (pool.proved_at or proved_at) if proved else None}
        fields["game_stamp"] = fields["stamp"]
    if not hot_queries.update(Pool, {pool.pk: fields}, stamp=pool.stamp):
        raise Overtaken
    pool.stamp = fields["stamp"]
    if snapshot is None:
        return
    credits_change = pool.proved_at or fields["proved_at"]
    pool.proved_at, pool.game_stamp = fields["proved_at"], fields["game_stamp"]
    if pool.player_id is None and pool.cohort_id is None:
        standing = {"goal": snapshot.goal, "termination": snapshot.termination}
        Level.objects.filter(pk=level.pk).exclude(**standing).update(**standing)
    # A pool that nobody plays in must not take away the credits of the others.
    if credits_change and not pool.per_player and not pool.rehearsal:
        _credit_provers(level, pool, snapshot.proof["players"] if snapshot.proof else [])


def _credit_provers(level: Level, pool: Pool, players: list[int]) -> None:
    scope: Json = {"level": level, "cohort_id": pool.cohort_id}
    credited = Credit.objects.filter(**scope, **({"player": pool.player_id} if pool.player_id else {}))
    credits = [Credit(**scope, player_id=each, proved_at=pool.proved_at) for each in players if pool.proved_at]
    credited.exclude(player__in=[each.player_id for each in credits]).delete()
    Credit.objects.bulk_create(credits, ignore_conflicts=True)


def store_reliances(pool: Pool, judgements: Collection[Judgement]) -> None:
    Reliance.objects.bulk_create(
        Reliance(submission_id=each.move, pool=pool, key=reliance_key(key))
        for each in judgements
        for key in set(each.rests_on)
    )


def withdrawn(submissions: QuerySet[Submission]) -> dict[AwardKey, Earned]:
    """For `store_awards`: all that these are worth taken back, whether it was awarded or set off."""
    set_off = submissions.filter(offsets__isnull=False).values_list("pk", "offsets", "created_at")
    held = Award.objects.filter(submission__in=submissions).values_list("submission", "kind", "earned_at")
    zeros = {(move, kind): Earned(0, at) for move, kinds, at in set_off for kind in kinds or ()}
    return zeros | {(move, kind): Earned(0, at) for move, kind, at in held}


def store_awards(earned: Mapping[AwardKey, Earned]) -> None:
    """Each entry replaces its assertion's award of that kind, and 0 withdraws it. Only differences are written."""
    if not earned:
        return
    earned = offsets.take_off(earned)
    needed = Submission.objects.select_related("pool", "level").only(
        "player", "cohort", "created_at", "pool__cohort", "level__current", "level__version"
    )
    submissions = needed.in_bulk({move for move, _ in earned})
    held = {(each.submission_id, each.kind): each for each in Award.objects.filter(submission__in=submissions)}
    changed: dict[AwardKey, Award] = {}
    for (move, kind), new in earned.items():
        award = held.get((move, kind)) or _unpaid(submissions[move], kind, new.at)
        if (award.points, award.beyond) != (new.points, new.beyond):
            award.points, award.beyond = new.points, new.beyond
            changed[move, kind] = award
    if changed:
        awards.settle(changed.values())
    for move in {move for move, _ in changed}:
        totals = Award.objects.filter(submission=move).aggregate(**awards.TOTALS)
        Submission.objects.filter(pk=move).update(**totals, changed_at=timezone.now())


def _unpaid(submission: Submission, kind: str, earned_at: datetime) -> Award:
    return Award(
        submission=submission,
        kind=kind,
        points=0,
        player_id=submission.player_id,
        level_id=submission.level.current_id or submission.level_id,
        version=submission.level.version,
        cohort_id=submission.cohort_id,
        public=submission.pool.cohort_id is None,
        submitted_at=submission.created_at,
        earned_at=earned_at,
    )
