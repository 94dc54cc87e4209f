"""Items that restate the outcome."""

import numpy as np
import pandas as pd

from mirgraph.algorithms.panel.items import Coding
from mirgraph.algorithms.panel.outcome import FEWEST_IN_CLASS
from mirgraph.algorithms.panel.screening import spearman
from mirgraph.algorithms.stats import roc
from mirgraph.algorithms.stats.correlation import pearson

LEAK_CORRELATION = 0.95
LEAK_AUC = 0.99
FEWEST_ROWS = 15


def find_leaks(
    x: np.ndarray, number: np.ndarray, case: np.ndarray, coding: Coding, is_mirna: np.ndarray
) -> dict[str, str]:
    """Each such item, with the evidence. `number` and `case` are a severity and its class, or a time and its event."""
    enough = (~np.isnan(x)).sum(axis=0) >= FEWEST_ROWS
    closest = np.abs([spearman(x, number), pearson(x, number), pearson(x, case * 1.0)]).max(axis=0)
    leaks = {
        coding.items[feature]: f"correlation {closest[feature]:.3f}"
        for feature in np.flatnonzero(enough & (closest >= LEAK_CORRELATION))
    }
    # A measurement that defines the diagnosis separates the classes without correlating perfectly. A miRNA is spared
    # this test: no diagnosis is defined by one, and some do separate tumour from normal tissue.
    items = np.array(coding.items)
    for item in coding.items_of(np.flatnonzero(enough & ~is_mirna)):
        block = x[:, items == item]
        rows = ~np.isnan(block[:, 0])
        own, score = case[rows], block[rows, 0]
        if block.shape[1] > 1:
            score = pd.Series(own).groupby(block[rows].argmax(axis=1)).transform("mean").to_numpy()
        if min(own.sum(), (~own).sum()) >= FEWEST_IN_CLASS:
            auc = roc.area(own, score).auc
            if max(auc, 1 - auc) >= LEAK_AUC:
                leaks.setdefault(item, f"AUC {max(auc, 1 - auc):.3f}")
    return leaks
