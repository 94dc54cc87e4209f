"""Training examples that look like predictions: hide part of the record, and label what was hidden."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mirgraph.algorithms.methods.ensemble.evidence.block import DEGREE_PRIOR
from mirgraph.algorithms.methods.ensemble.features import cold_features, table, warm_features
from mirgraph.algorithms.methods.ensemble.snapshot import Mask, Record, Snapshot
from mirgraph.algorithms.methods.ensemble.threads import in_threads

# Unknown cells sampled for each hidden pair, and at most in one mask.
NEGATIVES = 8
MOST_NEGATIVES = 12_000
# With fewer later discoveries than this to learn from, masks in time are noisier than random ones.
FEWEST_DISCOVERIES = 500
# The share of pairs that need a PMID for masks in time to resemble the record.
FEWEST_DATED = 0.5
# Cuts in time lie between these shares of the pairs: enough of a past to learn from, and some future left to find.
FIRST_CUT, LAST_CUT = 0.3, 0.93
# In standard deviations. Real records drift far more, and numbers that are no PMIDs must not pass by chance.
DRIFT = 5
# Some 80 MB of features.
BLOCK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class Examples:
    names: list[str]
    x: np.ndarray
    y: np.ndarray
    offset: np.ndarray
    """The part of each example's log-odds that is due to how it was sampled."""
    group: np.ndarray
    """Rising numbers, one for each disease in each mask."""
    repeats: float = 1.0
    """In how many masks a hidden pair is hidden, on average."""


def _mask(record: Record, visible: np.ndarray, cut: float = np.inf) -> Mask:
    """The candidates are the miRNAs with a pair up to the cut, whether or not it shows."""
    return Mask(visible, np.bincount(record.column[record.pmid <= cut], minlength=record.shape[1]) > 0, cut)


def random_masks(record: Record, count: int, rng: np.random.Generator) -> list[Mask]:
    """Each pair is hidden once."""
    pair = np.unique(record.row * record.shape[1] + record.column, return_inverse=True)[1]
    turn = (rng.permutation(pair.max() + 1) % count)[pair]
    return [_mask(record, turn != k) for k in range(count)]


def disease_masks(record: Record, count: int, rng: np.random.Generator) -> list[Mask]:
    """Each disease is hidden once, whole."""
    disease = np.unique(record.row, return_inverse=True)[1]
    turn = (rng.permutation(disease.max() + 1) % count)[disease]
    return [_mask(record, turn != k) for k in range(count)]


def _drifts(disease: np.ndarray, first: np.ndarray) -> bool:
    """Whether diseases' shares of early and late pairs differ by more than chance. If not, the PMIDs are no clock."""
    late = first > np.median(first)
    totals, share = np.bincount(disease), late.mean()
    excess = (np.bincount(disease, late) - share * totals)[totals > 0] ** 2 / totals[totals > 0]
    # A chi-square statistic, against its mean and standard deviation.
    return bool(excess.sum() > share * (1 - share) * (len(excess) + DRIFT * np.sqrt(2 * len(excess))))


def time_masks(record: Record, count: int) -> list[Mask]:
    """The record as it stood at earlier PMIDs; none if they say too little. Undated entries always show."""
    known = record.flags()
    starts = np.unique(record.row * record.shape[1] + record.column, return_index=True)[1]
    first = record.pmid[starts]
    if np.mean(first > 0) < FEWEST_DATED or not _drifts(record.row[starts][first > 0], first[first > 0]):
        return []
    masks, discoveries = [], 0
    for cut in np.unique(np.quantile(first[first > 0], np.linspace(FIRST_CUT, LAST_CUT, count), method="lower")):
        past = record.flags(record.pmid <= cut)
        masks.append(_mask(record, record.pmid <= cut, cut))
        discoveries = max(discoveries, (known & ~past)[past.any(axis=1)][:, past.any(axis=0)].sum())
    return masks if discoveries >= FEWEST_DISCOVERIES else []


def blocks(count: int, width: int) -> Iterator[np.ndarray]:
    """The numbers below `count`, in runs whose features fit in memory."""
    step = max(BLOCK_CELLS // width, 1)
    return (np.arange(start, min(start + step, count)) for start in range(0, count, step))


def _sample(record: Record, mask: Mask, cold: bool, seed: tuple[int, int]) -> list[Examples]:
    if not mask.visible.any():
        return []
    s = Snapshot(record, mask)
    diseases = np.setdiff1d(record.row, s.rows) if cold else s.rows
    truth = record.flags()[diseases][:, s.columns]
    hidden = truth if cold else truth & (s.known == 0)
    if not hidden.any() or truth.all():
        return []

    # Likely cells teach most, so they are drawn more often; the offset undoes the bias.
    appeal = np.sqrt(np.outer(truth.sum(axis=1), s.mirna_degree + DEGREE_PRIOR) if cold else s.expected)
    chance = np.minimum(appeal * min(NEGATIVES * hidden.sum(), MOST_NEGATIVES) / appeal[~truth].sum(), 1)
    chosen = hidden | (~truth & (np.random.default_rng(seed).random(truth.shape) < chance))
    rate = truth.sum(axis=1, keepdims=True) if cold else hidden.sum() / s.pairs
    offset = np.log(rate / chance)

    parts = []
    for rows in blocks(*truth.shape):
        features = cold_features(s, diseases[rows]) if cold else warm_features(s, rows)
        cells = chosen[rows]
        group = seed[1] * record.shape[0] + np.searchsorted(np.unique(record.row), diseases[rows])[cells.nonzero()[0]]
        x = table(features, cells.shape, cells.nonzero())
        parts.append(Examples(list(features), x, hidden[rows][cells], offset[rows][cells], group))
    return parts


def make_examples(record: Record, masks: list[Mask], seed: int, *, cold: bool = False) -> Examples | None:
    """The hidden pairs of each mask, and a sample of its unknown cells. None if there is nothing to learn from.

    With `cold`, the examples are of the diseases that a mask leaves no pair; otherwise of the others.
    """
    sampled = in_threads(lambda number: _sample(record, masks[number], cold, (seed, number)), range(len(masks)))
    parts = [part for each in sampled for part in each]
    if not parts:
        return None
    # A mask that hides every dated entry lacks the features that need dates.
    names = [name for name in parts[0].names if all(name in part.names for part in parts)]
    x = np.concatenate([part.x[:, [part.names.index(name) for name in names]] for part in parts])
    y, offset, group = (np.concatenate([getattr(part, key) for part in parts]) for key in ("y", "offset", "group"))
    return Examples(names, x, y, offset, group, max(sum(float(np.mean(~mask.visible)) for mask in masks), 1.0))
