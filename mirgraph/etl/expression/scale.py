"""Whether values are linear, log or Ct. A wrong answer inverts or distorts every result, so doubt is an error."""

import re

import numpy as np
import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.expression.cycles import PLACEHOLDERS, like_cycles, undetected, undetected_note
from mirgraph.etl.expression.matrix import Matrix
from mirgraph.etl.expression.measures import CT_MEASURES, UNITS

SCALES = ("linear", "log", "ct")
_LOG = re.compile(r"(?<![a-z])log[ _-]?(2|10|arithm|.?transform|.?scale|\()|\bRMA\b|\bvst\b|z.?scores?", re.I)
_CT = re.compile(r"(?:(?<![A-Za-z])|(?<=d)|(?<=elta))(C[tTq]|ct)(?![A-Za-z])")
_LINEAR = re.compile(r"(?<![a-z])(rpm|cpm|tpm|fpkm|rpkm|rsem|counts?)(?![a-z])", re.I)
_LOG10 = re.compile(r"(?<![a-z])log[ _-]?10(?!\d)", re.I)
_LOG2 = re.compile(r"(?<![a-z])log[ _-]?2(?!\d)", re.I)
MOST_LOG = 100
"""No logarithm or cycle number of a real measurement is larger."""
MANY_FEATURES = 50
JUDGED_VALUES = 2_000_000
"""So many show a table's scale as well as all of them."""


def checked_scale(scale: str) -> str:
    name = re.sub(r"^log.*", "log", scale.strip().lower()).replace("cq", "ct")
    if name not in SCALES:
        raise InputError(f"--scale must be linear, log or ct, not {scale!r}.")
    return name


def _by_headings(matrix: Matrix, values: np.ndarray) -> str | None:
    """A heading is about its own values, unlike a title or a description, which may tell of earlier steps."""
    if matrix.measure == "delta Ct" or (matrix.measure in CT_MEASURES and like_cycles(values)):
        return "ct" if np.nanmax(np.abs(values[~np.isin(values, PLACEHOLDERS)])) <= MOST_LOG else None
    is_plain = matrix.measure in (*UNITS, "RQ") and np.nanmin(values) >= 0 and not _LOG.search(matrix.declared)
    return "linear" if is_plain else None


def _by_values(matrix: Matrix, values: np.ndarray) -> tuple[str, str] | None:
    low, high = np.nanmin(values), np.nanmax(values)
    span, is_whole = f"from {low:.4g} to {high:.4g}", not (values[:200][np.isfinite(values[:200])] % 1).any()
    says_ct = _CT.search(matrix.declared)
    if high > max(PLACEHOLDERS) or (high > MOST_LOG and not like_cycles(values)):
        return "linear", f"since the values run {span}"
    if says_ct:
        return ("ct", "as the file declares") if like_cycles(values) else None
    if high in PLACEHOLDERS and like_cycles(values):
        return None if is_whole else ("ct", f"since the values are like cycles, but for {high:g}")
    if _LOG.search(matrix.declared):
        return "log", "as the file declares"
    if _LINEAR.search(matrix.declared) and low >= 0 and (values.shape[1] < MANY_FEATURES or is_whole):
        return "linear", "as the file declares"
    if values.shape[1] >= MANY_FEATURES and high <= 25 and not like_cycles(values) and not is_whole:
        # Linear levels of this many features would span orders of magnitude, and fold changes would all be near 1.
        medians = pd.DataFrame(values).median()
        if medians.max() >= 3 and medians.quantile(0.05) > -1:
            return "log", f"since the values of {values.shape[1]:,} features only run {span}"
    return None


def _judged(values: np.ndarray) -> np.ndarray:
    """Samples from all over a large table, and those with its lowest and highest value."""
    if values.size <= JUDGED_VALUES:
        return values
    spread = np.linspace(0, len(values) - 1, JUDGED_VALUES // values.shape[1] + 1).astype(int)
    extremes = [np.nanargmin(np.fmin.reduce(values, axis=1)), np.nanargmax(np.fmax.reduce(values, axis=1))]
    return np.asarray(values[np.union1d(spread, extremes)])


def decide_scale(matrix: Matrix, stated: str | None) -> tuple[str, str]:
    """The scale, and why."""
    values, path = _judged(matrix.values.to_numpy()), matrix.paths[0]
    span, headed = f"from {np.nanmin(values):.4g} to {np.nanmax(values):.4g}", _by_headings(matrix, values)
    if stated:
        scale = checked_scale(stated)
        if scale != "linear" and np.nanmax(values, initial=0, where=~np.isin(values, PLACEHOLDERS)) > 10 * MOST_LOG:
            raise InputError(f"The values of {path} run {span}, so they cannot be {scale}. Use --scale linear.")
        if headed == "ct" and scale != "ct" and like_cycles(values):
            raise InputError(f"The values of {path} are headed as Ct, so they cannot be {scale}. Use --scale ct.")
        return scale, "as stated"
    if found := (headed, "as the file declares") if headed else _by_values(matrix, values):
        return found
    raise InputError(
        f"{path} does not say its scale, and its values ({span}) leave doubt. State it: --scale linear, "
        "--scale log, or --scale ct (cycles or delta Ct, where lower means more)."
    )


def log_base(matrix: Matrix, stated: str | None) -> float:
    """10 if the user or else the file says so, and otherwise 2."""
    said = stated if stated and re.search(r"\d", stated) else matrix.declared
    return 10 if _LOG10.search(said) and not _LOG2.search(said) else 2


def drop_undetected(matrix: Matrix) -> None:
    """Make 999 and the cycle limit missing values, in a table of Ct values."""
    values = matrix.values.to_numpy()
    if (absent := undetected(values)).any():
        matrix.notes.append(undetected_note(values[absent]))
        matrix.values = matrix.values.mask(absent)
