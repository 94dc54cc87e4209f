"""The smoothed record's own prediction, which pools several kinds of evidence."""

import numpy as np
from scipy.special import expit

from mirgraph.algorithms.methods.ensemble.evidence.block import Block, Features


def joint(block: Block) -> Features:
    """What the kernel logistic regression adds to fame: in log-odds, and as a "gain" in probability."""
    if block.cold:
        return {}
    added, expected = block.snapshot.smoothed.added[block.rows], block.expected
    return {
        "added": added,
        "added if likely": added * expected,
        "added if small": added * block.smallness,
        "gain": expit(np.log(expected / (1 - expected)) + added) - expected,
    }


def joint_votes(block: Block) -> Features:
    """What each kind of evidence gives to the joint features, so that an explanation can share them out."""
    s = block.snapshot
    votes = {kind: block.surprise @ kernel for kind, kernel in s.mirna_kernels.items()}
    votes["diseases"] = s.ontology_kernel(block.diseases) @ s.smoothed.residuals
    votes["patterns"] += s.pattern_kernel(block.rows) @ s.smoothed.residuals
    return votes
