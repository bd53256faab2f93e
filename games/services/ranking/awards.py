"""The one way in which points are given and taken back, whatever earned them."""

from collections.abc import Collection

from django.db.models import Sum

from games.models import Award
from games.models.ranking import Measure
from games.services.ranking import seasons, standings

# For `aggregate` on awards or assertions.
TOTALS = {measure: Sum(measure, default=0) for measure in Measure.values}


def settle(awards: Collection[Award]) -> None:
    """Store new and changed awards, inside a transaction. One with no points is withdrawn."""
    standings.lock()
    for award in awards:
        if not award.points:
            Award.objects.filter(pk=award.pk).delete()
        elif award.pk:
            award.save(update_fields=["points", "beyond"])
        else:
            award.season = seasons.at(award.submitted_at)
            award.save()
    standings.refresh({each.player_id for each in awards})
