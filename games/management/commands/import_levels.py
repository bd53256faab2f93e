from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import Error as DatabaseError

from games.management.reading import add_reading_flags
from games.management.stored import DatabaseCommand
from games.management.waiting import numbered, working_on
from games.models import Level
from games.services.levels import importing, preparing
from scoring.programs.options import options_among


class Command(DatabaseCommand):
    help = "Make levels from C files, tables, and folders of them. Importing a file twice changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        add_reading_flags(parser)
        parser.add_argument("--practice", action="store_true", help="no points, and a separate pool for each player")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        files = importing.files_in(paths)
        if not files:
            raise CommandError(f"There is no C file or table in {', '.join(map(str, paths))}.")
        chosen = importing.Options(**vars(options_among(options)), practice=options["practice"])
        counts: Counter[str] = Counter()
        for path, subject in numbered(files):
            with working_on(subject):
                lines = _import(path, chosen)
            for change, text in lines:
                counts[change] += 1
                (self.stderr if change == "refused" else self.stdout).write(f"{change:10}{text}")

        summary = ", ".join(f"{count} {change}" for change, count in counts.items())
        if counts["refused"]:
            raise CommandError(f"{summary}.")
        self.stdout.write(f"{summary}.")


def _import(path: Path, options: importing.Options) -> list[tuple[str, str]]:
    """What became of each of the file's levels, and the words for it."""
    try:
        imported = importing.import_file(path, options)
    except DatabaseError:
        raise
    except Exception as error:
        cause = preparing.explain(error)
        return [("refused", cause if path.name in cause else f"{path}: {cause}")]
    lines = []
    for each in imported:
        # A running service may have begun on it already.
        preparing.prepare(each.level.pk, wait=True)
        level = Level.objects.get(pk=each.level.pk)
        if level.state == Level.State.FAILED:
            lines.append(("refused", f"{level.slug}: {level.error}"))
        else:
            notes = [each.note, *level.notices] if each.change != "unchanged" else []
            text = "".join([f"{level.slug} (goal: {level.goal})", *(f"\n{'':10}{note}" for note in notes if note)])
            lines.append((each.change, text))
    return lines
