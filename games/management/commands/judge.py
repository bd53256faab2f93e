from dataclasses import asdict
from typing import Any

from rich.console import Console

from games.management.playing import LevelCommand, assertions_from, level_from, show_goal
from games.management.terminating import show_termination
from scoring import engine, progress
from scoring.judging.match import Match
from scoring.judging.moves import Json

_STYLES = {"novel": "bold green", "false": "red", "invalid": "red", "unproved": "yellow", "undecided": "yellow"}
_INTERNAL = ("move", "rests_on")


class Command(LevelCommand):
    help = "Plays assertions in order as one player, and reports how each stands at the end."

    def result(self, options: dict[str, Any]) -> Json:
        level = level_from(options)
        assertions = assertions_from(options, level.scopes)
        puzzle = engine.prepare(level)
        match = Match(puzzle)
        moves = []
        for number, (loop, text) in enumerate(assertions, 1):
            progress.report(f"judging assertion {number} of {len(assertions)}")
            moves.append(match.play(text, loop))
        scored = [
            {
                "text": move.text,
                "loop": move.loop,
                "points": match.points(move.id),
                "beyond": match.beyond(move.id),
                **{name: value for name, value in asdict(match.judgements[move.id]).items() if name not in _INTERNAL},
            }
            for move in moves
        ]
        problems = [f"{each.detector}: {each.problem}" for each in puzzle.reports if each.problem]
        return {
            "goal": match.game.goal,
            "termination": match.game.termination,
            "arguments": engine.shown_arguments(match.game.arguments(), puzzle.level.scopes),
            "points": sum(each["points"] for each in scored),
            "beyond": sum(each["beyond"] for each in scored),
            "assertions": scored,
            "refutation": match.game.view()["refutation"],
            "notices": [*level.notices, *problems],
        }

    def show(self, result: Json, console: Console) -> None:
        for each in result["assertions"]:
            points = f"  +{each['points']}" if each["points"] else ""
            console.print(
                f"{each['verdict']:<11}{each['loop']}: {each['text']}{points}", style=_STYLES.get(each["verdict"])
            )
            console.print(f"{'':11}{each['reason']}")
            if each["detected_by"]:
                console.print(f"{'':11}Found by: {', '.join(each['detected_by'])}", style="dim")
        show_goal(result, console)
        show_termination(result, console)
        console.print(f"Points: {result['points']}, of which {result['beyond']} are beyond the machines", style="bold")
