"""What Cox models found."""

import pandas as pd

from mirgraph.graph.client import Client
from mirgraph.graph.schema import KEY

COLUMNS = {
    "mirna": "str",
    **dict.fromkeys(["hazard_ratio", "low", "high", "p", "fdr"], "float"),
    **dict.fromkeys(["endpoint", "context", "feature"], "str"),
    **dict.fromkeys(["patients", "events"], "Int64"),
}


def read_prognosis(client: Client, disease_id: str) -> pd.DataFrame:
    """A row for each miRNA, endpoint and study that was tested for this disease, whatever its p. Smallest p first."""
    cypher = f"""
        MATCH (m:MiRNA)-[p:PROGNOSTIC_IN]->(:Disease {{{KEY}: $disease}}) WHERE p.run_id IS NOT NULL
        RETURN collect(p {{.*, mirna: m.name}})
    """
    table = pd.DataFrame(client.rows(cypher, disease=disease_id)[0][0], columns=list(COLUMNS)).astype(COLUMNS)
    return table.sort_values(["p", "mirna", "context", "endpoint"], ignore_index=True)
