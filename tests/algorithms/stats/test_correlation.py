import numpy as np
import pandas as pd

from mirgraph.algorithms.stats.correlation import pearson


def test_with_gaps_it_agrees_with_pandas_for_a_vector_and_for_a_matrix():
    rng = np.random.default_rng(0)
    x, y = np.where(rng.random((2, 30, 5)) < 0.2, np.nan, rng.normal(size=(2, 30, 5)))
    np.testing.assert_allclose(pearson(x, y), pd.DataFrame(x).corrwith(pd.DataFrame(y)))
    np.testing.assert_allclose(pearson(x, y[:, 0]), pd.DataFrame(x).corrwith(pd.Series(y[:, 0])))


def test_a_constant_or_empty_column_gets_the_value_that_is_asked_for():
    x, y = np.array([[0.1, np.nan]] * 3), np.array([1.0, 2, 4])
    assert pearson(x, y).tolist() == [0, 0] and np.isnan(pearson(x, y, undefined=np.nan)).all()
