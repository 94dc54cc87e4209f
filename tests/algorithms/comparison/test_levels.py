"""The quick trimming and medians, against SciPy's ranks and NumPy's medians."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from mirgraph.algorithms.comparison import counts, levels

SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 30))


@given(arrays(float, SHAPES, elements=st.sampled_from([-1, 0, 0.5, 2, 3, np.inf])), st.sampled_from([0.05, 0.3]))
def test_equal_values_are_trimmed_by_their_mean_rank(values, trim):
    count, ranks = np.isfinite(values).sum(axis=1, keepdims=True), rankdata(values, axis=1)
    cut = np.floor(count * trim)
    assert (counts._inside(values, trim) == ((ranks >= cut + 1) & (ranks <= count - cut))).all()


@given(arrays(float, SHAPES, elements=st.floats(-9, 9) | st.just(np.nan)))
def test_a_median_skips_what_is_missing(values):
    expected = np.ma.median(np.ma.masked_invalid(values), axis=1).filled(np.nan)
    np.testing.assert_allclose(levels._medians(values), expected)


def test_library_sizes_do_not_depend_on_how_many_samples_are_taken_at_once(monkeypatch):
    reads = np.random.default_rng(0).poisson(np.geomspace(1, 5000, 60), (9, 60)).astype(float)
    together = counts.tmm_libraries(reads)
    monkeypatch.setattr(counts, "CELLS_AT_ONCE", 1)
    np.testing.assert_allclose(counts.tmm_libraries(reads), together)
