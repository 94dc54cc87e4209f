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


def say(text: str = "") -> None:
    print(printable(text))


def _tell_measured(found: "Explanation") -> None:
    for row in found.measured.itertuples():
        say(
            f"\nIn {row.material}, expect it {row.direction} {2 ** abs(row.log2_fold_change):.1f}-fold (log2 "
            f"{row.log2_fold_change:.2f}, 95% interval {row.low:.2f} to {row.high:.2f}), with a chance of "
            f"{row.chance:.0%} that a new study finds that."
        )
        rows = found.comparisons[found.comparisons["material"] == row.material]
        own, related = rows[rows["own"]], rows[~rows["own"]]
        if len(own):
            shown = own[["comparison", "feature", "cases", "controls", "log2_fold_change", "se", "p"]]
            show(shown.round(dict.fromkeys(["log2_fold_change", "se"], 2)))
        if len(related):
            up, down = ((related["changed"] == sign).sum() for sign in (1, -1))
            say(f"In the comparisons of related diseases it was up in {up} and down in {down} of {len(related)}.")
    for row in found.prognosis.itertuples():
        say(
            f"\nIn {row.context}, the hazard ratio for {row.endpoint} is {row.hazard_ratio:.2f} per standard deviation "
            f"({row.low:.2f} to {row.high:.2f}; FDR {row.fdr:.2g})."
        )
    if len(found.measured) or len(found.prognosis):
        say("\nFrom papers")


def _tell(found: "Explanation") -> None:
    say(f"{found.mirna} for {found.disease} ({found.disease_id})")
    for note in found.notes:
        say(note)
    _tell_measured(found)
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
    """What speaks for a pair: its changes in patients, and the paths through papers, with PMIDs and Cypher."""
    from mirgraph.api.methods.explaining import explain

    with mirgraph.connect() as graph:
        found = explain(graph, mirna, disease, limit=count_or_all(paths, "--paths"))
    if format is Format.table and out is None:
        _tell(found)
    else:
        show(found.table(), format, out)
