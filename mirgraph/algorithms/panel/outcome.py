"""Who is a case, and the number that the models learn."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from mirgraph.algorithms.columns import as_labels, known_labels, listed, required_numbers
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.items import find_column, read_item
from mirgraph.algorithms.panel.later import refuse_half_outcome
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.truth import FollowUp
from mirgraph.algorithms.survival.follow_up import read_follow_up, shown_unit, time_text
from mirgraph.algorithms.survival.headings import event_name
from mirgraph.algorithms.survival.risk_sets import martingale_residuals
from mirgraph.errors import InputError

# With two classes, one of these words settles which is which. For any other pair the user must say.
CONTROL_WORDS = {"control", "controls", "ctrl", "healthy", "normal", "norm", "benign"}
FEWEST_IN_CLASS = 6
MONTHS_IN_YEAR = 12
CASE_WORDS = {"case", "cases"}
# These settle it only together: beside "no", any other word may as well mean that nobody knows.
OPPOSITES = {"0": "1", "no": "yes", "n": "y", "false": "true", "negative": "positive", "neg": "pos", "good": "poor"}


@dataclass(frozen=True, eq=False)
class Outcome:
    column: str
    cases: list[str]
    """The labels that make a case; empty if the outcome is continuous."""
    controls: list[str]
    threshold: float | None
    below: bool
    """Whether cases lie at or below the threshold, rather than at or above it."""
    bounds: list[float]
    """The thresholds between groups, rising."""
    event: str = ""
    """The column of events, if `column` is a follow-up time. `cases` then mark an event, unless that is evident."""
    horizon: float = 0
    """With an event, a case is a patient who had it by this time."""

    @property
    def continuous(self) -> bool:
        return self.threshold is not None

    @property
    def columns(self) -> set[str]:
        return {self.column, self.event} - {""}

    def __str__(self) -> str:
        if self.event:
            return f"{event_name(self.event)} within {time_text(self.horizon, self.column)}"
        if self.continuous:
            return f"{self.column} {'≤' if self.below else '≥'} {self.threshold:g}"
        return f"{self.column} is {' or '.join(self.cases)}"

    def read(self, cohort: Cohort) -> pd.DataFrame:
        """For the rows with an outcome, by position: `outcome`, `severity` (higher is worse), `case`, `group`.

        A follow-up has `event` and `horizon` too, and only each patient's first row.
        """
        values = read_item(cohort, find_column(self.column, cohort, "for the outcome")).reset_index(drop=True)
        if self.event:
            return self._read_follow_up(cohort, values)
        if self.threshold is None:
            labels = known_labels(as_labels(values).dropna(), {*self.cases, *self.controls})
            if unknown := sorted(set(labels) - {*self.cases, *self.controls}):
                raise InputError(
                    f"{self.column!r} has {listed(unknown)} in {cohort.name}, but {listed(self.cases + self.controls)} "
                    "in the training cohort. Use the same labels, or give --external-case and --external-control."
                )
            case = labels.isin(self.cases)
            return pd.DataFrame({"outcome": case * 1.0, "severity": case * 1.0, "case": case, "group": labels})
        numbers = pd.Series(required_numbers(values, cohort.name)).loc[np.isfinite]
        sign = -1 if self.below else 1
        group = np.array(self._band_names())[np.digitize(numbers, self.bounds, right=self.below)]
        case = sign * numbers >= sign * self.threshold
        return pd.DataFrame({"outcome": numbers, "severity": sign * numbers, "case": case, "group": group})

    def _read_follow_up(self, cohort: Cohort, times: pd.Series) -> pd.DataFrame:
        events = read_item(cohort, find_column(self.event, cohort, "for the event")).reset_index(drop=True)
        rows = read_follow_up(times, events, cohort.name, self.cases).sort_index()
        rows = rows[~cohort.patients.iloc[rows.index].duplicated().to_numpy()]
        time, event = rows["time"].to_numpy(), rows["event"].to_numpy()
        return rows.rename(columns={"time": "outcome"}).assign(
            severity=martingale_residuals(time, event),
            case=FollowUp(time, event, self.horizon).case,
            group=np.where(event, "event", "censored"),
            horizon=self.horizon,
        )

    def _band_names(self) -> list[str]:
        under, over = ("≤", ">") if self.below else ("<", "≥")
        between = [f"{low:g} to {high:g}" for low, high in pairwise(self.bounds)]
        return [f"{under} {self.bounds[0]:g}", *between, f"{over} {self.bounds[-1]:g}"]


def define_follow_up(cohort: Cohort, time: str, event: str, settings: PanelSettings) -> Outcome:
    """The default horizon is the median time of the events, in whole years or other units if that leaves enough."""
    column, events = find_column(time, cohort, "for the time"), find_column(event, cohort, "for the event")
    outcome = Outcome(column, list(settings.case), [], None, False, [], events, settings.horizon)
    if settings.horizon:
        return outcome
    rows, (divisor, unit) = outcome.read(cohort), shown_unit(column)
    times = rows["outcome"][rows["event"]]
    for step in (MONTHS_IN_YEAR, 1) if unit == "month" else (divisor,):
        whole = round(times.median() / step) * step
        if min((times <= whole).sum(), (rows["outcome"] > whole).sum()) >= max(FEWEST_IN_CLASS, len(times) / 4):
            return replace(outcome, horizon=float(whole))
    # Unrounded, it would be one patient's time, which a shared panel must not hold.
    return replace(outcome, horizon=float(f"{times.median():.2g}"))


def define_outcome(
    cohort: Cohort, name: str, below: float | None, above: float | None, settings: PanelSettings
) -> Outcome:
    column = find_column(name, cohort, "for the outcome")
    refuse_half_outcome(cohort, column, settings)
    if (below is not None) + (above is not None) + bool(settings.case) > 1:
        raise InputError("Give only one of --case, --case-below and --case-above.")
    if (threshold := above if below is None else below) is not None:
        try:
            bounds = sorted({float(threshold), *map(float, settings.groups)})
        except ValueError:
            raise InputError(f"dann: groups must be numbers, not {listed(settings.groups)}.") from None
        if not np.isfinite(bounds).all():
            raise InputError(f"Thresholds must be finite numbers, not {listed(bounds)}.")
        return Outcome(column, [], [], float(threshold), below is not None, bounds)

    values = read_item(cohort, column)
    labels, stated = as_labels(values).dropna(), set(as_labels(pd.Series(settings.case, dtype="str")).dropna())
    found = set(known_labels(labels, stated))
    if len(found) < 2:
        held = f"one class only, {listed(found)}" if found else "no value"
        held += f", since {listed(unknown)} is no outcome" if (unknown := sorted(set(labels) - found)) else ""
        raise InputError(f"The outcome {column!r} has {held}. A panel needs both cases and controls.")
    cases = stated or _evident_cases(found)
    if not cases and len(found) > 2 and pd.api.types.is_numeric_dtype(values):
        raise InputError(
            f"The outcome {column!r} is continuous, from {values.min():g} to {values.max():g}. "
            "Say who is a case, with --case-below or --case-above."
        )
    if not cases or cases - found:
        raise InputError(
            f"The outcome {column!r} has the values {listed(sorted(found))}. Say which of them make a case, "
            "with `--case VALUE` (for `mirgraph score`, `--param case=VALUE`)."
        )
    return Outcome(column, sorted(cases), sorted(found - cases), None, False, [])


def _evident_cases(labels: set[str]) -> set[str]:
    for control, case in OPPOSITES.items():
        if labels == {control, case}:
            return {case}
    if len(labels) == 2:
        for cases in (labels & CASE_WORDS, labels - CONTROL_WORDS):
            if len(cases) == 1:
                return cases
    return set()
