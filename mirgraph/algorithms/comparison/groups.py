"""Who is compared with whom: one row a patient and class, and the design that follows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.levels import Kind, kind_of
from mirgraph.algorithms.comparison.linear import CASE, Design, fit
from mirgraph.algorithms.measurements import Assay
from mirgraph.algorithms.stats.covariates import design_columns
from mirgraph.errors import InputError

SMALLEST_GROUP = 2


@dataclass(frozen=True, eq=False)
class Groups:
    """Each is indexed by sample, and has nothing missing."""

    is_case: pd.Series
    patients: pd.Series
    covariates: pd.DataFrame
    pairs: pd.Series | None = None
    titles: tuple[str, str] = ("the controls", "the cases")

    @property
    def units(self) -> pd.Series:
        """For each sample, the first sample of its patient and class. Repeats are no further evidence."""
        return self.is_case.index.to_series().groupby([self.patients, self.is_case]).transform("first")


def merge_repeats(assay: Assay, units: pd.Series) -> Assay:
    """One row for each unit, of the samples in `units`: the sum of their reads, or the mean of their levels."""
    chosen = replace(assay, values=assay.values.loc[units.index])
    if units.is_unique:
        return replace(chosen, values=chosen.values.set_axis(pd.Index(units)))
    repeats = chosen.values.groupby(units.to_numpy(), sort=False)
    return replace(chosen, values=repeats.sum(min_count=1) if kind_of(chosen) is Kind.COUNTS else repeats.mean())


def _can_tell(design: Design) -> bool:
    return bool(np.isfinite(fit(np.zeros((len(design.columns), 1)), design).change[0]))


def _check_sizes(groups: Groups, is_case: pd.Series, pairs: pd.Series | None) -> None:
    for side, title in enumerate(groups.titles):
        if (count := int((is_case == side).sum())) < SMALLEST_GROUP:
            repeats = int((groups.is_case == side).sum())
            held = f"{repeats} samples, all of one patient" if repeats > count else f"{count or 'no'} sample"
            remedy = " If they are of different people, add `--patient sample`." * (repeats > count)
            raise InputError(
                f"The group {title} has {held}. A comparison needs two or more patients in each group.{remedy}"
            )
    if pairs is not None and (whole := int((is_case.groupby(pairs).nunique() == 2).sum())) < SMALLEST_GROUP:
        raise InputError(
            f"{whole or 'No'} value of {pairs.name} has both a case and a control, so the class is confounded with it. "
            "A paired comparison needs two or more pairs. Leave out --pair if the samples are of different people."
        )


def make_design(groups: Groups) -> Design:
    """With a row for each unit. Patients in both classes are pairs: fixed if all are, and else to be correlated."""
    units = groups.units
    is_case, patients = (each.groupby(units, sort=False).first() for each in (groups.is_case, groups.patients))
    pairs = None if groups.pairs is None else groups.pairs.groupby(units, sort=False).first()
    _check_sizes(groups, is_case, pairs)
    twice = patients.duplicated(keep=False)
    blocks = pd.factorize(patients if pairs is None else pairs)[0] if pairs is not None or twice.any() else None
    design = Design(
        np.column_stack([np.ones(len(is_case)), is_case.to_numpy(float)]),
        blocks,
        None if pairs is not None or twice.all() else 0.0,
    )
    for count, (name, values) in enumerate(groups.covariates.items(), 1):
        columns = design_columns(values).groupby(units, sort=False).mean()
        columns = columns.loc[:, columns.std() > 0]
        alone = replace(design, columns=np.column_stack([design.columns[:, : CASE + 1], columns / columns.std()]))
        design = replace(design, columns=np.column_stack([design.columns, alone.columns[:, CASE + 1 :]]))
        if not _can_tell(design):
            cause = " and ".join(groups.covariates.columns[:count]) if _can_tell(alone) else name
            raise InputError(
                f"The class is wholly confounded with {cause}: no value of it has both cases and controls, so no "
                "analysis can tell the two apart."
            )
    if fit(np.zeros((len(is_case), 1)), design).freedom[0] < 1:
        raise InputError(f"{len(is_case)} samples are too few for these pairs and covariates. Adjust for fewer.")
    return design
