"""TCGA's miRNA levels: a study for each cancer, with its patients' outcomes, and tumours compared with normals."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.expression.matrix import Matrix, combine
from mirgraph.etl.expression.plain import read_plain
from mirgraph.etl.expression.scale import decide_scale
from mirgraph.etl.expression.tcga import BARCODE, PATIENT_BARCODE, SAMPLE_BARCODE, name_by_barcode, plain_barcode
from mirgraph.etl.layers.studies import STUDY_LAYER
from mirgraph.etl.names.cancers import CANCERS
from mirgraph.etl.reading.cells import counted, header_key, some
from mirgraph.etl.reading.grid import NO_HEADING, Grid
from mirgraph.etl.reading.numbers import MISSING
from mirgraph.etl.reading.streams import is_workbook
from mirgraph.etl.reading.table import read_grid
from mirgraph.etl.reading.workbooks import has_sheet
from mirgraph.etl.source import Download, Parsed, Source, releases
from mirgraph.etl.sources.expression import as_parsed

OUTCOME_SHEET = "TCGA-CDR"
FROM_BARCODE = ("patient", "sampletype", "bcrpatientbarcode", "sample")
"""Headings of what a barcode says anyway."""
REDACTION = "Redaction"
OUTCOMES = [endpoint + part for endpoint in ("OS", "DSS", "DFI", "PFI") for part in ("", ".time")]
HEADINGS = {
    **{header_key(name): name for name in (*OUTCOMES, REDACTION, "machine")},
    **dict.fromkeys(["cancer", "type", "cancertypeabbreviation"], "cancer"),
}
SITE = slice(5, 7)
"""A barcode's tissue source site. Each belongs to one cancer."""
TUMOUR, NORMAL = "01", "11"
FEWEST_NORMALS = 3


def _sheet(grid: Grid) -> pd.DataFrame:
    """A table that describes aliquots, samples or patients, indexed by their barcodes."""
    frame = grid.frame()
    lengths = {
        place: len(grid.sampled(place)[0])
        for place in range(len(grid.header))
        if grid.sampled(place) and all(re.match(r"TCGA[-._]\w\w[-._]\w{4}", cell, re.I) for cell in grid.sampled(place))
    }
    if not lengths:
        raise InputError(
            f"{grid.path} is not of TCGA: it has neither miRNA levels under TCGA barcodes, nor a column of barcodes. "
            "Load other studies with `mirgraph etl load expression`."
        )
    frame.index = pd.Index(frame.iloc[:, max(lengths, key=lengths.__getitem__)].map(plain_barcode))
    unused = [
        place in lengths or bool(NO_HEADING.fullmatch(heading)) or header_key(heading) in FROM_BARCODE
        for place, heading in enumerate(grid.header)
    ]
    frame = frame.loc[~frame.index.duplicated(), ~pd.Series(unused).to_numpy() & ~frame.columns.duplicated()]
    frame = frame.rename(columns=lambda name: HEADINGS.get(header_key(name), name))
    return frame.apply(lambda cells: cells.mask(cells.str.lower().isin(MISSING)))


def _described(barcodes: pd.Index, sheets: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """What the sheets say of each aliquot, or else of its sample, or else of its patient."""
    described = pd.DataFrame(index=barcodes)
    for sheet in sheets:
        is_of_patients = "OS" in sheet or len(sheet.index[0]) <= PATIENT_BARCODE
        for length in (None, SAMPLE_BARCODE, *[PATIENT_BARCODE] * is_of_patients):
            rows = sheet.set_axis(sheet.index.str[:length])
            rows = rows[~rows.index.duplicated()].reindex(barcodes.str[:length]).set_axis(barcodes)
            described = described.combine_first(rows) if rows.notna().any(axis=None) else described
    if REDACTION in described:
        described.loc[described[REDACTION].notna(), described.columns.intersection(OUTCOMES)] = None
    return described.assign(sample_type=barcodes.str[SAMPLE_BARCODE - 2 : SAMPLE_BARCODE])


def _cancers(matrix: Matrix, described: pd.DataFrame) -> pd.Series:
    """Each sample's cancer: by a sheet, or by others from its site, or by the file's name."""
    cancers = described.get("cancer", pd.Series(None, described.index, "str")).str.upper()
    cancers = cancers.where(cancers.isin(CANCERS))
    cancers = cancers.fillna(cancers.groupby(cancers.index.str[SITE]).transform("first"))
    named = [word for word in re.findall(r"[A-Z]+", matrix.paths[0].name.upper()) if word in CANCERS]
    # "read" is also a word of file names, as in read_counts.
    named = [word for word in named if word != "READ" or "READ" in matrix.paths[0].name]
    return cancers.fillna(named[0]) if len(named) == 1 else cancers


def _contrast(cancer: str, matrix: Matrix) -> dict[str, object] | None:
    samples = pd.DataFrame.from_dict(matrix.characteristics, orient="index")
    samples = samples.reindex(columns=["patient", "sample_type", "machine", REDACTION])
    used = samples[samples[REDACTION].isna() & samples["sample_type"].isin([TUMOUR, NORMAL])]
    patients = used.groupby("sample_type")["patient"].nunique().reindex([TUMOUR, NORMAL], fill_value=0)
    if patients.min() < FEWEST_NORMALS:
        return None
    # The sequencer can be allowed for only if one of them ran both tumours and normals.
    is_mixed = used["machine"].nunique() > 1 and used.groupby("machine")["sample_type"].nunique().max() > 1
    return dict(
        name=f"TCGA-{cancer} tumour vs normal",
        disease=CANCERS[cancer].mesh,
        material="tissue",
        by="sample_type",
        case=[TUMOUR],
        control=[NORMAL],
        adjust=["machine"] * bool(is_mixed),
        where=[f"{REDACTION}!=*"] * bool(samples[REDACTION].notna().any()),
    )


def _study(cancer: str, parts: Sequence[Matrix], sheets: Sequence[Path]) -> Parsed:
    matrix = combine(parts)
    scale = decide_scale(matrix, None)[0]
    name_by_barcode(matrix)
    # Xena's table does not name its unit.
    unit = matrix.unit or ("RPM" if scale == "log" else "")
    matrix = replace(matrix, paths=[*matrix.paths, *sheets], title=CANCERS[cancer].title, unit=unit, notes=[])
    parsed = as_parsed(f"TCGA-{cancer}", matrix, scale)
    if contrast := _contrast(cancer, matrix):
        parsed.details["contrast"] = contrast
    return parsed


def parse(paths: list[Path]) -> list[Parsed]:
    matrices, sheets = [], {}
    for path in sorted(paths):
        grid = read_grid(path, OUTCOME_SHEET if is_workbook(path) and has_sheet(path, OUTCOME_SHEET) else None)
        matrix = read_plain(grid) if any(map(BARCODE.fullmatch, grid.header)) else None
        if matrix is None or matrix.kind != "mirna":
            sheets[path] = _sheet(grid)
        elif odd := [name for name in matrix.samples if not BARCODE.fullmatch(name)]:
            raise InputError(f"{path}: {odd[0]!r} is no TCGA barcode. Remove that column.")
        else:
            matrices.append(matrix)
    if not matrices:
        raise InputError(f"{paths[0]} has no miRNA levels. Load it together with TCGA's tables of miRNAs.")

    barcodes = pd.Index([plain_barcode(name) for matrix in matrices for name in matrix.samples]).unique()
    everyone, unplaced = _described(barcodes, list(sheets.values())), []
    parts: dict[str, list[Matrix]] = {}
    for matrix in matrices:
        described = everyone.loc[list(map(plain_barcode, matrix.samples))].set_axis(matrix.samples)
        cancers = _cancers(matrix, described)
        unplaced += cancers.index[cancers.isna()].tolist()
        for cancer, rows in described.drop(columns="cancer", errors="ignore").groupby(cancers):
            items = {name: {k: v for k, v in row.items() if pd.notna(v)} for name, row in rows.to_dict("index").items()}
            part = replace(matrix, values=matrix.values.loc[rows.index], characteristics=items)
            parts.setdefault(cancer, []).append(part)
    if not parts:
        raise InputError(
            f"Nothing says which cancer {matrices[0].paths[0]} is of. Load it with TCGA-CDR's table of outcomes, or "
            "put the cancer's code in its name, as in BRCA.tsv."
        )
    parsed = [_study(cancer, parts[cancer], list(sheets)) for cancer in sorted(parts)]
    if unplaced:
        parsed[0].notes.append(
            f"Left out, being of no known cancer: {counted(len(unplaced), 'sample')}: {some(unplaced, 3)}."
        )
    return parsed


_HUB = "https://tcga-pancan-atlas-hub.s3.us-east-1.amazonaws.com/download"
_FILES = (
    "pancanMiRs_EBadjOnProtocolPlatformWithoutRepsWithUnCorrectMiRs_08_04_16.xena.gz",
    "Survival_SupplementalTable_S1_20171025_xena_sp",
)
TCGA = Source(
    "tcga",
    "TCGA: miRNA levels and outcomes of 33 cancers",
    "open access, with credit to the TCGA Research Network",
    "The Cancer Genome Atlas; outcomes: Liu et al. 2018, Cell 173:400",
    parse,
    STUDY_LAYER,
    needs=("mesh", "mirbase"),
    downloads=releases(pancan=[Download(name, (f"{_HUB}/{name}",), begins="sample") for name in _FILES]),
)
