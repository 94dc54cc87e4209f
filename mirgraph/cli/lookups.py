"""`mirgraph lookup` and `correlate`: what is known of miRNAs, genes and diseases."""

from pathlib import Path
from typing import Annotated, Any

import typer

import mirgraph
from mirgraph.cli.output import Format, FormatOption, OutOption, given_names, note, show

app, lookup = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(lookup, name="lookup", help="Known targets and diseases, for one name or thousands.")

PREVIEW = 15
NamesArgument = Annotated[list[str] | None, typer.Argument(metavar="NAME...")]
FileOption = Annotated[Path | None, typer.Option(help="A list of names, one a line.")]
SupportOption = Annotated[
    str,
    typer.Option("--evidence", help="any (experiment), strong, weak, predicted or contrary; join several with commas."),
]
KindOption = Annotated[
    str | None,
    typer.Option(
        help="Only papers of this kind: circulating, tissue, exosome, perturbation, epigenetic, genetic, therapeutic, "
        "target or other."
    ),
]
DirectionOption = Annotated[str | None, typer.Option(help="Only papers that found it up, or down.")]
CausalOption = Annotated[str, typer.Option("--evidence", help="any or causal.")]
PapersOption = Annotated[int, typer.Option(min=0, help="Keep pairs with at least this many papers.")]
ValidationOption = Annotated[bool, typer.Option("--validation", help="Add the pairs of validation sources.")]


def _note_unmatched(found: "mirgraph.Lookup") -> None:
    for query, reason in found.unmatched.itertuples(index=False):
        note(f"Unmatched: {query} ({reason})")


def _run(
    function: str, names: list[str] | None, file: Path | None, format: Format, out: Path | None, **filters: Any
) -> None:
    with mirgraph.connect() as graph:
        found = getattr(mirgraph, function)(graph, given_names(names, file), **filters)
    on_screen = format is Format.table and out is None
    hidden = ["pmids", "gene_id", "disease_id", "datasets", *["evidence_by"] * (not found.notes)]
    hidden += [name for name in found.table if len(found.table) and found.table[name].isna().all()]
    show(found.table.drop(columns=hidden, errors="ignore") if on_screen else found.table, format, out)
    _note_unmatched(found)


@lookup.command()
def targets(
    names: NamesArgument = None,
    file: FileOption = None,
    evidence: SupportOption = "any",
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """The target genes of miRNAs."""
    _run("mirna_targets", names, file, format, out, evidence=evidence)


@lookup.command()
def regulators(
    names: NamesArgument = None,
    file: FileOption = None,
    evidence: SupportOption = "any",
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """The miRNAs that target genes."""
    _run("gene_mirnas", names, file, format, out, evidence=evidence)


@lookup.command()
def diseases(
    names: NamesArgument = None,
    file: FileOption = None,
    evidence: CausalOption = "any",
    min_papers: PapersOption = 0,
    validation: ValidationOption = False,
    kind: KindOption = None,
    direction: DirectionOption = None,
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """The known diseases of miRNAs. They are recorded by gene, so an arm gets those of both arms."""
    filters = dict(evidence=evidence, min_papers=min_papers, validation=validation, kind=kind, direction=direction)
    _run("mirna_diseases", names, file, format, out, **filters)


@lookup.command()
def mirnas(
    names: NamesArgument = None,
    file: FileOption = None,
    descendants: Annotated[bool, typer.Option(help="Include all narrower diseases.")] = True,
    evidence: CausalOption = "any",
    min_papers: PapersOption = 0,
    validation: ValidationOption = False,
    kind: KindOption = None,
    direction: DirectionOption = None,
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """The known miRNAs of diseases."""
    filters = dict(evidence=evidence, min_papers=min_papers, validation=validation, kind=kind, direction=direction)
    _run("disease_mirnas", names, file, format, out, descendants=descendants, **filters)


@app.command()
def correlate(
    study: Annotated[list[str], typer.Option(help="A study with miRNAs and genes; repeat to pool several.")],
    names: Annotated[list[str] | None, typer.Argument(metavar="MIRNA...")] = None,
    file: FileOption = None,
    evidence: SupportOption = "any,predicted",
    within: Annotated[
        list[str] | None,
        typer.Option(help="Compare only samples that agree in this characteristic. Default: tissue and class."),
    ] = None,
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """Rank a miRNA's known and predicted targets by how they fall where it rises, in a study's samples."""
    with mirgraph.connect() as graph:
        found = mirgraph.correlate(graph, given_names(names, file), study, evidence=evidence, within=within)
    if format is Format.table and out is None:
        best = found.table.groupby("query", sort=False).head(PREVIEW).round({"r": 2, "score": 2})
        show(best[["mature", "gene", "support", "papers", "score", "r", "fdr"]])
        if len(best) < len(found.table):
            note(f"The first {PREVIEW} of each miRNA are shown. `--out FILE` gives all {len(found.table):,} rows.")
    else:
        show(found.table, format, out)
    _note_unmatched(found)
