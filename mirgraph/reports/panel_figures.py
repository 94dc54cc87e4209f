"""The figures of the DANN paper, drawn for a fitted panel."""

from itertools import chain, cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.reports.page import label, new_figure
from mirgraph.reports.palette import CASE, CONTROL, FAINT, INK, SERIES

BARS = 45
DRAWN_PATIENTS = 1500


def _drawn(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(DRAWN_PATIENTS, random_state=0) if len(rows) > DRAWN_PATIENTS else rows


def _group_colours(rows: pd.DataFrame) -> dict[str, str]:
    """The mildest group has the controls' colour, and the worst the cases'."""
    *milder, worst = summary.group_order(rows)
    return dict(zip(milder, chain([CONTROL], cycle(SERIES[1:])), strict=False)) | {worst: CASE}


def correlations(panel: Panel) -> go.Figure:
    chosen = panel.screening["item"].isin(panel.features())
    rows = panel.screening.assign(chosen=chosen).sort_values(["chosen", "p"], ascending=[False, True])
    rows = rows.head(BARS).sort_values("rho")
    against = "an early event" if panel.outcome.event else label(panel.outcome.column)
    figure = new_figure(f"Spearman's rho with {against}", "", 130 + 14 * len(rows))
    figure.add_bar(
        x=rows["rho"],
        y=rows["item"].map(label),
        orientation="h",
        marker_color=np.where(rows["chosen"], INK, FAINT),
        hovertext=[f"p = {p:.2g}; {label(why)}" for p, why in zip(rows["p"], rows["decision"], strict=True)],
    )
    return figure.update_yaxes(type="category", dtick=1, tickfont_size=10)


def collinearity(panel: Panel) -> go.Figure:
    names = [label(name) for name in panel.collinearity.columns]
    figure = new_figure("", "", max(130 + 14 * len(names), 380))
    bar = {"title": "|rho|", "thickness": 12, "len": 0.6}
    z = panel.collinearity.abs().round(2).to_numpy()
    figure.add_heatmap(z=z, x=names, y=names, zmin=0, zmax=1, colorscale="Greys", colorbar=bar)
    axis = {"type": "category", "dtick": 1, "tickfont_size": 9}
    crowded = {"showticklabels": False, "ticks": "", "title": "the same items, in the same order"}
    return figure.update_xaxes(axis | crowded if len(names) > 25 else axis).update_yaxes(**axis, autorange="reversed")


def sizes(panel: Panel) -> go.Figure:
    figure = new_figure("items, strongest first", "fitted rho")
    for dash, (inputs, rows) in zip(("solid", "dot"), panel.sizes.groupby("inputs", sort=False), strict=False):
        for colour, (column, name) in zip(SERIES, (("ann1", "ANN I"), ("linear", "linear")), strict=False):
            line = {"color": colour, "dash": dash}
            figure.add_scatter(
                x=rows["size"], y=rows[column], name=f"{name}, {inputs}", line=line, mode="lines+markers"
            )
    return figure.update_xaxes(dtick=1)


def divisions(panel: Panel) -> go.Figure:
    choices = panel.choices
    best, chosen = choices.groupby("m")["rho"].max(), choices.loc[[choices["rho"].idxmax()]]
    figure = new_figure("m, the number of divisions", "rho of ANN II on left-out patients")
    hover = "division " + choices["division"].astype(str)
    figure.add_scatter(
        x=choices["m"], y=choices["rho"], mode="markers", name="one division", marker_color=FAINT, text=hover
    )
    figure.add_scatter(x=best.index, y=best, name="best for each m", line_color=SERIES[0])
    alone = {"color": SERIES[1], "dash": "dot"}
    figure.add_scatter(x=choices["m"], y=choices["rho_ann1"], mode="lines", name="ANN I alone", line=alone)
    star = {"symbol": "star", "size": 15, "color": INK}
    figure.add_scatter(x=chosen["m"], y=chosen["rho"], mode="markers", name="chosen", marker=star)
    return figure.update_xaxes(dtick=1)


def network(panel: Panel) -> go.Figure:
    worst = panel.visits.sort_values("severity").drop_duplicates("patient", keep="last").set_index("patient")["group"]
    nodes = _drawn(panel.network.patients)
    nodes = nodes.assign(group=nodes["patient"].map(worst))
    ends = panel.network.edges[["first", "second"]]
    ends = ends[ends.isin(list(nodes.index)).all(axis=1)].to_numpy()
    figure = new_figure("first principal component", "second principal component", 520)
    lines = {
        axis: np.column_stack([panel.network.patients[axis].to_numpy()[ends], np.full(len(ends), np.nan)]).ravel()
        for axis in "xy"
    }
    figure.add_scatter(**lines, mode="lines", line={"color": FAINT, "width": 0.5}, hoverinfo="skip", showlegend=False)
    for group, colour in _group_colours(panel.visits).items():
        rows = nodes[nodes["group"] == group]
        marker = {"color": colour, "size": np.where(rows["centre"], 17, 7), "line_width": 0, "opacity": 0.85}
        marker["symbol"] = np.where(rows["centre"], "star", "circle")
        text = "cluster " + rows["cluster"].astype(str)
        figure.add_scatter(x=rows["x"], y=rows["y"], mode="markers", name=label(group), marker=marker, text=text)
    return figure


def decision_graph(panel: Panel) -> go.Figure:
    nodes = panel.network.patients
    figure = new_figure("density", "distance to the nearest denser patient", 520)
    for rows, name, marker in (
        (_drawn(nodes[~nodes["centre"]]), "patient", {"color": FAINT}),
        (nodes[nodes["centre"]], "cluster centre", {"symbol": "star", "size": 15, "color": INK}),
    ):
        figure.add_scatter(x=rows["density"], y=rows["separation"], mode="markers", name=name, marker=marker)
    return figure


def _boxes(figure: go.Figure, rows: pd.DataFrame, values: pd.Series) -> go.Figure:
    drawn = _drawn(rows)
    for group, colour in _group_colours(rows).items():
        style = {"boxpoints": "all", "pointpos": 0, "jitter": 0.6, "boxmean": True, "fillcolor": "rgba(0,0,0,0)"}
        y = values[drawn.index[drawn["group"] == group]]
        figure.add_box(y=y, name=label(group), marker={"color": colour, "size": 4}, showlegend=False, **style)
    return figure.update_xaxes(type="category")


def groups(panel: Panel, rows: pd.DataFrame, name: str) -> go.Figure:
    figure = new_figure(label(panel.outcome.column), f"risk by {summary.title(panel, name)}")
    figure.add_hline(panel.model(name).cutoff, line={"color": INK, "dash": "dash", "width": 1}, opacity=1)
    return _boxes(figure, rows, rows[name])


def item_groups(panel: Panel, feature: str) -> go.Figure:
    return _boxes(new_figure("", label(feature), 280), panel.visits, panel.values[feature])


def against_outcome(panel: Panel) -> go.Figure:
    rows = _drawn(panel.visits)
    figure = new_figure(f"out-of-fold risk by {summary.title(panel, panel.kept)}", label(panel.outcome.column), 460)
    for group, colour in _group_colours(panel.visits).items():
        own = rows[rows["group"] == group]
        figure.add_scatter(x=own[panel.kept], y=own["outcome"], mode="markers", name=label(group), marker_color=colour)
    return figure
