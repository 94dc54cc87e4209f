"""The comparisons of one material, as matrices of comparisons x miRNAs."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from mirgraph.algorithms.comparison.levels import PROFILE

UNSELECTED_P = 0.5
"""A table with no larger p lists only its hits."""
USUAL_SHIFT = 0.2
"""Up to this, in log2, a shift of all miRNAs may be real. What lies beyond is put down to normalisation."""
SHARED_CONTROLS = 0.5
"""The correlation of two comparisons of equal groups with the same controls."""
USUAL_GROUP = 20
"""Taken for a result table that came without its groups' sizes."""
TOO_FEW_READS = -3.0
"""In log2 reads per million: the level of a miRNA that a sequencing study left out."""
TOP_LEVEL, LEVEL_DECAY = 17.0, 1.0
"""In TCGA's tissues, the miRNA of rank r has about TOP_LEVEL - LEVEL_DECAY * sqrt(r) log2 reads per million."""


def main_features(changes: pd.DataFrame) -> pd.DataFrame:
    """For each comparison and miRNA, the row of its most abundant arm or hairpin, or else of the most precise.

    The choice must not depend on the change, or the luckier arm would win.
    """
    pairs = changes.groupby(["comparison", "mirna"], sort=False).ngroup().to_numpy()
    levels = pd.Series(changes["level"].to_numpy(float)).fillna(-np.inf)
    is_main = (levels == levels.groupby(pairs).transform("max")).to_numpy(copy=True)
    # There can be millions of rows, so only the few that tie are sorted.
    tied = np.flatnonzero(is_main & (np.bincount(pairs, is_main)[pairs] > 1))
    ordered = changes.iloc[tied].set_axis(tied).sort_values(["se", "feature"])
    is_main[ordered.index[ordered.duplicated(["comparison", "mirna"])]] = False
    return changes[is_main]


def as_correlation(covariance: np.ndarray) -> np.ndarray:
    return np.asarray(covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal())))


def distinct_patients(comparisons: pd.DataFrame) -> np.ndarray:
    """Each comparison's patients, less those of an earlier one. 0 if a result table came without its sizes."""
    samples = comparisons["samples"].astype(object).explode()
    is_new = ~samples.duplicated() | samples.isna()
    return np.asarray(comparisons["patients"].astype(float).fillna(0) * is_new.groupby(level=0).mean())


def overlaps(comparisons: pd.DataFrame) -> np.ndarray:
    """How far the errors of each two comparisons correlate, through the samples that they share."""
    counts = comparisons["samples"].map(len).to_numpy(int)
    shared = np.eye(len(comparisons))
    if counts.any():
        samples, weights = (np.concatenate([*comparisons[name][counts > 0]]) for name in ("samples", "weights"))
        rows = np.repeat(np.arange(len(counts)), counts)
        parts = sparse.csr_array((weights, (rows, pd.factorize(samples)[0])), (len(counts), len(samples)))
        shared = as_correlation((parts @ parts.T).toarray() + np.diag(counts == 0))
    # A result table names no samples, so those of one study are taken to share their controls.
    studies = pd.factorize(comparisons["study"].str.casefold().replace("", None))[0]
    alike = (studies[:, None] == studies) & (studies >= 0) & ((counts == 0)[:, None] | (counts == 0))
    shared = np.where(alike, SHARED_CONTROLS, shared.clip(0, 1))
    np.fill_diagonal(shared, 1)
    return shared


@dataclass(frozen=True, eq=False)
class Profiles:
    """Changes are NaN where a comparison did not test a miRNA."""

    comparisons: pd.DataFrame
    """With the flag `whole` for those that tested many miRNAs, and did not pick them by their results, and
    with `group`, the size of two equal groups that would be as precise."""
    mirnas: pd.Index
    overlap: np.ndarray
    """Comparisons x comparisons."""
    change: np.ndarray
    """In log2."""
    se: np.ndarray
    spread: np.ndarray
    """The standard deviation among patients."""
    level: np.ndarray
    """In log2 reads per million. That of an array or of qPCR is judged by the miRNA's rank."""

    @classmethod
    def of(cls, comparisons: pd.DataFrame, changes: pd.DataFrame) -> Self:
        comparisons = comparisons[comparisons["comparison"].isin(changes["comparison"].unique())]
        comparisons = comparisons.sort_values("comparison", ignore_index=True)
        rows = main_features(changes[changes["comparison"].isin(comparisons["comparison"])])
        columns, mirnas = pd.factorize(rows["mirna"], sort=True)
        places = pd.factorize(rows["comparison"], sort=True)[0]

        def matrix(name: str) -> pd.DataFrame:
            values = np.full((len(comparisons), len(mirnas)), np.nan)
            values[places, columns] = rows[name].to_numpy(float)
            return pd.DataFrame(values)

        change, se, level = map(matrix, ("log2_fold_change", "se", "level"))
        is_whole = (change.count(axis=1) >= PROFILE) & (matrix("p").max(axis=1) > UNSELECTED_P)
        shifts = change.median(axis=1).where(is_whole, 0)
        change = change.sub(shifts - shifts.clip(-USUAL_SHIFT, USUAL_SHIFT), axis=0)
        by_rank = (TOP_LEVEL - LEVEL_DECAY * level.rank(axis=1, ascending=False) ** 0.5).clip(lower=0)
        is_sequenced = comparisons["sequenced"].eq(True)
        level = level.where(is_sequenced, by_rank.where(is_whole, axis=0), axis=0)
        level = level.mask(change.isna().mul(is_sequenced & is_whole, axis=0), TOO_FEW_READS)
        group = 2 / (1 / comparisons[["cases", "controls"]].astype(float).fillna(USUAL_GROUP)).sum(axis=1)
        spread = se.mul((group / 2) ** 0.5, axis=0)
        matrices = (each.to_numpy() for each in (change, se, spread, level))
        return cls(comparisons.assign(whole=is_whole, group=group), mirnas, overlaps(comparisons), *matrices)

    def only(self, chosen: np.ndarray) -> Self:
        """With the comparisons that are flagged."""
        matrices = [getattr(self, each.name)[chosen] for each in fields(self)[3:]]
        return type(self)(self.comparisons[chosen], self.mirnas, self.overlap[np.ix_(chosen, chosen)], *matrices)
