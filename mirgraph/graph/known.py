"""What counts as known. A miRNA that is known for a disease is known for every broader one, and is no prediction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.algorithms.hierarchy import semantic_values
from mirgraph.graph.client import Client
from mirgraph.graph.keys import pairs_among
from mirgraph.graph.scan import read_edges, read_nodes
from mirgraph.graph.schema import ASSOCIATED_WITH, DISEASE, DISEASE_IS_A

PAIR = ["start", "end"]
BROADER = {"known_for": "str", "known_for_id": "str", "known_for_papers": "Int64"}
"""The columns that name the nearest broader disease for which a candidate is known."""


def _ancestors(diseases: pd.Series, parents: pd.DataFrame) -> pd.DataFrame:
    """Each disease ("end") with itself and each broader one ("above"), and the fewest "steps" up to it."""
    keys = diseases.unique().tolist()
    # With each step up, a value halves.
    halved = semantic_values(keys, parents.set_axis(["child", "parent"], axis=1), decay=0.5)
    rows = [
        (key, above, -math.log2(value)) for key, own in zip(keys, halved, strict=True) for above, value in own.items()
    ]
    return pd.DataFrame(rows, columns=["end", "above", "steps"]).astype({"end": "str", "above": "str", "steps": int})


@dataclass(frozen=True)
class Record:
    """The published record, as the graph has it or is about to."""

    associations: pd.DataFrame
    """start, end and papers."""
    parents: pd.DataFrame
    names: pd.Series

    @classmethod
    def read(
        cls,
        client: Client,
        associations: pd.DataFrame | None = None,
        parents: pd.DataFrame | None = None,
        names: pd.Series | None = None,
    ) -> "Record":
        """From the graph, but for the tables that a change is about to put there."""
        associations = read_edges(client, ASSOCIATED_WITH, "pmids") if associations is None else associations
        papers = associations["pmids"].list.len().fillna(0) if len(associations) else 0
        return cls(
            associations[PAIR].astype("str").assign(papers=papers),
            (read_edges(client, DISEASE_IS_A) if parents is None else parents)[PAIR].astype("str"),
            read_nodes(client, DISEASE, "name").set_index("key")["name"] if names is None else names,
        )

    @property
    def hierarchy(self) -> pd.DataFrame:
        return self.parents.set_axis(["child", "parent"], axis=1)

    def known(self) -> pd.DataFrame:
        """The pairs that are known for the disease or for a narrower one."""
        rows = self.associations.merge(_ancestors(self.associations["end"], self.parents))
        return rows[["start", "above"]].set_axis(PAIR, axis=1).drop_duplicates(ignore_index=True)

    def is_known(self, pairs: pd.DataFrame) -> np.ndarray:
        if pairs.empty or self.associations.empty:
            return np.zeros(len(pairs), bool)
        return pairs_among(*(pa.table({key: each[key] for key in PAIR}) for each in (pairs, self.known())))

    def broader(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """For each pair, the nearest broader disease with papers on its miRNA. Of equally near ones, that with most."""
        above = _ancestors(pd.Series(pairs["end"].unique(), dtype="str"), self.parents)
        rows = above[above["steps"] > 0].merge(self.associations.rename(columns={"end": "above"}))
        rows = rows.sort_values(["steps", "papers", "above"], ascending=[True, False, True]).drop_duplicates(PAIR)
        rows = pairs[PAIR].astype("str").merge(rows, how="left").set_axis(pairs.index)
        columns = [rows["above"].map(self.names).astype("str"), rows["above"], rows["papers"].astype("Int64")]
        return pd.DataFrame(dict(zip(BROADER, columns, strict=True)))


def read_known(client: Client, diseases: Sequence[str] | None = None) -> pd.DataFrame:
    """The pairs (start, end) that are known for these diseases, or for a narrower one."""
    known = Record.read(client).known()
    return known if diseases is None else known[known["end"].isin(diseases)].reset_index(drop=True)


def latest_paper(client: Client) -> int | None:
    """The PMID by which the known pairs' papers end. A few slips in the highest ones do not count."""
    cypher = "MATCH ()-[a:ASSOCIATED_WITH]->() UNWIND a.pmids AS pmid RETURN percentileDisc(pmid, 0.995)"
    pmid: int | None = client.rows(cypher)[0][0]
    return pmid
