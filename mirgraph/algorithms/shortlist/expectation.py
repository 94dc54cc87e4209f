"""For each miRNA, the change to expect in a disease: its own comparisons, weighed against what related ones lend."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mirgraph.algorithms.hierarchy import ancestors
from mirgraph.algorithms.shortlist import borrowing
from mirgraph.algorithms.shortlist.borrowing import Loan
from mirgraph.algorithms.shortlist.pooling import Pooled, pool, weighted_mean
from mirgraph.algorithms.shortlist.profiles import Profiles, as_correlation, distinct_patients
from mirgraph.algorithms.shortlist.replication import chance
from mirgraph.algorithms.shortlist.weighing import from_both, from_lenders, from_own

HETEROGENEITY = 0.35
"""The variance of a change among laboratories, as a share of the variance among miRNAs."""
MOST_LENDERS = 50
LEAST_EXPLAINED = 0.05
"""Other diseases lend only if they should explain this share of a disease's changes."""
DOUBTFUL_CHANCE = 0.5
"""What is left of a doubtful miRNA's chance. Many are fragments of other RNAs, which platforms see differently."""
TABLES = ("comparisons", "changes", "disease_parents", "tumours", "doubtful")
Z = float(ndtri(0.975))


@dataclass(frozen=True, eq=False)
class Expectation:
    table: pd.DataFrame
    """By miRNA: direction; log2_fold_change, with its 95% interval from low to high; chance; level, in log2 RPM, and
    whether it was `sequenced` in this disease; the comparisons, patients and `related` diseases that measured it."""
    own: pd.DataFrame
    """The comparisons of the disease and of narrower ones."""
    lenders: pd.Series
    """By disease: its correlation with this one, as MeSH suggests it. The nearest comes first."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """The comparisons of one material, ready to answer for any disease."""

    profiles: Profiles
    parents: pd.DataFrame
    tumours: Collection[str]
    """Tumours resemble each other, and lend only to each other."""
    doubtful: Collection[str] = ()
    heterogeneity: float = HETEROGENEITY
    borrows: bool = True

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame], material: str, **settings: Any) -> Self:
        """From the side tables in TABLES."""
        comparisons = tables["comparisons"]
        profiles = Profiles.of(comparisons[comparisons["material"] == material], tables["changes"])
        tumours, doubtful = set(tables["tumours"]["disease"]), set(tables["doubtful"]["mirna"])
        return cls(profiles, tables["disease_parents"], tumours, doubtful, **settings)

    @cached_property
    def _members(self) -> pd.DataFrame:
        """Flags of comparisons x the diseases that have any."""
        return pd.get_dummies(self.profiles.comparisons["disease"])

    @cached_property
    def _above(self) -> list[set[str]]:
        return [set(each) for each in ancestors(self._members.columns, self.parents)]

    @cached_property
    def _pools(self) -> list[Pooled]:
        return [pool(self.profiles.only(flags.to_numpy()), self.heterogeneity) for _, flags in self._members.items()]

    @cached_property
    def _standardised(self) -> np.ndarray:
        return np.array([borrowing.standardised(each) for each in self._pools])

    @cached_property
    def _overlap(self) -> np.ndarray:
        """Diseases x diseases: the correlation that shared samples bring."""
        members = self._members.to_numpy(float)
        return as_correlation(members.T @ self.profiles.overlap @ members)

    @cached_property
    def _is_tumour(self) -> np.ndarray:
        return np.asarray(self._members.columns.isin(self.tumours))

    @cached_property
    def _standing(self) -> np.ndarray:
        return np.where(self.profiles.mirnas.isin(self.doubtful), DOUBTFUL_CHANCE, 1)

    @cached_property
    def _nearness(self) -> np.ndarray:
        return borrowing.nearness(self._members.columns, self._members.columns, self.parents)

    @cached_property
    def _lines(self) -> dict[bool, np.ndarray]:
        lines = {}
        for kind in (False, True):
            alike = np.outer(self._is_tumour == kind, self._is_tumour == kind)
            lines[kind] = borrowing.agreement(self._standardised, self._nearness, alike & (self._overlap == 0))
        return lines

    def _lenders(
        self, disease: str, is_own: np.ndarray, near: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, Loan | None]:
        """Their places among the diseases, their correlations with this one, and what they lend."""
        is_tumour = bool(self._is_tumour[is_own].all()) if is_own.any() else disease in self.tumours
        # A disease that shares this one's controls would only repeat its errors.
        places = np.flatnonzero((self._is_tumour == is_tumour) & ~self._overlap[is_own].any(axis=0) & self.borrows)
        if not len(places):
            return places, np.empty(0), None
        base, gain = self._lines[is_tumour]
        places = places[np.argsort(-(base + gain * near[places]), kind="stable")[:MOST_LENDERS]]
        toward, among = base + gain * near[places], base + gain * self._nearness[np.ix_(places, places)]
        among += (1 - among) * self._overlap[np.ix_(places, places)] * borrowing.MOST_AGREEMENT
        np.fill_diagonal(among, 1)
        loan = borrowing.borrow(self._standardised[places], toward, among)
        return (places, toward, loan) if loan.explained >= LEAST_EXPLAINED else (places[:0], toward[:0], None)

    def expect(self, disease: str) -> Expectation | None:
        """None if nothing that was measured speaks of the disease."""
        return next(self.expect_each([disease]))

    def expect_each(self, diseases: Sequence[str]) -> Iterator[Expectation | None]:
        if self.profiles.comparisons.empty:
            return iter([None] * len(diseases))
        return map(self._expected, diseases, borrowing.nearness(diseases, self._members.columns, self.parents))

    def _expected(self, disease: str, near: np.ndarray) -> Expectation | None:
        """`near` is its nearness to each disease that has comparisons."""
        is_own = np.array([disease in each for each in self._above])
        chosen = self.profiles.only(self._members.to_numpy()[:, is_own].any(axis=1))
        places, toward, loan = self._lenders(disease, is_own, near)
        if not (is_own.any() or loan):
            return None
        own = pool(chosen, self.heterogeneity) if is_own.any() else None
        columns = self._figures(chosen, own, [self._pools[place] for place in places], loan)
        present, related = np.isfinite(chosen.change), np.isfinite(self._standardised[places]).sum(axis=0)
        patients = (distinct_patients(chosen.comparisons) @ present).round().astype(int)
        columns |= dict(comparisons=present.sum(axis=0), patients=patients, related=related)
        columns["chance"] *= self._standing
        table = pd.DataFrame(columns, chosen.mirnas.rename("mirna"))
        spoken_of = present.any(axis=0) | (related > 0)
        return Expectation(table[spoken_of], chosen.comparisons, pd.Series(toward, self._members.columns[places]))

    def _figures(self, chosen: Profiles, own: Pooled | None, others: list[Pooled], loan: Loan | None) -> dict[str, Any]:
        count = len(chosen.mirnas)
        spread, level = (
            weighted_mean(np.reshape([getattr(each, name) for each in others], (-1, count)))
            for name in ("spread", "level")
        )
        sequenced = chosen.comparisons["sequenced"].eq(True).to_numpy()
        if loan is None:
            assert own is not None
            found = from_own(own)
        else:
            usual = float(np.median([each.signal for each in others]))
            found = (
                from_lenders(loan, usual, self.heterogeneity) if own is None else from_both(loan, usual, own, chosen)
            )
        change, variance = found.change, found.variance
        if own is not None:
            # A level that was judged by rank is rough, so that of the lenders counts as much.
            level = weighted_mean(
                np.array([own.level, np.where(np.isfinite(chosen.level[sequenced]).any(axis=0), np.nan, level)])
            )
            spread = np.where(np.isnan(own.spread), spread, own.spread)
        return {
            "direction": np.where(change > 0, "up", "down"),
            "log2_fold_change": change,
            "low": change - Z * variance**0.5,
            "high": change + Z * variance**0.5,
            "chance": chance(change, variance + found.heterogeneity, spread, level),
            "level": level,
            "sequenced": np.isfinite(chosen.change + chosen.level)[sequenced].any(axis=0),
        }
