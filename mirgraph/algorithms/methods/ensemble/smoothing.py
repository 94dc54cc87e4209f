"""A kernel logistic regression of the whole record, on top of what fame expects.

Votes cast with its residuals, not with the associations, count ten members of a cluster as little more than one.
"""

from typing import NamedTuple

import numpy as np

# The kernels' diagonals: how far a cell may go its own way, against what its relatives say.
MIRNA_VARIANCE, DISEASE_VARIANCE = 2.05, 0.5
# How much a related miRNA in a related disease says, beside one of the two alone.
CROSS_WEIGHT = 0.45
# A fixed number, since every mask pays for them, and features need no exact optimum.
STEPS = 9
# Full Newton steps overshoot at first, when most fitted values are near 0.
DAMPED_STEPS, DAMPING = 2, 0.5
# Keeps the odds finite in single precision.
MOST_LOG_ODDS = 30


class Smoothed(NamedTuple):
    """Both are diseases x miRNAs."""

    residuals: np.ndarray
    added: np.ndarray
    """To the log-odds that fame expects."""


def smooth_record(known: np.ndarray, odds: np.ndarray, mirnas: np.ndarray, diseases: np.ndarray) -> Smoothed:
    """Fit by conjugate gradients (Polak and Ribiere's), with the kernel as the preconditioner.

    `odds` are those that fame expects. `mirnas` and `diseases` are the two kernels, whose diagonals are overwritten.
    """
    np.fill_diagonal(mirnas, MIRNA_VARIANCE)
    np.fill_diagonal(diseases, DISEASE_VARIANCE)
    dual, added, direction, pushed, before = (np.zeros(known.shape, dtype=np.float32) for _ in range(5))
    norm = 1.0
    for step in range(STEPS):
        fitted = 1 - 1 / (1 + odds * np.exp(np.minimum(added, MOST_LOG_ODDS)))
        gradient = known - fitted - dual
        smooth = gradient @ mirnas
        smooth += diseases @ (gradient + CROSS_WEIGHT * smooth)
        new_norm = np.vdot(gradient, smooth)
        carry = max((new_norm - np.vdot(before, smooth)) / norm, 0)
        direction, pushed = gradient + carry * direction, smooth + carry * pushed
        curvature = np.vdot(fitted * (1 - fitted) * pushed, pushed) + np.vdot(direction, pushed)
        if min(new_norm, curvature) <= 0:
            break
        length = np.vdot(gradient, pushed) / curvature * (DAMPING if step < DAMPED_STEPS else 1)
        dual += length * direction
        added += length * pushed
        norm, before = new_norm, gradient
    return Smoothed(dual, added)
