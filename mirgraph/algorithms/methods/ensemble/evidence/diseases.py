"""Related diseases."""

import numpy as np
from scipy import sparse

from mirgraph.algorithms.methods.ensemble.evidence.block import (
    DEGREE_PRIOR,
    VOTE_PRIOR,
    Block,
    Features,
    log_lift,
    max_product,
    product,
)
from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot
from mirgraph.algorithms.methods.ensemble.threads import once

# Powers of relatedness. The higher, the more the closest diseases alone have a say.
WIDE, NEAR, NEAREST = 0.5, 2, 4
NEAR_PROFILE, NEAREST_PROFILE = 1, 3
# The narrower a vote, the smaller its sums, and so its pseudo-count.
WIDE_PRIOR, NEAR_PRIOR, NEAREST_PRIOR = 0.5, 0.1, 0.02
# Added to a miRNA's papers over all diseases, and to the weight of a disease's relatives.
PAPERS_PRIOR, PROFILE_PRIOR = 0.3, 0.3


def diseases(block: Block) -> Features:
    """Votes of the diseases near this one in the ontology, for their miRNAs and for those miRNAs' likes.

    They are all that a cold disease has of its own.
    """
    s, facts = block.snapshot, block.snapshot.record.diseases
    near, nearest = block.related**NEAR, block.related**NEAREST / np.sqrt(s.disease_degree + 1)
    seen, by_size = product(near, s.links), product(near, s.sizes.members)
    kin, expression = _expected_likes(s)
    # Each miRNA's share of all pairs and of all papers, to compare with its share among the related diseases.
    pairs = (s.mirna_degree + DEGREE_PRIOR) / s.pairs
    papers = s.support.sum(axis=0) + PAPERS_PRIOR
    papers /= papers.sum()
    nearest_pairs = (nearest @ s.disease_degree)[:, None]
    return {
        "lift": log_lift(seen, by_size @ s.sizes.expected, NEAR_PRIOR),
        "share": log_lift(product(nearest, s.links) / pairs, nearest_pairs, NEAREST_PRIOR),
        "papers": log_lift(product(near, s.support) / papers, (near @ s.support.sum(axis=1))[:, None], 1),
        "strongest": max_product(near, s.support),
        "broader": _lift(s, s.towards(facts.broader, block.diseases), NEAR_PRIOR),
        "narrower": _lift(s, s.towards(facts.broader.T, block.diseases), NEAR_PRIOR),
        "kin": log_lift(seen @ s.mirnas.kinship, by_size @ kin, NEAR_PRIOR),
        "expression": log_lift(seen @ s.mirnas.coexpression, by_size @ expression, VOTE_PRIOR),
        **(_for_cold(block) if block.cold else _for_warm(block)),
    }


@once
def _expected_likes(s: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    return s.sizes.expected @ s.mirnas.kinship, s.sizes.expected @ s.mirnas.coexpression


def _lift(s: Snapshot, weights: np.ndarray | sparse.csr_array, prior: float) -> np.ndarray:
    """The weighted votes of the snapshot's diseases for their miRNAs, against those that fame expects."""
    return log_lift(product(weights, s.links), product(weights, s.sizes.members) @ s.sizes.expected, prior)


def _for_warm(block: Block) -> Features:
    s = block.snapshot
    votes = s.ontology_kernel(block.diseases) @ s.smoothed.residuals
    return {
        "surprise": votes,
        "surprise if small": votes * block.smallness,
        "surprising kin": votes @ s.mirnas.kinship,
        "surprising expression": votes @ s.mirna_kernels["expression"],
    }


def _for_cold(block: Block) -> Features:
    s = block.snapshot
    votes = sparse.csr_array(s.ontology_kernel(block.diseases)) @ s.smoothed.residuals

    def profile(power: int) -> np.ndarray:
        """The mean of what smoothing adds to the related diseases, in which the better studied count for more."""
        weights = sparse.csr_array(block.related**power * np.sqrt(s.disease_degree))
        return np.asarray(weights @ s.smoothed.added / (weights.sum(axis=1)[:, None] + PROFILE_PRIOR))

    return {
        "wide": _lift(s, block.related**WIDE, WIDE_PRIOR),
        "surprise": votes,
        **{f"surprising {kind}": votes @ s.mirna_kernels[kind] for kind in ("kin", "patterns", "expression")},
        "near profile": profile(NEAR_PROFILE),
        "nearest profile": profile(NEAREST_PROFILE),
    }
