"""How members stand on a cohort's levels and boards. Their page, the gradebook, the pay and comparisons read this."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise, product

from django.db.models import Q
from django.utils import timezone

from games.models import (
    Assignment,
    Award,
    Board,
    BoardPool,
    Cohort,
    Credit,
    Level,
    Member,
    Pool,
    Solution,
    Submission,
    Visit,
)
from games.models.levels import Goal
from games.services.boards import offering
from games.services.cohorts import arranging
from games.services.errors import Forbidden
from games.services.levels import lessons

# A longer silence ends a session, and is not time on task.
SESSION_GAP = timedelta(minutes=15)
VISIT_GAP = timedelta(seconds=30)
Verdict = Submission.Verdict
# Anyone can get these verdicts without reading the level.
IDLE = ("", Verdict.INVALID, Verdict.FALSE, Verdict.TRIVIAL)


@dataclass
class Effort:
    """One member's work on one level or board."""

    submitted: list[datetime] = field(default_factory=list)
    visited: list[datetime] = field(default_factory=list)
    # When their score rose, and by how much.
    rises: list[tuple[datetime, int]] = field(default_factory=list)
    beyond: int = 0
    # Whether an assertion of theirs had a verdict that is not idle.
    tried: bool = False
    proved_at: datetime | None = None
    done: bool = False
    # Others have left nothing that the member can be expected to earn.
    excused: bool = False

    @property
    def points(self) -> int:
        return sum(points for _, points in self.rises)

    @property
    def moments(self) -> list[datetime]:
        return sorted(self.submitted + self.visited)

    @property
    def seconds(self) -> int:
        return round(time_on_task(self.moments).total_seconds())


def time_on_task(moments: list[datetime]) -> timedelta:
    return sum((gap for first, second in pairwise(moments) if (gap := second - first) <= SESSION_GAP), timedelta())


@dataclass(frozen=True)
class Transcript:
    """One member's efforts, in the order of the cohort's levels."""

    member: Member
    efforts: dict[Assignment, Effort]
    boards: dict[Board, Effort] = field(default_factory=dict)

    @property
    def everything(self) -> list[tuple[Level | Board, bool, Effort]]:
        """Each level and board, whether it is a lesson, and the effort."""
        levels = [(given.level, given.lesson, each) for given, each in self.efforts.items()]
        return [*levels, *((board, board.lesson is not None, each) for board, each in self.boards.items())]

    @property
    def points(self) -> int:
        return sum(each.points for *_, each in self.everything)

    @property
    def beyond(self) -> int:
        return sum(each.beyond for *_, each in self.everything)

    @property
    def proofs(self) -> list[datetime]:
        """When they proved levels, lessons apart."""
        return sorted(each.proved_at for given, each in self.efforts.items() if each.proved_at and not given.lesson)

    @property
    def seconds(self) -> int:
        moments = sorted(moment for *_, each in self.everything for moment in each.moments)
        return round(time_on_task(moments).total_seconds())

    @property
    def qualified(self) -> bool:
        return self.member.qualified or all(each.done for lesson, each in self._playable() if lesson)

    @property
    def completed(self) -> bool:
        begun = any(each.done for *_, each in self.everything)
        return self.member.completed or (begun and all(each.done for _, each in self._playable()))

    @property
    def completion_code(self) -> str | None:
        return (self.member.cohort.completion_code or self.member.completion_code) if self.completed else None

    def _playable(self) -> list[tuple[bool, Effort]]:
        """A level that was retired holds nobody back."""
        return [
            (lesson, each)
            for subject, lesson, each in self.everything
            if subject.state != Level.State.RETIRED and not each.excused
        ]


def assignments(cohort: Cohort) -> list[Assignment]:
    given = cohort.assignments.select_related("level").defer("level__reports", "level__notices")
    return list(given.order_by("place"))


def transcripts(cohort: Cohort, only: Member | None = None, *, with_removed: bool = False) -> list[Transcript]:
    """In the order of the members' places. It takes a fixed number of queries."""
    listed = cohort.members.all() if with_removed else cohort.members.filter(removed=False)
    members = [only] if only else list(listed.select_related("player").order_by("pk"))
    theirs = Q(player=only.player_id) if only else Q(player__in=cohort.members.values("player"))
    levels = assignments(cohort)
    efforts = _efforts(cohort, theirs)
    scope = cohort if cohort.apart else None
    pools = Pool.objects.filter(theirs | Q(player=None), cohort=scope, level__assignments__cohort=cohort)
    begun = pools.filter(Q(player=None) | Q(judged_up_to__gt=0))
    rows = begun.values_list("player", "level", "goal", "termination", "points_left")
    standing: dict[tuple[int | None, int], tuple[str, str, int]] = {row[:2]: row[2:] for row in rows}
    learnt = lessons.learnt(theirs, (each.level for each in levels if each.lesson))
    on_boards = _on_boards(cohort, members, theirs)
    found = []
    for member in members:
        own = {given: efforts.get((member.player_id, given.level_id)) or Effort() for given in levels}
        for given, effort in own.items():
            key = member.player_id, given.level_id
            if given.lesson:
                effort.done = key in learnt
            elif pool := standing.get(key) or standing.get((None, given.level_id)):
                effort.done = _is_done(cohort, given, effort, *pool)
        found.append(Transcript(member, own, on_boards[member.pk]))
    return found


def _efforts(cohort: Cohort, theirs: Q) -> dict[tuple[int | None, int], Effort]:
    efforts: dict[tuple[int | None, int], Effort] = defaultdict(Effort)
    sent = Submission.objects.filter(theirs, cohort=cohort).order_by("pk")
    for player, level, at, verdict, review in sent.values_list("player", "level", "created_at", "verdict", "review"):
        effort = efforts[player, level]
        effort.submitted.append(at)
        effort.tried |= verdict not in IDLE and review != Submission.Review.REJECTED
    visits = Visit.objects.filter(member__in=cohort.members.filter(theirs))
    for player, level, at in visits.values_list("member__player", "level", "at"):
        efforts[player, level].visited.append(at)
    awards = Award.objects.filter(theirs, cohort=cohort, board=None).order_by("earned_at")
    for player, level, at, points, beyond in awards.values_list("player", "level", "earned_at", "points", "beyond"):
        efforts[player, level].rises.append((at, points))
        efforts[player, level].beyond += beyond
    credits = Credit.objects.filter(theirs, cohort=cohort if cohort.apart else None)
    for player, level, at in credits.values_list("player", "level", "proved_at"):
        # In the public pool a member may have proved it before, or outside the cohort.
        if (known := efforts.get((player, level))) and known.submitted and known.submitted[0] <= at:
            known.proved_at = at
    return efforts


def _on_boards(cohort: Cohort, members: list[Member], theirs: Q) -> dict[int, dict[Board, Effort]]:
    """By member. Practice is done at `search`'s cost, wherever it was played, and a ranked board once it has paid."""
    boards = list(arranging.boards_of(cohort))
    if not boards:
        return defaultdict(dict)
    efforts: dict[tuple[int | None, int], Effort] = defaultdict(Effort)
    sent = Solution.objects.filter(theirs, cohort=cohort).order_by("pk")
    for player, board_id, at, points, beyond in sent.values_list("player", "board", "created_at", "points", "beyond"):
        efforts[player, board_id].submitted.append(at)
        efforts[player, board_id].rises += [(at, points)] if points else []
        efforts[player, board_id].beyond += beyond
    pools = BoardPool.objects.filter(theirs | Q(player=None), Q(cohort=None) | Q(cohort=cohort), board__in=boards)
    costs: dict[tuple[int | None, ...], int] = {
        row[:3]: row[3] for row in pools.values_list("board", "player", "cohort", "cost")
    }
    found: dict[int, dict[Board, Effort]] = defaultdict(dict)
    for member, board in product(members, boards):
        effort = found[member.pk][board] = efforts.get((member.player_id, board.pk)) or Effort()
        owners = offering.owners(board, member.player, cohort)
        cost = costs.get((board.pk, owners["player_id"], owners["cohort_id"]))
        effort.done = effort.points > 0 or (board.practice and cost is not None and cost <= board.search_cost)
        exhausted = (board.greedy_cost if cost is None else cost) <= board.search_cost
        effort.excused = exhausted and not effort.done and board.state == Level.State.READY
    return found


def _is_done(cohort: Cohort, given: Assignment, effort: Effort, goal: str, termination: str, points_left: int) -> bool:
    """The last three are those of the pool that the member plays in."""
    if effort.tried and cohort.enough_seconds and effort.seconds >= cohort.enough_seconds:
        return True
    if termination == Goal.OPEN:
        return False
    if effort.proved_at:
        return True
    if goal == Goal.NONE or given.level.baseline_proves:
        return effort.points > 0 or (effort.tried and (termination != Goal.NONE or not points_left))
    return effort.tried and goal != Goal.OPEN


def transcript(member: Member) -> Transcript:
    """What it shows for the first time is kept, so that no later change takes back a qualification or a code."""
    (found,) = transcripts(member.cohort, member)
    reached = {"qualified": found.qualified and bool(member.cohort.pay), "completed": found.completed}
    if new := {name: True for name, value in reached.items() if value and not getattr(member, name)}:
        Member.objects.filter(pk=member.pk).update(**new)
    return found


def check_qualified(member: Member, subject: Level | Board) -> None:
    """Raises Forbidden if the level or board is a paid one, and the member has yet to finish the tutorial."""
    if not member.cohort.pay or member.qualified:
        return
    taught = member.cohort.assignments.filter(lesson=True)
    lesson = subject.lesson if isinstance(subject, Board) else taught.filter(level=subject).exists()
    if not lesson and not transcript(member).qualified:
        raise Forbidden("Finish the tutorial first. It qualifies you for the paid levels.", "unqualified")


def next_level(member: Member) -> Level | None:
    """The first that is not done, whether or not machines prove it. One that was skipped comes last."""
    skipped = set(Level.objects.filter(skips__player=member.player_id).values_list("pk", flat=True))
    own = transcript(member)
    barred = bool(member.cohort.pay) and not own.qualified
    left = [
        given.level
        for given, effort in own.efforts.items()
        if not effort.done and given.level.state == Level.State.READY and (given.lesson or not barred)
    ]
    return min(left, key=lambda level: level.pk in skipped, default=None)


def levels_done(member: Member) -> set[int]:
    return {given.level_id for given, effort in transcript(member).efforts.items() if effort.done}


def note_visit(member: Member, level: Level) -> None:
    now = timezone.now()
    if member.state_at(now) == "open" and not member.visits.filter(level=level, at__gt=now - VISIT_GAP).exists():
        Visit.objects.create(member=member, level=level, at=now)
