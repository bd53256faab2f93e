import json
from argparse import ArgumentParser, ArgumentTypeError
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from games.management.reading import add_build_flag, add_reading_flags
from games.management.stored import SHOWN_CHANGES, DatabaseCommand
from games.management.waiting import cores, working_on
from games.services.levels import candidates, importing, trees
from games.services.levels.forecasts import Forecast
from scoring.programs.options import options_among
from scoring.survey.statuses import STATUSES


def _statuses(text: str) -> list[str]:
    chosen = [each.strip().lower() for each in text.split(",") if each.strip()]
    if not chosen or not set(chosen) <= set(STATUSES):
        raise ArgumentTypeError(f"give some of {', '.join(STATUSES)}, with commas between them")
    return chosen


class Command(DatabaseCommand):
    help = "Make levels from C files, tables, and folders of them. What has changed since becomes a new version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--each-function", action="store_true", help="make a level of each function that has a loop")
        add("--only", type=_statuses, metavar="STATUS,...", help=f"add only these: {', '.join(STATUSES)}")
        add("--draft", action="store_true", help="leave new levels for an admin to publish")
        add("--practice", action="store_true", help="no points, and a separate pool for each player")
        add("--hide-source", action="store_true", help="players get only the rows")
        add("--private", action="store_true", help="only the cohorts that are given a level can see it")
        add("--replace", metavar="SLUG", help="make the one file a new version of this level, wherever that came from")
        add("--root", type=Path, help="the folder that levels' paths start from; by default, their checkout")
        add("--jobs", type=int, default=cores(), metavar="N", help="how many cores to use")
        add("--dry-run", action="store_true", help="say what would happen, and store nothing")
        add("--json", action="store_true", help="print one JSON object")
        add_build_flag(parser)
        add_reading_flags(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        files = candidates.files_in(paths)
        if not files:
            raise CommandError(f"There is no C file or table in {', '.join(map(str, paths))}.")
        work = self._work(paths, files, options)
        reports = []
        with working_on(files[0] if len(files) == 1 else f"{len(files)} files"):
            for report in work.run(files):
                reports.append(report)
                if not options["json"]:
                    self._show(report)
        counts = Counter(each.change for each in reports)
        summary = ", ".join(f"{count} {change}" for change, count in counts.items()) or "No function has a loop"
        summary += ". This was a dry run, and nothing is stored." if work.dry_run else "."
        if options["json"]:
            levels = [asdict(each) for each in reports]
            self.stdout.write(json.dumps({"levels": levels, "counts": counts, "dry_run": work.dry_run}))
        # Any real tree has functions that cannot be modelled.
        if counts["refused"] and (not work.each_function or counts["refused"] == len(reports) or _missing(files)):
            raise CommandError(summary)
        if not options["json"]:
            self.stdout.write(summary)

    def _work(self, paths: list[Path], files: list[Path], options: dict[str, Any]) -> trees.TreeImport:
        if options["each_function"] and (options["function"] or options["replace"]):
            raise CommandError("--each-function goes with neither --function nor --replace.")
        if options["jobs"] < 1:
            raise CommandError("--jobs must be at least 1.")
        replaced = importing.current().filter(slug=options["replace"]).first()
        if options["replace"] and (replaced is None or len(files) > 1):
            raise CommandError("--replace takes the slug of a level's present version, and one file.")
        root = options["root"].resolve() if options["root"] else trees.root_of(paths)
        if outside := [each for each in paths if not each.resolve().is_relative_to(root)]:
            raise CommandError(f"{outside[0]} is not under --root.")
        chosen = candidates.Options(
            **vars(options_among(options)),
            practice=options["practice"],
            hide_source=options["hide_source"],
            private=options["private"],
            publish=not options["draft"],
            replaces=replaced.pk if replaced else None,
        )
        work = trees.TreeImport(
            chosen, root, options["each_function"], options["only"] or (), options["dry_run"], options["jobs"]
        )
        work.build = options["build"]
        if not options["json"]:
            work.foretell = self._foretell
        return work

    def _foretell(self, forecast: Forecast) -> None:
        changes = (
            "{id} by {player}: {verdict[0]} -> {verdict[1]}".format(**each) for each in forecast.changes[:SHOWN_CHANGES]
        )
        self.stdout.write(f"{'changed':10}" + f"\n{'':10}".join([forecast.level, *forecast.sentences(), *changes]))

    def _show(self, report: trees.ImportReport) -> None:
        place = f"{report.file}: {report.function}" if report.function else report.file
        if report.change == "refused":
            function = f" (in {report.function})" if report.function else ""
            self.stderr.write(f"{'refused':10}{report.reason}{function}")
        elif report.change == "skipped":
            self.stdout.write(f"{'skipped':10}{place} ({report.status})")
        else:
            goal = f" (goal: {report.goal})" if report.goal else ""
            self.stdout.write(
                f"\n{'':10}".join([f"{report.change:10}{report.slug}{goal}, from {place}", *report.notes])
            )


def _missing(files: list[Path]) -> bool:
    return not all(each.exists() for each in files)
