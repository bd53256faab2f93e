"""Waking workers for whatever still waits."""

from games.models import Decision, Solution, Submission
from games.services.accounts import allowances
from games.services.cohorts import closing
from games.services.webhooks import managing
from games.services.work import background, waking


def sweep() -> None:
    submitted = Submission.objects.filter(status=Submission.Status.QUEUED).values_list("level")
    decided = Decision.objects.filter(after=None).values_list("submission__level")
    for (level_id,) in submitted.union(decided):
        waking.judge(level_id)
    for board_id in Solution.objects.filter(status=Solution.Status.QUEUED).values_list("board", flat=True).distinct():
        waking.score(board_id)
    if background.waits():
        waking.background()
    closing.close_due()
    allowances.forget_expired()
    managing.forget_old()
