"""What a command's report is made of: tables, plots, and a page that needs no other file and runs no script."""

import base64
import io
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, PALE = "#2457a6", "#dfe3ea"


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    # The first cell of a row is its label, and the rest are figures.
    rows: list[list[str]]


def html_page(title: str, body: str) -> str:
    page = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    return page.substitute(title=escape(title), body=body)


def html_table(table: Table) -> str:
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in table.headings)
    body = "".join(
        f'<tr><th scope="row">{escape(label)}</th>{"".join(f"<td>{escape(cell)}</td>" for cell in cells)}</tr>\n'
        for label, *cells in table.rows
    )
    return (
        f"<section><h2>{escape(table.title)}</h2>"
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></section>\n"
    )


def new_figure(width: float, height: float) -> "Figure":
    # Matplotlib takes longer to load than a small command takes to run.
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def html_image(figure: "Figure", description: str) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'
