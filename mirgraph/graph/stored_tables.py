"""Data sets' parsed tables, kept in the graph so that they can be linked anew without their files.

A study's levels are kept once, on its samples, where users' queries find them too. All other tables are blobs.
"""

import io
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mirgraph.graph.blobs import blob_nodes, read_blob
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.client import Client
from mirgraph.graph.scan import scan_arrays
from mirgraph.graph.schema import SAMPLE, STUDY, member_key

LEVELS = "levels"
"""The table of a study's values: samples x features."""


def stored_part(dataset_id: str) -> str:
    return f"rows of {dataset_id}"


def table_nodes(owner: str, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The STORED nodes that keep these tables."""
    kept = {name: frame for name, frame in tables.items() if name != LEVELS}
    return blob_nodes(owner, {name: frame.to_parquet(index=False, compression="zstd") for name, frame in kept.items()})


def read_kept_table(client: Client, owner: str, name: str) -> pd.DataFrame | None:
    import pyarrow.parquet

    data = read_blob(client, owner, name)
    return pyarrow.parquet.ParquetFile(io.BytesIO(data)).read().to_pandas() if data else None


def read_stored_table(client: Client, dataset: DataSet, name: str) -> pd.DataFrame | None:
    """None if it was deleted."""
    if name == LEVELS:
        return _read_levels(client, dataset)
    return read_kept_table(client, stored_part(dataset.id), name)


def study_tables(client: Client) -> list[DataSet]:
    """The data sets that have LEVELS."""
    return [each for each in read_catalog(client).values() if each.is_study]


def study_part(dataset: DataSet) -> str:
    return f"study:{dataset.details['group']}"


def levels_property(dataset: DataSet) -> str:
    return f"{dataset.details['kind']}_values"


def sample_keys(dataset: DataSet, samples: Sequence[str]) -> list[str]:
    return [member_key(STUDY, dataset.details["group"], name) for name in samples]


def _read_levels(client: Client, dataset: DataSet) -> pd.DataFrame | None:
    samples, features = (read_stored_table(client, dataset, name) for name in ("samples", "features"))
    if samples is None or features is None:
        return None
    rows = {key: row for row, key in enumerate(sample_keys(dataset, samples["name"].tolist()))}
    values = np.empty((len(samples), len(features)))

    def place(key: str, array: np.ndarray | None) -> bool:
        if is_whole := array is not None and len(array) == len(features):
            values[rows[key]] = array
        return is_whole

    if sum(scan_arrays(client, SAMPLE, levels_property(dataset), list(rows), place)) < len(rows):
        return None
    return pd.DataFrame(values, samples["name"].tolist(), features["name"].tolist(), copy=False)
