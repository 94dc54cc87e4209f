"""Pooling, borrowing and the chance of replicating, on simulated comparisons whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.algorithms.evaluation.studies import OTHERS, OWN, hold_out_studies, share_replicated
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.measured import Measured
from mirgraph.algorithms.shortlist.expectation import Evidence
from mirgraph.algorithms.shortlist.pooling import random_effects
from mirgraph.algorithms.shortlist.profiles import main_features, overlaps
from mirgraph.algorithms.shortlist.replication import chance
from tests.algorithms.planted import comparison_tables

MIRNAS = pd.Index([f"hsa-mir-{n}" for n in range(1000, 1400)])
TUMOURS = [f"T{n}" for n in range(8)]
SIDE_TABLES = {
    "disease_parents": pd.DataFrame({"child": [*TUMOURS, "T0 subtype"], "parent": [*["tumours"] * len(TUMOURS), "T0"]}),
    "tumours": pd.DataFrame({"disease": [*TUMOURS, "T0 subtype"]}),
    "doubtful": pd.DataFrame({"mirna": MIRNAS[:0]}),
}


def noise(seed, sd=1.0):
    return np.random.default_rng(seed).normal(0, sd, len(MIRNAS))


def truth(n, shared=0.7):
    return shared * noise(100) + (1 - shared**2) ** 0.5 * noise(200 + n)


def others(shared=0.7):
    return {each: (each, truth(n, shared) + noise(n, 0.5)) for n, each in enumerate(TUMOURS) if n}


def expect(studies, disease="T0", material="tissue", **about):
    return Evidence.of({**SIDE_TABLES, **comparison_tables(studies, MIRNAS, **about)}, material).expect(disease)


def test_independent_studies_pool_as_in_metafor():
    """rma(y, sei = se, tau2 = 0.3) of metafor 3.8."""
    y, se = np.array([[1.2, 0.4, 2.1, 0.9]]).T, np.array([[0.2, 0.5, 0.35, 0.15]]).T
    change, variance, _ = random_effects(y, se, np.eye(4), 0.3)
    assert (change[0], variance[0] ** 0.5) == pytest.approx((1.175105, 0.3126986), rel=1e-6)


def test_a_study_loaded_twice_counts_once_and_a_second_study_narrows_the_interval():
    first, second = (("T0", truth(0) + noise(seed, 0.5)) for seed in (1, 2))
    same = dict(samples=[[1, 2]] * 2, weights=[[1, -1]] * 2)
    once, twice, both = (
        expect({"a": first}),
        expect({"a": first, "b": first}, **same),
        expect({"a": first, "b": second}),
    )
    columns = ["log2_fold_change", "low", "high", "chance", "patients"]
    pd.testing.assert_frame_equal(twice.table[columns], once.table[columns])
    widths = [(each.table["high"] - each.table["low"]).mean() for each in (once, both)]
    assert widths[1] < 0.85 * widths[0] and set(both.table["patients"]) == {80}


def test_shared_controls_correlate_by_half_also_in_result_tables_of_one_study():
    comparisons = pd.DataFrame({"samples": [[1, 9], [2, 9], [], [], []], "study": ["", "", "x", "X", ""]})
    found = overlaps(comparisons.assign(weights=[[1, -1], [1, -1], [], [], []]))
    assert found[np.triu_indices(5, 1)].tolist() == pytest.approx([0.5, 0, 0, 0, 0, 0, 0, 0.5, 0, 0])


@pytest.mark.parametrize("count", [1, 4])
def test_intervals_cover_the_truth(count):
    studies = {f"s{n}": ("T0", truth(0) + noise(50 + n, 0.6)) for n in range(count)}
    table = expect(studies | others()).table
    assert 0.9 < ((table["low"] < truth(0)) & (truth(0) < table["high"])).mean() <= 0.995


def test_related_diseases_help_a_pilot_only_if_they_have_predicted_each_other():
    def error(shared, lenders):
        pilot = {"pilot": ("T0", truth(0, shared) + noise(9, 1.0))}
        return (expect(pilot | lenders, se=0.8).table["log2_fold_change"] - truth(0, shared)).std()

    assert error(0.8, others(0.8)) < 0.85 * error(0.8, {})
    assert error(0, others(0)) < 1.02 * error(0, {})
    assert expect(others(0)) is None and set(expect(others()).table["comparisons"]) == {0}


def test_tumours_lend_to_tumours_only_and_materials_stay_apart():
    assert expect(others(), "heart failure") is None and expect(others(), material="serum") is None
    studies = {"tissue": ("T0", truth(0)), "serum": ("T0", -truth(0))}
    tables = {**SIDE_TABLES, **comparison_tables(studies, MIRNAS, material=list(studies))}
    assert (np.sign(Evidence.of(tables, "serum").expect("T0").table["log2_fold_change"]) == -np.sign(truth(0))).all()


def test_diseases_that_share_their_controls_lend_nothing_to_each_other():
    controls = noise(7, 0.5)
    studies = {each: (each, noise(n, 0.5) - controls) for n, each in enumerate(TUMOURS)}
    shared = dict(samples=[[n, 99] for n in range(8)], weights=[[1, -1]] * 8)
    assert expect(studies, **shared).lenders.empty and len(expect(studies).lenders) == 7


def test_a_narrower_disease_counts_as_own_and_a_broader_one_only_lends():
    assert expect({"a": ("T0 subtype", truth(0))}).own["comparison"].tolist() == ["a"]
    found = expect({"a": ("T0", truth(0))}, "T0 subtype")
    assert found.own.empty and found.lenders.index.tolist() == ["T0"]


def test_a_study_of_nothing_promises_nothing_and_one_clear_change_in_it_stands():
    values = noise(3, 0.2)
    values[0] = 3
    table = expect({"a": ("T0", values)}).table
    assert table["chance"][1:].max() < 0.2 < 0.8 < table["chance"].iloc[0] and table["log2_fold_change"].iloc[0] > 2.8


def test_a_few_chosen_mirnas_do_not_inflate_the_others():
    panel = np.where(np.arange(len(MIRNAS)) < 3, 5.0, np.nan)
    alone, beside = expect(others()).table, expect({"qPCR": ("T0", panel)} | others()).table
    assert beside["log2_fold_change"][3:].abs().mean() < 1.6 * alone["log2_fold_change"][3:].abs().mean()
    assert (beside["direction"][:3] == "up").all()


def test_the_abundant_arm_speaks_for_a_mirna_however_lucky_the_other():
    rows = pd.DataFrame({"feature": ["5p", "3p"], "level": [9.0, 2.0], "se": [0.3, 0.1], "p": [0.5, 1e-9]})
    assert main_features(rows.assign(comparison="a", mirna="m"))["feature"].tolist() == ["5p"]


@given(st.floats(-8, 8), st.floats(0.01, 4), st.floats(0.1, 3), st.floats(-3, 17))
def test_the_chance_rises_with_the_change_and_the_level(change, variance, spread, level):
    plain, larger, higher = (
        chance(*np.array([size, variance, spread, height]))
        for size, height in ((change, level), (abs(change) + 0.5, level), (change, level + 1))
    )
    assert 0 <= plain <= min(larger, higher) <= 1


def test_a_held_out_study_is_hidden_with_all_that_shares_its_samples_and_known_mirnas_are_not_ranked():
    studies = {"a": ("T0", noise(31, 2)), "a again": ("T0", noise(31, 2)), "b": ("T1", truth(1)), "c": ("T1", truth(1))}
    samples = dict(samples=[[1, 2], [1, 2], [3, 4], [5, 6]], weights=[[1, -1]] * 4)
    known = pd.DataFrame({"mirna": MIRNAS[:200], "disease": "T1", "pmid": 0, "category": "", "causal": False})
    knowledge = Knowledge(TUMOURS, MIRNAS, known, **SIDE_TABLES, **comparison_tables(studies, MIRNAS, **samples))
    picks = hold_out_studies(knowledge, {"measured": Measured()}, 20)
    assert picks.groupby("comparison")["stratum"].first().str.removeprefix("tissue, ").to_dict() == {
        **dict.fromkeys(["a", "a again"], OTHERS),
        **dict.fromkeys(["b", "c"], OWN),
    }
    assert not picks["mirna"][picks["disease"] == "T1"].isin(known["mirna"]).any()
    figures = share_replicated(picks[(picks["method"] == "measured") & (picks["disease"] == "T1")])
    # Wilson's interval for 40 of 40.
    assert figures.tolist() == pytest.approx([2, 1, 0.9124, 1], abs=1e-4)
