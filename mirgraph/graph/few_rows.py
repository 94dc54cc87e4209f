"""Creating a few nodes or edges. A statement of their own would take longer to plan than to run, so all kinds share."""

import json
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mirgraph.graph.kinds import NodeKind
from mirgraph.graph.schema import EXTRA, KEY
from mirgraph.graph.steps import Step, to_list

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

FEW_ROWS = 5000
"""These statements take rows as maps, which for more rows costs more than the planning that it saves."""
NODES = "UNWIND $rows AS row CREATE (n:$($label)) SET n = row"
EDGES = """
    UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row.start MATCH (b) WHERE elementId(b) = row.end
    CREATE (a)-[r:$($type)]->(b) SET r = row.properties
"""


def creates_few(step: Step) -> bool:
    return step.action == "create" and len(step.rows) <= FEW_ROWS


def _maps(rows: pa.Table) -> list[dict[str, Any]]:
    return [dict(zip(rows.column_names, row, strict=True)) for row in zip(*map(to_list, rows.columns), strict=True)]


def _element_ids(tx: "ManagedTransaction", kind: NodeKind, keys: set[str]) -> dict[str, str]:
    cypher = f"UNWIND $keys AS key MATCH (n:{kind.label} {{{KEY}: key}}) RETURN collect([key, elementId(n)])"
    return dict(tx.run(cypher, keys=list(keys)).value()[0])


def create_few(tx: "ManagedTransaction", step: Step) -> None:
    """It writes what `step.statement` would."""
    rows = _maps(step.rows)
    if isinstance(step.kind, NodeKind):
        for row in rows:
            row |= json.loads(row.pop(EXTRA, "{}"))
        tx.run(NODES, rows=rows, label=step.kind.label).consume()
        return
    starts = _element_ids(tx, step.kind.start, {row["_start"] for row in rows})
    ends = _element_ids(tx, step.kind.end, {row["_end"] for row in rows})
    edges = [
        {"start": starts.get(row.pop("_start")), "end": ends.get(row.pop("_end")), "properties": row} for row in rows
    ]
    tx.run(EDGES, rows=edges, type=step.kind.type).consume()
