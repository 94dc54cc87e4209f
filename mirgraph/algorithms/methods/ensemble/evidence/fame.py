"""How well studied the miRNA and the disease are."""

import numpy as np

from mirgraph.algorithms.methods.ensemble.background import closeness
from mirgraph.algorithms.methods.ensemble.evidence.block import DEGREE_PRIOR, Block, Features, log_lift
from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot
from mirgraph.algorithms.methods.ensemble.threads import once

# The log of a small disease's share of all pairs. Every miRNA counts as known for one such disease.
SMALL_DISEASE = -5
# Papers are down-weighted by their disease's size here, so the sums are small.
SMALL_DISEASES_PRIOR = 0.03
# The power makes a miRNA with one disease count 1, and one with ten next to nothing.
OBSCURE_POWER, OBSCURE_PRIOR = -1.5, 0.02
# The log of about 20 diseases. A taste for obscure miRNAs helps those below it, and harms those above.
FAMOUS = 3
# In log degree: miRNAs within a factor of 1.5 are equally famous.
EQUAL_FAME_WIDTH = 0.4
# Half a paper, as for degrees.
TARGET_PAPERS_PRIOR = 0.5
# Both sides of the ratio have a mean of 1.
TARGET_RATIO_PRIOR = 0.2
# Stands in for a mean of 0, where a mask hides every target.
TINY = 1e-9


def fame(block: Block) -> Features:
    """Counts of associations, papers and targets, which say nothing of what links this miRNA to this disease.

    "prior" is what the degrees alone expect. Every model starts from it, and learns what to add.
    """
    s = block.snapshot
    features = {name: values[None] for name, values in (_of_mirnas(s) | _of_targets(s)).items()}
    if not block.cold:
        return features | _of_diseases(block) | _of_lists(block, features["mirna"])
    # A disease's first miRNAs tend to be those that other small diseases have.
    small = (s.disease_degree + 1) ** -0.5 @ s.support
    return features | {
        "prior": features["mirna"],
        "in small diseases": np.log((small + SMALL_DISEASES_PRIOR) / small.sum())[None],
    }


@once
def _of_mirnas(s: Snapshot) -> Features:
    degree = s.mirna_degree
    features = {
        "mirna": np.log((degree + DEGREE_PRIOR) / s.pairs),
        "mirna squared": np.log(degree + DEGREE_PRIOR) ** 2,
        "mirna unstudied": degree == 0,
        "mirna once": degree == 1,
        # The mean size of its diseases. One known only for large diseases may just have been on a long list.
        "company": (s.links.T @ np.log((s.disease_degree + 1) / s.pairs) + SMALL_DISEASE) / (degree + 1),
    }
    if s.pmid.any():
        features["papers a pair"] = log_lift(np.bincount(s.column, minlength=len(degree)), degree, 1)
        features["mirna papers"] = s.mirna_attention()
    return features


@once
def _of_targets(s: Snapshot) -> Features:
    """Work on a miRNA's targets is attention that the associations may not show yet."""
    if not len(s.record.targets.gene):
        return {}
    papers, counts = s.targets.sum(axis=1), s.targets.sign().sum(axis=1)
    relative = counts / max(counts.mean(), TINY), s.mirna_degree / s.mirna_degree.mean()
    return {
        "target papers": np.log((papers + TARGET_PAPERS_PRIOR) / (papers.sum() + 1)),
        "targets a disease": log_lift(*relative, TARGET_RATIO_PRIOR),
    }


@once
def _mirna_fame(s: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """The log of each miRNA's share of pairs, and how near each two are in it."""
    fame = np.log((s.mirna_degree + 1) / s.pairs)
    return fame, closeness(fame, EQUAL_FAME_WIDTH)


def _of_diseases(block: Block) -> Features:
    """The disease's own size, and whether it is known for famous or for obscure miRNAs."""
    s, degree = block.snapshot, block.degree
    mirna_fame, equals = _mirna_fame(s)
    members_fame = block.links @ mirna_fame[:, None] / degree
    # Good and Turing's estimate of how often this disease's next miRNA is an obscure one.
    rare = block.links @ np.maximum(s.mirna_degree, 1)[:, None] ** OBSCURE_POWER
    obscure = np.log((rare + OBSCURE_PRIOR) / (degree + 1))
    return {
        "prior": np.log(block.expected),
        "disease": np.log(degree / s.pairs),
        "disease squared": np.log(degree + DEGREE_PRIOR) ** 2,
        "disease members": members_fame,
        "gap": mirna_fame - members_fame,
        "obscure": obscure * (np.log(s.mirna_degree + 1) - FAMOUS),
        "equals": block.lift(equals, 1),
        "peers": block.surprise @ s.mirna_kernels["fame"],
    }


def _of_lists(block: Block, mirna_fame: np.ndarray) -> Features:
    """A disease known from a few long lists of miRNAs grows otherwise than one known from many focused papers."""
    s, rows = block.snapshot, block.rows
    if not s.pmid.any():
        return {}
    entries, papers = np.bincount(s.row)[rows, None], np.bincount(s.row, 1 / s.paper_size)[rows, None]
    listed = log_lift(entries, papers, 1).astype(np.float32)
    return {
        "disease papers": s.disease_attention()[rows, None],
        "disease lists": listed,
        "lists": listed * (mirna_fame - mirna_fame.mean()),
    }
