"""`mirgraph enrich`."""

from pathlib import Path
from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, given_names, note, show

app = typer.Typer()
PREVIEW = 10


@app.command()
def enrich(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="miRNAs, or genes.")] = None,
    file: Annotated[Path | None, typer.Option(help="A list of names: one a line, or a table's first column.")] = None,
    disease: Annotated[str | None, typer.Option(help="Take this disease's stored candidates as the list.")] = None,
    top: Annotated[int, typer.Option(min=1, help="With --disease: how many candidates.")] = 50,
    method: Annotated[
        str | None, typer.Option(help="With --disease: whose. Default: the default method's list, else the newest.")
    ] = None,
    context: Annotated[
        str | None, typer.Option("--context", "--study", help="With --disease: the run's study.")
    ] = None,
    sets: Annotated[
        list[str] | None,
        typer.Option(
            help="diseases, pathways, go, go-bp, go-mf or go-cc; for miRNAs also families, clusters or tissues; "
            "for genes also regulators. Default: all."
        ),
    ] = None,
    gmt: Annotated[
        list[Path] | None, typer.Option(help="A GMT file of miRNA or gene sets; repeat for several.")
    ] = None,
    background: Annotated[
        str | None, typer.Option(metavar="FILE|N", help="What could have been on the list: names, or their number.")
    ] = None,
    measured: Annotated[
        Path | None, typer.Option(help="The expression table behind the list: its names and their abundance.")
    ] = None,
    null: Annotated[str, typer.Option(help="Compare targets with those of random mirnas, or with genes.")] = "mirnas",
    uniform: Annotated[
        bool, typer.Option("--uniform", help="Compare with evenly drawn lists, as TAM and Enrichr do, not like ones.")
    ] = False,
    strong_only: Annotated[bool, typer.Option("--strong-only", help="Only targets with strong evidence.")] = False,
    targets: Annotated[str, typer.Option(help="Which targets: known, predicted or both.")] = "known",
    depleted: Annotated[bool, typer.Option("--depleted", help="Test for too few members, not too many.")] = False,
    min_size: Annotated[int | None, typer.Option(min=1, help="The smallest set to test.")] = None,
    max_size: Annotated[int | None, typer.Option(min=1, help="The largest set to test.")] = None,
    fdr: Annotated[float, typer.Option(help="The false discovery rate that a set must pass.")] = 0.05,
    as_written: Annotated[bool, typer.Option("--as-written", help="Match names to --gmt as text; no graph.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Write dot plots to this .html file.")] = None,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Which families, diseases, tissues, pathways and GO terms a list of miRNAs or genes is enriched in."""
    from mirgraph.etl.reading.table import read_names
    from mirgraph.reports.set_tables import readable

    among: list[str] | int | None = None
    if background is not None:
        digits = background.replace(",", "")
        among = int(digits) if digits.isdecimal() else read_names(Path(background))
    with mirgraph.connect() as graph:
        result = mirgraph.enrich(
            graph,
            given_names(names, file) if names or file else (),
            disease=disease,
            method=method,
            context=context,
            top=top,
            sets=sets or (),
            gmt=gmt or (),
            background=among,
            measured=measured,
            null=null,
            uniform=uniform,
            strong_only=strong_only,
            targets=targets.lower(),
            depleted=depleted,
            min_size=min_size,
            max_size=max_size,
            fdr=fdr,
            as_written=as_written,
        )
    if depleted:
        note("Each set was tested for too few members.")
    for row in result.summary.itertuples():
        note(
            f"{row.library}: {row.significant:,} of {row.sets:,} sets pass FDR {fdr:g} "
            f"({row.list_size:,} of {row.background:,}, against {row.null})."
        )
    if plot is not None:
        note(f"Wrote {result.plot(plot)}.")
    if out is not None or format is not Format.table:
        show(result.table, format, out)
        return
    best = result.table[result.table["fdr"] <= fdr].groupby("library", sort=False).head(PREVIEW)
    if len(best):
        show(readable(best).drop(columns="members"))
    shown = f"Up to {PREVIEW} of each library are shown" if len(best) else "No set passes"
    note(f"{shown}. `--out FILE` gives every set with its members, and `--plot FILE.html` draws them.")
