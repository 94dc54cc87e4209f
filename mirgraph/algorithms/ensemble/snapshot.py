"""The record of associations as it stands, or with a part hidden, and the matrices that several features share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from mirgraph.algorithms.ensemble.background import DiseaseFacts, MiRNAFacts, TargetFacts, closeness, others
from mirgraph.algorithms.knowledge import Knowledge

SMOOTHING_STEPS = 9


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

    def flags(self, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The diseases x miRNAs flags of the `chosen` entries."""
        flags = np.zeros(self.shape, dtype=bool)
        flags[self.row[chosen], self.column[chosen]] = True
        return flags


def scaled(products: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Cosines with a zero diagonal, from inner products and squared lengths."""
    scale = lengths**-0.5
    return others(products * scale * scale[:, None])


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

    def __init__(self, record: Record, mask: Mask | None = None) -> None:
        self.record = record
        self.mask = mask or Mask(np.ones(len(record.row), dtype=bool), np.ones(record.shape[1], dtype=bool))
        visible, columns = self.mask.visible, self.mask.columns
        self.rows, self.row = np.unique(record.row[visible], return_inverse=True)
        self.columns, self.column = np.flatnonzero(columns), np.cumsum(columns)[record.column[visible]] - 1
        self.pmid = record.pmid[visible]
        self.mirnas = record.mirnas.take(columns)

        self.known = np.zeros((len(self.rows), len(self.columns)), dtype=np.float32)
        self.known[self.row, self.column] = 1
        self.links = sparse.csr_array(self.known)
        self.disease_degree, self.mirna_degree = self.known.sum(axis=1), self.known.sum(axis=0)
        self.pairs = float(self.links.nnz)

    def towards(self, matrix: np.ndarray, diseases: np.ndarray) -> np.ndarray:
        """The part of a diseases x diseases matrix that leads from the record's `diseases` to the snapshot's."""
        return matrix[diseases].take(self.rows, axis=1)

    @cached_property
    def strengths(self) -> tuple[np.ndarray, np.ndarray]:
        """A strength for each disease and miRNA, whose products, as odds, give back both sides' degrees."""
        (rows, row, row_counts), (columns, column, column_counts) = (
            np.unique(degree + 0.3, return_inverse=True, return_counts=True)
            for degree in (self.disease_degree.astype(float), self.mirna_degree.astype(float))
        )
        a, b = rows / np.sqrt(self.pairs), columns / np.sqrt(self.pairs)
        for _ in range(8):
            a = rows / ((b / (1 + np.outer(a, b))) @ column_counts)
            b = columns / (row_counts @ (a[:, None] / (1 + np.outer(a, b))))
        return a[row].astype(np.float32), b[column].astype(np.float32)

    @cached_property
    def expected(self) -> np.ndarray:
        """What the degrees alone expect of each cell."""
        odds = np.outer(*self.strengths)
        return np.asarray(odds / (1 + odds))

    @cached_property
    def excess(self) -> np.ndarray:
        """Pearson's residuals against `expected`: what is left of the record once fame is taken out."""
        return np.asarray((self.known - self.expected) / np.sqrt(self.expected * (1 - self.expected) + 0.02))

    @cached_property
    def together(self) -> np.ndarray:
        """How many diseases each two miRNAs share."""
        return others(self.links.T @ self.known)

    @cached_property
    def covariance(self) -> np.ndarray:
        return np.asarray(self.excess.T @ self.excess)

    @cached_property
    def mirna_cosine(self) -> np.ndarray:
        return scaled(self.together, self.mirna_degree + 1)

    @cached_property
    def mirna_agreement(self) -> np.ndarray:
        """The correlation of miRNAs' residuals, shrunk where there are few."""
        return scaled(self.covariance, np.diag(self.covariance) + 5)

    @cached_property
    def precision(self) -> np.ndarray:
        """EASE's weights (Steck 2019) on the residuals, with kinship and co-expression as a prior covariance."""
        facts = self.mirnas
        prior = 0.2 * facts.kinship + 0.3 * facts.coexpression + 0.1 * facts.correlation
        system = self.covariance / len(self.rows) + prior
        # The hand-weighted prior need not be positive definite, so this is a general inverse.
        inverse = linalg.inv(system + 2.75 * np.eye(len(system), dtype=np.float32), check_finite=False)
        return others(-inverse / np.diag(inverse))

    @cached_property
    def disease_agreement(self) -> np.ndarray:
        products = self.excess @ self.excess.T
        return np.asarray(np.maximum(scaled(products, np.diag(products) + 5), 0))

    @cached_property
    def mirna_kernels(self) -> dict[str, np.ndarray]:
        """For each kind of evidence, the prior covariance of two miRNAs' log-odds in one disease."""
        facts = self.mirnas
        return {
            "kin": 0.54 * facts.kinship,
            "expression": 0.3 * facts.coexpression + 0.06 * facts.correlation,
            "patterns": 0.5 * np.square(np.maximum(self.mirna_agreement, 0)),
            "fame": 0.15 * closeness(np.log1p(self.mirna_degree), 0.6) + 0.06 * closeness(facts.number, 0.35),
        }

    def ontology_kernel(self, diseases: np.ndarray) -> np.ndarray:
        facts = self.record.diseases
        lineage = self.towards(facts.broader, diseases) + self.towards(facts.broader.T, diseases)
        return np.asarray(0.4 * self.towards(facts.related, diseases) + 0.15 * lineage)

    @cached_property
    def disease_kernels(self) -> dict[str, np.ndarray]:
        return {"diseases": self.ontology_kernel(self.rows), "patterns": 0.9 * np.square(self.disease_agreement)}

    @cached_property
    def smoothed(self) -> tuple[np.ndarray, np.ndarray]:
        """A kernel logistic regression of the record, by conjugate gradients: its residuals, and what it adds to fame.

        Votes cast with these residuals, not with the associations, count ten members of a cluster as little more
        than one.
        """
        mirnas, diseases = (np.add.reduce([*each.values()]) for each in (self.mirna_kernels, self.disease_kernels))
        np.fill_diagonal(mirnas, 2.05)
        np.fill_diagonal(diseases, 0.5)

        odds = np.outer(*self.strengths)
        dual, added, direction, pushed, before = np.zeros((5, *self.known.shape), dtype=np.float32)
        norm = 1.0
        for step in range(SMOOTHING_STEPS):
            fitted = 1 - 1 / (1 + odds * np.exp(np.minimum(added, 30)))
            gradient = self.known - fitted - dual
            smooth = gradient @ mirnas
            smooth += diseases @ (gradient + 0.45 * smooth)
            new_norm = np.vdot(gradient, smooth)
            carry = max((new_norm - np.vdot(before, smooth)) / norm, 0)
            direction, pushed = gradient + carry * direction, smooth + carry * pushed
            curvature = np.vdot(fitted * (1 - fitted) * pushed, pushed) + np.vdot(direction, pushed)
            if min(new_norm, curvature) <= 0:
                break
            # Full Newton steps overshoot at first, when most fitted values are near 0.
            length = np.vdot(gradient, pushed) / curvature * (0.5 if step < 2 else 1)
            dual += length * direction
            added += length * pushed
            norm, before = new_norm, gradient
        return dual, added

    @cached_property
    def _papers(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.pmid, return_inverse=True, return_counts=True)[1:]

    @cached_property
    def paper_size(self) -> np.ndarray:
        """For each entry, how many pairs its paper reports. An undated entry stands alone."""
        paper, sizes = self._papers
        return np.where(self.pmid > 0, sizes[paper], 1)

    @cached_property
    def age(self) -> np.ndarray:
        """For each entry, the share of entries that are newer. Undated ones count as the oldest."""
        paper, sizes = self._papers
        return np.asarray(1 - np.cumsum(sizes)[paper] / len(self.pmid))

    @cached_property
    def support(self) -> np.ndarray:
        """The log of each pair's number of papers, in which a paper that lists many pairs counts for less."""
        papers = np.zeros(self.known.shape)
        np.add.at(papers, (self.row, self.column), self.paper_size**-0.5)
        return np.log1p(papers, dtype=np.float32)

    @cached_property
    def targets(self) -> sparse.csr_array:
        """miRNAs x genes: the number of papers. One that reports a hidden pair is hidden too."""
        facts, mask = self.record.targets, self.mask
        hidden = np.setdiff1d(self.record.pmid[~mask.visible], [0])
        shown = (facts.pmid <= mask.cut) & ~np.isin(facts.pmid, hidden)
        shape = (self.record.shape[1], facts.disease_genes.shape[1])
        papers = sparse.csr_array((np.ones(shown.sum(), np.float32), (facts.column[shown], facts.gene[shown])), shape)
        return papers[self.columns]
