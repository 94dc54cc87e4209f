"""Runs, and the edges that they wrote."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from mirgraph.graph.blobs import blob_nodes, read_blob
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.change import Change
from mirgraph.graph.client import Client
from mirgraph.graph.kinds import result_kinds
from mirgraph.graph.known import BROADER, Record
from mirgraph.graph.scan import ALL, Columns, Scope, scan_edges, scan_nodes
from mirgraph.graph.schema import (
    KEY,
    PREDICTED_ASSOC,
    RUN,
    STORED,
    TEXT,
    EdgeKind,
)
from mirgraph.graph.stored_tables import read_kept_table, table_nodes

PART = "runs"


@dataclass(frozen=True)
class Provenance:
    """What a result was computed from."""

    sources: tuple[str, ...]
    """The sources and single data sets that were consulted, whether or not they were loaded."""
    inputs: dict[str, str]
    """The checksum of each data set among them."""
    datasets: tuple[str, ...] = ()
    """The association data sets that the user picked, if any."""

    @classmethod
    def of(cls, catalog: Mapping[str, DataSet], sources: Iterable[str], datasets: Sequence[str] = ()) -> "Provenance":
        wanted = set(sources)
        inputs = {
            each.id: each.checksum
            for each in catalog.values()
            if each.id in wanted or (each.source in wanted and not each.details.get("validation"))
        }
        return cls(tuple(sorted(wanted)), inputs, tuple(datasets))

    def __or__(self, other: "Provenance") -> "Provenance":
        sources = tuple(sorted({*self.sources, *other.sources}))
        return Provenance(sources, self.inputs | other.inputs, self.datasets + other.datasets)

    def changed(self, catalog: Mapping[str, DataSet]) -> list[str]:
        """The data sets that were added, replaced or removed since."""
        now = Provenance.of(catalog, self.sources).inputs
        return sorted(name for name in now.keys() | self.inputs.keys() if now.get(name) != self.inputs.get(name))


@dataclass
class Run:
    id: str
    method: str
    context: str | None
    parameters: dict[str, Any]
    seed: int
    version: str
    time: str
    provenance: Provenance
    diseases: list[str] = field(default_factory=list)
    """Those for whose PREDICTED_ASSOC this is the latest run of its method and context."""
    written: int = 0

    def node(self) -> dict[str, Any]:
        values = asdict(self)
        provenance = values.pop("provenance")
        return {
            **values,
            "parameters": json.dumps(self.parameters, sort_keys=True, default=str),
            "sources": list(provenance["sources"]),
            "datasets": list(provenance["datasets"]),
            "inputs": json.dumps(provenance["inputs"], sort_keys=True),
        }


@dataclass(frozen=True)
class Output:
    """Edges that a run writes. They replace those of its method and context, within `starts` and `ends` if given."""

    kind: EdgeKind
    edges: pd.DataFrame
    """The columns "start" and "end", which are node keys, and the properties. Further columns are stored too."""
    starts: Sequence[str] | None = None
    ends: Sequence[str] | None = None
    having: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further properties that the replaced edges must have, such as an endpoint."""
    checked: bool = False
    """Whether predictions are already those that the record does not know, as it stands under the present lock."""


def read_runs(client: Client) -> list[Run]:
    """All runs, oldest first."""
    names = list(RUN.properties)
    runs = []
    for chunk in scan_nodes(client, RUN, names, ALL, list):
        for _, *row in chunk:
            values = dict(zip(names, row, strict=True))
            provenance = Provenance(
                tuple(values.pop("sources")), json.loads(values.pop("inputs")), tuple(values.pop("datasets"))
            )
            runs.append(Run(**{**values, "parameters": json.loads(values["parameters"])}, provenance=provenance))
    return sorted(runs, key=lambda run: (run.time, run.id))


def read_model(client: Client, run: Run) -> bytes:
    """The model that a run kept; empty if it kept none, or if later runs have replaced all its predictions."""
    return read_blob(client, _model_part(run), "model")


def read_test(client: Client, run: Run) -> pd.DataFrame | None:
    """The held-out pairs that a run kept. They last as long as its model."""
    return read_kept_table(client, _model_part(run), "test")


def add_test(change: Change, run: Run, pairs: pd.DataFrame) -> None:
    nodes = table_nodes(_model_part(run), {"test": pairs})
    change.set_nodes(STORED, {_model_part(run): nodes}, Scope(keys=nodes["key"].tolist()))


def add_run(change: Change, run: Run, outputs: Sequence[Output], model: bytes | None) -> None:
    having = {"method": [run.method], "context": [run.context or ""]}
    for output in outputs:
        # As categories, the keys are hashed once, and not again at each step of the write.
        edges = output.edges.astype({"start": "category", "end": "category"})
        edges = edges.assign(run_id=run.id, method=run.method, context=run.context)
        scope = Scope(keys=output.starts, ends=output.ends, having={**having, **output.having})
        change.set_edges(output.kind, edges, scope)
    everything = any(output.kind is PREDICTED_ASSOC and output.ends is None for output in outputs)
    earlier = [r for r in read_runs(change.graph) if (r.method, r.context) == (run.method, run.context) and r.diseases]
    for each in earlier:
        each.diseases = [] if everything else sorted(set(each.diseases) - set(run.diseases))
    runs = [*earlier, run]
    change.set_nodes(RUN, {PART: pd.DataFrame([r.node() for r in runs])}, Scope(keys=[r.id for r in runs]))
    models = {_model_part(each): None for each in earlier if not each.diseases}
    kept = {_model_part(run): blob_nodes(_model_part(run), {"model": model})} if model else {}
    if models or kept:
        change.set_nodes(STORED, models | kept, Scope(parts=[*models, *kept]))


def remove_runs(change: Change, runs: Sequence[Run]) -> None:
    if not runs:
        return
    ids = [run.id for run in runs]
    for kind in result_kinds():
        change.set_edges(kind, None, Scope(having={"run_id": ids}))
    change.set_nodes(RUN, {PART: None}, Scope(keys=ids))
    change.set_parts({_model_part(run): {STORED: None} for run in runs})


def align_predictions(change: Change, record: Record) -> None:
    """Add the removal of the predictions that `record` knows, and bring what the others are known for up to date."""

    def convert(pairs: pa.Table, columns: Columns) -> pd.DataFrame:
        for name, values in zip(["_element", *BROADER], columns, strict=True):
            pairs = pairs.append_column(name, pa.array(values, PREDICTED_ASSOC.properties.get(name, TEXT)))
        return pairs.to_pandas().astype(BROADER)

    expressions = ["elementId(r)", *(f"r.{name}" for name in BROADER)]
    held = pd.concat(scan_edges(change.graph, PREDICTED_ASSOC, expressions, ALL, convert, own=True), ignore_index=True)
    known = record.is_known(held)
    change.add("delete", PREDICTED_ASSOC, pa.Table.from_pandas(held.loc[known, ["_element"]], preserve_index=False))
    held = held[~known]
    wanted = record.broader(held)
    differs = (wanted.astype("str").fillna("") != held[list(BROADER)].astype("str").fillna("")).any(axis=1)
    rows = wanted.assign(_element=held["_element"])[differs]
    change.add("update", PREDICTED_ASSOC, pa.Table.from_pandas(rows, preserve_index=False))


def read_predictions(client: Client, run: Run, disease: str) -> pd.DataFrame:
    """A run's predictions for a disease, best first, with the validation sources that confirm each."""
    cypher = f"""
        MATCH (m:MiRNA)-[p:PREDICTED_ASSOC {{run_id: $run}}]->(d:Disease {{{KEY}: $disease}})
        RETURN collect(p {{.*, mirna: m.name,
            confirmed_by: coalesce(head([(m)-[c:CONFIRMED_FOR]->(d) | c.datasets]), [])}})
    """
    rows = client.rows(cypher, run=run.id, disease=disease)[0][0]
    columns = ["rank", "mirna", "score", "confirmed_by", "method", "run_id"]
    more = sorted({name for row in rows for name in row} - {*columns, *BROADER})
    table = pd.DataFrame(rows, columns=[*columns, *more, *BROADER])
    table = table.astype(BROADER)
    return table.sort_values("rank", ignore_index=True)


def _model_part(run: Run) -> str:
    return f"model of {run.id}"
