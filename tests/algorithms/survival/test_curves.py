import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.algorithms.survival import concordance, curves
from tests.oracles.kept import ANSWERS, EVENT, PATIENTS, TIME


def test_the_curve_its_band_the_log_rank_test_and_the_median_follow_up_are_those_of_r():
    at = np.array([3, 12, 30])
    found = [curves.kaplan_meier(TIME, EVENT).evaluate(at), *curves.survival_band(TIME, EVENT, at)]
    assert np.ravel(found) == pytest.approx(ANSWERS["kaplan-meier"])
    assert [curves.log_rank_p(TIME, EVENT, (PATIENTS["sex"] == "f").to_numpy())] == pytest.approx(ANSWERS["log-rank"])
    assert [curves.median_follow_up(PATIENTS["exact"].to_numpy(), EVENT)] == pytest.approx(ANSWERS["median follow-up"])


@pytest.mark.parametrize("pairs", [100, 10**6])
def test_the_c_index_its_variance_and_the_test_of_two_are_those_of_r(pairs, monkeypatch):
    monkeypatch.setattr(concordance, "PAIRS_AT_ONCE", pairs)
    risk, rival = PATIENTS["risk"].to_numpy(), PATIENTS["rival"].to_numpy()
    found, test = concordance.c_index(TIME, EVENT, risk), concordance.compare_c(TIME, EVENT, risk, rival)
    assert [found.auc, found.variance] == pytest.approx(ANSWERS["concordance"])
    assert [test.difference, (test.difference / test.z) ** 2] == pytest.approx(ANSWERS["concordance difference"])


@given(st.integers(0, 10_000), st.sampled_from([2, 4.5, 7]))
def test_censoring_weights_give_back_everyone_and_the_kaplan_meier_risk(seed, horizon):
    rng = np.random.default_rng(seed)
    time, event = np.append(rng.integers(10, size=40), 12.0), rng.random(41) < 0.6
    weights = curves.censoring_weights(time, event, horizon)
    risk = 1 - curves.kaplan_meier(time, event).evaluate(horizon)
    assert [weights.mean(), np.mean(weights * event * (time <= horizon))] == pytest.approx([1, risk])
