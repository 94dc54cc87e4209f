"""The outcome of an external cohort, which may have other names for it."""

from dataclasses import replace

import pandas as pd

from mirgraph.algorithms.columns import listed, match_column
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.outcome import Outcome, define_outcome
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.table import controls
from mirgraph.algorithms.survival.headings import DAYS_IN, time_unit
from mirgraph.errors import InputError


def external_column(cohort: Cohort, trained: str, stated: str, option: str) -> str:
    clinical = [column for column in cohort.items if column not in cohort.mirnas]
    if (column := match_column(stated or trained, clinical)) is None:
        raise InputError(
            f"{cohort.name} has no column {stated or trained!r}. Name its own with {option}. "
            f"It has: {listed(clinical, 20)}."
        )
    return column


def _own_outcome(outcome: Outcome, cohort: Cohort, settings: PanelSettings) -> Outcome:
    if outcome.event:
        time = external_column(cohort, outcome.column, settings.external_time, "--external-time")
        event = external_column(cohort, outcome.event, settings.external_event, "--external-event")
        here, there = time_unit(outcome.column), time_unit(time)
        horizon = outcome.horizon * (DAYS_IN[here] / DAYS_IN[there] if here and there else 1)
        cases = list(settings.external_case) or outcome.cases * (not settings.external_event)
        return replace(outcome, column=time, event=event, horizon=horizon, cases=cases)
    column = external_column(cohort, outcome.column, settings.external_outcome, "--external-outcome")
    if not settings.external_case and (outcome.continuous or not settings.external_outcome):
        return replace(outcome, column=column)
    try:
        return define_outcome(cohort, column, None, None, replace(settings, case=settings.external_case))
    except InputError as error:
        advice = str(error).replace("--case VALUE", "--external-case VALUE").replace("case=", "external_case=")
        raise InputError(f"In {cohort.name}: {advice}") from None


def has_both_sides(rows: pd.DataFrame) -> bool:
    return bool(rows["case"].any() and controls(rows).any())


def external_outcomes(outcome: Outcome, training: str, cohort: Cohort, settings: PanelSettings) -> pd.DataFrame:
    """`Outcome.read`, after checking that the cohort can validate a panel."""
    if cohort.name == training:
        raise InputError(f"{training} is the training cohort. The external cohort must be another one.")
    own = _own_outcome(outcome, cohort, settings)
    if has_both_sides(rows := own.read(cohort)):
        return rows
    units = f" Is {own.column!r} in another unit? Then put the unit in both names, as in os_months." * bool(own.event)
    raise InputError(f"One class only: where a case means {own}, {cohort.name} lacks cases or controls.{units}")
