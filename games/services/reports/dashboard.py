"""The figures that say whether the crowd is worth its cost. Each is counted by the database."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Count, DateField, Min, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from games.models import Level, Player, Submission
from games.models.levels import Goal
from games.services.levels import offering
from games.services.play import reviewing
from games.services.ranking import awards
from games.services.reports import selecting

# Counts of each verdict, under a label.
Shares = dict[str, Counter[str]]

BUSIEST = 15
MOST_PERIODS = 45
SHAPES = {True: "detectable by shape", False: "undetectable by shape", None: "has no shape"}
AGES = {
    "under an hour": timedelta(hours=1),
    "under a day": timedelta(days=1),
    "under a week": timedelta(weeks=1),
    "under 30 days": timedelta(days=30),
}
CROWD_ONLY = "only the crowd"
PROVED_BY = (CROWD_ONLY, "crowd and machines", "only machines", "the baseline", "nobody yet", "refuted")


@dataclass(frozen=True)
class Figures:
    verdicts: Counter[str]
    players: int
    period: str
    over_time: Shares
    by_level: Shares
    by_player: Shares
    by_shape: Shares
    underrated: int
    overrated: int
    beyond_machines: int
    points: int
    beyond: int

    @property
    def detectable_share(self) -> float | None:
        return _percent(self.verdicts["detectable"], self.verdicts.total())

    @property
    def shapes(self) -> tuple[int, int]:
        """How many are detectable by shape, and how many have a shape."""
        detectable, undetectable = (self.by_shape.get(SHAPES[each], Counter()).total() for each in (True, False))
        return detectable, detectable + undetectable

    @property
    def shape_share(self) -> float | None:
        return _percent(*self.shapes)


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


@dataclass(frozen=True)
class Backlog:
    ages: dict[str, int]
    oldest: datetime | None
    unjudged: int
    oldest_unjudged: datetime | None


def figures(chosen: QuerySet[Submission]) -> Figures:
    # An assertion that was played again counts once, as it stands on its level's present version.
    scored = chosen.filter(selecting.JUDGED["current"])
    # A cast runs in the database. On SQLite, TruncDate would call Python for each row.
    days = _counted(scored.annotate(day=Cast("created_at", DateField())), "day")
    period, over_time = _periods(days)
    totals = scored.aggregate(
        players=Count("player", distinct=True),
        underrated=Count("pk", filter=selecting.UNDERRATED),
        overrated=Count("pk", filter=selecting.OVERRATED),
        beyond_machines=Count("pk", filter=selecting.NOVEL & Q(detected_by=[])),
    ) | chosen.aggregate(**awards.TOTALS)
    shapes = _counted(scored, "shape_detectable")
    return Figures(
        verdicts=sum(days.values(), Counter()),
        period=period,
        over_time=over_time,
        by_level=_busiest(_counted(scored, "level"), Level.objects.values_list("pk", "slug")),
        by_player=_busiest(_counted(scored, "player"), Player.objects.values_list("pk", "username")),
        by_shape={label: shapes[shape] for shape, label in SHAPES.items() if shape in shapes},
        **totals,
    )


def left_out(rows: QuerySet[Submission], play: str | None) -> dict[str, int]:
    """How many of the rows the figures of this kind of play do not count, by the cause."""
    other = Q(pool__pays=play != "ranked") if play else Q(pk=None)
    causes = {name: selecting.JUDGED[name] & ~other for name in ("replaced", "waiting")} | {"other": other}
    return rows.aggregate(**{name: Count("pk", filter=cause) for name, cause in causes.items()})


def _counted(scored: QuerySet[Any], by: str) -> dict[Any, Counter[str]]:
    counts: dict[Any, Counter[str]] = defaultdict(Counter)
    for key, verdict, count in scored.values_list(by, selecting.COUNTED_AS).annotate(Count("pk")).order_by():
        counts[key][verdict] = count
    return counts


def _busiest(counts: dict[int, Counter[str]], labels: Any) -> Shares:
    busiest = sorted(counts, key=lambda key: (-counts[key].total(), key))[:BUSIEST]
    names = dict(labels.filter(pk__in=busiest))
    return {names[key]: counts[key] for key in busiest}


def _periods(days: dict[date, Counter[str]]) -> tuple[str, Shares]:
    """By day, week or month, whichever first gives few enough bars. A quiet period is there, and empty."""
    if not days:
        return "day", {}
    first, span = min(days), (max(days) - min(days)).days + 1
    period = "day" if span <= MOST_PERIODS else "week" if span <= 7 * MOST_PERIODS else "month"
    shares: Shares = {}
    for day in (first + timedelta(offset) for offset in range(span)):
        start = day - timedelta(day.weekday()) if period == "week" else day
        label = f"{start:%Y-%m}" if period == "month" else start.isoformat()
        shares.setdefault(label, Counter()).update(days.get(day, {}))
    return period, shares


def proved_levels() -> dict[str, list[Level]]:
    """The published levels that have a goal and give points, by who proves them."""
    published = offering.published().filter(practice=False, current=None)
    levels: Iterable[Level] = published.exclude(goal=Goal.NONE).defer("reports", "notices", "hint").order_by("slug")
    groups: dict[str, list[Level]] = {name: [] for name in PROVED_BY}
    for level in levels:
        groups[_proved_by(level)].append(level)
    return groups


def _proved_by(level: Level) -> str:
    if level.goal == Goal.REFUTED:
        return "refuted"
    if level.baseline_proves:
        return "the baseline"
    if level.goal == Goal.PROVED:
        return "crowd and machines" if level.machines_prove else CROWD_ONLY
    return "only machines" if level.machines_prove else "nobody yet"


def waiting(reviewer: Player) -> Backlog:
    now = timezone.now()
    younger = {f"within_{n}": Count("pk", filter=Q(created_at__gt=now - age)) for n, age in enumerate(AGES.values())}
    review = (
        reviewing.needing_review()
        .filter(selecting.seen_by(reviewer, "games.view_dashboard"))
        .aggregate(total=Count("pk"), oldest=Min("created_at"), **younger)
    )
    running = [0, *(review[name] for name in younger), review["total"]]
    ages = {label: running[n + 1] - running[n] for n, label in enumerate([*AGES, "older"])}
    queued = Submission.objects.filter(status=Submission.Status.QUEUED)
    judging = queued.aggregate(total=Count("pk"), oldest=Min("created_at"))
    return Backlog(ages, review["oldest"], judging["total"], judging["oldest"])
