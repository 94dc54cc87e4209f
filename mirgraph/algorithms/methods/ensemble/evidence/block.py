"""The cells that features are wanted for, and the arithmetic that several kinds of evidence share."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot, deviation
from mirgraph.algorithms.methods.ensemble.threads import once

Features = dict[str, np.ndarray]
"""Each broadcasts to a block's diseases x the snapshot's miRNAs."""
Weight = Callable[[np.ndarray], np.ndarray]

# Half an association, so that a miRNA with none has a finite log.
DEGREE_PRIOR = 0.5
# A miRNA has few relatives, so one expected vote is already much.
VOTE_PRIOR = 0.3


class Block:
    """Some `diseases` of the record, against every miRNA of a snapshot.

    In a `cold` block no disease has a known miRNA, so only `snapshot`, `diseases` and `related` may be used.
    """

    def __init__(self, snapshot: Snapshot, diseases: np.ndarray, *, cold: bool) -> None:
        self.snapshot, self.diseases, self.cold = snapshot, diseases, cold

    @property
    @once
    def related(self) -> np.ndarray:
        """How near each disease is in the ontology to each of the snapshot's, from 0 to 1."""
        return self.snapshot.towards(self.snapshot.record.diseases.related, self.diseases)

    @property
    @once
    def rows(self) -> np.ndarray:
        """The diseases' places in the snapshot."""
        return np.searchsorted(self.snapshot.rows, self.diseases)

    @property
    @once
    def links(self) -> sparse.csr_array:
        """The flags of the known pairs."""
        return self.snapshot.links[self.rows]

    @property
    @once
    def expected(self) -> np.ndarray:
        return self.snapshot.expected(self.rows)

    @property
    @once
    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct rows of `expected`, and each disease's place among them."""
        sizes = self.snapshot.sizes
        distinct, place = np.unique(sizes.place[self.rows], return_inverse=True)
        return sizes.expected[distinct], place

    @property
    @once
    def surprise(self) -> np.ndarray:
        """What the smoothed record leaves unexplained in each cell."""
        return np.asarray(self.snapshot.smoothed.residuals[self.rows])

    @property
    @once
    def degree(self) -> np.ndarray:
        """A column: each disease's number of known miRNAs."""
        return np.asarray(self.snapshot.disease_degree[self.rows, None])

    @property
    @once
    def smallness(self) -> np.ndarray:
        """A column that falls with the degree. A vote times this can count for more where a disease has few miRNAs."""
        return np.asarray((self.degree + 1) ** -0.5)

    def votes(self, kernel: np.ndarray, known: Weight | None = None, every: Weight | None = None) -> np.ndarray:
        """Votes through a miRNAs x miRNAs `kernel`. Each cell's weight is a function of what fame expects of it: that
        of `every` cell, plus that of a `known` one. Neither part needs a product of two full matrices."""
        distinct, place = self.sizes
        total = np.float32(0) if every is None else (every(distinct) @ kernel)[place]
        if known is not None:
            rows, columns = self.links.nonzero()
            weights = sparse.csr_array((known(distinct[place[rows], columns]), (rows, columns)), self.links.shape)
            total = total + weights @ kernel
        return np.asarray(total)

    def excess_votes(self, kernel: np.ndarray) -> np.ndarray:
        """Those of the residuals, as the snapshot's `excess` has them."""
        return self.votes(kernel, known=lambda p: 1 / deviation(p), every=lambda p: -p / deviation(p))

    def lift(self, kernel: np.ndarray, prior: float = VOTE_PRIOR) -> np.ndarray:
        """The votes of each disease's miRNAs, against those that fame expects."""
        return log_lift(self.links @ kernel, self.votes(kernel, every=lambda p: p), prior)


def log_lift(seen: np.ndarray, expected: np.ndarray, prior: float) -> np.ndarray:
    return np.asarray(np.log((seen + prior) / (expected + prior)))


def product(weights: np.ndarray | sparse.csr_array, values: sparse.csr_array) -> np.ndarray:
    """`weights @ values` as a full matrix, laid out by rows like the others."""
    result = weights @ values
    return np.ascontiguousarray(result.toarray() if sparse.issparse(result) else result)


def max_product(weights: np.ndarray, values: sparse.csr_array) -> np.ndarray:
    """Like `weights @ values`, with the greatest term in place of the sum. Nothing is negative."""
    by_column, weights = values.tocsc(), np.ascontiguousarray(weights.T)
    best = np.zeros((values.shape[1], weights.shape[1]), dtype=np.float32)
    # With the fullest columns first, those that have a k-th entry are a slice.
    counts = np.diff(by_column.indptr)
    order = np.argsort(-counts)
    for k, reach in enumerate(np.searchsorted(-counts[order], -np.arange(counts.max()))):
        entries = by_column.indptr[order[:reach]] + k
        np.maximum(best[:reach], weights[by_column.indices[entries]] * by_column.data[entries, None], out=best[:reach])
    return best[np.argsort(order)].T
