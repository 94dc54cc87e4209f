"""The dot plot of an enrichment, and its page."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mirgraph.reports.page import label, write_page
from mirgraph.reports.palette import FAINT, INK, POOLED
from mirgraph.reports.set_tables import readable

if TYPE_CHECKING:
    from mirgraph.api.enrichment.enriching import Enrichment

DOTS = 15
ROWS = 100
MEMBERS = 12


def dot_plot(table: pd.DataFrame, top: int = DOTS, fdr: float = 0.05) -> go.Figure:
    """The first `top` sets: fold across, overlap as area, and FDR as shade. Sets above `fdr` are hollow."""
    rows = _informative(table).head(top).reset_index(drop=True)
    strength = -np.log10(rows["fdr"].clip(lower=1e-300))
    sizing = {"sizemode": "area", "sizeref": 2 * max([1, *rows["overlap"]]) / 26**2, "sizemin": 3}
    floor = -np.log10(fdr)
    passed = {
        "colorscale": [[0, FAINT], [1, POOLED]],
        "cmin": floor,
        "cmax": max([floor + 1, *strength]),
        "colorbar": {"title": {"text": "-log10 FDR"}, "thickness": 14, "len": 150, "lenmode": "pixels"},
        "color": strength[rows["fdr"] <= fdr],
    }
    failed = {"symbol": "circle-open", "color": INK, "line": {"width": 1.5}}
    figure = go.Figure()
    for some, style in ((rows[rows["fdr"] <= fdr], passed), (rows[rows["fdr"] > fdr], failed)):
        figure.add_scatter(
            x=some["fold"],
            y=some.index,
            mode="markers",
            marker={"size": some["overlap"].clip(lower=0.01), "opacity": 1, **sizing, **style},
            hoverinfo="text",
            text=[
                f"{label(row.name)}<br>overlap {row.overlap} of {row.size}<br>"
                f"{row.hits} hits, {row.expected:.3g} expected<br>FDR {row.fdr:.2g}"
                for row in some.itertuples()
            ],
        )
    figure.add_vline(1, line={"dash": "dot", "color": INK, "width": 1}, opacity=1)
    names = [
        label(textwrap.shorten(name, 64, placeholder="...") if " " in name else name[:64]) for name in rows["name"]
    ]
    figure.update_yaxes(tickvals=rows.index, ticktext=names, range=[len(rows) - 0.4, -0.6], showgrid=True)
    figure.update_xaxes(title="Fold: hits / expected hits (dot area: overlap)", rangemode="tozero")
    return figure.update_layout(showlegend=False, height=max(230, 90 + 28 * len(rows)), margin={"t": 10, "b": 50})


def write_enrichment(found: "Enrichment", path: str | Path) -> Path:
    """A page with a dot plot and the best rows of each library."""
    sections = []
    for about in found.summary.to_dict("records"):
        rows = _informative(found.table[found.table["library"] == about["library"]])
        shown = readable(rows.head(ROWS)).drop(columns="library")
        shown["members"] = [_brief(members) for members in shown["members"]]
        sections.append({**about, "plot": dot_plot(rows, fdr=found.fdr), "rows": shown})
    return write_page("enrichment.html", path, title=found.title, sections=sections, found=found)


def _informative(table: pd.DataFrame) -> pd.DataFrame:
    """Without the sets that the list misses, unless the test is for too few."""
    return table[table["fold"].notna() & ((table["overlap"] > 0) | (table["p"] < 1))]


def _brief(members: list[str], most: int = MEMBERS) -> str:
    return ", ".join(members[:most]) + (f" and {len(members) - most:,} more" if len(members) > most else "")
