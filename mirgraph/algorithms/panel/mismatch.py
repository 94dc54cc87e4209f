"""Whether new patients were measured as the training patients were. If not, a score would be confident and wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirgraph.algorithms.panel.scaling import Scaler

FAR = 0.5
"""Beyond the training range by this share of it: for normal data, about five standard deviations from the mean."""
VERY_FAR = 2
BANDS = {"Ct values": (15, 45), "logarithms": (-10, 25), "relative levels": (0, 4)}
"""Where all values of a scale lie. A band may lie inside the wide range of linear levels."""
CHANCE = 1e-4
"""Patients like the training ones fill a band more rarely than this, if it is taken as the wrong scale."""
FEWEST_ROWS, FEWEST_MIRNAS, MOST_OUTSIDE = 5, 3, 0.8
MANY_ROWS, HALF_OUTSIDE = 20, 0.5
INCOMPLETE = "most of the panel's items are missing"


@dataclass(frozen=True, eq=False)
class Comparison:
    """New rows beside the training rows, with a column for each feature of one model."""

    new: np.ndarray
    training: np.ndarray
    case: np.ndarray
    items: Sequence[str]
    is_mirna: np.ndarray
    scaler: Scaler
    are_ratios: bool = False

    def reasons(self) -> np.ndarray:
        """For each row, why it gets no call; empty if it gets one."""
        # An unknown limit, such as "not detected", says nothing of the scale.
        x = np.where(np.isinf(self.new), np.nan, self.new)
        outside = (x < self.scaler.low) | (x > self.scaler.high)
        missing = pd.DataFrame(np.isnan(self.new).T).groupby(np.asarray(self.items)).all().mean().to_numpy()
        found = {INCOMPLETE: missing > 0.5}
        if not self.are_ratios and (band := self._band(x)):
            found[f"the miRNAs look like {band}, unlike those of the training cohort"] = np.ones(len(x), bool)
        for place in self._shifted(x, outside):
            found[f"{self.items[place]} is on another scale than in the training cohort"] = ~np.isnan(x[:, place])
        found["the miRNAs are far outside the training range"] = self._far(x, outside)
        return np.select(list(found.values()), list(found), "")

    def _band(self, x: np.ndarray) -> str:
        new, training = x[:, self.is_mirna], self.training[:, self.is_mirna]
        counts = (~np.isnan(new)).sum(axis=0)
        for name, (low, high) in BANDS.items() if counts.any() else ():
            if low <= np.nanmin(new) and np.nanmax(new) <= high:
                inside, known = (training >= low) & (training <= high), ~np.isnan(training)
                # The new patients may all be cases, or all controls.
                shares = [
                    (inside[side].sum(axis=0) + 1) / (known[side].sum(axis=0) + 1) for side in (self.case, ~self.case)
                ]
                if max((counts * np.log(share)).sum() for share in shares) < np.log(CHANCE):
                    return name
        return ""

    def _shifted(self, x: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """The features of which most new values lie outside the training range, as they do in another unit."""
        counts = (~np.isnan(x)).sum(axis=0)
        distinct = pd.DataFrame(x).nunique().to_numpy()
        # Another clinic's patients may well be older or heavier. Half of many patients' miRNA levels cannot differ so.
        least = np.where(self.is_mirna & (distinct >= MANY_ROWS), HALF_OUTSIDE, MOST_OUTSIDE)
        return np.flatnonzero((distinct >= FEWEST_ROWS) & (outside.sum(axis=0) >= least * counts))

    def _far(self, x: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """One extreme value is biology. Most of a patient's miRNAs at once are another scale."""
        place = self.scaler.position(x)[:, self.is_mirna]
        known = (~np.isnan(x[:, self.is_mirna])).sum(axis=1)
        beyond = np.maximum(-place, place - 1)
        is_far = 2 * (beyond > FAR).sum(axis=1) > known
        # Among patients who are on the right scale, a lone miRNA must be much farther out.
        if 2 * is_far.sum() <= (known > 0).sum():
            is_far &= (known > 1) | (beyond > VERY_FAR).any(axis=1)
        nearly_all = (known >= FEWEST_MIRNAS) & (outside[:, self.is_mirna].sum(axis=1) >= MOST_OUTSIDE * known)
        return np.asarray(is_far | nearly_all)
