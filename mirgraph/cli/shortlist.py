"""`mirgraph shortlist`."""

from typing import TYPE_CHECKING, Annotated

import typer

import mirgraph
from mirgraph.cli.methods import count_or_all
from mirgraph.cli.output import Format, FormatOption, OutOption, note, show

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
NAME_WIDTH = 22
LEGEND = {
    "chance": "chance: that a new study finds it, at p < 0.05 and 1.5-fold",
    "RPM": "RPM: reads per million in this material",
    "HR": "HR: hazard ratio per standard deviation",
}
FLAGS = {
    "doubtful": "doubtful: MirGeneDB does not accept it",
    "undetected": "undetected: under 1 RPM",
    "haemolysis": "haemolysis: burst red cells raise it",
}


def for_screen(table: "pd.DataFrame") -> "pd.DataFrame":
    """The columns that decide, short enough for a terminal, and without those that are empty or say one thing."""
    import pandas as pd

    known_for = table["known_for"].fillna(table["best_known_for"])
    studies = table["changed_in"].astype("str") + " of " + table["comparisons"].astype("str")
    columns = {
        "rank": table["rank"],
        "order": table["arm"].fillna(table["mirna"]),
        **table.filter(["verdict", "papers", "reported"]),
        "change": table["direction"] + table["fold_change"].map(" {:.1f}x".format).astype("str"),
        "chance": table["chance"].map("{:.0%}".format, na_action="ignore"),
        "seen in": studies.where(table["comparisons"] > 0) if table["comparisons"].max() > 1 else None,
        "rests on": table["basis"] if table["basis"].nunique() > 1 and "verdict" not in table else None,
        "RPM": table["rpm"].round().astype("Int64"),
        "HR": table["hazard_ratio"].round(2),
        "flags": table["flags"].map(", ".join).replace("", None),
        "known for": None
        if "verdict" in table
        else known_for.str.replace(rf"^(.{{{NAME_WIDTH}}})..+", r"\1…", regex=True),
    }
    return pd.DataFrame(columns).dropna(axis=1, how="all")


@app.command()
def shortlist(
    disease: str,
    material: Annotated[
        str | None, typer.Option(help="tissue, blood, plasma, serum and so on. Default: the best measured.")
    ] = None,
    limit: Annotated[str, typer.Option("--limit", "-n", metavar="N|all", help="How many to list.")] = "20",
    known: Annotated[bool, typer.Option("--known", help="Show which reported markers replicate instead.")] = False,
    format: FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """Which new miRNAs to order and test for a disease, and how likely each is to replicate."""
    with mirgraph.connect() as graph:
        found = mirgraph.shortlist(graph, disease, material=material, limit=count_or_all(limit, "-n"), known=known)
    note(found.summary)
    if format is not Format.table or out is not None:
        show(found.table, format, out)
    elif len(found.table):
        show(shown := for_screen(found.table))
        flagged = set(found.table["flags"].explode())
        terms = [text for name, text in (LEGEND | FLAGS).items() if name in shown or name in flagged]
        note("\n".join([*terms, "`--out FILE.xlsx` adds the sequences to order, and intervals."]))
    for line in found.notes:
        note(line)
