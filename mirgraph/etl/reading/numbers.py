"""Numbers and limits as people write them. Every table's go through here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirgraph.errors import InputError

PORTALS_MISSING = (
    *("[not available]", "[not applicable]", "[not evaluated]", "[not reported]", "[unknown]", "[discrepancy]"),
    *("[pending]", "[completed]", "'--"),
)
"""What TCGA, cBioPortal and GDC write in an empty cell."""
MISSING = ("", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", *PORTALS_MISSING)
SPREADSHEET_ERRORS = ("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!")
NO_NUMBER = (
    *(*MISSING, *SPREADSHEET_ERRORS, "-", "--", "---", ".", "?", "none", "\u2013", "\u2014", "missing", "unknown"),
    *("not available", "not applicable", "not reported", "not done", "not measured"),
)
"""Missing in a column of numbers, though they may mean something among categories."""
NOT_DETECTED = (
    *("undetermined", "undet", "undet.", "undetected", "undetectable", "not detected", "nd", "n.d.", "n.d", "-inf"),
    *("no ct", "no cq", "noct", "no amp", "blq", "bld", "bdl"),
)
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SIGN = r"^[<>\x{2264}\x{2265}]=? *"
_NAMED_LIMIT = rf"{_SIGN}[lu]?lo[dq]$"
_LIKE_NUMBER = rf"^([<>\x{{2264}}\x{{2265}}]=? *)?[+\x{{2212}}-]?[.,]?\d[\d.,' ]*(e[+-]?\d+)?$|{_NAMED_LIMIT}"


@dataclass
class Numbers:
    values: np.ndarray
    """NaN where a cell is missing or is text."""
    text: np.ndarray
    """True where a cell is neither a number nor missing."""
    censored: np.ndarray
    """True where that text is a limit, such as "<0.5", or says that nothing was detected."""
    limits: np.ndarray
    """For each censored cell, in order: its limit, or NaN if it states none."""
    above: np.ndarray
    """For each censored cell: whether the value lies above the limit."""


def _matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, pattern)


def _mask(array: pa.Array) -> np.ndarray:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _among(cells: pa.Array, texts: tuple[str, ...]) -> np.ndarray:
    return _mask(pc.is_in(cells, pa.array(texts, cells.type)))


def _grouped(mark: str, point: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{point}]\d*)?$"


def look_numeric(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are numbers or limits under some decimal mark, and which are filled at all."""
    lower = pc.utf8_lower(cells)
    return _mask(_matches(lower, _LIKE_NUMBER)) | _among(lower, NOT_DETECTED), ~_among(lower, NO_NUMBER)


def _unsigned(cells: pa.Array) -> pa.Array:
    """Without the signs of limits."""
    return pc.replace_substring_regex(pc.replace_substring(cells, "\u2212", "-"), _SIGN, "")


def _showing(cells: pa.Array, mark: str, other: str) -> pa.Array:
    """The cells in which `mark` can only be the decimal mark."""
    plain = _matches(cells, rf"^[+-]?[\d ']*[{mark}]\d+([eE][+-]?\d+)?$")
    plain = pc.and_not(plain, _matches(cells, rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"))
    grouped = _matches(cells, rf"^[+-]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d+|[{other}]\d{{3}})$")
    return cells.filter(pc.or_(plain, grouped))


def _with_commas(cells: pa.Array) -> pa.Array:
    return cells.filter(_matches(cells, r"^[+-]?[\d. ']*,[\d,.]+([eE][+-]?\d+)?$"))


def shared_decimal_mark(blocks: Callable[[], Iterable[pa.Array]], path: Path) -> str:
    """The decimal mark of a table that is read a block at a time. `blocks` gives them, and may be called twice."""
    if not any(pc.any(pc.match_substring(cells, ",")).as_py() for cells in blocks()):
        return "."
    examples = []
    for cells in map(_unsigned, blocks()):
        commas = _with_commas(cells)
        telling = [
            _showing(cells, ",", "."),
            _showing(cells, ".", ","),
            commas.filter(_matches(commas, _grouped(",", "."))),
        ]
        examples += [cell for found in (*telling, commas) for cell in found[:1].to_pylist()]
    return _decimal_mark(pa.array(examples, pa.large_string()), path)


def _decimal_mark(cells: pa.Array, path: Path) -> str:
    doubtful = _with_commas(cells)
    if not len(doubtful):
        return "."
    comma, point = (next(iter(_showing(cells, *marks)[:1].to_pylist()), None) for marks in (",.", ".,"))
    if comma and point:
        raise InputError(
            f"{path} mixes decimal commas ({comma}) and points ({point}). Use one, or name it with --decimal."
        )
    if not comma and not point and pc.any(_matches(doubtful, _grouped(",", "."))).as_py():
        raise InputError(
            f"{path}: in {doubtful[0]}, the comma may be a decimal mark or group thousands. "
            "Say which with --decimal , or --decimal ."
        )
    return "," if comma else "."


def _plain(cells: pa.Array, path: Path, decimal: str | None) -> pa.Array:
    """With a decimal point, and without marks between thousands or the signs of limits."""
    cells = _unsigned(cells)
    point = decimal or _decimal_mark(cells, path)
    marks = " '" + ("," if point == "." else ".")
    cells = pc.if_else(
        _matches(cells, _grouped(marks, point)), pc.replace_substring_regex(cells, f"[{marks}]", ""), cells
    )
    return pc.replace_substring(cells, point, ".")


def parse_numbers(cells: pa.Array, path: Path, decimal: str | None = None) -> Numbers:
    """Read all of a table's cells together, since one cell alone may not show its decimal mark."""
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {decimal!r}.")
    numeric = _matches(cells, NUMBER)
    odd = ~_mask(numeric)
    others = pc.utf8_lower(cells.filter(odd))
    missing, signed, censored, above = (np.zeros(len(cells), bool) for _ in range(4))
    missing[odd], signed[odd] = _among(others, NO_NUMBER), _mask(_matches(others, _SIGN))
    censored[odd] = _among(others, NOT_DETECTED) | _mask(_matches(others, _NAMED_LIMIT))
    above[odd] = _mask(_matches(others, r"^[>\x{2265}]"))
    if decimal == "," or (odd & ~missing & ~censored).any():
        cells = _plain(cells, path, decimal)
        numeric = _matches(cells, NUMBER)
    values = pc.if_else(numeric, cells, None).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    values[np.isinf(values)] = np.nan
    censored[signed] |= ~np.isnan(values[signed])
    limits = values[censored]
    values[signed] = np.nan
    return Numbers(values, np.isnan(values) & ~missing, censored, limits, above[censored])


def refuse_text(cells: pa.Array, wrong: np.ndarray, path: Path, lines: np.ndarray, headings: Sequence[str]) -> None:
    """`cells` run along the `lines`, under these `headings`. The first that is flagged as `wrong` is named."""
    if wrong.any():
        row, column = divmod(first := int(wrong.argmax()), len(headings))
        raise InputError(
            f"{path}, line {lines[row]}, column {headings[column]!r}: "
            f"{cells[first].as_py()!r} is not a number. Correct the cell, or empty it."
        )
