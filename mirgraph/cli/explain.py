"""`mirgraph explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.methods import count_or_all
from mirgraph.cli.output import Format, FormatOption, OutOption, printable, show

if TYPE_CHECKING:
    from mirgraph.api.methods.explaining import Explanation

app = typer.Typer()
SHOWN_PMIDS = 6


def _tell(found: "Explanation") -> None:
    def say(text: str = "") -> None:
        print(printable(text))

    say(f"{found.mirna} for {found.disease} ({found.disease_id})")
    for note in found.notes:
        say(note)
    say(f"Rank {found.rank:,} of {found.candidates:,}, with a score of {found.score:.2f} (not a probability).")
    side = "above" if found.specificity >= 0 else "below"
    say(f"Specificity {found.specificity:+.2f}: {side} what popularity alone predicts.")
    say("\nWhat moved the score")
    # Adding 0 turns a rounded -0 into 0.
    show(found.contributions.drop(columns="kind").assign(contribution=lambda t: t["contribution"].round(2) + 0.0))

    if found.paths.empty:
        say("\nNo related disease, family or cluster member, or target links the two.")
    for kind, rows in found.paths.groupby("kind", sort=False):
        total = rows["paths"].iloc[0]
        extent = f"the strongest {len(rows)} of {total}" if total > len(rows) else total
        say("\nThe association itself" if kind == "known" else f"\nPaths by {kind} ({extent})")
        for row in rows.itertuples():
            more = f" and {len(row.pmids) - SHOWN_PMIDS} more" if len(row.pmids) > SHOWN_PMIDS else ""
            say(f"  {row.path}" + ("" if kind == "known" else f" (weight {row.weight:.2g})"))
            say(f"    PMIDs: {', '.join(map(str, row.pmids[:SHOWN_PMIDS])) or 'none'}{more}")
            say(f"    {row.cypher}")


@app.command()
def explain(
    mirna: str,
    disease: str,
    paths: Annotated[str, typer.Option(metavar="N|all", help="Paths to show of each kind.")] = "3",
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """Why a pair scores as it does: the kinds of evidence, and the strongest paths with PMIDs and Cypher."""
    from mirgraph.api.methods.explaining import explain

    with mirgraph.connect() as graph:
        found = explain(graph, mirna, disease, limit=count_or_all(paths, "--paths"))
    if format is Format.table and out is None:
        _tell(found)
    else:
        show(found.table(), format, out)
