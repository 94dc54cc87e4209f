"""Writing results with their Run node, and listing and deleting runs."""

import datetime
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import pandas as pd

from mirgraph.api.common.arguments import several
from mirgraph.errors import InputError
from mirgraph.graph.catalog import read_catalog
from mirgraph.graph.change import Change
from mirgraph.graph.known import Record
from mirgraph.graph.runs import Output, Provenance, Run, add_run, read_runs, remove_runs
from mirgraph.graph.schema import PREDICTED_ASSOC
from mirgraph.graph.store import Graph, reads
from mirgraph.progress import stage

PANEL_METHOD = "dann"


@dataclass
class Scored:
    predictions: pd.DataFrame
    """mirna, disease_id, disease, score, rank, whatever else the method gives, and the `known_for` columns."""
    run_id: str | None
    """None for a dry run."""


def _only_new(graph: Graph, output: Output) -> Output:
    """The predictions that are not known, each with the broader disease that it is known for."""
    record = Record.read(graph)
    edges = output.edges[~record.is_known(output.edges)]
    return replace(output, edges=edges.assign(**record.broader(edges)))


def record_run(
    graph: Graph,
    method: str,
    outputs: Sequence[Output],
    provenance: Provenance,
    *,
    parameters: Mapping[str, Any] | None = None,
    seed: int = 0,
    context: str | None = None,
    model: bytes | None = None,
) -> Run:
    """Write a run and its edges, all or nothing. They replace earlier ones of the same method and context."""
    with stage("Writing the results"), graph.writing():
        catalog = read_catalog(graph)
        if gone := sorted(provenance.inputs.keys() - catalog.keys()):
            raise InputError(f"{gone[0]} was removed while this ran, so nothing was written. Run it again.")
        # A load may have made some of these pairs known since they were scored.
        outputs = [
            _only_new(graph, each) if each.kind is PREDICTED_ASSOC and not each.checked else each for each in outputs
        ]
        covered = [
            o.edges["end"].unique().tolist() if o.ends is None else o.ends for o in outputs if o.kind is PREDICTED_ASSOC
        ]
        run = Run(
            id=uuid.uuid4().hex[:12],
            method=method,
            context=context,
            parameters=dict(parameters or {}),
            seed=seed,
            version=version("mirgraph"),
            time=datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds"),
            provenance=provenance,
            diseases=sorted({key for keys in covered for key in keys}),
            written=sum(len(output.edges) for output in outputs),
        )
        change = Change(graph)
        add_run(change, run, outputs, model)
        change.apply()
    return run


@reads
def runs(graph: Graph) -> pd.DataFrame:
    """All runs, oldest first. `diseases` counts those for which a run is still the latest of its method."""
    catalog, found = graph.catalog(), read_runs(graph)
    columns = ["id", "method", "context", "time", "written", "diseases", "stale", "seed", "parameters"]
    rows = [
        (
            r.id,
            r.method,
            r.context,
            r.time[:19],
            r.written,
            len(r.diseases),
            bool(r.provenance.changed(catalog)),
            r.seed,
            r.node()["parameters"],
        )
        for r in found
    ]
    return pd.DataFrame(rows, columns=columns)


def delete_runs(graph: Graph, ids: str | Sequence[str]) -> pd.DataFrame:
    """Delete runs and the edges that they still have. Returns what was removed."""
    with graph.writing():
        known = {run.id: run for run in read_runs(graph)}
        wanted = list(dict.fromkeys(several(ids)))
        if unknown := [key for key in wanted if key not in known]:
            raise InputError(f"There is no run {unknown[0]!r}. `mirgraph runs list` shows them.")
        change = Change(graph)
        remove_runs(change, [known[key] for key in wanted])
        change.apply()
    return change.summary()[["kind", "removed"]]
