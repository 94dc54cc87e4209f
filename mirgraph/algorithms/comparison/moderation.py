"""What features teach each other about their variances, which is what makes a test of a few samples reliable."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import digamma, polygamma
from scipy.stats import trim_mean

from mirgraph.algorithms.comparison.counts import MILLION
from mirgraph.algorithms.comparison.linear import Estimates

SPAN = 0.5
"""The share of the features that each point of voom's curve is drawn from."""
KNOTS = 4
LEAST_VARIANCE = 1e-5
"""Relative to the median. A variance of 0 has no logarithm."""
NO_EXCESS = 1e-8
"""Variances that differ no more than this beyond chance are all one."""
FEWEST_PAIRS, CORRELATION_TRIM, MOST_CORRELATION = 3, 0.15, 0.95


def voom_weights(logs: np.ndarray, libraries: np.ndarray, plain: Estimates) -> np.ndarray:
    """The precision of each log count, read off the features' trend (Law et al. 2014, Genome Biol 15:R29)."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    depths = np.log2((libraries + 1) / MILLION)
    reads, spread = np.nanmean(logs, axis=0) + depths.mean(), plain.variance**0.25
    curve = lowess(spread, reads, frac=SPAN, delta=0.01 * np.ptp(reads))
    curve = curve[curve[:, 1] > 0]
    return np.interp(plain.fitted + depths[:, None], *curve.T) ** -4.0 if len(curve) else np.ones_like(logs)


def pair_correlation(residuals: np.ndarray, blocks: np.ndarray) -> float:
    """The features' typical correlation between a patient's samples (Smyth et al. 2005, Bioinformatics 21:2067)."""
    order = np.argsort(blocks, kind="stable")
    is_first = np.flatnonzero(np.diff(blocks[order]) == 0)
    one, other = residuals[order[is_first]], residuals[order[is_first + 1]]
    usable = (np.isfinite(one * other).sum(axis=0) >= FEWEST_PAIRS) & (np.nansum(one**2 + other**2, axis=0) > 0)
    if not usable.any():
        return 0.0
    each = 2 * np.nansum(one * other, axis=0)[usable] / np.nansum(one**2 + other**2, axis=0)[usable]
    typical = np.tanh(trim_mean(np.arctanh(each.clip(-0.99, 0.99)), CORRELATION_TRIM))
    return float(np.clip(typical, 0, MOST_CORRELATION))


def _trend_basis(levels: np.ndarray | None, count: int) -> np.ndarray:
    knots = np.empty(0) if levels is None else np.unique(np.quantile(levels, np.linspace(0, 1, KNOTS)))
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(levels) if len(knots) > 1 else np.ones((count, 1))


def moderated(variance: np.ndarray, freedom: np.ndarray, levels: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Variances drawn toward the typical one, and their degrees of freedom (Smyth 2004, SAGMB 3:3, section 6.2).

    With `levels`, what is typical depends on a feature's level.
    """
    basis = _trend_basis(levels, len(variance))
    if len(variance) <= basis.shape[1]:
        return variance, freedom
    floored, half = np.maximum(variance, LEAST_VARIANCE * (np.median(variance) or 1)), freedom / 2
    logs = np.log(floored) - digamma(half) + np.log(half)
    typical = basis @ np.linalg.lstsq(basis, logs)[0]
    excess = ((logs - typical) ** 2).sum() / (len(logs) - basis.shape[1]) - polygamma(1, half).mean()
    if excess <= NO_EXCESS:
        alike = np.full_like(logs, floored.mean()) if levels is None else np.exp(typical)
        return alike, np.full_like(logs, freedom.sum())
    prior_half = brentq(lambda each: polygamma(1, each) - excess, NO_EXCESS, 2 / NO_EXCESS)
    prior = np.exp(typical + digamma(prior_half) - np.log(prior_half))
    return (half * variance + prior_half * prior) / (half + prior_half), np.minimum(
        2 * (half + prior_half), freedom.sum()
    )
