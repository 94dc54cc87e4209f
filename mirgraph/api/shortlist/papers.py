"""The ensemble's candidates, for a disease on which too little was measured."""

import logging

import pandas as pd

from mirgraph.algorithms.registry import DEFAULT_METHOD
from mirgraph.graph.catalog import read_catalog
from mirgraph.graph.runs import read_predictions, read_runs
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)


@reads
def stored_candidates(graph: Graph, disease: str) -> tuple[list[str], bool]:
    """Best first, from a run on all of today's data; and whether that run kept every candidate."""
    catalog = read_catalog(graph)
    for run in read_runs(graph):
        is_fit = run.method == DEFAULT_METHOD and disease in run.diseases and not run.provenance.datasets
        if is_fit and not run.provenance.changed(catalog):
            return read_predictions(graph, run, disease)["mirna"].tolist(), run.parameters.get("top") is None
    return [], False


def fitted_candidates(graph: Graph, disease: str) -> list[str]:
    """All of them, best first. Nothing is written."""
    from mirgraph.api.methods.scoring import score

    log.info("Learning from papers, which takes a while. After `mirgraph score`, a short list needs no wait.")
    predictions: pd.DataFrame = score(graph, diseases=disease, top=None, dry_run=True).predictions
    return predictions["mirna"].tolist()
