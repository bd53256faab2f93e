"""Bringing a guest's work to an account, so that it stands as if the account had done it.

Nothing is paid twice. Two shares of one prize become one, and of two pools of their own on a level, one pays.
"""

import json
import uuid
from contextlib import ExitStack
from functools import cache

from django.db import transaction
from django.db.models import Q, Sum

from games.models import Award, Member, Player, Pool, Solution, Submission
from games.models.levels import Goal
from games.services.accounts import erasing, players
from games.services.boards import joining
from games.services.errors import Conflict
from games.services.play import hot_queries, pools, recording
from games.services.play.changes import Earned
from games.services.ranking import standings
from games.services.webhooks import events
from games.services.work import locks
from scoring import engine


def bring_along(token: str, account: Player) -> None:
    """The guest is then erased. Raises Conflict, and changes nothing, if it cannot be done now."""
    with ExitStack() as held, transaction.atomic():
        guest = _locked_guest(token, account)
        played = Pool.objects.filter(Q(player=guest) | Q(pk__in=guest.submissions.values("pool")))
        # A replay that is under way has the guest in its game, and would put them back.
        for level_id in set(played.values_list("level", flat=True)):
            if not held.enter_context(locks.hold(locks.RESCORING, level_id)):
                raise Conflict("A level that the guest played is being rescored. Try again in a minute.")
        # Like a worker, this takes the pools before the standings, so neither can wait for the other.
        rivals = Q(player=account, level__in=guest.pools.values("level"))
        locked = Pool.objects.filter(Q(pk__in=played) | rivals).order_by("pk").select_for_update(no_key=True)
        touched = Pool.objects.filter(pk__in=list(locked.values_list("pk", flat=True)))
        standings.lock()
        paid = Award.objects.filter(submission__pool__in=touched).values("submission")
        changing = Submission.objects.filter(Q(player__in=[guest, account]) | Q(pk__in=paid))
        with events.of_play(touched, changing), events.of_leaders(None):
            for member in guest.memberships.select_related("cohort"):
                _take_place(member, account)
            _move_records(guest, account)
            standings.refresh([guest.pk, account.pk])
            _keep_the_better_pools(guest, account)
            joining.bring_along(guest, account, erasing.nameless)
            for pool in touched.select_related("level").iterator(10):
                _rename_in(pool, guest, account)
            _set_off_versions(account)
        erasing.erase(guest)


def _locked_guest(token: str, account: Player) -> Player:
    """Neither player can submit until the transaction ends."""
    if found := players.find_token(token):
        for each in sorted({found.player.pk, account.pk}):
            hot_queries.lock_player(each)
    if not (found := players.find_token(token)):
        raise Conflict("The guest is gone, or has been brought along already.")
    guest = found.player
    if not guest.guest or guest.is_staff:
        raise Conflict("Only a guest's work can be brought along.")
    if guest.banned or (guest.hidden and not account.hidden):
        raise Conflict("An admin has hidden or banned this guest, so their work cannot be brought along.")
    if Submission.objects.filter(player__in=[guest, account], status=Submission.Status.QUEUED).exists():
        raise Conflict("An assertion is still being judged. Try again once it has its verdict.")
    if Solution.objects.filter(player__in=[guest, account], status=Solution.Status.QUEUED).exists():
        raise Conflict("A solution is still being scored. Try again in a moment.")
    return guest


def _take_place(member: Member, account: Player) -> None:
    """The guest's place in a cohort becomes the account's. Where both have one, the two become one."""
    own, name = account.memberships.filter(cohort=member.cohort).first(), member.cohort.name
    if own:
        if member.removed or own.removed:
            raise Conflict(f"One of the two has been removed from {name}, so they cannot be made one.")
        if member.external_key and own.external_key:
            raise Conflict(f"The guest and this account have joined {name} with different ids, so they stay apart.")
        if member.wages.exists() or own.wages.exists():
            raise Conflict(f"The guest and this account are both in {name}, which has paid one, so they stay apart.")
        # The place that the school or the platform knows is the one that stays.
        member, spare = (member, own) if member.external_key else (own, member)
        member.qualified |= spare.qualified
        member.completed |= spare.completed
        member.extended_to = max(filter(None, (member.extended_to, spare.extended_to)), default=None)
        spare.visits.update(member=member)
        spare.delete()
    member.player = account
    member.save()


def _keep_the_better_pools(guest: Player, account: Player) -> None:
    """Where both have a pool of their own, the worse pays no more. A nameless player holds it, for the record."""
    holder = None
    for pool in guest.pools.defer("saved", "view"):
        own = account.pools.filter(level=pool.level_id, cohort=pool.cohort_id).defer("saved", "view").first()
        if worse := own and min(pool, own, key=_merit):
            holder = holder or erasing.nameless()
            Pool.objects.filter(pk=worse.pk).update(player=holder, pays=False, reviewed=False)
            recording.store_awards(recording.withdrawn(worse.submissions.all()))
    guest.pools.update(player=account)


def _merit(pool: Pool) -> tuple[int, bool]:
    return pool.submissions.aggregate(total=Sum("points", default=0))["total"], pool.goal == Goal.PROVED


def _move_records(guest: Player, account: Player) -> None:
    guest.submissions.update(player=account, idempotency_key="")
    guest.awards.update(player=account)
    guest.skips.exclude(level__in=account.skips.values("level")).update(player=account)
    credited = set(account.proofs.values_list("level", "cohort"))
    guest.proofs.filter(
        pk__in=[each.pk for each in guest.proofs.all() if (each.level_id, each.cohort_id) in credited]
    ).delete()
    guest.proofs.update(player=account)


def _set_off_versions(account: Player) -> None:
    """One of the two may have earned on a level's old version, and the other on its new one."""
    worth = {}
    for award in account.awards.filter(level__version__gt=1).select_related("submission"):
        if submission := award.submission:
            points, beyond = (submission.offsets or {}).get(award.kind, (0, 0))
            worth[submission.pk, award.kind] = Earned(award.points + points, award.earned_at, award.beyond + beyond)
    recording.store_awards(worth)


def _rename_in(pool: Pool, guest: Player, account: Player) -> None:
    """The new stamps turn away a worker that began with the old game."""
    saved, puzzle = json.loads(pool.saved), cache(lambda: pools.puzzle_of(pool.level))
    payments = engine.join_players(saved, pool.view, guest.pk, account.pk, puzzle) if saved else []
    proof = pool.proof or {}
    for credited in proof.keys() & {"players", "measured_by"}:
        proof[credited] = [*dict.fromkeys(account.pk if each == guest.pk else each for each in proof[credited])]
    pool.saved, pool.stamp, pool.game_stamp = json.dumps(saved), uuid.uuid4(), uuid.uuid4()
    pool.save(update_fields=["saved", "view", "proof", "stamp", "game_stamp"])
    # A share that awaits an admin's word has no award yet, and gets none here.
    shares = {(each.move, str(each.kind)): each for each in payments}
    paid = Award.objects.filter(submission__in=[each.move for each in payments])
    recording.store_awards(
        {
            (move, kind): Earned(share.points, at, share.beyond)
            for move, kind, at in paid.values_list("submission", "kind", "earned_at")
            if (share := shares.get((move, kind)))
        }
    )
