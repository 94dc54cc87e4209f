"""The server: its status, Browser, dumps and restores."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from mirgraph.errors import InputError
from mirgraph.files import check_destination
from mirgraph.graph.catalog import read_catalog
from mirgraph.graph.cypher import count_all, is_empty
from mirgraph.graph.erasing import erase_if_due
from mirgraph.graph.runs import read_runs
from mirgraph.graph.schema import Residue
from mirgraph.graph.server.dump import restore_dump, write_dump
from mirgraph.graph.server.process import COPY_FOLDER, Server
from mirgraph.graph.store import Graph, State

PHASES = {
    None: "none",
    "staging": "one is being prepared, or was cut off; until it is complete, the graph is the old one",
    "committing": "one is being committed, or that was cut off; the graph is the old one or the new",
    "applying": "a large change is in progress, or was cut off; Browser sees part of it; the next command finishes it",
}


@dataclass
class Status:
    running: bool
    home: Path | None = None
    """None for a server that mirgraph does not manage."""
    pid: int | None = None
    uri: str | None = None
    browser: str | None = None
    schema_version: int | None = None
    unfinished_change: str | None = None
    stale_runs: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


def _managed(graph: Graph, action: str) -> Server:
    if graph.server is None:
        raise InputError(f"mirgraph can {action} only its own server. Unset MIRGRAPH_NEO4J_URI, or use neo4j-admin.")
    return graph.server


def _unfinished(state: State) -> str:
    if state.abandoning:
        return "one is being abandoned; if that was cut off, run `mirgraph db abandon` again"
    if state.phase is None and state.residue == Residue.DUE:
        return "removed patient data is being erased from the files; if that was cut off, `db start` finishes it"
    return PHASES[state.phase]


def status(graph: Graph) -> Status:
    """The state of the server and the graph. It starts nothing, and finishes nothing."""
    process = graph.server.process() if graph.server else None
    home = graph.home if graph.server else None
    if graph.server and process is None:
        return Status(False, home)
    state, catalog = graph.state(), read_catalog(graph)
    return Status(
        True,
        home,
        process.pid if process else None,
        graph.address.uri,
        browser_url(graph),
        state.schema_version,
        _unfinished(state),
        [run.id for run in read_runs(graph) if run.diseases and run.provenance.changed(catalog)],
        count_all(graph),
    )


def start(graph: Graph) -> Status:
    """Start the managed server if it is not running, and finish any change that was cut off."""
    graph.settle()
    erase_if_due(graph)
    graph.settle()
    return status(graph)


def stop(graph: Graph) -> bool:
    """Stop the managed server. Returns whether it was running."""
    graph.close()
    server = _managed(graph, "stop")
    stopped = server.stop()
    Server(server.home / COPY_FOLDER, temporary=True).discard()
    return stopped


def browser_url(graph: Graph, cypher: str | None = None, *, disease: str | None = None) -> str:
    """The address of Neo4j Browser, with the connection and perhaps a query filled in, but never the password.

    With `disease`, the guide opens on its stored list.
    """
    address = graph.address
    if graph.server:
        page, dbms = (
            f"http://localhost:{graph.server.record['http']}",
            f"bolt://neo4j@localhost:{graph.server.record['bolt']}",
        )
    else:
        parts = urlsplit(address.uri)
        secure = "+s" in parts.scheme
        page = f"{'https' if secure else 'http'}://{parts.hostname}:{7473 if secure else 7474}"
        dbms = f"{parts.scheme}://{address.user}@{parts.netloc}"
    given = {"dbms": dbms, "disease": disease, "cmd": cypher and "edit", "arg": cypher}
    return f"{page}/browser/?{urlencode({name: value for name, value in given.items() if value})}"


def dump(graph: Graph, path: str | Path) -> Path:
    """Write the whole store, patients included, to a file that only the user can read. It stops the server."""
    server, path = _managed(graph, "dump"), check_destination(path)
    graph.settle()
    erase_if_due(graph, Residue.BEFORE_DUMP)
    graph.close()
    write_dump(server, path)
    return path


def holds_data(graph: Graph) -> bool:
    """Whether a restore would replace anything."""
    return (_managed(graph, "restore").folder / "data/databases/neo4j").exists() and not is_empty(graph)


def restore(graph: Graph, path: str | Path, *, replace: bool = False) -> None:
    """Make the graph that of a dump. A graph that is not empty needs `replace`, and is kept if the dump is damaged."""
    server, path = _managed(graph, "restore"), Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if not replace and holds_data(graph):
        raise InputError(
            f"Restoring would replace the graph in {graph.home}. Add --yes (replace=True) if you mean that."
        )
    graph.close()
    restore_dump(server, path)
