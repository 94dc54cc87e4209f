"""The rival models, trained on the same rows. Every choice, down to the cut-off, is made on those rows."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from mirgraph.algorithms.panel.dann import CANDIDATES, DANN, fit_dann
from mirgraph.algorithms.panel.learners import Learner, Linear, Model, fit_formula, fit_linear, fit_regression
from mirgraph.algorithms.panel.scaling import Scaler
from mirgraph.algorithms.panel.screening import Screen
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.sparse import Choice, fit_sparse
from mirgraph.algorithms.panel.table import TrainingTable
from mirgraph.algorithms.stats import roc
from mirgraph.algorithms.stats.folds import patient_folds
from mirgraph.algorithms.stats.trees import Trees, as_trees, train_booster
from mirgraph.algorithms.survival.risk_sets import baseline_hazard

INNER_FOLDS = 5
# In log-odds for one standard deviation of output. Risk must rise with the output even where it predicts nothing.
FLATTEST = 0.1
EVENTS_PER_ITEM = 10
"""With this many events for each clinical item, a Cox model takes them all, and so is the hardest rival it can be."""


@dataclass
class _Learned:
    learners: dict[str, Learner] = field(default_factory=dict)
    sparse: dict[str, Choice] = field(default_factory=dict)
    divisions: pd.DataFrame = field(default_factory=pd.DataFrame)


def model_names(table: TrainingTable) -> list[str]:
    """The models that the table allows, the default panel first."""
    mirnas, clinical = table.is_mirna.any(), not table.is_mirna.all()
    is_timed = table.follow_up is not None
    allowed = {"dann": not is_timed, "linear": not is_timed or (mirnas and clinical), "sparse": mirnas}
    return [name for name, fits in (allowed | {"clinical": clinical, "mirna": mirnas, "xgboost": True}).items() if fits]


def _fit_trees(table: TrainingTable, features: np.ndarray, seed: int) -> Learner:
    scaler, target = Scaler.of(table.x[:, features]), table.target
    if follow_up := table.follow_up:
        # XGBoost marks censoring by the sign, which a time of 0 lacks.
        objective, start, target = "survival:cox", 0, np.where(follow_up.event, 1, -1) * (follow_up.time + 1)
    elif table.continuous:
        objective, start = "reg:squarederror", target.mean()
    else:
        objective, start = "binary:logistic", logit(target.mean())
    parameters = {"objective": objective, "max_depth": 3, "eta": 0.08, "subsample": 0.7, "max_bin": 64, "seed": seed}
    rounds = int(np.clip(4 * np.sqrt(follow_up.event.sum() if follow_up else len(target)), 30, 300))
    booster = train_booster(scaler.scale(table.x[:, features]), target, np.full(len(target), start), rounds, parameters)
    return Learner(features, scaler, as_trees(booster))


def _learn_classes(
    table: TrainingTable, screen: Screen, settings: PanelSettings, like: _Learned, verification: TrainingTable | None
) -> _Learned:
    panel, _ = screen.select(np.ones_like(table.forced), table.forced, settings)
    features = {"dann": panel, "linear": panel}
    if table.is_mirna.any():
        features["mirna"] = screen.ranked(table.is_mirna)[:1]
    if not table.is_mirna.all():
        features["clinical"], _ = screen.select(~table.is_mirna, table.forced, settings)

    learners, divisions = {"xgboost": _fit_trees(table, panel, settings.seed)}, {}
    for name, columns in features.items():
        scaler = Scaler.of(table.x[:, columns])
        x = scaler.scale(table.x[:, columns])
        fitted: DANN | Linear | Trees
        if name in ("linear", "mirna"):
            fitted = fit_regression(x, table)
        else:
            earlier = like.learners[name].fitted if like.learners else None
            candidates = [(earlier.m, earlier.division)] if isinstance(earlier, DANN) else CANDIDATES
            check = (scaler.scale(verification.x[:, columns]), verification.severity) if verification else None
            fitted, divisions[name] = fit_dann(
                x, table.target, table.case, table.patients, settings.seed, candidates, check
            )
        learners[name] = Learner(columns, scaler, fitted)
    return _Learned(learners, divisions=divisions["dann"])


def _learn(
    table: TrainingTable, settings: PanelSettings, like: _Learned, verification: TrainingTable | None = None
) -> _Learned:
    """Screen, scale and fit. Networks keep the m and division of those in `like`, and sparse models their size."""
    screen, names = Screen.of(table.x, table.severity, table.patients, settings), model_names(table)
    fixed = {"sparse": np.flatnonzero(table.forced)}
    learned = _Learned() if table.follow_up else _learn_classes(table, screen, settings, like, verification)
    if table.follow_up and "mirna" in names:
        learned.learners["mirna"] = fit_formula(table, screen.ranked(table.is_mirna)[:1])
    if table.follow_up and "clinical" in names:
        clinical = np.flatnonzero(~table.is_mirna & (~screen.sparse | table.forced))
        if not 0 < len(clinical) <= min(table.follow_up.event.sum() / EVENTS_PER_ITEM, settings.max_items):
            clinical, _ = screen.select(~table.is_mirna, table.forced, settings)
        learned.learners["clinical"] = fit_formula(table, clinical)
        fixed["linear"] = np.union1d(clinical, fixed["sparse"])
    for name in fixed.keys() & names:
        learned.learners[name], learned.sparse[name] = fit_sparse(
            table, fixed[name], settings.size, settings.seed, like.sparse.get(name)
        )
    if table.follow_up:
        learned.learners["xgboost"] = _fit_trees(table, learned.learners[names[0]].features, settings.seed)
    return replace(learned, learners={name: learned.learners[name] for name in names})


def train_models(
    table: TrainingTable, settings: PanelSettings, verification: TrainingTable | None = None
) -> tuple[dict[str, Model], pd.DataFrame]:
    """Every model that the table allows, and the rho of each candidate for DANN's ANN II.

    Fitted outputs flatter a model, so the calibration and the cut-off come from patients whom it has not seen: those
    in `verification`, or else those of inner folds, in which the screening is done again.
    """
    learned = _learn(table, settings, _Learned(), verification)
    if verification:
        outputs = {name: each.output(verification.x[:, each.features]) for name, each in learned.learners.items()}
    else:
        outputs = {name: np.empty(len(table.case)) for name in learned.learners}
        folds = patient_folds(table.patients, table.strata, INNER_FOLDS, settings.seed)
        for fold in np.unique(folds):
            held = folds == fold
            for name, each in _learn(table.rows(~held), settings, learned).learners.items():
                outputs[name][held] = each.output(table.x[np.ix_(held, each.features)])
    unseen = verification or table
    return {name: _calibrate(each, outputs[name], unseen) for name, each in learned.learners.items()}, learned.divisions


def _calibrate(learner: Learner, output: np.ndarray, table: TrainingTable) -> Model:
    flattest = FLATTEST / max(output.std(), 0.01)
    if follow_up := table.follow_up:
        slope = max(fit_regression(output[:, None], table).slopes[0], flattest)
        hazard = baseline_hazard(follow_up.time, follow_up.event, slope * (output - output.mean()), follow_up.horizon)
        model = Model(learner, Linear(np.array([slope]), float(np.log(hazard) - slope * output.mean())), 0, timed=True)
        # A cut-off that is searched for flatters a prognostic marker, so the risk groups are halves.
        return replace(model, cutoff=float(np.median(model.risk_of(output))))
    calibration = fit_linear(output[:, None], table.case, logistic=True)
    if calibration.slopes[0] < flattest:
        calibration = Linear(np.array([flattest]), float(logit(table.case.mean()) - flattest * output.mean()))
    model = Model(learner, calibration, 0)
    return replace(model, cutoff=roc.best_cutoff(table.case, model.risk_of(output)))
