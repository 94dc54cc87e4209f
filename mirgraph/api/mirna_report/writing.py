"""One page on a miRNA, or on the hits of a screen."""

import logging
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mirgraph.algorithms.clusters import runs
from mirgraph.api.common.arguments import several
from mirgraph.api.common.arms import by_gene_notes, named_arms
from mirgraph.api.common.credits import credits, is_simulated
from mirgraph.api.common.literature import literature_year
from mirgraph.api.common.names import Names
from mirgraph.api.querying.lookups import Filters, reported_rows, target_rows
from mirgraph.api.runs.diseases import candidate_diseases, genes_of
from mirgraph.errors import InputError
from mirgraph.files import check_page_path
from mirgraph.graph import measured, questions
from mirgraph.graph.mirnas import arm_facts, measured_changes, relatives
from mirgraph.graph.store import Graph, reads
from mirgraph.reports.mirna_report import MiRNAPage, write_mirnas

log = logging.getLogger(__name__)


@reads
def _read_page(graph: Graph, texts: list[str], method: str | None, context: str | None, limit: int) -> MiRNAPage:
    names = Names(graph)
    genes, unmatched = genes_of(names, texts)
    mirnas = list(dict.fromkeys(genes.values()))
    try:
        candidates, problem = candidate_diseases(names, mirnas, method, context), ""
    except InputError as error:
        if method or context:
            raise
        candidates, problem = pd.DataFrame(columns=["mirna", "disease", "score"]), str(error)
    arms = arm_facts(graph, mirnas)
    asked = {names.resolver.mirna(text).name for text in named_arms(names, genes)}
    by_arm = arms[["mirna", "accession"]].set_axis(["query", "start"], axis=1).astype("str")
    return MiRNAPage(
        mirnas=questions.standing(graph, mirnas).reindex(mirnas),
        unmatched=unmatched,
        arms=arms.assign(asked=arms["arm"].isin(asked)),
        relatives=relatives(graph, mirnas),
        loci=runs(questions.loci(graph)),
        levels=arms[["mirna", "arm", "accession"]].merge(measured.arm_levels(graph)),
        known=reported_rows(graph, pd.DataFrame({"query": mirnas, "start": mirnas}), Filters()),
        changes=measured_changes(graph, mirnas),
        candidates=candidates.sort_values(["score", "disease"], ascending=[False, True]),
        no_candidates=problem,
        targets=target_rows(graph, by_arm, "any,predicted").rename(columns={"query": "mirna"}),
        notes=by_gene_notes(names, genes, "Diseases are"),
        limit=limit,
        year=literature_year(graph),
        sources=credits(names.catalog.values()),
        simulated=is_simulated(graph),
    )


def mirna_report(
    graph: Graph,
    mirnas: str | Iterable[str],
    path: str | Path,
    *,
    method: str | None = None,
    context: str | None = None,
    limit: int = 20,
) -> Path:
    """Write a self-contained page on miRNAs: arms, family, levels, known, measured and candidate diseases, and targets.

    A list also gets a table of all its miRNAs. `limit` is the length of each table. It holds no patient data.
    """
    path = check_page_path(path)
    if limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    page = _read_page(graph, list(dict.fromkeys(several(mirnas))), method, context, limit)
    for text, reason in page.unmatched.items():
        log.warning("Unmatched: %s (%s)", text, reason)
    return write_mirnas(page, path)
