"""The page of a comparison: volcano plot, principal components, heatmap and table."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from mirgraph.algorithms.stats.components import leading_components
from mirgraph.reports.page import label, write_page
from mirgraph.reports.palette import CASE, CONTROL, DOWN, FAINT, UP

if TYPE_CHECKING:
    from mirgraph.api.comparison.comparing import Comparison

NAMED_POINTS, HEATMAP_ROWS, TABLE_ROWS, NAMED_SAMPLES = 8, 30, 2_000, 60
SATURATED = 2.5
"""Standard deviations at which the heatmap's colours end."""
LABEL_ROOM = (0.2, 0.05)
"""The width and height that a name needs, as shares of the plot."""
HALF_WIDTH = dict(height=420, margin=dict(t=30, r=10, l=60), legend=dict(orientation="h", y=1.1))
HEADINGS = {
    "feature": "Feature",
    "gene": "Gene",
    "log2_fold_change": "log2 fold change",
    "se": "SE",
    "p": "p",
    "fdr": "FDR",
    "level": "Level (log2)",
    "status": "In papers",
    "agrees": "Direction agrees",
    "known_for": "Known for",
    "red_cell": "In red cells",
}


def volcano(table: pd.DataFrame, fdr: float) -> go.Figure:
    x, y = table["log2_fold_change"], -np.log10(table["p"].clip(np.finfo(float).tiny))
    figure, is_hit = go.Figure(), table["fdr"] < fdr
    for name, colour, chosen in (
        ("not significant", FAINT, ~is_hit),
        ("up", UP, is_hit & (x > 0)),
        ("down", DOWN, is_hit & (x < 0)),
    ):
        marker, names = {"color": colour, "size": 6}, table["feature"][chosen].map(label)
        figure.add_scatter(x=x[chosen], y=y[chosen], text=names, mode="markers", marker=marker, name=name)
    places, named = np.column_stack([x / (np.ptp(x) or 1), y / (y.max() or 1)]), list[int]()
    for row in np.flatnonzero(is_hit)[: 3 * NAMED_POINTS]:
        if len(named) < NAMED_POINTS and not (abs(places[named] - places[row]) < LABEL_ROOM).all(axis=1).any():
            named.append(row)
            text = label(table["feature"][row].removeprefix("hsa-"))
            figure.add_annotation(x=x[row], y=y[row], text=text, showarrow=False, yshift=10, font_size=11)
    return figure.update_layout(
        xaxis_title="log2 fold change, cases against controls", yaxis_title="-log10 p", **HALF_WIDTH
    )


def components(levels: pd.DataFrame, samples: pd.DataFrame) -> go.Figure:
    centred = (levels - levels.mean()).fillna(0).to_numpy()
    places, squares = leading_components(centred, 2)
    figure, shares = go.Figure(), squares / ((centred**2).sum() or 1)
    points = samples.assign(**dict(zip("xy", (places * np.sqrt(squares)).T, strict=True)))
    for (is_case, group), own in points.groupby(["case", "group"]):
        text = [label("; ".join([name, *flags])) for name, flags in own["flags"].items()]
        symbols = ["x" if flags else "circle" for flags in own["flags"]]
        marker = {"color": CASE if is_case else CONTROL, "symbol": symbols, "size": 8, "opacity": 0.8}
        figure.add_scatter(x=own["x"], y=own["y"], text=text, mode="markers", marker=marker, name=label(group))
    titles = [f"Component {n} ({share:.0%} of the variance)" for n, share in enumerate(shares, 1)]
    return figure.update_layout(xaxis_title=titles[0], yaxis_title=titles[1], **HALF_WIDTH)


def heatmap(levels: pd.DataFrame, samples: pd.DataFrame, table: pd.DataFrame) -> go.Figure:
    features = table.head(HEATMAP_ROWS).sort_values("log2_fold_change")["feature"]
    scores = ((levels[features] - levels[features].mean()) / levels[features].std()).round(2)
    groups = [(group, own.index) for (_, group), own in samples.groupby(["case", "group"])]
    figure = make_subplots(
        cols=2,
        shared_yaxes=True,
        horizontal_spacing=0.01,
        column_widths=[max(len(own), len(samples) / 5) for _, own in groups],
        subplot_titles=[label(group) for group, _ in groups],
    )
    for column, (_, own) in enumerate(groups, 1):
        x, y = list(map(label, own)), list(map(label, features))
        figure.add_heatmap(z=scores.loc[own].T.to_numpy(), x=x, y=y, coloraxis="coloraxis", row=1, col=column)
    colours = dict(colorscale=[DOWN, "white", UP], cmin=-SATURATED, cmax=SATURATED, colorbar_title="SD")
    figure.update_xaxes(type="category", showticklabels=len(samples) <= NAMED_SAMPLES, ticks="", tickfont_size=9)
    figure.update_yaxes(type="category", dtick=1, ticks="", tickfont_size=10)
    return figure.update_layout(
        coloraxis=colours, plot_bgcolor=FAINT, height=130 + 15 * len(features), margin={"t": 30, "b": 40}
    )


def write_comparison(found: "Comparison", path: str | Path, fdr: float) -> Path:
    samples = found.samples.set_index("sample")
    compared = samples.loc[found.levels.index]
    table = found.rounded(TABLE_ROWS)
    return write_page(
        "comparison.html",
        path,
        title=found.name,
        private=True,
        found=found,
        volcano=volcano(found.table, fdr),
        components=components(found.levels, compared),
        heatmap=heatmap(found.levels, compared, found.table),
        table=table.filter(list(HEADINGS)).rename(columns=HEADINGS),
        flagged=found.samples[found.samples["flags"].map(bool)].drop(columns="case").round(2),
    )
