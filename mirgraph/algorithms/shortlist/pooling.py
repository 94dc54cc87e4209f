"""One disease's comparisons, pooled by random effects (DerSimonian and Laird 1986, Control Clin Trials 7:177)."""

from dataclasses import dataclass

import numpy as np

from mirgraph.algorithms.shortlist.profiles import Profiles

LEAST_SIGNAL = 0.01
"""A variance of true changes, in log2, that stands for none."""
TRUST = 4
"""In degrees of freedom: how much the heterogeneity of all miRNAs counts beside that of one miRNA."""


@dataclass(frozen=True, eq=False)
class Pooled:
    """Arrays are by miRNA, and NaN where no comparison tested it."""

    change: np.ndarray
    variance: np.ndarray
    """Of `change`, with heterogeneity and shared samples allowed for."""
    noise: np.ndarray
    """The part of that which is the sampling of patients."""
    spread: np.ndarray
    level: np.ndarray
    signal: float
    """The variance of the true changes among miRNAs."""
    heterogeneity: float
    """The variance of a miRNA's true change among studies: tau squared."""


def weighted_mean(values: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Down the rows, of the values that are present. NaN if none is."""
    weights = np.where(np.isnan(values), 0, weights)
    total = weights.sum(axis=0)
    return np.asarray((weights * np.nan_to_num(values)).sum(axis=0) / np.where(total > 0, total, np.nan))


def signal_of(change: np.ndarray, noise: np.ndarray) -> float:
    """The mean square of the true changes. Precise ones count more."""
    squares = change.ravel() ** 2 - noise.ravel()
    rough = max(float(np.nanmean(squares)), LEAST_SIGNAL)
    return max(float(weighted_mean(squares, (rough + noise.ravel()) ** -1.0)), LEAST_SIGNAL)


def random_effects(
    change: np.ndarray, se: np.ndarray, overlap: np.ndarray, heterogeneity: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pooled change, its variance and the sampling part of that. Comparisons that overlap share their weight."""
    present, variances = np.isfinite(change), se**2 + heterogeneity
    weights = np.divide(1, variances * (overlap @ present), out=np.zeros_like(change), where=present)
    total = weights.sum(axis=0)
    weights /= np.where(total > 0, total, np.nan)

    def variance_of_mean(deviations: np.ndarray) -> np.ndarray:
        parts = weights * np.nan_to_num(deviations)
        return np.asarray((parts * (overlap @ parts)).sum(axis=0))

    return (weights * np.nan_to_num(change)).sum(axis=0), variance_of_mean(variances**0.5), variance_of_mean(se)


def pool(profiles: Profiles, usual_share: float) -> Pooled:
    """A few studies cannot show one miRNA's heterogeneity, but hundreds of miRNAs together can.

    It starts from `usual_share` of the signal, which counts as much as one pair of independent studies. A miRNA on
    which the studies disagree more than on others then gets a wider interval.
    """
    change, se, overlap = profiles.change, profiles.se, profiles.overlap
    signal, present = signal_of(change, se**2), np.isfinite(change)
    heterogeneity = usual_share * signal
    independent = np.divide(1, overlap @ present, out=np.zeros_like(change), where=present)
    freedom = np.maximum(independent.sum(axis=0) - 1, 0)

    def disagreement() -> tuple[np.ndarray, ...]:
        """Cochran's Q, and what it gains for each unit of heterogeneity that is left out."""
        weights = np.nan_to_num(1 / (se**2 + heterogeneity))
        deviations = np.nan_to_num(change - weighted_mean(change, weights))
        return (weights * deviations**2).sum(axis=0), np.nan_to_num(weighted_mean(np.where(present, weights, np.nan)))

    if (repeated := freedom > 0).any():
        q, gain = disagreement()
        seen = max(heterogeneity + (q - freedom)[repeated].sum() / (freedom * gain).sum(), 0)
        evidence = freedom.sum() / max(present.any(axis=0).sum(), TRUST)
        heterogeneity = (heterogeneity + evidence * seen) / (1 + evidence)
    pooled, variance, noise = random_effects(change, se, overlap, heterogeneity)
    widening = np.maximum((TRUST + disagreement()[0]) / (TRUST + freedom), 1)
    spread, level = weighted_mean(profiles.spread**2) ** 0.5, weighted_mean(profiles.level)
    return Pooled(pooled, variance * widening, noise, spread, level, signal_of(pooled, noise), heterogeneity)
