"""What really happened to the patients of a validation, against which scores are judged."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from mirgraph.algorithms.stats import roc
from mirgraph.algorithms.survival.concordance import c_index, compare_c
from mirgraph.algorithms.survival.curves import censoring_weights, kaplan_meier


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class FollowUp:
    time: np.ndarray
    event: np.ndarray
    horizon: float
    """The time by which risks are stated."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self | None:
        """From rows that `Outcome.read` gave."""
        if "event" not in rows:
            return None
        return cls(rows["outcome"].to_numpy(), rows["event"].to_numpy(), float(rows["horizon"].iloc[0]))

    def rows(self, rows: np.ndarray) -> "FollowUp":
        return FollowUp(self.time[rows], self.event[rows], self.horizon)

    @property
    def case(self) -> np.ndarray:
        return np.asarray(self.event & (self.time <= self.horizon))

    @property
    def weights(self) -> np.ndarray:
        return censoring_weights(self.time, self.event, self.horizon)


@dataclass(frozen=True, eq=False)
class Truth:
    """With a follow-up, a case is a patient who had the event by the horizon, and the weights undo censoring."""

    case: np.ndarray
    patients: np.ndarray
    weights: np.ndarray
    follow_up: FollowUp | None

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        follow_up = FollowUp.of(rows)
        weights = follow_up.weights if follow_up else np.ones(len(rows))
        return cls(rows["case"].to_numpy(), pd.factorize(rows["patient"])[0], weights, follow_up)

    @property
    def measure(self) -> str:
        """What `ranking` gives."""
        return "C-index" if self.follow_up else "AUC"

    def area(self, score: np.ndarray) -> roc.Area:
        return roc.area(self.case, score, self.patients, self.weights)

    def ranking(self, score: np.ndarray) -> roc.Area:
        return c_index(self.follow_up.time, self.follow_up.event, score) if self.follow_up else self.area(score)

    def compare(self, first: np.ndarray, second: np.ndarray) -> roc.Difference:
        if self.follow_up:
            return compare_c(self.follow_up.time, self.follow_up.event, first, second)
        return roc.compare(self.case, first, second, self.patients)

    def observed(self, rows: np.ndarray) -> float:
        """The share of cases among these rows; with a follow-up, by their Kaplan-Meier curve."""
        if not rows.any():
            return np.nan
        if self.follow_up is None:
            return float(self.case[rows].mean())
        own = self.follow_up.rows(rows)
        return float(1 - kaplan_meier(own.time, own.event).evaluate(own.horizon))

    def share(self, flagged: np.ndarray, among: np.ndarray) -> Estimate:
        """With Wilson's 95% interval. Its size is Kish's effective number of patients, however many visits each has."""
        weights = self.weights * among
        if not weights.any():
            return Estimate(np.nan, np.nan, np.nan)
        share, each = np.average(flagged, weights=weights), np.bincount(self.patients, weights)
        pull = roc.Z95**2 * (each @ each) / each.sum() ** 2
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = np.clip((share + pull / 2 + np.array([-reach, reach])) / (1 + pull), 0, 1)
        return Estimate(float(share), float(low), float(high))
