"""A cohort's items as numbers: finding columns, using limits such as "<0.5", and coding categories."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from mirgraph.algorithms.columns import as_labels, listed, match_column, required_numbers
from mirgraph.algorithms.measurements import Cohort
from mirgraph.errors import InputError

MOST_LEVELS = 20
ORDERED = re.compile(r"stage|grade", re.I)
RANK = r"^(?:stage|grade|g)?\s*(iv|i{1,3}|[0-4])(?:[a-c]\d?)?$"
ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
MOSTLY = 0.8


def find_column(name: str, cohort: Cohort, role: str) -> str:
    columns = list(cohort.items.columns)
    if (column := match_column(name, columns)) is not None:
        return column
    close = [each for each, _, _ in process.extract(name, columns, scorer=fuzz.ratio, limit=3, score_cutoff=60)]
    hint = f"Did you mean {listed(close)}?" if close else f"It has {listed(columns, 15)}."
    raise InputError(f"{cohort.name} has no column {name!r} {role}. {hint}")


def read_item(cohort: Cohort, column: str) -> pd.Series:
    """A column with its limits read. A value past a limit is known to be extreme, so the median must not fill it.

    "<0.5" counts as 0.5. Where the limit is unknown, as in "not detected", the value is infinite.
    """
    values = cohort.items[column]
    cells = cohort.censored[cohort.censored["column"] == column]
    if cells.empty or not pd.api.types.is_numeric_dtype(values):
        return values
    limits, high = cells["limit"].to_numpy(dtype=float), cells["above"].to_numpy(dtype=bool)
    if column in cohort.calibration:
        # These limits are in cycles, of which more means less.
        limits, high = np.full(len(cells), np.nan), ~high & ~np.isnan(limits)
    elif cohort.scale == "ct" and column in cohort.mirnas:
        high = high | np.isnan(limits)
    values = values.astype(float)
    values.loc[cells["row"].to_numpy()] = np.where(np.isnan(limits), np.where(high, np.inf, -np.inf), limits)
    return values


def within(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """`x` with each infinite value at the nearer end of its column's range."""
    return np.where(np.isinf(x), np.clip(x, low, high), x)


def as_ranks(values: pd.Series) -> pd.Series:
    """A stage or a grade as its number: "Stage IIIA" is 3, and "GX" is unknown. Any other column stays as it is."""
    if pd.api.types.is_numeric_dtype(values) or not ORDERED.search(str(values.name)):
        return values
    ranks = as_labels(values).str.extract(RANK, expand=False).replace(ROMAN).astype(float)
    return ranks if ranks.count() >= MOSTLY * values.count() else values


@dataclass(frozen=True, eq=False)
class Coding:
    """The features of a cohort: a numeric item is one, and a categorical item has a 0/1 feature for each level."""

    items: list[str]
    """The item of each feature."""
    levels: list[str | None]
    """The level that a feature marks. An item with two levels needs only one feature."""
    categories: dict[str, list[str]]

    @property
    def names(self) -> list[str]:
        pairs = zip(self.items, self.levels, strict=True)
        return [item if level is None else f"{item} = {level}" for item, level in pairs]

    def items_of(self, features: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(self.items[feature] for feature in features))

    def encode(self, cohort: Cohort, features: Sequence[int] | np.ndarray) -> np.ndarray:
        """Rows x `features`. A missing value, and a level that the training cohort lacked, are NaN."""
        columns = {item: match_column(item, cohort.items.columns) for item in self.items_of(features)}
        if absent := [item for item, column in columns.items() if column is None]:
            raise InputError(f"{cohort.name} lacks the column {listed(absent, 20)}, which the panel needs. Add it.")
        x = np.empty((len(cohort.items), len(features)))
        for place, feature in enumerate(features):
            item, level = self.items[feature], self.levels[feature]
            values = read_item(cohort, str(columns[item]))
            if level is None:
                x[:, place] = required_numbers(as_ranks(values), cohort.name)
            else:
                labels = as_labels(values)
                x[:, place] = np.where(labels.isin(self.categories[item]), labels == level, np.nan)
        return x


def learn_coding(
    cohort: Cohort, rows: np.ndarray, columns: Iterable[str], *, ranked: bool = False
) -> tuple[Coding, dict[str, str]]:
    """The coding of the usable columns, and the reason why each of the others is not. It never sees the outcome.

    With `ranked`, a stage or a grade is one number.
    """
    coding, unusable = Coding([], [], {}), {}
    for column in sorted(columns):
        values = read_item(cohort, column)
        values = (as_ranks(values) if ranked else values).iloc[rows].dropna()
        levels: Sequence[str | None] = [None]
        if pd.api.types.is_numeric_dtype(values):
            distinct = values[np.isfinite(values)].nunique()
        else:
            found = sorted(as_labels(values).dropna().unique())
            distinct, levels = len(found), found[1:] if len(found) == 2 else found
            words = values[pd.to_numeric(values, errors="coerce").isna()]
            if distinct > MOST_LEVELS and 0 < len(words) < len(values) / 5:
                unusable[column] = f"numbers mixed with text such as {words.iloc[0]!r}"
                continue
            if distinct > min(MOST_LEVELS, len(rows) / 4):
                unusable[column] = "text with too many different values"
                continue
            coding.categories[column] = found
        if distinct < 2:
            unusable[column] = "constant" if distinct else "empty"
            continue
        coding.items.extend([column] * len(levels))
        coding.levels.extend(levels)
    return coding, unusable
