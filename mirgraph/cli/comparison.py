"""`mirgraph compare` and `comparisons`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, note, show
from mirgraph.errors import InputError
from mirgraph.files import PAGE_SUFFIXES

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
SHOWN = 20


def _for_screen(table: "pd.DataFrame") -> "pd.DataFrame":
    shown = table.filter(["feature", "gene", "log2_fold_change", "se", "p", "fdr"])
    if "status" in table:
        direction = table["agrees"].map({True: ", same direction", False: ", opposite direction"}).fillna("")
        shown["papers say"] = table["status"] + direction
    return shown.assign(red_cell=table["red_cell"]) if "red_cell" in table else shown


@app.command()
def compare(
    study: Annotated[str | None, typer.Option(help="The study.")] = None,
    cohort: Annotated[str | None, typer.Option(help="Or the cohort.")] = None,
    by: Annotated[str | None, typer.Option(help="The characteristic with the groups. Without it, lists them.")] = None,
    case: Annotated[list[str] | None, typer.Option(help="Its value for cases; * is any text. Repeatable.")] = None,
    control: Annotated[list[str] | None, typer.Option(help="Its value for controls. Repeatable.")] = None,
    disease: Annotated[str | None, typer.Option(help="The cases' disease.")] = None,
    material: Annotated[str | None, typer.Option(help="tissue, blood, plasma, serum, csf, cells and so on.")] = None,
    pair: Annotated[str | None, typer.Option(help="What pairs the samples. Default: the patient, if known.")] = None,
    patient: Annotated[str | None, typer.Option(help="What says whose a sample is. `sample`: all differ.")] = None,
    adjust: Annotated[list[str] | None, typer.Option(help="A covariate, a batch, or haemolysis. Repeatable.")] = None,
    where: Annotated[list[str] | None, typer.Option(help="Keep samples: site=A, id!=*pool*, age>=60.")] = None,
    reference: Annotated[list[str] | None, typer.Option(help="A miRNA to normalise by. Repeatable.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(help="A characteristic that only looks like a batch.")] = None,
    genes: Annotated[bool, typer.Option("--genes", help="Compare the study's genes. These are not stored.")] = False,
    name: Annotated[str | None, typer.Option(help="The comparison's name. Default: after its groups.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write a page with the plots to this .html file.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """Which miRNAs differ between cases and controls? The result is kept as measured evidence for `shortlist`."""
    if out is not None and out.suffix.lower() in PAGE_SUFFIXES and report is None:
        out, report = None, out
    with mirgraph.connect() as graph:
        if by is None:
            if case or control:
                raise InputError("Say with --by which characteristic has these values. Leave them out to list those.")
            show(mirgraph.characteristics(graph, study, cohort=cohort), format, out, private=True)
            note("Choose one with --by, and its levels with --case and --control.")
            return
        found = mirgraph.compare(
            graph,
            study,
            cohort=cohort,
            by=by,
            case=case or (),
            control=control or (),
            disease=disease,
            material=material,
            pair=pair,
            patient=patient,
            adjust=adjust or (),
            where=where or (),
            reference=reference or (),
            ignore=ignore or (),
            genes=genes,
            name=name,
            dry_run=dry_run,
        )
    on_screen = format is Format.table and out is None
    for line in (f"{found.name}: {found.method}.", *found.notes, found.summary):
        note(line)
    if report:
        note(f"Wrote {found.report(report)}.")
    show(_for_screen(found.rounded(SHOWN)) if on_screen else found.table, format, out)
    if on_screen and not report:
        note("`--out FILE` saves every row, and `--report FILE.html` the plots.")
    next_step = f'Stored. Next: `mirgraph shortlist "{found.disease}" --material {found.material}`.'
    note(next_step if found.stored else "Nothing was written to the graph.")


@app.command()
def comparisons(format: FormatOption = Format.table, out: OutOption = None) -> None:
    """The stored comparisons. `mirgraph etl remove comparison NAME` takes one out."""
    with mirgraph.connect() as graph:
        table = mirgraph.comparisons(graph)
    on_screen = format is Format.table and out is None
    show(table.drop(columns=["disease_id", "study", "method"]) if on_screen else table, format, out)
