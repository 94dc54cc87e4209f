"""ROC curves, their areas, and DeLong's tests. `case` is boolean, and a higher score means a likelier case.

With `weights` that undo censoring, these are the time-dependent curve and AUC (Uno et al. 2007). Intervals take the
weights as known, which makes them slightly too wide.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr

Z95 = 1.959963984540054


class Area(NamedTuple):
    auc: float
    low: float
    high: float
    variance: float

    @classmethod
    def of(cls, auc: float, variance: float) -> "Area":
        low, high = np.clip(auc + np.array([-Z95, Z95]) * np.sqrt(variance), 0, 1)
        return cls(auc, float(low), float(high), float(variance))


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    z: float
    p: float

    @classmethod
    def of(cls, difference: float, variance: float, freedom: float | None = None) -> "Difference":
        error = np.sqrt(variance)
        with np.errstate(divide="ignore"):
            z = 0.0 if abs(difference) < 1e-12 else float(difference / error)
        tail = ndtr(-abs(z)) if freedom is None else stdtr(freedom, -abs(z))
        return cls(difference, difference - Z95 * error, difference + Z95 * error, z, float(2 * tail))


def _placements(case: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For a case, the share of controls below it; for a control, the share of cases above it. Ties count half."""
    step = np.unique(score, return_inverse=True)[1]

    def share_below(side: np.ndarray) -> np.ndarray:
        tied = np.bincount(step, weights * side)
        return np.asarray((np.cumsum(tied) - tied / 2)[step] / tied.sum())

    return np.where(case, share_below(~case), 1 - share_below(case))


def _mean_and_variance(
    case: np.ndarray, placed: np.ndarray, patients: np.ndarray | None, weights: np.ndarray
) -> tuple[float, float]:
    """DeLong et al. (1988), in Obuchowski's (1997) form for repeated visits, which is the same without them."""
    mean = np.average(placed[case], weights=weights[case])
    codes = np.arange(len(case)) if patients is None else pd.factorize(patients)[0]
    sides = weights * case, weights * ~case
    sums = [np.bincount(codes, (placed - mean) * side) / side.sum() for side in sides]
    sizes = [len(np.unique(codes[side > 0])) for side in sides]
    if min(sizes) < 2:
        return float(mean), np.nan
    everyone = len(sums[0])
    variance = sum(size / (size - 1) * (part @ part) for size, part in zip(sizes, sums, strict=True))
    return float(mean), max(float(variance + 2 * everyone / (everyone - 1) * (sums[0] @ sums[1])), 0.0)


def area(
    case: np.ndarray, score: np.ndarray, patients: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Area:
    """The AUC with its 95% interval. Rows of one patient are not counted as independent."""
    weights = np.ones(len(case)) if weights is None else weights
    return Area.of(*_mean_and_variance(case, _placements(case, score, weights), patients, weights))


def compare(case: np.ndarray, first: np.ndarray, second: np.ndarray, patients: np.ndarray | None = None) -> Difference:
    """DeLong's two-sided test of two scores on the same rows: the first's AUC minus the second's."""
    weights = np.ones(len(case))
    lead = _placements(case, first, weights) - _placements(case, second, weights)
    return Difference.of(*_mean_and_variance(case, lead, patients, weights))


def compare_unpaired(first: Area, first_size: int, second: Area, second_size: int) -> Difference:
    """The test for AUCs from different patients, with Welch's degrees of freedom, as in pROC (Robin et al. 2011)."""
    variance = first.variance + second.variance
    spread = first.variance**2 / (first_size - 1) + second.variance**2 / (second_size - 1)
    return Difference.of(first.auc - second.auc, variance, variance**2 / spread if spread > 0 else None)


def curve(
    case: np.ndarray, score: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut-offs in rising order, with the sensitivity and specificity of calling `score >= cut-off` a case."""
    from sklearn.metrics import roc_curve

    falling = roc_curve(case, score, sample_weight=weights, drop_intermediate=False)
    false_alarms, sensitivity, steps = (each[::-1] for each in falling)
    # Halfway between two scores, a cut-off favours neither side for new patients. The last step is infinite.
    return np.append(steps[0], (steps[1:] + steps[:-1]) / 2), sensitivity, 1 - false_alarms


def best_cutoff(case: np.ndarray, score: np.ndarray) -> float:
    """The cut-off with the largest sensitivity plus specificity (Youden); of equal ones, the lowest."""
    cutoffs, sensitivity, specificity = curve(case, score)
    return float(cutoffs[np.argmax(np.round(sensitivity + specificity, 12))])


def sensitivity_at(case: np.ndarray, score: np.ndarray, specificity: float = 0.9) -> float:
    """The best sensitivity of any cut-off that is at least this specific."""
    _, sensitivities, specificities = curve(case, score)
    return float(sensitivities[specificities >= specificity - 1e-12].max())
