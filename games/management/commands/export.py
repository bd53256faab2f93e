from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from games.management.output import replacing
from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.models import Board, Cohort, Level, Member, Player, Season, Submission
from games.models.ranking import Contest, Measure
from games.services.errors import Unknown
from games.services.reports import cohort_records, exporting, selecting

# The flags that each export takes.
TAKES = {
    "assertions": ("level", "cohort", "verdict", "play"),
    "leaderboard": ("level", "cohort", "season", "points"),
    "practice": ("level",),
    "solutions": ("board", "cohort"),
    "boards": ("board", "cohort", "season", "points"),
    "gradebook": ("cohort",),
    "members": ("cohort",),
    "payouts": ("cohort", "payout", "platform"),
}


class Command(DatabaseCommand):
    help = "Write one of the desk's exports to a file. It changes nothing, and so records no payout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=TAKES)
        parser.add_argument("--output", "-o", type=Path, required=True, metavar="FILE", help=".xlsx, .csv or .jsonl")
        for name in ("level", "board", "cohort", "season"):
            parser.add_argument(f"--{name}", metavar="SLUG")
        parser.add_argument("--verdict", choices=Submission.Verdict.values)
        parser.add_argument("--play", choices=selecting.PLAYS)
        parser.add_argument("--points", choices=Measure.values, help="what a leaderboard is ranked on")
        parser.add_argument(
            "--payout", type=int, metavar="N", help="a payout that has been made (default: what is owed)"
        )
        parser.add_argument("--platform", choices=Member.Platform.values, help="that payout in its format for bonuses")

    def handle(self, *args: Any, name: str, output: Path, **options: Any) -> None:
        ending = output.suffix.lower().removeprefix(".")
        if ending not in exporting.MEDIA_TYPES:
            raise CommandError("The file's name must end in .xlsx, .csv or .jsonl.")
        given = {flag: options[flag] for flags in TAKES.values() for flag in flags if options[flag] is not None}
        if spare := [flag for flag in given if flag not in TAKES[name]]:
            raise CommandError(f"{name} does not take --{spare[0]}.")
        with replacing(output, None) as file, working_on(output):
            try:
                file.writelines(exporting.content(_records(name, given), ending, marked=True))
            except Unknown as unknown:
                raise CommandError(str(unknown)) from None
        self.stdout.write(f"Wrote {output}.")


def _named(model: Any, slug: str | None) -> Any:
    found = model.objects.filter(slug=slug).first()
    if slug is not None and found is None:
        raise Unknown(f'There is no {model._meta.verbose_name} "{slug}".')
    return found


def _records(name: str, given: dict[str, Any]) -> exporting.Records:
    models = Level, Board, Cohort, Season
    level, board, cohort, season = (_named(model, given.get(model.__name__.lower())) for model in models)
    subject = (level or board) and (level or board).pk
    if name == "assertions":
        # Whoever can run a command can read the whole database.
        operator = Player(is_staff=True, is_superuser=True)
        return exporting.assertions(selecting.matching(Submission.objects.all(), given, operator), operator)
    if name in ("leaderboard", "boards"):
        game = Contest.BOARDS if name == "boards" else Contest.LOOPS
        measure = Measure(given.get("points", Measure.POINTS))
        return exporting.leaderboard(subject, season and season.pk, measure, cohort and cohort.pk, game)
    if name == "practice":
        return exporting.practice(subject)
    if name == "solutions":
        return exporting.solutions(subject, cohort)
    if cohort is None:
        raise CommandError(f"{name} needs --cohort.")
    if name == "gradebook":
        return cohort_records.gradebook(cohort)
    if name == "members":
        return cohort_records.members(cohort, lambda code: f"{settings.SITE_URL}/join/{code}/")
    return cohort_records.payouts(cohort, platform=given.get("platform", ""), number=given.get("payout"), preview=True)
