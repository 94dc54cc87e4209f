"""Tissue expression profiles: miRmine, the microRNAome, miRNATissueAtlas2, or any table of miRNAs and tissues."""

from pathlib import Path

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.expression.plain import read_plain
from mirgraph.etl.expression.scale import decide_scale, drop_undetected
from mirgraph.etl.expression.sheets import apply_sheet
from mirgraph.etl.layers.atlas import ATLAS_LAYER
from mirgraph.etl.names.tissues import HEADINGS
from mirgraph.etl.reading.grid import Grid
from mirgraph.etl.reading.streams import stem
from mirgraph.etl.reading.table import read_grid
from mirgraph.etl.source import DecimalMark, Download, Parsed, Scale, Sheet, Source, releases
from mirgraph.graph.catalog import Details

FEWEST_TISSUES = 3


def _is_sheet(grid: Grid) -> bool:
    return bool(HEADINGS.keys() & set(grid.keys))


def parse(paths: list[Path], *, scale: Scale = None, sheet: Sheet = None, decimal: DecimalMark = None) -> list[Parsed]:
    matrices, sheets = [], []
    for grid in (read_grid(path, sheet) for path in paths):
        matrix = read_plain(grid, decimal=decimal)
        if matrix is None and _is_sheet(grid):
            sheets.append(grid)
        elif matrix is None or matrix.kind != "mirna" or len(matrix.samples) < FEWEST_TISSUES:
            raise InputError(
                f"{grid.path} is not a tissue atlas: it needs miRNA names, and their levels in {FEWEST_TISSUES} or "
                "more tissues. Check that it is the right file for this source."
            )
        else:
            matrices.append(matrix)
    if not matrices:
        raise InputError(f"{paths[0]} describes samples, but has no levels. Load it together with its atlas.")
    for grid in sheets:
        # Atlases reuse each other's samples, so a sheet may name a few of another's.
        cells = {cell for place in range(len(grid.header)) for cell in grid.column(place)}
        own = [matrix for matrix in matrices if 2 * len(cells.intersection(matrix.samples)) > len(matrix.samples)]
        if not (described := [matrix for matrix in own if apply_sheet(grid, [matrix])]):
            matrices[0].notes.append(f"{grid.path.name} describes none of these atlases, and was not used.")
        for matrix in described or matrices[:1]:
            matrix.paths.append(grid.path)

    parsed = []
    for matrix in matrices:
        chosen, why = decide_scale(matrix, scale)
        if chosen == "ct":
            drop_undetected(matrix)
        notes = [*matrix.notes, f"Scale: {chosen}, {why}."]
        tables = matrix.tables() | {"values": pd.DataFrame({"value": matrix.values.sort_index().to_numpy().ravel()})}
        details = Details(scale=chosen, unit=matrix.unit)
        parsed.append(Parsed(stem(matrix.paths[0]), matrix.paths, tables, details=details, notes=notes))
    return parsed


# Bioconductor's copy of miRmine, at a fixed commit.
_FOLDER = "https://raw.githubusercontent.com/bioc/miRmine/e0e9bebc25cf401d5bcf0574025f272394be8078/inst/extdata"
_FILES = ("miRmine-tissues.csv", "miRmine-cell-lines.csv")
ATLAS = Source(
    "atlas",
    "Tissue expression profiles, such as miRmine",
    "that of its publisher",
    "for miRmine: Panwar, Omenn and Guan 2017, Bioinformatics 33:1554",
    parse,
    ATLAS_LAYER,
    needs=("mirbase",),
    downloads=releases(mirmine=[Download(name, (f"{_FOLDER}/{name}",)) for name in _FILES]),
)
