"""The page on the miRNAs of a study and its patients' survival."""

from pathlib import Path
from typing import Any

import numpy as np

from mirgraph.algorithms.survival.curves import log_rank_p, median_follow_up
from mirgraph.algorithms.survival.follow_up import time_text
from mirgraph.algorithms.survival.prognosis import CHANGING, FDR, Prognosis
from mirgraph.reports.page import write_page
from mirgraph.reports.palette import DOWN, UP
from mirgraph.reports.survival_figures import Group, forest, survival_curves

CURVES, IN_FOREST = 6, 20
HEADINGS = {"mirna": "miRNA", "hazard_ratio": "hazard ratio", "low": "95% from", "high": "to", "fdr": "FDR"}
HEADINGS |= {"ph_p": "p of proportional hazards"}


def _split(prognosis: Prognosis, feature: str) -> dict[str, Any]:
    """Always at the median. The best of many cut-offs would part the curves even for a miRNA that means nothing."""
    levels = prognosis.levels[feature].dropna()
    time, event = (prognosis.follow_up.loc[levels.index, each].to_numpy() for each in ("time", "event"))
    is_high = (levels > levels.median() if levels.max() > levels.median() else levels == levels.max()).to_numpy()
    groups = [Group("high", is_high, UP), Group("low", ~is_high, DOWN)]
    return {
        "row": prognosis.table.set_index("feature").loc[feature],
        "figure": survival_curves(time, event, groups, prognosis.time, prognosis.event),
        "log_rank": log_rank_p(time, event, is_high),
    }


def write_survival_report(prognosis: Prognosis, path: str | Path) -> Path:
    """One self-contained page. Its curves show when each patient had the event, so only its owner can read it."""
    table, rows = prognosis.table, prognosis.follow_up
    drawn = list(dict.fromkeys([*prognosis.curves, *table["feature"]]))[: max(CURVES, len(prognosis.curves))]
    followed = median_follow_up(rows["time"].to_numpy(), rows["event"].to_numpy())
    return write_page(
        "survival.html",
        path,
        title=f"Survival in {prognosis.context}" + f": {prognosis.disease}" * bool(prognosis.disease),
        private=True,
        prognosis=prognosis,
        followed="" if np.isnan(followed) else time_text(followed, prognosis.time),
        forest=forest(table[(table.index < IN_FOREST) | table["feature"].isin(drawn)]),
        splits=[_split(prognosis, feature) for feature in drawn],
        results=table.rename(columns=HEADINGS),
        fdr=FDR,
        changing=CHANGING,
    )
