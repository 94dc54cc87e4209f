"""The ensemble's features. Each is named "kind/name", and broadcasts to the diseases asked for x the miRNAs.

No feature of a pair depends on whether that pair is hidden or truly unknown: all come from one `Snapshot`.
"""

import numpy as np

from mirgraph.algorithms.methods.ensemble.evidence import (
    diseases,
    expression,
    fame,
    joint,
    kin,
    patterns,
    targets,
    traits,
    trend,
)
from mirgraph.algorithms.methods.ensemble.evidence.block import Block, Features
from mirgraph.algorithms.methods.ensemble.order import COLD_ORDER, WARM_ORDER
from mirgraph.algorithms.methods.ensemble.snapshot import Snapshot

FEATURE_VERSION = 1
"""Stored with each model, which keeps no features and has them computed again by name. Adding a feature leaves this as
it is. Changing or removing one raises it, and models of earlier versions must then still be explained."""
EVIDENCE = (
    fame.fame,
    trend.trend,
    traits.traits,
    kin.kin,
    diseases.diseases,
    patterns.patterns,
    expression.expression,
    targets.targets,
    joint.joint,
)
"""Each function's name is its kind."""
KINDS = {
    "fame": "How well studied the miRNA and the disease are",
    "trend": "Where recent papers are heading",
    "traits": "The miRNA's age, abundance and relatives' fame",
    "kin": "Family and cluster members",
    "diseases": "Related diseases",
    "patterns": "miRNAs and diseases with similar associations",
    "expression": "miRNAs with similar tissue expression",
    "targets": "Targets and disease genes",
}
POPULARITY = ("fame", "trend", "traits")
"""The kinds that say nothing of what links this miRNA to this disease."""


def cold_features(s: Snapshot, diseases: np.ndarray) -> Features:
    """For diseases of the record that have no association in the snapshot."""
    return _features(Block(s, diseases, cold=True), COLD_ORDER)


def warm_features(s: Snapshot, rows: np.ndarray) -> Features:
    """For the snapshot's own diseases at the places `rows`."""
    return _features(Block(s, s.rows[rows], cold=False), WARM_ORDER)


def _features(block: Block, order: tuple[str, ...]) -> Features:
    found = {f"{kind.__name__}/{name}": values for kind in EVIDENCE for name, values in kind(block).items()}
    return {name: found[name] for name in sorted(found, key=order.index)}


def table(features: Features, shape: tuple[int, int], cells: tuple[np.ndarray, ...] | None = None) -> np.ndarray:
    """Cells x features, for the `cells` (rows, columns) of a matrix of this `shape`, or for all."""
    x = np.empty((len(features), *(shape if cells is None else cells[0].shape)), np.float32)
    for column, values in zip(x, features.values(), strict=True):
        column[:] = values if cells is None else np.broadcast_to(values, shape)[cells]
    return x.reshape(len(features), -1).T
