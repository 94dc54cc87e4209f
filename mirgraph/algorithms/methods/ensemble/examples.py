"""Training examples that look like predictions: hide part of the record, and label what was hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mirgraph.algorithms.methods.ensemble.evidence.block import DEGREE_PRIOR
from mirgraph.algorithms.methods.ensemble.features import cold_features, table, warm_features
from mirgraph.algorithms.methods.ensemble.smoothing import Smoothed
from mirgraph.algorithms.methods.ensemble.snapshot import Mask, Record, Snapshot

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
# Features are computed for whole diseases, and for no more cells of a mask than this.
MOST_CELLS = 1_200_000
# Some 60 MB of features.
BLOCK_CELLS = 200_000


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
    starts = record.first_entries
    first = record.pmid[starts]
    if np.mean(first > 0) < FEWEST_DATED or not _drifts(record.row[starts][first > 0], first[first > 0]):
        return []
    masks, discoveries = [], 0
    for cut in np.unique(np.quantile(first[first > 0], np.linspace(FIRST_CUT, LAST_CUT, count), method="lower")):
        past = record.flags(record.pmid <= cut)
        masks.append(_mask(record, record.pmid <= cut, cut))
        discoveries = max(discoveries, (known & ~past)[past.any(axis=1)][:, past.any(axis=0)].sum())
    return masks if discoveries >= FEWEST_DISCOVERIES else []


def enough(record: Record, masks: list[Mask], pairs: float) -> list[Mask]:
    """The first masks that hide so many `pairs` between them, or all."""
    first = record.first_entries
    hidden = np.cumsum([np.count_nonzero(~mask.visible[first]) for mask in masks])
    return masks[: np.searchsorted(hidden, pairs) + 1]


def blocks(count: int, width: int) -> Iterator[np.ndarray]:
    """The numbers below `count`, in runs whose features fit in memory."""
    runs = -(-count // max(BLOCK_CELLS // width, 1))
    # An even number keeps two threads busy to the end.
    return iter(np.array_split(np.arange(count), min(runs + runs % 2, count) if runs > 1 else 1))


@dataclass(frozen=True, eq=False)
class Sample:
    """Of one mask: its hidden pairs, and some of its unknown cells. The arrays have an entry for each."""

    mask: Mask
    names: list[str]
    x: np.ndarray
    row: np.ndarray
    column: np.ndarray
    hidden: np.ndarray
    drawn: np.ndarray
    """Whether it would have been sampled as an unknown cell."""
    offset: np.ndarray
    smoothed: Smoothed | None = None
    """The snapshot's, if its diseases are to be scored later."""

    def knowing(self, flags: np.ndarray) -> Self:
        """As it would have been if the record had only these pairs, among them all that the mask shows."""
        hidden = self.hidden & flags[self.row, self.column]
        kept = (hidden | self.drawn) & hidden.any()
        fewer = replace(self, hidden=hidden, offset=self.offset + np.log(max(hidden.sum(), 1) / self.hidden.sum()))
        arrays = {name: values[kept] for name, values in vars(fewer).items() if isinstance(values, np.ndarray)}
        return replace(fewer, **arrays)


def _some_diseases(s: Snapshot, rng: np.random.Generator) -> np.ndarray:
    """The places of the diseases to learn from: all, unless they are many. Better studied ones have more to teach."""
    count = max(MOST_CELLS // len(s.columns), 1)
    if count >= len(s.rows):
        return np.arange(len(s.rows))
    weights = np.sqrt(s.disease_degree, dtype=float)
    return np.sort(rng.choice(len(s.rows), count, replace=False, p=weights / weights.sum()))


def sample(s: Snapshot, seed: tuple[int, int], *, cold: bool = False) -> Sample | None:
    """With `cold`, of the diseases that the snapshot leaves no pair; else of the others. None if nothing is hidden."""
    record = s.record
    if not s.pairs:
        return None
    rng = np.random.default_rng(seed)
    places = _some_diseases(s, rng)
    diseases = np.setdiff1d(record.row, s.rows) if cold else s.rows[places]
    truth = record.flags()[diseases].take(s.columns, axis=1)
    hidden = truth if cold else truth & (s.known[places] == 0)
    if not hidden.any() or truth.all():
        return None

    # Likely cells teach most, so they are drawn more often; the offset undoes the bias.
    appeal = np.sqrt(np.outer(truth.sum(axis=1), s.mirna_degree + DEGREE_PRIOR) if cold else s.expected(places))
    chance = np.minimum(appeal * min(NEGATIVES * hidden.sum(), MOST_NEGATIVES) / appeal[~truth].sum(), 1)
    drawn = rng.random(truth.shape) < chance
    chosen = hidden | (~truth & drawn)
    row, column = cells = chosen.nonzero()
    rate = truth.sum(axis=1)[row] if cold else hidden.sum() / float(s.disease_degree[places].sum())
    offset = np.log(rate / chance[cells])

    tables = []
    for rows in blocks(*truth.shape):
        features = cold_features(s, diseases[rows]) if cold else warm_features(s, places[rows])
        tables.append(table(features, chosen[rows].shape, chosen[rows].nonzero()))
    x = np.concatenate(tables)
    return Sample(s.mask, list(features), x, diseases[row], s.columns[column], hidden[cells], drawn[cells], offset)


def as_examples(samples: Sequence[Sample | None]) -> Examples | None:
    """None if there is nothing to learn from."""
    parts = [each for each in samples if each is not None and each.hidden.any()]
    if not parts:
        return None
    # A mask that hides every dated entry lacks the features that need dates.
    names = [name for name in parts[0].names if all(name in part.names for part in parts)]
    x = np.concatenate([part.x[:, [part.names.index(name) for name in names]] for part in parts])
    y, offset = (np.concatenate([getattr(part, key) for part in parts]) for key in ("hidden", "offset"))
    group = np.cumsum(np.concatenate([np.diff(part.row, prepend=-1) > 0 for part in parts]))
    return Examples(names, x, y, offset, group, max(sum(float(np.mean(~part.mask.visible)) for part in parts), 1.0))
