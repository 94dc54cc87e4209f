"""The walk from terms up a hierarchy."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd


def semantic_values(terms: Iterable[str], parents: pd.DataFrame, decay: float = 0.5) -> list[dict[str, float]]:
    """Wang's (2007) contribution of each ancestor to each term: the best product of weights along a path up.

    `parents` has the columns child and parent, and may have a weight that replaces `decay` edge by edge.
    """
    above = defaultdict(list)
    weights = parents["weight"].tolist() if "weight" in parents else [decay] * len(parents)
    for child, parent, weight in zip(parents["child"].tolist(), parents["parent"].tolist(), weights, strict=True):
        above[child].append((parent, weight))
    result = []
    for term in terms:
        values, frontier = {term: 1.0}, [term]
        while frontier:
            child = frontier.pop()
            for parent, weight in above.get(child, ()):
                if values[child] * weight > values.get(parent, 0.0):
                    values[parent] = values[child] * weight
                    frontier.append(parent)
        result.append(values)
    return result
