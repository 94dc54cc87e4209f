"""One page on a disease, to send to a colleague."""

import logging
from pathlib import Path

import pandas as pd

from mirgraph.algorithms.evaluation.trial import LISTED
from mirgraph.algorithms.registry import METHODS
from mirgraph.api.common.arguments import several
from mirgraph.api.common.literature import literature_year
from mirgraph.api.common.names import Names
from mirgraph.api.enrichment.enriching import Enrichment, enrich
from mirgraph.api.evaluation.evaluating import Evaluation, evaluate
from mirgraph.api.methods.explaining import evidence_paths
from mirgraph.api.mirna_report.writing import mirna_report
from mirgraph.api.runs.candidates import latest_run, other_runs
from mirgraph.api.runs.diseases import asks_for_mirnas
from mirgraph.errors import InputError, MethodError
from mirgraph.etl.registry import get_source
from mirgraph.files import check_page_path
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.known import read_known
from mirgraph.graph.runs import Run, read_predictions
from mirgraph.graph.store import Graph, reads
from mirgraph.reports.disease_report import DiseasePage, write_disease

log = logging.getLogger(__name__)
FEWEST_HELD_OUT = 5
UNTESTED = "Treat this list as untested."


def _held_out(graph: Graph, run: Run, page: DiseasePage) -> tuple[Evaluation | None, str]:
    """The run's method and parameters, tested on a list like the page's: on later papers, or else on random folds."""
    if run.method not in METHODS.names():
        return None, "A panel is validated on its patients: see `mirgraph panel report`."
    if page.known < FEWEST_HELD_OUT:
        return None, f"With {page.known} known miRNAs, there are too few to hold out. {UNTESTED}"
    parameters = {name: value for name, value in run.parameters.items() if name not in ("top", "seed")}
    parameters = {name: tuple(value) if isinstance(value, list) else value for name, value in parameters.items()}
    common = dict(
        diseases=page.id,
        k=page.length,
        parameters=parameters,
        seed=run.seed,
        study=run.context,
        datasets=run.provenance.datasets,
    )
    problem = "Too few of the miRNAs that are known for this very disease could be held out."
    for split in (dict(split="time"), dict(split="kfold", folds=3)):
        try:
            result = evaluate(graph, run.method, **split, **common)  # type: ignore[arg-type]
        except MethodError as error:
            problem = str(error)
        except InputError as error:
            log.debug("No %s split for the report: %s", split["split"], error)
        else:
            if (result.metrics["pairs"][result.metrics["stratum"] == LISTED] >= FEWEST_HELD_OUT).any():
                return result, result.protocol
    return None, f"{problem} {UNTESTED}"


def _enrichment(graph: Graph, run: Run, disease: str, count: int) -> Enrichment | None:
    try:
        return enrich(graph, disease=disease, method=run.method, context=run.context, top=count)
    except InputError as error:
        log.info("The report has no enrichment: %s", error)
        return None


def _sources(datasets: list[DataSet], run: Run) -> pd.DataFrame:
    """Those that can appear on the page. The names of other studies and cohorts are nobody else's business."""
    shown = [d for d in datasets if d.id in run.provenance.inputs or "group" not in d.details]
    rows = [(d.source, d.release or d.name, d.licence, get_source(d.source).citation) for d in shown]
    table = pd.DataFrame(rows, columns=["source", "release", "licence", "citation"])
    joined = table.groupby(["source", "licence", "citation"], sort=False)["release"].agg(
        lambda r: ", ".join(r.unique())
    )
    return joined.reset_index()[table.columns]


@reads
def _read_page(
    graph: Graph, disease: str, method: str | None, context: str | None, limit: int
) -> tuple[Run, DiseasePage]:
    names = Names(graph)
    key, name = names.disease(disease)
    run = latest_run(graph, (key, name), method, context)
    candidates = read_predictions(graph, run, key)[:limit]
    enriched = _enrichment(graph, run, key, limit)
    return run, DiseasePage(
        id=key,
        name=name,
        run=f"{run.method}{f' on {run.context}' if run.context else ''}, run {run.id} of {run.time[:10]}",
        reading=METHODS.get(run.method).reading if run.method in METHODS.names() else "",
        other_runs=other_runs(graph, key, run),
        known=len(read_known(graph, [key])),
        year=literature_year(graph),
        candidates=candidates,
        paths=evidence_paths(graph, key, candidates["mirna"].tolist(), limit=2),
        enrichment=None if enriched is None else enriched.table,
        enrichment_notes=[] if enriched is None else enriched.notes,
        sources=_sources(list(names.catalog.values()), run),
        stale=run.provenance.changed(names.catalog),
        simulated=graph.server is not None and graph.server.simulated_marker.exists(),
    )


def report(
    graph: Graph,
    disease: str,
    path: str | Path,
    *,
    method: str | None = None,
    context: str | None = None,
    limit: int = 20,
) -> Path:
    """Write a self-contained page: stored candidates, their evidence, a network, enrichment, a test, and sources.

    It holds no patient data. The test refits the method, which takes about as long as `score`.
    """
    if asks_for_mirnas(disease):
        return mirna_report(graph, disease, path, method=method, context=context, limit=limit)
    path, disease = check_page_path(path), several(disease)[0]
    if limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")

    run, page = _read_page(graph, disease, method, context, limit)
    tested, page.protocol = _held_out(graph, run, page)
    page.held_out = None if tested is None else tested.metrics
    return write_disease(page, path)
