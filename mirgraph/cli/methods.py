"""`mirgraph score`, `top` and `runs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.output import (
    Format,
    FormatOption,
    OutOption,
    ParamOption,
    SeedOption,
    given_names,
    note,
    parse_pairs,
    show,
)
from mirgraph.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

app, runs = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(runs, name="runs", help="List and delete runs.")
PREVIEW = 10


def count_or_all(text: str, option: str) -> int | None:
    if text.lower() == "all":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{option} must be a number from 1, or all, not {text!r}.")
    return int(text)


def _for_screen(table: "pd.DataFrame") -> "pd.DataFrame":
    """The broader disease and its papers as one column, and that only if some row has one."""
    papers = table["known_for_papers"]
    known_for = table["known_for"] + " (" + papers.astype("str") + " paper" + papers.map({1: ""}).fillna("s") + ")"
    table = table.drop(columns=["known_for", "known_for_id", "known_for_papers"])
    return table.assign(known_for=known_for) if known_for.notna().any() else table


@app.command()
def score(
    method: Annotated[str, typer.Option(help="One of `mirgraph methods`.")] = "ensemble",
    disease: Annotated[
        list[str] | None, typer.Option(help="Repeat for several. Default: all with a known miRNA.")
    ] = None,
    top: Annotated[str, typer.Option(metavar="N|all", help="Candidates to keep for each disease.")] = "100",
    out: OutOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Leave the graph alone.")] = False,
    param: ParamOption = None,
    seed: SeedOption = 0,
    dataset: Annotated[list[str] | None, typer.Option(help="Train on these associations only, as hmdd:v2.")] = None,
    study: Annotated[str | None, typer.Option(help="hcrf: the expression study.")] = None,
    material: Annotated[
        str | None, typer.Option(help="measured: tissue, serum and so on. Default: the best measured.")
    ] = None,
    cohort: Annotated[str | None, typer.Option(help="dann: the cohort.")] = None,
    outcome: Annotated[str | None, typer.Option(help="dann: the outcome's column.")] = None,
    case_below: Annotated[float | None, typer.Option(help="dann: a case has an outcome of this or less.")] = None,
    case_above: Annotated[float | None, typer.Option(help="dann: a case has an outcome of this or more.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Score unknown miRNA-disease pairs, and write them as PREDICTED_ASSOC."""
    panel = dict(cohort=cohort, outcome=outcome, case_below=case_below, case_above=case_above)
    with mirgraph.connect() as graph:
        scored = mirgraph.score(
            graph,
            method,
            diseases=disease or (),
            top=count_or_all(top, "--top"),
            parameters=parse_pairs(param),
            seed=seed,
            study=study,
            material=material,
            datasets=dataset or (),
            dry_run=dry_run,
            **panel,  # type: ignore[arg-type]
        )
    table = scored.predictions
    diseases = table["disease_id"].nunique()
    if out is not None or format is not Format.table:
        show(table, format, out)
    elif diseases > PREVIEW:
        note(f"The best candidate of {PREVIEW} diseases:")
        show(_for_screen(table[table["rank"] == 1].nlargest(PREVIEW, "score")))
    else:
        show(_for_screen(table[table["rank"] <= PREVIEW]))
    done = f"Wrote run {scored.run_id}" if scored.run_id else "Wrote nothing to the graph (dry run)"
    note(
        f"{done}: {len(table):,} predictions for {diseases:,} diseases."
        + (" Next: `mirgraph top DISEASE`." if scored.run_id else "")
    )


@app.command()
def methods(format: FormatOption = Format.table) -> None:
    """The scoring methods, what each needs, and its parameters with their defaults."""
    show(mirgraph.methods(), format)


@app.command()
def top(
    names: Annotated[list[str] | None, typer.Argument(metavar="DISEASE | MIRNA...")] = None,
    file: Annotated[Path | None, typer.Option(help="A list of miRNAs, or a table with a column of them.")] = None,
    method: Annotated[str | None, typer.Option(help="Default: ensemble, if it has run; else the newest.")] = None,
    context: Annotated[
        str | None, typer.Option("--context", "--study", "--cohort", help="The run's study or cohort.")
    ] = None,
    limit: Annotated[str, typer.Option("--limit", "--top", "-n", metavar="N|all", help="How many to show.")] = "20",
    by: Annotated[str, typer.Option(help="score, or specificity: how far a score exceeds popularity.")] = "score",
    new: Annotated[bool, typer.Option("--new", help="Leave out those known for a broader disease.")] = False,
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """The stored candidates for a disease, or the candidate diseases of one or more miRNAs."""
    given, count = given_names(names, file), count_or_all(limit, "--limit")
    with mirgraph.connect() as graph:
        table = mirgraph.top(graph, given, method=method, context=context, limit=count, by=by, new=new)
    if format is Format.table and out is None:
        hidden = ["method", "run_id", "context", "disease_id", "stale"]
        if "query" in table:
            hidden += ["query", *["mirna"] * (len(given) == 1), *table.columns[table.isna().all() & (len(table) > 0)]]
            table = table.round(2)
        else:
            hidden += ["disease", *["confirmed_by"] * (not table["confirmed_by"].map(len).any())]
        table = _for_screen(table).drop(columns=hidden, errors="ignore")
    show(table, format, out)


@runs.command("list")
def list_runs(format: FormatOption = Format.table) -> None:
    """All runs, oldest first."""
    with mirgraph.connect() as graph:
        table = mirgraph.runs(graph)
    show(table.drop(columns="parameters") if format is Format.table else table, format)


@runs.command()
def delete(ids: Annotated[list[str], typer.Argument(metavar="RUN...")]) -> None:
    """Delete runs and their edges."""
    with mirgraph.connect() as graph:
        show(mirgraph.delete_runs(graph, ids))
