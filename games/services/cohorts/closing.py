"""A cohort's close as an event. The window itself needs none: each submission is held to the clock."""

import logging

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from games.models import Cohort, Member, Solution, Submission
from games.services.webhooks import events

log = logging.getLogger(__name__)


def close_due() -> None:
    """Close each cohort whose window and extensions are over and whose assertions are all judged, once."""
    now = timezone.now()
    due = Cohort.objects.filter(
        ~Exists(Member.objects.filter(cohort=OuterRef("pk"), removed=False, extended_to__gt=now)),
        ~Exists(Submission.objects.filter(cohort=OuterRef("pk"), status=Submission.Status.QUEUED)),
        ~Exists(Solution.objects.filter(cohort=OuterRef("pk"), status=Solution.Status.QUEUED)),
        closed_at=None,
        closes_at__lte=now,
    )
    for cohort in due:
        with transaction.atomic():
            if due.filter(pk=cohort.pk).update(closed_at=now):
                cohort.closed_at = now
                log.info("cohort=%s closed", cohort.slug)
                events.cohort_closed(cohort)
