"""The first change of a managed graph, through Neo4j's offline importer, which is several times faster than Cypher.

It takes the same steps as `Graph.apply`. What the importer cannot express goes into the new store as pending batches
of a declared change, which the first command to open it finishes. The store is built aside, and then moved into place.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirgraph.errors import DatabaseError
from mirgraph.graph.kinds import EdgeKind, NodeKind
from mirgraph.graph.schema import EXTRA, FLAG, INT, KEY, REAL, SCHEMA_VERSION, TEXT
from mirgraph.graph.server.process import Server
from mirgraph.graph.steps import Step
from mirgraph.progress import stage

LIST_TYPES = {TEXT: "string", INT: "long", REAL: "double", pa.int8(): "byte", FLAG: "boolean"}
# The importer gives each group of rows to one thread, and holds it in memory.
GROUP_BYTES = 2_000_000
OPTIONS = ("--input-type=parquet", "--id-type=actual", "--max-off-heap-memory=512m", "--high-parallel-io=off")


def _is_empty_text(column: pa.ChunkedArray) -> np.ndarray:
    """The importer takes such a value for none."""
    return np.asarray(pc.equal(column, "").fill_null(False)) if column.type == TEXT else np.zeros(len(column), bool)


def _as_byte_lists(column: pa.ChunkedArray) -> pa.Array:
    """The importer would write Parquet's own bytes out as text."""
    cells = [None if cell is None else np.frombuffer(cell, np.int8) for cell in column.to_pylist()]
    return pa.array(cells, pa.list_(pa.int8()))


class _Files:
    """Parquet files of nodes and edges, and the arguments that name them. Nodes are numbered as they come."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.nodes = folder, 0
        self.arguments: list[str] = []
        self.numbered: dict[NodeKind, tuple[int, pa.Array]] = {}
        """The first number of each kind, and its keys."""

    def add_nodes(self, label: str, rows: pa.Table) -> None:
        self._write(f"--nodes={label}", rows.append_column(":ID", [self.nodes + np.arange(len(rows))]))
        self.nodes += len(rows)

    def add_edges(self, kind: EdgeKind, rows: pa.Table) -> None:
        for column, name, side in (("_start", ":START_ID", kind.start), ("_end", ":END_ID", kind.end)):
            first, keys = self.numbered[side]
            rows = rows.append_column(name, pc.add(pc.index_in(rows[column].cast(TEXT), keys).cast(pa.int64()), first))
        self._write(f"--relationships={kind.type}", rows.drop_columns(["_start", "_end"]))

    def _write(self, argument: str, rows: pa.Table) -> None:
        import pyarrow.parquet

        columns = {}
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            values = _as_byte_lists(column) if pa.types.is_binary(column.type) else column
            if values.null_count < len(values):
                is_list = pa.types.is_list(values.type)
                columns[f"{name}:{LIST_TYPES[values.type.value_type]}[]" if is_list else name] = values
        # A bare name, since the importer reads a path as a pattern.
        file, size = f"{len(self.arguments)}.parquet", max(len(rows) * GROUP_BYTES // max(rows.nbytes, 1), 1)
        pyarrow.parquet.write_table(pa.table(columns), self.folder / file, row_group_size=size, compression="none")
        self.arguments.append(f"{argument}={file}")


def _write_files(files: _Files, steps: Iterable[Step]) -> list[Step]:
    """Returns the steps that are left."""
    created: dict[NodeKind | EdgeKind, list[pa.Table]] = defaultdict(list)
    left = []
    for step in steps:
        if step.action == "create":
            created[step.kind].append(step.rows)
        else:
            left.append(step)
    for kind in sorted(created, key=lambda kind: isinstance(kind, EdgeKind)):
        rows = pa.concat_tables(created[kind])
        empty = {name: flags for name in rows.column_names if (flags := _is_empty_text(rows[name])).any()}
        if isinstance(kind, NodeKind):
            files.numbered[kind] = files.nodes, rows[KEY].combine_chunks()
            files.add_nodes(kind.label, rows.drop_columns([EXTRA] * kind.open))
            # Users' own items differ in name and type from node to node.
            later = empty | ({EXTRA: np.asarray(pc.not_equal(rows[EXTRA], "{}"))} if kind.open else {})
            left += [Step("update", kind, rows.select([KEY, name]).filter(flags)) for name, flags in later.items()]
        else:
            later = np.logical_or.reduce([np.zeros(len(rows), bool), *empty.values()])
            left.append(Step("create", kind, rows.filter(later)))
            if not later.all():
                files.add_edges(kind, rows.filter(~later))
    return sorted((step for step in left if len(step.rows)), key=lambda step: step.order)


def import_store(server: Server, steps: Sequence[Step]) -> bool:
    """Make the store of a server that has none. False, with nothing done, if another command has made one first."""
    with server.scratch() as scratch, stage("Building the database"):
        if server.has_store:
            return False
        files = _Files(scratch)
        batches = [batch.to_bytes() for step in _write_files(files, steps) for batch in step.batches()]
        if batches:
            files.add_nodes("MirgraphPending", pa.table({"number": range(len(batches)), "step": batches}))
        state = {KEY: ["state", "lock"], "schema_version": [SCHEMA_VERSION, None], "changes": [1, None]}
        files.add_nodes("MirgraphState", pa.table({**state, "phase": ["applying", None]}))
        command = ["database", "import", "full", "neo4j", *OPTIONS, *files.arguments]
        if complaint := server.admin(*command, folder=scratch, brief=False):
            raise DatabaseError(f"Neo4j could not build the graph: {complaint}\nIf the disk is full, free some space.")
        server.take_store(scratch / "data")
    return True
