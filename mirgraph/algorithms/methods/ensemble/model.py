"""One model of the ensemble: a ridge logistic regression as the starting margin, and XGBoost's trees on top."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from mirgraph.algorithms.methods.ensemble.evidence.block import Features
from mirgraph.algorithms.methods.ensemble.examples import Examples
from mirgraph.algorithms.methods.ensemble.features import POPULARITY, table
from mirgraph.algorithms.stats.boosting import load_xgboost
from mirgraph.algorithms.stats.trees import train_booster

PRIOR = "fame/prior"
# A fixed number, so that the time is predictable. With the ridge, Newton's method needs few.
NEWTON_STEPS = 7
# In log-odds. Far from the optimum a full step can overshoot, so those of weights and group effects are cut to these.
LONGEST_STEP, LONGEST_EFFECT_STEP = 0.5, 1.5
# A feature with a smaller range is constant but for rounding, as when its source is not loaded.
LEAST_RANGE = 1e-4
# In standard deviations. Scoring meets a larger record than any mask showed, so fame must not be extrapolated far.
# Evidence about a pair is rare, and its long tail is the signal.
POPULARITY_LIMIT, EVIDENCE_LIMIT = 5.0, 20.0
# The trees start from this share of the regression, and of its intercepts for each disease.
LINEAR_SHARE, EFFECT_SHARE = 0.75, 0.5
# Masks repeat the same pairs, which is no new evidence, so the ridge grows with this power of the repeats.
RIDGE, REPEATS_POWER = 100.0, 1.5
# The ridge is divided by these for the regressions on popularity and on a disease's growth, which have fewer features.
POPULARITY_EASING, GROWTH_EASING = 10, 3
# Features overlap heavily and hidden pairs are few, so each tree sees a part of both, and its leaves are shrunk hard.
BOOSTING = {"objective": "binary:logistic", "max_bin": 32, "subsample": 0.5, "colsample_bytree": 0.3, "lambda": 100}


@dataclass(frozen=True, eq=False)
class Scorer:
    """Log-odds of a pair, up to a constant. With no features it gives the prior, which rests on degrees alone."""

    names: list[str] = field(default_factory=list)
    centre: np.ndarray = field(default_factory=lambda: np.zeros(0))
    scale: np.ndarray = field(default_factory=lambda: np.zeros(0))
    weights: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))
    """Two rows: the linear part of the score, and the model of popularity alone."""
    intercepts: np.ndarray = field(default_factory=lambda: np.zeros(2))
    trees: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=np.uint8))
    """The booster's bytes, in XGBoost's own stable format."""

    def booster(self) -> Any:
        return load_xgboost().Booster({"nthread": 1}, model_file=bytearray(self.trees.tobytes()))

    def inputs(self, features: Features, shape: tuple[int, int]) -> np.ndarray:
        x = table({name: features[name] for name in self.names}, shape)
        return _standardise(x, self.names, self.centre, self.scale)

    def score(self, features: Features, shape: tuple[int, int]) -> np.ndarray:
        """Two matrices of this `shape`: the scores, and what popularity alone predicts."""
        scores = np.broadcast_to(features[PRIOR], (2, *shape)).astype(float)
        if self.names:
            x = self.inputs(features, shape)
            learned = np.einsum("ij,kj->ki", x, self.weights.astype(np.float32)) + self.intercepts[:, None]
            learned[0] += self.booster().inplace_predict(x, predict_type="margin")
            scores += learned.reshape(scores.shape)
        return scores

    def contributions(self, features: Features, width: int, column: int) -> pd.Series:
        """For one cell of a single disease's features, each feature's part in the score, and the "base" left over."""
        prior = float(np.broadcast_to(features[PRIOR], (1, width))[0, column])
        if not self.names:
            return pd.Series({PRIOR: prior, "base": 0.0})
        x = self.inputs(features, (1, width))[[column]]
        shapley = self.booster().predict(load_xgboost().DMatrix(x, nthread=1), pred_contribs=True)[0]
        parts = pd.Series(shapley + np.append(x[0] * self.weights[0], self.intercepts[0]), [*self.names, "base"])
        typical = self.centre[self.names.index(PRIOR)] if PRIOR in self.names else prior
        return parts.add(pd.Series({PRIOR: prior - typical, "base": typical}), fill_value=0.0)


def _popular(names: list[str]) -> np.ndarray:
    return np.array([name.split("/")[0] in POPULARITY for name in names])


def _standardise(x: np.ndarray, names: list[str], centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    x -= centre
    x /= scale
    limit = np.where(_popular(names), POPULARITY_LIMIT, EVIDENCE_LIMIT).astype(np.float32)
    return np.clip(x, -limit, limit, out=x)


def regress(
    x: np.ndarray, y: np.ndarray, offset: np.ndarray, ridge: float, group: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge logistic regression by Newton's method: the weights with the intercept last, and each row's group effect.

    Groups, which must be contiguous, get standard normal intercepts. Those are eliminated from each step's system.
    """
    x = np.ascontiguousarray(np.column_stack([x, np.ones(len(x), dtype=np.float32)]))
    penalty = np.append(np.full(x.shape[1] - 1, ridge), 1.0)
    weights = np.zeros(x.shape[1])
    _, starts, member = np.unique(np.zeros(len(x)) if group is None else group, True, True)
    effects = np.zeros(len(starts))
    groups = sparse.csr_array((np.ones(len(x), np.float32), np.arange(len(x)), np.append(starts, len(x))))
    for _ in range(NEWTON_STEPS):
        fitted = expit(offset + x @ weights.astype(np.float32) + effects[member]).astype(np.float32)
        variance, error = fitted * (1 - fitted), y - fitted
        # A matrix times its own transpose takes half the work.
        weighted = x * np.sqrt(variance)[:, None]
        hessian, gradient = weighted.T @ weighted + np.diag(penalty), error @ x - penalty * weights
        coupling = (groups.multiply(variance) @ x).astype(float)
        stiffness = np.add.reduceat(variance, starts) + (np.inf if group is None else 1.0)
        pull = np.add.reduceat(error, starts) - effects
        reduced = coupling.T / stiffness
        step = np.linalg.solve(hessian - reduced @ coupling, gradient - reduced @ pull)
        damping = 1 / max(1.0, np.abs(step).max() / LONGEST_STEP)
        weights += damping * step
        effects += damping * np.clip((pull - coupling @ step) / stiffness, -LONGEST_EFFECT_STEP, LONGEST_EFFECT_STEP)
    return weights, effects[member]


def train_scorer(examples: Examples | None, *, rounds: int, depth: int, eta: float, seed: int) -> Scorer:
    """Learn which miRNAs a disease gains, and then how many.

    How many a disease gains is erratic, and would swamp the question of which. So the regression and the trees see
    each disease of each mask with an intercept of its own, and a last small regression learns to predict that.
    """
    if examples is None or not (varied := np.ptp(examples.x, axis=0) > LEAST_RANGE).any():
        return Scorer()
    names = [name for name, keep in zip(examples.names, varied, strict=True) if keep]
    x, y = np.ascontiguousarray(examples.x[:, varied]), examples.y.astype(np.float32)
    offset = examples.offset + examples.x[:, examples.names.index(PRIOR)]
    centre, scale = x.mean(axis=0, dtype=float).astype(np.float32), x.std(axis=0, dtype=float).astype(np.float32)
    x = _standardise(x, names, centre, scale)
    ridge = RIDGE * examples.repeats**REPEATS_POWER

    weights = np.zeros((2, len(names) + 1))
    linear, effects = regress(x, y, offset, ridge, examples.group)
    weights[0] = LINEAR_SHARE * linear
    weights[0, -1] = linear[-1]
    margin = offset + x @ weights[0, :-1] + weights[0, -1]
    parameters = {**BOOSTING, "max_depth": depth, "eta": eta, "seed": seed}
    booster = train_booster(x, y, margin + EFFECT_SHARE * effects, rounds, parameters)
    margin += booster.inplace_predict(x, predict_type="margin")

    popular = _popular(names)
    weights[1, np.append(popular, True)] = regress(x[:, popular], y, offset, ridge / POPULARITY_EASING, examples.group)[
        0
    ]
    # The features of the disease alone, whose names say so.
    level = popular & np.array([name.split("/")[1].startswith("disease") for name in names])
    for row, fitted in enumerate((margin, offset + x @ weights[1, :-1] + weights[1, -1])):
        weights[row, np.append(level, True)] += regress(x[:, level], y, fitted, ridge / GROWTH_EASING)[0]
    trees = np.frombuffer(booster.save_raw("ubj"), dtype=np.uint8)
    return Scorer(names, centre, scale, weights[:, :-1], weights[:, -1], trees)
