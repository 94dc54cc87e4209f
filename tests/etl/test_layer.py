import pandas as pd
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.etl.layer import Pairs

ROW = st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), st.none() | st.integers(1, 5), st.booleans())


@given(st.lists(ROW, max_size=15))
def test_pairs_gather_each_edges_sorted_distinct_values(rows):
    frame = pd.DataFrame(rows, columns=["a", "b", "value", "flag"]).astype({"value": "Int64", "flag": bool})
    pairs = Pairs(frame, "a", "b")
    keys = list(pairs.frame.itertuples(index=False, name=None))
    assert sorted(keys) == sorted({row[:2] for row in rows})
    own = [[row for row in rows if row[:2] == key] for key in keys]
    assert pairs.lists(frame["value"]).tolist() == [sorted({row[2] for row in each} - {None}) for each in own]
    flagged = [{row[2] for row in each if row[3]} for each in own]
    expected = [sorted(values - {None}) if values else None for values in flagged]
    assert pa.array(pairs.lists(frame["value"], frame["flag"])).to_pylist() == expected
