"""A cohort made ready for fitting, and the checks that it is fit for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mirgraph.algorithms.columns import listed
from mirgraph.algorithms.left_out import LeftOut
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel import ratios
from mirgraph.algorithms.panel.items import Coding, find_column, learn_coding, within
from mirgraph.algorithms.panel.later import later_columns
from mirgraph.algorithms.panel.leaks import find_leaks
from mirgraph.algorithms.panel.outcome import FEWEST_IN_CLASS, Outcome
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.truth import FollowUp
from mirgraph.algorithms.survival.risk_sets import martingale_residuals
from mirgraph.errors import InputError

FEWEST_PATIENTS = 20
MOST_ROWS = 100_000
LATER = "as an outcome of the follow-up (--allow keeps one that was known at the start)"
UNNAMED = "as not named with --clinical"


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """One row a visit, one column a feature."""

    x: np.ndarray
    severity: np.ndarray
    """With a follow-up, the log-rank score among these rows."""
    case: np.ndarray
    patients: np.ndarray
    """A number for each row's patient."""
    is_mirna: np.ndarray
    forced: np.ndarray
    continuous: bool
    follow_up: FollowUp | None = None

    def rows(self, rows: np.ndarray) -> Self:
        own = self.follow_up and self.follow_up.rows(rows)
        severity = martingale_residuals(own.time, own.event) if own else self.severity[rows]
        return replace(
            self, x=self.x[rows], severity=severity, case=self.case[rows], patients=self.patients[rows], follow_up=own
        )

    @property
    def target(self) -> np.ndarray:
        """The severity, from 0 to 1."""
        return np.asarray((self.severity - self.severity.min()) / (np.ptp(self.severity) or 1))

    @property
    def strata(self) -> np.ndarray:
        """What every fold gets its share of: cases, or the events and the censored on each side of the horizon."""
        own = self.follow_up
        return np.asarray(2 * (own.time <= own.horizon) + own.event) if own else self.case


def _named(cohort: Cohort, settings: PanelSettings, role: str) -> set[str]:
    return {find_column(name, cohort, f"for --{role}") for name in getattr(settings, role)}


def _withheld(cohort: Cohort, outcome: Outcome, settings: PanelSettings, more: Mapping[str, str]) -> dict[str, str]:
    """The columns that no model sees, each with the reason."""
    force, exclude, allow, clinical = (_named(cohort, settings, r) for r in ("force", "exclude", "allow", "clinical"))
    if clash := force & (exclude | outcome.columns):
        raise InputError(f"{listed(sorted(clash))} cannot be forced into the panel: it is excluded, or the outcome.")
    reasons = {column: why for column, why in more.items() if column not in force | allow | clinical}
    if clinical:
        reasons |= dict.fromkeys(set(cohort.items) - set(cohort.mirnas) - clinical - force - allow, UNNAMED)
    times, events = later_columns(cohort)
    reasons |= dict.fromkeys({*times, *events} - allow, LATER) | dict.fromkeys(exclude, "as excluded")
    return {column: why for column, why in reasons.items() if column not in outcome.columns}


def prepare(
    cohort: Cohort,
    outcome: Outcome,
    settings: PanelSettings,
    left_out: LeftOut | None = None,
    withheld: Mapping[str, str] | None = None,
) -> tuple[TrainingTable, Coding, pd.DataFrame, list[str]]:
    """The table, its coding, its visits (`Outcome.read`, with `patient`), and notes on what was left out.

    `withheld` gives reasons to leave columns out, unless the settings ask for them.
    """
    visits, left_out = outcome.read(cohort), left_out or LeftOut()
    visits.insert(0, "patient", cohort.patients.to_numpy()[visits.index].astype(str))
    visits = visits.sort_values("patient", kind="stable")
    _check_size(visits, cohort.name, outcome, settings.folds)

    rows, follow_up, are_ratios = visits.index.to_numpy(), FollowUp.of(visits), cohort.scale == ratios.SCALE
    unused, columns = _withheld(cohort, outcome, settings, withheld or {}), set(cohort.items) - outcome.columns
    coding, unusable = learn_coding(cohort, rows, columns - unused.keys(), ranked=bool(follow_up) or are_ratios)
    unused |= {item: f"as {why}" for item, why in unusable.items()}
    force, noted = _named(cohort, settings, "force"), len(left_out.notes)
    if useless := sorted(force & unused.keys()):
        raise InputError(f"{useless[0]!r} cannot be forced into the panel: it is left out {unused[useless[0]]}.")
    for reason in sorted(set(unused.values())):
        left_out.name("items", [item for item in unused if unused[item] == reason], len(columns), reason)
    lacking = f"for having no {outcome.column!r}" + f" or {outcome.event!r}, or as a later visit" * bool(follow_up)
    left_out.count("rows", len(cohort.items) - len(visits), len(cohort.items), lacking)
    notes = left_out.notes[noted:]
    if not coding.items:
        raise InputError(" ".join([f"{cohort.name} has no item to build a panel from.", *notes]))
    if len(cohort.censored):
        example = cohort.censored["text"].iloc[0]
        notes.append(
            f"{len(cohort.censored):,} cells such as {example!r} count as their limit, or else as the extreme value."
        )

    x = coding.encode(cohort, range(len(coding.items)))[rows]
    finite = np.isfinite(x)
    table = TrainingTable(
        x=within(x, x.min(axis=0, where=finite, initial=np.inf), x.max(axis=0, where=finite, initial=-np.inf)),
        severity=visits["severity"].to_numpy(),
        case=visits["case"].to_numpy(),
        patients=pd.factorize(visits["patient"])[0],
        is_mirna=np.array([item in cohort.mirnas for item in coding.items]),
        forced=np.array([item in force for item in coding.items]),
        continuous=outcome.continuous,
        follow_up=follow_up,
    )
    # A ratio of two miRNAs is a measurement, however well it tells a tumour from normal tissue.
    _refuse_leaks(table, coding, outcome, _named(cohort, settings, "allow") | set(cohort.mirnas if are_ratios else ()))
    return table, coding, visits, notes


def _refuse_leaks(table: TrainingTable, coding: Coding, outcome: Outcome, allowed: set[str]) -> None:
    own = table.follow_up
    halves = (own.time, own.event) if own else (table.severity, table.case)
    leaks = find_leaks(table.x, *halves, coding, table.is_mirna)
    if found := [f"{item!r} ({why})" for item, why in leaks.items() if item not in allowed]:
        raise InputError(
            f"{', '.join(found[:8])} all but equals the outcome {listed(sorted(outcome.columns))}. That is a leak: a "
            "panel with it would look perfect and predict nothing. Leave it out with `--exclude ITEM`, or, if it "
            "really is known before the outcome, keep it with `--allow ITEM` (for `mirgraph score`: "
            "`--param exclude=ITEM`)."
        )


def controls(visits: pd.DataFrame) -> pd.Series:
    """With a follow-up, only a patient who was followed to the horizon is known to be no case."""
    return ~visits["case"] & (visits["outcome"] >= visits["horizon"] if "horizon" in visits else True)


def own_rows(visits: pd.DataFrame, are_samples: bool) -> np.ndarray:
    """Flags the rows that describe their patient. In a study, the normal tissue beside her tumour does not."""
    return np.asarray(visits["case"] | ~(visits.groupby("patient")["case"].transform("any") & are_samples))


def _check_size(visits: pd.DataFrame, cohort: str, outcome: Outcome, folds: int) -> None:
    patients = visits["patient"].nunique()
    if len(visits) > MOST_ROWS:
        raise InputError(f"{cohort} has {len(visits):,} rows, and the limit is {MOST_ROWS:,}. Fit on a sample of it.")
    if patients < (needed := max(FEWEST_PATIENTS, folds)):
        raise InputError(
            f"Too few patients: {cohort} has {patients} with a value of {outcome.column!r}, and a panel needs {needed}."
        )
    for side, noun in ((visits["case"], "cases"), (controls(visits), "controls")):
        if (count := visits["patient"][side].nunique()) >= FEWEST_IN_CLASS:
            continue
        span = f"from {visits['outcome'].min():g} to {visits['outcome'].max():g}"
        if outcome.event:
            raise InputError(
                f"Too few {'events' if noun == 'cases' else 'patients at risk'}: {cohort} has {count} patients "
                f"{'with' if noun == 'cases' else 'followed without'} {outcome}, and a panel needs {FEWEST_IN_CLASS}. "
                f"It has {visits['event'].sum()} events in all, and its times run {span}. --horizon sets that time."
            )
        raise InputError(
            f"{'Too few ' + noun if count else 'One class only'}: where a case means {outcome}, {cohort} has {count} "
            f"{noun}, and a panel needs {FEWEST_IN_CLASS} of each class. Check the outcome."
            + f" It runs {span}."
            * outcome.continuous
        )
