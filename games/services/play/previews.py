"""Whether the preview of a rescoring still holds, and the public leaderboard that it would give."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from games.models import Decision, Leaderboard, Level, Rescoring, Standing, Submission
from games.models.levels import Progress
from games.models.players import visible
from games.services.play import weights
from games.services.play.rescoring import rescorable
from scoring.judging.moves import Json


def levels_of(job: Rescoring) -> QuerySet[Level]:
    return rescorable().filter(pk=job.level_id) if job.level_id else rescorable()


def basis_now(job: Rescoring) -> Json:
    stamps = {str(pk): stamp.hex for pk, stamp in levels_of(job).values_list("pk", "stamp")}
    return {"weights": weights.current(), "stamps": stamps, "steps": _steps(job)}


def _steps(job: Rescoring) -> int:
    """How many submissions and decisions a replay would go through."""
    judged = Submission.objects.filter(level__in=levels_of(job), status=Submission.Status.SCORED)
    return judged.count() + Decision.objects.filter(submission__in=judged, after__isnull=False).count()


def outdated_by(preview: Rescoring) -> str | None:
    """What has changed the scoring that a finished preview compares itself with."""
    if preview.basis is None:
        return "an earlier release made it"
    if preview.basis["weights"] != weights.current():
        return "the weights have changed"
    later = Rescoring.objects.filter(Q(pk__gt=preview.pk) | Q(state=Progress.WAITING), dry_run=False, board=None)
    if (later.filter(Q(level=None) | Q(level=preview.level_id)) if preview.level_id else later).exists():
        return "a rescoring has been asked for after it"
    for pk, slug, stamp in levels_of(preview).values_list("pk", "slug", "stamp"):
        if preview.basis["stamps"].get(str(pk), stamp.hex) != stamp.hex:
            return f"{slug} has been rescored or replaced"
    return None


def later_play(preview: Rescoring) -> int:
    """How many verdicts and decisions have come since it began."""
    return max(0, _steps(preview) - preview.basis["steps"]) if preview.basis else 0


@dataclass(frozen=True)
class Shift:
    """Each pair is before and after. A player with no points has no rank."""

    player: int
    points: tuple[int, int]
    beyond: tuple[int, int]
    rank: tuple[int | None, int | None]

    @property
    def gain(self) -> int:
        return self.points[1] - self.points[0]


def shifts(preview: Rescoring) -> list[Shift]:
    """Everyone whose totals or rank on the overall leaderboard would change, in the new order."""
    changes = {change["id"]: change for report in preview.reports for change in report["changes"]}
    gains: dict[str, Counter[int]] = {"points": Counter(), "beyond": Counter()}
    public = Submission.objects.filter(visible("player__"), pool__cohort=None).only("player")
    for move, submission in public.in_bulk(changes).items():
        for measure, gained in gains.items():
            before, after = changes[move].get(measure, (0, 0))
            gained[submission.player_id] += after - before
    board = Standing.objects.filter(leaderboard=Leaderboard.key_for()).order_by("-points", "reached_at", "player")
    stored = list(board.values_list("player", "points", "beyond", "reached_at"))
    was = {player: (points, beyond, rank) for rank, (player, points, beyond, _) in enumerate(stored, 1)}
    # A tie goes to whoever got there first, and a newcomer is taken to be last.
    by_time = [each[0] for each in sorted(stored, key=lambda each: (each[3], each[0]))]
    by_time += sorted(gains["points"].keys() - was.keys())
    totals = {player: was.get(player, (0,))[0] + gains["points"][player] for player in by_time}
    found = []
    for place, player in enumerate(sorted(by_time, key=lambda each: -totals[each]), 1):
        points, beyond, rank = was.get(player, (0, 0, None))
        pairs = (points, totals[player]), (beyond, beyond + gains["beyond"][player])
        shift = Shift(player, *pairs, (rank, place if totals[player] > 0 else None))
        if any(before != after for before, after in (*pairs, shift.rank)):
            found.append(shift)
    return found
