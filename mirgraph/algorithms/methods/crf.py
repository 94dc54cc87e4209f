from dataclasses import dataclass

import numpy as np

from mirgraph.algorithms.methods.chains.inference import Chains, Expectations
from mirgraph.algorithms.methods.chains.training import train, with_prior
from mirgraph.algorithms.methods.sequence_classifier import SequenceClassifier


@dataclass(frozen=True, kw_only=True)
class CRF(SequenceClassifier):
    """A linear-chain conditional random field (Lafferty et al. 2001), a comparator in table 2 of Guo et al. 2018.

    The paper gives no detail. Here every step of a training sequence carries its miRNA's label, the features are the
    HCRF's, and a miRNA's chance of a label is the mean of its steps' chances.
    """

    name = "crf"

    sigma: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("sigma", 1e-3 <= self.sigma <= 1e3, "from 0.001 to 1,000")

    def classify(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        field = LabelField(Chains(features), labels)
        theta = train(with_prior(field.loss, self.sigma), np.zeros(field.counts.size), self.iterations)
        # The first feature is the constant, so its expectation is the number of steps spent in each state.
        steps = field.infer(theta).emissions[0, :, :, 0].T
        return np.asarray(np.log(np.maximum(steps / field.chains.steps, 1e-300)))


class LabelField:
    """The likelihood. Each label's parameters are a weight for each feature, then one for each next label."""

    def __init__(self, chains: Chains, labels: np.ndarray) -> None:
        truth = np.eye(labels.max() + 1)[:, labels]
        self.chains = chains
        self.counts = np.hstack([truth @ chains.sums, np.diag(truth.sum(axis=1) * (chains.steps - 1))])
        # Labels never change along a chain, so each step's evidence is counted once for every step. Dividing the
        # feature weights by the length keeps the problem well conditioned.
        self.scale = np.r_[np.full(chains.width, 1 / chains.steps), np.ones(len(truth))]

    def weights(self, theta: np.ndarray) -> np.ndarray:
        return np.asarray(theta.reshape(self.counts.shape) * self.scale)

    def infer(self, theta: np.ndarray) -> Expectations:
        return self.chains.expectations(*np.split(self.weights(theta)[None], [self.chains.width], axis=-1))

    def loss(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-likelihood of the labels, and its gradient."""
        expected = self.infer(theta)
        counts = np.hstack([expected.emissions[0].sum(axis=0), expected.transitions[0].sum(axis=0)])
        value = expected.log_total.sum() - (self.weights(theta) * self.counts).sum()
        return float(value), ((counts - self.counts) * self.scale).ravel()
