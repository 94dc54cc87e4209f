"""The forest plot of one miRNA: its change in each comparison, and the change to expect."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mirgraph.algorithms.shortlist.expectation import Z
from mirgraph.reports.page import label
from mirgraph.reports.palette import DOWN, FAINT, POOLED, UP

MOST_OWN, MOST_RELATED = 12, 5
ROW_HEIGHT, FRAME_HEIGHT = 22, 70


def forest(changes: pd.DataFrame, expected: Mapping[str, Any]) -> go.Figure:
    """`changes` are one miRNA's rows of `Shortlist.changes`, and `expected` is its row of the table.

    The disease's most precise comparisons are coloured by direction, and the nearest related diseases are grey.
    """
    own, related = changes[changes["own"]].nsmallest(MOST_OWN, "se"), changes[~changes["own"]].head(MOST_RELATED)
    rows = [
        (each.comparison, each.log2_fold_change, Z * each.se, UP if each.log2_fold_change > 0 else DOWN, "square")
        for each in own.itertuples()
    ]
    rows += [
        (f"related: {each.comparison}", each.log2_fold_change, Z * each.se, FAINT, "circle")
        for each in related.itertuples()
    ]
    rows += [
        ("Expected", expected["log2_fold_change"], expected["high"] - expected["log2_fold_change"], POOLED, "diamond")
    ]
    figure = go.Figure()
    for place, (name, change, margin, colour, symbol) in enumerate(rows):
        figure.add_scatter(
            x=[change],
            y=[place],
            error_x={"array": [margin], "color": colour, "width": 0},
            marker={"color": colour, "symbol": symbol, "size": 12 if symbol == "diamond" else 8},
            hovertemplate="%{text}: %{x:.2f}<extra></extra>",
            text=[label(name)],
        )
    ticks = {"tickvals": list(range(len(rows))), "ticktext": [label(row[0]) for row in rows]}
    figure.update_yaxes(**ticks, range=[len(rows) - 0.5, -0.5], ticks="", showline=False, automargin=True)
    figure.update_xaxes(title="log2 fold change, with its 95% interval", zeroline=True, rangemode="tozero")
    margin = {"t": 10, "b": 45, "r": 10}
    return figure.update_layout(showlegend=False, height=FRAME_HEIGHT + ROW_HEIGHT * len(rows), margin=margin)
