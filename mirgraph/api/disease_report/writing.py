"""One page on a disease, to send to a colleague."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import pandas as pd

from mirgraph.algorithms.registry import DEFAULT_METHOD, METHODS
from mirgraph.api.common.arguments import several
from mirgraph.api.common.credits import credits, is_simulated
from mirgraph.api.common.literature import literature_year
from mirgraph.api.common.names import Names
from mirgraph.api.enrichment.enriching import enrich
from mirgraph.api.enrichment.set_libraries import SOURCES
from mirgraph.api.methods.explaining import evidence_paths
from mirgraph.api.mirna_report.writing import mirna_report
from mirgraph.api.runs.candidates import latest_run, method_name, other_runs
from mirgraph.api.runs.diseases import ON_REQUEST, asks_for_mirnas
from mirgraph.api.runs.findings import CHANGE_COLUMNS
from mirgraph.api.runs.held_out import held_out
from mirgraph.api.shortlist.listing import shortlist
from mirgraph.api.shortlist.wording import FAMOUS, PAPERS
from mirgraph.errors import InputError
from mirgraph.files import check_page_path
from mirgraph.graph import questions
from mirgraph.graph.known import Record
from mirgraph.graph.lookups import confirming
from mirgraph.graph.memory import Background, remembering
from mirgraph.graph.runs import Run, read_predictions, read_runs
from mirgraph.graph.store import Graph, reads
from mirgraph.reports.disease_report import DiseasePage, Hindsight, write_disease

log = logging.getLogger(__name__)
SETS = ("families", "clusters", "diseases", "tissues", "pathways")
"""GO's sets would take longer than the rest of the page."""
FOR_ENRICHMENT = (questions.arm_targets, questions.pathways, questions.profiles, questions.loci)
"""These are read while the list is worked out."""
NO_MORE_THAN_FAME, WELL_BEYOND_FAME = 0.1, 0.5
"""Specificities. Between them, fame is the main reason only of the most published candidates."""
UNTESTED = "The part from papers has no stored test, so treat it as untested. `mirgraph score` makes one."


@dataclass
class _Listed:
    """The list that a page shows."""

    table: pd.DataFrame
    run: Run | None
    """Behind the candidates that are ranked `by_papers`."""
    summary: str
    material: str | None = None
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=CHANGE_COLUMNS))


def _shortlist(names: Names, key: str, material: str | None, limit: int) -> _Listed:
    found = shortlist(names.graph, key, material=material, limit=limit)
    table = found.table.assign(by_papers=found.table["basis"] == PAPERS)
    runs = [run for run in read_runs(names.graph) if run.method == DEFAULT_METHOD and key in run.diseases]
    run = next((run for run in runs if table["by_papers"].any() and not run.provenance.changed(names.catalog)), None)
    if run is not None:
        table = table.merge(read_predictions(names.graph, run, key)[["mirna", "specificity"]], how="left")
    warnings = found.notes[: found.generic] + [UNTESTED] * bool(run is None and table["by_papers"].any())
    summary = found.summary.removeprefix(f"{found.disease}, in {found.material}. ")
    return _Listed(table, run, summary, found.material, warnings, found.notes[found.generic :], found.changes)


def _of_method(names: Names, disease: tuple[str, str], method: str | None, context: str | None, limit: int) -> _Listed:
    run = latest_run(names.graph, disease, method, context)
    summary = (
        f"This is the list of the method {run.method}{f' on {run.context}' * bool(run.context)}, of {run.time[:10]}."
    )
    warnings = [METHODS.get(run.method).reading] if run.method in METHODS.names() else []
    if changed := run.provenance.changed(names.catalog):
        warnings.append(f"It is stale: {', '.join(changed)} changed since.")
    others = other_runs(names.graph, disease[0], run)
    notes = [f"The disease also has lists by: {', '.join(others)}."] * bool(others)
    table = read_predictions(names.graph, run, disease[0])[:limit].assign(by_papers=True)
    return _Listed(table, run, summary, warnings=warnings, notes=notes)


def _with_fame(table: pd.DataFrame, record: Record, known: pd.Series) -> pd.DataFrame:
    papers = record.associations.groupby("start")["papers"].sum()
    most_published = table["mirna"].isin(papers.drop(known).nlargest(FAMOUS).index)
    specificity = table.reindex(columns=["specificity"])["specificity"].astype(float)
    famous = (specificity < NO_MORE_THAN_FAME) | (most_published & ~(specificity >= WELL_BEYOND_FAME))
    return table.assign(all_papers=table["mirna"].map(papers).fillna(0), famous=famous & table["by_papers"])


def _enrichment(graph: Graph, mirnas: pd.Series, pool: set[str], loaded: set[str]) -> pd.DataFrame | None:
    usable = loaded if "mirtarbase" in loaded else loaded - {"pathways"}
    sets = [name for name in SETS if SOURCES["mirna"][name] in usable]
    try:
        return enrich(graph, mirnas, sets=sets, background=sorted(pool)).table if sets and len(mirnas) else None
    except InputError as error:
        log.info("The report has no enrichment: %s", error)
        return None


def _read_page(graph: Graph, key: str, name: str, listed: _Listed, background: Background) -> DiseasePage:
    catalog, record, mirnas = graph.catalog(), Record.read(graph), listed.table["mirna"]
    paths = background.start(evidence_paths, graph, key, mirnas.tolist(), limit=2)
    year, confirmed = background.start(literature_year, graph), background.start(confirming, graph, key)
    known = record.known().query("end == @key")["start"]
    table = _with_fame(listed.table, record, known)
    pool = set(record.associations["start"]) - set(known) | set(mirnas)
    enrichment = _enrichment(graph, mirnas, pool, {each.source for each in catalog.values()})
    return DiseasePage(
        id=key,
        name=name,
        material=listed.material,
        candidates=table.assign(confirmed_by=mirnas.map(confirmed.result())),
        summary=listed.summary,
        warnings=listed.warnings,
        notes=listed.notes,
        changes=listed.changes,
        hindsight=None,
        known=len(known),
        year=year.result(),
        paths=paths.result(),
        enrichment=enrichment,
        sources=credits(catalog.values(), listed.run.provenance.inputs if listed.run else ()),
        simulated=is_simulated(graph),
    )


@reads
def _read_list(
    graph: Graph, disease: str, material: str | None, method: str | None, context: str | None, limit: int
) -> tuple[Run | None, DiseasePage]:
    names = Names(graph)
    key, name = names.disease(disease)
    is_shortlist = method_name(method or "") in ON_REQUEST or not (method or context)
    if material and not is_shortlist:
        raise InputError("--material belongs to the shortlist, so it takes no --method or --study.")
    with remembering() as background:
        for read in FOR_ENRICHMENT:
            background.start(read, graph)
        background.start(import_module, "scipy.stats")
        if is_shortlist:
            listed = _shortlist(names, key, material or context, limit)
        else:
            listed = _of_method(names, (key, name), method, context, limit)
        return listed.run, _read_page(graph, key, name, listed, background)


def report(
    graph: Graph,
    disease: str | Sequence[str],
    path: str | Path,
    *,
    material: str | None = None,
    method: str | None = None,
    context: str | None = None,
    limit: int = 20,
) -> Path:
    """Write a disease's shortlist as a self-contained page: what to test first, why, and how far to trust that.

    With `method` or `context`, it shows that run's stored list instead; a method other than the ensemble is then
    fitted once more, to test it. Given miRNAs, it writes their `mirna_report`. The page holds no patient data.
    """
    if asks_for_mirnas(disease):
        if material:
            raise InputError("--material belongs to a disease's page. That of a miRNA shows every material.")
        return mirna_report(graph, disease, path, method=method, context=context, limit=limit)
    path = check_page_path(path)
    if limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")

    run, page = _read_list(graph, several(disease)[0], material, method, context, limit)
    if run is not None:
        test = held_out(graph, run, page.id, limit)
        page.hindsight = Hindsight(test.protocol, test.cut is not None, test.disease, test.overall)
    return write_disease(page, path)
