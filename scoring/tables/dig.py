"""DIG's tables: `vtrace1; I x; I y` declares a point, and `vtrace1; 3; 4` is one of its rows."""

import re
from collections.abc import Iterable, Sequence

from scoring.errors import Refusal
from scoring.level import SampledLevel
from scoring.tables.cells import Cells
from scoring.tables.delimited import records
from scoring.tables.gathering import PointRows, check_column_count, check_row_count, table_level

_TYPED = r"\s*(I|F|D|array)\s+([^\s;]+)\s*"
_DECLARATION = re.compile(rf"\s*[\w.]+\s*(;{_TYPED})+[;\s]*")


def is_dig(opening: Sequence[str]) -> bool:
    first = next((line for line in opening if line.strip() and not line.lstrip().startswith("#")), "")
    return _DECLARATION.fullmatch(first) is not None


def read_dig(name: str, lines: Iterable[str]) -> SampledLevel:
    points: dict[str, PointRows] = {}
    # Which of each point's declared columns are kept.
    kept: dict[str, list[bool]] = {}
    read, count, notices = Cells().__getitem__, 0, list[str]()
    for line, (label, *texts) in records(lines, ";", notices):
        label = label.strip()
        if texts and re.fullmatch(_TYPED, texts[0]):
            point, keeps = _declare(label, texts, line)
            if points.setdefault(label, point).headers != point.headers or kept.setdefault(label, keeps) != keeps:
                raise Refusal(f"{label} is declared again with other columns", line=line)
            continue
        if label not in points:
            raise Refusal(f"{label[:40]!r} has a row before its declaration, such as: vtrace1; I x; I y", line=line)
        width = len(kept[label])
        if len(texts) < width or "".join(texts[width:]).strip():
            raise Refusal(f"{label} has {width} columns, but this row has {len(texts)}", line=line)
        texts = [text for text, keep in zip(texts, kept[label], strict=False) if keep]
        try:
            points[label].add(tuple(map(read, texts)), texts, count, line)
        except Refusal as refusal:
            raise Refusal(refusal.cause, line=line) from None
        count += 1
        check_row_count(count, line)
    return table_level(name, list(points.values()), notices)


def _declare(label: str, texts: Sequence[str], line: int) -> tuple[PointRows, list[bool]]:
    columns = []
    for text in filter(str.strip, texts):
        if not (typed := re.fullmatch(_TYPED, text)):
            raise Refusal(f"{text.strip()[:40]!r} is not a type and a name, such as: I x", line=line)
        columns.append((typed[2], typed[1] in ("I", "array")))
    check_column_count(len(columns), line)
    point = PointRows(label, [header for header, keep in columns if keep], line)
    point.left_out.update({header: "numbers that are not integers" for header, keep in columns if not keep})
    return point, [keep for _, keep in columns]
