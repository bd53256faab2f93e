"""Rescoring in the background, a level a task."""

from collections.abc import Mapping
from dataclasses import asdict

from django.db import transaction

from games.models import Board, Level, Player, Rescoring
from games.models.levels import Progress
from games.services.boards import rescoring as rescoring_boards
from games.services.boards.rescoring import Repricing
from games.services.levels import preparing
from games.services.play import weights
from games.services.play.rescoring import RescoringReport, rescorable, rescore
from games.services.work import attempts, locks, waking


@transaction.atomic
def request(
    changes: Mapping[str, int],
    *,
    level: Level | None = None,
    reprove: bool = False,
    redetect: bool = False,
    termination: bool = False,
    dry_run: bool = False,
    by: Player | None = None,
) -> Rescoring:
    """Leave the work for the background worker. Unless it is a dry run, the changed weights are saved now."""
    chosen = weights.with_changes(changes)
    if not dry_run:
        weights.save(changes)
    waking.background()
    return Rescoring.objects.create(
        level=level,
        weights=chosen,
        reprove=reprove,
        redetect=redetect,
        termination=termination,
        dry_run=dry_run,
        requested_by=by,
    )


def request_for_board(board: Board, seconds: float, *, dry_run: bool, by: Player) -> Rescoring:
    """Leave it for the background worker to run the board's machines for so long."""
    job = Rescoring.objects.create(
        board=board, seconds=seconds, weights={}, redetect=True, dry_run=dry_run, requested_by=by
    )
    waking.background()
    return job


def continue_next() -> bool:
    """Replay one more level of the oldest request. Gives whether there was a request."""
    with locks.hold(locks.RESCORING) as held:
        job = Rescoring.objects.filter(state=Progress.WAITING).order_by("pk").first() if held else None
        if job is None:
            return False
        left = rescorable().filter(pk__gt=job.done_up_to)
        level = (left.filter(pk=job.level_id) if job.level_id else left).first()
        if job.board:
            _continue(job, job.board)
        if job.board or level is None:
            job.state = Progress.FAILED if job.error else Progress.DONE
        else:
            _continue(job, level)
            job.done_up_to, job.attempts = level.pk, 0
        job.save()
        return True


def _continue(job: Rescoring, subject: Level | Board) -> None:
    try:
        with attempts.counted(job):
            report = _rescore(job, subject)
    except attempts.OUTAGES:
        raise
    except Exception as error:
        job.error += f"{subject.slug}: {preparing.explain(error)}\n"
    else:
        if isinstance(report, Repricing) or report.changed:
            job.reports.append(asdict(report))


def _rescore(job: Rescoring, subject: Level | Board) -> RescoringReport | Repricing:
    if isinstance(subject, Board):
        return rescoring_boards.rescore(subject, redetect=True, dry_run=job.dry_run, seconds=job.seconds or 0)
    asked = {name: getattr(job, name) for name in ("reprove", "redetect", "termination", "dry_run")}
    return rescore(subject, job.weights, **asked)
