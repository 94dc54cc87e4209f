"""Samples' characteristics as the columns of a regression."""

import re

import numpy as np
import pandas as pd

CODED = re.compile(r"(?<![a-z])(batch|plate|lane|run|chip|slide|flow.?cell|site|center|centre|code|id)(?![a-z])", re.I)
"""Under such a name, numbers stand for categories."""


def as_numbers(values: pd.Series) -> pd.Series | None:
    """The characteristic as a quantity; None if it holds categories."""
    numbers = pd.to_numeric(values.astype("str").str.replace(r"^([+-]?\d+),(\d+)$", r"\1.\2", regex=True), "coerce")
    is_coded = CODED.search(str(values.name))
    return None if is_coded or not np.isfinite(numbers[values.notna()]).all() else numbers.astype(float)


def design_columns(values: pd.Series) -> pd.DataFrame:
    """One centred column for a quantity, or one of 0 and 1 for each category but the commonest. Nothing is missing."""
    if (numbers := as_numbers(values)) is not None:
        return (numbers - numbers.mean()).to_frame()
    categories = values.astype("str").str.casefold()
    columns = pd.get_dummies(categories, dtype=float).drop(columns=categories.mode()[0])
    return columns.add_prefix(f"{values.name}=")
