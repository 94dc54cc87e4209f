"""Predictions as tables, and subgraphs as GraphML."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mirgraph.api.common.arguments import several
from mirgraph.api.common.names import Names
from mirgraph.api.querying.queries import prepared, to_network
from mirgraph.api.runs.candidates import method_name
from mirgraph.errors import InputError
from mirgraph.files import check_destination, replacing
from mirgraph.graph import questions
from mirgraph.graph.cypher import read_subgraph
from mirgraph.graph.exports import NEIGHBOURHOOD, is_public, read_all_predictions
from mirgraph.graph.known import BROADER
from mirgraph.graph.runs import Run, read_runs
from mirgraph.graph.schema import DISEASE
from mirgraph.graph.store import Graph, reads
from mirgraph.reports.tables import check_table_path, write_table

log = logging.getLogger(__name__)
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _disease_ids(names: Names, diseases: str | Sequence[str]) -> list[str]:
    return [names.disease(text)[0] for text in several(diseases)]


def _runs(graph: Graph, method: str | None) -> list[Run]:
    """The runs that have predictions. A method that has none is an error, not an empty export."""
    runs = [run for run in read_runs(graph) if run.diseases]
    chosen = [run for run in runs if method is None or run.method == method_name(method)]
    if method is not None and not chosen:
        stored = ", ".join(sorted({run.method for run in runs})) or "none; `mirgraph score` makes some"
        raise InputError(f"There are no predictions of the method {method!r}. Stored: {stored}.")
    return chosen


@reads
def predictions(graph: Graph, *, method: str | None = None, diseases: str | Sequence[str] = ()) -> pd.DataFrame:
    """All stored predictions, or those of one method or of some diseases."""

    names = Names(graph)
    runs = _runs(graph, method)
    table = read_all_predictions(graph, runs, _disease_ids(names, diseases) or None)
    if table.empty:
        raise InputError("There are no such predictions. `mirgraph runs list` shows the runs; `score` makes one.")
    stale = [run.id for run in runs if run.provenance.changed(names.catalog)]
    table = table.assign(
        disease=table["disease_id"].map(questions.titles(graph, DISEASE)), stale=table["run_id"].isin(stale)
    )
    if table["stale"].any():
        log.warning("Some predictions are older than their inputs, and are marked as stale.")
    first = ["mirna", "disease_id", "disease", "score", "rank", "method", "context", "run_id"]
    table = table.reindex(columns=[*first, *sorted({*table.columns, *BROADER} - set(first))])
    table = table.astype({"context": "str", **BROADER})
    return table.sort_values(["method", "context", "disease_id", "rank"], ignore_index=True)


def export_predictions(
    graph: Graph, path: str | Path, *, method: str | None = None, diseases: str | Sequence[str] = ()
) -> Path:
    """Write `predictions` as .tsv, .csv, .parquet or .xlsx."""
    path = check_table_path(path)
    return write_table(predictions(graph, method=method, diseases=diseases), path)


@reads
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
    ids, runs = _disease_ids(Names(graph), diseases), _runs(graph, method)
    chosen = {"diseases": ids, "method": method and runs[0].method, "top": top}
    nodes, edges = read_subgraph(graph, *prepared(graph, cypher or NEIGHBOURHOOD, {} if cypher else chosen))
    shown = [node for node in nodes if patients or is_public(node)]
    if len(shown) < len(nodes):
        log.warning(
            "Left out %d nodes that may hold patients' data. --patients includes them.", len(nodes) - len(shown)
        )
    network = to_network(shown, edges)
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
        kind = properties["type"]
        marks = {"interaction": kind, "predicted": "run_id" in properties or kind.startswith("PREDICTED")}
        flat.add_edges_from([(NOT_XML.sub("", start), NOT_XML.sub("", end), f"e{number}", plain(properties | marks))])
    with replacing(path, private=patients) as draft:
        nx.write_graphml(flat, draft, infer_numeric_types=True, named_key_ids=False)
    return path
