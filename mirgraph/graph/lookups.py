"""Targets and associations of many names at once. `asked` has the column query, and start or end."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mirgraph.graph.client import Client
from mirgraph.graph.questions import titles
from mirgraph.graph.scan import Scope, read_edges
from mirgraph.graph.schema import (
    ASSOCIATED_WITH,
    CONFIRMED_FOR,
    DOES_NOT_TARGET,
    GENE,
    KEY,
    MATURE,
    PREDICTED_TARGET,
    TARGETS,
)

GRADES = ("strong", "weak", "unstated")
"""Of the support that experiments give."""
PREDICTED, CONTRARY = "predicted", "contrary"


def _scope(asked: pd.DataFrame) -> Scope:
    keys = asked.iloc[:, 1].unique().tolist()
    return Scope(keys=keys) if "start" in asked else Scope(ends=keys)


def read_targets(client: Client, asked: pd.DataFrame, support: Sequence[str]) -> pd.DataFrame:
    """Edges with their ends' names. `support` has some of GRADES, PREDICTED and CONTRARY."""
    scope, grades = _scope(asked), [grade for grade in GRADES if grade in support]
    graded = scope if len(grades) == len(GRADES) else replace(scope, having={"support": grades})
    tables = [read_edges(client, TARGETS, "support", "sources", "pmids", "strong_methods", scope=graded)]
    if CONTRARY in support:
        tables.append(read_edges(client, DOES_NOT_TARGET, "sources", "pmids", scope=scope).assign(support=CONTRARY))
    if PREDICTED in support:
        predicted = read_edges(client, PREDICTED_TARGET, "sources", "score", "isomir", scope=scope)
        tables.append(predicted.assign(support=PREDICTED))
    edges = pd.concat(tables, ignore_index=True)
    return edges.assign(
        mature=edges["start"].map(titles(client, MATURE, edges["start"].unique().tolist())),
        gene=edges["end"].map(titles(client, GENE, edges["end"].unique().tolist())),
    )


def read_reported(client: Client, asked: pd.DataFrame, validation: bool) -> pd.DataFrame:
    """Known associations and, with `validation`, those of validation sources."""
    kinds = {"known": ASSOCIATED_WITH} | ({"validation": CONFIRMED_FOR} if validation else {})
    tables = [
        read_edges(client, kind, "causal", "datasets", "pmids", scope=_scope(asked)).assign(use=use)
        for use, kind in kinds.items()
    ]
    return pd.concat(tables, ignore_index=True)


def read_categories(client: Client, asked: pd.DataFrame, validation: bool) -> pd.DataFrame:
    """start, end, use, category and pmid (0 if there is none) of each row of evidence."""
    cypher = f"""
        MATCH ({"m:MiRNA" if "start" in asked else "d:Disease"}) WHERE {"m" if "start" in asked else "d"}.{KEY} IN $keys
        MATCH (m:MiRNA)-[:HAS_EVIDENCE]->(e:Evidence)-[:SUPPORTS]->(d:Disease) WHERE $validation OR NOT e.validation
        RETURN collect([m.{KEY}, d.{KEY}, CASE WHEN e.validation THEN 'validation' ELSE 'known' END,
            coalesce(e.category, ''), coalesce(e.pmid, 0)])
    """
    rows = client.rows(cypher, keys=asked.iloc[:, 1].unique().tolist(), validation=validation)[0][0]
    types = {"start": "str", "end": "str", "use": "str", "category": "str", "pmid": int}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def predicted_targets(client: Client) -> pd.DataFrame:
    """mature (an accession) and gene."""
    return read_edges(client, PREDICTED_TARGET).set_axis(["mature", "gene"], axis=1)


def confirming(client: Client, disease: str) -> dict[str, list[str]]:
    """By miRNA, the validation sources that have it for this disease."""
    rows = read_edges(client, CONFIRMED_FOR, "sources", scope=Scope(ends=[disease]))
    return dict(zip(rows["start"].tolist(), rows["sources"].tolist(), strict=True))
