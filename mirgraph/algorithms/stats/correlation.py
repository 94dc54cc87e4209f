"""Pearson's r of many columns at once, with gaps. SciPy's takes no gaps, and pandas takes the columns singly."""

import numpy as np

LEAST_SPREAD = 1e-12
"""The product of two standard deviations below which one side is constant but for rounding."""


def pearson(x: np.ndarray, y: np.ndarray, undefined: float = 0.0) -> np.ndarray:
    """Each column's correlation with `y` (a vector, or a matrix like `x`) over the rows where both are known."""
    y = y.reshape(len(y), -1)
    known = ~(np.isnan(x) | np.isnan(y))
    count = np.maximum(known.sum(axis=0), 1)
    a, b = (np.where(known, side - np.where(known, side, 0).sum(axis=0) / count, 0) for side in (x, y))
    size = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
    varies = size > LEAST_SPREAD * count
    return np.where(varies, np.clip((a * b).sum(axis=0) / np.where(varies, size, 1), -1, 1), undefined)
