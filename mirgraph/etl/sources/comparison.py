"""A finished comparison: the result table of limma, edgeR, DESeq2 or GEO2R."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.counts import MILLION
from mirgraph.algorithms.comparison.materials import checked_material
from mirgraph.errors import InputError
from mirgraph.etl.expression.matrix import unique_names
from mirgraph.etl.layers.comparisons import COMPARISON_LAYER
from mirgraph.etl.names.mirna_columns import exactness, mirna_share, needs_mirgenedb
from mirgraph.etl.reading.cells import clean
from mirgraph.etl.reading.grid import Grid
from mirgraph.etl.reading.numbers import parse_numbers, refuse_text
from mirgraph.etl.reading.roles import IGNORED, MIRNA, Roles
from mirgraph.etl.reading.streams import stem
from mirgraph.etl.reading.table import by_heading, read_grid
from mirgraph.etl.source import DecimalMark, Parsed, Sheet, Source, with_reason
from mirgraph.graph.catalog import Details

CHANGE = "log2_fold_change"
HEADINGS = {
    CHANGE: ["logFC", "log2FC", "lfc"],
    "se": ["lfcSE", "std error", "standard error"],
    "t": ["z"],
    "f": ["LR"],
    "p": ["PValue", "pval"],
    "fdr": ["adj.P.Val", "padj", "qvalue", "adjusted p value"],
    "logCPM": [],
    "baseMean": [],
    "AveExpr": ["level"],
}
LEAST_Z = 0.1
"""Nearer to 0, a rounded test statistic no longer gives the standard error."""
LARGEST_CHANGE = 40
"""In log2. No measurement spans more."""


def _roles(grid: Grid) -> Roles:
    roles = Roles(grid.path, grid.header, [MIRNA, *HEADINGS, IGNORED], {"logFC": CHANGE})
    for role, headings in HEADINGS.items():
        by_heading(roles, role, headings)
    named = roles.open(lambda place: grid.is_text(place) and mirna_share(grid.sampled(place)) >= 0.5)
    if named and not roles.places(MIRNA):
        roles.give([max(named, key=lambda p: exactness(grid.keys[p], grid.sampled(p)))], MIRNA, "holds miRNA names")
    for role, what in ((MIRNA, "miRNA names"), (CHANGE, "log2 fold changes")):
        if roles.one(role) is None:
            raise roles.ask_for(role, f"is no result table of miRNAs: it has no column of {what}")
    if not roles.places("p", "se"):
        raise roles.ask_for("p", "has neither p-values nor standard errors")
    roles.record(grid.first_rows())
    return roles


def _figures(given: pd.DataFrame) -> pd.DataFrame:
    """With the standard error, p and FDR worked out where the table has none."""
    from scipy import stats

    change = given[CHANGE]
    p = given.get("p", 2 * stats.norm.sf(abs(change / given.get("se", np.nan)))) * pd.Series(1, given.index)
    z = abs(given["t"]) if "t" in given else given.get("f", stats.chi2.isf(p.clip(np.finfo(float).tiny), 1)) ** 0.5
    se = given.get("se", (abs(change) / z).where((z >= LEAST_Z) & (change != 0)))
    se = se if "se" in given else se.fillna(se.median())
    fdr = pd.Series(stats.false_discovery_control(p.dropna()), p.dropna().index)
    reads = given.get("baseMean")
    level = given.get("AveExpr") if reads is None else np.log2((reads / reads.sum() * MILLION).where(reads > 0))
    return pd.DataFrame(
        {CHANGE: change, "se": se, "p": p, "fdr": given.get("fdr", fdr), "level": given.get("logCPM", level)}
    ).astype(float)


def _numbers(grid: Grid, roles: Roles, is_mirna: list[bool], decimal: str | None) -> pd.DataFrame:
    """Those of other rows, such as totals and controls, are left out."""
    places = {role: place for role in HEADINGS if (place := roles.one(role)) is not None}
    cells = grid.block(list(places.values()))
    numbers, of_mirnas = parse_numbers(cells, grid.path, decimal), np.repeat(is_mirna, len(places))
    wrong = numbers.text & ~numbers.censored & of_mirnas
    refuse_text(cells, wrong, grid.path, grid.lines, list(map(roles.label, places.values())))
    # A p-value written as "<0.001" counts as its limit.
    numbers.values[numbers.censored] = numbers.limits
    values = np.where(of_mirnas, numbers.values, np.nan)
    given = pd.DataFrame(values.reshape(len(grid.lines), -1), columns=list(places))
    limits = {CHANGE: (-LARGEST_CHANGE, LARGEST_CHANGE), "p": (0, 1), "fdr": (0, 1), "se": (0, np.inf)}
    for role in limits.keys() & places.keys():
        if (odd := given[role].notna() & ~given[role].between(*limits[role])).any():
            raise InputError(
                f"{grid.path}, line {grid.lines[odd.argmax()]}: {given[role][odd].iloc[0]:g} cannot be a value of "
                f"{role}. Check the column {roles.label(places[role])!r}, and the decimal mark."
            )
    return given


def parse(
    paths: list[Path],
    *,
    name: Annotated[str | None, "The comparison's name."] = None,
    disease: Annotated[str | None, "The cases' disease."] = None,
    material: Annotated[str | None, "What was sampled: tissue, blood, plasma, serum and so on."] = None,
    cases: Annotated[int | None, "How many cases there were."] = None,
    controls: Annotated[int | None, "How many controls there were."] = None,
    study: Annotated[str | None, "The study's name. Its comparisons are taken to share their controls."] = None,
    reverse: Annotated[bool | None, "The table gives controls against cases."] = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
) -> list[Parsed]:
    if len(paths) > 1:
        raise InputError("Load one result table at a time, each with its own --name.")
    grid = read_grid(paths[0], sheet)
    roles = _roles(grid)
    names = grid.column(roles.places(MIRNA)[0])
    is_mirna = [mirna_share([each]) > 0 for each in names]
    given = _numbers(grid, roles, is_mirna, decimal)
    if any(count is not None and count < 1 for count in (cases, controls)):
        raise InputError("--cases and --controls must be 1 or more.")
    rows = pd.DataFrame({"file": grid.path.name, "line": grid.lines, "name": names, "feature": unique_names(names)})
    rows = rows.join(_figures(given))
    rows[CHANGE] *= -1 if reverse else 1
    is_untested = rows[[CHANGE, "p"]].isna().any(axis=1) | ~(rows["se"] > 0)
    rows = with_reason(rows, {"not a miRNA": ~pd.Series(is_mirna), "no fold change or p-value": is_untested})
    details = Details(
        group=clean(name or "") or stem(grid.path),
        disease=clean(disease or ""),
        material=checked_material(material) if material else "",
        cases=cases,
        controls=controls,
        patients=cases + controls if cases and controls else None,
        sequenced=bool({"logCPM", "baseMean"} & set(given)),
        title=f"as in {grid.path.name}",
        study=clean(study or ""),
    )
    tables = {"rows": rows, "samples": pd.DataFrame({"sample": [], "weight": []})}
    needs = ("mirgenedb",) * needs_mirgenedb(names)
    return [Parsed(details["group"], paths, tables, details=details, needs=needs)]


COMPARISON = Source(
    "comparison",
    "Your comparisons of cases with controls",
    "yours",
    "",
    parse,
    COMPARISON_LAYER,
    needs=("mesh", "mirbase"),
    public=False,
    required=("disease", "material"),
)
