"""Covariates and strata for Cox models, and the checks that the patients can bear them."""

import logging

import numpy as np
import pandas as pd

from mirgraph.algorithms.columns import listed
from mirgraph.algorithms.stats.covariates import design_columns
from mirgraph.algorithms.survival.headings import follow_up_columns
from mirgraph.algorithms.survival.scan import EVENTS_PER_TERM, is_redundant
from mirgraph.errors import InputError

log = logging.getLogger(__name__)


def _refuse_outcomes(rows: pd.DataFrame, items: pd.DataFrame, outcome: set[str]) -> None:
    times, events = follow_up_columns(items)
    for name, values in items.items():
        is_copy = name in events and rows["event"].groupby(values).nunique().max() == 1
        if name in outcome or name in times or is_copy:
            raise InputError(
                f"{name!r} is an outcome of the follow-up, and one half of an outcome must not predict the other. "
                "Give --adjust and --strata only what was known when the sample was taken."
            )
        if name in events:
            log.warning("%r may have happened during the follow-up. If so, it biases every hazard ratio.", name)


def design(
    rows: pd.DataFrame, adjusted: pd.DataFrame, strata: pd.DataFrame, outcome: set[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Patients x terms, and each patient's stratum. `rows` has `event`, and `outcome` names the time and the event."""
    events = int(rows["event"].sum())
    if events < EVENTS_PER_TERM:
        raise InputError(f"Too few events: {events} among {len(rows):,} patients. A Cox model needs {EVENTS_PER_TERM}.")
    for items in (adjusted, strata):
        _refuse_outcomes(rows, items, outcome)
    blocks = {name: design_columns(values).to_numpy() for name, values in adjusted.items()}
    terms = 1 + sum(block.shape[1] for block in blocks.values())
    if events < EVENTS_PER_TERM * terms:
        each = ", ".join(f"{block.shape[1]} for {name!r}" for name, block in blocks.items())
        raise InputError(
            f"Too few events for the covariates: {events}, and {terms} terms need {EVENTS_PER_TERM * terms} (1 for the "
            f"miRNA, {each}). Adjust for less, or give a category to --strata, where it costs no term."
        )
    labels = [values.astype("str").str.casefold() for _, values in strata.items()]
    stratum = rows.groupby(labels).ngroup().to_numpy() if labels else np.zeros(len(rows), dtype=int)
    if stratum.max() >= len(rows) / 2:
        raise InputError(
            f"{listed(strata)} makes {stratum.max() + 1:,} strata of {len(rows):,} patients, who are compared only "
            "within one. Give a quantity to --adjust."
        )
    covariates = np.empty((len(rows), 0))
    for name, block in blocks.items():
        if is_redundant(block, covariates, stratum).all():
            raise InputError(
                f"Cannot adjust for {name!r}: among these patients it is constant, or fixed by the strata and the "
                "other covariates. Leave it out."
            )
        covariates = np.hstack([covariates, block])
    return covariates, stratum
