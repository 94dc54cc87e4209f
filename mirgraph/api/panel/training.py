"""From what the user asked to a validated panel: the rows, the scale and the items on offer."""

import logging
import re
from dataclasses import replace
from typing import Any

from mirgraph.algorithms.columns import match_column
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.fitting import build_panel
from mirgraph.algorithms.panel.items import find_column
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.ratios import Ratios, mirna_logs
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.table import UNNAMED
from mirgraph.api.panel.external import in_dialect, select_external
from mirgraph.api.panel.patients import Patients, linked, with_scale

log = logging.getLogger(__name__)
OF_ANYONE = re.compile(r"(?<![a-z])(age|sex|gender)(?![a-z])", re.I)
OF_THE_ILL = re.compile(r"(?<![a-z])(stage|grade)(?![a-z])", re.I)
"""A stage is known before a death, but only after a diagnosis."""


def _as_ratios(training: Patients, external: Cohort | None) -> tuple[Cohort, Ratios]:
    """Only miRNAs that both platforms measure are offered. No external value or outcome is used."""
    cohort = with_scale(training.cohort)
    logs = mirna_logs(cohort)
    if external is not None:
        shared = logs.columns.isin(list(external.mirnas.values()))
        training.left_out.count("miRNAs", (~shared).sum(), len(shared), f"as not measured in {external.name}")
        logs = logs.loc[:, shared]
    ratios = Ratios.of(logs, cohort.name if external is None else f"{cohort.name}, in common with {external.name},")
    log.info("The miRNAs are ratios within each sample, to the references %s.", ", ".join(ratios.references))
    return ratios.convert(cohort, logs.columns.difference(ratios.references)), ratios


def _by_mirna(settings: PanelSettings, cohort: Cohort) -> PanelSettings:
    """Ratios bear their `MiRNA` names, and users name miRNAs as their tables do."""

    def renamed(name: str) -> str:
        column = match_column(name, cohort.items.columns)
        return (cohort.mirnas.get(column) if column else linked({name: None})[name]) or name

    roles: dict[str, Any] = {
        role: tuple(map(renamed, getattr(settings, role))) for role in ("force", "exclude", "allow")
    }
    return replace(settings, **roles)


def _withheld(training: Patients, external: Cohort | None, is_timed: bool, settings: PanelSettings) -> dict[str, str]:
    """A study describes its samples in many ways, of which few are fit to predict with."""
    cohort, reasons = training.cohort, {}
    needs_items = settings.keep not in ("sparse", "mirna") and (is_timed or bool(settings.keep))
    for column in cohort.items.columns.difference(list(cohort.mirnas)):
        is_usual = OF_ANYONE.search(column) or (is_timed and OF_THE_ILL.search(column))
        if training.is_study and not is_usual:
            reasons[column] = UNNAMED
        elif external is not None and needs_items and not match_column(column, external.items.columns):
            reasons[column] = f"as not in {external.name}"
    return reasons


def train(
    training: Patients,
    others: Patients | None,
    outcome: str,
    event: str | None,
    settings: PanelSettings,
    *,
    case_below: float | None = None,
    case_above: float | None = None,
) -> Panel:
    """With an `event`, the `outcome` is its time. Where a study takes part, the miRNAs are ratios within a sample."""
    reading, external, ratios, withheld = settings, None, None, None
    if event:
        columns = [find_column(name, training.cohort, "for the follow-up") for name in (outcome, event)]
        training = training.for_prognosis(columns, settings.where)
    else:
        training, labels = training.for_classes(outcome, settings.case, settings.control, settings.where)
        reading = replace(reading, case=labels)
    if others is not None:
        external, own = select_external(others, outcome, event, settings)
        reading = replace(reading, external_case=own.external_case)
    cohort = training.cohort
    if training.is_study or (others is not None and others.is_study):
        external = external and with_scale(external)
        reading, withheld = _by_mirna(reading, cohort), _withheld(training, external, bool(event), settings)
        cohort, ratios = _as_ratios(training, external)
    elif external is not None:
        external = in_dialect(external, cohort.mirnas)
    for note in training.left_out.notes:
        log.info("%s", note)
    panel = build_panel(
        cohort,
        outcome,
        reading,
        event=event,
        case_below=case_below,
        case_above=case_above,
        external=external,
        ratios=ratios,
        left_out=training.left_out,
        withheld=withheld,
    )
    return replace(panel, settings=replace(settings, external=panel.settings.external))
