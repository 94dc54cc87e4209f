"""Harrell's C-index: of two patients, how often the one with the higher score has the event first."""

import numpy as np

from mirgraph.algorithms.stats import roc

PAIRS_AT_ONCE = 2_000_000


def _influence(time: np.ndarray, event: np.ndarray, score: np.ndarray) -> tuple[float, np.ndarray]:
    """C, and each patient's pull on it, whose squares sum to its variance (the infinitesimal jackknife)."""
    # A patient who was censored at the time of an event outlived it. Two events at one time are no pair.
    stay = (2 * np.unique(time, return_inverse=True)[1] + ~event).astype(np.int32)
    rank = np.unique(score, return_inverse=True)[1].astype(np.int32)
    pairs, lead = np.zeros((2, len(time)))
    for rows in np.array_split(np.flatnonzero(event), 1 + event.sum() * len(time) // PAIRS_AT_ONCE):
        comparable = stay[rows, None] < stay
        for total, each in ((pairs, comparable), (lead, comparable * np.sign(rank[rows, None] - rank))):
            total[rows] += each.sum(axis=1)
            total += each.sum(axis=0)
    if not pairs.any():
        return np.nan, np.full(len(time), np.nan)
    somers = lead.sum() / pairs.sum()
    return float(somers + 1) / 2, (lead - somers * pairs) / pairs.sum()


def c_index(time: np.ndarray, event: np.ndarray, score: np.ndarray) -> roc.Area:
    """With its 95% interval. It is an AUC of pairs in time, so it has the same form."""
    value, influence = _influence(time, event, score)
    return roc.Area.of(value, influence @ influence)


def compare_c(time: np.ndarray, event: np.ndarray, first: np.ndarray, second: np.ndarray) -> roc.Difference:
    """The two-sided test of two scores of the same patients."""
    (one, own), (two, other) = (_influence(time, event, score) for score in (first, second))
    return roc.Difference.of(one - two, (own - other) @ (own - other))
