from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from mirgraph.algorithms.methods.chains.inference import Chains, Expectations
from mirgraph.algorithms.methods.sequence_classifier import SequenceClassifier

# Levels have variance 1. Without a floor, a state collapses on the many cells that read exactly 0.
MIN_VARIANCE = 0.01


@dataclass(frozen=True, kw_only=True)
class HMM(SequenceClassifier):
    """Hidden Markov models, a comparator in table 2 of Guo et al. 2018.

    The paper gives no detail. Here each label has its own model of the expression level, with Gaussian emissions and
    a uniform first state, trained by Baum-Welch from the level's quantiles. Bayes' rule then gives the label.
    """

    name = "hmm"

    states: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("states", 1 <= self.states <= 20, "from 1 to 20")

    def classify(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        levels = features[..., 1]
        models = [baum_welch(levels[labels == each], self.states, self.iterations) for each in np.unique(labels)]
        chains = powers(levels)
        likelihood = np.array([model.infer(chains).log_total[0] for model in models])
        return np.asarray(log_softmax(likelihood + np.log(np.bincount(labels))[:, None], axis=0))


def powers(levels: np.ndarray) -> Chains:
    """1, x and x squared, in which a Gaussian's log density is linear."""
    return Chains(levels[..., None] ** np.arange(3))


@dataclass(frozen=True)
class GaussianChain:
    means: np.ndarray
    variances: np.ndarray
    transitions: np.ndarray

    def infer(self, chains: Chains) -> Expectations:
        mean, variance = self.means, self.variances
        constant = -(mean**2 / variance + np.log(2 * np.pi * variance)) / 2 - np.log(len(mean)) / chains.steps
        emissions = np.column_stack([constant, mean / variance, -0.5 / variance])
        return chains.expectations(emissions[None], np.log(self.transitions)[None])


def baum_welch(levels: np.ndarray, states: int, iterations: int) -> GaussianChain:
    """Fit one model to all rows of `levels`."""
    chains, last = powers(levels), -np.inf
    means = np.quantile(levels, (np.arange(states) + 0.5) / states)
    model = GaussianChain(
        means, np.full(states, max(levels.var(), MIN_VARIANCE)), np.full((states, states), 1 / states)
    )
    for _ in range(iterations):
        expected = model.infer(chains)
        likelihood = expected.log_total.sum()
        if likelihood - last < 1e-6 * levels.size:
            break
        # The small counts keep a state or a step that is never used from dividing by 0.
        visits, total, squares = expected.emissions[0].sum(axis=0).T + np.array([[1e-9], [0], [0]])
        moves, means, last = expected.transitions[0].sum(axis=0) + 1e-9, total / visits, likelihood
        variances = np.maximum(squares / visits - means**2, MIN_VARIANCE)
        model = GaussianChain(means, variances, moves / moves.sum(axis=1, keepdims=True))
    return model
