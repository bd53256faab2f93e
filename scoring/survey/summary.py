"""What a survey ends with: its tables, and a page that shows them with a plot."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape

from scoring.reports import INK, PALE, Table, html_image, html_page, html_table, new_figure
from scoring.survey.statuses import STATUSES
from scoring.survey.surveying import Surveyed

REASONS_SHOWN = 10
_MEANINGS = {
    "open": "worth a person's time",
    "refuted": "a run breaks the goal",
    "proved": "the machines prove it",
    "no-goal": "nothing to prove yet",
    "refused": "cannot be modelled",
}


def counts(results: Sequence[Surveyed]) -> dict[str, int]:
    counted = Counter(each.standing.status for each in results)
    return {status: counted[status] for status in STATUSES}


def reasons(results: Sequence[Surveyed]) -> list[tuple[str, int]]:
    """The commonest reasons for refusal, without their advice and the names that make each one differ."""
    causes = (each.standing.cause.partition(". ")[0] for each in results if each.standing.status == "refused")
    kinds = (re.sub(r"\w+\(\)", "...()", re.sub(r'"[^"]*"', '"..."', each)) for each in causes)
    return Counter(kinds).most_common(REASONS_SHOWN)


def tables(results: Sequence[Surveyed]) -> list[Table]:
    counted = counts(results)
    rows = [
        [f"{status}: {meaning}", f"{counted[status]:,}", f"{counted[status] / max(1, len(results)):.0%}"]
        for status, meaning in _MEANINGS.items()
    ]
    found = [Table("Statuses", ["status", "functions", "share"], rows)]
    if commonest := [[reason, f"{count:,}"] for reason, count in reasons(results)]:
        found.append(Table("Commonest reasons for refusal", ["reason", "functions"], commonest))
    return found


def headline(results: Sequence[Surveyed], files: int) -> str:
    named = sum(each.function is not None for each in results)
    unread = f", and {len(results) - named:,} of the files cannot be read" if named < len(results) else ""
    return f"Files: {files:,}. Functions with a loop: {named:,}, of which {counts(results)['open']:,} open{unread}."


def report(results: Sequence[Surveyed], files: int, subject: str) -> str:
    parts = [f'<p class="headline">{escape(headline(results, files))}</p>', _plot(counts(results))]
    parts += map(html_table, tables(results))
    for status in _MEANINGS:
        rows = [
            [each.file, each.function or "", each.standing.reason] for each in results if each.standing.status == status
        ]
        if rows:
            table = html_table(Table(status.capitalize(), ["file", "function", "reason"], rows))
            parts.append(f'<div class="words">{table}</div>')
    return html_page(f"Survey of {subject}", "\n".join(parts))


def _plot(counted: dict[str, int]) -> str:
    figure, names = new_figure(10, 2.6), list(_MEANINGS)
    axes = figure.subplots()
    colours = [INK if each == "open" else PALE for each in names]
    axes.bar_label(axes.barh(names, [counted[each] for each in names], color=colours), fmt="{:,.0f}", padding=4)
    axes.invert_yaxis()
    axes.set_xticks([])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return html_image(figure, ", ".join(f"{each}: {counted[each]}" for each in names))
