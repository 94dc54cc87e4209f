"""Walks up and down a hierarchy, given as a table of children and parents."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd
from scipy import sparse

from mirgraph.algorithms.stats.incidence import incidence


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


def ancestors(terms: Iterable[str], parents: pd.DataFrame) -> list[list[str]]:
    """Each term, and then all those above it."""
    return [list(each) for each in semantic_values(terms, parents[["child", "parent"]], decay=1.0)]


def descendants(terms: Iterable[str], parents: pd.DataFrame) -> list[list[str]]:
    """Each term, and then all those below it."""
    return ancestors(terms, parents.rename(columns={"child": "parent", "parent": "child"}))


def among(terms: pd.Index, parents: pd.DataFrame) -> pd.DataFrame:
    """The edges that have both ends in `terms`."""
    return parents[parents["child"].isin(terms) & parents["parent"].isin(terms)]


def broader(terms: pd.Index, parents: pd.DataFrame) -> sparse.csr_array:
    """Terms x terms, in which each row marks the term itself and its ancestors, also by way of other terms."""
    above = pd.Series(ancestors(terms.tolist(), parents), terms, object).explode()
    return incidence(above.index.to_series(), above, terms, terms)
