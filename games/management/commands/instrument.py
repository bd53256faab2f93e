import json
import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from scoring.errors import Refusal
from scoring.survey.instrumenting.copying import instrument


class Command(BaseCommand):
    help = "Write a copy of a C file that records its loop heads, entries and exits as tables. You build and run it."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.c")
        several: dict[str, Any] = {"action": "append", "default": []}
        parser.add_argument("-I", dest="folders", metavar="FOLDER", help="where to look for headers", **several)
        parser.add_argument("-D", dest="macros", metavar="NAME=VALUE", help="a macro that the build defines", **several)
        parser.add_argument("--std", help="the build's -std, such as c99. The default is gnu17.")
        parser.add_argument("--function", dest="functions", metavar="NAME", help="record only these", **several)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, file: Path, output: Path, **options: Any) -> None:
        flags = [*(f"-I{each}" for each in options["folders"]), *(f"-D{each}" for each in options["macros"])]
        flags += [f"-std={options['std']}"] if options["std"] else []
        try:
            if output.exists() and file.exists() and output.samefile(file):
                raise CommandError("The copy would overwrite the original. Give -o another name.")
            copy = instrument(file, flags, options["functions"])
            output.write_bytes(copy.text)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        except OSError as error:
            raise CommandError(f"{output} cannot be written: {error.strerror}") from None
        if options["json"]:
            functions = [{"function": name, "points": points} for name, points in copy.points.items()]
            self.stdout.write(json.dumps({"output": str(output), "functions": functions, "notices": copy.notices}))
            return
        for name, points in copy.points.items():
            for point, columns in points.items():
                self.stdout.write(f"{name}, {point}: {', '.join(columns)}")
        for notice in copy.notices:
            self.stdout.write(f"Note: {notice}")
        if output.resolve().parent != file.resolve().parent:
            flags = ["-iquote", str(file.parent), *flags]
        with_flags = f", with {shlex.join(flags)}" if flags else ""
        self.stdout.write(f"Build {output} in place of {file}{with_flags}.")
        self.stdout.write("Run the program with LOOPWRIGHT_TRACE=FOLDER, and give that folder to import_levels.")
