"""Kaplan-Meier curves."""

import warnings
from typing import Any

import numpy as np
import scipy  # It loads scipy.stats at first use, which spares `panel predict` half a second.

from mirgraph.algorithms.survival.risk_sets import RiskSets


def _censored(time: np.ndarray, event: np.ndarray) -> Any:
    return scipy.stats.CensoredData(uncensored=time[event], right=time[~event])


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> Any:
    """SciPy's step function of the share without an event."""
    return scipy.stats.ecdf(_censored(time, event)).sf


def survival_band(time: np.ndarray, event: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The low and the high end of the curve's 95% interval at these times: Greenwood's, on the log-log scale."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # There is none where the curve is 0 or 1.
        band = kaplan_meier(time, event).confidence_interval(method="log-log")
    return np.array([band.low.evaluate(at), band.high.evaluate(at)])


def just_before(time: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.nextafter(time, -np.inf))


def log_rank_p(time: np.ndarray, event: np.ndarray, group: np.ndarray) -> float:
    """Of the patients in `group` against the others."""
    return float(scipy.stats.logrank(*(_censored(time[side], event[side]) for side in (group, ~group))).pvalue)


def median_follow_up(time: np.ndarray, event: np.ndarray) -> float:
    """By the reverse Kaplan-Meier curve (Schemper and Smith 1996). NaN if that never falls to a half."""
    curve = kaplan_meier(time, ~event)
    return float(next(iter(curve.quantiles[curve.probabilities <= 0.5]), np.nan))


def event_clock(sets: RiskSets, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Each event's time as the share who had one before it, so that a few late events cannot dominate a test."""
    return np.asarray(1 - kaplan_meier(time, event).evaluate(just_before(time[sets.order][sets.events])))


def censoring_weights(time: np.ndarray, event: np.ndarray, horizon: float) -> np.ndarray:
    """How many patients each stands for, when the question is who had the event by `horizon` (Graf et al. 1999).

    One who was censored before it counts for nothing, and those who were followed for longer make up for her.
    """
    # A patient who had the event could no longer be censored at that same time.
    censoring = kaplan_meier(np.where(event, just_before(time), time), ~event)
    followed = censoring.evaluate(just_before(np.minimum(time, horizon)))
    return np.asarray((event | (time >= horizon)) / followed)
