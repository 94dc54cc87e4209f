"""A time and an event for each patient, from columns as people write them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mirgraph.algorithms.columns import as_labels, known_labels, listed, required_numbers
from mirgraph.algorithms.survival.headings import DAYS_IN, marks_the_spared, time_unit
from mirgraph.errors import InputError

CODED = re.compile(r"([01])\s*[:=].*")
"""cBioPortal's `1:DECEASED`, whose number decides."""
YES, NO = {"1", "yes", "y", "true"}, {"0", "no", "n", "false"}
HAPPENED = re.compile(r"(dead|death|deceased|died|expired|event|(relaps|recurr|progress)(e|ed|ence|ion))\b(?!.free).*")
SPARED = re.compile(r"(alive|living|censored|censor|survived|ned)\b.*|(no|not|non)[ _-].+|.+[ _-]?free")
LOST = re.compile(r"lost\b.*|ltfu")
"""A patient who was lost to follow-up is censored at her time."""


def _meaning(label: str, is_doubtful: bool) -> bool | None:
    if coded := CODED.fullmatch(label):
        return coded[1] == "1"
    if label in YES | NO:
        return None if is_doubtful else label in YES
    happened, spared = bool(HAPPENED.fullmatch(label)), bool(SPARED.fullmatch(label) or LOST.fullmatch(label))
    return happened if happened != spared else None


def read_events(values: pd.Series, stated: Sequence[str] = ()) -> pd.Series:
    """True or false, for the rows that say. `stated` are the values that mark an event, if they are not evident."""
    column, wanted = str(values.name), set(as_labels(pd.Series(stated, dtype="str")).dropna())
    labels = as_labels(values).dropna()
    labels = known_labels(labels, wanted | set(filter(LOST.fullmatch, labels.unique())))
    found = sorted(labels.unique())
    if wanted:
        if absent := sorted(wanted - set(found)):
            raise InputError(f"The event {column!r} has no value {listed(absent)}. It has {listed(found)}.")
        return labels.isin(wanted)
    meanings = {label: _meaning(label, marks_the_spared(column)) for label in found}
    if None in meanings.values():
        raise InputError(
            f"Cannot tell which values of {column!r} mark an event: it has {listed(found)}. "
            f"Name them with `--event-value VALUE`; every other value then means censored."
        )
    return labels.map(meanings).astype(bool)


def read_follow_up(times: pd.Series, events: pd.Series, owner: str, stated: Sequence[str] = ()) -> pd.DataFrame:
    """`time` and `event`, for the rows that have both."""
    if times.name == events.name:
        raise InputError(f"{times.name!r} cannot be both the time and the event. Name two columns.")
    time = pd.Series(required_numbers(times, owner), times.index).loc[np.isfinite]
    if (negative := time[time < 0]).size:
        raise InputError(
            f"The time {times.name!r} of {owner} is negative in {len(negative):,} of {len(time):,} rows, down to "
            f"{negative.min():g}. A time counts from the start of follow-up: correct those cells, or leave them empty."
        )
    if len(time) > 2 and set(time) <= {0, 1}:
        raise InputError(f"The time {times.name!r} holds only 0 and 1, as an event does. Are the two swapped?")
    rows = pd.concat({"time": time, "event": read_events(events, stated)}, axis=1, join="inner")
    if rows.empty:
        raise InputError(f"No row of {owner} has both a time {times.name!r} and an event {events.name!r}.")
    if not rows["event"].any():
        raise InputError(f"There is no event in {events.name!r}: all {len(rows):,} rows of {owner} are censored.")
    return rows


def shown_unit(heading: str) -> tuple[float, str]:
    """What to divide times by before showing them, and the unit then. Nobody thinks of survival in days."""
    unit = time_unit(heading)
    return (DAYS_IN["year"], "year") if unit == "day" else (1, unit)


def time_text(time: float, heading: str) -> str:
    """Such as "3 years"."""
    divisor, unit = shown_unit(heading)
    if time < divisor / 2:
        divisor, unit = 1, time_unit(heading)
    number = f"{round(time / divisor, 1 if time >= divisor else 3):g}"
    return f"{number} {unit}{'s' * (number != '1')}" if unit else f"{number} units of {heading}"
