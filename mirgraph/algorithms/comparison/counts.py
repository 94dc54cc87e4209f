"""Read counts, as samples x features: which features have enough, and how large each library effectively is."""

import numpy as np

MILLION = 1e6
FEWEST_READS, FEWEST_IN_ALL = 10, 15
LARGE_GROUP, SHARE_BEYOND = 10, 0.7
RATIO_TRIM, LEVEL_TRIM = 0.3, 0.05
"""The shares that TMM cuts from each end of the log ratios, and of the mean levels."""
CELLS_AT_ONCE = 100_000


def samples_needed(smallest_group: float) -> float:
    """In how many samples a feature must be seen: a small group's worth, and less than a large one's."""
    return min(smallest_group, LARGE_GROUP + (smallest_group - LARGE_GROUP) * SHARE_BEYOND)


def well_counted(counts: np.ndarray, samples: float) -> np.ndarray:
    """Flags the features with enough reads in so many samples (Chen, Lun and Smyth 2016, F1000Research 5:1438)."""
    libraries = np.nansum(counts, axis=1)
    seen = counts >= (FEWEST_READS * libraries / np.median(libraries))[:, None] * (1 - 1e-12)
    return np.asarray((seen.sum(axis=0) >= samples) & (np.nansum(counts, 0) >= FEWEST_IN_ALL))


def _inside(values: np.ndarray, trim: float) -> np.ndarray:
    """Flags what is left of each row's finite values once both ends are cut. The others must be infinitely large.

    Equal values stay or go together, by their mean rank. Only those at the cuts need it, so no others are ranked.
    """
    count = np.isfinite(values).sum(axis=1, keepdims=True)
    ordered, cut = np.sort(values, axis=1), np.floor(count * trim).astype(int)
    low, high = (np.take_along_axis(ordered, place, axis=1) for place in (cut, count - cut - 1))

    def stays(value: np.ndarray) -> np.ndarray:
        rank = ((values < value).sum(axis=1, keepdims=True) + (values <= value).sum(axis=1, keepdims=True) + 1) / 2
        return np.asarray((values == value) & (rank >= cut + 1) & (rank <= count - cut))

    return np.asarray(((values > low) & (values < high)) | stays(low) | stays(high))


def _shifts(counts: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Each sample's trimmed mean of log ratios to the `typical` one, weighted by their precision."""
    shares, usual = counts / counts.sum(axis=1, keepdims=True), typical / typical.sum()
    both = (counts > 0) & (typical > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(both, np.log2(shares / usual), np.inf)
        levels = np.where(both, np.log2(shares * usual), np.inf)
        kept = both & _inside(ratios, RATIO_TRIM) & _inside(levels, LEVEL_TRIM)
        weights = np.where(kept, 1 / ((1 - shares) / counts + (1 - usual) / typical), 0)
        return np.asarray(np.nan_to_num((weights * np.where(kept, ratios, 0)).sum(axis=1) / weights.sum(axis=1)))


def tmm_libraries(counts: np.ndarray) -> np.ndarray:
    """Library sizes, corrected for a few features that take most reads (Robinson and Oshlack 2010, Genome Biol 11:R25).

    Each sample is compared with the one whose upper quartile is most typical, by a trimmed mean of log ratios.
    """
    counts = np.nan_to_num(np.array(counts, float, order="C"), copy=False)
    libraries, blocks = counts.sum(axis=1), np.array_split(counts, min(counts.size // CELLS_AT_ONCE + 1, len(counts)))
    quartiles = np.concatenate([np.quantile(each / each.sum(axis=1, keepdims=True), 0.75, axis=1) for each in blocks])
    typical = np.abs(quartiles - quartiles.mean()).argmin() if np.median(quartiles) else np.sqrt(counts).sum(1).argmax()
    shifts = np.concatenate([_shifts(each, counts[typical]) for each in blocks])
    return np.asarray(libraries * 2 ** (shifts - shifts.mean()))


def log_cpm(counts: np.ndarray, libraries: np.ndarray) -> np.ndarray:
    """Log2 counts per million, with half a read added so that zero has a logarithm."""
    return np.asarray(np.log2((counts + 0.5) / (libraries[:, None] + 1) * MILLION))
