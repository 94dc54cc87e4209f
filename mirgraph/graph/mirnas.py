"""What the graph holds on some miRNAs. Ask inside a function that `reads`."""

from collections.abc import Sequence

import pandas as pd

from mirgraph.graph.client import Client
from mirgraph.graph.names import index_part
from mirgraph.graph.runs import Run
from mirgraph.graph.scan import Scope, read_nodes
from mirgraph.graph.schema import KEY, NAME

OWN = f"MATCH (m:MiRNA) WHERE m.{KEY} IN $mirnas"


def _table(
    client: Client, match: str, columns: dict[str, str], mirnas: Sequence[str], **values: object
) -> pd.DataFrame:
    cypher = f"{OWN} {match} RETURN collect([m.{KEY}, {', '.join(columns.values())}])"
    rows = client.rows(cypher, mirnas=list(mirnas), **values)[0][0]
    return pd.DataFrame(rows, columns=["mirna", *columns]).astype({"mirna": "str"})


def stored_predictions(client: Client, runs: Sequence[Run], mirnas: Sequence[str]) -> pd.DataFrame:
    """mirna, disease_id, score and rank_for_disease."""
    match = "MATCH (m)-[p:PREDICTED_ASSOC]->(d:Disease) WHERE p.run_id IN $runs"
    columns = {"disease_id": f"d.{KEY}", "score": "p.score", "rank_for_disease": "p.rank"}
    table = _table(client, match, columns, mirnas, runs=[run.id for run in runs])
    return table.astype({"disease_id": "str", "score": float, "rank_for_disease": "Int64"})


def measured_changes(client: Client, mirnas: Sequence[str]) -> pd.DataFrame:
    """A row for each feature and comparison, smallest p first."""
    match = "MATCH (m)-[c:CHANGED_IN]->(s:Comparison)-[:ABOUT]->(d:Disease)"
    columns = {"disease_id": f"d.{KEY}", "disease": "d.name", "comparison": "s.name", "material": "s.material"}
    figures = {name: f"c.{name}" for name in ("log2_fold_change", "se", "p", "fdr")}
    table = _table(client, match, columns | {"feature": "c.feature", "arm": "c.arm"} | figures, mirnas)
    table = table.astype({"disease_id": "str"} | dict.fromkeys(figures, float))
    return table.sort_values(["p", "comparison"], ignore_index=True)


def arm_facts(client: Client, mirnas: Sequence[str]) -> pd.DataFrame:
    columns = {name: f"a.{name}" for name in ("accession", "sequence", "guide")}
    columns |= {"arm": "a.name", "former_names": "coalesce(a.former_names, [])"}
    return _table(client, "MATCH (m)-[:HAS_MATURE]->(a:MatureMiRNA)", columns, mirnas).sort_values(
        "arm", ascending=False
    )


def relatives(client: Client, mirnas: Sequence[str]) -> pd.DataFrame:
    """mirna, family and member."""
    match = "MATCH (m)-[:IN_FAMILY]->(f:Family) MATCH (f)<-[:IN_FAMILY]-(other:MiRNA)"
    return _table(client, match, {"family": "f.name", "member": "other.name"}, mirnas).sort_values("member")


def mirna_keys(client: Client) -> pd.DataFrame:
    """name, arm and keys: the miRNAs' part of the index of names."""
    return read_nodes(client, NAME, "name", "arm", "keys", scope=Scope(parts=[index_part("mirna")]))
