"""The page of an evaluation on held-out studies."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go

from mirgraph.reports.page import label, write_page
from mirgraph.reports.palette import POOLED

if TYPE_CHECKING:
    from mirgraph.api.evaluation.studies import StudyEvaluation


def shares(rows: pd.DataFrame) -> go.Figure:
    margins = {"array": rows["high"] - rows["replicated"], "arrayminus": rows["replicated"] - rows["low"]}
    points = go.Scatter(
        x=rows["replicated"], y=rows["method"].map(label), error_x=margins, mode="markers", marker_color=POOLED
    )
    figure = go.Figure(points).update_yaxes(autorange="reversed", type="category")
    figure.update_xaxes(title="Share that replicated, with its 95% interval", range=[0, 1], tickformat=".0%")
    return figure.update_layout(height=110 + 30 * len(rows), margin={"t": 10})


def write_studies(found: "StudyEvaluation", path: str | Path) -> Path:
    strata = [(name, rows["studies"].max(), shares(rows)) for name, rows in found.metrics.groupby("stratum")]
    return write_page("evaluation_studies.html", path, title="Does the list replicate?", found=found, strata=strata)
