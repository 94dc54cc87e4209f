"""The tables and figures that TRIPOD+AI and REMARK ask of a validation. `rows` are a panel's `visits` or `external`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mirgraph.algorithms.panel import summary, usefulness
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.sample_size import validation_size
from mirgraph.algorithms.panel.truth import FollowUp, Truth
from mirgraph.algorithms.stats import roc
from mirgraph.algorithms.survival.curves import median_follow_up
from mirgraph.algorithms.survival.follow_up import shown_unit, time_text
from mirgraph.reports.page import label, new_figure
from mirgraph.reports.palette import CASE, CONTROL, FAINT, SERIES
from mirgraph.reports.survival_figures import Group, survival_curves, time_title

COLOUR_OF = dict(zip(("dann", "mirna", "clinical", "linear", "sparse", "xgboost"), SERIES, strict=False))
"""The pale one goes to a model that is never the panel by default."""
GUIDE = {"mode": "lines", "line": {"color": FAINT, "dash": "dot"}}
BARS = 20
EVENT_SHARES = np.arange(1, 9) / 10
"""The AUC is drawn at the times by which these shares of the events had happened."""


def tables(panel: Panel, rows: pd.DataFrame) -> dict[str, Any]:
    found, truth = summary.performance(rows, panel.settings.prevalence), Truth.of(rows)
    for name in [name for name in found if f"{name}_low" in found]:
        ends = found[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        found[name] = ["" if np.isnan(each[0]) else "{:.3f} ({:.3f} to {:.3f})".format(*each) for each in ends]
    everyone = truth.observed(np.ones(len(rows), dtype=bool))
    shown = found.round({name: 3 for name in found if name != "rho_p"})
    return {
        "ranking": shown.filter(["model", "c_index", "auc", "rho", "rho_p", "sensitivity_at_90"]),
        "calls": shown[["model", "sensitivity", "specificity", "accuracy", "ppv", "npv"]],
        "risks": shown[["model", "calibration_slope", "observed_over_expected", "brier"]],
        "prevalence": found["prevalence"][0],
        "null_brier": usefulness.brier(truth, np.full(len(rows), everyone)),
    }


def study_size(panel: Panel) -> pd.DataFrame:
    return validation_size(Truth.of(panel.visits), panel.visits[panel.kept].to_numpy(), panel.settings.prevalence)


def follow_up_text(panel: Panel) -> str:
    own = FollowUp.of(panel.visits)
    median = median_follow_up(own.time, own.event) if own else np.nan
    return "" if np.isnan(median) else f"The median follow-up is {time_text(median, panel.outcome.column)}."


def _models(panel: Panel, rows: pd.DataFrame) -> Iterator[tuple[str, np.ndarray, dict[str, Any]]]:
    """Each model's title, its risks, and the style of its line."""
    for name in summary.scored_models(rows):
        line = {"color": COLOUR_OF[name], "width": 3 if name == panel.kept else 1.5}
        yield summary.title(panel, name), rows[name].to_numpy(), {"mode": "lines", "line": line}


def roc_curves(panel: Panel, rows: pd.DataFrame) -> go.Figure:
    figure, truth = new_figure("1 - specificity", "sensitivity", 460), Truth.of(rows)
    figure.add_scatter(x=[0, 1], y=[0, 1], showlegend=False, **GUIDE)
    for title, risk, style in _models(panel, rows):
        _, sensitivity, specificity = roc.curve(truth.case, risk, truth.weights)
        figure.add_scatter(x=1 - specificity, y=sensitivity, name=f"{title}: {truth.area(risk).auc:.3f}", **style)
    return figure.update_layout(legend={"orientation": "v", "x": 1, "xanchor": "right", "y": 0.02})


def _time_heading(panel: Panel, rows: pd.DataFrame) -> str:
    return (panel.settings.external_time if rows is panel.external else "") or panel.outcome.column


def risk_groups(panel: Panel, rows: pd.DataFrame) -> go.Figure:
    time, event, is_high = (rows[column].to_numpy() for column in ("outcome", "event", f"{panel.kept}_positive"))
    groups = [Group("high risk", is_high, CASE), Group("low risk", ~is_high, CONTROL)]
    return survival_curves(time, event, groups, _time_heading(panel, rows), panel.outcome.event)


def auc_over_time(panel: Panel, rows: pd.DataFrame) -> go.Figure:
    heading, truth = _time_heading(panel, rows), Truth.of(rows)
    figure, own = new_figure(time_title(heading), "AUC for an event by then"), truth.follow_up
    assert own is not None
    times = np.unique(np.quantile(own.time[own.event], EVENT_SHARES))
    times = times[times < own.time.max()]
    truths = [replace(truth, case=at.case, weights=at.weights) for at in (replace(own, horizon=t) for t in times)]
    for title, risk, style in _models(panel, rows):
        figure.add_scatter(
            x=times / shown_unit(heading)[0], y=[at.area(risk).auc for at in truths], name=title, **style
        )
    return figure.add_hline(0.5, line=GUIDE["line"], opacity=1)


def _bars(middle: pd.Series, table: pd.DataFrame) -> dict[str, Any]:
    return {"array": table["high"] - middle, "arrayminus": middle - table["low"], "thickness": 1, "width": 2}


def calibration(panel: Panel, rows: pd.DataFrame) -> go.Figure:
    groups = usefulness.calibration_curve(Truth.of(rows), rows[panel.kept].to_numpy())
    figure, top = new_figure("predicted risk", "observed risk"), groups.max(axis=None)
    figure.add_scatter(x=[0, top], y=[0, top], name="perfect calibration", **GUIDE)
    style = {"line_color": COLOUR_OF[panel.kept], "error_y": _bars(groups["observed"], groups), "mode": "lines+markers"}
    return figure.add_scatter(
        x=groups["predicted"], y=groups["observed"], name=summary.title(panel, panel.kept), **style
    )


def decision_curve(panel: Panel, rows: pd.DataFrame) -> go.Figure:
    figure, truth = new_figure("the risk from which one would act", "net benefit"), Truth.of(rows)
    thresholds, everyone = usefulness.THRESHOLDS, usefulness.net_benefit(truth, np.ones(len(rows)))
    figure.add_scatter(x=thresholds, y=everyone, name="everyone", mode="lines", line_color=FAINT)
    figure.add_scatter(x=thresholds, y=0 * everyone, name="nobody", **GUIDE)
    for title, risk, style in _models(panel, rows.filter([panel.kept, "clinical", "mirna"])):
        figure.add_scatter(x=thresholds, y=usefulness.net_benefit(truth, risk), name=title, **style)
    most = truth.observed(np.ones(len(rows), dtype=bool))
    return figure.update_yaxes(range=[-0.15 * most, 1.05 * most])


def choices(panel: Panel) -> go.Figure:
    columns = {"folds": panel.kept} | ({} if panel.kept == "sparse" else {"folds_sparse": "sparse"})
    shares = panel.screening.set_index("item").filter(list(columns))
    shares = shares.loc[shares.sum(axis=1).loc[lambda total: total > 0].nlargest(BARS).index[::-1]]
    figure = new_figure("share of the folds that chose it", "", max(130 + 18 * len(shares), 300))
    for column, share in shares.items():
        name = columns[str(column)]
        style = {"orientation": "h", "name": summary.title(panel, name), "marker_color": COLOUR_OF[name]}
        figure.add_bar(x=share, y=shares.index.map(label), showlegend=True, **style)
    return figure.update_yaxes(type="category", dtick=1, tickfont_size=10).update_xaxes(range=[0, 1])


def by_size(panel: Panel) -> go.Figure:
    sizes = panel.accuracy_by_size
    figure = new_figure("miRNAs in the regression", f"cross-validated {Truth.of(panel.visits).measure}")
    style = {"mode": "lines+markers", "line_color": COLOUR_OF["sparse"], "error_y": _bars(sizes["value"], sizes)}
    return figure.add_scatter(x=sizes["size"], y=sizes["value"], **style).update_xaxes(dtick=1)
