"""Which of a patient's samples speaks for her prognosis: the first, and of a cancer the primary tumour."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from natsort import index_natsorted

from mirgraph.algorithms.columns import UNKNOWN
from mirgraph.algorithms.stats.covariates import as_numbers
from mirgraph.etl.expression.tcga import SAMPLE_BARCODE
from mirgraph.etl.reading.numbers import NO_NUMBER
from mirgraph.etl.selection import CONDITION, characteristic

TYPE = "sample_type"
BARCODE = r"TCGA-\w\w-\w{4}-\d\d"
PRIMARY = ("01", "03", "09")
"""TCGA's codes for a primary solid tumour, and for a primary cancer of the blood."""
OF_SAMPLES = re.compile(r"(sample|tissue|specimen|source).?(type|class|group|name|source)?(.?ch1)?", re.I)
NORMAL = r"(?i)(?<![a-z])(?:norm|normal|adjacent|healthy|non.?(?:tumou?r|cancer|malignant)[a-z]*)(?![a-z]|.like)"
TUMOUR = r"(?i)tumou?r|cancer|carcinoma"
AT_THE_START = r"(?i)(?<![a-z])(?:pre[a-z]*|base.?line|bl|before|diagnosis|screening)(?![a-z])"
NOT_PRIMARY = "as normal tissue, or not the primary tumour (--where picks others)"


def known(values: pd.Series) -> pd.Series:
    """Without the cells that say that nothing is known. "None" is a category, unless the rest are numbers."""
    text = values.astype("str").str.casefold().str.strip("[] ")
    values = values.mask(text.str.fullmatch(UNKNOWN) | text.isin(["na", "n/a", "discrepancy"]))
    numbers = as_numbers(values.mask(text.isin(NO_NUMBER)))
    return values if numbers is None else numbers


def _types(samples: pd.DataFrame) -> pd.Series:
    if TYPE in samples and samples[TYPE].str.fullmatch(r"\d\d").any():
        return samples[TYPE]
    names = samples.index.to_series().astype("str")
    return names.str[SAMPLE_BARCODE - 2 : SAMPLE_BARCODE].where(names.str.match(BARCODE))


def is_normal(samples: pd.DataFrame) -> pd.Series:
    """By TCGA's code, or by a characteristic that tells normal tissue from tumours."""
    normal = _types(samples).str.startswith("1")
    for key, values in samples.items():
        if (flagged := values.str.contains(NORMAL)).any() and (
            OF_SAMPLES.fullmatch(str(key)) or values[~flagged].str.contains(TUMOUR).any()
        ):
            normal |= flagged & ~flagged.all()
    return normal


def is_primary(samples: pd.DataFrame, conditions: Sequence[str]) -> pd.Series:
    """Flags the samples to use, among those that met the `conditions`. A condition on their type overrides this."""
    keys = {
        characteristic(samples, parts[1]).name for each in conditions if (parts := CONDITION.fullmatch(each.strip()))
    }
    types = _types(samples)
    for flagged in () if TYPE in keys else (types.isin(PRIMARY) | types.isna(), pd.Series(True, samples.index)):
        if (flagged := flagged & ~is_normal(samples)).any():
            return flagged
    return pd.Series(True, samples.index)


def is_first(patients: pd.Series, visits: pd.Series) -> np.ndarray:
    """Flags each patient's earliest row. A later one exists only for those who lived to give it."""
    order = np.array(index_natsorted(zip(~visits.str.contains(AT_THE_START), visits, strict=True)), dtype=int)
    first = np.zeros(len(patients), dtype=bool)
    first[order] = ~patients.iloc[order].duplicated()
    return first
