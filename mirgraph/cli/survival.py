"""`mirgraph survival`."""

from pathlib import Path
from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, note, show
from mirgraph.errors import InputError

app = typer.Typer()
Items = list[str] | None
PREVIEW = 20


@app.command()
def survival(
    time: Annotated[str, typer.Option(help="The column of follow-up times, such as OS.time.")],
    event: Annotated[str, typer.Option(help="The column that says who had the event, such as OS.")],
    study: Annotated[str | None, typer.Option(help="A study with its patients' outcomes, such as TCGA-KIRC.")] = None,
    cohort: Annotated[str | None, typer.Option(help="Or: a cohort from `mirgraph etl load patients`.")] = None,
    disease: Annotated[str | None, typer.Option(help="The disease. Without it, the graph is left alone.")] = None,
    adjust: Annotated[Items, typer.Option(help="A covariate, such as age; repeat for several.")] = None,
    strata: Annotated[Items, typer.Option(help="A category within which to compare; repeat for several.")] = None,
    where: Annotated[Items, typer.Option(help="Use only samples with KEY=VALUE, KEY!=VALUE or KEY>=NUMBER.")] = None,
    event_value: Annotated[Items, typer.Option(help="A value that marks the event, if it is not evident.")] = None,
    reference: Annotated[Items, typer.Option(help="A miRNA to normalise by; repeat for several.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write the curves and the forest plot to this HTML file.")] = None,
    curve: Annotated[Items, typer.Option(help="A miRNA whose curves the report must have.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Which miRNAs go with survival: a Cox model for each."""
    if curve and not report:
        raise InputError("--curve adds to the report. Name its file with --report.")
    with mirgraph.connect() as graph:
        found = mirgraph.survival(
            graph,
            study=study,
            cohort=cohort,
            time=time,
            event=event,
            event_values=event_value or (),
            adjust=adjust or (),
            strata=strata or (),
            where=where or (),
            references=reference or (),
            curves=curve or (),
            disease=disease,
            dry_run=dry_run,
        )
    if out or format is not Format.table:
        show(found.table, format, out)
    else:
        is_complete = (found.table["patients"] == len(found.follow_up)).all()
        show(found.table.head(PREVIEW).drop(columns=["patients", "events"] if is_complete else []))
        if len(found.table) > PREVIEW:
            note(f"These are the first {PREVIEW}. `--out FILE` gives all.")
    note(found.verdict)
    if found.run_id:
        note(f"Wrote run {found.run_id}: PROGNOSTIC_IN for {found.table['mirna'].nunique():,} miRNAs.")
    else:
        note("Wrote nothing to the graph " + ("(dry run)." if dry_run else "(no --disease)."))
    if report:
        note(f"Wrote the report to {mirgraph.survival_report(found, report)}.")
