import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss
from statsmodels.api import Logit, add_constant

from mirgraph.algorithms.panel import sample_size, summary, usefulness
from mirgraph.algorithms.panel.description import describe
from mirgraph.algorithms.panel.truth import FollowUp, Truth
from tests.oracles.kept import ANSWERS, EVENT, PATIENTS

RISK, HORIZON, THRESHOLDS = PATIENTS["risk"].to_numpy(), 13, np.array([0.1, 0.3, 0.5])
ROWS = PATIENTS[["case"]].assign(patient=PATIENTS.index, severity=PATIENTS["case"] * 1.0)
ROWS = ROWS.assign(sparse=RISK, sparse_positive=RISK >= 0.5)


def followed(column):
    case = FollowUp(PATIENTS[column].to_numpy(), EVENT, HORIZON).case
    return ROWS.assign(outcome=PATIENTS[column] * 1.0, event=EVENT, horizon=HORIZON, case=case)


def with_interval(found, name):
    return found[[name, f"{name}_low", f"{name}_high"]].tolist()


def test_a_diagnostic_panels_figures_are_those_of_r_scikit_learn_and_dcurves():
    found, truth = summary.performance(ROWS).iloc[0], Truth.of(ROWS)
    for name, answer in (("sensitivity",) * 2, ("specificity",) * 2, ("calibration_slope", "slope")):
        assert with_interval(found, name) == pytest.approx(ANSWERS[answer], rel=1e-5)
    assert [found["ppv"], found["npv"]] == pytest.approx(ANSWERS["predictive values"])
    assert found["brier"] == pytest.approx(brier_score_loss(truth.case, RISK))
    curve = usefulness.calibration_curve(truth, RISK)[["observed", "predicted"]].to_numpy().T
    assert curve == pytest.approx(np.array(calibration_curve(truth.case, RISK, n_bins=3, strategy="quantile")))
    assert usefulness.net_benefit(truth, RISK, THRESHOLDS) == pytest.approx(ANSWERS["net benefit"])


def test_a_prognostic_panels_figures_are_those_of_r_scikit_survival_and_dcurves():
    exact, tied = (summary.performance(followed(column)).iloc[0] for column in ("exact", "time"))
    assert [exact["auc"], exact["brier"]] == pytest.approx([*ANSWERS["auc in time"], *ANSWERS["brier in time"]])
    assert tied["c_index"] == pytest.approx(ANSWERS["concordance"][0])
    assert with_interval(tied, "calibration_slope") == pytest.approx(ANSWERS["slope in time"])
    truth = Truth.of(followed("time"))
    assert usefulness.net_benefit(truth, RISK, THRESHOLDS) == pytest.approx(ANSWERS["net benefit in time"])
    assert usefulness.observed_risk(truth, RISK > 0) == pytest.approx(1 - ANSWERS["kaplan-meier"][[1, 7, 4]])


def test_predictive_values_at_a_prevalence_are_those_of_a_cohort_with_it():
    rare = pd.concat([ROWS, *[ROWS[~ROWS["case"]]] * 9], ignore_index=True)
    found, is_positive = summary.performance(ROWS, rare["case"].mean()).iloc[0], rare["sparse_positive"]
    assert [found["ppv"], 1 - found["npv"]] == pytest.approx(
        [rare["case"][s].mean() for s in (is_positive, ~is_positive)]
    )


def test_repeated_visits_narrow_no_interval():
    once, thrice = (summary.performance(pd.concat([ROWS] * count)).iloc[0] for count in (1, 3))
    assert with_interval(thrice, "sensitivity") == pytest.approx(with_interval(once, "sensitivity"))
    robust = Logit(ROWS["case"], add_constant(np.log(RISK / (1 - RISK)))).fit(disp=False, cov_type="HC0")
    assert with_interval(thrice, "calibration_slope")[1:] == pytest.approx(robust.conf_int().iloc[1].tolist(), rel=1e-5)


def test_the_size_of_a_validation_study_is_that_of_pmvalsampsize():
    log_odds = -1.8 + 1.3 * ndtri(np.arange(0.5, 20_000) / 20_000)
    found = [sample_size.for_ratio(0.2), sample_size.for_slope(log_odds), sample_size.for_auc(0.8, 0.2)]
    # It searches in steps, and draws its log-odds at random.
    assert found == pytest.approx(ANSWERS["study size"], rel=0.01)
    common, rare = (sample_size.validation_size(Truth.of(ROWS), RISK, share)["patients"] for share in (0.4, 0.02))
    assert (rare > common).all() and rare.iloc[-1] == 5000


def test_a_prognostic_study_of_the_advised_size_has_the_promised_interval():
    rows = followed("time")
    needed = sample_size.validation_size(Truth.of(rows), RISK)["patients"][0]
    assert 2 * 1.96 * np.sqrt(ANSWERS["concordance"][1] * len(rows) / needed) == pytest.approx(0.1, rel=0.01)


def test_the_table_of_the_cohort_has_the_quartiles_of_r_and_counts_the_gaps():
    values = PATIENTS[["age", "gaps"]].assign(male=(PATIENTS["sex"] == "m") * 1.0)
    table, men = describe(values, followed("time")).set_index("item"), int(values["male"].sum())
    assert table["with an event"]["age"] == "{:g} ({:g} to {:g})".format(*ANSWERS["cohort"])
    assert table["all"]["male"] == f"{men} ({men / 90:.0%})" and table["censored"]["patients"] == "37"
    assert table["missing"]["gaps"] == 90 - ANSWERS["cox plain gaps"][5]
