"""The user's expression studies. A study holds a table of miRNAs, a table of genes, or both."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from mirgraph.errors import InputError
from mirgraph.etl.expression.files import read_files, read_sheet
from mirgraph.etl.expression.matrix import Matrix, combine
from mirgraph.etl.expression.samples import align, assign_patients
from mirgraph.etl.expression.scale import decide_scale, drop_undetected, log_base
from mirgraph.etl.expression.sheets import apply_sheets
from mirgraph.etl.expression.tcga import name_by_barcode
from mirgraph.etl.layers.studies import STUDY_LAYER
from mirgraph.etl.names.mirna_columns import needs_mirgenedb
from mirgraph.etl.reading.cells import clean, counted
from mirgraph.etl.source import DecimalMark, Parsed, Sheet, Source
from mirgraph.graph.catalog import Details
from mirgraph.graph.stored_tables import LEVELS

Scaled = tuple[Matrix, str, str]
"""A table, its scale, and why."""


def _study_name(matrices: Sequence[Matrix]) -> str:
    names = {m.accession or "".join(re.findall(r"GSE\d+", m.paths[0].name)[:1]) for m in matrices}
    if len(names) != 1 or "" in names:
        raise InputError("Give the study a name with --study NAME. Only the files of one GEO series name themselves.")
    return names.pop()


def _stated_scales(scale: str | None, matrices: Sequence[Matrix]) -> list[str | None]:
    """Each table's: `--scale` is one for all, or as in `GPL1=log,GPL2=ct`, by platform or file."""
    if not scale or "=" not in scale:
        return [scale] * len(matrices)
    given = {name.strip(): value for name, _, value in (part.partition("=") for part in scale.split(","))}
    if unknown := given.keys() - {name for each in matrices for name in (each.platform, each.paths[0].name)}:
        raise InputError(f"--scale names {min(unknown)!r}, which is neither a platform nor a file of this load.")
    return [given.get(each.platform) or given.get(each.paths[0].name) for each in matrices]


def _studies(name: str, parts: Sequence[Scaled]) -> dict[str, list[Scaled]]:
    """The tables of one kind, by study. A series' platforms share one unless they differ in scale."""
    if len(scales := dict.fromkeys(scale for _, scale, _ in parts)) == 1:
        return {name: list(parts)}
    platforms = [matrix.platform for matrix, _, _ in parts]
    if "" in platforms or len(set(platforms)) < len(platforms):
        raise InputError(
            f"The {parts[0][0].kind} tables differ in scale ({' and '.join(scales)}). Load them as two studies."
        )
    return {f"{name}-{part[0].platform}": [part] for part in parts}


def _one_table(parts: Sequence[Scaled], patient: str | None) -> Matrix:
    platforms = sorted({matrix.platform for matrix, _, _ in parts})
    for matrix, scale, _ in parts:
        if scale == "ct":
            drop_undetected(matrix)
        for name in matrix.samples if len(platforms) > 1 else ():
            matrix.characteristics.setdefault(name, {})["platform"] = matrix.platform
    matrix = combine([matrix for matrix, _, _ in parts])
    name_by_barcode(matrix)
    assign_patients(matrix, patient)
    if len(platforms) > 1:
        matrix.notes.append(f"The characteristic `platform` tells apart {', '.join(platforms)}.")
    matrix.notes.append(f"{counted(len(matrix.samples), 'sample')}. Scale: {parts[0][1]}, {parts[0][2]}.")
    return matrix


def as_parsed(study: str, matrix: Matrix, scale: str, *, predicted: bool = False) -> Parsed:
    details = Details(
        group=study, kind=matrix.kind, scale=scale, unit=matrix.unit, title=matrix.title, predicted=predicted
    )
    if scale == "log" and matrix.base != 2:
        details["base"] = matrix.base
    needs = ("hgnc",) if matrix.kind == "gene" else ("mirbase", *["mirgenedb"] * needs_mirgenedb(matrix.rows["name"]))
    tables = matrix.tables() | {LEVELS: matrix.values}
    return Parsed(f"{study}/{matrix.kind}", matrix.paths, tables, matrix.accession, details, matrix.notes, needs)


def parse(
    paths: list[Path],
    *,
    study: Annotated[str | None, "The study's name."] = None,
    scale: Annotated[str | None, "linear, log or ct; or one for each platform: GPL1=log,GPL2=ct."] = None,
    samples: Annotated[Path | None, "A sample sheet."] = None,
    samples_in: Annotated[str | None, "rows or columns, if in doubt."] = None,
    patient: Annotated[str | None, "The characteristic that names the patient."] = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
) -> list[Parsed]:
    named_sheets = [Path(samples)] if samples else []
    files = read_files([path for path in paths if path not in named_sheets] or paths, samples_in, sheet, decimal)
    matrices = files.matrices
    apply_sheets(files.sheets + [read_sheet(path, sheet) for path in named_sheets], matrices)
    matrices[0].notes += [f"Left out: {error}" for error in files.skipped]
    name = clean(study or "") or _study_name(matrices)
    scaled = []
    for each, given in zip(matrices, _stated_scales(scale, matrices), strict=True):
        each.base = log_base(each, given)
        scaled.append((each, *decide_scale(each, given)))
    tables = {
        (group, kind): (_one_table(parts, patient), parts[0][1])
        for kind in sorted({matrix.kind for matrix in matrices}, reverse=True)
        for group, parts in _studies(name, [part for part in scaled if part[0].kind == kind]).items()
    }
    if (name, "mirna") in tables and (name, "gene") in tables:
        align(tables[name, "mirna"][0], tables[name, "gene"][0])
    with_values = {path for matrix in matrices for path in matrix.paths}
    shared = [path for path in dict.fromkeys([*paths, *named_sheets]) if path not in with_values]
    for matrix, _ in tables.values():
        matrix.paths = [*matrix.paths, *shared]
    return [as_parsed(group, matrix, chosen) for (group, _), (matrix, chosen) in tables.items()]


EXPRESSION = Source(
    "expression", "Your expression studies", "yours, or that of the series", "", parse, STUDY_LAYER, public=False
)
