"""The cells of a table's values as numbers."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from mirgraph.etl.expression.cycles import MOST_CYCLES
from mirgraph.etl.reading.cells import counted
from mirgraph.etl.reading.grid import Grid
from mirgraph.etl.reading.numbers import Numbers, parse_numbers, refuse_text, shared_decimal_mark

FEWEST_LAST_CYCLES = 30
"""No run of a PCR ends earlier."""


def _misfits(numbers: Numbers) -> np.ndarray:
    """Below a limit, or past the last cycle, nothing was detected. Any other text cannot stand for a level."""
    wrong = numbers.text.copy()
    wrong[numbers.censored] = numbers.above & ~(
        (numbers.limits >= FEWEST_LAST_CYCLES) & (numbers.limits <= MOST_CYCLES)
    )
    return wrong


def levels(
    grid: Grid, columns: Mapping[int, str], decimal: str | None, order: Literal["C", "F"] = "F"
) -> tuple[np.ndarray, list[str]]:
    """Rows x `columns` (names by place) of numbers, and notes on what was taken as missing.

    The default `order` keeps each column together in memory. Use "C" where the samples are rows.
    """
    places, parts = list(columns), grid.parts()
    if len(parts) > 1 and not decimal:
        decimal = shared_decimal_mark(lambda: (part.block(places) for part in parts), grid.path)
    values, done = np.empty((len(grid.lines), len(places)), order=order), 0
    example, undetected = "", 0
    for part in parts:
        cells = part.block(places)
        numbers = parse_numbers(cells, grid.path, decimal)
        refuse_text(cells, _misfits(numbers), grid.path, part.lines, [columns[place] for place in places])
        if numbers.text.any():
            example = example or cells[int(numbers.text.argmax())].as_py()
            undetected += int(numbers.text.sum())
        values[done : done + len(part.lines)] = numbers.values.reshape(len(part.lines), len(places))
        done += len(part.lines)
    note = f"Text such as {example!r} means not detected, and is a missing value in {counted(undetected, 'cell')}."
    return values, [note] if undetected else []
