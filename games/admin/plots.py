"""The dashboard's plots, as SVG to put in the page. Labels stay text, in the page's own font and colour."""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

import matplotlib
from django.utils.safestring import SafeString, mark_safe
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from games.services.reports.dashboard import Shares

# Okabe and Ito's colours, which colour-blind readers can tell apart. From what is worth most to what is worth least.
COLOURS = {
    "novel": "#009e73",
    "unproved": "#f0e442",
    "undecided": "#cc79a7",
    "duplicate": "#56b4e9",
    "detectable": "#0072b2",
    "trivial": "#999999",
    "false": "#d55e00",
    "invalid": "#444444",
    "rejected": "#e69f00",
}
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "xtick.color": "#888888",
    "ytick.color": "#888888",
}
WIDTH_INCHES = 5.4
LABEL_CHARACTERS = 22
DATES_SHOWN = 4

# Matplotlib reads its style from one dictionary a process, and the web server has threads.
_drawing = threading.Lock()
# The browser draws the labels, so it is no matter that the font which measures them lacks a name's letters.
warnings.filterwarnings("ignore", message="Glyph .* missing from font")


@contextmanager
def drawing(height: float) -> Iterator[Axes]:
    with _drawing, matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        yield Figure((WIDTH_INCHES, height), layout="constrained").subplots()


def as_svg(axes: Axes) -> SafeString:
    figure, text = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper center", ncols=4, frameon=False, handlelength=1, columnspacing=1.2)
    figure.savefig(text, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    # Matplotlib has escaped the labels, as XML requires.
    return mark_safe(text.getvalue()[text.getvalue().index("<svg") :])


def _stacked(counts: Shares, verdicts: Sequence[str]) -> Iterator[tuple[str, list[float], list[float]]]:
    """Each verdict, with its share of every bar and where that begins."""
    starts = [0.0] * len(counts)
    for verdict in verdicts:
        parts = [each[verdict] / (each.total() or 1) for each in counts.values()]
        yield verdict, parts, starts
        starts = [start + part for start, part in zip(starts, parts, strict=True)]


def short(label: str) -> str:
    return label if len(label) <= LABEL_CHARACTERS else label[: LABEL_CHARACTERS - 1] + "…"


def shares(counts: Shares, verdicts: Sequence[str]) -> SafeString:
    places = range(len(counts))
    with drawing(1.1 + 0.24 * len(counts)) as axes:
        for verdict, parts, starts in _stacked(counts, verdicts):
            axes.barh(places, parts, left=starts, color=COLOURS[verdict], label=verdict)
        axes.set_yticks(places, [f"{short(label)} ({each.total()})" for label, each in counts.items()])
        axes.set(xlim=(0, 1), ylim=(len(counts) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xticks([0, 0.5, 1])
        return as_svg(axes)


def shares_over_time(counts: Shares, verdicts: Sequence[str]) -> SafeString:
    places, step = range(len(counts)), math.ceil(len(counts) / DATES_SHOWN)
    with drawing(3) as axes:
        for verdict, parts, starts in _stacked(counts, verdicts):
            axes.bar(places, parts, bottom=starts, width=0.9, color=COLOURS[verdict], label=verdict)
        axes.set_xticks(places[::step], list(counts)[::step])
        axes.set(ylim=(0, 1), xlim=(-1, len(counts)))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return as_svg(axes)


def counts(numbers: Mapping[str, int], unit: str) -> SafeString:
    with drawing(0.7 + 0.28 * len(numbers)) as axes:
        bars = axes.barh(list(numbers), list(numbers.values()), color=COLOURS["detectable"])
        axes.bar_label(bars, fmt="{:.0f}", padding=3)
        axes.set(xlabel=unit, xlim=(0, 1.15 * max(1, *numbers.values())))
        axes.invert_yaxis()
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        return as_svg(axes)


def descent(curves: Mapping[str, Sequence[tuple[datetime, int]]], greedy: int, search: int) -> SafeString:
    """A board's cost over time in each pool, against the machines'."""
    with drawing(3) as axes:
        for label, curve in curves.items():
            axes.step(*zip(*curve, strict=True), where="post", label=short(label))
        axes.axhline(greedy, color=COLOURS["trivial"], linestyle=":", label="greedy")
        axes.axhline(search, color=COLOURS["false"], linestyle="--", label="search")
        axes.xaxis.set_major_locator(dates := AutoDateLocator(minticks=2, maxticks=DATES_SHOWN + 2))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(dates))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(ylabel="cost")
        return as_svg(axes)
