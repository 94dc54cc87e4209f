"""The one table reader: finds the header, and gives cleaned cells."""

import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mirgraph.errors import InputError
from mirgraph.etl.reading.rows import Row, read_rows
from mirgraph.etl.reading.streams import is_workbook, read_lines

HEADER_WITHIN = 100
CHUNK_CELLS = 400_000
NAME_HEADING = re.compile(r"(mirna|microrna|mir|mature|gene|disease|symbol|name)s?(id|name|symbol)?s?")
Positions = Callable[[list[str]], Sequence[str] | None]
"""For a file with no header: the names of a row's cells, if the row is of that layout."""


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "").split())


def header_key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _cleaned(cells: Iterable[str]) -> pa.Array:
    array = pa.array(cells, pa.large_string())
    if pc.any(pc.match_substring_regex(array, r"[^ -~]|  ")).as_py():
        full_width = pc.match_substring_regex(array, r"[\x{ff01}-\x{ff5e}]")
        array = pc.if_else(full_width, pc.utf8_normalize(array, "NFKC"), pc.utf8_normalize(array, "NFC"))
        array = pc.replace_substring_regex(array, r"[\x{feff}\x{200b}]", "")
        array = pc.replace_substring_regex(array, r"[\s\p{Z}]+", " ")
    return pc.utf8_trim_whitespace(array)


def _coded(cells: list[str]) -> pa.DictionaryArray:
    """Each distinct cell is cleaned once."""
    coded = pa.array(cells, pa.large_string()).dictionary_encode()
    return _cleaned(coded.dictionary).dictionary_encode().take(coded.indices)


def _chunks(rows: Iterator[Row], width: int) -> Iterator[list[Row]]:
    while chunk := list(islice(rows, max(1, CHUNK_CELLS // width))):
        yield chunk


def _body(rows: Iterable[Row], header: list[str] | None) -> Iterator[Row]:
    """Without comments, and without the header again where files were joined."""
    return (row for row in rows if row[1] != header and not (row[1][0][:2] in ("# ", "#") and not any(row[1][1:])))


@dataclass
class Table:
    rows: pd.DataFrame
    """The columns asked for, "" where absent; "file" and "line"; and "reason", if a row is malformed."""
    found: list[str]
    """The columns that the file has, in its order."""
    has_header: bool


def read_table(
    path: Path,
    what: str,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str],
    *,
    positions: Positions | None = None,
    sheet: str | None = None,
    compact: bool = False,
    comment: str | None = None,
) -> Table:
    """Read known columns, each under any of its headings. `compact` gives categoricals, for millions of rows."""
    headings = {header_key(heading): name for name, more in columns.items() for heading in (name, *more)}
    rows = read_rows(path, sheet)
    if comment:
        rows = (row for row in rows if not row[1][0].startswith(comment))
    start = list(islice(rows, HEADER_WITHIN))
    header: list[str] | None = None
    for at, (_, cells) in enumerate(start):
        names: Sequence[str | None] = [headings.get(header_key(cell)) for cell in cells]
        if set(required) <= set(names):
            header, start = cells, start[at + 1 :]
            break
    else:
        layouts = ((at, positions([clean(c) for c in cells])) for at, (_, cells) in enumerate(start) if positions)
        at, layout = next(((at, layout) for at, layout in layouts if layout), (0, None))
        if layout is None:
            seen = ", ".join(start[0][1])[:150] if start else "nothing"
            raise InputError(
                f"{path} is not {what}: no header has the columns {', '.join(required)}. It begins with: {seen}. "
                "Check that it is the right file for this source."
            )
        # Above the first good row, a narrow line is a title; a full one is a bad row, to be reported.
        names, start = layout, [row for i, row in enumerate(start) if i >= at or sum(map(bool, row[1])) > 2]

    places = {name: names.index(name) for name in dict.fromkeys(names) if name and name in columns}
    width, parts = len(names), []
    for chunk in _chunks(_body(chain(start, rows), header), width):
        cells_of = [cells if len(cells) >= width else cells + [""] * (width - len(cells)) for _, cells in chunk]
        arrays = {name: _coded(list(map(itemgetter(place), cells_of))) for name, place in places.items()}
        same = np.zeros(len(chunk), np.int32)
        arrays |= {name: pa.DictionaryArray.from_arrays(same, [""]) for name in columns if name not in places}
        overflow = [len(cells) > width and bool("".join(cells[width:]).strip()) for cells in cells_of]
        arrays["reason"] = pc.if_else(pa.array(overflow), "more cells than the header has", "").dictionary_encode()
        arrays["file"] = pa.DictionaryArray.from_arrays(same, [path.name])
        if not compact:
            arrays = {name: array.dictionary_decode() for name, array in arrays.items()}
        parts.append(pa.table({**arrays, "line": pa.array([number for number, _ in chunk], pa.int32())}))
    if not parts:
        raise InputError(f"{path} has a header, but no rows. Download or export it again.")
    frame = pa.concat_tables(parts).select(["file", "line", *columns, "reason"]).to_pandas()
    return Table(frame, list(places), header is not None)


@dataclass
class Grid:
    """A table whose columns are not known beforehand."""

    path: Path
    header: list[str]
    lines: np.ndarray
    cells: pa.Array
    """Row after row."""
    preamble: str = ""

    def column(self, place: int) -> list[str]:
        return list(self.block([place]).to_numpy(zero_copy_only=False))

    def block(self, places: Sequence[int], first_row: int = 0) -> pa.Array:
        """The cells of some columns, row after row."""
        return self.cells.take((np.arange(first_row, len(self.lines))[:, None] * len(self.header) + places).ravel())

    def place(self, name: str) -> int | None:
        """The column with this heading, in any letter case."""
        for same in (lambda text: text, str.casefold, header_key):
            found = [i for i, heading in enumerate(self.header) if same(heading) == same(clean(name))]
            if found:
                return found[0]
        return None

    def frame(self) -> pd.DataFrame:
        cells = self.cells.to_numpy(zero_copy_only=False).reshape(len(self.lines), -1)
        return pd.DataFrame(cells, index=self.lines, columns=self.header, dtype="str")


def read_grid(path: Path, sheet: str | None = None) -> Grid:
    return to_grid(read_rows(path, sheet), path)


def _header_row(rows: list[list[str]], path: Path) -> int:
    """The first row that is about as full as most rows. A title above it is not."""
    filled = [{place for place, cell in enumerate(cells) if cell.strip()} for cells in rows]
    table = [i for i, cells in enumerate(rows) if filled[i] - {0} and not cells[0].startswith("# ")]
    if not table:
        raise InputError(f"{path} has no table of two or more columns. Check the file, and its separator.")
    # The first column often has no heading, so it always counts.
    first = min(min(filled[i]) for i in table)
    counts = {i: len(filled[i] | {first}) for i in table}
    usual = max(statistics.median_high(counts.values()), 2)
    for i, count in counts.items():
        below = rows[i + 1] if i + 1 < len(rows) else []
        above_row_names = len(below) == len(rows[i]) + 1 == usual and re.fullmatch(r"[-\d.,]+", below[-1])
        if count >= usual or count > max(2, 0.6 * usual) or above_row_names:
            return i
    return table[0]


def to_grid(rows: Iterator[Row], path: Path) -> Grid:
    start = list(islice(rows, HEADER_WITHIN))
    at = _header_row([cells for _, cells in start], path)
    header, body = start[at][1], start[at + 1 :]
    named = [clean(cell) for cell in header]
    if body and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body):
        named.insert(0, "")  # R writes no cell above its row names.

    width, lines, parts, short = len(named), [], [], []
    for chunk in _chunks(_body(chain(body, rows), header), width):
        flat: list[str] = []
        for number, cells in chunk:
            if len(cells) < width:
                short.append((number, len(cells)))
            elif "".join(cells[width:]).strip():
                raise InputError(
                    f"{path}, line {number}: {len(cells)} cells, but the header has {width}. Look for a stray "
                    "separator, or decimal commas in a comma-separated file."
                )
            flat += cells[:width] + [""] * (width - len(cells))
            lines.append(number)
        parts.append(_cleaned(flat))
    if not parts:
        raise InputError(f"{path} has a header, but no rows. Download or export it again.")
    if len(lines) > 2 and len(short) == 1 and short[0][0] == lines[-1] and 1 < short[0][1] < width - 1:
        raise InputError(f"{path}, line {lines[-1]}: the last row is cut short. Copy or download the file again.")
    preamble = "\n".join(" ".join(cells).strip() for _, cells in start[:at])
    grid = Grid(path, named, np.array(lines), pa.concat_arrays(parts), preamble)
    keep = [i for i, heading in enumerate(named) if heading or any(grid.column(i))]
    return grid if len(keep) == width else Grid(path, [named[i] for i in keep], grid.lines, grid.block(keep), preamble)


def read_names(path: Path) -> list[str]:
    """One name a line; or a table's first column with a heading such as "miRNA" or "gene", else its first."""
    if is_workbook(path) or path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        rows = [[clean(cell) for cell in cells] for _, cells in read_rows(path)]
    else:
        # Disease names hold commas, so a plain list is split at tabs only.
        rows = [[clean(cell).strip('"') for cell in line.split("\t")] for line in read_lines(path) if line.strip()]
    for at, cells in enumerate(rows[:10]):
        if places := [place for place, cell in enumerate(cells) if NAME_HEADING.fullmatch(header_key(cell))]:
            rows = [row[places[0] : places[0] + 1] for row in rows[at + 1 :]]
            break
    names = [next(filter(None, row), "") for row in rows]
    return [name for name in names if name and name[0] != "#" and name.lower() != "id"]
