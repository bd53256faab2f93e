"""Rescoring in the background, a level a task."""

from collections.abc import Mapping
from dataclasses import asdict

from django.db import transaction

from games.models import Board, Level, Player, Rescoring
from games.models.levels import Progress
from games.services.boards import rescoring as rescoring_boards
from games.services.boards.rescoring import Repricing
from games.services.errors import Conflict
from games.services.levels import preparing
from games.services.play import previews, weights
from games.services.play.rescoring import RescoringReport, rescore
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


def repeat(preview: Rescoring, by: Player, *, dry_run: bool = True) -> Rescoring:
    """Ask for what the preview asked for, with its weights as they were entered."""
    now = weights.current()
    # A preview of one level has no weights of its own.
    changes = {} if preview.level_id else {name: n for name, n in preview.weights.items() if now.get(name, n) != n}
    asked = {name: getattr(preview, name) for name in ("level", "reprove", "redetect", "termination")}
    return request(changes, **asked, dry_run=dry_run, by=by)


@transaction.atomic
def apply(preview: Rescoring, by: Player, *, with_later_play: bool = False) -> Rescoring:
    """Do what the preview showed. Raises Conflict if it would now do something else."""
    Rescoring.objects.select_for_update().only("pk").get(pk=preview.pk)
    if cause := previews.outdated_by(preview):
        raise Conflict(f"This preview is out of date, since {cause}. Nothing was applied.")
    if previews.later_play(preview) and not with_later_play:
        raise Conflict("Play has gone on since this preview, which does not show it. Nothing was applied.")
    return repeat(preview, by, dry_run=False)


def continue_next() -> bool:
    """Replay one more level of the oldest request. Gives whether there was a request."""
    with locks.hold(locks.RESCORING) as held:
        job = Rescoring.objects.filter(state=Progress.WAITING).order_by("pk").first() if held else None
        if job is None:
            return False
        if job.board:
            _continue(job, job.board)
        elif job.dry_run and not job.done_up_to:
            job.basis = previews.basis_now(job)
        level = previews.levels_of(job).filter(pk__gt=job.done_up_to).first()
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
