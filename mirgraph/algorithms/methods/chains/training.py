"""Maximum a posteriori training of a conditional random field."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From parameters to the negative log-likelihood and its gradient."""


def with_prior(loss: Loss, sigma: float) -> Loss:
    """`loss` under a Gaussian prior: the negative of equation 7 of Guo et al. 2018."""

    def penalised(theta: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(theta)
        return value + theta @ theta / (2 * sigma**2), gradient + theta / sigma**2

    return penalised


def train(loss: Loss, start: np.ndarray, iterations: int) -> np.ndarray:
    """The parameters that L-BFGS reaches from `start`, on converging or after `iterations`."""
    options = {"maxiter": iterations, "ftol": 1e-6, "maxcor": 20}
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
