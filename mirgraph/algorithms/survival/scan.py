"""A Cox model for each miRNA."""

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from mirgraph.algorithms.stats.roc import Z95
from mirgraph.algorithms.survival.cox import fit_cox, proportional_hazards_p
from mirgraph.algorithms.survival.curves import event_clock
from mirgraph.algorithms.survival.risk_sets import RiskSets
from mirgraph.progress import counted

EVENTS_PER_TERM = 5
"""With fewer, intervals are too narrow (Vittinghoff and McCulloch 2007)."""
CELLS_AT_ONCE = 200_000
"""Models are fitted in blocks that stay in the processor's cache."""
SMALLEST_SPREAD = 1e-9
FOUND = ["log_hazard", "se", "ph_p"]


def _standardised(x: np.ndarray) -> np.ndarray:
    return np.asarray((x - x.mean(axis=0)) / np.maximum(x.std(axis=0, ddof=1), SMALLEST_SPREAD))


def _fit_complete(
    x: np.ndarray, time: np.ndarray, event: np.ndarray, covariates: np.ndarray, strata: np.ndarray
) -> np.ndarray:
    """Features x `FOUND`, for features without gaps."""
    sets = RiskSets.of(time, event, strata)
    clock = event_clock(sets, time, event)
    x, shared = (np.ascontiguousarray(_standardised(each)[sets.order].T) for each in (x, covariates))
    start = np.append(0, fit_cox(sets, shared[None]).coefficients) if len(shared) else None
    found = []
    for block in np.array_split(x, min(1 + x.size * (1 + len(shared)) // CELLS_AT_ONCE, len(x))):
        design = np.concatenate([block[:, None], np.broadcast_to(shared, (len(block), *shared.shape))], axis=1)
        fit = fit_cox(sets, design, start=start)
        rows = np.column_stack(
            [fit.coefficients[:, 0], fit.errors[:, 0], proportional_hazards_p(sets, design, fit, clock)]
        )
        found.append(np.where(fit.finite[:, :1], rows, np.nan))
    return np.concatenate(found)


def is_redundant(x: np.ndarray, covariates: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Whether the strata and covariates leave nothing of a feature."""
    both = pd.DataFrame(_standardised(np.hstack([covariates, x])))
    shared, own = np.split((both - both.groupby(strata).transform("mean")).to_numpy(), [covariates.shape[1]], axis=1)
    return np.asarray((own - shared @ np.linalg.lstsq(shared, own)[0]).std(axis=0) < 1e-6)


def cox_scan(
    levels: pd.DataFrame,
    time: np.ndarray,
    event: np.ndarray,
    covariates: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> pd.DataFrame:
    """For each column of `levels`: hazard_ratio per standard deviation, low, high, Wald's p, fdr, ph_p and counts.

    A model has the patients in whom its feature was measured. One with no estimate has its reason under `problem`.
    """
    x = levels.to_numpy(float)
    covariates = np.empty((len(x), 0)) if covariates is None else covariates
    strata = np.zeros(len(x)) if strata is None else strata
    known = ~np.isnan(x)
    found, problem = np.full((x.shape[1], len(FOUND)), np.nan), np.full(x.shape[1], "", dtype=object)
    patterns = pd.Series([each.tobytes() for each in known.T])
    for columns in counted(patterns.groupby(patterns).indices.values(), "Fitting Cox models"):
        rows = known[:, columns[0]]
        if event[rows].sum() < EVENTS_PER_TERM * (1 + covariates.shape[1]):
            problem[columns] = "measured in too few patients with an event"
            continue
        redundant = is_redundant(x[np.ix_(rows, columns)], covariates[rows], strata[rows])
        problem[columns[redundant]] = "constant, or fixed by the covariates"
        if len(columns := columns[~redundant]):
            own = x[np.ix_(rows, columns)]
            found[columns] = _fit_complete(own, time[rows], event[rows], covariates[rows], strata[rows])
    log_hazard, error, ph_p = found.T
    tested = error > 0
    problem[~tested & (problem == "")] = "without a finite hazard ratio"
    p, fdr = np.full((2, len(tested)), np.nan)
    p[tested] = 2 * ndtr(-np.abs(log_hazard[tested] / error[tested]))
    fdr[tested] = false_discovery_control(p[tested])
    with np.errstate(over="ignore"):
        ratios = np.exp(log_hazard + np.outer([0, -Z95, Z95], error))
    columns = dict(zip(["hazard_ratio", "low", "high"], ratios, strict=True)) | {"p": p, "fdr": fdr, "ph_p": ph_p}
    counts = {"patients": known.sum(axis=0), "events": known[event].sum(axis=0), "problem": problem.astype(str)}
    return pd.DataFrame(columns | counts, index=levels.columns)
