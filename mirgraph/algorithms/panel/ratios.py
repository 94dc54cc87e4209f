"""miRNA levels as ratios within a sample, a scale that sequencing, arrays and qPCR share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mirgraph.algorithms.columns import listed, required_numbers
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.items import read_item
from mirgraph.algorithms.panel.stability import FEWEST_CANDIDATES, normfinder
from mirgraph.errors import InputError

SCALE = "ratios"
"""The `Cohort.scale` of converted levels."""
REFERENCES = 5
ABUNDANT = 0.25
"""References come from this share of the miRNAs, the highest, which any platform measures well."""
FEWEST_ABUNDANT = 10
MIRNAS_PER_REFERENCE = 4
LOWEST_RATIO = -14.0
"""In log2. It stands for a count of 0, and is about the limit of detection: 14 cycles after an abundant reference."""


def mirna_logs(cohort: Cohort) -> pd.DataFrame:
    """Rows x `MiRNA` names, in log2; -inf for none detected. Arms and loci are summed, as a hairpin's count does."""
    columns = [column for column, mirna in cohort.mirnas.items() if mirna]
    read = {column: required_numbers(read_item(cohort, column), cohort.name) for column in columns}
    levels = pd.DataFrame(read, index=cohort.items.index)
    if cohort.scale in ("log", "ct"):
        levels = np.exp2(-levels if cohort.scale == "ct" else levels)
    levels = levels.clip(lower=0) * np.exp2([-cohort.calibration.get(column, 0) for column in columns])
    summed = levels.T.groupby([cohort.mirnas[column] for column in columns]).sum(min_count=1).T
    with np.errstate(divide="ignore"):
        return np.log2(summed)


@dataclass(frozen=True, eq=False)
class Ratios:
    """Each miRNA's log2 ratio to the geometric mean of a few references. On qPCR, that is minus delta Ct."""

    references: list[str]
    offsets: np.ndarray
    """Each reference's mean ratio in training, with which the others can stand in where it is missing."""

    @classmethod
    def of(cls, logs: pd.DataFrame, owner: str) -> Self:
        """The steadiest of the abundant miRNAs, by NormFinder. The outcome is never seen."""
        finite = logs.where(np.isfinite(logs))
        standing = pd.DataFrame({"found": finite.notna().mean().round(1), "level": finite.median()})
        count = max(int(ABUNDANT * logs.shape[1]), FEWEST_ABUNDANT)
        pool = finite[standing.sort_values(["found", "level"], ascending=False).index[:count]]
        pool = pool.loc[:, standing["found"] == standing["found"].max()]
        if pool.shape[1] < FEWEST_CANDIDATES:
            raise InputError(
                f"{owner} has too few well-measured miRNAs for ratios within a sample: {pool.shape[1]}, and "
                f"{FEWEST_CANDIDATES} are needed. Load it with `mirgraph etl load patients`, and use --cohort."
            )
        centred = pool.sub(pool.sub(pool.median()).median(axis=1), axis=0)
        order = np.argsort(normfinder(centred.fillna(centred.median()).to_numpy()), kind="stable")
        chosen = centred.iloc[:, order[: np.clip(logs.shape[1] // MIRNAS_PER_REFERENCE, 1, REFERENCES)]].mean()
        return cls(chosen.index.tolist(), (chosen - chosen.mean()).to_numpy())

    def convert(self, cohort: Cohort, mirnas: Iterable[str]) -> Cohort:
        """The cohort with the ratios of `mirnas` in place of its miRNA columns. One that it lacks is empty."""
        if cohort.scale == SCALE:
            return cohort
        logs = mirna_logs(cohort)
        if 2 * len(absent := [name for name in self.references if name not in logs]) > len(self.references):
            raise InputError(
                f"{cohort.name} lacks {listed(absent)}. The panel's miRNAs are ratios to the references "
                f"{listed(self.references)}, so it needs at least half of those."
            )
        references = logs.reindex(columns=self.references).where(np.isfinite) - self.offsets
        centre = references.mean(axis=1).where(references.notna().mean(axis=1) >= 0.5)
        ratios = logs.reindex(columns=list(mirnas)).sub(centre, axis=0).clip(lower=LOWEST_RATIO)
        return replace(
            cohort,
            items=cohort.items.drop(columns=list(cohort.mirnas)).join(ratios),
            mirnas={name: name for name in ratios},
            censored=cohort.censored[~cohort.censored["column"].isin(list(cohort.mirnas))],
            references=(),
            calibration={},
            scale=SCALE,
        )
