"""The features that need no known miRNA of the disease, and so serve every model of the ensemble."""

import numpy as np
from scipy import sparse

from mirgraph.algorithms.ensemble.snapshot import Snapshot, scaled

Features = dict[str, np.ndarray]


def log_lift(seen: np.ndarray, expected: np.ndarray, prior: float) -> np.ndarray:
    return np.asarray(np.log((seen + prior) / (expected + prior)))


def strongest(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Like `weights @ values`, with the greatest term in place of the sum. Nothing is negative, and most
    `values` are 0."""
    by_column, weights = sparse.csr_array(values.T), np.ascontiguousarray(weights.T)
    best = np.zeros((values.shape[1], weights.shape[1]), dtype=np.float32)
    # With the fullest columns first, those that have a k-th entry are a slice.
    counts = np.diff(by_column.indptr)
    order = np.argsort(-counts)
    for k, reach in enumerate(np.searchsorted(-counts[order], -np.arange(counts.max()))):
        entries = by_column.indptr[order[:reach]] + k
        np.maximum(best[:reach], weights[by_column.indices[entries]] * by_column.data[entries, None], out=best[:reach])
    return best[np.argsort(order)].T


def mirna_side(s: Snapshot) -> Features:
    facts, degree = s.mirnas, s.mirna_degree
    features = {
        "fame/mirna": np.log((degree + 0.5) / s.pairs),
        "fame/mirna squared": np.log(degree + 0.5) ** 2,
        "fame/mirna unstudied": degree == 0,
        "fame/mirna once": degree == 1,
        "fame/company": (s.links.T @ np.log((s.disease_degree + 1) / s.pairs) - 5) / (degree + 1),
        "traits/level": facts.level,
        "traits/spread": facts.spread,
        "traits/number": facts.number,
        # Traits matter most while a miRNA's own record is short.
        "traits/early level": (facts.level - 4) / (degree + 2),
        "traits/early number": (facts.number - 5.5) / (degree + 2),
        "traits/early kin": np.log1p(facts.kinship @ degree) / (degree + 2),
        "traits/namesakes": log_lift(facts.namesake @ degree, facts.namesake @ np.ones_like(degree) * degree, 1),
    }
    if s.pmid.any():
        features["fame/papers a pair"] = log_lift(np.bincount(s.column, minlength=len(degree)), degree, 1)
        features["trend/mirna papers"] = attention(s, s.column, 0.2)
        features["fame/mirna papers"] = attention(s, s.column, np.inf)
    return {name: values[None] for name, values in features.items()}


def attention(s: Snapshot, owner: np.ndarray, memory: float) -> np.ndarray:
    """The log of each disease's or miRNA's share of papers, in which older papers fade."""
    weights = np.exp(-s.age / memory) / s.paper_size
    size = len(s.rows if owner is s.row else s.columns)
    return np.log(np.bincount(owner, weights / weights.sum(), size) + 0.3 / s.pairs, dtype=np.float32)


def related_diseases(s: Snapshot, diseases: np.ndarray) -> Features:
    """Votes of the diseases near these in the ontology. Sparse products keep each row independent of the others."""
    facts = s.record.diseases
    related = s.towards(facts.related, diseases)
    near = sparse.csr_array(related**2)
    nearest = sparse.csr_array(related**4 / np.sqrt(s.disease_degree + 1))
    broader = sparse.csr_array(s.towards(facts.broader, diseases))
    narrower = sparse.csr_array(s.towards(facts.broader.T, diseases))
    seen, expected = near @ s.known, near @ s.expected
    share = (s.mirna_degree + 0.5) / s.pairs
    support = s.support.sum(axis=0) + 0.3
    support /= support.sum()
    return {
        "diseases/lift": log_lift(seen, expected, 0.1),
        "diseases/share": np.log((nearest @ s.known / share + 0.02) / (nearest @ s.disease_degree + 0.02)[:, None]),
        "diseases/papers": np.log((near @ s.support / support + 1) / (near @ s.support.sum(axis=1) + 1)[:, None]),
        "diseases/strongest": strongest(related**2, s.support),
        "diseases/broader": log_lift(broader @ s.known, broader @ s.expected, 0.1),
        "diseases/narrower": log_lift(narrower @ s.known, narrower @ s.expected, 0.1),
        "diseases/kin": log_lift(seen @ s.mirnas.kinship, expected @ s.mirnas.kinship, 0.1),
        "diseases/expression": log_lift(seen @ s.mirnas.coexpression, expected @ s.mirnas.coexpression, 0.3),
    }


def target_features(s: Snapshot, diseases: np.ndarray) -> Features:
    if not len(s.record.targets.gene):
        return {}
    papers, targets = s.targets.sum(axis=1), s.targets.sign()
    counts = targets.sum(axis=1)
    weighted = targets @ sparse.diags_array((targets.sum(axis=0) + 1) ** -0.5)
    genes = s.record.targets.disease_genes[diseases]
    seen = (genes @ weighted.T).toarray()
    expected = seen.sum(axis=1, keepdims=True) * counts / max(counts.sum(), 1)
    features = {
        "fame/target papers": np.log((papers + 0.5) / (papers.sum() + 1))[None],
        "fame/targets a disease": log_lift(
            counts / max(counts.mean(), 1e-9), s.mirna_degree / s.mirna_degree.mean(), 0.2
        )[None],
        "targets/disease genes": np.log1p(3 * seen),
        "targets/lift": log_lift(seen, expected, 0.1),
    }
    if np.isin(diseases, s.rows).all():
        alike = scaled((weighted @ weighted.T).toarray(), weighted.power(2).sum(axis=1) + 0.5)
        features["targets/shared"] = s.smoothed[0][np.searchsorted(s.rows, diseases)] @ alike
    return features
