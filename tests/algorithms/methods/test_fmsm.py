import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.degree import Degree
from mirgraph.algorithms.methods.fmsm import FMSM
from mirgraph.algorithms.registry import make_method
from mirgraph.errors import InputError, MethodError
from tests.algorithms.methods import plain_fmsm


def knowledge(seed, diseases=7, mirnas=12, density=0.3, **tables):
    known = np.random.default_rng(seed).random((diseases, mirnas)) < density
    known[np.arange(diseases), np.arange(diseases)] = True
    rows = pd.DataFrame(
        [(f"m{m:02d}", f"d{d:02d}", 0) for d, m in np.argwhere(known)], columns=["mirna", "disease", "pmid"]
    )
    return Knowledge(rows["disease"], [f"m{m:02d}" for m in range(mirnas)], rows, **tables)


@given(
    seed=st.integers(0, 1000),
    density=st.sampled_from([0.0, 0.2, 0.7]),
    alpha=st.sampled_from([0.0, 0.5, 1.0]),
    beta=st.sampled_from([0.0, 0.1, 30.0]),
)
def test_the_fast_kernel_matches_the_plain_transcription(seed, density, alpha, beta):
    data = knowledge(seed, density=density)
    method = FMSM(seed=seed, epochs=5, alpha=alpha, beta=beta, mirna_bias_reg=0.3, disease_weight=0.7, mirna_weight=1.2)
    known = data.known
    kernel = rbf_kernel(known, gamma=1 / known.sum(axis=1).mean())
    mirnas = method.mirna_similarity(data)
    expected = plain_fmsm.equation_14(method, known, plain_fmsm.train(method, known, mirnas), kernel, mirnas)
    np.testing.assert_allclose(method.fit(data).scores[known == 0], expected[known == 0], atol=2e-4)


def test_an_epoch_visits_every_known_cell_and_rho_times_as_many_others():
    known = knowledge(0, 20, 40, 0.1).known
    first, second = FMSM(epochs=2).schedule(known)
    assert known.ravel()[first].sum() == known.sum() and len(set(first)) == len(first) == 4 * known.sum()
    assert set(first) != set(second)


def test_mirna_similarity_is_the_mean_of_expression_and_kernel():
    profiles = pd.DataFrame([[0, 1, 3], [1, 3, 7], [7, 3, 1], [0, 3, 0]], ["m00", "m01", "m02", "m03"], list("abc"))
    data = knowledge(1, profiles=profiles)
    both, kernel = FMSM().mirna_similarity(data), FMSM(similarity="kernel").mirna_similarity(data)
    np.testing.assert_allclose(both[0, 1:5], (np.array([1, 0, 0.5, 0]) + kernel[0, 1:5]) / 2)


def test_divergence_is_an_error():
    with pytest.raises(MethodError, match=r"diverged.*Lower eta"):
        FMSM(eta=50.0).fit(knowledge(0))


def test_it_says_when_it_runs_without_an_atlas():
    assert "without expression similarity" in FMSM(epochs=1).fit(knowledge(0)).notes[0]


def test_a_disease_without_mirnas_is_skipped_and_changes_no_other_score():
    data = knowledge(2)
    more = Knowledge([*data.diseases, "zz"], data.mirnas, data.associations)
    fit = FMSM(epochs=3).fit(more)
    assert list(fit.skipped) == ["zz"]
    np.testing.assert_allclose(fit.scores[:-1], FMSM(epochs=3).fit(data).scores, atol=1e-12)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"alpha": "2"}, "alpha must be from 0 to 1, not 2.0"), ({"eta": "nan"}, "finite"), ({"etta": 1}, "no parameter")],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(InputError, match=message):
        make_method("fmsm", parameters)


def test_degree_multiplies_the_two_counts_plus_one():
    rows = pd.DataFrame({"mirna": ["a", "a", "b"], "disease": ["x", "y", "x"]})
    assert Degree().fit(Knowledge(["x", "y"], ["a", "b"], rows)).scores.tolist() == [[9, 6], [6, 4]]
