"""TargetScan Human: targets that are predicted from a miRNA's seed."""

import re
from pathlib import Path
from typing import Annotated

import pandas as pd
import pyarrow as pa

from mirgraph.errors import InputError
from mirgraph.etl.layer import mapped
from mirgraph.etl.layers.targets import PREDICTED_TARGET_LAYER
from mirgraph.etl.reading.cells import header_key
from mirgraph.etl.reading.numbers import parse_numbers
from mirgraph.etl.reading.rows import read_rows
from mirgraph.etl.reading.table import HEADER_WITHIN, read_table
from mirgraph.etl.source import Download, Parsed, Release, Sheet, Source, releases, with_reason

FAMILIES = {"seed": ["Seed+m8"], "species": ["Species ID"], "mirna": ["MiRBase ID"], "accession": ["MiRBase Accession"]}
PREDICTIONS = {
    "symbol": ["Gene Symbol"],
    # This column holds the seed, not the family's name.
    "seed": ["miRNA family"],
    "species": ["Species ID"],
    "score": ["Cumulative weighted context++ score"],
}
HUMAN = re.compile(r"9[,. ]?606([.,]0+)?")
MOST_PREDICTIONS = 3_000_000
MaxScore = Annotated[float | None, "Keep predictions with this context++ score or a lower, stronger one."]


def _lists_families(path: Path, sheet: str | None) -> bool:
    first = zip(range(HEADER_WITHIN), read_rows(path, sheet), strict=False)
    return any(header_key(FAMILIES["seed"][0]) in map(header_key, cells) for _, (_, cells) in first)


def _read(path: Path, columns: dict[str, list[str]], sheet: str | None) -> pd.DataFrame:
    what = "TargetScan's Summary_Counts or miR_Family_Info"
    rows = read_table(path, what, columns, [name for name in columns if name != "accession"], sheet=sheet, compact=True)
    human = mapped(rows.rows["species"], lambda text: bool(HUMAN.fullmatch(text))).astype(bool)
    table = rows.rows.drop(columns="species").assign(seed=mapped(rows.rows["seed"], str.upper))
    return with_reason(table, {"not human": ~human})


def _predictions(path: Path, sheet: str | None, max_score: float | None) -> pd.DataFrame:
    rows = _read(path, PREDICTIONS, sheet)
    codes, texts = pd.factorize(rows["score"])
    # No score reaches 1,000, so a comma is a decimal mark.
    rows["score"] = parse_numbers(pa.array([text.replace(",", ".") for text in texts]), path).values[codes]
    too_weak = rows["score"] > (float("inf") if max_score is None else max_score)
    rows = with_reason(rows, {"it has no score": rows["score"].isna(), "weaker than --max-score": too_weak})
    if (count := (rows["reason"] == "").sum()) > MOST_PREDICTIONS:
        raise InputError(
            f"{path} has {count:,} human predictions, and the limit is {MOST_PREDICTIONS:,}. "
            "Keep the stronger ones, as with --max-score -0.2."
        )
    return rows


def parse(
    paths: list[Path], *, max_score: MaxScore = None, release: Release = None, sheet: Sheet = None
) -> list[Parsed]:
    listings = [path for path in paths if _lists_families(path, sheet)]
    tables = [_predictions(path, sheet, max_score) for path in paths if path not in listings]
    if len(listings) != 1 or len(tables) != 1:
        raise InputError(
            f"TargetScan takes one Summary_Counts file and one miR_Family_Info file, which links seeds to miRNAs, "
            f"but got {', '.join(path.name for path in paths)}. Name both."
        )
    members = _read(listings[0], FAMILIES, sheet)
    members = members.loc[members["reason"] == "", ["seed", "mirna", "accession"]].astype("str")
    named = re.search(r"_v(\d+)\.", paths[0].name)
    return [Parsed("human", paths, {"rows": tables[0], "members": members}, release or (named[1] if named else ""))]


def _download(name: str) -> Download:
    return Download(f"{name}_v8.txt.zip", (f"https://www.targetscan.org/vert_80/vert_80_data_download/{name}.txt.zip",))


TARGETSCAN = Source(
    "targetscan",
    "TargetScan Human: predicted targets",
    "free to use, with credit",
    "Agarwal et al. 2015, eLife 4:e05005; McGeary et al. 2019, Science 366:eaav1741",
    parse,
    PREDICTED_TARGET_LAYER,
    needs=("mirbase", "hgnc"),
    downloads=releases(v8=[_download("Summary_Counts.default_predictions"), _download("miR_Family_Info")]),
)
