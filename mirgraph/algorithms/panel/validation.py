"""Cross-validation by patient, and the paper's 2:1:1 holdout."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel
from threadpoolctl import threadpool_limits

from mirgraph.algorithms.panel.dann import DANN
from mirgraph.algorithms.panel.learners import Learner, Model
from mirgraph.algorithms.panel.models import train_models
from mirgraph.algorithms.panel.screening import spearman
from mirgraph.algorithms.panel.settings import MODELS, PanelSettings
from mirgraph.algorithms.panel.sparse import fit_each_size
from mirgraph.algorithms.panel.table import TrainingTable
from mirgraph.algorithms.stats import roc
from mirgraph.algorithms.stats.folds import patient_folds
from mirgraph.algorithms.tasks import task
from mirgraph.progress import counted

SIZES_TRIED = 10


@dataclass(frozen=True, eq=False)
class Validated:
    models: dict[str, Model]
    """Trained on all rows."""
    choices: pd.DataFrame
    scores: pd.DataFrame
    """For each row its `fold`, and out of fold each model's risk (NAME) and call (NAME_positive)."""
    stability: dict[str, np.ndarray]
    """For each model and feature, the share of the folds that chose it."""
    by_size: list[np.ndarray]
    """The out-of-fold outputs of regressions on one miRNA, on two, and so on."""
    holdout: pd.DataFrame


class _Trained(NamedTuple):
    models: dict[str, Model]
    choices: pd.DataFrame
    by_size: list[Learner]


def _train(
    table: TrainingTable, rows: np.ndarray, verification: np.ndarray | None, settings: PanelSettings
) -> _Trained:
    # One thread, so that sums are added in the same order on any machine and backend.
    with threadpool_limits(1):
        own, is_fold = table.rows(rows), verification is None and not rows.all()
        models, choices = train_models(own, settings, None if verification is None else table.rows(verification))
        sizes = fit_each_size(own, max(settings.size, SIZES_TRIED)) if is_fold and "sparse" in models else []
        return _Trained(models, choices, sizes)


def validate(table: TrainingTable, settings: PanelSettings) -> Validated:
    """Train on each fold, on all rows and, where there is a DANN, on the holdout's training half."""
    folds = patient_folds(table.patients, table.strata, settings.folds, settings.seed)
    quarter = patient_folds(table.patients, table.strata, 4, settings.seed)
    parts = {"training": quarter % 2 == 0, "verification": quarter == 1, "test": quarter == 3}
    splits: list[tuple[np.ndarray, np.ndarray | None]] = [(folds != fold, None) for fold in range(-1, settings.folds)]
    splits += [] if table.follow_up else [(parts["training"], parts["verification"])]
    results = Parallel(return_as="generator")(task(_train, table, *split, settings) for split in splits)
    whole, *others = counted(results, "Fitting and validating", len(splits))
    by_fold: list[_Trained] = others[: settings.folds]

    def out_of_fold(learners: list[Learner]) -> np.ndarray:
        output = np.empty(len(folds))
        for fold, learner in enumerate(learners):
            output[folds == fold] = learner.output(table.x[np.ix_(folds == fold, learner.features)])
        return output

    scores, stability = {"fold": folds + 1}, {}
    for name in (name for name in MODELS if name in whole.models):
        models = [each.models[name] for each in by_fold]
        output = out_of_fold([model.learner for model in models])
        risk = np.select([folds == fold for fold in range(settings.folds)], [each.risk_of(output) for each in models])
        scores |= {name: risk, f"{name}_positive": risk >= np.array([model.cutoff for model in models])[folds]}
        chosen = np.concatenate([model.learner.features for model in models])
        stability[name] = np.bincount(chosen, minlength=table.x.shape[1]) / settings.folds
    by_size = [out_of_fold(list(own)) for own in zip(*(each.by_size for each in by_fold), strict=False)]
    holdout = pd.DataFrame() if table.follow_up else _holdout(table, others[-1].models, parts)
    return Validated(whole.models, whole.choices, pd.DataFrame(scores), stability, by_size, holdout)


def _holdout(table: TrainingTable, models: dict[str, Model], parts: dict[str, np.ndarray]) -> pd.DataFrame:
    """The paper's R of the training and test sets, as Spearman's rho with the severity, for ANN I too."""
    outputs = {}
    for name in (name for name in MODELS if name in models):
        learner = models[name].learner
        x = table.x[:, learner.features]
        outputs[name] = learner.output(x, table.patients)
        if name == "dann" and isinstance(learner.fitted, DANN):
            outputs["ann1"] = learner.fitted.first.predict(learner.scaler.scale(x))
    matrix, test = np.column_stack(list(outputs.values())), parts["test"]
    areas = [roc.area(table.case[test], output[test], table.patients[test]) for output in outputs.values()]
    return pd.DataFrame(
        {
            "model": list(outputs),
            **{f"rho_{part}": spearman(matrix[rows], table.severity[rows]) for part, rows in parts.items()},
            "auc_test": [area.auc for area in areas],
            "auc_low": [area.low for area in areas],
            "auc_high": [area.high for area in areas],
        }
    )
