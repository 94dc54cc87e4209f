"""The columns of a table of patients: finding one by name, and reading it as labels or numbers."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mirgraph.errors import InputError

UNKNOWN = re.compile(
    r"unk(nown)?|unclear|uncertain|unsure|undetermined|undefined|unspecified|unclassified|unavailable|untested|missing"
    r"|indeterminate|inconclusive|equivocal|pending|tbd|maybe|refused|n\.?[dk]\.?|[?.]+|--+"
    r"|lost to follow.*|no (data|result|answer|info).*|(not|don'?t|do not)[ _]"
    r"(known?|available|applicable|reported|recorded|done|tested|evaluated|assessed|determined|sure)"
)
"""An outcome that says that there is none."""


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short if there are many."""
    quoted = [repr(str(name)) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def match_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of that name, or the only one that differs from it just in case, spaces, `-`, `_` and R's `.`."""

    def key(text: str) -> str:
        return re.sub(r"(?<=\w)[\s_.-]+(?=\w)", "_", text.strip().casefold())

    columns = list(columns)
    if name in columns:
        return name
    alike = [column for column in columns if key(column) == key(name)]
    return alike[0] if len(alike) == 1 else None


def as_labels(values: pd.Series) -> pd.Series:
    """Categories in one spelling: "Male " is "male", and the number 1.0 is "1"."""
    text = values.astype("str").str.strip().str.casefold().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return text.where(values.notna() & (text != ""))


def required_numbers(values: pd.Series, owner: str) -> np.ndarray:
    numbers = pd.to_numeric(values, errors="coerce")
    if (text := values[numbers.isna() & values.notna()]).size:
        raise InputError(
            f"The column {values.name!r} of {owner} must hold numbers, but has {listed(text.unique(), 3)}. "
            "Correct those cells, or leave them empty."
        )
    return np.asarray(numbers.to_numpy(dtype=float, na_value=np.nan))


def known_labels(labels: pd.Series, classes: set[str]) -> pd.Series:
    """Without the rows whose outcome is unknown, unless that is one of the `classes`."""
    return labels[labels.isin(classes) | ~labels.str.strip("[]").str.fullmatch(UNKNOWN)]
