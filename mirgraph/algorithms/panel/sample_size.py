"""How many patients a study would need to validate a panel precisely (Riley et al. 2021, doi:10.1002/sim.9025)."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from mirgraph.algorithms.panel.truth import Truth
from mirgraph.algorithms.panel.usefulness import calibration_slope, linear_score, observed_risk
from mirgraph.algorithms.stats.roc import Z95

# Riley's widths of the 95% intervals.
RANKING_WIDTH, RATIO_WIDTH, SLOPE_WIDTH = 0.1, 0.2, 0.2
FEWEST_OF_EACH = 100
"""The rule of thumb for cases and for controls, which binds where a panel seems nearly perfect."""
LARGEST_STUDY, LARGEST_SHIFT = 1e9, 100


def _variance(width: float) -> float:
    return (width / (2 * Z95)) ** 2


def for_auc(auc: float, prevalence: float) -> float:
    """By Newcombe's variance of an AUC."""

    def excess(size: float) -> float:
        shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
        variance = auc * (1 - auc) * (1 + (size / 2 - 1) * shape) / (size**2 * prevalence * (1 - prevalence))
        return variance - _variance(RANKING_WIDTH)

    return float(brentq(excess, 2, LARGEST_STUDY)) if excess(2) > 0 else 2


def for_ratio(prevalence: float) -> float:
    """For observed over expected cases, whose interval is found on the log scale."""
    return float((1 - prevalence) / prevalence / _variance(2 * np.arcsinh(RATIO_WIDTH / 2)))


def for_slope(log_odds: np.ndarray, weights: np.ndarray | None = None) -> float:
    """From the Fisher information of a well-calibrated model whose log-odds are spread like these."""
    noise = expit(log_odds) * expit(-log_odds)
    zeroth, first, second = (np.average(noise * log_odds**power, weights=weights) for power in range(3))
    determinant = zeroth * second - first**2
    return float(zeroth / determinant / _variance(SLOPE_WIDTH)) if determinant > 0 else np.nan


def _at_prevalence(truth: Truth, risk: np.ndarray, prevalence: float) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds and weights of these rows, had cases been drawn at that rate."""
    own = truth.case.mean()
    weights = np.where(truth.case, prevalence / own, (1 - prevalence) / (1 - own))
    return linear_score(truth, risk) + logit(prevalence) - logit(own), weights


def validation_size(truth: Truth, risk: np.ndarray, prevalence: float = 0) -> pd.DataFrame:
    """For each aim, the patients and cases needed. A study needs the largest.

    With a follow-up, this cohort's own intervals are narrowed by the root of the size. That assumes a study with the
    same risks and the same length of follow-up.
    """
    everyone, area = np.ones(len(risk), dtype=bool), truth.ranking(risk)
    if truth.follow_up:
        observed, slope = observed_risk(truth, everyone), calibration_slope(truth, risk)
        prevalence, ratio_width = observed.value, (observed.high - observed.low) / observed.value
        widths = np.array([2 * Z95 * np.sqrt(area.variance), ratio_width, slope.high - slope.low])
        sizes = list(len(risk) * (widths / [RANKING_WIDTH, RATIO_WIDTH, SLOPE_WIDTH]) ** 2)
        seen = truth.case.mean()
    else:
        seen = prevalence = prevalence or truth.observed(everyone)
        sizes = [for_auc(area.auc, seen), for_ratio(seen), for_slope(*_at_prevalence(truth, risk, seen))]
    aims = [
        f"the {truth.measure} to within {RANKING_WIDTH / 2:g}",
        f"observed over expected cases to within {RATIO_WIDTH / 2:g}",
        f"the calibration slope to within {SLOPE_WIDTH / 2:g}",
        f"{FEWEST_OF_EACH} cases and {FEWEST_OF_EACH} others",
    ]
    patients = np.ceil(np.round([*sizes, FEWEST_OF_EACH / min(seen, 1 - seen)], 6))
    table = pd.DataFrame({"aim": aims, "patients": patients, "cases": np.round(patients * seen)})
    return table.dropna().astype({"patients": int, "cases": int})
