"""`mirgraph similar`."""

from pathlib import Path
from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, given_names, show
from mirgraph.errors import InputError

app = typer.Typer()
MEASURES = (
    "miRNAs: functional, diseases, kernel, expression, targets. Diseases: semantic, mirnas, kernel, genes. "
    "Genes: sora, pathways, mirnas. Repeat for several. Default: all."
)


@app.command()
def similar(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="miRNAs, diseases or genes.")] = None,
    file: Annotated[Path | None, typer.Option(help="A list of names: one a line, or a table's first column.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="For everything of one --kind.")] = False,
    kind: Annotated[str | None, typer.Option(help="mirna, disease or gene, if a name could be several.")] = None,
    measure: Annotated[list[str] | None, typer.Option(help=MEASURES)] = None,
    top: Annotated[int, typer.Option(min=1, help="Neighbours for each name and measure.")] = 10,
    write: Annotated[bool, typer.Option("--write", help="Store them in the graph as SIMILAR_TO.")] = False,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """The miRNAs, diseases or genes nearest to a given one, by each measure."""
    if everything and (names or file):
        raise InputError("Give either names or --all.")
    with mirgraph.connect() as graph:
        asked = None if everything else given_names(names, file)
        table = mirgraph.similar(graph, asked, kind=kind, measures=measure or (), top=top, write=write)
    if out is None and format is Format.table:
        if everything and write:
            return
        table = table.drop(columns=["query_id", *["id"] * table["id"].equals(table["name"])])
    show(table, format, out)
