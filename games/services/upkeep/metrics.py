"""Prometheus metrics. They are read from the database, so any web process gives those of the whole service."""

from collections.abc import Iterator

from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from games.models import Pool, Solution, Submission
from games.services.work import background


class ServiceCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        queue = Submission.objects.filter(status=Submission.Status.QUEUED).aggregate(
            depth=Count("pk"), oldest=Min("created_at")
        )
        age = (timezone.now() - queue["oldest"]).total_seconds() if queue["oldest"] else 0
        yield GaugeMetricFamily("loopwright_queue_depth", "Submissions that await a verdict.", queue["depth"])
        yield GaugeMetricFamily("loopwright_queue_age_seconds", "How long the oldest of them has waited.", age)

        solutions = Solution.objects.filter(status=Solution.Status.QUEUED).count()
        yield GaugeMetricFamily("loopwright_solution_queue_depth", "Solutions to boards that await a score.", solutions)

        yield GaugeMetricFamily(
            "loopwright_background_depth",
            "Levels, boards, uploads and rescorings that await the background worker.",
            sum(each.count() for each in background.waiting()),
        )

        # A gauge, since a verdict can be revised.
        verdicts = GaugeMetricFamily("loopwright_verdicts", "Assertions by their current verdict.", labels=["verdict"])
        counts = dict(Submission.objects.values_list("verdict").annotate(Count("pk")))
        for verdict in Submission.Verdict.values:
            verdicts.add_metric([verdict], counts.get(verdict, 0))
        yield verdicts

        yield CounterMetricFamily(
            "loopwright_solver_seconds",
            "Time that live verdicts have taken in the engine and its solver.",
            Pool.objects.aggregate(total=Sum("solver_seconds", default=0.0))["total"],
        )
