"""A regression on few miRNAs.

Least-angle regression (Efron et al. 2004), the lasso's path, puts the miRNAs in order. The first few are then fitted
anew, as in the relaxed lasso. For a time to an event, the path follows martingale residuals.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from mirgraph.algorithms.panel.learners import Learner, Linear, fit_formula, fit_regression
from mirgraph.algorithms.panel.scaling import Scaler
from mirgraph.algorithms.panel.screening import mostly_missing
from mirgraph.algorithms.panel.table import TrainingTable
from mirgraph.algorithms.stats.correlation import pearson
from mirgraph.algorithms.stats.folds import patient_folds
from mirgraph.algorithms.survival.risk_sets import martingale_residuals

CHOOSING_FOLDS = 5
LEAST_WEIGHT = 0.1


@dataclass(frozen=True)
class Choice:
    count: int
    """How many miRNAs to add."""
    weight: float
    """How much of their fitted effect held up in patients who were left out."""


def _unexplained(table: TrainingTable, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The candidate features, and what the `fixed` ones leave of their standardised values and of the outcome."""
    free = np.setdiff1d(np.flatnonzero(table.is_mirna), fixed)
    usable = free[~mostly_missing(table.x)[free]]
    candidates = usable if len(usable) or len(fixed) else free
    x = table.x[:, np.concatenate([fixed, candidates])]
    x = Scaler.coarse(x).scale(x)
    x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)
    base, z, outcome = x[:, : len(fixed)], x[:, len(fixed) :], table.severity
    if len(fixed) and (follow_up := table.follow_up):
        outcome = martingale_residuals(follow_up.time, follow_up.event, fit_regression(base, table).predict(base))
    both = np.column_stack([z, outcome - outcome.mean()])
    if len(fixed):
        both -= base @ (np.linalg.pinv(base) @ both)
    return candidates, both[:, :-1], both[:, -1] / (both[:, -1].std() or 1)


def _entering(z: np.ndarray, outcome: np.ndarray, most: int) -> list[int]:
    """The first columns to enter the path, in order."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path

    if most < 1 or not z.size:
        return []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # It skips a copy of a column.
        return list(lars_path(z, outcome, method="lar", max_iter=most, return_path=False)[1]) or [0]


def _choose(z: np.ndarray, outcome: np.ndarray, folds: np.ndarray, most: int) -> Choice:
    predicted = np.zeros((len(z), most))
    for fold in np.unique(folds):
        held = folds == fold
        seen, known = z[~held], outcome[~held]
        order = _entering(seen, known, most)
        for count in range(1, most + 1):
            columns = order[:count]
            predicted[held, count - 1] = z[np.ix_(held, columns)] @ np.linalg.lstsq(seen[:, columns], known)[0]
    best = int(pearson(predicted, outcome).argmax())
    slope = predicted[:, best] @ outcome / (predicted[:, best] @ predicted[:, best] or 1)
    return Choice(best + 1, float(np.clip(slope, LEAST_WEIGHT, 1)))


def fit_sparse(
    table: TrainingTable, fixed: np.ndarray, size: int, seed: int, choice: Choice | None = None
) -> tuple[Learner, Choice]:
    """The `fixed` features, and miRNAs up to `size` in all. Folds of these rows choose how many, unless given."""
    candidates, z, outcome = _unexplained(table, fixed)
    room = min(size - table.is_mirna[fixed].sum(), len(candidates))
    if choice is None:
        folds = patient_folds(table.patients, table.strata, CHOOSING_FOLDS, seed)
        choice = _choose(z, outcome, folds, room) if room > 0 else Choice(0, 1)
    learner = fit_formula(table, np.concatenate([fixed, candidates[_entering(z, outcome, choice.count)]]))
    if len(fixed) and isinstance(joint := learner.fitted, Linear):
        # The miRNAs were picked from many for their fit, and the fixed items were not. So only their effect shrinks.
        alone = fit_regression(learner.scaler.scale(table.x[:, learner.features])[:, : len(fixed)], table)
        slopes = np.pad(alone.slopes, (0, len(joint.slopes) - len(fixed)))
        shares = [choice.weight, 1 - choice.weight]
        mixed = Linear(np.dot(shares, [joint.slopes, slopes]), float(np.dot(shares, [joint.bias, alone.bias])))
        learner = replace(learner, fitted=mixed)
    return learner, choice


def fit_each_size(table: TrainingTable, most: int) -> list[Learner]:
    """Regressions on the first miRNA of the path, on the first two, and so on."""
    candidates, z, outcome = _unexplained(table, np.empty(0, dtype=int))
    order = candidates[_entering(z, outcome, most)]
    return [fit_formula(table, order[:count]) for count in range(1, len(order) + 1)]
