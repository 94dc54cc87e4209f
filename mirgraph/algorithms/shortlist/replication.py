"""What it means for a change to replicate, and the chance that it does."""

import numpy as np
from scipy.special import ndtr, ndtri

LARGEST_P, LEAST_CHANGE = 0.05, float(np.log2(1.5))
NEW_GROUP = 20
"""The chance is that of a new study with so many cases, and as many controls."""
USUAL_SPREAD = 1.0
"""Among patients, in log2. A new study's spread of a miRNA is taken to lie midway between this and what was seen."""
SCALE_DOUBT = 0.3
"""Platforms stretch or compress all changes by about this share."""
BACKGROUND = 1.0
"""In reads per million. An array, qPCR or a shallow library sees a miRNA on top of about this much."""


def replicated_direction(change: np.ndarray, p: np.ndarray) -> np.ndarray:
    """1 or -1 where a study found a miRNA up or down, and else 0."""
    return np.where((p < LARGEST_P) & (np.abs(change) >= LEAST_CHANGE), np.sign(change), 0).astype(int)


def _visible(change: np.ndarray, level: np.ndarray) -> np.ndarray:
    """The share of a change that is left on top of the background. All of it, if the level is not known."""
    half = np.maximum(np.abs(change), LEAST_CHANGE) / 2
    higher, lower = (np.log2(2 ** (level + side * half) + BACKGROUND) for side in (1, -1))
    return np.nan_to_num((higher - lower) / (2 * half), nan=1.0)


def chance(change: np.ndarray, variance: np.ndarray, spread: np.ndarray, level: np.ndarray) -> np.ndarray:
    """That a new study finds each miRNA changed in the direction of `change`. `variance` is of that study's truth."""
    se = (spread * USUAL_SPREAD * 2 / NEW_GROUP) ** 0.5
    needed = np.maximum(LEAST_CHANGE / _visible(change, level), ndtri(1 - LARGEST_P / 2) * se)
    return np.asarray(ndtr((np.abs(change) - needed) / (variance + (SCALE_DOUBT * change) ** 2 + se**2) ** 0.5))
