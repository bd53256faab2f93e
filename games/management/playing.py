"""What the commands that need no database share: a level's file, assertions to try on it, and `--json`."""

import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from rich.console import Console

from games.management.output import printed
from games.management.reading import add_reading_flags
from games.management.waiting import working_on
from scoring import engine
from scoring.assertions.aiming import aimed
from scoring.assertions.scope import Scope
from scoring.errors import Refusal, reading
from scoring.judging.display import in_words
from scoring.judging.moves import Json
from scoring.programs.options import options_among


def _parse_with_assertions(parser: ArgumentParser, args: Sequence[str]) -> Namespace:
    """Assertions may come after options, and may start with a minus, which a space hides from argparse."""
    return parser.parse_intermixed_args([f" {each}" if re.match(r"-(?!-).*[<>=]", each) else each for each in args])


class LevelCommand(BaseCommand):
    requires_system_checks: list[str] = []
    takes_assertions = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("level", metavar="LEVEL", type=Path, help="a C file or a table")
        if self.takes_assertions:
            aim = "`2: b == a*y` aims one at loop 2, and `f: ensures \\result > 0` at a function"
            parser.add_argument("assertions", metavar="ASSERTION", nargs="*", help=aim)
            parser.add_argument("--file", type=Path, help="more assertions, one a line")
            parser.parse_args = partial(_parse_with_assertions, parser)  # type: ignore[method-assign, assignment]
        add_reading_flags(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def result(self, options: dict[str, Any]) -> Json:
        raise NotImplementedError

    def show(self, result: Json, console: Console) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if options["level"].is_dir():
                cause = "this is a folder. Name one file, or try all its functions with the `survey` command"
                raise Refusal(cause, str(options["level"]))
            path = options.get("file")
            more = _lines(path) if path else []
            with working_on(options["level"].name):
                result = self.result(options | {"assertions": [*options.get("assertions", ()), *more]})
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
        if path and not more:
            result["notices"] = [f"{path} has no assertions.", *result["notices"]]
        if options["json"]:
            self.stdout.write(json.dumps(result))
            return
        with printed(self, soft_wrap=True) as console:
            for notice in result["notices"]:
                console.print(f"Note: {notice}", style="dim")
            self.show(result, console)


def level_from(options: dict[str, Any]) -> engine.SampledLevel:
    path, function = options["level"], options["function"]
    levels = engine.load_levels(path, options_among(options))
    if len(levels) == 1:
        return levels[0]
    chosen = [level for level in levels if function and re.search(rf"(^|\W|_){re.escape(function)}$", level.name)]
    if len(chosen) != 1:
        names = ", ".join(level.name for level in levels)
        raise Refusal(f"holds several functions; choose one with --function: {names}", path.name)
    return chosen[0]


def assertions_from(options: dict[str, Any], scopes: Mapping[int, Scope]) -> list[tuple[int, str]]:
    """Each assertion with the loop that it is aimed at."""
    return [aimed(line, scopes=scopes) for line in options["assertions"]]


def _lines(path: Path) -> list[str]:
    with reading(path):
        return [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def show_goal(result: Json, console: Console) -> None:
    console.print(f"Goal: {result['goal']}", style="bold")
    if refutation := result["refutation"]:
        inputs = ", ".join(f"{each['name']} = {each['value']}" for each in refutation["inputs"]) or "none"
        console.print(f"  Line {refutation['line']} breaks: {refutation['text']}\n  Inputs: {inputs}")
        for row in refutation["rows"]:
            console.print(f"  Loop {row['loop']}, pass {row['iteration']}: {in_words(row['values'])}")
