"""Expression studies and patient cohorts, as algorithms see them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Assay:
    """One table of measurements."""

    values: pd.DataFrame
    """Samples x features, as loaded; NaN where missing. Features keep the file's names, and are unique."""
    ids: pd.Series
    """For each feature its `MiRNA` name or gene id; missing where the name is unknown. Several may share one."""
    scale: str
    """"linear", "log" (of any base) or "ct"."""
    unit: str = ""
    base: float = 2
    """Of the logarithm: 2, unless the file or the user said otherwise."""

    def log_levels(self) -> pd.DataFrame:
        """The values on a log scale on which higher means more."""
        if self.scale == "linear":
            return np.log2(1 + self.values.clip(lower=0))
        return -self.values if self.scale == "ct" else self.values


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    samples: pd.DataFrame
    """Indexed by sample name, sorted: the column "patient" (missing if unknown), then characteristics as text."""
    mirnas: Assay | None = None
    genes: Assay | None = None
    predicted: bool = False
    """True if a model gave the miRNA values. Never train on those."""


@dataclass(frozen=True, eq=False)
class Cohort:
    name: str
    items: pd.DataFrame
    """One row a visit, one column a clinical item, miRNA level or outcome: floats or text, NaN where missing."""
    patients: pd.Series
    """The patient's name for each row of `items`."""
    mirnas: dict[str, str | None]
    """The columns that are miRNA levels, each with its `MiRNA` name if that is known."""
    censored: pd.DataFrame
    """Cells such as "<0.5", which are NaN in `items`: row (a label of `items`), column, text, limit (NaN if the
    cell states none, as "not detected" does) and above (whether the value lies above it)."""
    visits: pd.Series | None = None
    """The visit's name for each row of `items`; "" where each patient has one."""
    id_column: str = ""
    visit_column: str | None = None
    references: tuple[str, ...] = ()
    """The reference columns, if the miRNA levels are 2^-ddCt."""
    calibration: dict[str, float] = field(default_factory=dict)
    """The delta Ct at which each miRNA column's level is 1. Two cohorts compare only under one calibration."""
    scale: str = ""
    """Of miRNA columns that were stored as they are: "linear", "log" or "ct"; empty if nothing said."""
