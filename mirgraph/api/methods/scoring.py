"""Scoring unknown pairs, and writing them back as predictions."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, fields, replace

import numpy as np
import pandas as pd

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit
from mirgraph.algorithms.registry import DEFAULT_METHOD, METHODS, make_method
from mirgraph.api.common.arguments import several
from mirgraph.api.common.workers import workers
from mirgraph.api.runs.held_out import keep_test, start_test
from mirgraph.api.runs.inputs import read_inputs
from mirgraph.api.runs.materials import best_material
from mirgraph.api.runs.records import PANEL_METHOD, Scored, record_run
from mirgraph.errors import InputError, MethodError
from mirgraph.graph.known import Record
from mirgraph.graph.runs import Output
from mirgraph.graph.schema import PREDICTED_ASSOC
from mirgraph.graph.store import Graph, reads
from mirgraph.progress import stage

log = logging.getLogger(__name__)


def methods() -> pd.DataFrame:
    """The scoring methods: name, what each needs, its parameters with their defaults, and a summary."""
    rows = []
    for name in METHODS.names():
        kind = METHODS.get(name)
        defaults = [f"{each.name}={each.default}" for each in fields(kind) if each.name != "seed"]
        rows.append((name, list(kind.needs), defaults, " ".join((kind.__doc__ or "").split("\n\n")[0].split())))
    rows.append((PANEL_METHOD, ["cohort"], [], "A biomarker panel from a cohort; see `mirgraph panel fit --help`."))
    return pd.DataFrame(rows, columns=["method", "needs", "parameters", "summary"])


def rank_candidates(knowledge: Knowledge, fit: Fit, candidates: np.ndarray, top: int | None) -> pd.DataFrame:
    """The best of each disease's candidates. Equal scores go by the miRNA's name."""
    order = np.argsort(np.where(candidates, -fit.scores, np.inf), axis=1, kind="stable")[:, :top]
    rows, places = np.nonzero(np.take_along_axis(candidates, order, axis=1))
    columns = order[rows, places]
    return pd.DataFrame(
        {
            "mirna": knowledge.mirnas.take(columns),
            "disease_id": knowledge.diseases.take(rows),
            "score": fit.scores[rows, columns].astype(float),
            "rank": places + 1,
            **{name: matrix[rows, columns] for name, matrix in fit.extras.items()},
        }
    )


def _new_candidates(
    knowledge: Knowledge, fit: Fit, diseases: Sequence[str], record: Record, top: int | None
) -> pd.DataFrame:
    """What narrower diseases or other data sets know is not trained on as such, but is no prediction either."""
    candidates = np.ones(fit.scores.shape, bool) & knowledge.diseases.isin(diseases)[:, None]
    if fit.covered is not None:
        candidates &= fit.covered
    known = record.known()
    cells = np.stack([knowledge.diseases.get_indexer(known["end"]), knowledge.mirnas.get_indexer(known["start"])])
    candidates[*cells[:, (cells >= 0).all(axis=0)]] = False
    rows = rank_candidates(knowledge, fit, candidates, top)
    return rows.assign(**record.broader(rows.rename(columns={"mirna": "start", "disease_id": "end"})))


def score(
    graph: Graph,
    method: str = DEFAULT_METHOD,
    *,
    diseases: str | Sequence[str] = (),
    top: int | None = 100,
    parameters: Mapping[str, object] | None = None,
    seed: int = 0,
    study: str | None = None,
    material: str | None = None,
    datasets: str | Sequence[str] = (),
    dry_run: bool = False,
    cohort: str | None = None,
    outcome: str | None = None,
    case_below: float | None = None,
    case_above: float | None = None,
) -> Scored:
    """Score unknown pairs, and write each disease's `top` (None: all) as PREDICTED_ASSOC, unless `dry_run`.

    By default this covers the miRNAs and diseases that have a known association. `diseases` can name any others.
    `datasets` limits training to some association data sets, such as "hmdd:v2". The method "dann" fits a panel on
    `cohort` and `outcome`, for one disease. "measured" scores one `material`, by default the best measured.
    """
    if top is not None and top < 1:
        raise InputError(f"--top must be 1 or more, or all, not {top}.")
    diseases, datasets = several(diseases), several(datasets)
    if method.strip().lower() == PANEL_METHOD:
        from mirgraph.api.panel.fitting import score_panel

        if cohort is None or outcome is None or len(diseases) != 1 or study or datasets:
            raise InputError("dann takes --cohort, --outcome and one --disease, and no --study or --dataset.")
        return score_panel(
            graph,
            cohort=cohort,
            outcome=outcome,
            disease=diseases[0],
            case_below=case_below,
            case_above=case_above,
            parameters=parameters,
            seed=seed,
            dry_run=dry_run,
        )
    if any(each is not None for each in (cohort, outcome, case_below, case_above)):
        raise InputError("--cohort, --outcome, --case-below and --case-above belong to `--method dann`.")
    scorer = make_method(method, {"seed": seed, **(parameters or {})})
    if hasattr(scorer, "material") and "material" not in (parameters or {}):
        scorer = replace(scorer, material=material or best_material(graph, diseases))  # type: ignore[call-arg]
    elif material is not None:
        raise InputError("--material belongs to `--method measured`.")
    if study is not None and "study" not in (*scorer.needs, *scorer.uses):
        raise InputError(f"{scorer.name} does not use a study. Leave out --study, or use `--method hcrf`.")
    tables, detail = [*scorer.needs, *scorer.uses], scorer.target_detail
    inputs = read_inputs(
        graph,
        tables,
        diseases=diseases,
        study=study,
        datasets=datasets,
        target_detail=detail,
        known=scorer.learns_from_papers or None,
        widen=scorer.widened,
    )
    knowledge = inputs.knowledge
    with workers(), stage(f"Fitting {scorer.name}"):
        fit = scorer.fit(knowledge)
    for note in filter(None, [*fit.notes, scorer.reading]):
        log.info("%s", note)

    asked = list(knowledge.focus or knowledge.diseases)
    covered = [key for key in asked if key not in fit.skipped]
    for reason in dict.fromkeys(fit.skipped[key] for key in asked if key in fit.skipped):
        names = [inputs.disease_names[key] for key in asked if fit.skipped.get(key) == reason]
        more = f" and {len(names) - 3:,} more diseases" if len(names) > 3 else ""
        message = f"{scorer.name} cannot score {'; '.join(names[:3])}{more}: {reason.rstrip('.')}."
        if not covered:
            raise MethodError(message)
        log.warning("%s", message)

    test = None if dry_run else start_test(knowledge, fit)
    # No load can make a pair known between the choice of the candidates and their writing.
    with nullcontext() if dry_run else graph.writing():
        predictions, run_id = _new_candidates(knowledge, fit, covered, reads(Record.read)(graph), top), None
        if not dry_run:
            edges = predictions.rename(columns={"mirna": "start", "disease_id": "end"})
            run_id = record_run(
                graph,
                scorer.name,
                [Output(PREDICTED_ASSOC, edges, ends=covered, checked=True)],
                inputs.provenance,
                parameters={**asdict(scorer), "top": top},
                seed=scorer.seed,
                context=scorer.context(knowledge),
                model=fit.model,
            ).id
    if test and run_id:
        keep_test(graph, run_id, test)
    predictions.insert(2, "disease", predictions["disease_id"].map(inputs.disease_names))
    return Scored(predictions, run_id)
