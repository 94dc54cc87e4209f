from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, logsumexp

from mirgraph.algorithms.methods.chains.inference import Chains, Expectations
from mirgraph.algorithms.methods.chains.training import train, with_prior
from mirgraph.algorithms.methods.sequence_classifier import SequenceClassifier

CLASS_SPREAD = 4.0
"""The prior's width for a class's own weights, summed along the chain, in units of sigma."""


@dataclass(frozen=True, kw_only=True)
class HCRF(SequenceClassifier):
    """The hidden conditional random field of Guo et al. 2018, equations 4 to 7, with exact inference on a chain.

    Departures from the paper, and choices where it is silent:
    - L-BFGS replaces gradient ascent. The likelihood is not concave, so it runs from several seeded starts. Their
      probabilities are averaged, which makes ranks depend less on the seed than keeping the best does.
    - The features are those of `chains.sequences.observations`.
    - Each weight is a part that all classes share plus the class's own, which is divided by the chain's length.
      The shared part gives the states one meaning, and the division lets one prior suit studies of any size.
    """

    name = "hcrf"

    states: int = 3
    sigma: float = 1.0
    restarts: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("states", 1 <= self.states <= 20, "from 1 to 20")
        self.require("sigma", 1e-3 <= self.sigma <= 1e3, "from 0.001 to 1,000")
        self.require("restarts", 1 <= self.restarts <= 100, "from 1 to 100")

    def classify(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        field, rng = HiddenField(Chains(features), labels, self.states), np.random.default_rng(self.seed)
        loss = with_prior(field.loss, self.sigma)
        chances = [field.infer(train(loss, field.start(rng), self.iterations))[0] for _ in range(self.restarts)]
        return np.asarray(logsumexp(chances, axis=0) - np.log(self.restarts))


class HiddenField:
    """The likelihood. Its parameters are a bias for each class, the shared weights, then each class's own."""

    def __init__(self, chains: Chains, labels: np.ndarray, states: int) -> None:
        self.chains, self.states, self.classes = chains, states, int(labels.max()) + 1
        self.truth = np.eye(self.classes)[:, labels]
        self.own_scale = CLASS_SPREAD / chains.steps

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """Random parameters, under which states differ but classes hardly do."""
        size = self.states * (self.chains.width + self.states)
        return np.r_[np.zeros(self.classes), rng.normal(0, 0.5, size), rng.normal(0, 0.1, self.classes * size)]

    def weights(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each class's bias, its states x features weights, and its states x states weights."""
        parts = theta[self.classes :].reshape(1 + self.classes, self.states, -1)
        combined = parts[0] + self.own_scale * parts[1:]
        return theta[: self.classes], combined[..., : self.chains.width], combined[..., self.chains.width :]

    def infer(self, theta: np.ndarray) -> tuple[np.ndarray, Expectations]:
        """The log of equation 5, classes x chains, and the expectations behind it."""
        bias, emissions, transitions = self.weights(theta)
        expected = self.chains.expectations(emissions, transitions)
        return log_softmax(expected.log_total + bias[:, None], axis=0), expected

    def loss(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-likelihood of the labels, and its gradient."""
        chances, expected = self.infer(theta)
        error = np.exp(chances) - self.truth
        counts = np.concatenate([expected.emissions, expected.transitions], axis=-1)
        gradient = np.einsum("yn,ynsw->ysw", error, counts)
        parts = error.sum(axis=1), gradient.sum(axis=0).ravel(), self.own_scale * gradient.ravel()
        return -float((chances * self.truth).sum()), np.concatenate(parts)
