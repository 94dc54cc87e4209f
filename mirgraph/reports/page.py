"""Self-contained HTML pages. A template extends `base.html`, which forbids every request and upload."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from mirgraph.files import check_page_path, replacing
from mirgraph.reports import palette
from mirgraph.reports.tables import cell_text

COLOURS = palette.SERIES
USUAL_HEIGHT = 450


def label(text: object) -> str:
    """Users' text for a figure. Plotly reads some HTML tags in labels, so they must be escaped."""
    return str(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def new_figure(x: str, y: str, height: int = 420) -> go.Figure:
    """With these axis titles, and the legend on top."""
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    layout = {"height": height, "margin": {"t": 30, "r": 10, "b": 50, "l": 60}, "legend": legend}
    return go.Figure(layout=layout | {"xaxis_title": x, "yaxis_title": y})


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows, with None for what is missing."""
    return [
        {name: None if pd.api.types.is_scalar(cell) and pd.isna(cell) else cell for name, cell in row.items()}
        for row in frame.to_dict("records")
    ]


def _code(text: str) -> Markup:
    """A sentence in which commands stand between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _figure(figure: go.Figure, element_id: str | None = None) -> Markup:
    figure.update_layout(template="simple_white", colorway=COLOURS, font={"family": "system-ui, sans-serif"})
    # A plot that took its height from its container would lose it on paper.
    figure.layout.height = figure.layout.height or USUAL_HEIGHT
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, div_id=element_id))


def _table(frame: pd.DataFrame) -> Markup:
    sides = [' class="number"' if pd.api.types.is_numeric_dtype(kind) else "" for kind in frame.dtypes]

    def row(tag: str, cells: Any) -> str:
        return "".join(f"<{tag}{side}>{escape(cell_text(c))}</{tag}>" for side, c in zip(sides, cells, strict=True))

    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in frame.itertuples(index=False))
    head = row("th", frame.columns)
    return Markup(f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>')


def write_page(template: str, path: str | Path, *, title: str, private: bool = False, **values: Any) -> Path:
    """Render a template to `path`. Templates have the filters `figure`, `table`, `records` and `code`."""
    path = check_page_path(path)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mirgraph.reports"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(figure=_figure, table=_table, records=records, code=_code)
    html = environment.get_template(template).render(
        title=title, version=version("mirgraph"), plotly=Markup(get_plotlyjs()), palette=palette, **values
    )
    with replacing(path, private=private) as draft:
        draft.write_text(html, encoding="utf-8")
    return path
