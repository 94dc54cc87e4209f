"""The statements that change the graph, each over a table of rows."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from mirgraph.graph.kinds import EdgeKind, NodeKind, all_kinds, edge_kinds
from mirgraph.graph.schema import DATASET, EXTRA, KEY, RUN, STORED, quoted

Action = Literal["delete", "update", "create", "fill", "hide", "show"]
"""To fill is to update one of a kind's `arrays`. To hide is to create nodes under the label STAGED, which they keep
until they are shown."""
STAGED = "MirgraphStaged"
BATCH_COST = 50_000
BYTES_PER_COST = 400


@dataclass(frozen=True)
class Step:
    """Nodes are named by the column KEY, new edges by "_start" and "_end", and existing edges by "_element"."""

    action: Action
    kind: NodeKind | EdgeKind
    rows: pa.Table

    @property
    def cost(self) -> int:
        """About how much of the server's memory it takes, in plain edges."""
        return int(len(self.rows) * (2 if isinstance(self.kind, NodeKind) else 1) + self.rows.nbytes // BYTES_PER_COST)

    @property
    def changes_arrays(self) -> bool:
        return isinstance(self.kind, NodeKind) and bool(self.kind.arrays) and self.action in ("fill", "delete")

    @property
    def order(self) -> tuple[int, bool, bool]:
        """Edges go before their nodes, and come after them.

        The catalog and the runs change last, and stored rows go after that. So a change that a server refuses halfway
        can be abandoned: they still say what the graph should hold. Arrays, of which there is no other copy, change
        just before them, once all that is new has found room.
        """
        deleting = self.action == "delete"
        if self.kind in (DATASET, RUN) or (self.kind is STORED and deleting):
            return 2, deleting, self.action == "update"
        if self.changes_arrays:
            return 1, deleting, False
        return 0, not deleting, isinstance(self.kind, NodeKind) == deleting

    def halves(self) -> list["Step"]:
        middle = len(self.rows) // 2
        return [Step(self.action, self.kind, rows) for rows in (self.rows[:middle], self.rows[middle:])]

    def batches(self, times: int = 1) -> Iterator["Step"]:
        """Even parts, each of up to `times` BATCH_COST."""
        count = -(-self.cost // (times * BATCH_COST))
        size = max(1, -(-len(self.rows) // max(count, 1)))
        for offset in range(0, len(self.rows), size):
            yield Step(self.action, self.kind, self.rows.slice(offset, size))

    def to_bytes(self) -> bytes:
        sink = pa.BufferOutputStream()
        schema = self.rows.schema.with_metadata({"action": self.action, "kind": self.kind.name})
        with pa.ipc.new_stream(sink, schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            writer.write_table(self.rows)
        return bytes(sink.getvalue())

    @classmethod
    def from_bytes(cls, payload: bytes) -> "Step":
        rows = pa.ipc.open_stream(payload).read_all()
        return cls(rows.schema.metadata[b"action"].decode(), all_kinds()[rows.schema.metadata[b"kind"].decode()], rows)

    def statement(self) -> tuple[str, dict[str, Any]]:
        """Cypher and its parameters. Values travel as columns, which the server unpacks faster than maps."""
        parameters: dict[str, Any] = {"last": len(self.rows) - 1}
        if self.action == "show":
            parameters["places"] = {key: place for place, key in enumerate(to_list(self.rows[KEY]))}
        values = {}
        for i, name in enumerate(self.rows.column_names):
            column = self.rows[name]
            if name in ("_start", "_end"):
                # A batch looks up only its own nodes, which may be few of the column's dictionary.
                encoded = column.combine_chunks().dictionary_encode()
                used = encoded.indices.dictionary_encode()
                parameters[f"{name[1:]}s"], column = to_list(encoded.dictionary.take(used.dictionary)), used.indices
            if name == EXTRA and isinstance(self.kind, NodeKind):
                parameters[f"c{i}"] = [json.loads(text) for text in to_list(column)]
            elif column.null_count == len(column) and self.action == "create":
                continue
            elif name in ("run_id", "method", "context") and len(pc.unique(column)) == 1:
                parameters[f"c{i}"], values[name] = column[0].as_py(), f"$c{i}"
                continue
            else:
                parameters[f"c{i}"] = to_list(column)
            values[name] = f"$c{i}[i]"
        if isinstance(self.kind, NodeKind):
            return _node_statement(self.action, self.kind, values), parameters
        return _edge_statement(self.action, self.kind, values), parameters


def set_aside(steps: Sequence[Step]) -> tuple[list[Step], list[Step]]:
    """The steps that write new nodes with their arrays where nobody looks, and those that then make the same change."""
    hidden, rest = [], list(steps)
    for create in steps:
        if not (create.action == "create" and isinstance(create.kind, NodeKind) and create.kind.arrays):
            continue
        waiting = create.rows[KEY].combine_chunks()
        for place, fill in enumerate(rest):
            if fill.action == "fill" and fill.kind is create.kind:
                is_new = pc.is_in(fill.rows[KEY], waiting)
                hidden.append(Step("hide", fill.kind, _rows(fill.rows, is_new)))
                rest[place] = Step("fill", fill.kind, _rows(fill.rows, pc.invert(is_new)))
                waiting = waiting.filter(pc.invert(pc.is_in(waiting, fill.rows[KEY].combine_chunks())))
        is_plain = pc.is_in(create.rows[KEY], waiting)
        place = next(place for place, step in enumerate(rest) if step is create)
        rest[place : place + 1] = [
            Step("create", create.kind, create.rows.filter(is_plain)),
            Step("show", create.kind, create.rows.filter(pc.invert(is_plain))),
        ]
    return [step for step in hidden if len(step.rows)], [step for step in rest if len(step.rows)]


def _rows(table: pa.Table, flags: pa.ChunkedArray) -> pa.Table:
    """`filter`, without a copy of the arrays if all stay."""
    return table if pc.all(flags).as_py() else table.filter(flags)


def to_list(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """Python values, by way of NumPy where that is faster."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_list(column.type):
        flat, offsets = to_list(column.flatten()), (column.offsets.to_numpy() - column.offsets[0].as_py()).tolist()
        valid = column.is_valid().to_numpy(zero_copy_only=False).tolist()
        return [flat[a:b] if ok else None for a, b, ok in zip(offsets, offsets[1:], valid, strict=False)]
    exact = not column.null_count or pa.types.is_string(column.type)
    return list(column.to_numpy(zero_copy_only=False).tolist() if exact else column.to_pylist())


def _map(values: dict[str, str]) -> str:
    return "{" + ", ".join(f"{quoted(name)}: {value}" for name, value in values.items()) + "}"


def _node_statement(action: Action, kind: NodeKind, values: dict[str, str]) -> str:
    rows, extra = "UNWIND range(0, $last) AS i ", values.pop(EXTRA, None)
    if action == "create":
        return f"{rows} CREATE (n:{kind.label} {_map(values)})" + (f" SET n += {extra}" if extra else "")
    if action == "hide":
        return f"{rows} CREATE (n:{STAGED} {_map(values)})"
    if action == "show":
        # Staged nodes have no index, so they are scanned once, and each finds its row.
        return f"""MATCH (n:{STAGED}) WITH n, $places[n.{KEY}] AS i WHERE i IS NOT NULL
            REMOVE n:{STAGED} SET n:{kind.label}, n += {_map(values)}""" + (f" SET n += {extra}" if extra else "")
    match = f"{rows} MATCH (n:{kind.label} {{{KEY}: {values[KEY]}}})"
    if action != "delete":
        return f"{match} SET n += {_map(values)}" + (f" SET n += {extra}" if extra else "")
    types = "|".join(sorted({each.type for each in edge_kinds()}))
    named = "" if kind.person else "name: n.name, id: n.id, "
    # A node that someone else's edge holds on to cannot go, so it is emptied and handed over.
    return f"""{match}
        CALL (n) {{ MATCH (n)-[r:{types}]-(other) WHERE other.{KEY} IS NOT NULL DELETE r }}
        WITH collect(n) AS nodes
        WITH [n IN nodes WHERE EXISTS {{ (n)--() }}] AS held, [n IN nodes WHERE NOT EXISTS {{ (n)--() }}] AS free
        FOREACH (n IN free | DELETE n)
        FOREACH (n IN held | REMOVE n:{kind.label} SET n:Removed, n = {{{named}was: '{kind.label}'}})
    """


def _edge_statement(action: Action, kind: EdgeKind, values: dict[str, str]) -> str:
    if action == "create":
        start, end = values.pop("_start"), values.pop("_end")
        # Each node is looked up once. A missing one leaves a null, so that positions never shift.
        return f"""
            WITH [key IN $starts | head(COLLECT {{ MATCH (n:{kind.start.label} {{{KEY}: key}}) RETURN n }})] AS starts,
                 [key IN $ends | head(COLLECT {{ MATCH (n:{kind.end.label} {{{KEY}: key}}) RETURN n }})] AS ends
            UNWIND range(0, $last) AS i
            WITH i, starts[{start}] AS a, ends[{end}] AS b WHERE a IS NOT NULL AND b IS NOT NULL
            CREATE (a)-[:{kind.type} {_map(values)}]->(b)
        """
    match = f"UNWIND range(0, $last) AS i MATCH ()-[r:{kind.type}]->() WHERE elementId(r) = {values.pop('_element')}"
    if action == "delete":
        return f"{match} DELETE r"
    return f"{match} SET r += {_map(values)}"
