"""Leak-free evaluation of association methods, beside the baseline."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from mirgraph.algorithms.evaluation.metrics import METRICS
from mirgraph.algorithms.evaluation.trial import ALL, NEW, Trial, run_trial
from mirgraph.algorithms.method import Method
from mirgraph.algorithms.registry import DEFAULT_METHOD, METHODS, make_method
from mirgraph.api.common.arguments import several
from mirgraph.api.common.workers import workers
from mirgraph.api.evaluation.results import save_results
from mirgraph.api.evaluation.splits import asked_split, default_split, make_folds
from mirgraph.api.evaluation.studies import StudyEvaluation, evaluate_by_study
from mirgraph.api.runs.inputs import Inputs, association_datasets, read_inputs
from mirgraph.errors import InputError
from mirgraph.graph import questions
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How well some methods found held-out associations. `save` writes every table, and a report."""

    protocol: str
    """What was held out, in a sentence."""
    settings: dict[str, Any]
    trial: Trial
    disease_names: pd.Series

    @property
    def metrics(self) -> pd.DataFrame:
        """For each stratum, method and metric: its value and its gain over `degree`, each with a 95% interval."""
        return self.trial.metrics

    @property
    def summary(self) -> pd.DataFrame:
        """One row a method: the number of held-out `pairs` and each metric, then the same as `new_pairs` and so on.

        A pair is new unless training knows it for a narrower or a broader disease.
        """
        every, new = (self.figures(stratum).set_index("method") for stratum in (ALL, NEW))
        return (
            every.join(new.reindex(columns=every.columns).add_prefix("new_"))
            .fillna({"new_pairs": 0})
            .astype({"new_pairs": int})
            .reset_index()
        )

    def figures(self, stratum: str) -> pd.DataFrame:
        """One row a method: the number of held-out pairs in a stratum of `metrics`, and each metric over them."""
        rows = self.metrics[self.metrics["stratum"] == stratum]
        table = rows.pivot_table("value", ["method", "pairs"], "metric", sort=False).rename_axis(columns=None)
        return table[[name for name in METRICS if name in table]].reset_index()

    @property
    def by_disease(self) -> pd.DataFrame:
        """For each method and disease, the metrics that rank within a disease."""
        return self._named(self.trial.by_disease.dropna(axis=1, how="all"))

    @property
    def by_fold(self) -> pd.DataFrame:
        return self.trial.by_fold.dropna(axis=1, how="all")

    @property
    def scores(self) -> pd.DataFrame:
        """Each held-out pair's score by each method, its `rank` among its disease's unknown miRNAs, and its `place`
        in its disease's list, which holds the other held-out pairs too."""
        table = self.trial.overall.assign(place=lambda rows: rows["ahead"] + (1 + rows["level"]) / 2)
        table = table[["method", "fold", "mirna", "disease", "score", "rank", "place"]]
        return self._named(table.assign(score=table["score"].replace(float("-inf"), float("nan"))))

    @property
    def folds(self) -> pd.DataFrame:
        """The pairs that each fold held out."""
        return self.scores[["fold", "mirna", "disease_id", "disease"]].drop_duplicates(ignore_index=True)

    @property
    def beyond_popularity(self) -> pd.DataFrame:
        """The AUC of `specificity` among equally well-studied miRNAs; empty unless a method gives that figure."""
        return self.trial.beyond_popularity

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.rename(columns={"disease": "disease_id"}).reset_index(drop=True)
        table.insert(table.columns.get_loc("disease_id") + 1, "disease", table["disease_id"].map(self.disease_names))
        return table

    def save(self, path: str | Path) -> Path:
        """Write the report to an .html file, `metrics` to a table file, or everything into a folder."""
        from mirgraph.reports.evaluation import write_evaluation

        tables = ("metrics", "by_disease", "by_fold", "folds", "scores", "beyond_popularity")
        page = partial(write_evaluation, self.trial, self.by_disease, protocol=self.protocol, settings=self.settings)
        return save_results(self, path, tables, self.settings, page)


def _make_methods(specifications: Sequence[str], parameters: Mapping[str, object], seed: int) -> dict[str, Method]:
    """The methods by label. A shared parameter goes to each method that has it."""
    methods, unused = {}, dict(parameters)
    for specification in specifications:
        name, *own = (part.strip() for part in specification.split(":"))
        if not all("=" in pair for pair in own):
            raise InputError(f"Expected METHOD or METHOD:NAME=VALUE, not {specification!r}.")
        accepted = {each.name for each in fields(METHODS.get(name))}
        shared = {key: value for key, value in parameters.items() if key.strip().lower().replace("-", "_") in accepted}
        unused = {key: value for key, value in unused.items() if key not in shared}
        method = make_method(name, {"seed": seed, **shared, **dict(pair.split("=", 1) for pair in own)})
        methods[":".join([name.lower(), *own])] = method
    if not methods:
        raise InputError("Name a method to evaluate. `mirgraph methods` lists them.")
    if unused:
        raise InputError(f"No method here has the parameter {next(iter(unused))!r}. `mirgraph methods` lists them.")
    return methods


@reads
def _read(
    graph: Graph, tables: Sequence[str], against: Sequence[str] | None, wanted: Mapping[str, Any]
) -> tuple[Inputs, pd.DataFrame]:
    """The inputs, and the pairs of the validation sources if the test is `against` them."""
    inputs = read_inputs(graph, tables, **wanted)
    if against is None:
        return inputs, pd.DataFrame()
    picked = association_datasets(graph.catalog(), against, validation=True)
    confirmed = questions.associations(graph, picked, validation=True)
    if confirmed.empty:
        raise InputError("No validation source is loaded. Run `mirgraph etl load associations FILE --use validation`.")
    return inputs, confirmed


def evaluate(
    graph: Graph,
    methods: str | Sequence[str] = DEFAULT_METHOD,
    *,
    split: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    sample: int | str | None = None,
    cut: int | None = None,
    against: str | Sequence[str] = (),
    k: int = 20,
    diseases: str | Sequence[str] = (),
    study: str | None = None,
    datasets: str | Sequence[str] = (),
    parameters: Mapping[str, object] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Evaluation | StudyEvaluation:
    """Hold associations out, and measure how well each method, and `degree`, finds them. The graph is left alone.

    `split` is "time", with the PMID `cut`; "kfold" or "cold", with `folds` (5) and `repeats` (1); "loocv", with a
    `sample` of pairs (200, or "all"); or "validation", `against` validation sources. An option alone selects its
    split. The default is "time" where there are PMIDs, and else "kfold". A method may carry parameters of its own, as
    in "fmsm:similarity=none". `diseases` limits what is held out and ranked.

    The split "study" holds out patient studies instead, and counts what replicates in them, beside `measured`.
    """
    methods, against, diseases, datasets = map(several, (methods, against, diseases, datasets))
    options = dict(folds=folds, repeats=repeats, sample=sample, cut=cut, against=against)
    split = asked_split(split, options)
    methods = ["measured", *methods, "degree"] if split == "study" else methods
    scorers = _make_methods(methods, parameters or {}, seed)
    tables = ["disease_parents", *(table for scorer in scorers.values() for table in (*scorer.needs, *scorer.uses))]
    if study is not None and "study" not in tables:
        raise InputError("None of these methods uses a study. Leave out --study, or use `--method hcrf`.")
    # A fold hides targets by their papers, so pairs alone never do.
    details = {each.target_detail for each in scorers.values() if "targets" in (*each.needs, *each.uses)}
    detail = "strong" if details == {"strong"} else "papers"

    wanted: dict[str, Any] = dict(diseases=diseases, study=study, datasets=datasets, target_detail=detail)
    if split == "study":
        with workers(jobs, scheduler):
            return evaluate_by_study(read_inputs(graph, tables, known=None, **wanted), scorers, k)
    inputs, confirmed = _read(graph, tables, against if split == "validation" else None, wanted)
    split = split or default_split(inputs.knowledge)
    made, protocol = make_folds(inputs.knowledge, split, options, confirmed, seed)
    if inputs.knowledge.focus:
        protocol += f" Only for: {'; '.join(inputs.disease_names[list(inputs.knowledge.focus)])}."
    if made[0].scattered and inputs.knowledge.associations["pmid"].any():
        protocol += " PMIDs were withheld from training, so this does not test the prediction of later discoveries."
    log.info("%s", protocol)
    with workers(jobs, scheduler):
        trial = run_trial(inputs.knowledge, scorers, made, k=k, seed=seed, local=split == "loocv")
    for note in trial.notes:
        log.info("%s", note)
    settings = {
        "version": version("mirgraph"),
        "protocol": protocol,
        "split": split,
        "k": k,
        "seed": seed,
        "study": study,
        "methods": {label: asdict(scorer) for label, scorer in scorers.items()},
        "inputs": inputs.provenance.inputs,
    }
    return Evaluation(protocol, settings, trial, inputs.disease_names)
