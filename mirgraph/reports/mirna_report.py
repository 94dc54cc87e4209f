"""The page on one miRNA, or on several."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mirgraph.algorithms.shortlist.expectation import Z
from mirgraph.reports.page import label, records, write_page
from mirgraph.reports.palette import DOWN, FAINT, INK, UP

MOST_SECTIONS = 30
"""Further miRNAs of a list are only in its table."""
TISSUES, NAMED = 14, 3
FDR = 0.05
ROW_HEIGHT, FRAME_HEIGHT = 30, 90
LABEL_LETTERS = 45


@dataclass
class MiRNAPage:
    """Each table has the column mirna."""

    mirnas: pd.DataFrame
    """bona_fide, by name, in the order asked for."""
    unmatched: dict[str, str]
    arms: pd.DataFrame
    relatives: pd.DataFrame
    loci: pd.DataFrame
    """Of all miRNAs, with the `run` that each is in."""
    levels: pd.DataFrame
    known: pd.DataFrame
    changes: pd.DataFrame
    candidates: pd.DataFrame
    no_candidates: str
    """Why there are none."""
    targets: pd.DataFrame
    notes: list[str]
    limit: int
    year: int | None
    sources: pd.DataFrame
    simulated: bool


def _rows_layout(figure: go.Figure, names: list[str], title: str) -> go.Figure:
    ticks = {"tickvals": list(range(len(names))), "ticktext": names}
    figure.update_yaxes(**ticks, range=[len(names) - 0.5, -0.5], ticks="", automargin=True, tickfont_size=11)
    figure.update_xaxes(title=title)
    return figure.update_layout(height=FRAME_HEIGHT + ROW_HEIGHT * len(names), margin={"t": 30, "b": 45, "r": 10})


def _by_tissue(levels: pd.DataFrame) -> pd.DataFrame:
    """Tissues x arms, the highest first. Where atlases share a tissue, it has their median."""
    table = levels.pivot_table("rpm", levels["tissue"].str.lower(), "arm", "median")
    tissues, arms = (table.max(axis=axis).sort_values(ascending=False, kind="stable").index for axis in (1, 0))
    return table.loc[tissues, arms]


def level_plot(table: pd.DataFrame) -> go.Figure:
    figure, shown = go.Figure(), table.head(TISSUES)
    for place, (arm, levels) in enumerate(shown.items()):
        colour = FAINT if place else INK
        figure.add_bar(x=levels, y=list(range(len(shown))), orientation="h", name=label(arm), marker_color=colour)
    figure.update_layout(showlegend=True, legend={"orientation": "h", "y": 1, "yanchor": "bottom"})
    return _rows_layout(figure, list(map(label, shown.index)), "Reads per million")


def change_plot(changes: pd.DataFrame) -> go.Figure:
    rows = changes.sort_values(["material", "log2_fold_change"], ascending=[True, False], ignore_index=True)
    figure, is_clear, rises = go.Figure(), rows["fdr"] <= FDR, rows["log2_fold_change"] > 0
    for name, colour, own in (
        ("up", UP, rows[is_clear & rises]),
        ("down", DOWN, rows[is_clear & ~rises]),
        ("may be chance", FAINT, rows[~is_clear]),
    ):
        margins = {"array": Z * own["se"], "color": colour, "width": 0}
        points = {"x": own["log2_fold_change"], "y": own.index, "text": own["comparison"].map(label)}
        figure.add_scatter(**points, error_x=margins, mode="markers", marker={"color": colour, "size": 8}, name=name)
    figure.update_xaxes(zeroline=True, rangemode="tozero")
    figure.update_layout(showlegend=True, legend={"orientation": "h", "y": 1, "yanchor": "bottom"})
    detail = rows["comparison"] + (", " + rows["feature"] if rows["feature"].nunique() > 1 else "")
    names = [
        f"{label(textwrap.shorten(disease, LABEL_LETTERS))}, {material}<br><sup>{label(study[-LABEL_LETTERS:])}</sup>"
        for disease, material, study in zip(rows["disease"], rows["material"], detail, strict=True)
    ]
    return _rows_layout(figure, names, "log2 fold change, with its 95% interval")


def _facts(page: MiRNAPage, mirna: str, tables: dict[str, dict[str, pd.DataFrame]]) -> dict[str, Any]:
    """What both the list's table and the miRNA's section say."""
    own = {name: groups.get(mirna, getattr(page, name)[:0]) for name, groups in tables.items()}
    standing, loci = page.mirnas["bona_fide"][mirna], page.loci[page.loci["mirna"] == mirna]
    tissues = _by_tissue(own["levels"]) if own["levels"]["rpm"].gt(0).any() else pd.DataFrame()
    clear = own["changes"][own["changes"]["fdr"] <= FDR]
    supports = own["targets"].drop_duplicates(["gene", "support"])["support"]
    return own | {
        "name": mirna,
        "bona_fide": None if pd.isna(standing) else bool(standing),
        "loci": records(loci),
        "cluster": sorted(set(page.loci["mirna"][page.loci["run"].isin(loci["run"])]) - {mirna}),
        "tissues": tissues,
        "highest": tissues.index[:NAMED].tolist(),
        "papers": own["known"]["pmids"].list.flatten().nunique(),
        "comparisons": own["changes"]["comparison"].nunique(),
        "up": clear["comparison"][clear["log2_fold_change"] > 0].nunique(),
        "down": clear["comparison"][clear["log2_fold_change"] < 0].nunique(),
        "strong": int((supports == "strong").sum()),
        "weak": int(supports.isin(["weak", "unstated"]).sum()),
        "predicted": int((supports == "predicted").sum()),
    }


def _section(facts: dict[str, Any], limit: int) -> dict[str, Any]:
    targets = facts["targets"]
    tested = targets[targets["support"] != "predicted"]
    untested = targets[~targets["gene"].isin(tested["gene"])]
    return facts | {
        "level_plot": level_plot(facts["tissues"]) if len(facts["tissues"]) else None,
        "change_plot": change_plot(facts["changes"].head(limit)) if facts["comparisons"] else None,
        "tested": records(
            tested.sort_values(["support", "papers"], ascending=[True, False], kind="stable").head(limit)
        ),
        "untested": records(untested.sort_values("score").head(limit)),
    }


def write_mirnas(page: MiRNAPage, path: Path) -> Path:
    names = ("arms", "relatives", "levels", "known", "changes", "candidates", "targets")
    tables = {name: dict(list(getattr(page, name).groupby("mirna"))) for name in names}
    facts = [_facts(page, mirna, tables) for mirna in page.mirnas.index]
    title = facts[0]["name"] if len(facts) == 1 else f"{len(facts):,} miRNAs"
    return write_page(
        "mirna.html",
        path,
        title=title + " (simulated data)" * page.simulated,
        page=page,
        overview=facts,
        sections=[_section(each, page.limit) for each in facts[:MOST_SECTIONS]],
    )
