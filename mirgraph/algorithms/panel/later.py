"""Keeping what happened later out of a panel. A follow-up time and its event are two halves of one outcome."""

import shlex

from mirgraph.algorithms.columns import match_column
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.survival.headings import follow_up_columns, partner
from mirgraph.errors import InputError


def later_columns(cohort: Cohort) -> tuple[list[str], list[str]]:
    """The cohort's follow-up times, and its events."""
    return follow_up_columns(cohort.items.drop(columns=list(cohort.mirnas), errors="ignore"))


def _right_commands(time: str | None, event: str | None) -> str:
    options = f"--time {shlex.quote(time or 'TIME')} --event {shlex.quote(event or 'EVENT')}"
    return (
        f"Use `mirgraph panel fit {options}` for a prognostic panel, or `mirgraph survival {options}` for each miRNA."
    )


def refuse_half_outcome(cohort: Cohort, column: str, settings: PanelSettings) -> None:
    """Refuse a follow-up time as a class or a number, and an event as a class while its time is at hand."""
    times, events = later_columns(cohort)
    if column in times:
        raise InputError(
            f"{column!r} is a follow-up time, which is no class or number to predict: a patient who left the study "
            f"early would count as one who had the event early. {_right_commands(column, partner(column, events))}"
        )
    time = partner(column, times) if column in events else None
    if time and not any(match_column(name, [time]) for name in settings.exclude):
        raise InputError(
            f"{column!r} is an event with the follow-up time {time!r}. As a class, it would count a patient who left "
            f"the study early as spared. {_right_commands(time, column)} If everyone was followed for equally long, "
            f"add `--exclude {shlex.quote(time)}`."
        )
