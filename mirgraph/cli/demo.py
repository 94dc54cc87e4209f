"""`mirgraph demo`."""

import logging

import typer

import mirgraph
from mirgraph.cli.output import note, show
from mirgraph.cli.shortlist import for_screen

app = typer.Typer()


@app.command()
def demo() -> None:
    """Load a small simulated example into a graph of its own, and show its shortlist."""
    logging.getLogger("mirgraph.api").setLevel(logging.WARNING)
    with mirgraph.demo() as graph:
        from mirgraph.etl.simulation.folder import DISEASE

        found = mirgraph.shortlist(graph, DISEASE, limit=8)
        assert graph.server is not None
        hint = graph.server.command_hint
    print(f"SIMULATED DATA: the miRNAs, patients and findings are made up.\n{found.summary}")
    show(for_screen(found.table))
    explain = f'explain {found.table["mirna"].iloc[0]} "colon cancer"'
    note(
        "The gut's miRNAs, hsa-mir-20001 to 20006, were planted as changed. Next:\n"
        f"  {hint('db browser')}\n  {hint(explain)}\n  {hint('db stop')}"
    )
