import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.algorithms.shortlist.profiles import main_features

ROW = st.tuples(*map(st.sampled_from, ("ab", "xy", [np.nan, -1.0, 2.0], [0.1, 0.2])))


@given(st.lists(ROW, max_size=12), st.randoms())
def test_the_main_feature_is_the_most_abundant_then_the_most_precise_then_the_first_by_name(rows, random):
    changes = pd.DataFrame(rows, columns=["comparison", "mirna", "level", "se"])
    changes["feature"] = random.sample("cdefghijklmn", len(changes))
    ordered = changes.sort_values(["level", "se", "feature"], ascending=[False, True, True])
    expected = ordered.drop_duplicates(["comparison", "mirna"])["feature"]
    assert sorted(main_features(changes.set_axis([0] * len(changes)))["feature"]) == sorted(expected)
