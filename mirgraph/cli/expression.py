"""`mirgraph expression`."""

from pathlib import Path
from typing import Annotated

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

app, expression = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(expression, name="expression", help="Predict miRNA profiles from gene expression (miRbiom).")

Decimal = Annotated[str | None, typer.Option(help="The decimal mark, where a file leaves doubt.")]
Report = Annotated[Path | None, typer.Option(help="Write the report to this .html file.")]
PREVIEW = 20


@expression.command()
def train(
    out: Annotated[Path, typer.Option(help="Save the model to this file.")],
    study: Annotated[list[str] | None, typer.Option(help="Repeat for several. Default: all paired studies.")] = None,
    predictors: Annotated[str, typer.Option(help="all (genes), rbp (GO's RNA binding), or a file of genes.")] = "all",
    network: Annotated[Path | None, typer.Option(help="A table of mirna and gene: each miRNA's own genes.")] = None,
    metrics: Annotated[Path | None, typer.Option(help="Write each miRNA's validated metrics to this table.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    param: ParamOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Train a model for each miRNA, validate it on held-out samples, and write its predictors as PREDICTS."""
    from mirgraph.api.expression.training import train_expression

    with mirgraph.connect() as graph:
        model = train_expression(
            graph,
            out,
            studies=study or (),
            predictors=predictors,
            network=network,
            parameters=parse_pairs(param),
            seed=seed,
            dry_run=dry_run,
            jobs=jobs,
            scheduler=scheduler,
        )
    note("On log2(1 + level). RMSE is over all values; the others are medians over the miRNAs.")
    show(model.summary(), format)
    if metrics:
        show(model.validation, out=metrics)


@expression.command()
def predict(
    model: Annotated[Path, typer.Option(help="A file from `expression train`.")],
    files: Annotated[list[Path] | None, typer.Argument(help="Tables of gene expression, in a linear unit.")] = None,
    study: Annotated[str | None, typer.Option(help="Or: the genes of this loaded study.")] = None,
    out: OutOption = None,
    report: Report = None,
    store: Annotated[str | None, typer.Option(help="Store the profiles as a predicted study of this name.")] = None,
    samples_in: Annotated[str | None, typer.Option(help="rows or columns, where a file leaves doubt.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    decimal: Decimal = None,
    format: FormatOption = Format.table,
) -> None:
    """Predict each sample's miRNA profile, with intervals and each model's validated quality."""
    from mirgraph.api.expression.prediction import (
        expression_report,
        load_expression_model,
        predict_expression,
        store_profiles,
    )

    if bool(files) == bool(study):
        raise InputError("Give either a table of gene expression, or --study.")
    trained = load_expression_model(model)
    with mirgraph.connect() as graph:
        genes = files or mirgraph.read_study(graph, str(study))
        profiles = predict_expression(trained, genes, samples_in=samples_in, sheet=sheet, decimal=decimal)
        table = profiles.table
        if out is None and format is Format.table and len(table) > PREVIEW:
            note(f"The {PREVIEW} highest of {len(table):,} predictions; --out FILE writes them all.")
            table = table.nlargest(PREVIEW, "predicted")
        show(table, format, out, private=True)
        if store:
            store_profiles(graph, profiles, store)
            note(f"Stored the profiles as the study {store}, marked as predicted.")
        if report:
            note(f"Wrote the report to {expression_report(graph, profiles, report)}.")


@expression.command()
def benchmark(
    predicted: Annotated[Path, typer.Argument(help="From `expression predict`, or any table of miRNA levels.")],
    measured: Annotated[Path | None, typer.Argument(help="Default: PREDICTED's own column `measured`.")] = None,
    study: Annotated[str | None, typer.Option(help="Or: the measured miRNAs of this loaded study.")] = None,
    floor: Annotated[float, typer.Option(min=0, help="RMAPE leaves out measured values of 0, or below this.")] = 0.0,
    include_training: Annotated[
        bool, typer.Option("--include-training", help="Also show how closely the model fits its training samples.")
    ] = False,
    out: OutOption = None,
    report: Report = None,
    decimal: Decimal = None,
    format: FormatOption = Format.table,
) -> None:
    """Compare predicted with measured profiles: RMSE, RMAPE, accuracy, r, and with --report the line plot."""
    from mirgraph.api.expression.benchmark import benchmark_expression

    with mirgraph.connect() as graph:
        result = benchmark_expression(
            graph, predicted, measured, study=study, floor=floor, decimal=decimal, include_training=include_training
        )
    show(result.metrics, format, out, private=True)
    note(
        "r is across miRNAs, where any two profiles agree well, and a few abundant ones rule all but the log2 figures."
        + " The baseline predicts each sample by the mean of the other measured ones." * (len(result.metrics) > 1)
    )
    if report:
        note(f"Wrote the report to {result.write_report(report)}.")
