import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from benchmarks.simulated_cohort import PLANTED, simulate_cohort
from mirgraph.algorithms.panel.scaling import Scaler
from mirgraph.algorithms.panel.screening import Screen
from mirgraph.algorithms.panel.settings import PanelSettings
from tests.clinical import prepared

SETTINGS = PanelSettings()


@given(st.integers(0, 10_000))
def test_rho_and_p_match_scipy_with_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    y, x = rng.normal(size=40).round(1), rng.normal(size=(40, 3)).round(1)
    x[rng.random(40) < 0.3, 1] = np.nan
    screen = Screen.of(x, y, np.arange(40), SETTINGS)
    expected = np.array([spearmanr(column, y, nan_policy="omit") for column in x.T])
    assert np.column_stack([screen.rho, screen.p]) == pytest.approx(expected)


def test_repeated_visits_do_not_shrink_p():
    x, y = np.random.default_rng(0).normal(size=(2, 30, 1))
    once = Screen.of(x, y[:, 0], np.arange(30), SETTINGS)
    assert Screen.of(x.repeat(4, 0), y.repeat(4), np.arange(30).repeat(4), SETTINGS).p == pytest.approx(once.p)


def selected(**settings):
    table, coding, _, _ = prepared(simulate_cohort(), **settings)
    chosen = PanelSettings(**settings)
    screen = Screen.of(table.x, table.severity, table.patients, chosen)
    panel, displaced = screen.select(np.ones_like(table.forced), table.forced, chosen)
    return {coding.names[i] for i in panel}, {coding.names[i]: coding.names[j] for i, j in displaced.items()}


def test_the_planted_items_are_chosen_and_the_weaker_of_a_collinear_pair_goes():
    assert selected() == (set(PLANTED), {"bmi": "weight"})
    assert selected(max_items=2)[0] == {"weight", PLANTED[0]}


def test_forced_items_stay_however_weak_or_collinear():
    assert selected(force=("bmi", "weight", "smoker"))[0] == {*PLANTED, "bmi", "smoker = yes"}
    assert selected(force=("bmi",))[1] == {"weight": "bmi"}


def test_scaling_uses_the_training_range_and_median_and_logs_a_long_tail():
    x = np.column_stack([np.arange(21.0), 2.0 ** np.arange(21)])
    scaled = Scaler.of(x).scale(np.array([[5, 32], [np.nan, np.nan], [-3, 1e9]]))
    assert scaled == pytest.approx(np.array([[0.25, 0.25], [0.5, 0.5], [0, 1]]))
