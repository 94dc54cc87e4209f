"""Predictions as tables, and subgraphs as GraphML."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mirgraph.api.arguments import several
from mirgraph.api.names import Names
from mirgraph.api.querying import subgraph
from mirgraph.errors import InputError
from mirgraph.files import check_destination, replacing
from mirgraph.graph.exports import NEIGHBOURHOOD, PATIENT_LABELS, read_all_predictions
from mirgraph.graph.runs import read_runs
from mirgraph.graph.schema import DISEASE
from mirgraph.graph.store import Graph
from mirgraph.graph.subgraphs import read_names
from mirgraph.reports.tables import check_table_path, write_table

log = logging.getLogger(__name__)
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _disease_ids(names: Names, diseases: str | Sequence[str]) -> list[str]:
    return [names.disease(text)[0] for text in several(diseases)]


def predictions(graph: Graph, *, method: str | None = None, diseases: str | Sequence[str] = ()) -> pd.DataFrame:
    """All stored predictions, or those of one method or of some diseases."""

    def read() -> pd.DataFrame:
        names = Names(graph)
        runs = [run for run in read_runs(graph) if run.diseases and method in (None, run.method)]
        table = read_all_predictions(graph, runs, _disease_ids(names, diseases) or None)
        if table.empty:
            raise InputError("There are no such predictions. `mirgraph runs list` shows the runs; `score` makes one.")
        stale = [run.id for run in runs if run.provenance.changed(names.catalog)]
        return table.assign(
            disease=table["disease_id"].map(read_names(graph, DISEASE)), stale=table["run_id"].isin(stale)
        )

    table = graph.consistent(read)
    if table["stale"].any():
        log.warning("Some predictions are older than their inputs, and are marked as stale.")
    first = ["mirna", "disease_id", "disease", "score", "rank", "method", "context", "run_id"]
    table = table.reindex(columns=[*first, *sorted(set(table.columns) - set(first))]).astype({"context": "str"})
    return table.sort_values(["method", "context", "disease_id", "rank"], ignore_index=True)


def export_predictions(
    graph: Graph, path: str | Path, *, method: str | None = None, diseases: str | Sequence[str] = ()
) -> Path:
    """Write `predictions` as .tsv, .csv, .parquet or .xlsx."""
    path = check_table_path(path)
    return write_table(predictions(graph, method=method, diseases=diseases), path)


def export_graphml(
    graph: Graph,
    path: str | Path,
    *,
    diseases: str | Sequence[str] = (),
    cypher: str | None = None,
    method: str | None = None,
    top: int = 20,
    patients: bool = False,
) -> Path:
    """Write the neighbourhood of `diseases`, or what `cypher` returns, for Cytoscape. Patients need `patients`."""
    import networkx as nx

    path = check_destination(path)
    if bool(diseases) == bool(cypher):
        raise InputError("Say which subgraph: either --disease NAME or --query CYPHER.")
    ids = graph.consistent(lambda: _disease_ids(Names(graph), diseases))
    network = subgraph(
        graph, cypher or NEIGHBOURHOOD, {} if cypher else {"diseases": ids, "method": method, "top": top}
    )
    private = [key for key, label in network.nodes(data="label") if label in (*PATIENT_LABELS, "MirgraphData")]
    if private and not patients:
        log.warning("Left out %d nodes of patients' data. --patients includes them.", len(private))
        network.remove_nodes_from(private)
    if not network:
        raise InputError("That subgraph is empty. A query must return nodes, edges or paths.")

    def plain(properties: dict[str, object]) -> dict[str, object]:
        """GraphML has no lists."""
        flat = {k: ";".join(map(str, v)) if isinstance(v, list) else v for k, v in properties.items()}
        return {
            NOT_XML.sub("", k): v if isinstance(v, int | float) else NOT_XML.sub("", str(v)) for k, v in flat.items()
        }

    flat = nx.MultiDiGraph()
    for key, properties in network.nodes(data=True):
        # Cytoscape labels a node by "name", and an edge by "interaction".
        name = properties.get("symbol") or properties.get("name") or key
        flat.add_nodes_from([(NOT_XML.sub("", key), plain({**properties, "name": name}))])
    for number, (start, end, properties) in enumerate(network.edges(data=True)):
        marks = {"interaction": properties["type"], "predicted": "run_id" in properties}
        flat.add_edges_from([(NOT_XML.sub("", start), NOT_XML.sub("", end), f"e{number}", plain(properties | marks))])
    with replacing(path, private=bool(private) and patients) as draft:
        nx.write_graphml(flat, draft, infer_numeric_types=True, named_key_ids=False)
    return path
