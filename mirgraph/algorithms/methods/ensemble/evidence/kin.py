"""Family and cluster members."""

import numpy as np
from scipy import sparse

from mirgraph.algorithms.methods.ensemble.evidence.block import Block, Features
from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot
from mirgraph.algorithms.methods.ensemble.threads import once

# A shared seed, family, cluster or name is enough to be a relative. A like sequence alone is not.
RELATIVE = 0.35
# Two miRNAs count as having two more diseases between them, and as sharing up to half a one by kinship.
SHARED_PRIOR, UNION_PRIOR = 0.5, 2
# So small that one companion outweighs it. With none, the feature is the log-odds that fame expects.
COMPANION_PRIOR = 0.01
# Relatives whose records say nothing of each other keep this much of their vote.
BASE_TRUST = 0.1
# The log of about seven miRNAs, at which a disease's size neither strengthens nor weakens its relatives' votes.
NEUTRAL_SIZE = 2


def kin(block: Block) -> Features:
    """Votes of the disease's known miRNAs for their relatives, by family, genomic distance, name, seed and sequence.

    A miRNA's companions are the relatives that are usually reported with it, by the square of their diseases' Jaccard
    index. Their absence from a disease is evidence too.
    """
    if block.cold:
        return {}
    s, known, expected = block.snapshot, block.links, block.expected
    facts, (relatives, companions, trusted) = s.mirnas, _kernels(s)
    present = (known @ companions).toarray()
    missing = np.maximum(companions.sum(axis=0) - present, 0).astype(np.float32)
    present = present.astype(np.float32)
    # Some diseases are reported a family at a time, and others one miRNA at a time.
    with_relatives = ((known @ relatives).sign() * known).sum(axis=1)[:, None] / (block.degree + 1)
    votes = block.surprise @ s.mirna_kernels["kin"]
    family, cluster = block.lift(facts.family), block.lift(facts.cluster)
    return {
        "surprise": votes,
        "surprise if likely": votes * expected,
        "surprise if small": votes * block.smallness,
        "companions": np.log((present + COMPANION_PRIOR * expected) / (missing + COMPANION_PRIOR * (1 - expected))),
        "companions missing": np.sqrt(missing),
        # Relatives that fame expects of the disease, and that it lacks.
        "missed": block.votes(trusted, known=lambda p: -p, every=lambda p: p),
        "share with relatives": with_relatives,
        "trusted": block.excess_votes(trusted) * with_relatives,
        "family": family,
        "cluster": cluster,
        "namesakes": block.lift(facts.namesake),
        "by size": (family + cluster) * (np.log(block.degree + 1) - NEUTRAL_SIZE),
    }


@once
def _kernels(s: Snapshot) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
    """miRNAs x miRNAs: the flags of relatives, the weights of companions, and kinship by the trust that it has earned.

    Companions are in double precision, so that their sum less those present is 0 where none is missing.
    """
    kinship, degree = s.mirnas.kinship, s.mirna_degree
    a, b = pairs = np.nonzero(kinship > RELATIVE)
    together = s.together()[pairs]
    shared = together + SHARED_PRIOR * np.minimum(kinship[pairs], 1)
    weights = (shared / (degree[a] + degree[b] - together + UNION_PRIOR)) ** 2
    companions = sparse.csr_array((weights.astype(float), pairs), kinship.shape)
    return companions.sign().astype(np.float32), companions, kinship * np.maximum(s.mirna_agreement + BASE_TRUST, 0)
