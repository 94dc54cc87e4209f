"""What was measured: comparisons of cases with controls, and the levels of arms. Ask inside a function that `reads`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from mirgraph.graph import schema
from mirgraph.graph.client import Client
from mirgraph.graph.scan import Scope, read_edges, read_nodes
from mirgraph.graph.schema import KEY
from mirgraph.progress import counted

NEOPLASMS, OF_BLOOD = "C04", "C15"
"""Two of MeSH's trees."""
AT_ONCE, READERS = 32, 3
"""The server reads a statement's edges on one core, so several threads each ask for some comparisons."""


def comparisons(client: Client) -> pd.DataFrame:
    """Those that have a disease, each with its properties."""
    properties = [name for name in schema.COMPARISON.properties if name != "name"]
    nodes = read_nodes(client, schema.COMPARISON, *properties).rename(columns={"key": "comparison"})
    about = read_edges(client, schema.ABOUT).set_axis(["comparison", "disease"], axis=1)
    return nodes.merge(about)


def tumours(client: Client) -> pd.DataFrame:
    """The solid ones."""
    cypher = f"""
        MATCH (d:Disease) WHERE d.{KEY} IS NOT NULL AND any(number IN d.tree_numbers WHERE number STARTS WITH $tree)
            AND none(number IN d.tree_numbers WHERE number STARTS WITH $other)
        RETURN collect(d.{KEY})
    """
    return pd.DataFrame({"disease": sorted(client.rows(cypher, tree=NEOPLASMS, other=OF_BLOOD)[0][0])}, dtype="str")


def changes(client: Client, names: list[str] | None = None) -> pd.DataFrame:
    """A row for each feature of these comparisons, or of all."""
    names = read_nodes(client, schema.COMPARISON)["key"].tolist() if names is None else names

    def read(start: int) -> pd.DataFrame:
        scope = Scope(ends=names[start : start + AT_ONCE])
        return read_edges(client, schema.CHANGED_IN, *schema.CHANGED_IN.properties, scope=scope)

    with ThreadPoolExecutor(READERS) as pool:
        starts = range(0, max(len(names), 1), AT_ONCE)
        tables = list(counted(pool.map(read, starts), "Reading comparisons", len(starts)))
    return pd.concat(tables, ignore_index=True).rename(columns={"start": "mirna", "end": "comparison"})


def arms(client: Client) -> pd.DataFrame:
    """mirna, arm (its name), accession, sequence and guide."""
    matures = read_nodes(client, schema.MATURE, "name", "sequence", "guide").rename(columns={"name": "arm"})
    owners = read_edges(client, schema.HAS_MATURE).set_axis(["mirna", "key"], axis=1)
    return owners.merge(matures).rename(columns={"key": "accession"})


def arm_levels(client: Client, material: str | None = None) -> pd.DataFrame:
    """accession, material, tissue and rpm: each arm's median in each tissue of each atlas."""
    tables = [pd.DataFrame({"accession": "", "material": "", "tissue": "", "rpm": 0.0}, [])]
    for name, tissues, materials in read_nodes(client, schema.ATLAS, "tissues", "materials").dropna().to_numpy():
        places = [place for place, each in enumerate(materials) if material in (None, each)]
        if places:
            cypher = f"""
                MATCH (:Atlas {{{KEY}: $name}})-[r:PROFILES_ARM]->(m:MatureMiRNA) WHERE m.{KEY} IS NOT NULL
                RETURN collect(m.{KEY}), collect([place IN $places | r.rpm[place]])
            """
            keys, levels = client.rows(cypher, name=name, places=places)[0]
            columns = {
                "accession": np.repeat(keys, len(places)),
                "material": np.tile(np.take(materials, places), len(keys)),
                "tissue": np.tile(np.take(tissues, places), len(keys)),
                "rpm": np.array(levels, float).ravel(),
            }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True).dropna()


def doubtful(client: Client) -> pd.DataFrame:
    """The miRNAs that MirGeneDB does not accept. None if it is not loaded."""
    standing = read_nodes(client, schema.MIRNA, "bona_fide")
    return pd.DataFrame({"mirna": standing["key"][standing["bona_fide"].eq(False)]})


def reported_categories(client: Client, diseases: list[str]) -> pd.DataFrame:
    """mirna, category and pmid of each row of evidence on these diseases."""
    cypher = f"""
        MATCH (d:Disease) WHERE d.{KEY} IN $diseases
        MATCH (d)<-[:SUPPORTS]-(e:Evidence {{validation: false}})<-[:HAS_EVIDENCE]-(m:MiRNA)
        RETURN collect(m.{KEY}), collect(coalesce(e.category, '')), collect(coalesce(e.pmid, 0))
    """
    columns = dict(zip(["mirna", "category", "pmid"], client.rows(cypher, diseases=diseases)[0], strict=True))
    return pd.DataFrame(columns).astype({"mirna": "str", "category": "str", "pmid": int})
