import json
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from games.management.output import printable, printed, replacing, show_tables
from games.management.reading import add_build_flag, add_reading_flags
from games.management.waiting import cores, counting
from scoring.errors import Refusal, SolverUnavailable
from scoring.programs.options import options_among
from scoring.survey import summary
from scoring.survey.remembering import Notebook, usual_folder
from scoring.survey.statuses import c_files
from scoring.survey.surveying import USUAL_SECONDS, Surveyed, TreeSurvey

_STYLES = {"open": "bold green", "refuted": "red", "refused": "yellow"}


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


class Command(BaseCommand):
    help = "Try every function that has a loop, and say which are worth a person's time. It needs no database."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH", help="C files and folders; with -p, by default all of its")
        add_build_flag(parser)
        add("--jobs", "-j", type=_positive, default=cores(), metavar="N", help="default: one for each core")
        add("--seconds", type=_positive, default=USUAL_SECONDS, metavar="N", help="CPU time a function: %(default)s")
        add("--cache", type=Path, metavar="FOLDER", help="default: loopwright/survey in your cache folder")
        add("--no-cache", action="store_true", help="neither use nor keep earlier results")
        add("--report", "--html", type=Path, metavar="FILE.html", help="write one self-contained page")
        add("--json", action="store_true", help="print one JSON object")
        add_reading_flags(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            results, files = self.surveyed(options)
        except (Refusal, SolverUnavailable) as error:
            raise CommandError(printable(str(error))) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run it again to go on from here.", returncode=130) from None
        if options["json"]:
            reasons = [{"reason": reason, "count": count} for reason, count in summary.reasons(results)]
            functions = [each.as_json() for each in results]
            whole = {"functions": functions, "counts": summary.counts(results), "reasons": reasons, "files": files}
            self.stdout.write(json.dumps(whole))
            return
        with printed(self) as console:
            for each in results:
                status, name = each.standing.status, f" {each.function}()" if each.function else ""
                console.print(printable(f"{status:<9}{each.file}{name}"), style=_STYLES.get(status), soft_wrap=True)
                if status in ("refused", "refuted"):
                    console.print(f"{'':9}{printable(each.standing.reason)}", style="dim", soft_wrap=True)
            console.print()
            show_tables(summary.tables(results), console)
            console.print(summary.headline(results, files), soft_wrap=True)

    def surveyed(self, options: dict[str, Any]) -> tuple[list[Surveyed], int]:
        """The results, and the number of files."""
        given, paths, build = options_among(options), options["paths"], options["build"]
        for path in (*paths, *map(Path, filter(None, (*given.include_folders, given.contracts)))):
            if not path.exists():
                raise Refusal("there is no such file or folder", str(path))
        if not (paths or build.flags):
            raise Refusal("Name some C files or folders, or give a compile_commands.json that has some with -p.")
        files, subject = c_files(paths or build.flags), ", ".join(map(str, paths)) or "a build"
        if not files:
            raise Refusal(f"There is no C file in {subject}.")
        if options["report"] and options["report"].suffix.lower() not in (".html", ".htm"):
            raise Refusal("the report's name must end in .html", str(options["report"]))
        notebook = Notebook(None if options["no_cache"] else options["cache"] or usual_folder())
        with ExitStack() as stack:
            # It is opened first, so that a mistyped folder is found before the work and not after it.
            page = stack.enter_context(replacing(options["report"], "utf-8")) if options["report"] else None
            tick = stack.enter_context(counting("Surveying files", len(files)))
            survey = TreeSurvey(notebook, options["jobs"], options["seconds"], tick)
            results = list(survey.run((each, build.options_for(each, given)) for each in files))
            if page:
                page.write(summary.report(results, len(files), subject))
        return results, len(files)
