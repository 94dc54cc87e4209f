"""A table whose columns are not known beforehand: finding its header, and what its columns hold."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.errors import InputError
from mirgraph.etl.reading.cells import (
    CHUNK_CELLS,
    HEADER_WITHIN,
    Row,
    body,
    chunks,
    clean,
    cleaned,
    has_row_names,
    header_key,
)
from mirgraph.etl.reading.numbers import look_numeric
from mirgraph.etl.reading.packed import PackedCells
from mirgraph.etl.reading.roles import FIRST_ROWS

DESCRIBING_ROWS, FEWEST_COUNTED = 5, 4
MOST_EMPTY_LINES = 20
SAMPLED_CELLS, SAMPLED_ROWS = 100_000, 400
NO_HEADING = re.compile(r"|X|Unnamed: ?0(\.\d)?|\.\.\.1|Row\.names|rownames?|rn|(?i:index)|#")
"""What R, pandas and readr call a column of row names."""


@dataclass
class Grid:
    path: Path
    header: list[str]
    lines: np.ndarray
    packed: PackedCells
    preamble: str = ""
    chosen: np.ndarray | None = None
    """Which rows of `packed` it has, if not all."""
    _columns: dict[int, list[str]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, path: Path, frame: pd.DataFrame, preamble: str = "") -> Self:
        """From text, indexed by line."""
        cells = pa.array(frame.to_numpy(object).ravel(), pa.large_string())
        return cls(path, list(frame.columns), frame.index.to_numpy(), PackedCells([cells], frame.shape[1]), preamble)

    @cached_property
    def keys(self) -> list[str]:
        return [header_key(heading) for heading in self.header]

    @cached_property
    def numeric_shares(self) -> np.ndarray:
        """Of each column's filled cells, the share of numbers and limits; NaN if none is filled. Rows are sampled."""
        rows = self._spread(max(SAMPLED_CELLS // len(self.header), 30))
        numeric, filled = (each.reshape(len(rows), -1).sum(axis=0) for each in look_numeric(self.rows(rows).block()))
        return np.asarray(numeric / np.where(filled, filled, np.nan))

    def is_text(self, place: int) -> bool:
        return bool(self.numeric_shares[place] < 0.5)

    @cached_property
    def _first_cells(self) -> list[str]:
        """Of two rows, one after the other."""
        return list(self.rows(range(min(len(self.lines), 2))).block().to_pylist())

    def is_row_numbers(self, place: int) -> bool:
        """Whether the column counts the rows: under no heading, in any order and with gaps; otherwise one by one."""
        first = self._first_cells[place :: len(self.header)]
        if not all(cell.isdecimal() for cell in first):
            return False
        if NO_HEADING.fullmatch(self.header[place]):
            cells = self.column(place)
            return len(set(cells)) == len(cells) and all(cell.isdecimal() for cell in cells)
        if len(self.lines) < FEWEST_COUNTED or first not in (["0", "1"], ["1", "2"]):
            return False
        return self.column(place) == [str(int(first[0]) + n) for n in range(len(self.lines))]

    def far_below(self) -> np.ndarray:
        """For each row, whether many empty lines part it from the first."""
        return np.asarray(np.maximum.accumulate(np.diff(self.lines, prepend=self.lines[0])) > MOST_EMPTY_LINES)

    def _spread(self, count: int) -> np.ndarray:
        return np.unique(np.linspace(0, len(self.lines) - 1, min(count, len(self.lines))).astype(int))

    def sampled(self, place: int) -> list[str]:
        """A column's filled cells, from rows all over the table."""
        return [cell for cell in self._sample.column(place) if cell]

    @cached_property
    def _sample(self) -> Self:
        return self.rows(self._spread(SAMPLED_ROWS)).only(range(len(self.header)))

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.arange(len(self.lines)) if self.chosen is None else self.chosen

    def column(self, place: int) -> list[str]:
        if place not in self._columns:
            self._columns[place] = self.block([place]).to_numpy(zero_copy_only=False).tolist()
        return list(self._columns[place])

    def row(self, row: int) -> list[str]:
        return list(self.packed.take(self._rows[[row]], np.arange(len(self.header))).to_pylist())

    def first_rows(self) -> list[list[str]]:
        return [self.row(row) for row in range(min(FIRST_ROWS, len(self.lines)))]

    def block(self, places: Sequence[int] | None = None) -> pa.Array:
        """The cells of some columns, or of all, row after row."""
        return self.packed.take(self._rows, np.arange(len(self.header)) if places is None else np.asarray(places, int))

    def rows(self, rows: Sequence[int] | np.ndarray) -> Self:
        """The table with these rows only."""
        rows = np.asarray(rows, int)
        return self if len(rows) == len(self.lines) else replace(self, lines=self.lines[rows], chosen=self._rows[rows])

    def parts(self) -> list[Self]:
        """The table in runs of rows, each small enough to unpack."""
        size, count = max(1, CHUNK_CELLS // len(self.header)), len(self.lines)
        return [self.rows(range(start, min(start + size, count))) for start in range(0, count, size)]

    def only(self, places: Sequence[int]) -> Self:
        """A copy with these columns only."""
        packed = PackedCells((part.block(places) for part in self.parts()), len(places))
        return replace(self, header=[self.header[place] for place in places], packed=packed, chosen=None)

    def with_row(self, at: int, line: int, cells: Sequence[str]) -> Self:
        """A copy with one more row, before the row `at`."""
        above, below = self.rows(range(at)), self.rows(range(at, len(self.lines)))
        blocks = chain(map(Grid.block, above.parts()), [cleaned(cells)], map(Grid.block, below.parts()))
        packed = PackedCells(blocks, len(self.header))
        return replace(self, lines=np.insert(self.lines, at, line), packed=packed, chosen=None)

    def place(self, name: str) -> int | None:
        """The column with this heading, in any letter case."""
        for same in (lambda text: text, str.casefold, header_key):
            found = [i for i, heading in enumerate(self.header) if same(heading) == same(clean(name))]
            if found:
                return found[0]
        return None

    def frame(self) -> pd.DataFrame:
        cells = self.block().to_numpy(zero_copy_only=False).reshape(len(self.lines), -1)
        return pd.DataFrame(cells, index=self.lines, columns=self.header, dtype="str")


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Headings are seldom numbers, and do not come again in their own column."""
    return bool(re.fullmatch(r"#?[-+.]?\d[-\d.,eE+]*|NA", cells[-1].strip())) or any(
        row[-1] == cells[-1] for row in below
    )


def _is_data_types(cells: list[str]) -> bool:
    return sum(cell.strip(" #") in ("STRING", "NUMBER", "BOOLEAN") for cell in cells) > max(1, len(cells) / 2)


def _is_priorities(cells: list[str]) -> bool:
    return 2 * sum(cell.strip(" #").isdecimal() for cell in cells) > len(cells)


def header_row(rows: list[list[str]], path: Path) -> int:
    """The first row that is about as full as most rows. A title above it is not."""
    filled = [{place for place, cell in enumerate(cells) if cell.strip()} for cells in rows]
    table = [i for i, cells in enumerate(rows) if filled[i] - {0} and not cells[0].startswith(("# ", "* ", "##"))]
    # One line that begins with # is a header, as miRDeep2's is. Several describe the columns, as cBioPortal's do.
    marked = list(takewhile(lambda i: rows[i][0].lstrip().startswith("#"), table))
    if types := [i for i in table[:DESCRIBING_ROWS] if _is_data_types(rows[i])]:
        marked = [i for i in table if i <= types[0] or (i == types[0] + 1 and _is_priorities(rows[i]))]
    if len(marked) > 1:
        table = table[len(marked) :] or table
    if not table:
        raise InputError(f"{path} has no table of two or more columns. Check the file, and its separator.")
    # The first column often has no heading, so it always counts.
    first = min(min(filled[i]) for i in table)
    counts = {i: len(filled[i] | {first}) for i in table}
    usual = max(statistics.median_high(counts.values()), 2)
    at = next((i for i, count in counts.items() if count >= usual or count > max(2, 0.6 * usual)), table[0])
    is_under_short_header = at and has_row_names(rows[at - 1], list(enumerate(rows[at:])))
    if is_under_short_header and not rows[at - 1][0].startswith("#") and _is_data(rows[at], rows[at + 1 :]):
        return at - 1
    return at


def to_grid(rows: Iterator[Row], path: Path, at: int | None = None) -> Grid:
    """`at` says which of the rows is the header, where that is known."""
    start = list(islice(rows, HEADER_WITHIN))
    at = header_row([cells for _, cells in start], path) if at is None else at
    header, below = start[at][1], start[at + 1 :]
    named = [""] * has_row_names(header, list(body(below, header))) + cleaned(header).to_pylist()

    width, lines, short = len(named), [], []

    def flattened(chunk: list[Row]) -> pa.Array:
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
        return cleaned(flat)

    packed = PackedCells(map(flattened, chunks(body(chain(below, rows), header), width)), width)
    if not lines:
        raise InputError(f"{path} has a header, but no rows. Download or export it again.")
    if len(lines) > 2 and len(short) == 1 and short[0][0] == lines[-1] and 1 < short[0][1] < width - 1:
        raise InputError(f"{path}, line {lines[-1]}: the last row is cut short. Copy or download the file again.")
    preamble = "\n".join(" ".join(cells).strip() for _, cells in start[:at])
    grid = Grid(path, named, np.array(lines), packed, preamble)
    keep = [i for i, heading in enumerate(named) if heading or any(grid.column(i))]
    return grid if len(keep) == width else grid.only(keep)
