"""What the commands that work on stored levels share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from games.models import Level
from games.services.errors import Conflict
from games.services.play import rescoring
from games.services.upkeep import schema
from scoring.errors import Refusal

SHOWN_CHANGES = 20


class DatabaseCommand(BaseCommand):
    """Migrates first, and turns a refusal into one clear message."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            schema.migrate()
            return super().execute(*args, **options)
        except (Refusal, Conflict, OSError) as error:
            raise CommandError(str(error)) from None
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None

    def prepared_level(self, slug: str) -> Level:
        level = rescoring.rescorable().filter(slug=slug).first()
        if level is None:
            raise CommandError(f'There is no prepared level with the slug "{slug}". Import it with import_levels.')
        return level

    def print_report(self, report: rescoring.RescoringReport) -> None:
        self.stdout.write(f"{report.level}: {len(report.changes)} of {report.assertions} assertions change")
        if report.goal[0] != report.goal[1]:
            self.stdout.write("  goal: {} -> {}".format(*report.goal))
        for line in (
            *(f"withdrawn: the proof of {name}" for name in report.withdrawn),
            *(f"kept, though the solver cannot now confirm it: the proof of {name}" for name in report.unconfirmed),
            *report.notes,
        ):
            self.stdout.write(f"  {line}")
        for change in report.changes[:SHOWN_CHANGES]:
            verdicts, points, beyond = ("{} -> {}".format(*change[name]) for name in ("verdict", "points", "beyond"))
            self.stdout.write(f"  {change['id']} by {change['player']}: {verdicts}, {points} points, {beyond} beyond")
        if len(report.changes) > SHOWN_CHANGES:
            self.stdout.write(f"  and {len(report.changes) - SHOWN_CHANGES} more")
