"""What it means for a change to replicate, and the chance that it does."""

import numpy as np
from scipy.special import expit, ndtr, ndtri

LARGEST_P, LEAST_CHANGE = 0.05, float(np.log2(1.5))
NEW_GROUP = 20
"""The chance is that of a new study with so many cases, and as many controls."""
USUAL_SPREAD = 1.0
"""Among patients, in log2. A new study's spread of a miRNA is taken to lie midway between this and what was seen."""
SCALE_DOUBT = 0.5
"""Platforms stretch or compress all changes by about this share."""
HALF_DETECTED = 1.0
"""In log2 reads per million: half of all platforms detect a miRNA at this level. The odds rise e-fold as it doubles."""


def replicated_direction(change: np.ndarray, p: np.ndarray) -> np.ndarray:
    """1 or -1 where a study found a miRNA up or down, and else 0."""
    return np.where((p < LARGEST_P) & (np.abs(change) >= LEAST_CHANGE), np.sign(change), 0).astype(int)


def chance(change: np.ndarray, variance: np.ndarray, spread: np.ndarray, level: np.ndarray) -> np.ndarray:
    """That a new study detects each miRNA, and finds it changed in the direction of `change`.

    `variance` is that of the new study's own truth. A miRNA of unknown `level` is taken to be detected.
    """
    size, se = np.abs(change), (spread * USUAL_SPREAD * 2 / NEW_GROUP) ** 0.5
    detected = np.nan_to_num(expit(level + size / 2 - HALF_DETECTED), nan=1.0)
    needed = np.maximum(LEAST_CHANGE, ndtri(1 - LARGEST_P / 2) * se)
    return np.asarray(detected * ndtr((size - needed) / (variance + (SCALE_DOUBT * size) ** 2 + se**2) ** 0.5))
