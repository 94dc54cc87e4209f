"""Any table of measurements as normalised log2 levels, without the features that are too low to measure."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.counts import MILLION, log_cpm, samples_needed, tmm_libraries, well_counted
from mirgraph.algorithms.measurements import Assay
from mirgraph.errors import InputError

PROFILE = 30
"""Among this many features most are unchanged, so that samples can be normalised by the typical one."""
PER_MILLION = ("RPM", "CPM", "TPM", "FPKM", "RPKM", "RSEM")
MILLION_LIKE = (0.5 * MILLION, 1.05 * MILLION)
"""The totals of reads per million, from which some rows may have been dropped."""
RESCALED = 2
"""TMM and the like move a total by up to this factor. Unlike an array, such a table has zeros."""
RAW_CYCLES = 15
"""The median of raw Ct values lies above this, and that of delta Ct values below."""
UNEVEN = 0.5
"""Samples whose typical levels spread by more than this, in log2, were never normalised."""
LARGE_VALUES = 100
"""Beside values as large as this, adding 1 before the logarithm changes nothing that matters."""


class Kind(StrEnum):
    COUNTS = "counts"
    PER_MILLION = "reads per million"
    LINEAR = "linear levels"
    LOG = "log levels"
    CT = "Ct values"
    DELTA_CT = "delta Ct values"


@dataclass(frozen=True, eq=False)
class Levels:
    values: pd.DataFrame
    """Samples x features, in log2. Higher means more."""
    kind: Kind
    treatment: str
    """What was done, in words."""
    libraries: np.ndarray | None = None
    """The effective library sizes, if it was counts."""

    @property
    def sequenced(self) -> bool:
        """Whether the levels are log2 reads per million, and so compare with those of other studies."""
        return self.kind in (Kind.COUNTS, Kind.PER_MILLION)


def kind_of(assay: Assay) -> Kind:
    values = assay.values.to_numpy()
    if assay.scale == "ct":
        return Kind.CT if np.nanmedian(values) > RAW_CYCLES else Kind.DELTA_CT
    if assay.unit in PER_MILLION:
        return Kind.PER_MILLION
    if assay.scale == "log":
        return Kind.LOG
    if values.shape[1] < PROFILE or np.nanmin(values) < 0:
        return Kind.LINEAR
    totals, is_whole = np.nansum(values, axis=1), not (values > np.floor(values)).any()
    leeway = RESCALED if (values == 0).any() else 1
    if not is_whole and totals.min() >= MILLION_LIKE[0] / leeway and totals.max() <= MILLION_LIKE[1] * leeway:
        return Kind.PER_MILLION
    return Kind.COUNTS if assay.unit == "counts" or is_whole else Kind.LINEAR


def _logs(assay: Assay, kind: Kind) -> pd.DataFrame:
    if assay.scale == "log" and assay.base != 2:
        return assay.values * np.log2(assay.base)
    if assay.scale != "linear":
        return assay.log_levels()
    values = assay.values.clip(lower=0)
    if kind is Kind.PER_MILLION or (values.shape[1] >= PROFILE and values.max(axis=None) > LARGE_VALUES):
        return np.log2(values + 1)
    # Relative levels may all lie far below 1. A zero among them counts as half the least that was seen.
    return np.log2(values.where(values != 0, values[values > 0].min() / 2, axis=1))


def _medians(rows: np.ndarray) -> np.ndarray:
    """Of each row's values. Sorting puts the missing ones last, and is several times as quick as `nanmedian`."""
    ordered, count = np.sort(rows, axis=1), (~np.isnan(rows)).sum(axis=1, keepdims=True)
    return np.asarray(np.take_along_axis(ordered, np.hstack([(count - 1) // 2, count // 2]), axis=1).mean(axis=1))


def _offsets(logs: pd.DataFrame) -> pd.Series:
    """How far each sample lies above the others, judged by the better measured half of the features."""
    values = logs.to_numpy()
    typical = _medians(values.T)
    chosen = typical >= np.nanmedian(typical)
    return pd.Series(_medians(values[:, chosen] - typical[chosen]), logs.index)


def _normalised(logs: pd.DataFrame, kind: Kind, references: pd.DataFrame | None) -> tuple[pd.DataFrame, str]:
    if references is not None:
        offsets = references.mean(axis=1, skipna=False)
        return logs.sub(offsets - offsets.mean(), axis=0), f"relative to {', '.join(references.columns)}"
    is_profile = logs.shape[1] >= PROFILE
    if kind is Kind.CT and not is_profile:
        raise InputError(
            f"These are raw Ct values of only {logs.shape[1]} miRNAs, so they need a reference. Name a miRNA among "
            "them with --reference. For a small RNA such as U6, load the table with "
            "`mirgraph etl load patients FILE --cohort NAME --reference U6`, and use --cohort."
        )
    if is_profile and kind in (Kind.CT, Kind.LOG, Kind.LINEAR):
        offsets = _offsets(logs)
        if kind is Kind.CT or offsets.std() > UNEVEN:
            return logs.sub(offsets, axis=0), "centred on each sample's typical level"
    return logs, "normalised as loaded"


def log2_levels(assay: Assay, smallest_group: float | None = None, references: tuple[str, ...] = ()) -> Levels:
    """Counts get TMM, and raw Ct values or uneven tables are centred. Others were normalised by their authors.

    A feature must be measurable in about `smallest_group` samples; by default, in half of all.
    `references` are features to normalise by instead.
    """
    kind, values = kind_of(assay), assay.values
    needed = len(values) / 2 if smallest_group is None else samples_needed(smallest_group)
    if kind is Kind.COUNTS:
        kept = well_counted(values.to_numpy(), needed) & ~values.columns.isin(references)
        counts = values.to_numpy()[:, kept]
        if (empty := np.nansum(counts, axis=1) == 0).any():
            raise InputError(f"The sample {values.index[empty][0]} has no reads of any well-counted feature.")
        if references:
            sizes = np.exp(np.log(values[list(references)].to_numpy() + 0.5).mean(axis=1))
            libraries, how = sizes / sizes.mean() * np.nansum(counts, 1).mean(), f"relative to {', '.join(references)}"
        else:
            libraries, how = tmm_libraries(counts), "normalised by TMM"
        logs = pd.DataFrame(log_cpm(counts, libraries), values.index, values.columns[kept])
        return Levels(logs, kind, f"{kind}, {how}", libraries)

    logs = _logs(assay, kind)
    # Log2 of 1 + reads per million is 1 at one read in a million. An array's floor is the lowest of its values.
    seen = logs >= 1 if kind is Kind.PER_MILLION else logs.notna()
    if kind in (Kind.LINEAR, Kind.LOG) and logs.shape[1] >= PROFILE:
        seen &= logs > logs.min(axis=None)
    kept = (seen.sum() >= needed) & (logs.max() > logs.min()) & ~logs.columns.isin(references)
    logs, how = _normalised(logs.loc[:, kept], kind, logs[list(references)] if references else None)
    return Levels(logs, kind, f"{kind}, {how}")
