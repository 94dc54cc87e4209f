"""The record that declares a kind of node or edge. Writes, exports, Browser and `db status` all follow it."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import NamedTuple

import pyarrow as pa

from mirgraph.plugins import import_plugins

KINDS: dict[str, "NodeKind | EdgeKind"] = {}
"""Each kind enters itself. `all_kinds` has those of other packages too."""


class Look(NamedTuple):
    """Of a node in Neo4j Browser."""

    colour: str
    diameter: int = 50


@dataclass(frozen=True, eq=False)
class NodeKind:
    label: str
    key: str
    """The column that identifies a node. If it is no property, it is stored only as KEY."""
    properties: dict[str, pa.DataType]
    open: bool = False
    """Has further properties that users' files name, given as a JSON object in the column EXTRA. Null removes one."""
    immutable: bool = False
    """The key is a digest of the content, so an existing node need not be compared."""
    large: bool = False
    """Holds big arrays, so nodes are read a few at a time."""
    arrays: tuple[str, ...] = ()
    """Its properties that are long arrays of numbers. They are written only if a table of the nodes has the column."""
    public: bool = False
    """Surely holds nothing of patients. Exports leave the others out, unless asked."""
    person: bool = False
    """Stands for a patient or a part of one, so that deleting it erases the server's files."""
    title: str = "name"
    """The property by which people know it."""
    indexed: tuple[str, ...] = ()
    """For users' own queries."""
    searched: tuple[str, ...] = ()
    """Its properties whose words are in a full-text index."""
    look: Look | None = None
    category: str | None = None
    """Biolink's, for KGX. None leaves it out."""

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    @property
    def name(self) -> str:
        return self.label


@dataclass(frozen=True, eq=False)
class EdgeKind:
    """At most one edge a pair and scope. mirgraph's own have the first property; users' edges without it stay."""

    start: NodeKind
    type: str
    end: NodeKind
    properties: dict[str, pa.DataType] = field(default_factory=dict)
    by_start: bool = False
    """Belongs to the part of its start node. Otherwise one part makes all edges of the kind."""
    by_end: bool = False
    """Belongs to the part of its end node."""
    one_for_each: str | None = None
    """A property of which a pair has an edge for each value."""
    result: bool = False
    """Written by a run. Columns beyond `properties` are stored too."""
    colour: str | None = None
    """In Neo4j Browser."""
    predicate: str | None = None
    """Biolink's, for KGX. None leaves it out."""
    negated: bool = False
    """It is evidence against its predicate."""
    source: str = "mirgraph"
    """For KGX, unless each edge has its own `sources`."""

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    @property
    def name(self) -> str:
        return f"{self.start.label}-{self.type}-{self.end.label}"


def all_kinds() -> dict[str, NodeKind | EdgeKind]:
    import_module("mirgraph.graph.schema")
    import_plugins()
    return KINDS


def node_kinds() -> list[NodeKind]:
    return [kind for kind in all_kinds().values() if isinstance(kind, NodeKind)]


def edge_kinds() -> list[EdgeKind]:
    return [kind for kind in all_kinds().values() if isinstance(kind, EdgeKind)]


def result_kinds() -> list[EdgeKind]:
    return [kind for kind in edge_kinds() if kind.result]
