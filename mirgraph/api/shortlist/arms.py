"""Which arm of each miRNA to order, and how much of it a material holds. Use these in a function that `reads`."""

import pandas as pd

from mirgraph.algorithms.comparison.materials import TISSUE
from mirgraph.algorithms.hierarchy import semantic_values
from mirgraph.etl.names.tissues import organ_of
from mirgraph.graph import measured
from mirgraph.graph.client import Client
from mirgraph.graph.known import Record

ANY_ORGAN = 0.75
"""If a disease is of no one organ, this quantile of the tissues stands for it."""


def atlas_levels(client: Client, record: Record, disease: str, material: str) -> tuple[pd.Series, str]:
    """Reads per million by accession, and what they are of in words. Both are empty if no atlas has the material."""
    levels, place = measured.arm_levels(client, material), material
    if levels.empty:
        return pd.Series(dtype=float), ""
    if material == TISSUE:
        nearness = semantic_values([disease], record.hierarchy)[0]
        organ = organ_of(record.names.reindex(sorted(nearness, key=lambda key: (-nearness[key], key))))
        own = levels[levels["tissue"].str.contains(organ)] if organ else levels[:0]
        if own.empty:
            return levels.groupby("accession")["rpm"].quantile(ANY_ORGAN), "tissues at large"
        levels, place = own, min(own["tissue"].unique(), key=len)
    return levels.groupby("accession")["rpm"].median(), place


def arms_to_order(client: Client, own_changes: pd.DataFrame, atlas: pd.Series) -> pd.DataFrame:
    """By miRNA: arm, sequence and atlas_rpm.

    It is the arm that the disease's own comparisons found most of, or else the atlas, or else MirGeneDB's guide arm.
    """
    arms = measured.arms(client)
    arms = arms.assign(
        votes=arms["arm"].map(own_changes["arm"].value_counts()),
        atlas_rpm=arms["accession"].map(atlas).astype(float),
        guide=arms["guide"].eq(True),
    )
    arms = arms.sort_values(["votes", "atlas_rpm", "guide", "arm"], ascending=False).drop_duplicates("mirna")
    return arms.set_index("mirna")[["arm", "sequence", "atlas_rpm"]]
