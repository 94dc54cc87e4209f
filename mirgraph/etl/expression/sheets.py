"""Sample sheets and clinical files, which describe the samples of a table of values."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from mirgraph.errors import InputError
from mirgraph.etl.expression.matrix import Matrix
from mirgraph.etl.expression.samples import patient_key, rename
from mirgraph.etl.expression.tcga import BARCODE, PATIENT_BARCODE, SAMPLE_BARCODE, plain_barcode
from mirgraph.etl.reading import headings
from mirgraph.etl.reading.cells import counted, header_key, some
from mirgraph.etl.reading.grid import NO_HEADING, Grid
from mirgraph.etl.reading.numbers import MISSING
from mirgraph.etl.reading.roles import CLINICAL, ID, IGNORED, SAMPLE, UNUSED, Roles
from mirgraph.etl.reading.spelling import matched
from mirgraph.etl.reading.subjects import give_id

LONG_SHEET = 500


class By(IntEnum):
    """What a sheet may call a sample, the most exact first."""

    NAME = 0
    FILE = 1
    ACCESSION = 2
    LANE = 3
    VIAL = 4
    BARCODE = 5
    PATIENT = 6


Names = dict[By, dict[str, str]]
Matches = dict[str, list[int]]
"""The rows of a sheet that are about each sample."""


def _names(matrices: Sequence[Matrix]) -> Names:
    names: Names = {way: {} for way in By}
    for matrix in matrices:
        for name in matrix.samples:
            items = matrix.characteristics.get(name, {})
            barcode = plain_barcode(name) if BARCODE.fullmatch(name) else ""
            others = {
                By.NAME: name,
                By.FILE: matrix.paths[0].name if len(matrix.values) == 1 else "",
                By.ACCESSION: "".join(re.findall(r"^GSM\d+", name)),
                By.LANE: items.get("sample id", ""),
                By.VIAL: barcode[: SAMPLE_BARCODE + 1],
                By.BARCODE: barcode[:SAMPLE_BARCODE],
                By.PATIENT: items.get(patient_key(items) or "", barcode[:PATIENT_BARCODE]),
            }
            for way, other in others.items():
                names[way][name] = names[way].get(name) or other
    return names


def _matches(cells: list[str], names: Names) -> tuple[Matches, By]:
    """Which rows the cells give to which samples, and the most exact way in which any matched."""
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        rows.setdefault(cell, []).append(row)
    # A sheet may give the barcode of another aliquot of the same sample.
    short: dict[str, list[int]] = {}
    for cell in filter(BARCODE.fullmatch, rows):
        short.setdefault(plain_barcode(cell)[:SAMPLE_BARCODE], []).extend(rows[cell])
    found: Matches = {}
    best = By.PATIENT
    for way in By:
        known = short if way == By.BARCODE else rows
        left = {sample: name for sample, name in names[way].items() if name and sample not in found}
        if left and not (found and way == By.PATIENT) and (spelled := matched(left.values(), known)):
            found |= {sample: known[spelled[name]] for sample, name in left.items() if name in spelled}
            best = min(best, way)
    return found, best


def _key_column(grid: Grid, roles: Roles, names: Names) -> tuple[int, Matches, By] | None:
    """The column that names the most samples. Between equals a heading decides, or else the user."""
    columns = {place: grid.column(place) for place in roles.places(ID) or roles.open()}
    counters = [place for place in columns if NO_HEADING.fullmatch(grid.header[place]) and grid.is_row_numbers(place)]

    def names_most(place: int) -> bool:
        cells = set(columns[place])
        return any(2 * sum(name in cells for name in way.values() if name) > len(way) for way in names.values())

    # Looser spellings are slow to try, and cannot beat a column that names most samples exactly.
    exact = [place for place in columns if len(grid.lines) > LONG_SHEET and place not in counters and names_most(place)]
    found = {place: _matches(columns[place], names) for place in exact or columns}
    ranks = {
        place: (place not in counters, len(rows), -way, bool(headings.SAMPLE.fullmatch(grid.keys[place])))
        for place, (rows, way) in found.items()
        if rows
    }
    best = sorted((place for place in ranks if ranks[place] == max(ranks.values())), key=lambda p: grid.header[p])
    if any(found[place][0] != found[best[0]][0] for place in best):
        raise roles.ask_which(ID, best)
    return (best[0], *found[best[0]]) if best else None


def _described(grid: Grid, places: list[int], rows: Matches) -> dict[str, dict[str, str]]:
    if twice := [heading for heading, count in Counter(grid.header[place] for place in places).items() if count > 1]:
        raise InputError(f"{grid.path} has two columns called {twice[0]!r}. Rename or remove one.")
    described = {}
    for sample, found in rows.items():
        records = [
            {grid.header[place]: cells[place] for place in places if cells[place].lower() not in MISSING}
            for cells in map(grid.row, found)
        ]
        # TCGA's sheets have a row for each aliquot or file of a sample.
        if any(each != records[0] for each in records) and not BARCODE.fullmatch(sample):
            raise InputError(f"{grid.path} has two different rows for the sample {sample}. Keep one.")
        described[sample] = {k: v for k, v in records[0].items() if all(each.get(k) == v for each in records)}
    return described


def apply_sheet(grid: Grid, matrices: Sequence[Matrix]) -> bool:
    """Give samples the characteristics of their rows. False if the sheet names none of them."""
    roles, names = Roles(grid.path, grid.header, [ID, CLINICAL, *UNUSED], {SAMPLE: ID}), _names(matrices)
    if (found := _key_column(grid, roles, names)) is None:
        return False
    place, rows, way = found
    give_id(grid, roles, place, "names the patients" if way == By.PATIENT else "names the samples")
    roles.give(roles.open(lambda p: not grid.header[p]), IGNORED, "no heading")
    roles.give(roles.open(), CLINICAL, "describes the samples")
    roles.record(grid.first_rows())
    # A patient's id stays among the items, since it is not the sample's name.
    described, keys = _described(grid, roles.places(CLINICAL) + [place] * (way == By.PATIENT), rows), grid.column(place)

    by_file, respelled = {}, {}
    for sample, key in ((sample, keys[each[0]]) for sample, each in rows.items()):
        if key.removesuffix(".gz") == names[By.FILE][sample].removesuffix(".gz"):
            given = [text for item, text in described[sample].items() if header_key(item) in ("sampleid", "sample")]
            by_file[sample] = (given or [sample])[0]
        elif way == By.NAME and key.casefold() != sample.casefold() and not BARCODE.fullmatch(sample):
            respelled[sample] = key
    for matrix in matrices:
        for name in matrix.samples:
            matrix.characteristics[name] = matrix.characteristics.get(name, {}) | described.get(name, {})
        rename(matrix, by_file | respelled)
    if respelled:
        example = " is ".join(min(respelled.items()))
        matrices[0].notes.append(f"Named as in {grid.path.name} ({example}): {counted(len(respelled), 'sample')}.")
    if absent := sorted(names[By.NAME].keys() - rows.keys()):
        matrices[0].notes.append(f"{grid.path.name} lacks {counted(len(absent), 'sample')}: {some(absent, 3)}.")
    return True


def apply_sheets(grids: Sequence[Grid], matrices: Sequence[Matrix]) -> None:
    """A sheet of patients may need another that says whose each sample is, so the order does not matter."""
    waiting = [grid for grid in grids if not apply_sheet(grid, matrices)]
    if waiting and len(waiting) < len(grids):
        apply_sheets(waiting, matrices)
    elif waiting:
        raise InputError(
            f"{waiting[0].path} is neither a table of miRNAs or genes, nor a sample sheet that names the other files' "
            f"samples ({some(matrices[0].samples, 3)}). If it is a table of genes, name their column with "
            "--column gene=NAME."
        )
