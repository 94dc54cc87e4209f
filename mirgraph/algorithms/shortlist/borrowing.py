"""What other diseases say of one disease's changes. They lend by as much as they have predicted each other."""

from dataclasses import dataclass

import numpy as np

from mirgraph.algorithms.comparison.levels import PROFILE
from mirgraph.algorithms.shortlist.pooling import Pooled, signal_of, weighted_mean

USUAL_AGREEMENT = np.array([0.0, 0.5])
"""The correlation of unrelated diseases, and its gain up to a MeSH similarity of 1, until the graph shows its own."""
USUAL_PAIRS = 1.0
"""So many pairs of diseases count as much as that."""
MOST_AGREEMENT = 0.9
SPREAD_TRUST = 3
"""In diseases: how much the usual spread counts beside that of one miRNA."""
OWN_PART = 0.03
"""The standard deviation of each lender's weight about what MeSH suggests."""
TRANSFER = 0.7
"""Lenders often share a platform, which adds to their agreement. This share of it is taken to hold elsewhere."""
LEAST_UNEXPLAINED = 0.3
"""For that reason too, this share of a disease's signal is always its own."""
ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Prior:
    """By miRNA, the change that is expected before the disease's own measurement of it is seen."""

    change: np.ndarray
    variance: np.ndarray


@dataclass(frozen=True, eq=False)
class Loan:
    """Rows are lenders, in units of their own signal."""

    profiles: np.ndarray
    """Lenders x miRNAs, with no gap."""
    weights: np.ndarray
    explained: float
    """The share of the borrower's signal that they are expected to explain."""
    fickleness: np.ndarray
    """By miRNA: its variance among diseases, relative to that of the usual miRNA."""


def standardised(pooled: Pooled) -> np.ndarray:
    """The changes in units of their signal, with noisy ones drawn toward 0."""
    return np.asarray(pooled.change * pooled.signal**0.5 / (pooled.signal + pooled.noise))


def agreement(profiles: np.ndarray, similarity: np.ndarray, independent: np.ndarray) -> np.ndarray:
    """The line that gives two diseases' correlation from their similarity, fitted on pairs that share no samples."""
    present, values = np.isfinite(profiles).astype(float), np.nan_to_num(profiles)
    pairs = np.triu(independent & (present @ present.T >= PROFILE), 1)
    squares = values**2 @ present.T
    correlations = (values @ values.T)[pairs] / np.maximum(np.sqrt(squares * squares.T)[pairs], np.finfo(float).tiny)
    x = np.column_stack([np.ones(pairs.sum()), similarity[pairs]])
    line = np.linalg.solve(x.T @ x + USUAL_PAIRS * np.eye(2), x.T @ correlations + USUAL_PAIRS * USUAL_AGREEMENT)
    return np.asarray(line.clip(0) * MOST_AGREEMENT / max(line.clip(0).sum(), MOST_AGREEMENT))


def borrow(profiles: np.ndarray, toward: np.ndarray, among: np.ndarray) -> Loan:
    """The best linear prediction, from the lenders' correlations `toward` the borrower and `among` themselves."""
    weights = np.linalg.solve(among, toward)
    counts, typical = np.isfinite(profiles).sum(axis=0), float(toward.mean())
    # A gap gets what the other lenders say, by as much as they are worth.
    consensus = np.nansum(profiles, axis=0) * typical / (1 + (counts - 1) * typical)
    deviations, freedom = np.nansum((profiles - weighted_mean(profiles)) ** 2, axis=0), np.maximum(counts - 1, 0)
    usual = deviations.sum() / freedom.sum() if deviations.any() else 1.0
    fickleness = (SPREAD_TRUST + deviations / usual) / (SPREAD_TRUST + freedom)
    return Loan(np.where(np.isnan(profiles), consensus, profiles), weights, float(weights @ toward), fickleness)


def without_own(loan: Loan, signal: float) -> Prior:
    """From MeSH's weights alone."""
    change = TRANSFER * signal**0.5 * loan.weights @ loan.profiles
    return Prior(change, signal * (1 - TRANSFER**2 * loan.explained) * loan.fickleness)


def with_own(loan: Loan, own: Pooled) -> Prior:
    """The disease's own changes show which lenders it resembles, by a Bayesian regression over all its miRNAs.

    Each miRNA is predicted from the others alone, so that its measurement is not counted twice.
    """
    seen, scale = np.isfinite(own.change), own.signal**0.5
    x, y, start = loan.profiles[:, seen].T, own.change[seen], scale * loan.weights
    # The weights may all grow or shrink together, by as much as their size.
    doubt = np.outer(start, start) + (OWN_PART * scale) ** 2 * np.eye(len(start))
    change, unexplained = start @ loan.profiles, own.signal * (1 - loan.explained)
    for _ in range(ROUNDS):
        precision = 1 / (unexplained * loan.fickleness[seen] + own.noise[seen])
        covariance = np.linalg.inv(np.linalg.inv(doubt) + (x.T * precision) @ x)
        change = (start + covariance @ x.T @ (precision * (y - x @ start))) @ loan.profiles
        leverage = precision * ((x @ covariance) * x).sum(axis=1)
        change[seen] = y - (y - change[seen]) / (1 - leverage)
        relative = loan.fickleness[seen]
        left = signal_of((y - change[seen]) / relative**0.5, own.noise[seen] / relative)
        unexplained = max(left, LEAST_UNEXPLAINED * own.signal)
    return Prior(change, unexplained * loan.fickleness)
