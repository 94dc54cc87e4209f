"""Reading all nodes or edges of a kind. Values come collected into lists, which is several times faster."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.graph.client import Client
from mirgraph.graph.keys import KEYS, key_codes
from mirgraph.graph.memory import remembered
from mirgraph.graph.schema import KEY, PART, TEXT, EdgeKind, NodeKind, quoted

T = TypeVar("T")
Rows = list[list[Any]]
Columns = list[list[Any]]
CHUNK = 50_000
ANCHORS = 32
"""So many nodes' edges travel as one record."""
MANY_PROPERTIES = 4
"""From so many, it is quicker for the server to read all of an edge's properties in one pass."""


@dataclass(frozen=True)
class Scope:
    """Which nodes or edges of a kind are meant. Whatever is left out does not restrict."""

    parts: Sequence[str] | None = None
    """Of the nodes, or of the edges' start nodes."""
    keys: Sequence[str] | None = None
    """Of the nodes, or of the edges' start nodes."""
    ends: Sequence[str] | None = None
    having: Mapping[str, Sequence[object]] = field(default_factory=dict)
    """Allowed values of edge properties; "" stands for none."""
    end_parts: Sequence[str] | None = None

    def __repr__(self) -> str:
        """Whole, which that of a long array is not."""
        return repr([self.parameters(), self.end_parts and list(self.end_parts)])

    def conditions(self, variable: str) -> str:
        conditions = [f"{variable}.{KEY} IN $keys" if self.keys is not None else f"{variable}.{KEY} IS NOT NULL"]
        if self.parts is not None:
            conditions.append(f"{variable}.{PART} IN $parts")
        return " AND ".join(conditions)

    def parameters(self) -> dict[str, Any]:
        lists = {"parts": self.parts, "keys": self.keys, "ends": self.ends}
        lists |= {f"having_{name}": values for name, values in self.having.items()}  # type: ignore[misc]
        return {name: list(values) for name, values in lists.items() if values is not None}


ALL = Scope()


def scan_nodes(
    client: Client,
    kind: NodeKind,
    properties: Sequence[str],
    scope: Scope,
    convert: Callable[[Rows], T],
    last: str | None = None,
) -> list[T]:
    """Chunks of rows, passed through `convert`: the key, the `properties`, and the expression `last` over `n`."""
    # With the properties as a parameter, one plan serves all reads of a kind.
    row = "[name IN $names | n[name]]" + (f" + [{last}]" if last else "")
    size, names = 50 if kind.large and properties else CHUNK, [KEY, *properties]
    cypher = f"""
        MATCH (n:{kind.label}) WHERE {scope.conditions("n")} WITH collect(n) AS nodes
        UNWIND range(0, size(nodes), $size) AS i RETURN [n IN nodes[i..i + $size] | {row}]
    """
    parameters = scope.parameters() | {"size": size, "names": names}
    return client.transact(lambda tx: [convert(rows) for (rows,) in tx.run(cypher, parameters)])


def scan_arrays(
    client: Client, kind: NodeKind, name: str, keys: Sequence[str], convert: Callable[[str, np.ndarray | None], T]
) -> list[T]:
    """The key and one array of each of these nodes, passed through `convert` a node at a time."""
    cypher = f"""
        UNWIND $keys AS key MATCH (n:{kind.label} {{{KEY}: key}}) WITH key, n.{quoted(name)} AS values
        RETURN key, CASE WHEN values IS :: LIST<FLOAT> THEN values END
    """

    def converted(key: str, values: list[float] | None) -> T:
        return convert(key, None if values is None else np.array(values, float))

    return client.transact(lambda tx: [converted(*record) for record in tx.run(cypher, keys=list(keys))])


class _FarEnds:
    """Keys by the server's ids. Asking once a node is three times as fast as reading a key for each edge."""

    def __init__(self, client: Client, kind: NodeKind, scope: Scope) -> None:
        self.client, self.parameters = client, scope.parameters()
        self.known: dict[str | int, str | None] = {}
        # Numbers travel much faster than text, but are deprecated, and only the managed server's release is fixed.
        self.function, self.type = ("id", pa.int64()) if client.server else ("elementId", TEXT)
        # SKIP 0 keeps the planner from scanning the label for each id.
        self.cypher = f"""
            UNWIND $ids AS id MATCH (n) WHERE {self.function}(n) = id WITH id, n SKIP 0
            WHERE n:{kind.label} AND {scope.conditions("n")} RETURN collect(id), collect(n.{KEY})
        """

    def keys(self, ids: list[str | int]) -> pa.Array:
        """Null for a node outside the scope."""
        encoded = pa.array(ids, self.type).dictionary_encode()
        distinct = encoded.dictionary.to_numpy(zero_copy_only=False).tolist()
        if new := [each for each in distinct if each not in self.known]:
            self.known.update(dict.fromkeys(new))
            self.known.update(zip(*self.client.rows(self.cypher, ids=new, **self.parameters)[0], strict=True))
        return pa.array([self.known[each] for each in distinct], KEYS).take(encoded.indices)


def _grouped(records: Iterable[Any]) -> Iterator[list[Any]]:
    """The records of `scan_edges`, in groups of about CHUNK edges. The last may be empty."""
    group, total = [], 0
    for record in records:
        group.append(record)
        if (total := total + len(record["ids"])) >= CHUNK:
            yield group
            group, total = [], 0
    yield group


def scan_edges(
    client: Client,
    kind: EdgeKind,
    expressions: Sequence[str],
    scope: Scope,
    convert: Callable[[pa.Table, Columns], T],
    *,
    own: bool = False,
    as_maps: bool = False,
) -> list[T]:
    """Chunks passed through `convert`: the keys "start" and "end", and a column for each expression over `r`.

    With `as_maps`, `r` is an edge's properties, which the server then reads in one pass.
    """
    conditions = [f"coalesce(r.{quoted(name)}, '') IN $having_{name}" for name in scope.having]
    if own and kind.properties:
        conditions.append(f"r.{quoted(next(iter(kind.properties)))} IS NOT NULL")
    backwards = (scope.ends is not None or scope.end_parts is not None) and scope.keys is None
    sides = [
        ("start", kind.start, Scope(scope.parts, scope.keys)),
        ("end", kind.end, Scope(scope.end_parts, scope.ends)),
    ]
    (near, anchor, anchors), (far, other, others) = sides[::-1] if backwards else sides
    far_ends = _FarEnds(client, other, others)
    edge = "properties(r)" if as_maps else "r"
    columns = "".join(f", [r IN edges | {each}]" for each in expressions)
    cypher = f"""
        MATCH (n:{anchor.label}) WHERE {anchors.conditions("n")} WITH collect(n) AS nodes
        UNWIND range(0, size(nodes) - 1, {ANCHORS}) AS i WITH nodes[i..i + {ANCHORS}] AS group
        CALL (group) {{
            UNWIND range(0, size(group) - 1) AS place WITH place, group[place] AS n
            MATCH (n){"<" * backwards}-[r:{kind.type}]-{">" * (not backwards)}(other)
            WHERE {" AND ".join(conditions) or "true"}
            RETURN collect(place) AS places, collect({far_ends.function}(other)) AS ids
                {f", collect({edge}) AS edges" if expressions else ""}
        }}
        WITH * WHERE size(ids) > 0
        RETURN [n IN group | n.{KEY}], places, ids{columns}
    """

    def converted(records: list[Any]) -> T:
        near_keys = [pa.array(keys, KEYS).take(pa.array(places, pa.int32())) for keys, places, *_ in records]
        ids, *columns = (list(chain.from_iterable(each[i] for each in records)) for i in range(2, 3 + len(expressions)))
        pairs = pa.table({near: pa.chunked_array(near_keys, KEYS).combine_chunks(), far: far_ends.keys(ids)})
        if pairs[far].null_count:
            inside = pairs[far].is_valid().to_pylist()
            pairs, columns = pairs.drop_null(), [list(compress(column, inside)) for column in columns]
        return convert(pairs.select(["start", "end"]), columns)

    parameters = scope.parameters() | anchors.parameters()
    return client.transact(lambda tx: list(map(converted, _grouped(tx.run(cypher, parameters)))))


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Lists stay in Arrow's memory, where they take a tenth of the space."""
    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_list(kind) else None)


@remembered
def read_nodes(client: Client, kind: NodeKind, *properties: str, scope: Scope = ALL) -> pd.DataFrame:
    """The column "key" and the named properties, sorted by key."""
    types = {"key": TEXT} | {name: kind.properties[name] for name in properties}

    def convert(rows: Rows) -> pa.Table:
        return pa.table({name: pa.array([row[i] for row in rows], types[name]) for i, name in enumerate(types)})

    chunks = scan_nodes(client, kind, properties, scope, convert)
    return to_frame(pa.concat_tables(chunks).sort_by("key"))


@remembered
def read_edges(client: Client, kind: EdgeKind, *properties: str, scope: Scope = ALL) -> pd.DataFrame:
    """The columns "start" and "end", which are node keys, and the named properties, sorted by pair."""

    def convert(chunk: pa.Table, columns: Columns) -> pa.Table:
        for name, values in zip(properties, columns, strict=True):
            chunk = chunk.append_column(name, pa.array(values, kind.properties[name]))
        return chunk

    expressions, as_maps = [f"r.{quoted(name)}" for name in properties], len(properties) >= MANY_PROPERTIES
    table = pa.concat_tables(scan_edges(client, kind, expressions, scope, convert, as_maps=as_maps))
    return to_frame(table.take(np.argsort(key_codes(table.select(["start", "end"])), kind="stable")))


def names_in_use(client: Client) -> set[str]:
    """The labels and edge types of which the database may hold any."""
    # A label with an index is listed even if nothing has it, so an empty graph is told apart first.
    cypher = """
        MATCH (n) WHERE NOT n:MirgraphState WITH n LIMIT 1
        CALL () {
            CALL db.labels() YIELD label AS x RETURN x
            UNION CALL db.relationshipTypes() YIELD relationshipType AS x RETURN x
        }
        RETURN x
    """
    return {name for (name,) in client.rows(cypher)}


def has_held_patients(client: Client) -> bool:
    """Whether a study or a cohort was ever in this store. Neo4j never forgets the name of a property."""
    cypher = "CALL db.propertyKeys() YIELD propertyKey AS name WHERE name IN ['items', 'predicted'] RETURN name"
    return bool(client.rows(cypher))
