"""An external cohort or study, made ready to validate a panel."""

import logging
import re
from collections.abc import Mapping
from dataclasses import asdict, replace

from mirgraph.algorithms.columns import match_column
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.method import configure
from mirgraph.algorithms.panel.external import external_column
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.api.common.names import Names
from mirgraph.api.panel.patients import Patients, read_patients, with_scale
from mirgraph.errors import InputError
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
ARM = re.compile(r"[35]p|\*", re.I)
EXTERNAL = "external_"
"""Begins the settings that describe an external cohort."""


def read_external(names: Names, name: str, *, prefer_study: bool = False) -> Patients:
    problems = []
    for kind in ("study", "cohort") if prefer_study else ("cohort", "study"):
        try:
            return read_patients(names, **{kind: name})
        except InputError as error:
            problems.append(str(error))
    raise InputError(" ".join(problems))


def select_external(
    patients: Patients, outcome: str, event: str | None, settings: PanelSettings
) -> tuple[Cohort, PanelSettings]:
    """Its usable rows, and the settings by which to read its outcome. `outcome` and `event` are the training names."""
    cohort, where = patients.cohort, settings.external_where
    if event:
        time = external_column(cohort, outcome, settings.external_time, "--external-time")
        columns = time, external_column(cohort, event, settings.external_event, "--external-event")
        return patients.for_prognosis(columns, where).cohort, settings
    column = external_column(cohort, outcome, settings.external_outcome, "--external-outcome")
    is_own = settings.external_outcome or settings.external_case or settings.external_control
    case, control = (settings.external_case, settings.external_control) if is_own else (settings.case, settings.control)
    patients, labels = patients.for_classes(column, case, control, where)
    return patients.cohort, replace(settings, external_case=labels if is_own else ())


def in_dialect(cohort: Cohort, mirnas: Mapping[str, str | None]) -> Cohort:
    """The cohort with its miRNAs named as `mirnas` are, where just one can be meant: `miR-21`, `hsa-miR-21-5p`."""

    def can_be(column: str, item: str) -> bool:
        arms = {"".join(ARM.findall(each)).lower() for each in (column, item)}
        return cohort.mirnas[column] == mirnas[item] and (len(arms) == 1 or (arms - {"3p", "5p"}) == {""})

    wanted = [item for item, mirna in mirnas.items() if mirna and not match_column(item, cohort.mirnas)]
    spare = [column for column in cohort.mirnas if wanted and not match_column(column, mirnas)]
    pairs = [(column, item) for item in wanted for column in spare if can_be(column, item)]
    used = [name for pair in pairs for name in pair]
    renamed = {column: item for column, item in pairs if used.count(column) == used.count(item) == 1}
    return replace(
        cohort,
        items=cohort.items.rename(columns=renamed),
        mirnas={renamed.get(column, column): mirna for column, mirna in cohort.mirnas.items()},
        calibration={renamed.get(column, column): level for column, level in cohort.calibration.items()},
        censored=cohort.censored.replace({"column": renamed}),
    )


def for_panel(cohort: Cohort, panel: Panel) -> Cohort:
    return with_scale(cohort) if panel.ratios else in_dialect(cohort, panel.mirnas)


@reads
def validate_panel(graph: Graph, panel: Panel, cohort: str, parameters: Mapping[str, object] | None = None) -> Panel:
    """The panel with its results on an external cohort or study, for its report.

    `parameters` are those of `PanelSettings` that begin with "external_", for an outcome that has other names there.
    """
    patients = read_external(Names(graph), cohort, prefer_study=bool(panel.ratios))
    kept = {key: value for key, value in asdict(panel.settings).items() if not key.startswith(EXTERNAL)}
    is_same = patients.cohort.name == panel.settings.external and not parameters
    settings = panel.settings if is_same else configure(PanelSettings, kept | dict(parameters or {}))
    external, reading = select_external(patients, panel.outcome.column, panel.outcome.event, settings)
    checked = replace(panel, settings=reading).validated_on(for_panel(external, panel))
    for note in checked.external_notes:
        log.warning("%s", note)
    return replace(checked, settings=replace(settings, external=external.name))
