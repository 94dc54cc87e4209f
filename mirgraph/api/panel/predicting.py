"""Scoring new patients with a fitted panel."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mirgraph.algorithms.columns import listed
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.summary import patient_risks
from mirgraph.api.common.arguments import several
from mirgraph.api.common.names import Names
from mirgraph.api.etl.loading import Paths, existing_files
from mirgraph.api.etl.measurements import cohort_input, parse_cohort
from mirgraph.api.panel.external import for_panel
from mirgraph.api.panel.patients import linked
from mirgraph.api.runs.records import record_run
from mirgraph.etl.expression.sections import open_table
from mirgraph.etl.reading.roles import ID, REFERENCE, VISIT
from mirgraph.etl.reading.session import Statement, reading
from mirgraph.graph.kinds import NodeKind
from mirgraph.graph.runs import Output, Provenance
from mirgraph.graph.schema import COHORT, PREDICTED_RISK, member_key
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
RISK_METHOD = "dann-predict"


def predict_panel(
    panel: Panel,
    files: Paths,
    *,
    use: str | None = None,
    id: str | None = None,
    visit: str | None = None,
    scale: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    column: Sequence[str] = (),
) -> pd.DataFrame:
    """Score the patients in a table, with no graph. `use` names a model other than the one kept.

    The other options are those of `etl load patients`. A row that cannot be scored has its reason under `no_call`.
    """
    paths = existing_files(files)
    with reading(encoding):
        grids = [open_table(path, sheet) for path in paths]
    stated = {Statement.parse(text).role for text in several(column)}

    def as_in_training(name: str | None, role: str) -> str | None:
        return name if name and role not in stated and any(grid.place(name) is not None for grid in grids) else None

    uses_references = panel.mirnas.keys() & set(panel.items(use)) and REFERENCE not in stated
    cohort, notes = parse_cohort(
        paths,
        id=id or as_in_training(panel.id_column, ID),
        visit=visit or as_in_training(panel.visit_column, VISIT),
        reference=",".join(panel.references) if uses_references else None,
        # The loader would doubt a few patients' scale. The panel can judge it, against its training values.
        scale=scale or (None if panel.ratios else panel.scale or "linear"),
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
        column=column,
    )
    for note in notes:
        log.info("%s", note)
    cohort = replace(cohort, name=paths[0].name, scale=cohort.scale if scale or panel.ratios else panel.scale)
    return _scored(panel, replace(cohort, mirnas=linked(cohort.mirnas)), use)


@reads
def _read(graph: Graph, cohort: str, disease: str) -> tuple[Cohort, Provenance]:
    names = Names(graph)
    if disease:
        names.disease(disease)  # A saved panel may be of another graph's disease.
    return cohort_input(names, cohort)


def predict_cohort(
    graph: Graph, panel: Panel, cohort: str, *, use: str | None = None, dry_run: bool = False
) -> pd.DataFrame:
    """Score a loaded cohort and, if the panel has a disease, write PREDICTED_RISK unless `dry_run`."""
    patients, provenance = _read(graph, cohort, "" if dry_run else panel.disease_id)
    table = _scored(panel, patients, use)
    new = table[~table["in_training"] & table["score"].notna()]
    if panel.disease_id and not table["in_training"].all() and not dry_run:
        edges = risk_edges(replace(panel, kept=use or panel.kept), COHORT, patients.name, new["patient"], new["score"])
        parameters = {"training_cohort": panel.cohort, "model": use or panel.kept, "items": panel.items(use)}
        outputs = [Output(PREDICTED_RISK, edges, ends=[panel.disease_id])]
        run = record_run(graph, RISK_METHOD, outputs, provenance, parameters=parameters, context=patients.name)
        log.info("Wrote run %s: PREDICTED_RISK for %s patients.", run.id, f"{len(edges):,}")
    return table


def patient_keys(owner: NodeKind, name: str, patients: pd.Series) -> list[str]:
    return [member_key(owner, name, patient) for patient in patients]


def risk_edges(
    panel: Panel, owner: NodeKind, name: str, patients: pd.Series, scores: pd.Series, *, out_of_fold: bool = False
) -> pd.DataFrame:
    risks = patient_risks(patients, scores)
    edges = risks.assign(start=patient_keys(owner, name, risks["patient"]), end=panel.disease_id)
    return edges.drop(columns="patient").assign(model=panel.kept, outcome=str(panel.outcome), out_of_fold=out_of_fold)


def _scored(panel: Panel, cohort: Cohort, use: str | None) -> pd.DataFrame:
    table = panel.predict(for_panel(cohort, panel), use)
    is_formula = panel.model(use).learner.is_formula
    beyond, middle = ("", "mean") if is_formula else (", which counts as its end", "median")
    called, reasons = table["score"].notna(), table["no_call"]
    for rows, doubt in (
        *((reasons == reason, f"get no call, since {reason}") for reason in reasons[~called].unique()),
        (called & (table["outside_range"] != ""), f"have a value outside the training range{beyond}"),
        (called & (table["missing"] != ""), f"lack a value, for which the training {middle} stands in"),
        (table["in_training"], "are of training patients, whose scores are too sure and are never stored"),
    ):
        if rows.any():
            names = listed(table["patient"][rows].unique(), 3)
            log.warning("%s of %s rows %s: %s.", f"{rows.sum():,}", f"{len(table):,}", doubt, names)
    if panel.ratios:
        log.info("The risks hold on the platform of %s. On another, trust only their order.", panel.cohort)
    return table
