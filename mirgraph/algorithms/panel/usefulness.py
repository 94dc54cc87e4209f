"""Whether risks can be believed and acted on: calibration, the Brier score, predictive values and net benefit."""

import numpy as np
import pandas as pd
from scipy.special import logit

from mirgraph.algorithms.panel.truth import Estimate, Truth
from mirgraph.algorithms.stats.roc import Z95
from mirgraph.algorithms.survival.cox import cox_regression
from mirgraph.algorithms.survival.curves import survival_band

SUREST = 1e-12
THRESHOLDS = np.arange(2, 100, 2) / 100
MOST_GROUPS, FEWEST_GROUPS, ROWS_IN_GROUP = 10, 3, 30
NO_ESTIMATE = Estimate(np.nan, np.nan, np.nan)


def linear_score(truth: Truth, risk: np.ndarray) -> np.ndarray:
    """Log-odds, or with a follow-up the log of the cumulative hazard."""
    risk = np.clip(risk, SUREST, 1 - SUREST)
    return np.asarray(np.log(-np.log1p(-risk)) if truth.follow_up else logit(risk))


def brier(truth: Truth, risk: np.ndarray) -> float:
    return float(np.mean(truth.weights * (truth.case - risk) ** 2))


def _logistic_slope(truth: Truth, score: np.ndarray) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression

    cases, controls = score[truth.case], score[~truth.case]
    if cases.min() >= controls.max() or cases.max() <= controls.min():
        return np.nan, np.nan
    x = np.column_stack([(score - score.mean()) / score.std(), np.ones(len(score))])
    fitted = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(x[:, :1], truth.case)
    chance = fitted.predict_proba(x[:, :1])[:, 1]
    covariance = np.linalg.pinv((x.T * chance * (1 - chance)) @ x)
    if truth.patients.max() + 1 < len(score):
        # A patient's visits are not independent, which the sandwich allows for.
        pulls = pd.DataFrame(x * (truth.case - chance)[:, None]).groupby(truth.patients).sum().to_numpy()
        covariance = covariance @ pulls.T @ pulls @ covariance
    return fitted.coef_[0, 0] / score.std(), np.sqrt(covariance[0, 0]) / score.std()


def calibration_slope(truth: Truth, risk: np.ndarray) -> Estimate:
    """Below 1, the risks are too extreme. There is none if the score parts cases from controls without a fault."""
    score = linear_score(truth, risk)
    if not np.ptp(score):
        return NO_ESTIMATE
    if truth.follow_up:
        fit = cox_regression(score[:, None], truth.follow_up.time, truth.follow_up.event)
        slope, error = (fit.coefficients[0, 0], fit.errors[0, 0]) if fit.finite.all() else (np.nan, np.nan)
    else:
        slope, error = _logistic_slope(truth, score)
    return Estimate(float(slope), float(slope - Z95 * error), float(slope + Z95 * error))


def observed_risk(truth: Truth, rows: np.ndarray) -> Estimate:
    """`Truth.observed`, with Wilson's interval, or with a follow-up Greenwood's on the log-log scale."""
    if truth.follow_up is None:
        return truth.share(truth.case, rows)
    own, risk = truth.follow_up.rows(rows), truth.observed(rows)
    if not 0 < risk < 1:
        return Estimate(risk, np.nan, np.nan)
    low, high = survival_band(own.time, own.event, np.array([own.horizon]))[:, 0]
    return Estimate(risk, float(1 - high), float(1 - low))


def calibration_curve(truth: Truth, risk: np.ndarray) -> pd.DataFrame:
    """For groups of equal size in order of risk: predicted, and observed with its interval."""
    count = int(np.clip(len(risk) // ROWS_IN_GROUP, FEWEST_GROUPS, MOST_GROUPS))
    group = np.searchsorted(np.quantile(risk, np.arange(1, count) / count), risk)
    rows = [(risk[group == each].mean(), *observed_risk(truth, group == each)) for each in np.unique(group)]
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high"])


def net_benefit(truth: Truth, risk: np.ndarray, thresholds: np.ndarray = THRESHOLDS) -> np.ndarray:
    """Per patient, the cases found less the false alarms at each threshold's odds (Vickers and Elkin 2006)."""
    treated = risk >= thresholds[:, None]
    right = np.nan_to_num([truth.observed(rows) for rows in treated])
    return np.asarray(treated.mean(axis=1) * (right - (1 - right) * thresholds / (1 - thresholds)))


def predictive_values(sensitivity: float, specificity: float, prevalence: float) -> tuple[float, float]:
    """By Bayes' rule: the share of positives that are cases, and of negatives that are not."""
    right = np.array([sensitivity * prevalence, specificity * (1 - prevalence)])
    wrong = np.array([(1 - specificity) * (1 - prevalence), (1 - sensitivity) * prevalence])
    positive, negative = right / np.where(right + wrong > 0, right + wrong, np.nan)
    return float(positive), float(negative)
