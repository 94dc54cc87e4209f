"""Matching and sorting millions of node keys, or pairs of them, as numbers."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

KEYS = pa.large_string()
"""As pandas holds text, so that it need not copy them."""


def key_codes(*tables: pa.Table) -> np.ndarray:
    """For each row of these tables of up to three keys, a number that sorts as its keys do."""
    codes = np.zeros(sum(map(len, tables)), np.int64)
    for columns in zip(*(table.columns for table in tables), strict=True):
        coded = [column.dictionary_encode().combine_chunks() for column in columns]
        keys = pa.chunked_array([each.dictionary.cast(KEYS) for each in coded]).unique().sort()
        codes *= len(keys)
        codes += np.concatenate([pc.index_in(each.dictionary, keys).take(each.indices).to_numpy() for each in coded])
    return codes


def pairs_among(pairs: pa.Table, others: pa.Table) -> np.ndarray:
    """A flag for each row of `pairs` that `others` has too."""
    own, theirs = np.split(key_codes(pairs, others), [len(pairs)])
    return np.asarray(pd.Index(own).isin(theirs))
