"""SORA (Teng et al. 2013): how alike two genes' GO annotations are, for one pair or summed over two sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mirgraph.algorithms.hierarchy import among, broader
from mirgraph.algorithms.stats.incidence import incidence, labels
from mirgraph.errors import MethodError


@dataclass(frozen=True, eq=False)
class Branch:
    """One namespace of GO."""

    terms: sparse.csr_array
    """Genes x terms, closed upward."""
    weights: np.ndarray
    """What each term adds to its ancestors' information content (IC). The IC of a closed set is their sum."""

    def summed(self, left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
        """Equation 3 of Guo et al. 2018, summed over the genes of each row of `left` and each row of `right`.

        The IC of an intersection is a dot product, so the sum factors, and no genes x genes matrix is needed.
        """
        content = self.terms @ self.weights
        inverse = np.divide(1, content, out=np.zeros(len(content)), where=content > 1e-12)
        informative = sparse.diags_array(inverse > 0, dtype=float) @ self.terms
        relative = sparse.diags_array(inverse) @ self.terms
        total = np.zeros((left.shape[0], right.shape[0]))
        # In slices, which bounds the dense genes x rows and terms x rows matrices.
        for start in range(0, right.shape[0], 128):
            part = right[start : start + 128]
            plain, scaled = ((part @ each).toarray().T * self.weights[:, None] for each in (informative, relative))
            total[:, start : start + 128] = left @ (informative @ scaled + relative @ plain) / 2
        return total


@dataclass(frozen=True, eq=False)
class GeneFunction:
    """The annotated genes, and their terms in each namespace that has any."""

    genes: pd.Index
    branches: dict[str, Branch]

    @classmethod
    def build(cls, annotations: pd.DataFrame, go_terms: pd.DataFrame, go_parents: pd.DataFrame) -> "GeneFunction":
        """From the tables of a `Knowledge`."""
        genes, branches = labels(annotations["gene"]), {}
        for namespace, group in go_terms.groupby("namespace"):
            terms = labels(group["term"])
            parents = incidence(go_parents["child"], go_parents["parent"], terms, terms)
            ancestors = broader(terms, among(terms, go_parents))
            closed = (incidence(annotations["gene"], annotations["term"], genes, terms) @ ancestors).sign()
            if closed.nnz:
                used = np.flatnonzero(closed.sum(axis=0))
                branches[str(namespace)] = Branch(closed[:, used], _weights(parents, ancestors)[used])
        return cls(genes, branches)

    def summed(self, left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
        """The mean over namespaces of `Branch.summed`. A gene with no term in a namespace adds 0 there."""
        total = np.zeros((left.shape[0], right.shape[0]))
        for branch in self.branches.values():
            total += branch.summed(left, right) / len(self.branches)
        return total


def _weights(parents: sparse.csr_array, ancestors: sparse.csr_array) -> np.ndarray:
    """w(t) = IC(t) minus the sum of w over t's strict ancestors, with IC as in equation 2 of Guo et al. 2018."""
    size = parents.shape[0]
    if parents.diagonal().any() or parents.multiply(ancestors.T).count_nonzero():
        raise MethodError("The GO hierarchy has a cycle. Load go-basic.obo with `mirgraph etl load go`.")
    depth, deeper = np.zeros(size), np.ones(size, dtype=bool)
    while (deeper := parents @ deeper > 0).any():
        depth += deeper
    content = depth * (1 - np.log(ancestors.sum(axis=0)) / np.log(max(size, 2)))
    weights = np.zeros(size)
    for level in range(1, int(depth.max()) + 1):
        rows = np.flatnonzero(depth == level)
        weights[rows] = content[rows] - ancestors[rows] @ weights
    return weights
