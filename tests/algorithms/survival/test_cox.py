import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.stats.multitest import multipletests

from mirgraph.algorithms.survival.cox import cox_regression
from mirgraph.algorithms.survival.design import design
from mirgraph.algorithms.survival.risk_sets import baseline_hazard, martingale_residuals
from mirgraph.algorithms.survival.scan import cox_scan
from mirgraph.errors import InputError
from tests.oracles.kept import ANSWERS, EVENT, PATIENTS, TIME

FEATURES = ["a", "b", "c", "gaps"]


@pytest.mark.parametrize(
    ("name", "adjust", "strata"),
    [("plain", [], []), ("adjusted", ["age", "sex"], []), ("strata", ["age", "sex"], ["site"])],
)
def test_hazard_ratios_intervals_p_and_the_check_of_proportional_hazards_are_those_of_r(name, adjust, strata):
    table = cox_scan(PATIENTS[FEATURES], TIME, EVENT, *design(PATIENTS, PATIENTS[adjust], PATIENTS[strata], set()))
    found = table[["hazard_ratio", "low", "high", "p", "ph_p", "patients", "events"]].to_numpy()
    assert found == pytest.approx(np.array([ANSWERS[f"cox {name} {each}"] for each in FEATURES]), rel=1e-4)
    assert table["fdr"].to_numpy() == pytest.approx(multipletests(table["p"], method="fdr_bh")[1])


def test_coefficients_residuals_and_the_baseline_hazard_are_those_of_r():
    x = PATIENTS[["a", "age"]].to_numpy()
    (coefficients,) = cox_regression(x, TIME, EVENT).coefficients
    assert coefficients == pytest.approx(ANSWERS["coefficients"])
    assert martingale_residuals(TIME, EVENT, x @ coefficients)[:10] == pytest.approx(ANSWERS["martingale"])
    assert baseline_hazard(TIME, EVENT, x @ coefficients, 12) == pytest.approx(ANSWERS["baseline hazard"][0], rel=1e-5)


@given(st.integers(0, 10_000), st.integers(2, 40), st.integers(1, 3))
def test_any_ties_and_strata_match_statsmodels_in_any_order_and_unit(seed, distinct, layers):
    rng = np.random.default_rng(seed)
    x, strata = rng.normal(size=(60, 2)), rng.integers(layers, size=60)
    time, event = rng.integers(distinct, size=60) * 1.0, rng.random(60) < 0.7
    expected = PHReg(time + 1, x / x.std(axis=0, ddof=1), event, strata=strata, ties="efron").fit()
    rows = rng.permutation(60)
    found = cox_scan(pd.DataFrame(1e6 + 100 * x[rows, :1]), time[rows], event[rows], x[rows, 1:], strata[rows]).iloc[0]
    assert [np.log(found["hazard_ratio"]), found["p"]] == pytest.approx(
        [expected.params[0], expected.pvalues[0]], abs=1e-5
    )


def test_a_mirna_with_no_estimate_gets_its_reason_and_spoils_no_other():
    time = PATIENTS["exact"].to_numpy()
    levels = PATIENTS[["a"]].assign(flat=1.0, copy=PATIENTS["age"], ordered=-time, rare=PATIENTS["b"].head(8))
    table = cox_scan(levels, time, EVENT, PATIENTS[["age"]].to_numpy(float))
    assert table["problem"].str.split().str[0].fillna("").tolist() == [
        "",
        "constant,",
        "constant,",
        "without",
        "measured",
    ]
    assert table["fdr"]["a"] == table["p"]["a"] < 0.001 and table["p"].count() == 1


def test_p_is_even_where_nothing_matters_and_an_effect_that_turns_is_flagged():
    rng = np.random.default_rng(0)
    levels, time = pd.DataFrame(rng.normal(size=(300, 1000))), rng.exponential(size=300)
    levels[0] += np.where(time < 0.3, 1.5, 0) - np.where((time > 0.8) & (time < 2), 1.5, 0)
    table = cox_scan(levels, time, rng.random(300) < 0.7)
    assert (table[["p", "ph_p"]] < 0.05).mean().tolist() == pytest.approx([0.05, 0.05], abs=0.02)
    assert table["ph_p"][0] < 1e-6 and table["fdr"][1:].min() > 0.05


@pytest.mark.parametrize(
    ("rows", "adjust", "strata", "message"),
    [
        (5, [], [], "Too few events: . among 5"),
        (25, ["age", "site", "sex"], [], "Too few events for the covariates.*2 for 'site'"),
        (90, ["site"], ["site"], "Cannot adjust for 'site'"),
        (90, [], ["exact"], "90 strata of 90"),
        (90, ["pfs_months"], [], "'pfs_months' is an outcome"),
        (90, [], ["vital_status"], "'vital_status' is an outcome"),
    ],
)
def test_covariates_that_the_patients_cannot_bear_get_a_message(rows, adjust, strata, message):
    frame = PATIENTS.assign(pfs_months=TIME / 2, vital_status=np.where(EVENT, "Dead", "Alive")).head(rows)
    with pytest.raises(InputError, match=message):
        design(frame, frame[adjust], frame[strata], {"time", "event"})
