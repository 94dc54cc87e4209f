"""The parts of a fitted model, and the regressions that several models share."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mirgraph.algorithms.panel.dann import DANN
from mirgraph.algorithms.panel.scaling import Scaler
from mirgraph.algorithms.panel.table import TrainingTable
from mirgraph.algorithms.stats.trees import Trees
from mirgraph.algorithms.survival.cox import cox_regression

LIGHT_RIDGE = 1.0
"""On standardised inputs; scikit-learn's default."""
HIGHEST_LOG_HAZARD = 30


@dataclass(frozen=True, eq=False)
class Linear:
    slopes: np.ndarray
    bias: float

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(x @ self.slopes + self.bias)


@dataclass(frozen=True, eq=False)
class Learner:
    """Features, their scaling, and what was fitted to them."""

    features: np.ndarray
    scaler: Scaler
    fitted: DANN | Linear | Trees

    def output(self, x: np.ndarray, patients: np.ndarray | None = None) -> np.ndarray:
        """`x` holds this learner's features, unscaled. `patients` numbers the rows of training patients."""
        scaled = self.scaler.scale(x)
        if isinstance(self.fitted, DANN):
            return self.fitted.predict(scaled, patients)
        return self.fitted.predict(scaled).ravel()

    @property
    def is_formula(self) -> bool:
        """Whether it can be written down whole, with no patient's value in it."""
        return isinstance(self.fitted, Linear) and self.scaler.is_coarse


@dataclass(frozen=True, eq=False)
class Model:
    learner: Learner
    calibration: Linear
    """From the learner's output to log-odds or, if `timed`, to the log of the cumulative hazard at the horizon."""
    cutoff: float
    timed: bool = False

    def risk_of(self, output: np.ndarray) -> np.ndarray:
        score = self.calibration.predict(output[:, None])
        return np.asarray(-np.expm1(-np.exp(np.minimum(score, HIGHEST_LOG_HAZARD))) if self.timed else expit(score))

    def risk(self, x: np.ndarray, patients: np.ndarray | None = None) -> np.ndarray:
        return self.risk_of(self.learner.output(x, patients))


def fit_linear(x: np.ndarray, y: np.ndarray, *, logistic: bool = False) -> Linear:
    """Regression on standardised inputs, with the light penalty that keeps it finite when the classes separate."""
    from sklearn.linear_model import LogisticRegression, Ridge

    mean, spread = x.mean(axis=0), np.maximum(x.std(axis=0), 1e-9)
    fitted = (LogisticRegression(solver="newton-cholesky") if logistic else Ridge()).fit((x - mean) / spread, y)
    slopes = fitted.coef_.ravel() / spread
    return Linear(slopes, float(np.ravel(fitted.intercept_)[0] - mean @ slopes))


def fit_regression(x: np.ndarray, table: TrainingTable) -> Linear:
    """Logistic, linear or Cox, as the table's outcome asks."""
    if table.follow_up is None:
        return fit_linear(x, table.target, logistic=not table.continuous)
    slopes = cox_regression(x, table.follow_up.time, table.follow_up.event, LIGHT_RIDGE).coefficients[0]
    return Linear(slopes, float(-x.mean(axis=0) @ slopes))


def fit_formula(table: TrainingTable, features: np.ndarray) -> Learner:
    scaler = Scaler.coarse(table.x[:, features])
    return Learner(features, scaler, fit_regression(scaler.scale(table.x[:, features]), table))
