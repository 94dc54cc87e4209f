"""The choice of a panel's items. It sees training rows only."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtr

from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.stats.correlation import pearson


def _ranks(x: np.ndarray) -> np.ndarray:
    return np.asarray(pd.DataFrame(x).rank().to_numpy())


def spearman(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's Spearman's rho with `y`, over the rows where the column is known.

    With gaps, SciPy's `spearmanrho` takes the columns singly, which is 20 times slower on 200 patients, and every inner
    fold is screened.
    """
    ranks = _ranks(x)
    rho = pearson(ranks, _ranks(y))
    if (gaps := np.isnan(x).any(axis=0)).any():
        rho[gaps] = pearson(ranks[:, gaps], _ranks(np.where(np.isnan(x[:, gaps]), np.nan, y[:, None])))
    return rho


def mostly_missing(x: np.ndarray) -> np.ndarray:
    return np.asarray(np.isnan(x).mean(axis=0) > 0.5)


def rho_p(rho: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """The two-sided p of rho, from Student's t."""
    freedom = np.maximum(count - 2, 1)
    t = np.abs(rho) * np.sqrt(freedom / np.maximum(1 - rho**2, 1e-300))
    return np.where(np.asarray(count) > 2, 2 * stdtr(freedom, -t), 1.0)


@dataclass(frozen=True, eq=False)
class Screen:
    """Each feature's correlation with the outcome."""

    x: np.ndarray
    rho: np.ndarray
    p: np.ndarray
    sparse: np.ndarray
    """Missing in more than half of the rows."""
    passed: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, severity: np.ndarray, patients: np.ndarray, settings: PanelSettings) -> Self:
        """`patients` is sorted. p counts patients, not visits, which are not independent."""
        known = ~np.isnan(x)
        first_visits = np.flatnonzero(np.diff(patients, prepend=-1))
        rho = spearman(x, severity)
        p = rho_p(rho, np.logical_or.reduceat(known, first_visits).sum(axis=0))
        sparse = mostly_missing(x)
        return cls(x, rho, p, sparse, (np.abs(rho) > settings.min_rho) & (p < settings.max_p) & ~sparse)

    def ranked(self, among: np.ndarray) -> np.ndarray:
        """The flagged features, strongest first."""
        order = np.lexsort((-np.abs(self.rho), self.p, self.sparse))
        return np.asarray(order[among[order]])

    def select(
        self, among: np.ndarray, forced: np.ndarray, settings: PanelSettings
    ) -> tuple[np.ndarray, dict[int, int]]:
        """The panel, and for each feature dropped as collinear the stronger one that displaced it.

        If nothing passes, the strongest feature stands in, so that validation can show that it predicts nothing.
        """
        queue = np.concatenate([self.ranked(among & forced), self.ranked(among & self.passed & ~forced)])
        ranks = _ranks(self.x[:, queue])
        chosen: list[int] = []
        displaced: dict[int, int] = {}
        for place, feature in enumerate(queue):
            if not forced[feature] and (feature in displaced or len(chosen) >= settings.max_items):
                continue
            chosen.append(feature)
            later = queue[place + 1 :]
            alike = np.abs(pearson(ranks[:, place + 1 :], ranks[:, place])) > settings.collinear
            displaced = dict.fromkeys(later[alike & ~forced[later]], feature) | displaced
        return (np.array(chosen) if chosen else self.ranked(among)[:1]), displaced
