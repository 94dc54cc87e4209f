"""A cohort or a study as the table that a panel reads, with only the rows that were asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.levels import PROFILE, log2_levels
from mirgraph.algorithms.left_out import LeftOut
from mirgraph.algorithms.measurements import Cohort, Study
from mirgraph.algorithms.panel.items import find_column
from mirgraph.api.common.names import Names
from mirgraph.api.etl.measurements import cohort_input, samples_input
from mirgraph.api.survival.patients import NOT_PRIMARY, is_first, is_normal, is_primary, known
from mirgraph.errors import InputError
from mirgraph.etl import selection
from mirgraph.etl.names.mirna_columns import mirna_in
from mirgraph.etl.names.mirna_syntax import gene_name, spellings
from mirgraph.graph.runs import Provenance

PATTERN = re.compile(r"[*|?]")


@dataclass(frozen=True)
class Patients:
    cohort: Cohort
    provenance: Provenance
    left_out: LeftOut
    is_study: bool = False
    unnamed: tuple[str, ...] = ()
    """A study's samples that name no patient. Each stands for one, but the graph has no node for her."""

    @property
    def samples(self) -> pd.DataFrame:
        """What is known of each row beside its miRNAs, as text."""
        cohort = self.cohort
        more = {"patient": cohort.patients} | ({cohort.visit_column: cohort.visits} if cohort.visit_column else {})
        return cohort.items.drop(columns=list(cohort.mirnas)).assign(**more).astype("str")

    def keep(self, flagged: pd.Series | np.ndarray, reason: str) -> "Patients":
        cohort, flagged = self.cohort, np.asarray(flagged)
        self.left_out.count("samples" if self.is_study else "rows", (~flagged).sum(), len(flagged), reason)
        own = replace(
            cohort,
            items=cohort.items[flagged],
            patients=cohort.patients[flagged],
            visits=None if cohort.visits is None else cohort.visits[flagged],
            censored=cohort.censored[cohort.censored["row"].isin(cohort.items.index[flagged])],
        )
        return replace(self, cohort=own)

    def for_prognosis(self, columns: Sequence[str], where: Sequence[str]) -> "Patients":
        """Each patient's first sample with an outcome, and of a cancer the primary tumour."""
        own = self.keep(selection.where(self.samples, where), "by --where")
        own = own.keep(is_primary(own.samples, where), NOT_PRIMARY)
        has_outcome = own.cohort.items[list(columns)].notna().all(axis=1)
        own = own.keep(has_outcome, f"for having no {' or '.join(map(repr, columns))}")
        visits = own.cohort.visits
        return own if visits is None else own.keep(is_first(own.cohort.patients, visits), "as a patient's later sample")

    def for_classes(
        self, column: str, case: Sequence[str], control: Sequence[str], where: Sequence[str]
    ) -> tuple["Patients", tuple[str, ...]]:
        """The rows of the cases and the controls, and the cases' labels. Values that match a pattern take its name."""
        own = self.keep(selection.where(self.samples, where), "by --where")
        column = find_column(column, own.cohort, "for the outcome")
        values = own.cohort.items[column]
        if own.is_study and (normal := is_normal(own.samples)).any() and values[normal].isin(values[~normal]).all():
            # The outcome is the patient's, such as her stage, and her normal tissue is no second sample of it.
            own, values = own.keep(~normal, "as normal tissue"), values[~normal]
        if not (control or any(map(PATTERN.search, case))):
            return own, tuple(case)
        text = values.astype("str")
        is_control = selection.matching(text, control)
        is_case = selection.matching(text, case) if case else text.notna() & ~is_control
        if (both := is_case & is_control).any():
            raise InputError(f"{text[both].iloc[0]!r} would be both a case and a control. Narrow one of the two.")
        labels = ["|".join(case) or f"not {'|'.join(control)}", "|".join(control) or "other"]
        named = pd.Series(np.where(is_case, *labels), text.index, "str").where(text.notna())
        cohort = own.cohort
        cohort = replace(cohort, items=cohort.items.assign(**{column: named}))
        own = replace(own, cohort=cohort)
        return own.keep(is_case | is_control, "as neither case nor control") if control else own, (labels[0],)


def _as_cohort(study: Study, left_out: LeftOut) -> Cohort:
    """With the features that are measured well enough, and belong to a miRNA."""
    assay = study.mirnas
    assert assay is not None
    features = assay.values.columns
    usable = log2_levels(assay).values.columns if len(features) >= PROFILE else features
    left_out.count("features", len(features) - len(usable), len(features), "as too low to measure")
    mirnas = {name: mirna for name, mirna in linked(assay.ids[usable].to_dict()).items() if mirna}
    left_out.name("features", usable.difference(list(mirnas)).tolist(), len(features), "as no one miRNA of miRBase")
    samples, names = study.samples.loc[assay.values.index], assay.values.index.to_series()
    items = samples.drop(columns=["patient", *mirnas], errors="ignore")
    # Text stays as it was written, and so do codes such as TCGA's 01.
    numbers = {key: known(values) for key, values in items.items() if not values.str.match(r"0\d").any()}
    items = items.assign(**{key: each for key, each in numbers.items() if pd.api.types.is_numeric_dtype(each)})
    levels = assay.values[list(mirnas)] * (np.log2(assay.base) if assay.scale == "log" else 1)
    censored = pd.DataFrame(columns=["row", "column", "text"])
    patients = samples["patient"].fillna(names)
    return Cohort(study.name, items.join(levels), patients, dict(mirnas), censored, names, scale=assay.scale)


def linked(mirnas: Mapping[str, object]) -> dict[str, str | None]:
    """Each column's `MiRNA` name. Where miRBase was not at hand, the spelling gives it."""
    given = {name: mirna if isinstance(mirna, str) else None for name, mirna in mirnas.items()}
    if any(given.values()):
        return given
    found = {name: {gene_name(each) for each in spellings(mirna_in(name) or name)} for name in mirnas}
    return {name: genes.pop() if len(genes) == 1 else None for name, genes in found.items()}


def read_patients(names: Names, *, study: str | None = None, cohort: str | None = None) -> Patients:
    if study is None and cohort is not None:
        return Patients(*cohort_input(names, cohort), LeftOut())
    (measured, dataset), left_out = samples_input(names, study, cohort), LeftOut()
    unnamed = tuple(measured.samples.index[measured.samples["patient"].isna()])
    return Patients(_as_cohort(measured, left_out), Provenance.of(names.catalog, [dataset.id]), left_out, True, unnamed)


def with_scale(cohort: Cohort) -> Cohort:
    """The cohort with its scale and its miRNAs' names settled, which ratios need."""
    if not cohort.scale and (assay := selection.as_study(cohort).mirnas):
        cohort = replace(cohort, scale=assay.scale)
    return replace(cohort, mirnas=linked(cohort.mirnas))
