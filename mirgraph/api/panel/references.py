"""Which miRNAs are steady enough to normalise qPCR by."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mirgraph.algorithms.measurements import Study
from mirgraph.algorithms.panel.stability import FEWEST_CANDIDATES, genorm, normfinder
from mirgraph.api.common.arguments import several
from mirgraph.api.common.names import Names
from mirgraph.api.etl.measurements import samples_input
from mirgraph.api.survival.patients import known
from mirgraph.errors import InputError
from mirgraph.etl import selection
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
SMALL_RNA = re.compile(r"(?<![a-z])(u6|rnu.?\d|snord|sno.?\d)", re.I)
MOST_CANDIDATES = 50
NEARLY_ALL = 0.95
FEWEST_SAMPLES = 3


def _with_reference(study: Study, details: Mapping[str, Any]) -> Study:
    """A cohort of 2^-ddCt as delta Ct, in which its one reference is 0, and so a candidate like any other."""
    assay, calibration, references = study.mirnas, details.get("calibration"), details.get("references", [])
    if assay is None or not calibration:
        return study
    cycles = pd.Series(calibration) - np.log2(assay.values[list(calibration)])
    cycles = cycles.assign(**dict.fromkeys(references if len(references) == 1 else (), 0.0))
    return replace(study, mirnas=replace(assay, values=cycles, scale="ct"))


def _usual_candidates(logs: pd.DataFrame, mirnas: pd.Series) -> pd.DataFrame:
    """One feature a miRNA: its loci and arms rise and fall together, which geNorm would take for stability."""
    found = logs.notna().mean()
    is_usable = found >= (1 if (found == 1).sum() >= MOST_CANDIDATES / 2 else NEARLY_ALL)
    ranked = logs.loc[:, is_usable].median().sort_values(ascending=False, kind="stable").index.to_series()
    return logs[ranked[~ranked.map(mirnas).fillna(ranked).duplicated()].head(MOST_CANDIDATES).tolist()]


def _logs(study: Study, named: Sequence[str]) -> pd.DataFrame:
    """In log2, where higher means more. A cohort keeps small RNAs such as U6 among its other items."""
    assay = study.mirnas
    assert assay is not None
    values = assay.values
    items = study.samples.loc[values.index].drop(columns="patient")
    if named:
        everything = values.join(items[items.columns.difference(values.columns)])
        columns = [selection.characteristic(everything, name) for name in dict.fromkeys(named)]
    else:
        columns = [*(values[each] for each in values), *(items[each] for each in items if SMALL_RNA.search(each))]
    values = pd.DataFrame({each.name: pd.to_numeric(each, "coerce") for each in columns})
    if assay.scale == "linear":
        return np.log2(values.where(values > 0))
    return -values if assay.scale == "ct" else values * np.log2(assay.base)


@reads
def rank_references(
    graph: Graph,
    *,
    study: str | None = None,
    cohort: str | None = None,
    by: str | None = None,
    candidates: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Candidate reference miRNAs, the steadiest first, by their mean rank under geNorm and NormFinder.

    `by` names the groups that are to be compared, between which a reference must not differ. The candidates are by
    default the most abundant miRNAs that nearly every sample has.
    """
    measured, dataset = samples_input(Names(graph), study, cohort)
    measured = _with_reference(measured, dataset.details)
    measured = selection.subset(measured, selection.where(measured.samples, several(where)))
    logs = _logs(measured, several(candidates))
    assert measured.mirnas is not None
    if not candidates:
        logs = _usual_candidates(logs, measured.mirnas.ids)
    if logs.shape[1] < FEWEST_CANDIDATES:
        raise InputError(
            f"Stability is judged among {FEWEST_CANDIDATES} or more candidates that nearly every sample has, and there "
            f"are {logs.shape[1]}. Name them with --candidate."
        )
    groups = pd.Series("all", logs.index) if by is None else known(selection.characteristic(measured.samples, by))
    groups = groups[logs.index].astype("str").str.casefold()[logs.notna().all(axis=1)].dropna()
    if lacking := len(logs) - len(groups):
        log.info("Left out for lacking a candidate or a group: %s of %s samples.", f"{lacking:,}", f"{len(logs):,}")
    if groups.empty or groups.value_counts().min() < FEWEST_SAMPLES:
        raise InputError(
            f"Each group needs {FEWEST_SAMPLES} samples that have all the candidates. "
            f"There are: {selection.levels_text(groups) or 'none'}."
        )
    x = logs.loc[groups.index].to_numpy()
    table = genorm(x).add_prefix("genorm_")
    table["normfinder"] = normfinder(x, groups.to_numpy() if groups.nunique() > 1 else None)
    table["normfinder_rank"] = table["normfinder"].rank(method="min").astype(int)
    table.insert(0, "feature", logs.columns)
    table.insert(1, "mirna", table["feature"].map(measured.mirnas.ids))
    order = np.lexsort((table["normfinder"], table["genorm_rank"] + table["normfinder_rank"]))
    return table.iloc[order].reset_index(drop=True)
