"""A proved level's source, annotated for Frama-C."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from django.db.models import Q

from games.models import Cohort, Level, LevelData, Player, Pool
from games.models.levels import Goal
from games.models.players import visible
from games.services.levels import offering, preparing
from games.services.play import pools
from scoring import engine
from scoring.assertions.aiming import aimed


def pool_seen_by(level: Level, player: Player | None, cohort: Cohort | None = None) -> Pool:
    """The player's own pool, if they have begun one, or else the shared one: the public's or the cohort's."""
    shared = level.pools.filter(cohort=offering.pools_of(cohort), rehearsal=False).defer("saved")
    own = shared.filter(player=player, judged_up_to__gt=0).first() if player else None
    return own or shared.get(player=None)


def best_proof(level: Level) -> Pool | None:
    """The pool with the most measures in its proof, then the fewest invariants, the shortest and the first.

    Cohorts' pools count. It is for the operator, never for a player.
    """

    def cost(pool: Pool) -> tuple[int, int, int]:
        invariants = [text for texts in (pool.proof or {})["invariants"].values() for text in texts]
        return -len((pool.proof or {}).get("measures", ())), len(invariants), sum(map(len, invariants))

    proved = (
        level.pools.filter(Q(goal=Goal.PROVED) | Q(termination=Goal.PROVED), rehearsal=False)
        .defer("saved", "view")
        .order_by("proved_at", "pk")
    )
    return min((pool for pool in proved if pool.proof), key=cost, default=None)


@dataclass(frozen=True)
class KnownProof:
    invariants: dict[int, list[str]]
    measures: dict[int, str]
    credits: tuple[str, ...]


def known_proof(level: Level) -> KnownProof | None:
    """For the operator: the best of any pool, or else the machines'. Their measures serve where a pool has none."""
    data, pool = LevelData.objects.only("facts", "arguments").get(level=level), best_proof(level)
    invariants, measures = defaultdict[int, list[str]](list), dict[int, str]()
    if pool and pool.proof:
        invariants.update({int(loop): list(texts) for loop, texts in pool.proof["invariants"].items()})
        measures = {int(loop): text for loop, text in pool.proof.get("measures", {}).items()}
    elif level.machines_prove and level.goal != Goal.REFUTED:
        proved = [each for each in data.facts if each["proved"]]
        # A release did not mark those that the goal needs.
        for fact in [each for each in proved if each.get("needed")] or proved:
            invariants[fact["loop"]].append(fact["text"])
    elif level.goal != Goal.NONE or not _machines_prove_termination(level, data):
        return None
    for argument in (each for each in data.arguments if each["kind"] == "decreases"):
        if argument["loop"] not in measures:
            measures[argument["loop"]] = argument["text"].replace(" ", ": ", 1)
            for loop, text in map(aimed, argument["needs"]):
                invariants[loop].append(text)
    return KnownProof(dict(invariants), measures, credits_of(pool) if pool else ())


def _machines_prove_termination(level: Level, data: LevelData) -> bool:
    if not data.arguments:
        return False
    puzzle = pools.puzzle_of(level)
    return puzzle.termination_given(puzzle.arguments) == "proved"


def known_source(level: Level) -> str | None:
    """The download of `known_proof`."""
    proof = known_proof(level)
    stored = proof and json.dumps([proof.invariants, proof.measures])
    return _export(level.pk, level.stamp, stored, proof.credits, file_name(level)) if proof else None


def credits_of(pool: Pool) -> tuple[str, ...]:
    """Those who found its proof, other than players who are hidden, banned or erased."""
    proof = pool.proof or {}
    players = list(dict.fromkeys([*proof["players"], *proof.get("measured_by", ())]))
    names = dict(Player.objects.filter(visible(), pk__in=players).values_list("pk", "username"))
    return tuple(names[player] for player in players if player in names)


def annotated_source(level: Level, pool: Pool) -> str | None:
    if pool.proof is None:
        return None
    return _export(
        level.pk,
        level.stamp,
        json.dumps([pool.proof["invariants"], pool.proof.get("measures")]),
        credits_of(pool),
        file_name(level),
    )


@lru_cache(maxsize=32)
def _export(level_id: int, stamp: UUID, proof: str, credits: tuple[str, ...], name: str) -> str:
    invariants, measures = json.loads(proof)
    return engine.export_proof(preparing.sampled_level(level_id), invariants, list(credits), measures, name)


def file_name(level: Level) -> str:
    return f"{level.slug}-proof.c"
