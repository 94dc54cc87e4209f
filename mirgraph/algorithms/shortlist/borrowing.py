"""What other diseases say of one disease's changes. They lend by as much as they have predicted each other."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from mirgraph.algorithms.comparison.levels import PROFILE
from mirgraph.algorithms.shortlist.pooling import Pooled, weighted_mean
from mirgraph.algorithms.similarity.measures import semantic_rows

USUAL_AGREEMENT = np.array([0.0, 0.6])
"""The correlation of unrelated diseases, and its gain up to a `nearness` of 1, until the graph shows its own."""
USUAL_PAIRS = 1.0
"""So many pairs of diseases count as much as that."""
MOST_AGREEMENT = 0.9
SPREAD_TRUST = 5
"""In diseases: how much the usual spread counts beside that of one miRNA."""


@dataclass(frozen=True, eq=False)
class Loan:
    """In units of the borrower's own signal, whatever that is."""

    change: np.ndarray
    """By miRNA."""
    explained: float
    """The share of the borrower's signal that they are expected to explain."""
    fickleness: np.ndarray
    """By miRNA: its variance among diseases, relative to that of the usual miRNA."""


def standardised(pooled: Pooled) -> np.ndarray:
    """The changes in units of their signal, with noisy ones drawn toward 0."""
    return np.asarray(pooled.change * pooled.signal**0.5 / (pooled.signal + pooled.noise))


def nearness(diseases: Collection[str], others: Collection[str], parents: pd.DataFrame) -> np.ndarray:
    """The square of MeSH's similarity, so that a parent is near, and a disease of the same organ hardly is."""
    count = len(diseases)
    return semantic_rows([*diseases, *others], parents)(slice(count))[:, count:] ** 2


def agreement(profiles: np.ndarray, similarity: np.ndarray, independent: np.ndarray) -> np.ndarray:
    """The line that gives two diseases' correlation from their nearness, fitted on pairs that share no samples."""
    present, values = np.isfinite(profiles).astype(float), np.nan_to_num(profiles)
    pairs = np.triu(independent & (present @ present.T >= PROFILE), 1)
    squares = values**2 @ present.T
    correlations = (values @ values.T)[pairs] / np.maximum(np.sqrt(squares * squares.T)[pairs], np.finfo(float).tiny)
    x = np.column_stack([np.ones(pairs.sum()), similarity[pairs]])
    usual = USUAL_PAIRS**0.5
    line = nnls(np.vstack([x, usual * np.eye(2)]), np.concatenate([correlations, usual * USUAL_AGREEMENT]))[0]
    return np.asarray(line * MOST_AGREEMENT / max(line.sum(), MOST_AGREEMENT))


def borrow(profiles: np.ndarray, toward: np.ndarray, among: np.ndarray) -> Loan:
    """The best linear prediction, from the lenders' correlations `toward` the borrower and `among` themselves.

    The borrower's own changes do not set the weights: a noisy study would then seem to be of a disease apart.
    """
    weights = np.linalg.solve(among, toward)
    counts, typical = np.isfinite(profiles).sum(axis=0), float(toward.mean())
    # A gap gets what the other lenders say, by as much as they are worth.
    consensus = np.nansum(profiles, axis=0) * typical / (1 + (counts - 1) * typical)
    deviations, freedom = np.nansum((profiles - weighted_mean(profiles)) ** 2, axis=0), np.maximum(counts - 1, 0)
    usual = deviations.sum() / freedom.sum() if deviations.any() else 1.0
    fickleness = (SPREAD_TRUST + deviations / usual) / (SPREAD_TRUST + freedom)
    return Loan(weights @ np.where(np.isnan(profiles), consensus, profiles), float(weights @ toward), fickleness)
