"""The graph in KGX's TSV format, with Biolink's categories and predicates."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from mirgraph.errors import InputError
from mirgraph.etl.layer import mapped
from mirgraph.files import check_folder, replacing
from mirgraph.graph import schema
from mirgraph.graph.exports import exported_edges, exported_nodes
from mirgraph.graph.kinds import EdgeKind, NodeKind, edge_kinds, node_kinds
from mirgraph.graph.store import Graph, reads
from mirgraph.reports.tables import defused, lists_as_text, write_delimited

GO_CATEGORIES = {
    "biological_process": "BiologicalProcess",
    "molecular_function": "MolecularActivity",
    "cellular_component": "CellularComponent",
}
GO_PREDICATES = {
    "biological_process": "actively_involved_in",
    "molecular_function": "enables",
    "cellular_component": "located_in",
}
CARRIED = ["method", "context", "score", "rank", "support", "confidence", "known_for", "known_for_papers"]
NAMED = ("subject", "object", "method", "context", "support", "known_for")
"""The columns whose text can come from users or their files."""
EDGE_COLUMNS = [
    *["id", "subject", "predicate", "object", "negated", "knowledge_level", "agent_type", "primary_knowledge_source"],
    *["publications", "mirgraph_type", *CARRIED],
]
ROWS_AT_ONCE = 200_000


def _curie(kind: NodeKind, key: str) -> str:
    if kind in (schema.HAIRPIN, schema.MATURE, schema.FAMILY) and key.startswith("MI"):
        return f"mirbase:{key}"
    if kind is schema.PATHWAY and key.startswith(("R-HSA-", "WP", "hsa")) and ":" not in key:
        return f"{ {'R': 'REACT', 'W': 'WIKIPATHWAYS', 'h': 'KEGG.PATHWAY'}[key[0]] }:{key}"
    if kind in (schema.DISEASE, schema.GENE, schema.GO_TERM) and not key.startswith("UNMAPPED:"):
        return key
    return f"mirgraph:{kind.label}/{quote(key, safe='')}"


def _nodes(graph: Graph, kind: NodeKind) -> pd.DataFrame:
    name, category = kind.title, str(kind.category)
    nodes = exported_nodes(graph, kind)
    categories = nodes["namespace"].map(GO_CATEGORIES).fillna(category) if "namespace" in nodes else category
    return nodes.rename(columns={name: "name"}).assign(
        id=[_curie(kind, key) for key in nodes.index], category="biolink:" + categories
    )


def _edges(graph: Graph, kind: EdgeKind, nodes: dict[NodeKind, pd.DataFrame]) -> Iterator[pd.DataFrame]:
    predicate = kind.predicate
    everything = exported_edges(graph, kind, (*CARRIED, "sources", "pmids", "direct"))
    for offset in range(0, len(everything), ROWS_AT_ONCE):
        edges = everything.iloc[offset : offset + ROWS_AT_ONCE]
        predicted = kind.result or kind is schema.PREDICTED_TARGET
        predicates = f"biolink:{predicate}"
        if kind.end is schema.GO_TERM and kind.start is schema.GENE:
            by_term = "biolink:" + nodes[kind.end]["namespace"].map(GO_PREDICATES).fillna(predicate)
            predicates = mapped(edges["end"], by_term.to_dict().get)
        level = "prediction" if predicted else "knowledge_assertion"
        if "direct" in edges:
            level = mapped(edges["direct"], {True: level, False: "logical_entailment"}.get)
        yield edges.assign(
            id=f"mirgraph:{kind.name}/" + edges.index.astype("int64[pyarrow]").astype("str"),
            subject=mapped(edges["start"], nodes[kind.start]["id"].to_dict().get),
            predicate=predicates,
            object=mapped(edges["end"], nodes[kind.end]["id"].to_dict().get),
            negated=str(kind.negated),
            knowledge_level=level,
            agent_type="computational_model" if predicted else "not_provided",
            primary_knowledge_source=f"infores:{kind.source}"
            if "sources" not in edges
            else mapped(edges["sources"].list[0], lambda name: f"infores:{quote(name.lower())}"),
            publications=lists_as_text(edges["pmids"], "|", "PMID:") if "pmids" in edges else None,
            mirgraph_type=kind.type,
        ).reindex(columns=EDGE_COLUMNS)


def _append(edges: pd.DataFrame, stream: BinaryIO) -> None:
    """Arrow's writer is several times as fast as pandas', but quotes all text or none."""
    edges = edges.assign(**{name: defused(edges[name]) for name in NAMED})
    plain = not any(edges[name].drop_duplicates().astype("str").str.contains('["\t\r\n]').any() for name in NAMED)
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none" if plain else "needed")
    csv.write_csv(pa.Table.from_pandas(edges, preserve_index=False), stream, options)


@reads
def export_kgx(graph: Graph, folder: str | Path, *, patients: bool = False) -> Path:
    """Write `nodes.tsv` and `edges.tsv` into `folder`. Predictions have the knowledge level "prediction"."""
    folder = check_folder(folder)
    nodes = {kind: _nodes(graph, kind) for kind in node_kinds() if kind.category and (kind.public or patients)}
    if not any(map(len, nodes.values())):
        raise InputError("The graph is empty. Run `mirgraph etl load hmdd`.")
    folder.mkdir(parents=True, exist_ok=True)
    with (
        replacing(folder / "nodes.tsv", private=patients) as node_file,
        replacing(folder / "edges.tsv", private=patients) as edge_file,
        edge_file.open("wb") as stream,
    ):
        write_delimited(pd.concat(nodes.values())[["id", "category", "name"]], node_file)
        stream.write("\t".join(EDGE_COLUMNS).encode() + b"\n")
        for kind in (each for each in edge_kinds() if each.predicate and each.start in nodes and each.end in nodes):
            for edges in _edges(graph, kind, nodes):
                _append(edges, stream)
    return folder
