"""Picking samples by their characteristics, named as people type them."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from mirgraph.algorithms.measurements import Assay, Cohort, Study
from mirgraph.errors import InputError
from mirgraph.etl.reading.cells import clean, some
from mirgraph.etl.reading.roles import places_of

CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*)", re.S)
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OWN_NAME = "sample"
"""Stands for the samples' own names, unless a characteristic is called so."""
MOST_LOG = 100
DECISIVE = 5
"""A lead in log likelihood that settles whether levels are logarithms."""


def characteristic(samples: pd.DataFrame, name: str) -> pd.Series:
    """The column that a user means, in any letter case and with any punctuation."""
    keys = [key for key in samples.columns if samples[key].notna().any()]
    places = places_of(name, keys, by_number=False)
    if not places and clean(name).casefold() == OWN_NAME:
        return samples.index.to_series(name=OWN_NAME)
    if len(places) != 1:
        problem = "several characteristics like" if places else "no characteristic"
        listed = some([keys[place] for place in places] or keys, 40)
        raise InputError(f"The samples have {problem} {name!r}. They have: {listed or 'none'}.")
    return samples[keys[places[0]]]


def levels_text(values: pd.Series, most: int = 12) -> str:
    """The commonest values, with their counts."""
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return some((f"{level} ({count:,})" for level, count in counts.items()), most)


def _levels_like(levels: Sequence[str], wanted: str) -> list[str]:
    text = clean(wanted).casefold()
    numbers = pd.to_numeric(pd.Series([*levels, text], dtype=object), "coerce")
    return (
        [level for level in levels if level.casefold() == text]
        or [level for level, number in zip(levels, numbers, strict=False) if number == numbers.iloc[-1]]
        or [level for level in levels if fnmatchcase(level.casefold(), text.replace("[", "[[]"))]
    )


def matching(values: pd.Series, wanted: Sequence[str]) -> pd.Series:
    """Flags the samples with one of these values. `*` stands for any text, and `|` separates alternatives."""
    levels, found = values.dropna().unique().tolist(), []
    for text in wanted:
        for each in [text] if _levels_like(levels, text) else text.split("|"):
            if not (alike := _levels_like(levels, each)):
                part = f" For those that contain it, write '*{each}*'." * bool(_levels_like(levels, f"*{each}*"))
                raise InputError(
                    f"No sample has {each!r} as its {values.name}. There are: {levels_text(values)}.{part}"
                )
            found += alike
    return values.isin(found)


def where(samples: pd.DataFrame, conditions: Sequence[str]) -> pd.Series:
    """Flags the samples that meet all conditions, such as `site=Oslo|Bergen`, `title!=*pool*` or `age>=60`."""
    kept = pd.Series(True, samples.index)
    for condition in conditions:
        if not (parts := CONDITION.fullmatch(condition.strip())):
            raise InputError(f"--where must be KEY=VALUE, KEY!=VALUE or like age>=60, not {condition!r}.")
        values, sign, wanted = characteristic(samples, parts[1]), parts[2], parts[3]
        if sign in ORDERS:
            numbers, limit = pd.to_numeric(values, "coerce"), pd.to_numeric(wanted, "coerce")
            if pd.isna(limit) or numbers.isna().all():
                raise InputError(f"--where {condition} compares numbers, but it has none on one side.")
            kept &= ORDERS[sign](numbers, limit)
        else:
            kept &= matching(values, [wanted]) != (sign == "!=")
    if not kept.any():
        raise InputError(f"No sample meets all of: {'; '.join(conditions)}.")
    return kept


def subset(study: Study, kept: pd.Series) -> Study:
    """The study with the flagged samples only."""

    def cut(assay: Assay | None) -> Assay | None:
        return assay and replace(assay, values=assay.values[assay.values.index.isin(kept.index[kept])])

    return replace(study, samples=study.samples[kept], mirnas=cut(study.mirnas), genes=cut(study.genes))


def _cohort_scale(cohort: Cohort, values: pd.DataFrame) -> str:
    if cohort.references or cohort.scale:
        return cohort.scale or "linear"
    if values.min(axis=None) < 0:
        return "log"
    if values.max(axis=None) > MOST_LOG:
        return "linear"
    # Levels are bell-shaped as logarithms. This is Box and Cox's likelihood of taking logarithms, against not.
    positive = values.loc[:, values.std() > 0].where(values > 0)
    logs = np.log(positive)
    lead = (positive.count() * np.log(positive.std() / logs.std()) - logs.sum()).sum()
    if abs(lead) < DECISIVE:
        raise InputError(
            f"The miRNA levels of {cohort.name} may be linear or logarithms. Load it again with --scale linear or "
            "--scale log."
        )
    return "linear" if lead > 0 else "log"


def as_study(cohort: Cohort) -> Study:
    """A cohort with each visit as a sample, and its items as text."""
    visits = pd.Series("", cohort.items.index) if cohort.visits is None else cohort.visits
    names = pd.Index((cohort.patients.astype("str") + " " + visits.astype("str")).str.strip())
    items = cohort.items.set_axis(names)
    values, clinical = items[list(cohort.mirnas)].astype(float), items.drop(columns=list(cohort.mirnas))
    text = clinical.map(lambda cell: f"{cell:.15g}" if isinstance(cell, float) else cell, na_action="ignore")
    if cohort.visit_column and cohort.visit_column not in text:
        text[cohort.visit_column] = visits.to_numpy()
    samples = text.drop(columns="patient", errors="ignore").astype("str")
    samples.insert(0, "patient", cohort.patients.astype("str").to_numpy())
    assay = None
    if cohort.mirnas:
        assay = Assay(values.sort_index(), pd.Series(cohort.mirnas, dtype="str"), _cohort_scale(cohort, values))
    return Study(cohort.name, samples.sort_index(), assay)
