"""The table of a cohort, with which a paper begins."""

import numpy as np
import pandas as pd

MOST_ITEMS = 40


def _cell(values: pd.Series, is_flag: bool) -> str:
    if not (known := values.count()):
        return ""
    if is_flag:
        return f"{values.sum():,.0f} ({values.sum() / known:.0%})"
    low, middle, high = (f"{float(f'{each:.3g}'):,g}" for each in values.quantile([0.25, 0.5, 0.75]))
    return f"{middle} ({low} to {high})"


def describe(values: pd.DataFrame, visits: pd.DataFrame) -> pd.DataFrame:
    """For all rows and for each side of the outcome: a count and share, or a median and quartiles; and the gaps.

    `visits` are the same rows, from `Outcome.read`.
    """
    values = values.iloc[:, :MOST_ITEMS].where(np.isfinite)
    side, names = ("event", ("with an event", "censored")) if "event" in visits else ("case", ("cases", "controls"))
    first = visits[side].to_numpy()
    groups = {"all": np.ones_like(first), names[0]: first, names[1]: ~first}
    rows = [("patients", *(f"{visits['patient'][own].nunique():,}" for own in groups.values()), 0)]
    if not visits["patient"].is_unique:
        rows.append(("samples", *(f"{own.sum():,}" for own in groups.values()), 0))
    for name, column in values.items():
        is_flag = bool(column.dropna().isin([0, 1]).all())
        rows.append((str(name), *(_cell(column[own], is_flag) for own in groups.values()), int(column.isna().sum())))
    return pd.DataFrame(rows, columns=["item", *groups, "missing"])
