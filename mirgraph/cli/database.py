"""`mirgraph db`: the managed server."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.etl import show_report
from mirgraph.cli.output import Format, FormatOption, note

if TYPE_CHECKING:
    from mirgraph.api.database.server import Status

app, db = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(db, name="db", help="Start, stop, inspect, browse, dump and restore the database.")


def _print(status: "Status", format: Format = Format.table) -> None:
    values = asdict(status)
    if format is Format.json:
        print(json.dumps(values, default=str))
        return
    counts = values.pop("counts")
    lines = {"status": "running" if values.pop("running") else "stopped"}
    lines |= {
        name.replace("_", " "): ", ".join(v) if isinstance(v, list) else v for name, v in values.items() if v
    } | counts
    if format is Format.tsv:
        print("name\tvalue")
    for name, value in lines.items():
        print(f"{name}\t{value}" if format is Format.tsv else f"{name:<20}{value}")


@db.command()
def start() -> None:
    """Start the server. Other commands do this when they need it."""
    with mirgraph.connect() as graph:
        _print(mirgraph.start(graph))


@db.command()
def stop() -> None:
    """Stop the server, and the demo's."""
    from mirgraph.graph.server.process import DEMO_FOLDER, Server

    graph = mirgraph.connect()
    stopped = [Server(graph.home / DEMO_FOLDER).stop(), mirgraph.stop(graph)]
    note("Stopped." if any(stopped) else "It was not running.")


@db.command()
def status(format: FormatOption = Format.table) -> None:
    """Whether the server runs, where, and what the graph holds."""
    with mirgraph.connect() as graph:
        _print(mirgraph.status(graph), format)


@db.command()
def abandon() -> None:
    """Give up a half-written change that the server refuses, and put the earlier graph back."""
    with mirgraph.connect() as graph:
        show_report(mirgraph.abandon(graph))


@db.command()
def browser(
    disease: Annotated[str | None, typer.Argument(help="Store this disease's shortlist, and open on it.")] = None,
    open: Annotated[bool, typer.Option("--open/--no-open", help="Open it in the web browser.")] = True,
    material: Annotated[str | None, typer.Option(help="Of that shortlist. Default: the best measured.")] = None,
    query: Annotated[str | None, typer.Option(help="Cypher to put in the editor.")] = None,
) -> None:
    """Open Neo4j Browser, and say how to log in."""
    import webbrowser

    from mirgraph.graph.guide import plan_ahead

    with mirgraph.connect() as graph:
        graph.settle()
        if graph.server is not None:
            # The guide's queries need the index of names, even if it is empty.
            graph.prepare()
        if disease is not None:
            mirgraph.store_shortlist(graph, found := mirgraph.shortlist(graph, disease, material=material))
            disease = found.disease
            note(found.summary)
        url, server = mirgraph.browser_url(graph, query, disease=disease), graph.server
    print(url)
    if server is None:
        note("That is the usual address of this server's Browser. Log in as you do there.")
    else:
        # Not into a pipe or a log, where others might read it.
        shown = (
            f"{server.password} (kept in {server.password_file})"
            if sys.stderr.isatty()
            else f"in {server.password_file}"
        )
        note(f"User: neo4j. Password: {shown}")
    if open and sys.stdout.isatty():
        webbrowser.open(url)
        if server is not None:
            with graph:
                plan_ahead(graph, server.simulated_marker.exists(), disease)


@db.command()
def dump(file: Path) -> None:
    """Write the whole graph, patients included, to one file."""
    with mirgraph.connect() as graph:
        mirgraph.dump(graph, file)
    note(f"Wrote {file}. It holds any patient data too, so only you can read it. The next command restarts the server.")


@db.command()
def restore(
    file: Path, yes: Annotated[bool, typer.Option("--yes", "-y", help="Replace a graph without asking.")] = False
) -> None:
    """Replace the graph with that of a dump."""
    from mirgraph.api.database.server import holds_data

    with mirgraph.connect() as graph:
        if not yes and file.is_file() and holds_data(graph):
            yes = typer.confirm(
                f"Replace the whole graph in {graph.home}? (--yes skips this question)", abort=True, err=True
            )
        mirgraph.restore(graph, file, replace=yes)
    note(f"Restored {file}.")
