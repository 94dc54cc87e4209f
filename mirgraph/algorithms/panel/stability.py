"""How steady candidate reference miRNAs are. Input is samples x candidates, in log2 units or cycles, with no gaps."""

import numpy as np
import pandas as pd

FEWEST_CANDIDATES = 3


def genorm(logs: np.ndarray) -> pd.DataFrame:
    """geNorm (Vandesompele et al. 2002, doi:10.1186/gb-2002-3-7-research0034), with a row for each candidate.

    `m` is the mean standard deviation of its log ratios with all others. The worst is dropped and M found again,
    until two are left, which share `rank` 1. `v` is how much it changes the mean of all that rank above it.
    """
    covariance = np.cov(logs, rowvar=False)
    spread = np.sqrt(np.maximum(np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance, 0))
    count = len(spread)
    left, rank, v = list(range(count)), np.ones(count, dtype=int), np.full(count, np.nan)
    while len(left) > 2:
        with_it = logs[:, left].mean(axis=1)
        worst = left.pop(int(spread[np.ix_(left, left)].sum(axis=1).argmax()))
        rank[worst], v[worst] = len(left) + 1, (with_it - logs[:, left].mean(axis=1)).std(ddof=1)
    return pd.DataFrame({"m": spread.sum(axis=1) / (count - 1), "rank": rank, "v": v})


def _interactions(table: np.ndarray) -> np.ndarray:
    return np.asarray(table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean())


def _variances(logs: np.ndarray) -> np.ndarray:
    """Each candidate's own variance, once the amount of RNA in each sample is taken out."""
    count = logs.shape[1]
    squares = _interactions(logs).var(axis=0, ddof=1)
    return np.asarray(np.maximum((squares - squares.sum() / (count * (count - 1))) / (1 - 2 / count), 0))


def normfinder(logs: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """NormFinder's stability value (Andersen et al. 2004, doi:10.1158/0008-5472.CAN-04-0496). Lower is steadier.

    Without groups it is a standard deviation. With them, it adds a candidate's shrunken difference between the groups
    to the error of that difference.
    """
    if groups is None:
        return np.asarray(np.sqrt(_variances(logs)))
    parts = [logs[groups == group] for group in np.unique(groups)]
    noise = np.array([_variances(part) / len(part) for part in parts])
    differences = _interactions(np.array([part.mean(axis=0) for part in parts]))
    between = max((differences**2).sum() / ((len(parts) - 1) * (logs.shape[1] - 1)) - noise.mean(), 0)
    trust = between / np.maximum(between + noise, np.finfo(float).tiny)
    return np.asarray((trust * np.abs(differences) + np.sqrt(noise * (1 + trust))).mean(axis=0))
