"""Cypher and named queries, as pandas tables, networkx graphs, or through py2neo."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.graph.cypher import read_subgraph, run_read, run_write
from mirgraph.graph.queries import ARM, defaults, kind_of, named_queries
from mirgraph.graph.schema import KEY, PART
from mirgraph.graph.store import Graph, reads

if TYPE_CHECKING:
    import networkx as nx
    from neo4j.graph import Node, Relationship

log = logging.getLogger(__name__)


def queries() -> pd.DataFrame:
    """The named queries: name, parameters, question and Cypher."""
    rows = [(each.name, each.parameters, each.question, each.cypher) for each in named_queries().values()]
    return pd.DataFrame(rows, columns=["name", "parameters", "question", "cypher"])


def prepared(graph: Graph, text: str, given: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Cypher as it is; or a named query's, with its names resolved."""
    if not re.fullmatch(r"[\w-]*", text.strip()):
        return text, dict(given)
    named = named_queries().get(text.strip().lower())
    if named is None:
        raise InputError(f"There is no named query {text!r}. Choose from: {', '.join(named_queries())}.")
    values = defaults() | dict(given)
    if wrong := (given.keys() - set(named.parameters)) | (set(named.parameters) - values.keys()):
        wanted = " ".join(f"-p {name}=..." for name in named.parameters) or "no parameter"
        raise InputError(f"{named.name} takes {wanted}. Check: {', '.join(sorted(wrong))}.")
    if not str(values["limit"]).isdecimal():
        raise InputError(f"limit must be a whole number, not {values['limit']!r}.")

    return named.cypher, _resolved(graph, {name: str(values[name]) for name in named.parameters})


@reads
def _resolved(graph: Graph, values: Mapping[str, str]) -> dict[str, Any]:
    """A named query's parameters, each read as its name's ending says."""
    from mirgraph.api.common.arms import named_arms
    from mirgraph.api.common.names import Names
    from mirgraph.api.runs.candidates import method_name

    names = Names(graph)
    readers: dict[str, Callable[[str], object]] = {
        "disease": lambda text: names.disease(text)[1],
        "gene": lambda text: names.find("gene", text).name,
        "mirna": names.mirna,
        "method": method_name,
        "limit": int,
    }
    resolved = {name: readers.get(kind_of(name), str)(text) for name, text in values.items()}
    arms = named_arms(names, [values.get("mirna", "")])
    return resolved | {ARM: names.resolver.mirna(arms[0]).name if arms else None}


def query(
    graph: Graph, cypher: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
) -> pd.DataFrame:
    """Run Cypher, or a query named in `queries()`. It is read-only unless `write`."""
    cypher, values = prepared(graph, cypher, parameters or {})
    if not write:
        return run_read(graph, cypher, values)
    table, counts = run_write(graph, cypher, values)
    log.info("%s.", ", ".join(f"{name.replace('_', ' ')}: {n:,}" for name, n in counts.items()) or "Nothing changed")
    return table


def subgraph(graph: Graph, cypher: str, parameters: Mapping[str, Any] | None = None) -> "nx.MultiDiGraph":
    """The nodes, edges and paths that a query returns. Nodes are keyed as "Label:key", and have a `label`."""
    return to_network(*read_subgraph(graph, *prepared(graph, cypher, parameters or {})))


def to_network(nodes: Iterable["Node"], edges: Iterable["Relationship"]) -> "nx.MultiDiGraph":
    """These nodes, and those of the edges that run between them."""
    import networkx as nx

    network, keys = nx.MultiDiGraph(), {}
    for node in nodes:
        label = ":".join(sorted(node.labels))
        keys[node.element_id] = f"{label}:{node.get(KEY, node.element_id)}"
        properties = {name: value for name, value in node.items() if name not in (KEY, PART)}
        network.add_nodes_from([(keys[node.element_id], {**properties, "label": label})])
    for edge in edges:
        start, end = (keys.get(node.element_id) for node in edge.nodes if node is not None)
        if start and end:
            network.add_edges_from([(start, end, {**edge, "type": edge.type})])
    return network


def py2neo_graph(graph: Graph) -> Any:
    """A connected py2neo `Graph`. Its writes do not pass through mirgraph's write path."""
    try:
        import py2neo
    except ImportError:
        raise InputError("py2neo is not installed. Install mirgraph with its `py2neo` extra.") from None
    graph.settle()
    address = graph.address
    # py2neo's routing does not understand Neo4j 5, so it talks to the named server directly.
    return py2neo.Graph(
        re.sub(r"^neo4j", "bolt", address.uri), auth=(address.user, address.password), name=address.database
    )
