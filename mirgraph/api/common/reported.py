"""What papers say of each miRNA and one disease, to set beside what was measured."""

import pandas as pd

from mirgraph.algorithms.categories import consensus
from mirgraph.algorithms.comparison.materials import TISSUE
from mirgraph.algorithms.hierarchy import descendants
from mirgraph.graph import measured
from mirgraph.graph.client import Client
from mirgraph.graph.known import Record


def reported_for(client: Client, record: Record, disease: str, material: str) -> pd.DataFrame:
    """By miRNA that is known for the disease or a narrower one: its `papers`, and the direction `reported`."""
    under = descendants([disease], record.hierarchy)[0]
    evidence = measured.reported_categories(client, under)
    known = record.associations["start"][record.associations["end"].isin(under)].unique()
    papers = evidence[evidence["pmid"] > 0].groupby("mirna")["pmid"].nunique().reindex(known, fill_value=0)
    reported = consensus(evidence, ["mirna"], circulating=material not in (TISSUE, "cells"))
    return pd.DataFrame({"papers": papers, "reported": reported.reindex(known)})


def related_for(record: Record, disease: str, mirnas: pd.Series) -> pd.Series:
    """For each miRNA, the nearest broader disease that it is known for, or else the sibling with most papers on it."""
    broader = record.broader(pd.DataFrame({"start": mirnas, "end": disease}))["known_for"]
    edges = record.parents
    siblings = edges["start"][edges["end"].isin(edges["end"][edges["start"] == disease]) & (edges["start"] != disease)]
    rows = record.associations[record.associations["end"].isin(siblings)]
    best = rows.sort_values(["papers", "end"], ascending=[False, True]).drop_duplicates("start").set_index("start")
    return broader.fillna(mirnas.map(best["end"].map(record.names)).astype("str"))
