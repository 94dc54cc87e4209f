"""Users' own Cypher, and counts of what the graph holds."""

from collections.abc import Mapping
from typing import Any

import neo4j
import pandas as pd
from neo4j.graph import Node, Path, Relationship

from mirgraph.graph.client import Client
from mirgraph.graph.kinds import edge_kinds, node_kinds
from mirgraph.graph.scan import has_held_patients
from mirgraph.graph.schema import KEY, NAME, PART, STORED, Residue
from mirgraph.graph.store import Graph


def _plain(value: Any) -> Any:
    if isinstance(value, Node):
        return {"labels": sorted(value.labels), **_plain(dict(value))}
    if isinstance(value, Relationship):
        return {"type": value.type, **_plain(dict(value))}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return [_plain(each) for each in (value.start_node, *(part for step in steps for part in step))]
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items() if name not in (KEY, PART)}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, bytes | bytearray):
        return f"<{len(value)} bytes>"
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _frame(result: neo4j.Result) -> pd.DataFrame:
    columns, rows = result.keys(), [[_plain(value) for value in record] for record in result]
    frame = pd.DataFrame(rows, columns=list(columns))
    for place in range(len(columns)):
        # Whole numbers, such as PMIDs, must not turn into floats beside a null.
        cells = [row[place] for row in rows]
        if frame.dtypes.iloc[place] == "float64" and not any(isinstance(cell, float) for cell in cells):
            frame.isetitem(place, pd.array(cells, "Int64"))
    return frame


def run_read(graph: Graph, cypher: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    return graph.consistent(lambda: graph.transact(lambda tx: _frame(tx.run(cypher, dict(parameters)))))


def run_write(graph: Graph, cypher: str, parameters: Mapping[str, Any]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows, and Neo4j's counts of what changed. It runs outside the lock, which it might otherwise delete."""
    graph.settle()

    def outcome(result: neo4j.Result) -> tuple[pd.DataFrame, neo4j.SummaryCounters]:
        return _frame(result), result.consume().counters

    with graph.session(write=True) as session:
        try:
            # Nothing is committed unless this command lives to ask for it.
            transaction = session.begin_transaction(metadata=graph.tag)
            frame, counters = outcome(transaction.run(cypher, dict(parameters)))
            transaction.commit()
        except neo4j.exceptions.Neo4jError as error:
            if "implicit transaction" not in (error.message or ""):
                raise
            # CALL ... IN TRANSACTIONS commits as it goes, as its writer asks.
            transaction.close()
            frame, counters = outcome(session.run(neo4j.Query(cypher, metadata=graph.tag), dict(parameters)))
    if counters.nodes_deleted and has_held_patients(graph):
        graph.mark_residue(Residue.BEFORE_DUMP)
    return frame, {name: count for name, count in vars(counters).items() if count and not name.startswith("_")}


def read_subgraph(graph: Graph, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[Node], list[Relationship]]:
    """The nodes and edges in a query's result."""

    def read(tx: neo4j.ManagedTransaction) -> tuple[list[Node], list[Relationship]]:
        found = tx.run(cypher, dict(parameters)).graph()
        # An edge that is returned without its nodes brings only their ids.
        bare = [node.element_id for node in found.nodes if not node.labels]
        more = tx.run("UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id RETURN n", ids=bare).value()
        return [*(node for node in found.nodes if node.labels), *more], list(found.relationships)

    return graph.consistent(lambda: graph.transact(read))


def count_all(client: Client) -> dict[str, int]:
    """How many nodes of each of mirgraph's labels, and edges of each of its types, the database holds."""
    labels = [k.label for k in node_kinds() if k not in (STORED, NAME)]
    types = dict.fromkeys(k.type for k in edge_kinds())
    counts = [f"COUNT {{ (:{label}) }}" for label in labels] + [f"COUNT {{ ()-[:{name}]->() }}" for name in types]
    found = client.rows(f"RETURN {', '.join(counts)}")[0]
    return {name: count for name, count in zip([*labels, *types], found, strict=True) if count}


def is_empty(client: Client) -> bool:
    return not client.rows("MATCH (n) WHERE NOT n:MirgraphState RETURN 1 LIMIT 1")
