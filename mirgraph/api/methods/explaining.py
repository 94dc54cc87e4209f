"""Why a pair scores as it does, and the paths of evidence behind it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mirgraph.algorithms.methods import paths
from mirgraph.algorithms.methods.ensemble.features import KINDS, POPULARITY
from mirgraph.algorithms.methods.ensemble.trained import BASE, Account, Trained
from mirgraph.api.common.arguments import several
from mirgraph.api.common.arms import by_gene_notes
from mirgraph.api.common.names import Names
from mirgraph.api.methods.explaining_known import Standing, read_standing
from mirgraph.api.runs.findings import read_pair
from mirgraph.errors import InputError
from mirgraph.graph import questions
from mirgraph.graph.paths import path_cypher, read_disease_targets, read_links
from mirgraph.graph.prognosis import read_prognosis
from mirgraph.graph.runs import Run, read_model, read_runs
from mirgraph.graph.schema import DISEASE, GENE
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)

METHOD = "ensemble"
PATH_COLUMNS = ["mirna", "kind", "via", "path", "weight", "paths", "pmids", "cypher"]
# A change of the log-odds by less than this is within the difference between two seeds.
SLIGHT, STRONG = 0.05, 0.5


@dataclass(frozen=True, eq=False)
class Explanation:
    """A pair's measured changes, its ensemble score, the kinds of evidence that moved that, and the strongest paths."""

    mirna: str
    disease_id: str
    disease: str
    known: bool
    """For this disease or a narrower one. If so it is no candidate, and `rank` is where it would stand among them,
    with its own association hidden."""
    score: float
    specificity: float
    rank: int
    candidates: int
    run_id: str | None
    """None if the model was fitted for this explanation."""
    contributions: pd.DataFrame
    """kind, evidence, about ("popularity" or "this pair"), contribution and effect. Contributions sum to `score`."""
    paths: pd.DataFrame
    """As `evidence_paths` gives them."""
    measured: pd.DataFrame
    """For each material that speaks of the pair: the change to expect, from low to high, and its chance."""
    comparisons: pd.DataFrame
    """The pair's change in each comparison behind that, as in `Shortlist.changes`."""
    prognosis: pd.DataFrame
    """Its hazard ratio in each study that `survival` has tested."""
    known_for: str | None = None
    """The nearest broader disease that the miRNA is known for."""
    known_for_id: str | None = None
    known_for_papers: int | None = None
    notes: list[str] = field(default_factory=list)
    """What is known of the pair already, and how the name was read."""

    def table(self) -> pd.DataFrame:
        """Everything as one table: part, kind, description, value, pmids and cypher."""
        figures = {"score": self.score, "specificity": self.specificity, "rank": self.rank}
        pair = f"{self.mirna} for {self.disease}"
        rows: list[tuple[object, ...]] = [("figure", name, pair, value, [], "") for name, value in figures.items()]
        rows += [("contribution", r.kind, r.evidence, r.contribution, [], "") for r in self.contributions.itertuples()]
        rows += [("path", r.kind, r.path, r.weight, r.pmids, r.cypher) for r in self.paths.itertuples()]
        rows += [
            ("measured", r.material, f"chance {r.chance:.0%}", r.log2_fold_change, [], "")
            for r in self.measured.itertuples()
        ]
        rows += [
            ("comparison", r.material, r.comparison, r.log2_fold_change, [], "") for r in self.comparisons.itertuples()
        ]
        rows += [("prognosis", r.endpoint, r.context, r.hazard_ratio, [], "") for r in self.prognosis.itertuples()]
        rows += [("note", "note", note, None, [], "") for note in self.notes]
        return pd.DataFrame(rows, columns=["part", "kind", "description", "value", "pmids", "cypher"])


def _read_paths(graph: Graph, disease: tuple[str, str], mirnas: Sequence[str], limit: int | None) -> pd.DataFrame:
    if limit is not None and limit < 1:
        raise InputError(f"The number of paths must be 1 or more, not {limit}.")
    key, name = disease
    links = read_links(graph)
    known = links["known"]
    direct = known[known["mirna"].isin(mirnas) & (known["disease"] == key)]
    tables = [
        direct.assign(kind="known", via=key, link="", weight=1.0)[paths.COLUMNS],
        paths.through_diseases(key, mirnas, known, links["parents"]),
        paths.through_kin(key, mirnas, known, links["families"], links["loci"]),
        paths.through_targets(read_disease_targets(graph, key, mirnas)),
    ]
    found = paths.strongest(tables, limit)
    keys = [*found["via"], *found["link"]]
    names = {**questions.titles(graph, DISEASE, keys), **questions.titles(graph, GENE, keys)}

    rows = []
    for row in found.itertuples():
        via = names.get(row.via, row.via)
        sentence = {
            "known": f"is known for {name}",
            "related disease": f"is known for {via}, "
            + {row.via: "a broader disease", key: "a narrower disease"}.get(
                row.link, f"also under {names.get(row.link)}"
            ),
            "family": f"shares the family {row.link} with {via}, which is known for {name}",
            "cluster": f"lies {row.link} bases from {via}, which is known for {name}",
            "target": f"targets {via} ({row.link} evidence), a gene of {name}",
        }[row.kind]
        cypher = path_cypher(row.kind, mirna=row.mirna, disease=key, via=row.via, link=row.link)
        pmids = sorted(set(row.pmids))
        rows.append((row.mirna, row.kind, via, f"{row.mirna} {sentence}", row.weight, row.paths, pmids, cypher))
    return pd.DataFrame(rows, columns=PATH_COLUMNS)


@reads
def evidence_paths(graph: Graph, disease: str, mirnas: str | Sequence[str], *, limit: int | None = 3) -> pd.DataFrame:
    """For each miRNA, the `limit` strongest paths of each kind to a disease, weighted against hubs. Needs no run.

    The columns: mirna; kind (known, related disease, family, cluster or target); via; path, in words; weight, which
    compares paths of one kind; paths, how many there are of that kind; pmids; and cypher, for Browser.
    """

    texts = several(mirnas)

    names = Names(graph)
    wanted = dict.fromkeys(map(names.mirna, texts))
    found, notes = _read_paths(graph, names.disease(disease), list(wanted), limit), by_gene_notes(names, texts)
    for note in notes:
        log.info("%s", note)
    return found


def _stored_models(graph: Graph, disease: str) -> list[tuple[Run, bytes]]:
    """The model behind the disease's predictions, and that of the widest other run, in case it has none."""
    runs = [run for run in reversed(read_runs(graph)) if run.method == METHOD and run.diseases]
    chosen = [run for run in runs if disease in run.diseases][:1] or sorted(runs, key=lambda r: -len(r.diseases))[:1]
    return [(run, model) for run in chosen if (model := read_model(graph, run))]


def _fit_now(graph: Graph, mirna: str, disease: str, known: set[str]) -> Account:
    from mirgraph.algorithms.evaluation.splits import Fold
    from mirgraph.algorithms.methods.ensemble.method import Ensemble
    from mirgraph.api.common.workers import workers
    from mirgraph.api.runs.inputs import read_inputs

    log.info("No stored model fits this pair, so one is being fitted.")
    knowledge = read_inputs(graph, Ensemble.uses, diseases=[disease], target_detail=Ensemble.target_detail).knowledge
    fold = Fold("", pd.DataFrame({"mirna": [mirna], "disease": [disease]}), (disease,))
    with workers():
        model = Ensemble().fit(fold.training(knowledge)).model
    account = Trained.from_bytes(model or b"").account(mirna, disease, known)
    assert account is not None
    return account


def _in_words(contributions: pd.Series) -> pd.DataFrame:
    rows = []
    for kind, value in contributions.drop(BASE).sort_values(key=abs, ascending=False).items():
        effect = ("raises" if value > 0 else "lowers") + (" it strongly" if abs(value) >= STRONG else " it")
        about = "popularity" if kind in POPULARITY else "this pair"
        rows.append((kind, KINDS[kind], about, value, effect if abs(value) >= SLIGHT else "little effect"))
    rows.append((BASE, "A typical pair that the model trained on", "", contributions[BASE], "starting point"))
    return pd.DataFrame(rows, columns=["kind", "evidence", "about", "contribution", "effect"])


@reads
def _read_pair(
    graph: Graph, mirna: str, disease: str, limit: int | None
) -> tuple[Standing, list[tuple[Run, bytes]], list[str], dict[str, Any]]:
    """What is known of the pair, the stored models, the data sets that changed since those, and its tables."""
    names = Names(graph)
    standing = read_standing(names, mirna, disease)
    mirna, key = standing.mirna, standing.disease_id
    models = _stored_models(graph, key)
    changed = [each for run, _ in models for each in run.provenance.changed(names.catalog)]
    (expected, changes), hazards = read_pair(graph, standing.record, mirna, key), read_prognosis(graph, key)
    tables = dict(
        paths=_read_paths(graph, (key, standing.disease), [mirna], limit),
        measured=expected,
        comparisons=changes,
        prognosis=hazards[hazards["mirna"] == mirna].reset_index(drop=True),
    )
    return standing, models, changed, tables


def explain(graph: Graph, mirna: str, disease: str, *, limit: int | None = 3) -> Explanation:
    """What patients showed of any pair, why the ensemble scores it as it does, and the `limit` strongest paths.

    It uses the model of the stored run, and fits one if there is none.
    """

    standing, models, changed, tables = _read_pair(graph, mirna, disease, limit)
    mirna, key, name = standing.mirna, standing.disease_id, standing.disease
    account, run_id = None, None
    for run, model in models:
        trained = Trained.from_bytes(model)
        if account := trained.account(mirna, key, standing.known):
            run_id = run.id
            if changed:
                log.warning("The score is stale: %s changed since. Run `mirgraph score` again.", ", ".join(changed))
    account = account or _fit_now(graph, mirna, key, standing.known)
    if account.cold:
        log.info("%s itself has no other known miRNA, so the score rests on related diseases and on popularity.", name)
    if account.unstudied:
        log.info("%s has no other known disease. The model saw few such miRNAs, so trust its score less.", mirna)
    return Explanation(
        mirna=mirna,
        disease_id=key,
        disease=name,
        known=mirna in standing.known,
        score=account.score,
        specificity=account.specificity,
        rank=account.rank,
        candidates=account.candidates,
        run_id=run_id,
        contributions=_in_words(account.contributions),
        notes=standing.notes,
        **tables,
        **standing.broader,
    )
