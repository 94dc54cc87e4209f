"""The page on one disease: its shortlist, or the list of one method."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mirgraph.algorithms.evaluation.hindsight import EVERY
from mirgraph.algorithms.shortlist.replication import LARGEST_P, LEAST_CHANGE, NEW_GROUP
from mirgraph.reports.enrichment import dot_plot
from mirgraph.reports.forest import forest
from mirgraph.reports.network import network
from mirgraph.reports.page import records, write_page

FIRST, IN_NETWORK, WITH_PLOTS, DOTS = 5, 10, 50, 8
FDR = 0.05
FEWEST_HELD_OUT = 5
"""A disease that gained fewer miRNAs than this says little of a method."""


@dataclass
class Hindsight:
    """How the method that ranks by papers did on pairs that it had not seen. The tables are as in `HeldOut`."""

    protocol: str
    is_by_time: bool
    disease: pd.DataFrame
    overall: pd.DataFrame


@dataclass
class DiseasePage:
    id: str
    name: str
    material: str | None
    """None for one method's list."""
    candidates: pd.DataFrame
    """The shortlist's columns, or a run's; and by_papers, famous, all_papers and confirmed_by."""
    summary: str
    warnings: list[str]
    """What a reader must know before trusting the list."""
    notes: list[str]
    changes: pd.DataFrame
    """As `Shortlist.changes`."""
    hindsight: Hindsight | None
    known: int
    """The miRNAs known for the disease or a narrower one."""
    year: int | None
    """Where the loaded literature ends."""
    paths: pd.DataFrame
    """mirna, kind, via, path and pmids."""
    enrichment: pd.DataFrame | None
    sources: pd.DataFrame
    simulated: bool


def _count(value: float) -> str:
    """Equal scores share the last places, so a count can be a fraction."""
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}"


def track_record(test: Hindsight) -> list[str]:
    """The test in plain counts: for this disease, and then over all."""
    own, overall = (table[table["among"] == EVERY].to_dict("records") for table in (test.disease, test.overall))
    if not overall:
        return [test.protocol, "Treat this list as untested."]
    outcome = "later reported" if test.is_by_time else "among the hidden known ones"
    sentences = ["This disease had no miRNA to hold out, so treat its list as untested."]
    for row in own:
        sentences = [
            f"In a test on this disease, {_count(row['found'])} of the first {row['listed']} "
            f"{'was' if row['found'] == 1 else 'were'} {outcome}, against {_count(row['found_by_papers'])} for "
            "counting papers."
        ]
        if row["held_out"] < FEWEST_HELD_OUT:
            sentences.append(f"It had only {row['held_out']} to find, so that says little.")
    for row in (row for row in overall if row["diseases"] > 1):
        found, by_papers = (row[name] / row["diseases"] for name in ("found", "found_by_papers"))
        sentences.append(
            f"Over the {row['diseases']:,} diseases that could be tested, the average was {found:.1f}, "
            f"against {by_papers:.1f}."
        )
    return sentences


def _test_table(test: Hindsight) -> pd.DataFrame:
    headings = {
        "among": "Among",
        "held_out": "miRNAs to find",
        "listed": "Listed",
        "found": "Found",
        "found_by_papers": "Found by counting papers",
    }
    rows = pd.concat({"This disease": test.disease, "All diseases": test.overall}, names=["For"]).reset_index()
    return rows[["For", *headings]].round(1).rename(columns=headings)


def _candidate(row: dict[str, Any], page: DiseasePage) -> dict[str, Any]:
    changes = page.changes[page.changes["mirna"] == row["mirna"]]
    has_plot = len(changes) and row.get("log2_fold_change") is not None and row["rank"] <= WITH_PLOTS
    paths, related = page.paths[page.paths["mirna"] == row["mirna"]], changes[~changes["own"].astype(bool)]
    sign = {"up": 1, "down": -1}.get(row.get("direction") or "")
    return row | {
        "order": row.get("arm") or row["mirna"],
        "known_for": row["known_for"] or next(iter(paths["via"][paths["kind"] == "related disease"]), None),
        "in_related": len(related),
        "agree_in_related": int((related["changed"] == sign).sum()),
        "plot": forest(changes, row) if has_plot else None,
        "paths": records(paths),
    }


def _links(page: DiseasePage) -> pd.DataFrame:
    """Each candidate's strongest link of each kind."""
    changed = page.changes[page.changes["changed"] != 0].sort_values(["own", "p"], ascending=[False, True])
    measured = changed[["mirna"]].assign(kind="measured", via=changed["comparison"])
    return pd.concat([measured, page.paths[["mirna", "kind", "via"]]]).drop_duplicates(["mirna", "kind"])


def write_disease(page: DiseasePage, path: Path) -> Path:
    libraries = [] if page.enrichment is None else list(page.enrichment.groupby("library", sort=False))
    candidates, test = [_candidate(row, page) for row in records(page.candidates)], page.hindsight
    return write_page(
        "disease.html",
        path,
        title=f"miRNAs to test for {page.name}" + " (simulated data)" * page.simulated,
        page=page,
        candidates=candidates,
        first=candidates[:FIRST],
        has={name for name, column in page.candidates.items() if column.notna().any()},
        track_record=track_record(test) if test else [],
        test=_test_table(test) if test and len(test.overall) else None,
        network=network(page.name, page.candidates["mirna"].head(IN_NETWORK).tolist(), _links(page)),
        enriched={name: dot_plot(rows, DOTS) for name, rows in libraries if (rows["fdr"] <= FDR).any()},
        plain=[name for name, rows in libraries if not (rows["fdr"] <= FDR).any()],
        replication={"group": NEW_GROUP, "p": LARGEST_P, "fold": 2**LEAST_CHANGE},
    )
