"""The pages of miRbiom: a predicted profile to explore, and predicted against measured."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mirgraph.algorithms.expression.model import ExpressionModel
from mirgraph.algorithms.expression.pathways import PEERS
from mirgraph.reports.page import label, write_page
from mirgraph.reports.palette import MEASURED, PREDICTED

SHOWN_PREDICTORS = 5
PLOTTED_SAMPLES = 50
HEADINGS = {
    "rmse": "RMSE",
    "rmape": "RMAPE, %",
    "accuracy": "accuracy, %",
    "mirnas": "miRNAs",
    "rmse_log2": "RMSE of log2(1 + x)",
    "r_log2": "r of log2(1 + x)",
    "baseline_rmse_log2": "baseline's RMSE",
    "baseline_r_log2": "baseline's r",
    "split": "held out",
    "in_training": "trained on",
}


@dataclass
class Exploration:
    """What the graph knows of a model's miRNAs."""

    targets: dict[str, int]
    """How many each has."""
    enriched: dict[str, pd.DataFrame]
    pathways: pd.DataFrame
    """name and library, by id."""
    maps: dict[str, dict[str, Any]]
    symbols: pd.Series
    small_rnas: dict[str, list[str]]
    """The maps' genes that RNA-seq cannot measure, each with the model's miRNAs that come from it, if any."""
    keys: dict[str, list[str]]
    """Of all the names that each miRNA goes by, as in the graph's index of names."""
    replaced: list[tuple[str, str]]
    """What to replace in a typed name to get its key."""


def _short(values: Any) -> list[float | None]:
    """Four significant digits keep the page small. JSON has no NaN."""
    return [float(f"{value:.4g}") if math.isfinite(value) else None for value in np.asarray(values, float).tolist()]


def _map_levels(genes: pd.Series, profile: pd.DataFrame, small_rnas: dict[str, list[str]]) -> pd.Series:
    """One sample's genes as measured, but a miRNA's gene at its predicted level, and other small RNAs at none."""
    predicted = profile.set_index("mirna")["predicted"]
    small = pd.Series({key: predicted[names].sum(min_count=1) for key, names in small_rnas.items()}, dtype=float)
    return pd.concat([genes.drop(small.index, errors="ignore"), small])


def write_expression_report(
    model: ExpressionModel, table: pd.DataFrame, levels: pd.DataFrame, known: Exploration, path: str | Path
) -> Path:
    """One page for the samples of `levels`, which holds their genes as they were given."""
    genes: dict[str, int] = {}
    symbols = known.symbols.to_dict()

    def places(ids: list[str]) -> list[int]:
        return [genes.setdefault(key, len(genes)) for key in ids]

    def describe(mirna: str, predictors: pd.DataFrame) -> dict[str, Any]:
        best = predictors.nlargest(SHOWN_PREDICTORS, "importance")
        found = known.enriched.get(mirna)
        return {
            "name": mirna,
            "keys": known.keys.get(mirna, []),
            "predictors": ", ".join(symbols.get(gene, gene) for gene in best["gene"]),
            "targets": known.targets.get(mirna, 0),
            "enriched": [
                [term, size, overlap, *_short(figures), places(members)]
                for term, size, overlap, *figures, members in ([] if found is None else found.itertuples(index=False))
            ],
        }

    mirnas = [describe(str(mirna), rows) for mirna, rows in model.predictors.groupby("mirna", sort=False)]
    pathways = {}
    for term in sorted({row[0] for mirna in mirnas for row in mirna["enriched"]}):
        layout = known.maps.get(term)
        drawn = layout and layout | {"boxes": [box | {"genes": places(box["genes"])} for box in layout["boxes"]]}
        pathways[term] = known.pathways.loc[term].to_dict() | {"map": drawn}
    samples = [
        {
            "name": sample,
            "familiar": bool(rows["familiar"].iloc[0]),
            "trained": bool(rows["in_training"].fillna(False).iloc[0]),
            "tissue": rows["nearest_tissue"].iloc[0],
            **{column: _short(rows[column]) for column in ("predicted", "low", "high", "r", "rmse")},
            "genes": _short(_map_levels(levels.loc[sample], rows, known.small_rnas).reindex(list(genes))),
            "medianMirna": _short([rows["predicted"].where(rows["predicted"] > 0).median()])[0],
            "median": float(levels.loc[sample].where(lambda row: row > 0).median()),
        }
        for sample, rows in table[table["sample"].isin(levels.index)].groupby("sample", sort=False)
    ]
    data = {"unit": model.unit, "mirnas": mirnas, "samples": samples, "pathways": pathways, "peers": PEERS}
    data["smallRnas"] = [place for key, place in genes.items() if key in known.small_rnas]
    data["replaced"] = known.replaced
    data["validatedByTissue"] = model.validated_by_tissue
    return write_page(
        "expression.html",
        path,
        title="Predicted miRNA profile",
        private=True,
        model=model,
        validation=model.summary().rename(columns=HEADINGS),
        data=data | {"genes": [symbols.get(key, key) for key in genes]},
    )


def write_benchmark_report(metrics: pd.DataFrame, pairs: pd.DataFrame, floor: float, path: str | Path) -> Path:
    """The metrics of every sample, and the line plot of the first ones."""
    figure, samples = go.Figure(), metrics["sample"].head(PLOTTED_SAMPLES)
    for place, sample in enumerate(samples):
        rows = pairs[pairs["sample"] == sample].sort_values("measured", ascending=False)
        for name, colour, width in (("measured", MEASURED, 2.5), ("predicted", PREDICTED, 1.2)):
            x, y = rows["mirna"].map(label), np.log2(1 + rows[name])
            figure.add_scatter(
                x=x, y=y, name=name, mode="lines", line={"color": colour, "width": width}, visible=place == 0
            )
    buttons = [
        {"label": label(sample), "method": "restyle", "args": [{"visible": list(np.repeat(samples == sample, 2))}]}
        for sample in samples
    ]
    figure.update_layout(
        height=560,
        hovermode="x unified",
        xaxis={"title": "miRNAs, by measured level", "type": "category", "categoryorder": "trace"},
        yaxis_title="log2(1 + level)",
        updatemenus=[{"buttons": buttons, "x": 0, "xanchor": "left", "y": 1.15}] * (len(samples) > 1),
    )
    return write_page(
        "expression_benchmark.html",
        path,
        title="Predicted against measured miRNA levels",
        private=True,
        metrics=metrics.rename(columns=HEADINGS),
        lines=figure,
        plotted=len(samples),
        trained=int(metrics["in_training"].sum()) if "in_training" in metrics else 0,
        floor=floor,
    )
