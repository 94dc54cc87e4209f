"""Cox's (1972) proportional hazards model. Many models of the same patients are fitted at once, as arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from mirgraph.algorithms.survival.risk_sets import RiskSets

MOST_STEPS = 40
TOLERANCE = 1e-11
"""A fit ends when Newton's next step promises less than this share of the log-likelihood."""
RUNAWAY = 1e-3
"""A coefficient that still moves by this much, when the likelihood no longer does, is infinite."""
LOWEST_LOG_HAZARD = -200
SINGULAR = 1e-13


class _Point(NamedTuple):
    """The models at some coefficients."""

    likelihood: np.ndarray
    hazard: np.ndarray
    """Models x patients."""
    at_risk: np.ndarray
    """Models x events: the summed hazard."""
    means: np.ndarray
    """Models x terms x events: the mean of those at risk, weighted by hazard."""


@dataclass(frozen=True, eq=False)
class CoxFit:
    """Each array has a row for each model."""

    coefficients: np.ndarray
    covariance: np.ndarray
    finite: np.ndarray
    """False for a coefficient that has no estimate, as when a term puts the events in perfect order."""

    @property
    def errors(self) -> np.ndarray:
        return np.asarray(np.sqrt(np.maximum(np.diagonal(self.covariance, axis1=1, axis2=2), 0)))


def _at(sets: RiskSets, design: np.ndarray, coefficients: np.ndarray) -> _Point:
    log_hazard = np.einsum("mt,mtn->mn", coefficients, design)
    log_hazard = np.maximum(log_hazard - log_hazard.max(axis=1, keepdims=True), LOWEST_LOG_HAZARD)
    hazard = np.exp(log_hazard)
    at_risk = sets.sums(hazard)
    likelihood = (log_hazard[:, sets.events] - np.log(at_risk)).sum(axis=1)
    return _Point(likelihood, hazard, at_risk, sets.sums(hazard[:, None] * design) / at_risk[:, None])


def _information(sets: RiskSets, design: np.ndarray, point: _Point, weights: np.ndarray | float = 1) -> np.ndarray:
    """The sum over events, each with its weight, of the terms' covariance among those at risk."""
    expected = point.hazard * sets.exposure(weights / point.at_risk)
    return np.asarray((design * expected[:, None]) @ design.mT - (point.means * weights) @ point.means.mT)


def fit_cox(sets: RiskSets, design: np.ndarray, *, start: np.ndarray | None = None, ridge: float = 0) -> CoxFit:
    """Newton's method, with step halving. `design` is models x terms x patients, standardised and in `sets.order`."""
    models, terms, _ = design.shape
    trial = np.zeros((models, terms)) + (0 if start is None else start)
    best, step = trial.copy(), np.zeros_like(trial)
    highest, covariance = np.full(models, -np.inf), np.zeros((models, terms, terms))
    live = np.arange(models)
    for _ in range(MOST_STEPS):
        own = design if len(live) == models else design[live]
        point = _at(sets, own, trial[live])
        likelihood = point.likelihood - ridge / 2 * (trial[live] ** 2).sum(axis=1)
        score = (own[..., sets.events] - point.means).sum(axis=2) - ridge * trial[live]
        inverse = np.linalg.pinv(_information(sets, own, point) + ridge * np.eye(terms), SINGULAR, hermitian=True)
        newton = np.einsum("mst,mt->ms", inverse, score)

        rose = likelihood >= highest[live]
        moved = live[rose]
        best[moved], highest[moved], covariance[moved] = trial[moved], likelihood[rose], inverse[rose]
        step[live] = np.where(rose[:, None], newton, step[live] / 2)
        trial[live] = best[live] + step[live]
        live = live[~rose | ((newton * score).sum(axis=1) > TOLERANCE * (1 + np.abs(likelihood)))]
        if not len(live):
            break
    finite = np.abs(step) < RUNAWAY
    finite[live] = False
    return CoxFit(np.where(finite, trial, best), covariance, finite)


def proportional_hazards_p(sets: RiskSets, design: np.ndarray, fit: CoxFit, clock: np.ndarray) -> np.ndarray:
    """For each model, the p of the score test that its first term's effect changes with `clock`, a time for each event.

    This is Grambsch and Therneau's (1994) test, without their approximation of the variance.
    """
    clock, point = clock - clock.mean(), _at(sets, design, fit.coefficients)
    score = (design[:, 0, sets.events] - point.means[:, 0]) @ clock
    cross = _information(sets, design, point, clock)[:, 0]
    own = _information(sets, design[:, :1], point._replace(means=point.means[:, :1]), clock**2)[:, 0, 0]
    variance = own - np.einsum("ms,mst,mt->m", cross, fit.covariance, cross)
    return np.asarray(chdtrc(1, score**2 / np.where(variance > 0, variance, np.nan)))


def cox_regression(x: np.ndarray, time: np.ndarray, event: np.ndarray, ridge: float = 0) -> CoxFit:
    """One model of patients x terms, with coefficients in the terms' own units. `ridge` acts on standardised ones."""
    sets, spread = RiskSets.of(time, event), np.maximum(x.std(axis=0), 1e-9)
    fit = fit_cox(sets, ((x - x.mean(axis=0)) / spread)[sets.order].T[None], ridge=ridge)
    return CoxFit(fit.coefficients / spread, fit.covariance / np.outer(spread, spread), fit.finite)
