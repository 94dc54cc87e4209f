"""Which columns of a table hold a follow-up time or an event. Neither is known when a patient's sample is taken."""

import re
from collections.abc import Iterable

import pandas as pd

ENDPOINTS = re.compile(
    r"os|pfs|dfs|rfs|dss|css|efs|mfs|dmfs|drfs|pfi|dfi|ttp|ttr|tte|bcr|surv|survival|survived|follow|followup|fu|fup"
    r"|dead|death|died|deceased|mortality|alive|vital|event|censor|censored|censoring|cens|cnsr|contact"
    r"|relapse|relapsed|recur|recurrence|recurred|progression|progressed|progress"
)
"""Words that name an outcome in time."""
DAYS_IN = {"day": 1.0, "week": 7.0, "month": 365.25 / 12, "year": 365.25}
UNITS = {"days": "day", "weeks": "week", "wks": "week", "months": "month", "mo": "month", "mos": "month"}
UNITS |= {"mths": "month", "years": "year", "yr": "year", "yrs": "year"} | {unit: unit for unit in DAYS_IN}
TIMES = {*UNITS, "time", "duration", "length"}
FILLERS = {"to", "of", "in", "is", "at", "up", "last", "overall", "free", "disease", "specific", "status", "stat"}
FILLERS |= {"ind", "indicator", "flag", "cause", "distant", "local", "tumor", "tumour", "cancer", "interval", "patient"}
FILLERS |= {"age", "date", "site", "d", "m"}
"""Beside these words, an endpoint is still one."""
EARLIER = {"prior", "previous", "history", "family", "since", "baseline"}
"""With one of these words, it happened before the sample was taken."""
LATER = re.compile(r"new_tumou?r_event|^tumou?r_status$|treatment_outcome|disease_free")
"""Headings of TCGA and cBioPortal for what happened afterwards."""
DEATH = re.compile(r"(\d\s*:\s*)?(dead|deceased|died|alive|living)\b.*", re.I)
MOST_STATES = 4
"""An event column has no more values than this, and a time has more."""
TCGA_TIMES = {"OS.time", "DSS.time", "DFI.time", "PFI.time"}
"""These are in days."""
EVENTS = {
    "death from the disease": r".*\b(dss|css|specific|(cancer|disease) death)\b.*",
    "death": r"(os|overall survival|survival|vital|dead|death|died|deceased|mortality)( (status|event))?",
    "progression": r"(pfi|ttp|progression|progressed)( (status|event))?",
    "relapse": r"(dfi|relapsed?|recurrence|recurred)( (status|event))?",
}
"""What a heading's event is, where that is beyond doubt."""


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(time|status|stat|months|days|years)\b", r" \1", spaced))


def _names_an_endpoint(heading: str) -> bool:
    """`OS_months` does. `IOP_OS`, the pressure in the left eye, does not."""
    words = _words(heading)
    others = {word for word in words if not ENDPOINTS.fullmatch(word)}
    if EARLIER & others:
        return False
    is_clear = others <= FILLERS or bool(others & (TIMES | {"status"}))
    return (is_clear and not others.issuperset(words)) or bool(LATER.search("_".join(words)))


def _is_spread(values: pd.Series) -> bool:
    return bool(pd.to_numeric(values, errors="coerce").nunique() > MOST_STATES)


def follow_up_columns(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The columns that hold times, and those that hold events or other news of the follow-up.

    A bare `months` is a time only beside an event, and a bare `status` is an event only beside a time.
    """
    named = [column for column in table if _names_an_endpoint(column)]
    times = [column for column in named if _is_spread(table[column])]
    events = [column for column in named if column not in times]
    for column, values in table.select_dtypes(exclude="number").items():
        labels = values.dropna().astype("str").drop_duplicates()
        if column not in named and 0 < len(labels) <= MOST_STATES and labels.str.fullmatch(DEATH).mean() >= 0.5:
            events.append(str(column))
    bare = [each for each in table if _words(each) and set(_words(each)) <= TIMES | {"in"} and _is_spread(table[each])]
    status = [each for each in table if _words(each) == ["status"] and table[each].nunique() <= MOST_STATES]
    status = [each for each in status if each not in events and pd.to_numeric(table[each], errors="coerce").count()]
    if not times and (events or status):
        times = bare
    return times, events or status * bool(times)


def partner(heading: str, candidates: Iterable[str]) -> str | None:
    """The other half of an outcome: of the `candidates`, the first that shares most words with it."""
    return max(candidates, key=lambda other: len({*_words(heading)} & {*_words(other)}), default=None)


def time_unit(heading: str) -> str:
    """A key of `DAYS_IN`; empty if the heading does not say."""
    return "day" if heading in TCGA_TIMES else next((UNITS[word] for word in _words(heading) if word in UNITS), "")


def marks_the_spared(heading: str) -> bool:
    """Whether a 1 under this heading may well mean that there was no event."""
    return bool(
        re.search(r"\b(cens\w*|cnsr|alive|living|survived|survivor)\b|free$|^survival$", " ".join(_words(heading)))
    )


def event_name(heading: str) -> str:
    """Such as "death" for `OS`, or else "an event (heading)"."""
    words = " ".join(_words(heading))
    return next((name for name, pattern in EVENTS.items() if re.fullmatch(pattern, words)), f"an event ({heading})")
