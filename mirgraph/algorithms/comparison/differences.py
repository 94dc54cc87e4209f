"""Differential expression by moderated linear models, as limma has made usual (Ritchie et al. 2015, NAR 43:e47)."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from mirgraph.algorithms.comparison.groups import SMALLEST_GROUP, Groups, make_design, merge_repeats
from mirgraph.algorithms.comparison.levels import PROFILE, Levels, log2_levels
from mirgraph.algorithms.comparison.linear import CASE, Design, fit
from mirgraph.algorithms.comparison.moderation import moderated, pair_correlation, voom_weights
from mirgraph.algorithms.measurements import Assay
from mirgraph.errors import InputError

TOO_LOW = "too low to measure, or the same in all samples"
ONE_SIDED = "detected in too few {}"
REFERENCE = "a reference"


@dataclass(frozen=True, eq=False)
class Differences:
    table: pd.DataFrame
    """By feature: log2_fold_change, se, t, p, fdr, and level, which lies midway between the groups' means."""
    left_out: pd.Series
    """Why each other feature was not tested."""
    levels: Levels
    """With a row for each unit."""
    is_case: pd.Series
    """By unit."""
    design: Design

    @property
    def method(self) -> str:
        """In words."""
        model = "voom and " * (self.levels.libraries is not None) + "moderated t"
        if self.design.blocks is not None:
            pairs, r = int((np.bincount(self.design.blocks) > 1).sum()), self.design.correlation
            model += f"; {pairs:,} pairs" + ("" if r is None else f" among them, correlated at {r:.2f}")
        return f"{self.levels.treatment}; {model}"


def _why_untestable(values: pd.DataFrame, is_case: pd.Series) -> pd.Series:
    cases, controls = (values[is_case == side].count() < SMALLEST_GROUP for side in (True, False))
    reasons = [ONE_SIDED.format(each) for each in ("samples", "cases", "controls")]
    return pd.Series(np.select([cases & controls, cases, controls], reasons, ""), values.columns)


def differences(assay: Assay, groups: Groups, references: tuple[str, ...] = ()) -> Differences:
    """Counts get TMM and voom. Other levels get a variance that follows their level, if there are enough of them."""
    design, assay = make_design(groups), merge_repeats(assay, groups.units)
    is_case = pd.Series(design.columns[:, CASE] == 1, assay.values.index)
    levels = log2_levels(assay, is_case.value_counts().min(), references)
    reasons = _why_untestable(levels.values, is_case).reindex(assay.values.columns, fill_value=TOO_LOW)
    reasons[list(references)] = REFERENCE
    logs = levels.values.loc[:, reasons[levels.values.columns] == ""]
    if logs.empty:
        raise InputError(f"No feature can be tested. The first, {reasons.index[0]}, is {reasons.iloc[0]}.")

    values, weights = logs.to_numpy(), None
    found = fit(values, replace(design, blocks=None) if design.correlation is not None else design)
    if levels.libraries is not None:
        weights = voom_weights(values, levels.libraries, found)
    if design.blocks is not None and design.correlation is not None:
        residuals = (values - found.fitted) * (1 if weights is None else np.sqrt(weights))
        design = replace(design, correlation=pair_correlation(residuals, design.blocks))
    if weights is not None or design.correlation:
        found = fit(values, design, weights)

    tested = np.isfinite(found.change) & (found.variance >= 0)
    reasons[logs.columns[~tested]] = ONE_SIDED.format("pairs or batches")
    if not tested.any():
        raise InputError("No feature has enough values for these pairs and covariates.")
    logs = logs.loc[:, tested]
    trend = logs.mean().to_numpy() if weights is None and tested.sum() >= PROFILE else None
    variance, freedom = moderated(found.variance[tested], found.freedom[tested], trend)
    change, se = found.change[tested], np.sqrt(found.unscaled[tested] * np.maximum(variance, np.finfo(float).eps))
    p = 2 * stats.t.sf(np.abs(change / se), freedom)
    table = pd.DataFrame(
        {
            "log2_fold_change": change,
            "se": se,
            "t": change / se,
            "p": p,
            "fdr": stats.false_discovery_control(p),
            "level": logs.groupby(is_case).mean().mean(),
        },
        logs.columns,
    )
    return Differences(table, reasons[reasons != ""], replace(levels, values=logs), is_case, design)
