"""Against R's limma and edgeR, whose results oracle.R wrote, and against what must hold for any data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.algorithms.comparison.differences import differences
from mirgraph.algorithms.comparison.groups import Groups
from mirgraph.algorithms.comparison.levels import Kind, kind_of
from mirgraph.algorithms.comparison.linear import Design, fit
from mirgraph.algorithms.measurements import Assay
from mirgraph.errors import InputError

FOLDER = Path(__file__).parent
SIMULATED = pd.read_csv(FOLDER / "simulated.csv", index_col=0)
ABOUT, COUNTS = SIMULATED.iloc[:, :4].astype(str), SIMULATED.iloc[:, 4:].astype(float)
LOGS = np.log2(COUNTS.loc[:, (COUNTS >= 10).all()] + 0.5).sub(np.log2(COUNTS.sum(axis=1) / 1e6), axis=0)
IS_CASE = ABOUT["case"] == "1"


def assay(values, scale="linear", **more):
    return Assay(values, values.columns.to_series(), scale, **more)


def groups(is_case=IS_CASE, patients=None, covariates=(), pairs=None):
    patients = is_case.index.to_series() if patients is None else patients
    return Groups(is_case, patients, pd.DataFrame(dict(covariates), is_case.index), pairs)


@pytest.mark.parametrize("design", ["plain", "adjusted", "paired"])
@pytest.mark.parametrize("kind", ["counts", "logs", "gaps"])
def test_it_matches_limma(kind, design):
    samples, features = np.indices(LOGS.shape) + 1
    values = {"counts": COUNTS, "logs": LOGS, "gaps": LOGS.mask((features * 7 + samples * 3) % 11 == 0)}[kind]
    asked = {"adjusted": dict(covariates=ABOUT[["age", "batch"]]), "paired": dict(pairs=ABOUT["pair"])}.get(design, {})
    found = differences(assay(values, "linear" if kind == "counts" else "log"), groups(**asked)).table
    expected = pd.read_csv(FOLDER / "limma.csv", index_col=[0, 1]).sort_index().loc[f"{kind} {design}"]
    assert set(found.index) == set(expected.index)
    np.testing.assert_allclose(found.loc[expected.index, expected.columns], expected, rtol=1e-4)


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize("size", [3, 12])
def test_shuffled_labels_hold_the_error_rate_although_patients_give_three_samples_each(scale, size):
    rng, false, any_hit = np.random.default_rng(0), [], []
    patients = np.repeat(np.arange(2 * size), 3)
    levels = rng.uniform(4, 12, 200) + rng.normal(0, rng.uniform(0.3, 1, 200), (2 * size, 200))[patients]
    levels += rng.normal(0, 0.1, levels.shape)
    values = pd.DataFrame(rng.poisson(2**levels) if scale == "linear" else levels, dtype=float).rename(index=str)
    for _ in range(20):
        is_case = pd.Series(rng.permutation(2 * size)[patients] < size, values.index)
        table = differences(assay(values, scale), groups(is_case, pd.Series(patients, values.index))).table
        false.append((table["p"] < 0.05).mean())
        any_hit.append((table["fdr"] < 0.05).any())
    assert 0.03 < np.mean(false) < 0.065 and sum(any_hit) <= 3


def test_ct_values_run_the_other_way_and_log10_is_converted():
    plain = differences(assay(LOGS, "log"), groups()).table
    for other in (assay(10 - LOGS, "ct"), assay(LOGS / np.log2(10), "log", base=10)):
        found = differences(other, groups()).table
        np.testing.assert_allclose(found[["log2_fold_change", "p"]], plain[["log2_fold_change", "p"]], rtol=1e-6)


def test_raw_ct_values_are_freed_of_each_samples_amount_of_rna():
    plain, more_rna = 40 - LOGS, (40 - LOGS).sub(2.0 * IS_CASE, axis=0)
    one, other = (differences(assay(each, "ct"), groups()).table["log2_fold_change"] for each in (plain, more_rna))
    assert (one - other).abs().max() < 0.25
    with pytest.raises(InputError, match="--reference"):
        differences(assay(plain.iloc[:, :5], "ct"), groups())
    by_reference = differences(assay(more_rna.iloc[:, :5], "ct"), groups(), (LOGS.columns[0],)).table
    deltas = LOGS.iloc[:, 1:5].sub(LOGS.iloc[:, 0], axis=0).groupby(IS_CASE).mean()
    np.testing.assert_allclose(by_reference["log2_fold_change"], deltas.loc[True] - deltas.loc[False])


def test_reads_per_million_are_recognised_also_after_tmm():
    rpm = COUNTS.div(COUNTS.sum(axis=1), axis=0) * 1e6
    rescaled = rpm.mul(np.linspace(0.55, 1.6, len(rpm)), axis=0)
    kinds = [kind_of(assay(each)) for each in (COUNTS, rpm, rescaled, rescaled + 50)]
    assert kinds == [Kind.COUNTS, Kind.PER_MILLION, Kind.PER_MILLION, Kind.LINEAR]


def test_a_mirna_seen_in_one_group_only_is_left_out_by_name():
    values = LOGS.assign(only_in_cases=LOGS.iloc[:, 0].where(IS_CASE))
    assert differences(assay(values, "log"), groups()).left_out["only_in_cases"] == "detected in too few controls"


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (groups(covariates={"plate": IS_CASE.map({True: "A", False: "B"})}), "wholly confounded with plate"),
        (groups(pd.Series(COUNTS.index == "s00", COUNTS.index)), "the cases has 1 sample"),
        (groups(patients=ABOUT["case"]), "7 samples, all of one patient"),
        (groups(pairs=ABOUT["case"]), "No value of case has both"),
    ],
)
def test_a_design_that_cannot_tell_is_refused_by_name(asked, message):
    with pytest.raises(InputError, match=message):
        differences(assay(COUNTS), asked)


@given(st.integers(0, 10**6), st.floats(0, 0.9))
def test_correlated_pairs_give_what_generalised_least_squares_gives(seed, correlation):
    rng, blocks = np.random.default_rng(seed), np.array([0, 0, 1, 1, 2, 2, 3, 4, 5, 6])
    x = np.column_stack([np.ones(10), np.arange(10) % 2, rng.normal(size=10)])
    y, weights = rng.normal(size=(10, 1)), rng.uniform(0.5, 2, (10, 1))
    covariance = np.where(np.eye(10), 1, correlation * (blocks[:, None] == blocks)) / np.sqrt(weights * weights.T)
    expected, found = sm.GLS(y, x, covariance).fit(), fit(y, Design(x, blocks, correlation), weights)
    assert found.change[0] == pytest.approx(expected.params[1])
    assert (found.unscaled * found.variance)[0] ** 0.5 == pytest.approx(expected.bse[1])
