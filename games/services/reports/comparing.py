"""Cohorts side by side, as a study of volunteers and paid players needs. Lessons are left out of all but the cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import accumulate
from statistics import median

from django.db.models import Count

from games.models import Cohort
from games.services.cohorts import paying, progress
from games.services.cohorts.progress import Effort, Transcript
from games.services.reports import selecting

MOST_COHORTS = 8
CURVE_STEPS = 40

# Seconds since a session began, and the points earned in it by then. It ends with the session's last moment.
Curve = list[tuple[float, int]]


@dataclass(frozen=True)
class Profile:
    """One cohort's figures. A player is a member who submitted something."""

    cohort: Cohort
    members: int
    points: int
    seconds: int
    sessions: list[Curve]
    # The time on task before each player's first proof, for those who have one.
    first_proofs: list[int]
    verdicts: Counter[str]
    # Each player's id, name and beyond points.
    beyond: list[tuple[int, str, int]]
    # A proof that several members share counts once.
    proofs: int
    cost: Decimal | None

    @property
    def players(self) -> int:
        return len(self.beyond)

    @property
    def median_first_proof(self) -> int | None:
        return round(median(self.first_proofs)) if self.first_proofs else None

    @property
    def cost_a_proof(self) -> Decimal | None:
        return (self.cost / self.proofs).quantize(paying.NOTHING) if self.cost is not None and self.proofs else None

    @property
    def seconds_a_proof(self) -> int | None:
        return round(self.seconds / self.proofs) if self.proofs else None

    @property
    def mean_session(self) -> list[tuple[float, float]]:
        """The mean of the sessions' curves. One that has ended keeps its last total."""
        longest = max((each[-1][0] for each in self.sessions), default=0)
        times = (
            sorted({longest * step / CURVE_STEPS for step in range(CURVE_STEPS)} | {longest}) if self.sessions else []
        )
        return [(at, sum(_points_by(at, each) for each in self.sessions) / len(self.sessions)) for at in times]


def _points_by(at: float, session: Curve) -> int:
    return max(points for seconds, points in session if seconds <= at)


def profile(cohort: Cohort) -> Profile:
    statements = paying.owed(cohort)
    played = [(each.transcript, _together(each.transcript)) for each in statements]
    played = [(own, effort) for own, effort in played if effort.submitted]
    lessons = cohort.assignments.filter(lesson=True).values("level")
    judged = cohort.submissions.filter(player__in=cohort.members.filter(removed=False).values("player"))
    # What was played on an old version of a level has been played again on the new one.
    judged = judged.filter(level__current=None)
    verdicts = (
        judged.exclude(verdict="").exclude(level__in=lessons).values_list(selecting.COUNTED_AS).annotate(Count("pk"))
    )
    proofs = {
        (given.level_id, own.member.pk if cohort.pools == Cohort.Pools.OWN else None)
        for own, _ in played
        for given, effort in own.efforts.items()
        if effort.proved_at and not given.lesson
    }
    return Profile(
        cohort=cohort,
        members=len(statements),
        points=sum(effort.points for _, effort in played),
        seconds=sum(effort.seconds for _, effort in played),
        sessions=[curve for _, effort in played for curve in _sessions(effort)],
        first_proofs=sorted(_seconds_until(own.proofs[0], effort) for own, effort in played if own.proofs),
        verdicts=Counter(dict(verdicts.order_by())),
        beyond=[
            (own.member.player.pk, own.member.player.username, own.beyond) for own, _ in played if own.member.player
        ],
        proofs=len(proofs),
        cost=sum((each.amount + each.paid_before for each in statements), paying.NOTHING) if cohort.pay else None,
    )


def _together(transcript: Transcript) -> Effort:
    efforts = [effort for _, lesson, effort in transcript.everything if not lesson]
    return Effort(
        submitted=[at for each in efforts for at in each.submitted],
        visited=[at for each in efforts for at in each.visited],
        rises=sorted(rise for each in efforts for rise in each.rises),
    )


def _seconds_until(end: datetime, effort: Effort) -> int:
    return round(progress.time_on_task([at for at in effort.moments if at <= end]).total_seconds())


def _sessions(effort: Effort) -> Iterator[Curve]:
    """Those with a submission. Points that came while the member was away are in none."""
    for moments in _split(effort.moments):
        start, end = moments[0], moments[-1]
        if any(start <= at <= end for at in effort.submitted):
            rises = [(start, 0), *(rise for rise in effort.rises if start <= rise[0] <= end), (end, 0)]
            totals = accumulate(points for _, points in rises)
            yield [((at - start).total_seconds(), total) for (at, _), total in zip(rises, totals, strict=True)]


def _split(moments: Sequence[datetime]) -> list[list[datetime]]:
    sessions: list[list[datetime]] = []
    for at in moments:
        if not sessions or at - sessions[-1][-1] > progress.SESSION_GAP:
            sessions.append([])
        sessions[-1].append(at)
    return sessions
