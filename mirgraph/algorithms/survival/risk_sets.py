"""Who is still at risk at each event, with Efron's (1977) treatment of tied times."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class RiskSets:
    """Patients are sorted by stratum and falling time, so that a risk set's sum is a running sum.

    Methods take and give arrays whose last axis is in that order.
    """

    order: np.ndarray
    events: np.ndarray
    """The places of the patients who had the event."""
    strata: list[slice]
    ends: np.ndarray
    """2 x events: where the running sum holds all who were at risk, and where it holds those who outlived the time."""
    shares: np.ndarray
    """The weights of those two sums. For the k-th of d tied events, k/d of each tied patient has left."""

    @classmethod
    def of(cls, time: np.ndarray, event: np.ndarray, strata: np.ndarray | None = None) -> Self:
        """`event` is boolean, and `strata` are numbers."""
        strata = np.zeros(len(time)) if strata is None else strata
        order = np.lexsort((event, -time, strata))
        time, strata, events = time[order], strata[order], np.flatnonzero(event[order])
        starts = np.flatnonzero(np.diff(strata, prepend=np.nan) != 0)
        is_new = (np.diff(time[events], prepend=np.nan) != 0) | (np.diff(strata[events], prepend=np.nan) != 0)
        tie = np.cumsum(is_new) - 1
        first, size = events[is_new][tie], np.bincount(tie)[tie]
        gone = (events - first) / size
        shares = np.array([1 - gone, np.where(np.isin(first, starts), 0, gone)])
        ends = np.array([first + size - 1, np.maximum(first - 1, 0)])
        return cls(order, events, [slice(*each) for each in pairwise([*starts, len(time)])], ends, shares)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum of `values` over those at risk."""
        running = np.empty_like(values)
        for stratum in self.strata:
            np.cumsum(values[..., stratum], axis=-1, out=running[..., stratum])
        return np.asarray((running[..., self.ends] * self.shares).sum(axis=-2))

    def exposure(self, hazards: np.ndarray) -> np.ndarray:
        """For each patient, the sum of `hazards` (models x events) over the events at which she was at risk."""
        rows = np.tile(np.arange(len(self.events)), 2)
        spread = sparse.coo_array((self.shares.ravel(), (rows, self.ends.ravel())), (len(self.events), len(self.order)))
        steps = np.asarray(hazards @ spread)
        for stratum in self.strata:
            steps[:, stratum] = np.cumsum(steps[:, stratum][:, ::-1], axis=1)[:, ::-1]
        return steps


def martingale_residuals(time: np.ndarray, event: np.ndarray, log_hazard: np.ndarray | None = None) -> np.ndarray:
    """Each patient's event, less the events expected of her. With no `log_hazard`, these are the log-rank scores."""
    sets = RiskSets.of(time, event)
    hazard = np.ones(len(time)) if log_hazard is None else np.exp(log_hazard[sets.order])
    expected = np.empty(len(time))
    expected[sets.order] = hazard * sets.exposure(1 / sets.sums(hazard[None]))[0]
    return np.asarray(event - expected)


def baseline_hazard(time: np.ndarray, event: np.ndarray, log_hazard: np.ndarray, until: float) -> float:
    """The cumulative hazard of a patient whose log hazard is 0."""
    sets = RiskSets.of(time, event)
    steps = 1 / sets.sums(np.exp(log_hazard[sets.order]))
    return float(steps[time[sets.order][sets.events] <= until].sum())
