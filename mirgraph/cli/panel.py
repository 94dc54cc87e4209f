"""`mirgraph panel`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.output import (
    Format,
    FormatOption,
    JobsOption,
    OutOption,
    ParamOption,
    SchedulerOption,
    SeedOption,
    note,
    parse_pairs,
    show,
)
from mirgraph.errors import InputError
from mirgraph.files import check_page_path

if TYPE_CHECKING:
    from mirgraph.algorithms.panel.panel import Panel

app, panel = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(panel, name="panel", help="Fit a biomarker panel on a cohort (DANN), and score new patients.")

Items = list[str] | None
External = Annotated[str | None, typer.Option(help="Another loaded cohort, to validate on.")]
MODELS = "dann, mirna, clinical, linear or xgboost"


@panel.command()
def fit(
    cohort: Annotated[str, typer.Option(help="A cohort from `mirgraph etl load patients`.")],
    outcome: Annotated[str, typer.Option(help="The outcome's column.")],
    disease: Annotated[str | None, typer.Option(help="The disease. Without it, the graph is left alone.")] = None,
    case: Annotated[Items, typer.Option(help="A value of the outcome that makes a case; repeat for several.")] = None,
    case_below: Annotated[float | None, typer.Option(help="A case has an outcome of this or less.")] = None,
    case_above: Annotated[float | None, typer.Option(help="A case has an outcome of this or more.")] = None,
    force: Annotated[Items, typer.Option(help="An item that must be in the panel; repeat for several.")] = None,
    exclude: Annotated[Items, typer.Option(help="An item that must not be.")] = None,
    allow: Annotated[Items, typer.Option(help="An item that is no leak, though it matches the outcome.")] = None,
    external: External = None,
    keep: Annotated[str | None, typer.Option(help=f"The panel's model: best, {MODELS}. Default: dann.")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the panel to this file.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write the HTML report to this file.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    param: ParamOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Fit DANN, and validate it beside the best miRNA, the clinical items, regression and XGBoost."""
    from mirgraph.api.panel.fitting import fit_panel
    from mirgraph.api.panel.saved import panel_report, save_panel

    options = dict(case=case, force=force, exclude=exclude, allow=allow, external=external, keep=keep)
    given = {name: tuple(value) if isinstance(value, list) else value for name, value in options.items() if value}
    with mirgraph.connect() as graph:
        fitted = fit_panel(
            graph,
            cohort,
            outcome,
            disease=disease,
            case_below=case_below,
            case_above=case_above,
            parameters={**parse_pairs(param), **given},
            seed=seed,
            dry_run=dry_run,
            jobs=jobs,
            scheduler=scheduler,
        )
    note(f"A case means {fitted.panel.outcome}. The panel ({fitted.panel.kept}): {', '.join(fitted.panel.features())}.")
    show(fitted.performance, format)
    note(fitted.verdict)
    if fitted.run_id:
        note(f"Wrote run {fitted.run_id}: risks, similar patients, and {len(fitted.candidates)} new miRNA candidates.")
    else:
        note("Wrote nothing to the graph " + ("(dry run)." if dry_run else "(no --disease)."))
    if out:
        save_panel(fitted.panel, out)
    if report:
        note(f"Wrote the report to {panel_report(fitted.panel, report)}.")


def _open(graph: "mirgraph.Graph", file: Path | None, cohort: str | None, how: str) -> "Panel":
    from mirgraph.api.panel.saved import load_panel, stored_panel

    if (file is None) == (cohort is None):
        raise InputError(f"Name one panel: {how}.")
    return load_panel(file) if file else stored_panel(graph, str(cohort))


@panel.command()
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
    from mirgraph.api.panel.saved import predict_cohort, predict_panel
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
    note(f"The score is the risk that {fitted.outcome}; {fitted.model(use).cutoff:.3f} or more is positive.")


@panel.command()
def report(
    saved: Annotated[Path | None, typer.Argument(metavar="[PANEL]", help="A file from `panel fit --out`.")] = None,
    cohort: Annotated[str | None, typer.Option(help="Or: the panel last fitted on this cohort.")] = None,
    external: External = None,
    out: Annotated[Path, typer.Option(help="The HTML file.")] = Path("panel.html"),
) -> None:
    """Write a panel's report: one HTML file that needs no network."""
    from mirgraph.api.panel.saved import panel_report, validate_panel

    check_page_path(out)
    with mirgraph.connect() as graph:
        fitted = _open(graph, saved, cohort, "its file, or --cohort COHORT")
        if external:
            fitted = validate_panel(graph, fitted, external)
    note(f"Wrote the report to {panel_report(fitted, out)}.")
