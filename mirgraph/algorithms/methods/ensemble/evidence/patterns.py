"""miRNAs and diseases with similar associations."""

import numpy as np

from mirgraph.algorithms.methods.ensemble.evidence.block import DEGREE_PRIOR, Block, Features, max_product, product
from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot
from mirgraph.algorithms.methods.ensemble.threads import once

# Only keeps a miRNA that resembles no other from dividing by 0.
LIKENESS_PRIOR = 1e-3


def patterns(block: Block) -> Features:
    """Collaborative filtering, which needs nothing but the associations."""
    if block.cold:
        return {}
    s, rows = block.snapshot, block.rows
    # The cosine of this disease's miRNAs with each other disease's.
    alike = product(block.links, s.links.T) * block.smallness / np.sqrt(s.disease_degree + 1)
    alike[np.arange(len(rows)), rows] = 0
    return {
        "mirnas": block.links @ _likeness(s),
        "ease": block.excess_votes(s.precision),
        "surprise": s.pattern_kernel(rows) @ s.smoothed.residuals,
        "strongest disease": max_product(s.disease_agreement[rows], s.links),
        "mean disease": product(alike, s.links) / (s.mirna_degree + DEGREE_PRIOR),
        # Three steps: to a known miRNA, to another of its diseases, and to the candidate.
        "paths": block.links @ s.mirna_cosine * block.smallness,
    }


@once
def _likeness(s: Snapshot) -> np.ndarray:
    """Cubed, so that the few miRNAs most like a candidate outvote the many that are a little like it."""
    cubed = np.square(s.mirna_cosine) * s.mirna_cosine
    return np.asarray(cubed / (cubed.sum(axis=0) + LIKENESS_PRIOR))
