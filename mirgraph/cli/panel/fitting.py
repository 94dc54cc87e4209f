"""`mirgraph panel fit`."""

from pathlib import Path
from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.output import (
    Format,
    FormatOption,
    JobsOption,
    ParamOption,
    SchedulerOption,
    SeedOption,
    note,
    parse_pairs,
    show,
)
from mirgraph.cli.panel.options import MODELS, External, ExternalColumn, ExternalValues, Items, Prevalence, Where, given

PRINTED = ["validation", "model", "c_index", "c_index_low", "c_index_high", "auc", "auc_low", "auc_high"]
PRINTED += ["sensitivity", "specificity", "brier"]
"""As many columns as a terminal holds. Other formats have all."""


def fit(
    cohort: Annotated[str | None, typer.Option(help="A cohort from `mirgraph etl load patients`.")] = None,
    study: Annotated[str | None, typer.Option(help="Or: a study, such as a GEO series or TCGA-LIHC.")] = None,
    outcome: Annotated[str | None, typer.Option("--outcome", "--by", help="The outcome's column.")] = None,
    time: Annotated[str | None, typer.Option(help="Or, for a prognostic panel: the column of follow-up times.")] = None,
    event: Annotated[str | None, typer.Option(help="With --time: the column that says who had the event.")] = None,
    disease: Annotated[str | None, typer.Option(help="The disease. Without it, the graph is left alone.")] = None,
    case: Annotated[
        Items,
        typer.Option("--case", "--event-value", help="A value or *pattern* that makes a case, or marks the event."),
    ] = None,
    control: Annotated[
        Items, typer.Option(help="A value or *pattern* that makes a control. Default: any other.")
    ] = None,
    case_below: Annotated[float | None, typer.Option(help="A case has an outcome of this or less.")] = None,
    case_above: Annotated[float | None, typer.Option(help="A case has an outcome of this or more.")] = None,
    horizon: Annotated[float | None, typer.Option(help="State risks by this time, in the unit of --time.")] = None,
    where: Where = None,
    size: Annotated[int | None, typer.Option(help="The most miRNAs in the sparse model. Default: 5.")] = None,
    clinical: Annotated[Items, typer.Option(help="Offer only these items beside the miRNAs; repeat it.")] = None,
    force: Annotated[Items, typer.Option(help="An item that must be in the panel; repeat for several.")] = None,
    exclude: Annotated[Items, typer.Option(help="An item that must not be.")] = None,
    allow: Annotated[Items, typer.Option(help="An item that is no leak, though it looks like an outcome.")] = None,
    external: External = None,
    external_outcome: ExternalColumn = None,
    external_time: ExternalColumn = None,
    external_event: ExternalColumn = None,
    external_case: ExternalValues = None,
    external_control: ExternalValues = None,
    external_where: ExternalValues = None,
    prevalence: Prevalence = None,
    keep: Annotated[str | None, typer.Option(help=f"The panel's model: best, {MODELS}.")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the panel to this file.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write the HTML report to this file.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    param: ParamOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Fit a panel, and validate it beside its rivals: DANN, regressions, XGBoost, one miRNA, the clinical items."""
    options = given(case=case, control=control, horizon=horizon, where=where, size=size, clinical=clinical, keep=keep)
    options |= given(force=force, exclude=exclude, allow=allow, prevalence=prevalence, external=external)
    options |= given(external_outcome=external_outcome, external_time=external_time, external_event=external_event)
    options |= given(external_case=external_case, external_control=external_control, external_where=external_where)
    with mirgraph.connect() as graph:
        fitted = mirgraph.fit_panel(
            graph,
            cohort,
            outcome,
            study=study,
            time=time,
            event=event,
            disease=disease,
            case_below=case_below,
            case_above=case_above,
            parameters={**parse_pairs(param), **options},
            seed=seed,
            dry_run=dry_run,
            jobs=jobs,
            scheduler=scheduler,
        )
    note(f"A case means {fitted.panel.outcome}. The panel ({fitted.panel.kept}): {', '.join(fitted.panel.features())}.")
    table = fitted.performance
    show(table.filter(PRINTED).round(3) if format is Format.table else table, format)
    note(fitted.answer)
    note(fitted.verdict)
    for name, lines in fitted.formulas.items():
        note("\n  ".join([f"The formula of the model `{name}`:", *lines]))
    if fitted.run_id:
        note(f"Wrote run {fitted.run_id}: risks, similar patients, and {len(fitted.candidates)} new miRNA candidates.")
    else:
        note("Wrote nothing to the graph " + ("(dry run)." if dry_run else "(no --disease)."))
    if out:
        mirgraph.save_panel(fitted.panel, out)
    if report:
        note(f"Wrote the report to {mirgraph.panel_report(fitted.panel, report)}.")
