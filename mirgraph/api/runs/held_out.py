"""How well a run's method would have done on what it had not seen."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from mirgraph.algorithms.evaluation.hindsight import COUNTS, Hindsight
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit
from mirgraph.algorithms.registry import METHODS, make_method
from mirgraph.api.common.literature import year_of
from mirgraph.api.common.workers import workers
from mirgraph.api.runs.inputs import read_inputs
from mirgraph.errors import InputError, MethodError
from mirgraph.graph.change import Change
from mirgraph.graph.runs import Run, add_test, read_runs, read_test
from mirgraph.graph.store import Graph, reads
from mirgraph.progress import stage


@dataclass(frozen=True, eq=False)
class HeldOut:
    protocol: str
    """How it was tested, or why it could not be."""
    cut: int | None
    """The last PMID that the method saw. None if pairs were hidden at random, or if there was no test."""
    k: int
    disease: pd.DataFrame
    """`Hindsight.counts` of the disease. Empty if it had no miRNA to hold out."""
    overall: pd.DataFrame
    """Their sums over the diseases that were tested."""


def start_test(knowledge: Knowledge, fit: Fit) -> Future[Hindsight] | None:
    """Begin the test that a fit offers, on the core that is idle while the server writes the run."""
    if (earlier := fit.earlier) is None:
        return None

    def test() -> Hindsight:
        with workers():
            return Hindsight.of_earlier(knowledge, earlier())

    meanwhile = ThreadPoolExecutor(1)
    future = meanwhile.submit(test)
    meanwhile.shutdown(wait=False)
    return future


def keep_test(graph: Graph, run_id: str, started: Future[Hindsight]) -> None:
    """A run is whole without its test, so this is a change of its own."""
    with stage("Testing on later papers"):
        test = started.result()
    with graph.writing():
        change = Change(graph)
        for run in read_runs(graph):
            if run.id == run_id and run.diseases and len(test.pairs):
                add_test(change, run, test.pairs.assign(cut=test.cut))
        change.apply()


def _fitted(graph: Graph, run: Run, disease: str) -> Hindsight:
    parameters = {name: tuple(each) if isinstance(each, list) else each for name, each in run.parameters.items()}
    method = make_method(run.method, {name: each for name, each in parameters.items() if name != "top"})
    tables = [*method.needs, *method.uses, "disease_parents"]
    study = run.context if "study" in tables else None
    # A study is of one disease.
    diseases, datasets = [disease] if study else [], run.provenance.datasets
    # Hiding a paper's targets takes their PMIDs.
    detail = "strong" if method.target_detail == "strong" else "papers"
    inputs = read_inputs(graph, tables, diseases=diseases, study=study, datasets=datasets, target_detail=detail)
    with workers(), stage(f"Testing {method.name}"):
        return Hindsight.by_fitting(inputs.knowledge, method)


def _protocol(cut: int | None, *, kept: bool) -> str:
    if cut is None:
        return "A random fifth of the known pairs was hidden, and the method was fitted to the rest."
    year = f" (about {year_of(cut)})" if year_of(cut) else ""
    tested = "The part of the method that learns from the order of papers" if kept else "The method"
    return f"{tested} was fitted to the papers up to PMID {cut}{year}, and its lists were checked against later ones."


def held_out(graph: Graph, run: Run, disease: str, k: int = 20) -> HeldOut:
    """The test that the run kept or, if it kept none, a new one. `disease` is an id, and `k` a list's length."""
    untested = pd.DataFrame(columns=["among", *COUNTS])
    if run.method not in METHODS.names():
        return HeldOut(
            "A panel is validated on its patients: see `mirgraph panel report`.", None, k, untested, untested
        )
    kept = reads(read_test)(graph, run)
    try:
        test = _fitted(graph, run, disease) if kept is None else Hindsight(int(kept["cut"].iloc[0]), kept)
    except (InputError, MethodError) as error:
        return HeldOut(f"It could not be tested. {error}", None, k, untested, untested)
    return HeldOut(_protocol(test.cut, kept=kept is not None), test.cut, k, test.counts(k, disease), test.counts(k))
