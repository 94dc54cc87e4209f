"""A shortlist as edges, so that Browser can draw it."""

from mirgraph.api.runs.diseases import SHORTLIST
from mirgraph.api.runs.records import record_run
from mirgraph.api.shortlist.listing import Shortlist
from mirgraph.etl.registry import SOURCES
from mirgraph.graph.runs import Output, Provenance, read_predictions, read_runs
from mirgraph.graph.schema import PREDICTED_ASSOC
from mirgraph.graph.store import Graph

UNUSED = ("go", "goa", "pathways", "targetscan", "patients", "expression")
"""Sources that cannot change a shortlist. A study does so only through its comparisons."""


def store_shortlist(graph: Graph, found: Shortlist) -> None:
    """Write it as PREDICTED_ASSOC with the method "shortlist", unless it is there. The score is the chance."""
    table, key = found.table, found.disease_id
    with graph.writing():
        catalog = graph.catalog()
        for run in read_runs(graph):
            is_current = run.method == SHORTLIST and key in run.diseases and not run.provenance.changed(catalog)
            if is_current and read_predictions(graph, run, key)["mirna"].tolist() == table["mirna"].tolist():
                return
        edges = table.rename(columns={"mirna": "start", "disease_id": "end", "chance": "score"})
        edges = edges[["start", "end", "rank", "score", "arm", "direction", "basis", "material"]]
        provenance = Provenance.of(catalog, set(SOURCES.names()) - set(UNUSED))
        record_run(graph, SHORTLIST, [Output(PREDICTED_ASSOC, edges, ends=[key])], provenance)
