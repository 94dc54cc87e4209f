"""`mirgraph panel references`."""

from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, note, show
from mirgraph.cli.panel.options import Items, Where

PREVIEW = 15
ADVISED = 3


def references(
    study: Annotated[str | None, typer.Option(help="A loaded study.")] = None,
    cohort: Annotated[str | None, typer.Option(help="Or: a loaded cohort.")] = None,
    by: Annotated[str | None, typer.Option(help="The groups between which a reference must not differ.")] = None,
    candidate: Annotated[Items, typer.Option(help="A candidate; repeat it. Default: the most abundant.")] = None,
    where: Where = None,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Rank candidate reference miRNAs for qPCR by their stability, with geNorm and NormFinder."""
    with mirgraph.connect() as graph:
        table = mirgraph.rank_references(
            graph, study=study, cohort=cohort, by=by, candidates=candidate or (), where=where or ()
        )
    show(table if out or format is not Format.table else table.head(PREVIEW), format, out)
    steadiest = ", ".join(table["feature"].head(min(ADVISED, len(table) - 1)))
    note(f"The steadiest of {len(table)} candidates: {steadiest}. Lower values are steadier.")
    if by is None:
        note("Add --by with your groups: a reference that differs between them biases every fold change.")
