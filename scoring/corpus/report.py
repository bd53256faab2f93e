"""The audit as one page that needs no other file and runs no script."""

from collections import Counter
from html import escape
from itertools import accumulate
from pathlib import Path
from string import Template

from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from scoring.corpus.rules import BUILT_IN
from scoring.corpus.summary import headline, problem_lines, tables
from scoring.corpus.tally import PROBLEMS_KEPT, Tally
from scoring.reports import INK, PALE, html_image, html_page, html_table, new_figure

# Past this size the axis turns logarithmic, so that one huge assertion does not flatten the rest.
LINEAR_UP_TO = 10


def report(tally: Tally, corpus: str) -> str:
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    shown = tables(tally)
    details = [table for table in shown if table.headings[0] in ("operator", "shape")]
    problems = "".join(f"<li>{escape(line)}</li>" for line in problem_lines(tally, PROBLEMS_KEPT))
    body = page.substitute(
        headline=escape(headline(tally)),
        notices="".join(f'<p class="note">{escape(notice)}</p>' for notice in tally.notices),
        share=_share(tally),
        totals="".join(html_table(table) for table in shown if table not in details),
        distributions=_distribution(tally.variables, "variables", "Every mention of a variable counts")
        + _distribution(tally.parameters, "parameters", "A parameter is an operator, other than GetField"),
        details="".join(map(html_table, details)),
        problems=f"<h2>Unreadable</h2><ul>{problems}</ul>" if problems else "",
    )
    return html_page(f"Audit of {corpus}", body)


def _share(tally: Tally) -> str:
    names = [rules.name if rules.name in BUILT_IN else "your rules" for rules in tally.rules]
    shares = [rules.detectable.total() / tally.readable for rules in tally.rules]
    figure = new_figure(10, 0.45 * len(names) + 0.4)
    axes = figure.subplots()
    axes.barh(names, [1] * len(names), color=PALE)
    axes.bar_label(axes.barh(names, shares, color=INK), [f"{share:.1%}" for share in shares], padding=4)
    axes.invert_yaxis()
    axes.set_xlim(0, 1.07)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return html_image(figure, ", ".join(f"{name}: {share:.1%}" for name, share in zip(names, shares, strict=True)))


def _distribution(sizes: Counter[int], what: str, remark: str) -> str:
    """The cumulative distribution, as in Figures 11 and 12 of the thesis."""
    points = sorted({0, *sizes})
    shares = [count / sizes.total() for count in accumulate(sizes[point] for point in points)]
    figure = new_figure(5, 3.2)
    axes = figure.subplots()
    axes.step(points, shares, where="post", color=INK, marker="o", markersize=3, clip_on=False)
    if points[-1] > 3 * LINEAR_UP_TO:
        axes.set_xscale("symlog", linthresh=LINEAR_UP_TO, linscale=2)
        axes.set_xticks([*(tick for tick in (0, 2, 4, 6, 8, 10, 100, 1000) if 3 * tick < points[-1]), points[-1]])
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"{what} in an assertion", ylabel="assertions with at most this many", xlim=(0, None), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color=PALE)
    axes.spines[["top", "right"]].set_visible(False)
    mean = sum(size * count for size, count in sizes.items()) / sizes.total()
    caption = f"{remark}. The mean is {mean:.1f}, and the most is {points[-1]:,}."
    image = html_image(figure, f"Cumulative distribution of the number of {what} in an assertion")
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"
