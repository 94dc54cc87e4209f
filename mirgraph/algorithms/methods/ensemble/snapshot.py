"""The record of associations as it stands, or with a part hidden, and the matrices that several features share."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.ensemble.background import DiseaseFacts, MiRNAFacts, TargetFacts, closeness, others
from mirgraph.algorithms.methods.ensemble.smoothing import Smoothed, smooth_record
from mirgraph.algorithms.methods.ensemble.threads import once

Matrix = TypeVar("Matrix", np.ndarray, sparse.csr_array)
# Added to each count, so that a miRNA with no pair or paper still has a chance.
UNSEEN = 0.3
# Strengths need only come near the degrees: the models learn what is left.
STRENGTH_STEPS = 8
# Keeps a pair that fame all but rules out from having a huge residual.
VARIANCE_FLOOR = 0.02
# Added to squared lengths, so that two short records which agree by chance correlate little.
AGREEMENT_PRIOR = 5
# For EASE: the weights of the prior covariance, and the ridge. With few diseases, the prior does most of the work.
EASE_KINSHIP, EASE_COEXPRESSION, EASE_CORRELATION, EASE_RIDGE = 0.2, 0.3, 0.1, 2.75
# The kernels' weights are prior covariances of log-odds: how far each likeness makes two miRNAs, or two diseases, go
# together. They were set on inner splits.
KINSHIP, COEXPRESSION, CORRELATION, MIRNA_AGREEMENT, LIKE_DEGREE, LIKE_NUMBER = 0.54, 0.3, 0.06, 0.5, 0.15, 0.06
RELATED, LINEAGE, DISEASE_AGREEMENT = 0.4, 0.15, 0.9
# On a log scale: degrees within a factor of 1.8 are alike, and names' numbers within one of 1.4.
DEGREE_WIDTH, NUMBER_WIDTH = 0.6, 0.35


@dataclass(frozen=True, eq=False)
class Record:
    """A `Knowledge` as arrays. `row`, `column` and `pmid` have an entry for each pair and paper, sorted."""

    shape: tuple[int, int]
    row: np.ndarray
    column: np.ndarray
    pmid: np.ndarray
    mirnas: MiRNAFacts
    diseases: DiseaseFacts
    targets: TargetFacts

    @classmethod
    def build(cls, knowledge: Knowledge) -> "Record":
        pmids = knowledge.associations["pmid"].to_numpy(np.int64)
        table = pd.DataFrame(np.column_stack([*knowledge.cells, pmids])).drop_duplicates().sort_values([0, 1, 2])
        row, column, pmid = table.to_numpy().T
        shape = (len(knowledge.diseases), len(knowledge.mirnas))
        facts = MiRNAFacts.build(knowledge), DiseaseFacts.build(knowledge), TargetFacts.build(knowledge)
        return cls(shape, row, column, pmid, *facts)

    @property
    @once
    def first_entries(self) -> np.ndarray:
        """The place of each pair's earliest entry."""
        return np.asarray(np.unique(self.row * self.shape[1] + self.column, return_index=True)[1])

    def flags(self, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The diseases x miRNAs flags of the `chosen` entries."""
        flags = np.zeros(self.shape, dtype=bool)
        flags[self.row[chosen], self.column[chosen]] = True
        return flags


def shrunk_cosines(products: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Cosines with a zero diagonal, from inner products and squared lengths to which a prior was added."""
    scale = lengths**-0.5
    cosines = (products * scale).astype(np.float32, copy=False)
    cosines *= scale[:, None]
    np.fill_diagonal(cosines, 0)
    return np.asarray(cosines)


@once
def _ontology_kernel(facts: DiseaseFacts) -> np.ndarray:
    return np.asarray(RELATED * facts.related + LINEAGE * (facts.broader + facts.broader.T))


def deviation(expected: np.ndarray) -> np.ndarray:
    """What a cell's residual is divided by."""
    return np.asarray(np.sqrt(expected * (1 - expected) + VARIANCE_FLOOR))


class Sizes(NamedTuple):
    """Fame expects the same of all diseases with one degree. Degrees are few, so products with this are cheap."""

    place: np.ndarray
    """Each disease's row of `expected`."""
    members: sparse.csr_array
    """The same, as flags: diseases x degrees."""
    expected: np.ndarray
    """Degrees x miRNAs."""


@dataclass(frozen=True, eq=False)
class Mask:
    visible: np.ndarray
    """A flag for each entry of the record."""
    columns: np.ndarray
    """A flag for each miRNA that is a candidate."""
    cut: float = np.inf
    """The last PMID of target evidence that shows."""


class Snapshot:
    """What a mask leaves of a record. Its own axes are the diseases that keep a pair, and the mask's miRNAs."""

    def __init__(self, record: Record, mask: Mask | None = None, smoothed: Smoothed | None = None) -> None:
        """`smoothed` is that of an earlier snapshot of the same mask. It is half of the work, and little to keep."""
        self.record, self._smoothed = record, smoothed
        self.mask = mask or Mask(np.ones(len(record.row), dtype=bool), np.ones(record.shape[1], dtype=bool))
        visible, columns = self.mask.visible, self.mask.columns
        self.rows, self.row = np.unique(record.row[visible], return_inverse=True)
        self.columns, self.column = np.flatnonzero(columns), np.cumsum(columns)[record.column[visible]] - 1
        self.pmid = record.pmid[visible]
        self.mirnas = record.mirnas.take(columns)

        self.known = np.zeros((len(self.rows), len(self.columns)), dtype=np.float32)
        self.known[self.row, self.column] = 1
        self.links = self._cells(np.ones(len(self.row))).sign()
        self.disease_degree, self.mirna_degree = self.known.sum(axis=1), self.known.sum(axis=0)
        self.pairs = float(self.links.nnz)

    def _cells(self, values: np.ndarray) -> sparse.csr_array:
        """For each pair, the sum of its entries' `values`."""
        return sparse.csr_array((values, (self.row, self.column)), self.known.shape).astype(np.float32)

    def towards(self, matrix: Matrix, diseases: np.ndarray) -> Matrix:
        """The part of a diseases x diseases matrix that leads from the record's `diseases` to the snapshot's."""
        return matrix[diseases][:, self.rows] if sparse.issparse(matrix) else matrix[diseases].take(self.rows, axis=1)

    @property
    @once
    def strengths(self) -> tuple[np.ndarray, np.ndarray]:
        """A strength for each disease and miRNA, whose products, as odds, give back both sides' degrees."""
        (rows, row, row_counts), (columns, column, column_counts) = (
            np.unique(degree + UNSEEN, return_inverse=True, return_counts=True)
            for degree in (self.disease_degree.astype(float), self.mirna_degree.astype(float))
        )
        a, b = rows / np.sqrt(self.pairs), columns / np.sqrt(self.pairs)
        for _ in range(STRENGTH_STEPS):
            a = rows / ((b / (1 + np.outer(a, b))) @ column_counts)
            b = columns / (row_counts @ (a[:, None] / (1 + np.outer(a, b))))
        return a[row].astype(np.float32), b[column].astype(np.float32)

    @property
    @once
    def sizes(self) -> Sizes:
        diseases, mirnas = self.strengths
        distinct, place = np.unique(diseases, return_inverse=True)
        odds = np.outer(distinct, mirnas)
        members = sparse.csr_array((np.ones(len(place), np.float32), (np.arange(len(place)), place)))
        return Sizes(place, members, odds / (1 + odds))

    def expected(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """What the degrees alone expect of each cell."""
        return np.asarray(self.sizes.expected[self.sizes.place[rows]])

    def excess(self) -> np.ndarray:
        """Pearson's residuals against `expected`: what is left of the record once fame is taken out."""
        return np.asarray((self.known - self.expected()) / deviation(self.sizes.expected)[self.sizes.place])

    def together(self) -> np.ndarray:
        """How many diseases each two miRNAs share."""
        return np.asarray(self.links.T @ self.known)

    @property
    @once
    def covariance(self) -> np.ndarray:
        excess = self.excess()
        return np.asarray(excess.T @ excess)

    @property
    @once
    def mirna_cosine(self) -> np.ndarray:
        return shrunk_cosines(self.together(), self.mirna_degree + 1)

    @property
    @once
    def mirna_agreement(self) -> np.ndarray:
        """The correlation of miRNAs' residuals, shrunk where there are few."""
        return shrunk_cosines(self.covariance, np.diag(self.covariance) + AGREEMENT_PRIOR)

    @property
    @once
    def precision(self) -> np.ndarray:
        """EASE's weights (Steck 2019) on the residuals, with kinship and co-expression as a prior covariance."""
        facts = self.mirnas
        prior = (
            EASE_KINSHIP * facts.kinship + EASE_COEXPRESSION * facts.coexpression + EASE_CORRELATION * facts.correlation
        )
        system = self.covariance / len(self.rows) + prior
        # The hand-weighted prior need not be positive definite, so this is a general inverse.
        inverse = linalg.inv(system + EASE_RIDGE * np.eye(len(system), dtype=np.float32), check_finite=False)
        return others(-inverse / np.diag(inverse))

    @property
    @once
    def disease_agreement(self) -> np.ndarray:
        excess = self.excess()
        products = excess @ excess.T
        cosines = shrunk_cosines(products, np.diag(products) + AGREEMENT_PRIOR)
        return np.asarray(np.maximum(cosines, 0, out=cosines))

    @property
    @once
    def mirna_kernels(self) -> dict[str, np.ndarray]:
        """For each kind of evidence, the prior covariance of two miRNAs' log-odds in one disease."""
        facts = self.mirnas
        degrees, numbers = closeness(np.log1p(self.mirna_degree), DEGREE_WIDTH), closeness(facts.number, NUMBER_WIDTH)
        return {
            "kin": KINSHIP * facts.kinship,
            "expression": COEXPRESSION * facts.coexpression + CORRELATION * facts.correlation,
            "patterns": MIRNA_AGREEMENT * np.square(np.maximum(self.mirna_agreement, 0)),
            "fame": LIKE_DEGREE * degrees + LIKE_NUMBER * numbers,
        }

    def ontology_kernel(self, diseases: np.ndarray) -> np.ndarray:
        return self.towards(_ontology_kernel(self.record.diseases), diseases)

    def pattern_kernel(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.asarray(DISEASE_AGREEMENT * np.square(self.disease_agreement[rows]))

    @property
    @once
    def smoothed(self) -> Smoothed:
        if self._smoothed is not None:
            return self._smoothed
        mirnas, diseases = reduce(np.add, self.mirna_kernels.values()), self.ontology_kernel(self.rows)
        diseases += self.pattern_kernel()
        return smooth_record(self.known, np.outer(*self.strengths), mirnas, diseases)

    @property
    @once
    def _papers(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.pmid, return_inverse=True, return_counts=True)[1:]

    @property
    @once
    def paper_size(self) -> np.ndarray:
        """For each entry, how many pairs its paper reports. An undated entry stands alone."""
        paper, sizes = self._papers
        return np.where(self.pmid > 0, sizes[paper], 1)

    @property
    @once
    def age(self) -> np.ndarray:
        """For each entry, the share of entries that are newer. Undated ones count as the oldest."""
        paper, sizes = self._papers
        return np.asarray(1 - np.cumsum(sizes)[paper] / len(self.pmid))

    def mirna_attention(self, memory: float = np.inf) -> np.ndarray:
        """The log of each miRNA's share of papers. A paper fades by a factor of e at the `age` of `memory`."""
        return self._attention(self.column, len(self.columns), memory)

    def disease_attention(self, memory: float = np.inf) -> np.ndarray:
        return self._attention(self.row, len(self.rows), memory)

    def _attention(self, owner: np.ndarray, size: int, memory: float) -> np.ndarray:
        weights = np.exp(-self.age / memory) / self.paper_size
        return np.log(np.bincount(owner, weights / weights.sum(), size) + UNSEEN / self.pairs, dtype=np.float32)

    @property
    @once
    def support(self) -> sparse.csr_array:
        """The log of each pair's number of papers, in which a paper that lists many pairs counts for less."""
        return self._cells(self.paper_size**-0.5).log1p()

    @property
    @once
    def targets(self) -> sparse.csr_array:
        """miRNAs x genes: the number of papers. One that reports a hidden pair is hidden too."""
        facts, mask = self.record.targets, self.mask
        hidden = np.setdiff1d(self.record.pmid[~mask.visible], [0])
        shown = (facts.pmid <= mask.cut) & ~np.isin(facts.pmid, hidden)
        shape = (self.record.shape[1], facts.disease_genes.shape[1])
        papers = sparse.csr_array((np.ones(shown.sum(), np.float32), (facts.column[shown], facts.gene[shown])), shape)
        return papers[self.columns]
