"""Putting a panel's items on one scale. It sees training rows only."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

SKEWED = 1.5
WIDE = 4
"""A formula logs only an item whose largest value is this many times its smallest above 0, and so no yes or no."""
TYPICAL_ROWS = 200


def _filled(x: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(x).all(axis=0), 0, x)


def _logged(x: np.ndarray, offset: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.where(np.isnan(offset), x, np.log(np.maximum(x + offset, 0)))


def _unlogged(x: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(offset), x, np.exp(np.where(np.isnan(offset), 0, x)) - offset)


def _tails(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each column's lowest, highest and smallest positive value, and whether it is to be logged."""
    low, high = np.nanmin(x, axis=0), np.nanmax(x, axis=0)
    centred = x - np.nanmean(x, axis=0)
    squares = centred * centred
    skewed = np.nanmean(squares * centred, axis=0) > SKEWED * np.nanmean(squares, axis=0) ** 1.5
    return low, high, np.where(x > 0, x, np.inf).min(axis=0), skewed & (low >= 0) & (high > low)


@dataclass(frozen=True, eq=False)
class Scaler:
    """Puts each feature on 0 to 1 by its training range, and fills gaps with the training median.

    Departure from the paper: a feature that is never negative and has a long upper tail is logged first. Otherwise
    one extreme patient squeezes all the others into a corner of the range.
    """

    low: np.ndarray
    high: np.ndarray
    median: np.ndarray
    offset: np.ndarray
    """What is added before the logarithm; NaN for a feature that is not logged."""
    deviation: np.ndarray | None = None
    """The standard deviation after the logarithm. Only a coarse scaler has it."""

    @classmethod
    def of(cls, x: np.ndarray) -> Self:
        x = _filled(x)
        low, high, smallest, logged = _tails(x)
        return cls(low, high, np.nanmedian(x, axis=0), np.where(logged, np.where(low > 0, 0, smallest), np.nan))

    @classmethod
    def coarse(cls, x: np.ndarray) -> Self:
        """A scaler that holds no patient's value, as an extreme or a median is, and so can be shared.

        The mean stands for the median, and the range is widened to a whole number of standard deviations from it.
        """
        x = _filled(x)
        low, high, smallest, logged = _tails(x)
        rounded = np.where(low > 0, 0, 10 ** np.floor(np.log10(smallest)))
        offset = np.where(logged & (high > WIDE * smallest), rounded, np.nan)
        values, ends = _logged(x, offset), _logged(np.array([low, high]), offset)
        mean, deviation = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        reach = (np.floor(np.abs(ends - mean) / np.where(deviation > 0, deviation, 1)) + 1) * deviation
        low, high, middle = _unlogged(np.array([mean - reach[0], mean + reach[1], mean]), offset)
        return cls(low, high, middle, offset, deviation)

    @property
    def is_coarse(self) -> bool:
        return self.deviation is not None

    @property
    def span(self) -> tuple[np.ndarray, np.ndarray]:
        """The start and the width of the training range, after the logarithm."""
        start, end = _logged(np.array([self.low, self.high]), self.offset)
        return start, np.where(end > start, end - start, 1)

    def position(self, x: np.ndarray) -> np.ndarray:
        """0 and 1 are the ends of the training range."""
        start, width = self.span
        return np.asarray((_logged(x, self.offset) - start) / width)

    def scale(self, x: np.ndarray) -> np.ndarray:
        """A value outside the training range counts as the nearest end of it. In a formula, it counts as it is."""
        x = np.where(np.isnan(x), self.median, x)
        if self.is_coarse:
            return np.asarray(np.nan_to_num(self.position(x), neginf=0, posinf=1))
        return self.position(np.clip(x, self.low, self.high))

    def times(self, factors: np.ndarray) -> "Scaler":
        """The coarse scaler of the same features in other units."""
        deviation = self.deviation * np.where(np.isnan(self.offset), factors, 1)
        return Scaler(factors * self.low, factors * self.high, factors * self.median, factors * self.offset, deviation)

    def typical(self) -> np.ndarray:
        """Rows that are spread as the training rows of a coarse scaler were, if those were normal."""
        steps = ndtri((np.arange(TYPICAL_ROWS)[:, None] + 0.5) / TYPICAL_ROWS)
        return _unlogged(_logged(self.median[None], self.offset) + steps * self.deviation, self.offset)
