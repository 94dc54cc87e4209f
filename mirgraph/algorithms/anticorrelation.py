"""Whether genes fall where a miRNA rises, among samples of one tissue and class.

Across tissues, or tumours and normals, almost any two levels correlate. So levels are ranked within each group, and
Spearman's coefficient is pooled over the groups. Its test is Student's t, with a degree of freedom less for each group.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtr

from mirgraph.algorithms.stats.correlation import pearson

SMALLEST_GROUP = 3
FEWEST_PATIENTS = 10


def one_a_patient(samples: pd.DataFrame) -> pd.DataFrame:
    """The rows (patient, group) that can be used. A patient counts once, in the largest of their groups."""
    sizes = samples.groupby("group")["patient"].transform("nunique")
    largest = samples.loc[sizes.sort_values(ascending=False, kind="stable").index].drop_duplicates("patient")
    kept = samples[samples["group"] == samples["patient"].map(largest.set_index("patient")["group"])]
    return kept[kept.groupby("group")["patient"].transform("nunique") >= SMALLEST_GROUP]


def _ranks(levels: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Patients x features: the mean of each patient's samples, ranked within its group from -0.5 to 0.5."""
    means = levels.reindex(samples.index).groupby(samples["patient"]).mean()
    by_group = means.groupby(samples.groupby("patient")["group"].first())
    return (by_group.rank() - 0.5) / by_group.transform("count") - 0.5


@dataclass(frozen=True, eq=False)
class RankedGenes:
    samples: pd.DataFrame
    ranks: pd.DataFrame

    @classmethod
    def of(cls, genes: pd.DataFrame, samples: pd.DataFrame) -> Self:
        """`genes` is samples x genes, and `samples` is as `one_a_patient` gives it."""
        return cls(samples, _ranks(genes, samples))

    def against(self, mirna: pd.Series) -> pd.DataFrame:
        """For each gene that can be tested: r, the patients behind it, and the chance p of so low an r."""
        own, ranks = _ranks(mirna.to_frame(), self.samples).to_numpy(), self.ranks.to_numpy()
        known = ~np.isnan(ranks) & ~np.isnan(own)
        groups = pd.get_dummies(self.samples.groupby("patient")["group"].first(), dtype=np.float32).to_numpy()
        patients, freedom = known.sum(axis=0), known.sum(axis=0) - (groups.T @ known > 0).sum(axis=0) - 1
        r = np.where(patients >= FEWEST_PATIENTS, pearson(ranks, own, undefined=np.nan), np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            p = stdtr(freedom, r * np.sqrt(freedom / (1 - r**2)))
        return pd.DataFrame({"r": r, "p": p, "patients": patients}, self.ranks.columns).dropna()
