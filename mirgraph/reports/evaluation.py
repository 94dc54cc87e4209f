"""The page of an evaluation."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mirgraph.algorithms.evaluation.metrics import precision_curve, recall_curve, roc_curve
from mirgraph.algorithms.evaluation.trial import ALL, BASELINE, LISTED, NEW, PARTS, Trial
from mirgraph.reports.page import label, write_page
from mirgraph.reports.palette import INK
from mirgraph.reports.verdicts import interval_table, metric_names, recall_note, verdicts

Curve = Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]
LONGEST_LIST = 100


def _curves(trial: Trial, curve: Curve, title: str, x: str, y: str) -> go.Figure:
    figure = go.Figure()
    for name, rows in trial.overall.groupby("method", sort=False):
        across, up = curve(rows)
        line = {"dash": "dash", "color": INK} if name == BASELINE else {}
        figure.add_scatter(x=across, y=up, mode="lines", name=label(name), line=line)
    figure.update_xaxes(title=x, rangemode="tozero").update_yaxes(title=y, range=[0, 1.01])
    return figure.update_layout(
        title=title, height=420, margin={"t": 45, "r": 15}, legend={"orientation": "h", "y": -0.2}, showlegend=True
    )


def _mean_precision(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    recall, precision = np.mean([precision_curve(fold) for _, fold in rows.groupby("fold")], axis=0)
    return recall, precision


def _with_gains(trial: Trial, stratum: str) -> dict[str, pd.DataFrame]:
    rows = trial.metrics[trial.metrics["stratum"] == stratum]
    tables = {
        "values": interval_table(rows, trial.k),
        "gains": interval_table(rows[rows["method"] != BASELINE], trial.k, gain=True),
    }
    return {name: table.drop(columns="stratum") for name, table in tables.items()}


def write_evaluation(
    trial: Trial, by_disease: pd.DataFrame, path: str | Path, *, protocol: str, settings: Mapping[str, Any]
) -> Path:
    """The verdict, the metrics with their intervals, the curves, and the figures by stratum and by disease."""
    names, rates = metric_names(trial.k), ("False positive rate", "True positive rate")
    plots = [
        _curves(
            trial,
            lambda rows: recall_curve(rows, LONGEST_LIST),
            "Held-out pairs found in a disease's list",
            "Length of the list",
            "Recall",
        ),
        _curves(trial, lambda rows: roc_curve(rows["local_auc"]), "ROC within each disease", *rates),
    ]
    if trial.overall["aupr"].notna().any():
        plots.append(_curves(trial, _mean_precision, "Precision and recall over all pairs", "Recall", "Precision"))
        plots.append(_curves(trial, lambda rows: roc_curve(rows["global_auc"]), "ROC over all pairs", *rates))

    diseases = by_disease.sort_values(["pairs", "disease"], ascending=[False, True], kind="stable")
    diseases = diseases[["disease", *diseases.columns.drop(["disease", "disease_id"])]]
    return write_page(
        "evaluation.html",
        path,
        title="Evaluation of " + ", ".join(settings["methods"]),
        protocol=protocol,
        verdicts=verdicts(trial),
        notes=trial.notes,
        recall_note=recall_note(trial.k),
        overall=_with_gains(trial, ALL),
        new=_with_gains(trial, NEW),
        listed=_with_gains(trial, LISTED),
        strata=interval_table(trial.metrics[trial.metrics["stratum"].isin(PARTS)], trial.k),
        plots=plots,
        beyond=trial.beyond_popularity.round(3).rename(columns={"ranked_by": "ranked by", "auc": "AUC"}),
        diseases=diseases.round(3).rename(columns=names),
        settings=settings,
    )
