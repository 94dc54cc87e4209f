"""Checks of the samples themselves: their library sizes, their likeness to the others, and haemolysis."""

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.levels import PROFILE, Kind, Levels
from mirgraph.algorithms.comparison.linear import Design, fit
from mirgraph.algorithms.comparison.red_cells import BLOOD_MARKER, SIGNATURE, STEADY_MARKER

FAILED_LIBRARY, SMALL_LIBRARY = 0.01, 0.1
"""Shares of the median library. A failed one is left out; voom gives a small one little weight."""
FAR = 5
"""So many robust standard deviations make an outlier."""
FEWEST_TO_JUDGE = 5
OUTLIER_RATIO = 1.5
"""An outlier also lies at least this much further from its group than the typical sample does."""
FEWEST_MARKERS = 5
WELL_READ = np.log2(40)
DRACULR_LIMIT = 1.9
"""Of the signature's lead over the other miRNAs above 40 reads per million (Smith et al. 2022, Genes 13:1288)."""
BLONDAL_LIMIT = 7
"""Of Ct(miR-23a-3p) - Ct(miR-451a) (Blondal et al. 2013, Methods 59:S1)."""
MAD_TO_SD = 1.4826


def _robust_z(values: pd.Series) -> pd.Series:
    deviations = values - values.median()
    return deviations / (MAD_TO_SD * deviations.abs().median() or np.inf)


def outliers(logs: pd.DataFrame, is_case: pd.Series, design: Design) -> pd.Series:
    """Flags the samples that lie far from the median profile of their own group, once covariates are taken out."""
    if logs.shape[1] < PROFILE:
        return pd.Series(False, logs.index)
    logs = logs - fit(logs.to_numpy(), Design(design.columns)).fitted
    groups = logs.groupby(is_case)
    distances = ((logs - groups.transform("median")) ** 2).mean(axis=1) ** 0.5
    peers = distances.groupby(is_case)
    is_far = (peers.transform(_robust_z) > FAR) & (distances > OUTLIER_RATIO * peers.transform("median"))
    return is_far & (peers.transform("size") >= FEWEST_TO_JUDGE)


def haemolysis(levels: Levels, names: pd.Series) -> pd.DataFrame | None:
    """Each sample's `score` of red-cell miRNAs in log2, and whether it is `high`. None if too few are measured.

    `names` gives each feature's mature miRNA or, if it is not of one arm, its gene.
    """
    logs = levels.values.T.groupby(names.str.lower()).max().T
    markers = logs.loc[:, logs.columns.isin(SIGNATURE)]
    steady = logs.columns.intersection(STEADY_MARKER)
    if levels.kind in (Kind.CT, Kind.DELTA_CT) and BLOOD_MARKER in logs and len(steady):
        score = logs[BLOOD_MARKER] - logs[steady[0]]
        return pd.DataFrame({"score": score, "high": score > BLONDAL_LIMIT})
    others = logs.drop(columns=markers.columns)
    if levels.sequenced:
        markers, others = (each.loc[:, each.median() > WELL_READ] for each in (markers, others))
    if markers.shape[1] < FEWEST_MARKERS or others.shape[1] < FEWEST_MARKERS:
        return None
    score = markers.mean(axis=1) - others.mean(axis=1)
    # Arrays have no agreed limit, and DraculR's is high. So a sample is also judged by the others.
    stands_out = (score > score.median() + 1) & (_robust_z(score) > FAR / 2)
    return pd.DataFrame({"score": score, "high": stands_out | ((score >= DRACULR_LIMIT) & levels.sequenced)})
