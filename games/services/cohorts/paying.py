"""What a paid cohort owes. Loopwright keeps the account, and moves no money."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction

from games.models import Board, Cohort, Member, Payout, Wage
from games.services.cohorts import progress
from games.services.cohorts.progress import Effort, Transcript
from games.services.errors import Unknown

NOTHING = Decimal("0.00")


@dataclass(frozen=True)
class Pay:
    tutorial: Decimal = NOTHING
    level: Decimal = NOTHING
    period: Decimal = NOTHING
    period_seconds: int = 300
    # On the periods of one level.
    cap: Decimal | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any] | None) -> "Pay":
        given: dict[str, Any] = {name: value for name, value in (fields or {}).items() if value is not None}
        given |= {name: Decimal(value).quantize(NOTHING) for name, value in given.items() if name != "period_seconds"}
        return cls(**given)

    def stored(self) -> dict[str, Any]:
        return {name: str(value) if isinstance(value, Decimal) else value for name, value in vars(self).items()}


@dataclass(frozen=True)
class Statement:
    """One member's part of an export."""

    transcript: Transcript
    wages: list[Wage]
    paid_before: Decimal

    @property
    def amount(self) -> Decimal:
        return total(self.wages)


def total(wages: Iterable[Wage]) -> Decimal:
    return sum((each.amount for each in wages), NOTHING)


def owed(cohort: Cohort) -> list[Statement]:
    """For each member, what they have earned that no payout holds."""
    pay, paid = Pay.of(cohort.pay), _by_member(Wage.objects.filter(payout__cohort=cohort))
    return [
        Statement(
            each,
            [wage for wage in _unpaid(each, pay, paid[each.member.pk]) if wage.amount],
            total(paid[each.member.pk]),
        )
        for each in progress.transcripts(cohort)
    ]


@transaction.atomic
def pay_out(
    cohort: Cohort, payable: Callable[[Member], bool] = lambda _: True
) -> tuple[Payout | None, list[Statement]]:
    """Record what the `payable` members are owed as paid. With nothing owed there is no payout."""
    cohort = Cohort.objects.select_for_update(no_key=True).get(pk=cohort.pk)
    statements = [each for each in owed(cohort) if payable(each.transcript.member)]
    wages = [wage for each in statements for wage in each.wages]
    if not wages:
        return None, statements
    payout = Payout.objects.create(cohort=cohort, number=cohort.payouts.count() + 1)
    for wage in wages:
        wage.payout = payout
    Wage.objects.bulk_create(wages, batch_size=100)
    return payout, statements


def repeat(cohort: Cohort, number: int) -> tuple[Payout, list[Statement]]:
    """An earlier payout, with the same amounts, those of members since removed included. Raises Unknown."""
    payout = cohort.payouts.filter(number=number).first()
    if payout is None:
        raise Unknown(f"{cohort.name} has no payout {number}.")
    wages, before = (
        _by_member(payout.wages.all()),
        _by_member(Wage.objects.filter(payout__cohort=cohort, payout__number__lt=number)),
    )
    return payout, [
        Statement(each, wages[each.member.pk], total(before[each.member.pk]))
        for each in progress.transcripts(cohort, with_removed=True)
        if wages[each.member.pk] or not each.member.removed
    ]


def _by_member(wages: Iterable[Wage]) -> dict[int, list[Wage]]:
    found = defaultdict(list)
    for wage in wages:
        found[wage.member_id].append(wage)
    return found


def _unpaid(transcript: Transcript, pay: Pay, paid: list[Wage]) -> Iterator[Wage]:
    """A board is paid as a level is."""
    member = transcript.member
    learnt = any(effort.done for _, lesson, effort in transcript.everything if lesson)
    if learnt and transcript.qualified and not any(each.kind == Wage.Kind.TUTORIAL for each in paid):
        yield Wage(member=member, kind=Wage.Kind.TUTORIAL, amount=pay.tutorial)
    for subject, lesson, effort in transcript.everything:
        if lesson:
            continue
        ids = (None, subject.pk) if isinstance(subject, Board) else (subject.pk, None)
        held = [each for each in paid if (each.level_id, each.board_id) == ids]
        wages = list(_unpaid_periods(effort, pay, [each for each in held if each.kind == Wage.Kind.PERIOD]))
        if effort.done and not any(each.kind == Wage.Kind.LEVEL for each in held):
            wages.insert(0, Wage(kind=Wage.Kind.LEVEL, amount=pay.level))
        for wage in wages:
            wage.member, (wage.level_id, wage.board_id) = member, ids
            yield wage


def _unpaid_periods(effort: Effort, pay: Pay, paid: list[Wage]) -> Iterator[Wage]:
    """Periods run from the member's first assertion on the level.

    One that overlaps a paid one is not paid, so neither a rescoring nor a new length pays for any minute twice.
    """
    if not effort.submitted:
        return
    length, first, spent = timedelta(seconds=pay.period_seconds), min(effort.submitted), total(paid)
    for start in sorted({first + (at - first) // length * length for at, _ in effort.rises}):
        end = start + length
        if not any(each.starts_at and each.ends_at and each.starts_at < end and start < each.ends_at for each in paid):
            amount = pay.period if pay.cap is None else max(NOTHING, min(pay.period, pay.cap - spent))
            spent += amount
            yield Wage(kind=Wage.Kind.PERIOD, starts_at=start, ends_at=end, amount=amount)
