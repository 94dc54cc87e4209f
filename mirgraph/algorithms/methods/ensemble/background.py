"""What is known of miRNAs and diseases apart from their associations. A missing source gives zeros."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from mirgraph.algorithms.clusters import KILOBASE, clustered, distances
from mirgraph.algorithms.hierarchy import semantic_values
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.similarity.measures import expression_similarity
from mirgraph.algorithms.stats.incidence import incidence, labels
from mirgraph.algorithms.tables import HIGHEST_CONFIDENCE

# Beyond a cluster, hairpins may still share a host gene or an imprinted region. The weight falls with the distance.
NEAR_BASES = 300_000
# The parts of kinship, beside 1 for a namesake. They were set on inner splits.
FAMILY, CLUSTER, NEAR, SAME_SEED, LIKE_SEQUENCE = 0.6, 0.7, 0.55, 0.4, 0.3
# Bases 2 to 8, which choose a miRNA's targets.
SEED = slice(1, 8)
# Sequences are compared by their words of this length, which two unrelated miRNAs seldom share.
WORD = 6
# Keeps the first few numbers, such as let-7 and mir-1, from lying far apart on a log scale.
NUMBER_OFFSET = 10
# Smaller kernel values would add nothing, and become subnormal numbers, which are slow.
MOST_EXPONENT = 20


def others(matrix: np.ndarray) -> np.ndarray:
    """A square matrix in single precision, with a zero diagonal: nothing votes for itself."""
    matrix = np.array(matrix, dtype=np.float32)
    np.fill_diagonal(matrix, 0)
    return matrix


def closeness(values: np.ndarray, width: float) -> np.ndarray:
    """The Gaussian kernel of a list of numbers."""
    distinct, place = np.unique(values.astype(np.float32), return_inverse=True)
    kernel = np.exp(-np.minimum(((distinct[:, None] - distinct) / width) ** 2 / 2, MOST_EXPONENT))
    return np.asarray(kernel[place][:, place])


def shared(mirnas: pd.Index, owners: pd.Series, items: pd.Series) -> np.ndarray:
    """How many items each two miRNAs have in common."""
    has = incidence(owners, items, mirnas, labels(items)).astype(np.float32)
    return np.asarray((has @ has.T).toarray())


def _filled(values: pd.Series) -> np.ndarray:
    return np.asarray(values.fillna(values.median()).fillna(0.0).to_numpy(np.float32))


@dataclass(frozen=True, eq=False)
class MiRNAFacts:
    """Each field is a vector over miRNAs, or a miRNAs x miRNAs matrix with a zero diagonal."""

    family: np.ndarray
    cluster: np.ndarray
    namesake: np.ndarray
    """The same number in the name, as mir-34a and mir-34b have."""
    kinship: np.ndarray
    """Family, genomic distance, name, seed and sequence in one figure."""
    coexpression: np.ndarray
    """The fourth power of a positive `correlation` across tissues, which leaves only the close ones."""
    correlation: np.ndarray
    number: np.ndarray
    """The log of the number in the name. Numbers were given out in order of discovery."""
    level: np.ndarray
    spread: np.ndarray

    @classmethod
    def build(cls, knowledge: Knowledge) -> Self:
        mirnas = knowledge.mirnas
        family = others(shared(mirnas, knowledge.families["mirna"], knowledge.families["family"]) > 0)
        bases = distances(mirnas, knowledge.loci)
        cluster = others(clustered(bases))
        near = others((bases < NEAR_BASES) / (1 + bases / KILOBASE))

        parts = mirnas.to_series().str.extract(r"^(.*?(?:mir|let)-(\d{1,9}))")
        stems = pd.factorize(parts[0].fillna(mirnas.to_series()))[0]
        namesake = others(stems[:, None] == stems)

        matures = knowledge.matures[knowledge.matures["mirna"].isin(mirnas)].dropna(subset="sequence")
        owners, sequences = matures["mirna"].tolist(), matures["sequence"].tolist()
        seed = others(shared(mirnas, matures["mirna"], pd.Series([each[SEED] for each in sequences])) > 0)
        words = pd.DataFrame(
            [
                (owner, s[i : i + WORD])
                for owner, s in zip(owners, sequences, strict=True)
                for i in range(len(s) - WORD + 1)
            ],
            columns=["mirna", "word"],
        )
        common = shared(mirnas, words["mirna"], words["word"])
        counts = np.maximum(np.diag(common), 1)
        alike = others(common**2 / np.outer(counts, counts))

        kinship = (
            FAMILY * family + CLUSTER * cluster + NEAR * near + namesake + SAME_SEED * seed + LIKE_SEQUENCE * alike
        )

        correlation = others(np.nan_to_num(expression_similarity(mirnas, knowledge.profiles)))
        levels = np.log2(1 + knowledge.profiles.sort_index(axis=1).reindex(mirnas).astype(float).clip(lower=0))
        return cls(
            family=family,
            cluster=cluster,
            namesake=namesake,
            kinship=kinship,
            coexpression=np.square(np.square(np.maximum(correlation, 0))),
            correlation=correlation,
            number=_filled(np.log(parts[1].astype(float) + NUMBER_OFFSET)),
            level=_filled(levels.mean(axis=1)),
            spread=_filled(levels.std(axis=1)),
        )

    def take(self, chosen: np.ndarray) -> Self:
        """The facts of the flagged miRNAs."""
        if chosen.all():
            return self
        values = (getattr(self, each.name)[chosen] for each in fields(self))
        return type(self)(*(value if value.ndim == 1 else value.compress(chosen, axis=1) for value in values))


@dataclass(frozen=True, eq=False)
class DiseaseFacts:
    """Diseases x diseases matrices with a zero diagonal."""

    related: np.ndarray
    """The cosine of two diseases' sets of ancestors, in which rare ancestors weigh most."""
    broader: sparse.csr_array
    """For each disease its ancestors, halved at each step up."""

    @classmethod
    def build(cls, knowledge: Knowledge) -> Self:
        diseases = knowledge.diseases
        values = semantic_values(diseases, knowledge.disease_parents)
        steps = pd.DataFrame(
            [(disease, *step) for disease, own in zip(diseases, values, strict=True) for step in own.items()]
        )
        lineage = incidence(steps[0], steps[1], diseases, labels(steps[1]))
        # Rarity is counted among studied diseases, so that asking about another one changes nothing else.
        studied = knowledge.known.any(axis=1)
        weighted = lineage @ sparse.diags_array(np.log((studied.sum() + 1) / np.maximum(studied @ lineage, 1)))
        lengths = np.sqrt(weighted.sum(axis=1))
        related = (weighted @ lineage.T).toarray() / np.outer(lengths, lengths)
        broader = incidence(steps[0], steps[1], diseases, diseases, steps[2].to_numpy()).toarray()
        return cls(others(related), sparse.csr_array(others(broader)))


@dataclass(frozen=True, eq=False)
class TargetFacts:
    """`column` (the miRNA's place), `gene` and `pmid` have an entry for each strongly supported target and paper."""

    column: np.ndarray
    gene: np.ndarray
    pmid: np.ndarray
    disease_genes: sparse.csr_array
    """Diseases x genes: the confidence, from 0 to 1."""

    @classmethod
    def build(cls, knowledge: Knowledge) -> Self:
        targets, implicated = strong_targets(knowledge), knowledge.disease_genes
        targets = targets[targets["mirna"].isin(knowledge.mirnas)]
        genes = labels(targets["gene"])
        confidence = implicated["confidence"].to_numpy(float) / HIGHEST_CONFIDENCE
        return cls(
            knowledge.mirnas.get_indexer(targets["mirna"]),
            genes.get_indexer(targets["gene"]),
            targets["pmid"].to_numpy(np.int64),
            incidence(implicated["disease"], implicated["gene"], knowledge.diseases, genes, confidence),
        )


def strong_targets(knowledge: Knowledge) -> pd.DataFrame:
    """Targets from high-throughput screens are left out: they are many, and far less sure."""
    targets = knowledge.targets
    return targets[targets["strong"].astype(bool)].sort_values(["mirna", "gene", "pmid"])
