"""Weighing a disease's own changes against what others lend. A signal is the variance of changes among miRNAs."""

from dataclasses import dataclass

import numpy as np

from mirgraph.algorithms.shortlist.borrowing import Loan
from mirgraph.algorithms.shortlist.pooling import Pooled
from mirgraph.algorithms.shortlist.profiles import Profiles

TRANSFER = 0.7
"""Lenders often share a platform, which adds to their agreement. This share of it is taken to hold elsewhere."""
SCALE_TRUST = 5
"""In patients a group: how much the lenders' signal counts beside a disease's own."""


@dataclass(frozen=True, eq=False)
class Weighed:
    change: np.ndarray
    variance: np.ndarray
    heterogeneity: float
    """What a further study's truth adds to that variance."""


def _updated(change: np.ndarray, variance: np.ndarray, own: Pooled) -> tuple[np.ndarray, np.ndarray]:
    """The mean of a prior and the measurement, by their precision."""
    share = np.nan_to_num(variance / (variance + own.variance))
    return change + share * np.nan_to_num(own.change - change), (1 - share) * variance


def from_own(own: Pooled) -> Weighed:
    """Changes are drawn toward 0, but hardly those beyond the largest that so many errors would give by chance."""
    largest = 2 * np.log(np.isfinite(own.change).sum()) * own.variance
    variance = np.fmax(own.signal, own.change**2 - largest)
    return Weighed(*_updated(np.zeros_like(variance), variance, own), own.heterogeneity)


def from_lenders(loan: Loan, signal: float, heterogeneity: float) -> Weighed:
    """`heterogeneity` is a share of the lenders' usual `signal`."""
    variance = signal * (1 - TRANSFER**2 * loan.explained) * loan.fickleness
    return Weighed(TRANSFER * signal**0.5 * loan.change, variance, heterogeneity * signal)


def from_both(loan: Loan, usual: float, own: Pooled, profiles: Profiles) -> Weighed:
    """The loan is put on the scale of the disease's own studies, since platforms stretch or compress changes.

    A few chosen miRNAs do not show that scale, so they get the lenders' `usual` signal. A pilot shows it only roughly,
    so its result is moved part of the way there.
    """
    group = profiles.comparisons["group"][profiles.comparisons["whole"]].sum()
    signal = own.signal if group else usual
    unexplained = (1 - loan.explained) * signal**2 / (signal + own.heterogeneity) if group else usual
    change, variance = _updated(signal**0.5 * loan.change, unexplained * loan.fickleness, own)
    stretch = (group + SCALE_TRUST * (usual / signal) ** 0.5) / (group + SCALE_TRUST)
    return Weighed(stretch * change, stretch**2 * variance, stretch**2 * own.heterogeneity)
