"""Whose each sample is, and which samples are a pair, where a study says so only inside its samples' names."""

import re

import pandas as pd

from mirgraph.etl.selection import characteristic

REPEAT = re.compile(r"(?:[\W_]batch[\W_]?\d+)?[\W_](?:tech(?:nical)?[\W_]?)?rep(?:licate|eat)?[\W_]?\d+$", re.I)
FEWEST_PATIENTS = 3


def patients_of(samples: pd.DataFrame, is_case: pd.Series, key: str | None) -> pd.Series:
    """By the characteristic `key`, or the study's own patients, or else by names such as `P17_rep2`.

    In `control_rep2`, or with too few names left in a group, the repeats are taken to be different individuals.
    """
    known = samples["patient"] if key is None else characteristic(samples, key)
    if known.notna().any():
        return known
    names = samples["title"].fillna("") if "title" in samples else samples.index.to_series()
    stems = names.map(lambda name: REPEAT.sub("", name))
    stems = stems.where((stems != names) & stems.str.contains(r"\d"))
    if stems.groupby(is_case).nunique().min() >= FEWEST_PATIENTS:
        return stems
    return known


def pairs_of(samples: pd.DataFrame, key: str) -> pd.Series:
    """The characteristic's values or, if no two are the same, the numbers that end them, as in `tumour_7`."""
    values = characteristic(samples, key)
    numbers = values.str.extract(r"(\d+)\D*$")[0].str.lstrip("0").rename(values.name)
    return numbers if values.dropna().is_unique and numbers.count() == values.count() else values
