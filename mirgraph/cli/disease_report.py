"""`mirgraph report`."""

import re
from pathlib import Path
from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.output import given_names

app = typer.Typer()


@app.command()
def report(
    names: Annotated[list[str] | None, typer.Argument(metavar="DISEASE | MIRNA...")] = None,
    file: Annotated[Path | None, typer.Option(help="A list of miRNAs, or a table with a column of them.")] = None,
    out: Annotated[Path | None, typer.Option(help="The HTML file. Default: named after its subject.")] = None,
    material: Annotated[str | None, typer.Option(help="As in `shortlist`. Default: the best measured.")] = None,
    method: Annotated[str | None, typer.Option(help="Show this method's stored list, not the shortlist.")] = None,
    context: Annotated[str | None, typer.Option("--context", "--study", help="That run's study or cohort.")] = None,
    limit: Annotated[int, typer.Option("--limit", "--top", "-n", min=1, help="How many rows a table has.")] = 20,
) -> None:
    """One self-contained page to send to a colleague: a disease's shortlist, or all on one or more miRNAs."""
    given = given_names(names, file)
    subject = file.stem if file else given[0] if len(given) == 1 else "mirnas"
    out = out or Path(re.sub(r"\W+", "-", subject.lower()).strip("-")[:80] + "-report.html")
    with mirgraph.connect() as graph:
        print(mirgraph.report(graph, given, out, material=material, method=method, context=context, limit=limit))
