"""The round trip through real Daikon: a level's rows out, and what Daikon printed back in."""

from functools import partial
from pathlib import Path

from games.models import Level
from games.services.levels import preparing
from games.services.play import rescoring
from scoring import engine
from scoring.tables.daikon.export import write_trace
from scoring.tables.daikon.output import read_daikon_output


def export_trace(source: Level | Path, folder: Path) -> list[Path]:
    levels = engine.load_levels(source) if isinstance(source, Path) else [preparing.sampled_level(source.pk)]
    folder.mkdir(parents=True, exist_ok=True)
    return [path for level in levels for path in write_trace(level, folder)]


def import_facts(level: Level, printed: str) -> tuple[int, list[str], rescoring.RescoringReport | None]:
    """How many facts were read, the lines that could not be, and what the rescoring changed, if there was one."""
    findings, left_out = read_daikon_output(printed, preparing.sampled_level(level.pk))
    return (
        len(findings),
        left_out,
        rescoring.rescore(level, revise=partial(engine.add_facts, findings=findings)) if findings else None,
    )
