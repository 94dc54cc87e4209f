"""Choosing an evaluation's split from its options and the data, and saying what it holds out."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from mirgraph.algorithms.evaluation import splits
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.api.common.literature import year_of
from mirgraph.errors import InputError

OPTIONS = {
    "kfold": ("folds", "repeats"),
    "loocv": ("sample",),
    "time": ("cut",),
    "cold": ("folds", "repeats"),
    "validation": ("against",),
    "study": (),
}
"""Each split, with the options that belong to it."""
LOOCV_SAMPLE = 200
MOST_REPEATS = 100
DATED_SHARE = 0.5
"""A time split trains on dated pairs only, so it is the default only if this share of the pairs has a PMID."""


def asked_split(split: str | None, options: Mapping[str, Any]) -> str | None:
    """The split that is named, or else the first that the given options belong to. None leaves it to the data."""
    given = [name for name, value in options.items() if value not in (None, [])]
    if split is None and not given:
        return None
    split = next(name for name in OPTIONS if given[0] in OPTIONS[name]) if split is None else split.lower()
    if split not in OPTIONS:
        raise InputError(f"The split must be one of {', '.join(OPTIONS)}, not {split!r}.")
    for name in given:
        if name not in OPTIONS[split]:
            owners = " or ".join(each for each in OPTIONS if name in OPTIONS[each])
            raise InputError(f"--{name} belongs to `--split {owners}`, not to {split}.")
    if isinstance(sample := options["sample"], str) and sample != "all":
        raise InputError(f'The sample must be a number of pairs, or "all", not {sample!r}.')
    return split


def default_split(knowledge: Knowledge) -> str:
    """The time split, which tests the model that `score` fits, wherever it has pairs to test; else random folds."""
    if (knowledge.associations.groupby(splits.PAIR)["pmid"].max() > 0).mean() >= DATED_SHARE:
        with suppress(InputError):
            splits.by_time(knowledge)
            return "time"
    return "kfold"


def make_folds(
    knowledge: Knowledge, split: str, options: Mapping[str, Any], confirmed: pd.DataFrame, seed: int
) -> tuple[list[splits.Fold], str]:
    """The folds, and a sentence on what they hold out."""
    if split == "validation":
        names = ", ".join(options["against"]) or "the validation sources"
        return splits.against(knowledge, confirmed), f"Trained on everything known; tested on new pairs from {names}."
    if split == "time":
        folds = splits.by_time(knowledge, options["cut"])
        when = f" (about {year})" if (year := year_of(folds[0].cut or 0)) else ""
        return folds, f"Trained on papers up to PMID {folds[0].cut}{when}; tested on pairs first reported later."
    if split == "loocv":
        sample = {None: LOOCV_SAMPLE, "all": None}.get(options["sample"], options["sample"])
        folds = splits.loocv(knowledge, sample, seed)
        total = len(splits.known_pairs(knowledge))
        extent = f"all {total:,}" if len(folds) == total else f"a random sample of {len(folds):,} of the {total:,}"
        return folds, f"Local leave-one-out over {extent} known pairs."
    count, repeats = (default if options[k] is None else options[k] for k, default in (("folds", 5), ("repeats", 1)))
    if repeats > MOST_REPEATS:
        raise InputError(f"--repeats can be at most {MOST_REPEATS}, not {repeats}.")
    folds = (splits.kfold if split == "kfold" else splits.cold)(knowledge, count, repeats, seed)
    held = "random known pairs" if split == "kfold" else "whole diseases"
    return folds, f"Held out {held} in {len(folds)} fold{'s' * (len(folds) > 1)}" + (
        f" ({repeats} repeats of {count})." if len(folds) > count else "."
    )
