"""`mirgraph evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

import mirgraph
from mirgraph.cli.methods import count_or_all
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

app = typer.Typer()


def _tell_pairs(evaluation: "mirgraph.Evaluation", format: Format) -> None:
    from mirgraph.algorithms.evaluation.trial import ALL, NEW
    from mirgraph.reports.verdicts import metric_names, recall_note, verdicts

    if format is Format.table:
        for stratum, title in (
            (ALL, "All held-out pairs"),
            (NEW, "\nNew pairs only: not known for a narrower or broader disease"),
        ):
            if len(figures := evaluation.figures(stratum)):
                print(title)
                show(figures.rename(columns=metric_names(evaluation.trial.k)))
        note(recall_note(evaluation.trial.k))
    else:
        show(evaluation.summary, format)
    for verdict in verdicts(evaluation.trial):
        note(verdict)


def _tell_studies(evaluation: "mirgraph.StudyEvaluation", format: Format) -> None:
    note(evaluation.protocol)
    if format is not Format.table:
        show(evaluation.summary, format)
        return
    for stratum, rows in evaluation.metrics.groupby("stratum"):
        print(f"\nIn {stratum}")
        show(rows.drop(columns="stratum").round(2))
    if len(evaluation.calibration):
        print("\nStated chances, against what replicated")
        show(evaluation.calibration.round(2))


@app.command()
def evaluate(
    method: Annotated[
        list[str] | None,
        typer.Option(help="Repeat for several; fmsm:similarity=none sets a parameter. Default: ensemble."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(help="study, time, kfold, loocv, cold or validation. Default: time, or kfold without PMIDs."),
    ] = None,
    folds: Annotated[int | None, typer.Option(help="kfold, cold: how many. Default: 5.")] = None,
    repeats: Annotated[int | None, typer.Option(help="kfold, cold: how often to deal them. Default: 1.")] = None,
    sample: Annotated[str | None, typer.Option(metavar="N|all", help="loocv: pairs to try. Default: 200.")] = None,
    cut: Annotated[int | None, typer.Option(help="time: the last PMID to train on. Default: 80% of pairs.")] = None,
    against: Annotated[list[str] | None, typer.Option(help="validation: the source. Default: all.")] = None,
    k: Annotated[int, typer.Option("--k", "-k", min=1, max=10**6, help="For precision and recall at k.")] = 20,
    disease: Annotated[list[str] | None, typer.Option(help="Hold out and rank for these diseases only.")] = None,
    study: Annotated[str | None, typer.Option(help="hcrf: the expression study.")] = None,
    dataset: Annotated[list[str] | None, typer.Option(help="Use these associations only, as hmdd:v2.")] = None,
    param: ParamOption = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for everything, an .html for the report, or a .tsv for the metrics.")
    ] = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Measure how well methods find held-out associations, or what replicates in held-out patient studies."""
    from mirgraph.api.evaluation.evaluating import evaluate
    from mirgraph.api.evaluation.results import check_output

    if out is not None:
        check_output(out)
    with mirgraph.connect() as graph:
        evaluation = evaluate(
            graph,
            method or "ensemble",
            split=split,
            folds=folds,
            repeats=repeats,
            sample=None if sample is None else count_or_all(sample, "--sample") or "all",
            cut=cut,
            against=against or (),
            k=k,
            diseases=disease or (),
            study=study,
            datasets=dataset or (),
            parameters=parse_pairs(param),
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
        )
    if isinstance(evaluation, mirgraph.StudyEvaluation):
        _tell_studies(evaluation, format)
    else:
        _tell_pairs(evaluation, format)
    note(f"Wrote {evaluation.save(out)}." if out else "`--out FOLDER` saves every table, and a page with the plots.")
