"""The round trip through a tool that is run by hand: a level's rows out, and what the tool printed back in."""

from dataclasses import dataclass
from pathlib import Path

from games.models import Level
from games.services.errors import Conflict
from games.services.levels import preparing
from games.services.play import rescoring
from scoring import engine
from scoring.detectors.registry import DETECTORS
from scoring.programs.options import DEFAULTS, ReadOptions
from scoring.tables.daikon.export import write_trace
from scoring.tables.daikon.output import left_out_line, read_daikon_output


def export_trace(source: Level | Path, folder: Path, options: ReadOptions = DEFAULTS) -> list[Path]:
    levels = engine.load_levels(source, options) if isinstance(source, Path) else [preparing.sampled_level(source.pk)]
    folder.mkdir(parents=True, exist_ok=True)
    return [path for level in levels for path in write_trace(level, folder)]


@dataclass
class FactsImport:
    # Each line that gives no fact, with the reason.
    left_out: list[str]
    kept: int = 0
    # None where no line could be read and was true on the rows.
    report: rescoring.RescoringReport | None = None


def import_facts(level: Level, printed: str, detector: str, *, dry_run: bool = False) -> FactsImport:
    """Add the lines to a detector's facts, and rescore the level."""
    if detector not in DETECTORS:
        raise Conflict(
            f'There is no detector "{detector}". Choose one of {", ".join(DETECTORS)}, '
            "or add a machine to the file that LOOPWRIGHT_MACHINES names."
        )
    findings, left_out = read_daikon_output(printed, preparing.sampled_level(level.pk))
    result = FactsImport(left_out)

    def add(puzzle: engine.Puzzle) -> engine.Puzzle:
        puzzle = engine.add_facts(puzzle, findings, detector)
        dropped = engine.why_dropped(puzzle, findings, detector)
        result.left_out += [
            left_out_line(puzzle.level.loop(each.loop), each.line, why) for each, why in dropped.items()
        ]
        result.kept = len(findings) - len(dropped)
        return puzzle

    if findings:
        result.report = rescoring.rescore(level, revise=add, dry_run=dry_run)
    return result
