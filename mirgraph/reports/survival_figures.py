"""Kaplan-Meier curves with their numbers at risk, and the forest plot of hazard ratios."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from mirgraph.algorithms.survival.curves import kaplan_meier, survival_band
from mirgraph.algorithms.survival.follow_up import shown_unit
from mirgraph.algorithms.survival.headings import event_name
from mirgraph.algorithms.survival.prognosis import FDR
from mirgraph.reports.page import label, new_figure
from mirgraph.reports.palette import DOWN, FAINT, INK, UP

BAND_OPACITY = 0.13
MOST_TICKS = 7
ROUND_STEPS = (1, 2, 5, 10)
MONTH_STEPS = (1, 2, 3, 6, 12, 24, 36, 60, 120)
RATIO_TICKS = (0.01, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 100)
NEAR_TICKS = (0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2)


class Group(NamedTuple):
    name: str
    rows: np.ndarray
    colour: str


def time_title(heading: str) -> str:
    unit = shown_unit(heading)[1]
    return f"{unit}s" if unit else label(heading)


def _ticks(longest: float, unit: str) -> np.ndarray:
    least = max(longest, 1e-9) / MOST_TICKS
    steps = [*MONTH_STEPS * (unit == "month"), *np.array(ROUND_STEPS) * 10 ** np.floor(np.log10(least))]
    step = next(each for each in steps if each >= least)
    return np.arange(longest // step + 1) * step


def _add_curve(figure: go.Figure, time: np.ndarray, event: np.ndarray, name: str, colour: str) -> None:
    curve, steps = kaplan_meier(time, event), np.unique([0, *time[event], time.max()])
    alive, plain = curve.evaluate(steps), {"mode": "lines", "line_shape": "hv", "legendgroup": name}
    quiet, shade = {"showlegend": False, "hoverinfo": "skip"}, f"rgba{(*hex_to_rgb(colour), BAND_OPACITY)}"
    for fill, side in zip((None, "tonexty"), survival_band(time, event, steps), strict=True):
        y = np.where(np.isnan(side), alive, side)
        figure.add_scatter(x=steps, y=y, line_width=0, fill=fill, fillcolor=shade, **plain, **quiet)
    figure.add_scatter(x=steps, y=alive, name=name, line_color=colour, **plain)
    lost, mark = np.unique(time[~event]), {"symbol": "line-ns-open", "size": 5, "color": colour}
    figure.add_scatter(x=lost, y=curve.evaluate(lost), mode="markers", marker=mark, legendgroup=name, **quiet)


def survival_curves(
    time: np.ndarray, event: np.ndarray, groups: Sequence[Group], time_heading: str, event_heading: str
) -> go.Figure:
    """Two groups, with 95% bands and their numbers at risk."""
    divisor, unit = shown_unit(time_heading)
    time, figure = time / divisor, new_figure(time_title(time_heading), "", 440)
    ticks = _ticks(time.max(), unit)
    for name, rows, colour in groups:
        if rows.any():
            _add_curve(figure, time[rows], event[rows], f"{name}: {event[rows].sum():,} events", colour)
            at_risk = [str((time[rows] >= tick).sum()) for tick in ticks]
            style = {"mode": "text", "textfont_color": colour, "showlegend": False, "hoverinfo": "skip"}
            figure.add_scatter(x=ticks, y=[name] * len(ticks), text=at_risk, yaxis="y2", cliponaxis=False, **style)
    share = {"title": f"share free of {label(event_name(event_heading))}", "range": [0, 1.02], "domain": [0.33, 1]}
    table = {"domain": [0, 0.12], "type": "category", "range": [1.5, -0.5], "showline": False, "ticks": ""}
    figure.add_annotation(
        text="number at risk", x=0, y=0.12, xref="paper", yref="paper", yanchor="bottom", showarrow=False
    )
    figure.update_xaxes(tickvals=ticks, range=np.array([-0.04, 1.03]) * time.max(), title_standoff=4)
    return figure.update_layout(yaxis=share, yaxis2=table, margin={"b": 10, "l": 75})


def forest(table: pd.DataFrame) -> go.Figure:
    """Rows of `Prognosis.table`, from the top down."""
    figure = new_figure("hazard ratio per standard deviation", "", 110 + 22 * len(table))
    names = table["feature"].map(label)
    colours = np.where(table["fdr"] < FDR, np.where(table["hazard_ratio"] > 1, UP, DOWN), FAINT)
    for colour, rows in table.assign(name=names).groupby(colours):
        bars = {
            "array": rows["high"] - rows["hazard_ratio"],
            "arrayminus": rows["hazard_ratio"] - rows["low"],
            "width": 0,
        }
        marker = {"color": colour, "symbol": "square", "size": 8}
        figure.add_scatter(x=rows["hazard_ratio"], y=rows["name"], mode="markers", marker=marker, error_x=bars, name="")
    for name, row in zip(names, table.itertuples(), strict=True):
        text = f"{row.hazard_ratio:.2f} ({row.low:.2f} to {row.high:.2f}), FDR {row.fdr:.2g}"
        figure.add_annotation(text=text, x=1, xref="paper", xanchor="left", y=name, showarrow=False)
    figure.add_vline(1, line={"color": INK, "dash": "dash", "width": 1}, opacity=1)
    figure.update_yaxes(type="category", categoryarray=list(names[::-1]), range=[-0.7, len(names) - 0.3], dtick=1)
    ticks = NEAR_TICKS if NEAR_TICKS[0] < table["low"].min() and table["high"].max() < NEAR_TICKS[-1] else RATIO_TICKS
    return figure.update_xaxes(type="log", tickvals=ticks).update_layout(showlegend=False, margin={"r": 240})
