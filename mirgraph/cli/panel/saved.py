"""The commands of `mirgraph panel` that use a fitted panel."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, note, show
from mirgraph.cli.panel.options import MODELS, External, ExternalColumn, ExternalValues, Items, Prevalence, given
from mirgraph.errors import InputError
from mirgraph.files import check_page_path

if TYPE_CHECKING:
    from mirgraph.algorithms.panel.panel import Panel

Saved = Annotated[Path | None, typer.Argument(metavar="[PANEL]", help="A file from `panel fit --out`.")]
Stored = Annotated[str | None, typer.Option("--cohort", "--study", help="Or: the panel last fitted on this.")]
EITHER = "its file, or --cohort COHORT"


def _open(graph: "mirgraph.Graph", file: Path | None, cohort: str | None, how: str) -> "Panel":
    from mirgraph.api.panel.saved import load_panel, stored_panel

    if (file is None) == (cohort is None):
        raise InputError(f"Name one panel: {how}.")
    return load_panel(file) if file else stored_panel(graph, str(cohort))


def predict(
    files: Annotated[list[Path] | None, typer.Argument(help="Tables of new patients, joined by id.")] = None,
    saved: Annotated[Path | None, typer.Option("--panel", "--model", help="A file from `panel fit --out`.")] = None,
    trained_on: Annotated[str | None, typer.Option(help="Or: the panel last fitted on this cohort.")] = None,
    cohort: Annotated[str | None, typer.Option(help="Score this loaded cohort, and write PREDICTED_RISK.")] = None,
    use: Annotated[str | None, typer.Option(help=f"{MODELS}. Default: the one kept.")] = None,
    id: Annotated[str | None, typer.Option(help="The column of ids. Default: as in training.")] = None,
    visit: Annotated[str | None, typer.Option(help="The column of visits.")] = None,
    scale: Annotated[str | None, typer.Option(help="The miRNAs' scale, if you know it: linear, log or ct.")] = None,
    column: Annotated[Items, typer.Option(help="ROLE=NAME: a column's role; repeat for several.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The text's encoding, such as gbk.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, where a file leaves doubt.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Score new patients. Those on another scale, or with most of the panel missing, get no call."""
    from mirgraph.api.panel.predicting import predict_cohort, predict_panel
    from mirgraph.reports.tables import write_table

    if bool(files) == bool(cohort):
        raise InputError("Give either a table of patients, or --cohort.")
    with mirgraph.connect() as graph:
        fitted = _open(graph, saved, trained_on, "--panel FILE, or --trained-on COHORT")
        if files:
            table = predict_panel(
                fitted,
                files,
                use=use,
                id=id,
                visit=visit,
                scale=scale,
                sheet=sheet,
                decimal=decimal,
                encoding=encoding,
                column=column or (),
            )
        else:
            table = predict_cohort(graph, fitted, str(cohort), use=use, dry_run=dry_run)
    if out:
        note(f"Wrote {len(table):,} rows to {write_table(table, out, private=True)}.")
    else:
        show(table, format)
    what = f"{'of' if fitted.outcome.event else 'that'} {fitted.outcome}"
    note(f"The score is the risk {what}; {fitted.model(use).cutoff:.3f} or more is positive.")


def report(
    saved: Saved = None,
    cohort: Stored = None,
    external: External = None,
    external_outcome: ExternalColumn = None,
    external_time: ExternalColumn = None,
    external_event: ExternalColumn = None,
    external_case: ExternalValues = None,
    external_control: ExternalValues = None,
    external_where: ExternalValues = None,
    prevalence: Prevalence = None,
    out: Annotated[Path, typer.Option(help="The HTML file.")] = Path("panel.html"),
) -> None:
    """Write a panel's report: one HTML file that needs no network."""
    check_page_path(out)
    options = given(external_outcome=external_outcome, external_time=external_time, external_event=external_event)
    options |= given(external_case=external_case, external_control=external_control, external_where=external_where)
    if options and not external:
        raise InputError("Name the external cohort or study, with --external.")
    with mirgraph.connect() as graph:
        fitted = _open(graph, saved, cohort, EITHER)
        if external:
            fitted = mirgraph.validate_panel(graph, fitted, external, options)
    note(f"Wrote the report to {mirgraph.panel_report(fitted, out, prevalence=prevalence)}.")


def share(
    out: Annotated[Path, typer.Option(help="The file to share.")],
    saved: Saved = None,
    cohort: Stored = None,
    use: Annotated[str | None, typer.Option(help="The model, such as sparse. Default: the one kept.")] = None,
) -> None:
    """Write a panel that holds no patient's id or values, for a paper or another laboratory."""
    with mirgraph.connect() as graph:
        fitted = _open(graph, saved, cohort, EITHER)
    path, items = mirgraph.share_panel(fitted, out, use=use), ", ".join(fitted.items(use))
    note(f"Wrote {path}: a formula of {items}, with no patient's id or values. `mirgraph panel predict` applies it.")
