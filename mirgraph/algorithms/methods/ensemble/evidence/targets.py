"""Targets and disease genes."""

import numpy as np
from scipy import sparse

from mirgraph.algorithms.methods.ensemble.evidence.block import Block, Features, log_lift
from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot, shrunk_cosines
from mirgraph.algorithms.methods.ensemble.threads import once

# One hit adds well under 1, after its confidence and its gene's weight. These bring it to the scale of a count.
HIT_SCALE, HIT_PRIOR = 3, 0.1
# Keeps two miRNAs with a single target each from looking identical.
TARGETS_PRIOR = 0.5


def targets(block: Block) -> Features:
    """Strongly supported targets that are genes of the disease, or targets of its known miRNAs.

    A gene weighs one over the square root of the number of miRNAs that target it, so hubs count for less.
    """
    s = block.snapshot
    if not len(s.record.targets.gene):
        return {}
    counts, weighted = _weighted(s)
    hits = (s.record.targets.disease_genes[block.diseases] @ weighted.T).astype(np.float32).toarray()
    expected = hits.sum(axis=1, keepdims=True) * counts / max(counts.sum(), 1)
    features = {"disease genes": np.log1p(HIT_SCALE * hits), "lift": log_lift(hits, expected, HIT_PRIOR)}
    if not block.cold:
        features["shared"] = block.surprise @ _likeness(s)
    return features


@once
def _weighted(s: Snapshot) -> tuple[np.ndarray, sparse.csr_array]:
    """Each miRNA's number of targets, and their weights: miRNAs x genes."""
    flags = s.targets.sign()
    return flags.sum(axis=1), flags @ sparse.diags_array((flags.sum(axis=0) + 1) ** -0.5)


@once
def _likeness(s: Snapshot) -> np.ndarray:
    weighted = _weighted(s)[1]
    return shrunk_cosines((weighted @ weighted.T).toarray(), weighted.power(2).sum(axis=1) + TARGETS_PRIOR)
