from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from rich.console import Console

from games.management.playing import LevelCommand, level_from, show_goal
from games.management.terminating import show_termination
from scoring import engine
from scoring.detectors.registry import DETECTORS
from scoring.judging.moves import Json


class Command(LevelCommand):
    help = "Lists what the machines find in a level."
    takes_assertions = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--detector", action="append", choices=list(DETECTORS), help="run only this one; may be repeated"
        )

    def result(self, options: dict[str, Any]) -> Json:
        puzzle = engine.prepare(level_from(options), only=options["detector"] or (), for_play=False)
        view = engine.Game(puzzle).view()
        return {
            "goal": "proved" if puzzle.machines_prove else view["goal"],
            "termination": puzzle.termination_given(puzzle.arguments),
            "arguments": engine.shown_arguments(puzzle.arguments, puzzle.level.scopes),
            "facts": engine.shown_facts(sorted(puzzle.facts, key=lambda fact: fact.loop)),
            "detectors": [asdict(report) for report in puzzle.reports],
            "refutation": view["refutation"],
            "notices": puzzle.level.notices,
        }

    def show(self, result: Json, console: Console) -> None:
        for fact in result["facts"]:
            standing = "proved" if fact["proved"] else "unproved"
            console.print(f"{fact['detector']:<10} {standing:<9}{fact['loop']}: {fact['text']}")
        for report in result["detectors"]:
            if not report["finished"]:
                console.print(f"{report['detector']}: {report['problem'] or 'It ran out of time.'}", style="yellow")
            if report["summary"]:
                console.print(f"{report['detector']}: {report['summary']}", style="dim")
        show_goal(result, console)
        if provers := [report["detector"] for report in result["detectors"] if report["proves_goal"]]:
            console.print(f"  Proved by: {', '.join(provers)}")
        show_termination(result, console)
