"""Records as CSV, JSON Lines and workbooks. Each is one query, read and written a chunk at a time."""

import codecs
import csv
import io
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any

from django.db.models import Case, Q, QuerySet, When
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from games.models import Cohort, Credit, Leaderboard, LevelData, Player, Solution, Standing, Submission
from games.models.ranking import Contest, Measure
from games.services.levels.offering import played_within
from games.services.reports import selecting
from scoring.spreadsheet import Workbook, safe_cell

# An assertion can be 64 KiB in each of five notations.
CHUNK = 200
MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
NOTATIONS = ("c", "acsl", "stormbound", "english")
ASSERTION_FIELDS = (
    "loop", "text", "status", "verdict", "points", "impostors", "proved", "review", "detected_by", "reason",
    "counterexample", "shape_detectable", "shape", "engine_version", "z3_version", "created_at", "scored_at",
)  # fmt: skip
# Columns that later releases added come last.
LATER_FIELDS: dict[str, Any] = {
    "beyond": "beyond",
    "level_path": Case(When(level__hide_source=False, then="level__path")),
    "level_function": Case(When(level__hide_source=False, then="level__function")),
    "level_version": "level__version",
    "replay_of": "replay_of",
    "player_id": "player",
    "cohort": "cohort_slug",
    "kind": "kind",
    "level_termination": "pool__termination",
    "practice": Q(pool__pays=False),
}
POINT_FIELDS = ("loop_kind", "loop_function")


@dataclass(frozen=True)
class Records:
    name: str
    columns: Sequence[str]
    rows: Iterator[Sequence[Any]]
    # As CSV, whether it is only the values, for a program that takes neither a header nor quotes.
    bare: bool = False
    # Whether it is in a format that another program lays down.
    for_a_program: bool = False


def assertions(chosen: QuerySet[Submission], reader: Player) -> Records:
    """Those of `chosen` that the reader may export. A rename changes `player`, and never `player_id`."""
    chosen = selecting.with_cohort_slug(chosen.filter(selecting.seen_by(reader, "games.view_export")), reader)
    first = "pk", "level__slug", "level__title", "player__username", *ASSERTION_FIELDS
    stored = chosen.order_by("pk").values_list(*first, "translations", *LATER_FIELDS.values(), "level")
    at, loop, points = len(first), first.index("loop"), _function_points(chosen)
    rows = (
        (*row[:at], *map(row[at].get, NOTATIONS), *row[at + 1 : -1], *points.get((row[-1], row[loop]), ("loop", None)))
        for row in stored.iterator(CHUNK)
    )
    columns = "id", "level", "level_title", "player", *ASSERTION_FIELDS, *NOTATIONS, *LATER_FIELDS, *POINT_FIELDS
    return Records("assertions", columns, rows)


def solutions(board_id: int | None = None, cohort: Cohort | None = None) -> Records:
    """Those that were played within the cohort, or else those of the public's pools."""
    chosen = Solution.objects.filter(played_within(cohort), **{"board": board_id} if board_id else {}).order_by("pk")
    plain = "status", "verdict", "cost", "best_before", "best", "points", "beyond", "created_at", "scored_at"
    stored = chosen.values_list("pk", "board__slug", "player__username", "player", *plain)
    return Records("solutions", ("id", "board", "player", "player_id", *plain), stored.iterator(CHUNK))


def _function_points(chosen: QuerySet[Submission]) -> dict[tuple[int, int], tuple[str, str]]:
    """By level and number, the kind and function of each entry and exit."""
    stored = LevelData.objects.filter(level__in=chosen.values("level")).values_list("level", "loops")
    return {
        (level, each["number"]): (each["kind"], each["function"])
        for level, loops in stored.iterator(CHUNK // 10)
        for each in loops
        if each.get("kind", "loop") != "loop"
    }


def leaderboard(
    subject_id: int | None = None,
    season_id: int | None = None,
    measure: Measure = Measure.POINTS,
    cohort_id: int | None = None,
    game: str = Contest.LOOPS,
) -> Records:
    """The order that players see, so hidden and banned ones are not in it. A cohort's is live."""
    at = measure.reached_at
    standings = Standing.objects.filter(
        leaderboard=Leaderboard.key_for(subject_id, season_id, cohort_id, game=game), **{f"{at}__isnull": False}
    )
    stored = standings.order_by(f"-{measure}", at, "player_id").values_list(
        "player__username", "points", at, "beyond", "player"
    )
    rows = ((rank, *row) for rank, row in enumerate(stored.iterator(CHUNK), 1))
    return Records("leaderboard", ("rank", "name", "points", "reached_at", "beyond", "player_id"), rows)


def practice(level_id: int | None = None) -> Records:
    """Who has proved each practice level. Hidden players are in it: a class may well be hidden from the public."""
    provers = Credit.objects.filter(level__practice=True, cohort=None)
    if level_id:
        provers = provers.filter(level=level_id)
    stored = provers.order_by("level__slug", "proved_at", "pk").values_list(
        "level__slug", "level__title", "player__username", "proved_at", "player__hidden", "player__banned", "player"
    )
    columns = "level", "level_title", "player", "proved_at", "hidden", "banned", "player_id"
    return Records("practice", columns, stored.iterator(CHUNK))


def download(records: Records, ending: str, *, marked: bool = False) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        content(records, ending, marked=marked),
        content_type=MEDIA_TYPES[ending] + ("" if ending == "xlsx" else "; charset=utf-8"),
        headers={"Content-Disposition": content_disposition_header(True, f"{records.name}.{ending}")},
    )


def text_file(name: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, content_type="text/plain; charset=utf-8", headers=headers)


def content(records: Records, ending: str, *, marked: bool = False) -> Iterator[bytes]:
    """A `marked` CSV file starts with a byte order mark, without which Excel does not take it for UTF-8."""
    if ending == "csv" and marked and not records.for_a_program:
        yield codecs.BOM_UTF8
    if ending == "xlsx":
        yield from as_workbook(records)
    else:
        yield from map(str.encode, as_csv(records) if ending == "csv" else as_json_lines(records))


def as_workbook(records: Records) -> Iterator[bytes]:
    with Workbook(records.columns) as book, tempfile.TemporaryFile() as file:
        for row in records.rows:
            book.add(row)
        book.save(file, records.name.partition("-")[0])
        file.seek(0)
        while block := file.read(2**16):
            yield block


def as_csv(records: Records) -> Iterator[str]:
    if not records.bare:
        yield ",".join(map(safe_cell, records.columns)) + "\r\n"
    while chunk := list(islice(records.rows, CHUNK)):
        text = io.StringIO()
        # All text is quoted, or a spreadsheet that also splits at semicolons would find a formula in `a;=1`.
        writer = (
            csv.writer(text, lineterminator="\n") if records.bare else csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        )
        writer.writerows(map(_cell, row) for row in chunk)
        yield text.getvalue()


def _cell(value: Any) -> str | int:
    if isinstance(value, str):
        return safe_cell(value)
    if value is None:
        return ""
    if isinstance(value, bool | dict):
        return json.dumps(value)
    if isinstance(value, list):
        return safe_cell(" ".join(value))
    return value.isoformat() if isinstance(value, datetime) else value


def as_json_lines(records: Records) -> Iterator[str]:
    encode = json.JSONEncoder(
        default=lambda value: str(value) if isinstance(value, Decimal) else value.isoformat()
    ).encode
    while chunk := list(islice(records.rows, CHUNK)):
        yield "".join(encode(dict(zip(records.columns, row, strict=True))) + "\n" for row in chunk)
