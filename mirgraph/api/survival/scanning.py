"""A Cox model for each miRNA of a study or cohort, and writing the hazard ratios to the graph."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.levels import log2_levels
from mirgraph.algorithms.left_out import LeftOut
from mirgraph.algorithms.measurements import Study
from mirgraph.algorithms.survival.design import design
from mirgraph.algorithms.survival.follow_up import read_follow_up
from mirgraph.algorithms.survival.prognosis import Prognosis, features_named
from mirgraph.algorithms.survival.scan import cox_scan
from mirgraph.api.common.arguments import several
from mirgraph.api.common.names import Names
from mirgraph.api.etl.measurements import samples_input
from mirgraph.api.runs.records import record_run
from mirgraph.api.survival.patients import NOT_PRIMARY, is_first, is_primary, known
from mirgraph.errors import InputError
from mirgraph.etl import selection
from mirgraph.graph.runs import Output, Provenance
from mirgraph.graph.schema import PROGNOSTIC_IN
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
METHOD = "cox"
Several = str | Sequence[str]


@reads
def _read(
    graph: Graph, study: str | None, cohort: str | None, disease: str | None
) -> tuple[Study, Provenance, tuple[str, str]]:
    names = Names(graph)
    about = ("", "") if disease is None else names.disease(disease)
    measured, dataset = samples_input(names, study, cohort)
    return measured, Provenance.of(names.catalog, [dataset.id]), about


def _column(samples: pd.DataFrame, name: str) -> pd.Series:
    return known(selection.characteristic(samples, name))


def _patients(
    study: Study, time: str, event: str, event_values: list[str], needed: list[str], where: list[str], left: LeftOut
) -> pd.DataFrame:
    """`time` and `event` of the one sample that stands for each patient."""
    assert study.mirnas is not None
    samples = study.samples.loc[study.mirnas.values.index]

    def keep(flagged: pd.Series | np.ndarray, reason: str) -> pd.DataFrame:
        left.count("samples", (~flagged).sum(), len(flagged), reason)
        return samples[flagged]

    samples = keep(selection.where(samples, where), "by --where")
    samples = keep(is_primary(samples, where), NOT_PRIMARY)
    names = samples.index.to_series()
    patients = samples["patient"].fillna(names)
    visits = pd.Series([name.removeprefix(patient) for name, patient in zip(names, patients, strict=True)], dtype="str")
    times, events = _column(study.samples, time), selection.characteristic(study.samples, event)
    rows = read_follow_up(times[samples.index], events[samples.index], study.name, event_values)
    has_outcome = samples.index.isin(rows.index)
    samples = keep(has_outcome, f"for having no {times.name!r} or {events.name!r}")
    samples = keep(is_first(patients[has_outcome], visits[has_outcome]), "as a patient's later sample")
    for name in needed:
        values = _column(study.samples, name)
        samples = keep(values[samples.index].notna(), f"for having no {values.name!r}")
    return rows.loc[samples.index]


def survival(
    graph: Graph,
    *,
    study: str | None = None,
    cohort: str | None = None,
    time: str,
    event: str,
    event_values: Several = (),
    adjust: Several = (),
    strata: Several = (),
    where: Several = (),
    references: Several = (),
    curves: Several = (),
    disease: str | None = None,
    dry_run: bool = False,
) -> Prognosis:
    """Fit a Cox model for each miRNA, on one sample a patient. Hazard ratios are per standard deviation of log2 level.

    `event_values` mark an event where that is not evident. `references` are miRNAs to normalise by, and `curves` those
    that the report must draw. With a `disease`, and unless `dry_run`, this writes PROGNOSTIC_IN.
    """
    adjust, strata, where = several(adjust), several(strata), several(where)
    measured, provenance, (disease_id, disease_name) = _read(graph, study, cohort, disease)
    left_out, samples = LeftOut(), measured.samples
    rows = _patients(measured, time, event, several(event_values), [*adjust, *strata], where, left_out)
    time, event = (str(selection.characteristic(samples, name).name) for name in (time, event))
    adjusted, layers = (
        pd.DataFrame({each.name: each for each in (_column(samples, name) for name in names)}, rows.index)
        for names in (adjust, strata)
    )
    covariates, stratum = design(rows, adjusted, layers, {time, event})

    assay = selection.subset(measured, samples.index.to_series().isin(rows.index)).mirnas
    assert assay is not None
    chosen = tuple(str(selection.characteristic(assay.values, name).name) for name in several(references))
    levels = log2_levels(assay, references=chosen)
    values, features = levels.values.loc[rows.index], assay.values.shape[1]
    left_out.count("miRNAs", features - values.shape[1] - len(chosen), features, "as too low to measure")
    table = cox_scan(values, rows["time"].to_numpy(), rows["event"].to_numpy(), covariates, stratum)
    for problem, own in table[table["problem"] != ""].groupby("problem"):
        left_out.name("miRNAs", own.index.tolist(), features, f"as {problem}")
    table = table[table["problem"] == ""].drop(columns="problem").sort_values("p", kind="stable")
    if table.empty:
        raise InputError(" ".join([f"No miRNA of {measured.name} can be tested.", *left_out.notes]))
    table.insert(0, "mirna", assay.ids.reindex(table.index))
    table = table.rename_axis("feature").reset_index()
    for note in left_out.notes:
        log.info("%s", note)

    drawn = features_named(table, several(curves))
    context, run_id = measured.name + f" ({'; '.join(sorted(where))})" * bool(where), None
    if disease is not None and not dry_run:
        # The FDR covers every arm and locus, so a miRNA may be shown by its strongest.
        edges = table.dropna(subset="mirna").drop_duplicates("mirna").rename(columns={"mirna": "start"})
        edges = edges.assign(end=disease_id, endpoint=event, adjusted_for=[[*adjusted, *layers]] * len(edges))
        output = Output(PROGNOSTIC_IN, edges, ends=[disease_id], having={"endpoint": [event]})
        asked = dict(time=time, event=event, event_values=several(event_values), adjust=adjust, strata=strata)
        asked |= dict(where=where, references=list(chosen), disease=disease_id)
        run_id = record_run(graph, METHOD, [output], provenance, parameters=asked, context=context).id
    return Prognosis(
        table=table,
        context=context,
        disease=disease_name,
        time=time,
        event=event,
        adjusted=list(adjusted),
        strata=list(layers),
        treatment=levels.treatment,
        follow_up=rows,
        levels=values,
        left_out=left_out.table,
        curves=drawn,
        run_id=run_id,
    )


def survival_report(prognosis: Prognosis, path: str | Path) -> Path:
    """Write the page of Kaplan-Meier curves and the forest plot."""
    from mirgraph.reports.survival import write_survival_report

    return write_survival_report(prognosis, path)
