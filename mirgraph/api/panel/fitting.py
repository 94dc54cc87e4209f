"""Fitting a biomarker panel on a cohort, and writing what it found to the graph."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

import pandas as pd

from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.method import configure
from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.formula import formula, formula_models
from mirgraph.algorithms.panel.headline import headline
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.table import own_rows
from mirgraph.algorithms.panel.truth import Truth
from mirgraph.api.common.names import Names
from mirgraph.api.common.workers import workers
from mirgraph.api.panel.external import EXTERNAL, read_external
from mirgraph.api.panel.patients import Patients, read_patients
from mirgraph.api.panel.predicting import patient_keys, risk_edges
from mirgraph.api.panel.saved import PANEL_MODEL
from mirgraph.api.panel.training import train
from mirgraph.api.runs.records import PANEL_METHOD, Scored, record_run
from mirgraph.errors import InputError
from mirgraph.graph.known import Record
from mirgraph.graph.runs import Output
from mirgraph.graph.schema import COHORT, PATIENT, PREDICTED_ASSOC, PREDICTED_RISK, SIMILAR_TO, STUDY
from mirgraph.graph.store import Graph, reads
from mirgraph.model_file import model_bytes

log = logging.getLogger(__name__)


@dataclass
class FittedPanel:
    panel: Panel
    candidates: pd.DataFrame
    """The panel's miRNAs that are not known for the disease, as in `Scored.predictions`."""
    run_id: str | None
    """None if nothing was written."""

    @property
    def performance(self) -> pd.DataFrame:
        """Each model's cross-validated figures, and those on the external cohort if there is one."""
        sets = {"cross-validation": self.panel.visits, "external": self.panel.external}
        prevalence = self.panel.settings.prevalence
        tables = {name: summary.performance(rows, prevalence) for name, rows in sets.items() if len(rows)}
        return pd.concat(tables, names=["validation", None]).reset_index(0).reset_index(drop=True)

    @property
    def answer(self) -> str:
        """What the panel is good for, in a clinician's words."""
        return " ".join(headline(self.panel))

    @property
    def verdict(self) -> str:
        return " ".join(summary.verdict(self.panel))

    @property
    def formulas(self) -> dict[str, list[str]]:
        """The lines that write out the sparse model, and the panel if it is a formula too."""
        return {name: formula(self.panel, name) for name in formula_models(self.panel)}


@reads
def _read(
    graph: Graph, study: str | None, cohort: str | None, external: str, disease: str | None
) -> tuple[Patients, Patients | None, tuple[str, str]]:
    names = Names(graph)
    training = read_patients(names, study=study, cohort=cohort)
    others = read_external(names, external, prefer_study=training.is_study) if external else None
    return training, others, ("", "") if disease is None else names.disease(disease)


def fit_panel(
    graph: Graph,
    cohort: str | None = None,
    outcome: str | None = None,
    *,
    study: str | None = None,
    time: str | None = None,
    event: str | None = None,
    disease: str | None = None,
    case_below: float | None = None,
    case_above: float | None = None,
    parameters: Mapping[str, object] | None = None,
    seed: int = 0,
    dry_run: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> FittedPanel:
    """Fit a panel and its rivals on a loaded cohort or study, and validate them.

    It predicts an `outcome`, or a `time` to an `event`. `parameters` are those of `PanelSettings`. With a `disease`,
    and unless `dry_run`, this writes PREDICTED_RISK, PREDICTED_ASSOC and SIMILAR_TO.
    """
    settings = configure(PanelSettings, {"seed": seed, **(parameters or {})})
    if bool(time) != bool(event) or bool(time) == bool(outcome):
        raise InputError("Give --outcome for a class or a number, or else both --time and --event for survival.")
    if time and (case_below is not None or case_above is not None or settings.control):
        raise InputError("--case-below, --case-above and --control are for --outcome. With --time, use --horizon.")
    if not settings.external and any(v for key, v in asdict(settings).items() if key.startswith(EXTERNAL)):
        raise InputError("Name the external cohort or study, with --external.")
    if outcome and settings.horizon:
        raise InputError("--horizon is for --time and --event.")
    training, others, (disease_id, disease_name) = _read(graph, study, cohort, settings.external, disease)
    with workers(jobs, scheduler):
        panel = train(
            training, others, str(time or outcome), event, settings, case_below=case_below, case_above=case_above
        )
    record = reads(Record.read)(graph)
    markers = _markers(record, panel, disease_id, training.cohort)
    panel = replace(panel, disease_id=disease_id, disease=disease_name, markers=markers)
    for note in [*panel.notes, *panel.external_notes]:
        log.warning("%s", note)

    candidates, run_id = _candidates(record, panel), None
    if disease is not None and not dry_run:
        described = {
            "outcome": panel.outcome.column,
            "event": event,
            "case_below": case_below,
            "case_above": case_above,
        }
        run_id = record_run(
            graph,
            PANEL_METHOD,
            _outputs(panel, candidates, training),
            training.provenance | others.provenance if others else training.provenance,
            parameters=asdict(panel.settings) | described,
            seed=settings.seed,
            context=panel.cohort,
            model=model_bytes(panel, PANEL_MODEL),
        ).id
    return FittedPanel(panel, candidates, run_id)


def score_panel(
    graph: Graph,
    *,
    cohort: str,
    outcome: str,
    disease: str,
    case_below: float | None = None,
    case_above: float | None = None,
    parameters: Mapping[str, object] | None = None,
    seed: int = 0,
    dry_run: bool = False,
) -> Scored:
    """`fit_panel`, as `score` gives it."""
    thresholds = {"case_below": case_below, "case_above": case_above}
    fitted = fit_panel(
        graph,
        cohort,
        outcome,
        disease=disease,
        parameters=parameters,
        seed=seed,
        dry_run=dry_run,
        **thresholds,  # type: ignore[arg-type]
    )
    log.info("The panel: %s. %s", ", ".join(fitted.panel.features()), fitted.verdict)
    if fitted.candidates.empty:
        log.info("The panel holds no miRNA that is new for %s.", fitted.panel.disease)
    return Scored(fitted.candidates, fitted.run_id)


def _markers(record: Record, panel: Panel, disease_id: str, cohort: Cohort) -> pd.DataFrame:
    """A miRNA that is known for a narrower disease is known for this one."""
    items = {item: mirna for item in panel.items() if (mirna := panel.mirnas.get(item))}
    known = record.is_known(pd.DataFrame({"start": list(items.values()), "end": disease_id}, dtype="str"))
    others = record.associations.loc[record.associations["end"] != disease_id, "start"].value_counts()
    rows = [(item, m, is_known, others.get(m, 0)) for (item, m), is_known in zip(items.items(), known, strict=True)]
    table = pd.DataFrame(rows, columns=["item", "mirna", "known", "other_diseases"])
    if panel.ratios:
        levels = cohort.items[list(cohort.mirnas)].median().sort_values(ascending=cohort.scale == "ct")
        table["measured_as"] = [", ".join(c for c in levels.index if cohort.mirnas[c] == m) for m in items.values()]
    return table.astype({"item": "str", "mirna": "str", "known": bool, "other_diseases": int})


def _candidates(record: Record, panel: Panel) -> pd.DataFrame:
    """A miRNA that only stands in for an empty panel, or is in one that fails, is no evidence of an association."""
    area = Truth.of(panel.visits).ranking(panel.visits[panel.kept].to_numpy())
    rows = panel.markers[~panel.markers["known"]].merge(panel.screening.drop(columns="mirna"))
    rows = rows[~rows["decision"].isin(["stand-in", "too weak", "mostly missing"]) & (area.low > 0.5)]
    rows = rows.assign(score=rows["rho"].abs()).sort_values("score", ascending=False, kind="stable")
    rows = rows.drop_duplicates("mirna", ignore_index=True)
    rows = rows.assign(disease_id=panel.disease_id, disease=panel.disease, rank=rows.index + 1, panel_auc=area.auc)
    broader = record.broader(pd.DataFrame({"start": rows["mirna"], "end": rows["disease_id"]}))
    return rows[["mirna", "disease_id", "disease", "score", "rank", "item", "rho", "p", "folds", "panel_auc"]].join(
        broader
    )


def _outputs(panel: Panel, candidates: pd.DataFrame, training: Patients) -> list[Output]:
    owner, rows = STUDY if training.is_study else COHORT, panel.visits
    rows = rows[own_rows(rows, bool(panel.ratios)) & ~rows["patient"].isin(training.unnamed)]
    risks = [risk_edges(panel, owner, panel.cohort, rows["patient"], rows[panel.kept], out_of_fold=True)]
    # On another platform the order of the risks holds, but not their size.
    if len(rows := panel.external) and not panel.ratios:
        risks.append(risk_edges(panel, COHORT, panel.settings.external, rows["patient"], rows[panel.kept]))
    nodes, pairs = panel.network.patients, panel.network.edges
    is_named = ~nodes["patient"].isin(training.unnamed).to_numpy()
    pairs = pairs[is_named[pairs["first"]] & is_named[pairs["second"]]]
    keys, clusters = pd.Index(patient_keys(owner, panel.cohort, nodes["patient"])), nodes["cluster"].to_numpy()
    similar = {
        "start": keys[pairs["first"]],
        "end": keys[pairs["second"]],
        "score": 1 - pairs["distance"] / len(panel.features()) ** 0.5,
        "distance": pairs["distance"],
        "start_cluster": clusters[pairs["first"]],
        "end_cluster": clusters[pairs["second"]],
    }
    associations = candidates.drop(columns="disease").rename(columns={"mirna": "start", "disease_id": "end"})
    return [
        Output(PREDICTED_ASSOC, associations, ends=[panel.disease_id]),
        Output(PREDICTED_RISK, pd.concat(risks, ignore_index=True), ends=[panel.disease_id]),
        Output(SIMILAR_TO[PATIENT], pd.DataFrame(similar)),
    ]
