"""What HMDD's categories say: the kind of evidence, and the direction of a change in level."""

import re

import pandas as pd

CIRCULATING, TISSUE, OTHER = "circulating", "tissue", "other"
KINDS = {
    CIRCULATING: r"circulat",
    TISSUE: r"tissue",
    "exosome": r"exosom",
    "perturbation": r"knock.?(down|out)|overexpression",
    "epigenetic": r"epigenet",
    "genetic": r"genetic|gwas",
    "therapeutic": r"therap",
    "target": r"target",
}
"""The first pattern that a category matches gives its kind. Any other is of the kind OTHER."""
UP, DOWN, BOTH = "up", "down", "both"
CLEAR_MAJORITY = 2 / 3
_DIRECTION = re.compile(r"(?:^|[^a-z])(up|down)(?:$|[^a-z]|reg)")


def _kind(category: str) -> str:
    return next((kind for kind, pattern in KINDS.items() if re.search(pattern, category.lower())), OTHER)


def _direction(category: str) -> str | None:
    """A knock-down is an experiment, not a level that was found."""
    match = _DIRECTION.search(category.lower())
    return match[1] if match and _kind(category) != "perturbation" else None


def kinds(categories: pd.Series) -> pd.Series:
    return categories.map({each: _kind(each) for each in categories.unique()}).astype("str")


def directions(categories: pd.Series) -> pd.Series:
    """UP or DOWN; missing where a category states neither."""
    return categories.map({each: _direction(each) for each in categories.unique()}).astype("str")


def consensus(evidence: pd.DataFrame, by: list[str], *, circulating: bool) -> pd.Series:
    """For each group of rows with a category and a pmid: UP or DOWN if most of its papers agree, and else BOTH.

    Reports on tissue say nothing of the circulation, nor the reverse.
    """
    own = kinds(evidence["category"]) != (TISSUE if circulating else CIRCULATING)
    rows = evidence.assign(direction=directions(evidence["category"]))[own].dropna(subset="direction")
    rows = rows.drop_duplicates([*by, "pmid", "direction"])
    up = rows.assign(up=rows["direction"] == UP).groupby(by)["up"].mean()
    return pd.Series(BOTH, up.index, "str").mask(up >= CLEAR_MAJORITY, UP).mask(1 - up >= CLEAR_MAJORITY, DOWN)
