"""A study's cases against its controls: from the user's words to groups, checks and results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import pandas as pd
from scipy import stats

from mirgraph.algorithms.comparison import checks
from mirgraph.algorithms.comparison.differences import Differences, differences
from mirgraph.algorithms.comparison.groups import Groups
from mirgraph.algorithms.comparison.levels import Kind, kind_of, log2_levels
from mirgraph.algorithms.comparison.materials import CELL_FREE
from mirgraph.algorithms.measurements import Assay, Study
from mirgraph.errors import InputError
from mirgraph.etl.layers.studies import resolve_features
from mirgraph.etl.names.resolver import Resolver
from mirgraph.etl.patients_of import pairs_of, patients_of
from mirgraph.etl.reading.cells import counted, header_key, some
from mirgraph.etl.selection import characteristic, levels_text, matching, where

BATCH = re.compile(r"(\w*batch|plate|flowcell|machine|sequencer|instrument(model)?|platform|protocol|study)(id|no)?")
"""Characteristics that tell how a sample was processed, by their `header_key`."""
HAEMOLYSIS = ("haemolysis", "hemolysis")
UNEVEN_P = 0.01
"""Below this, a batch or haemolysis is said to differ between the groups."""


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """What the user asked for. It is stored, so that the comparison can follow a new version of its study."""

    by: str
    case: Sequence[str]
    control: Sequence[str]
    name: str = ""
    disease: str = ""
    material: str = ""
    pair: str | None = None
    patient: str | None = None
    adjust: Sequence[str] = ()
    where: Sequence[str] = ()
    reference: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Compared:
    assay: Assay
    groups: Groups
    found: Differences
    samples: pd.DataFrame
    """By sample, of both classes: group, used, flags, and reads and haemolysis where they apply."""
    notes: list[str]

    @property
    def method(self) -> str:
        names = self.groups.covariates.columns
        return self.found.method + f"; adjusted for {', '.join(names)}" * bool(len(names))

    @property
    def informative(self) -> pd.Series:
        """Whether each unit is a case, for those that tell something. With fixed pairs, a single sample does not."""
        is_case, design = self.found.is_case, self.found.design
        if design.blocks is None or design.correlation is not None:
            return is_case
        return is_case[is_case.groupby(design.blocks).transform("nunique") == 2]


def _classes(samples: pd.DataFrame, contrast: Contrast) -> pd.Series:
    values = characteristic(samples, contrast.by)
    chosen = where(samples, contrast.where)
    cases, controls = (matching(values[chosen], wanted) for wanted in (contrast.case, contrast.control))
    if (both := cases & controls).any():
        raise InputError(
            f"--case and --control both match {levels_text(values[chosen][both], 3)}. Make the patterns narrower."
        )
    return cases[cases | controls]


def _check_batches(samples: pd.DataFrame, is_case: pd.Series, spared: Sequence[str]) -> list[str]:
    """Refuse a batch that decides the class, although the user did not name it. Returns notes on uneven ones."""
    notes = []
    for name in (name for name in samples if BATCH.fullmatch(header_key(name)) and name not in spared):
        counts = pd.crosstab(samples[name], is_case)
        if min(counts.shape) < 2 or len(counts) > counts.sum(axis=None) / 2:
            continue
        if not (counts > 0).all(axis=1).any():
            raise InputError(
                f"The class is wholly confounded with {name}: no value of it has both cases and controls, so no "
                f"analysis can tell the two apart. If it is no batch, add --ignore '{name}'."
            )
        if stats.chi2_contingency(counts).pvalue < UNEVEN_P:
            notes.append(f"The groups differ in {name}. `--adjust '{name}'` allows for that.")
    return notes


def _features(assay: Assay, wanted: Sequence[str], resolver: Resolver) -> tuple[str, ...]:
    """The features that the user means, by their own names or by any name of their miRNAs."""
    names = [name.strip() for text in wanted for name in ([text] if text in assay.ids else text.split(","))]
    keys = pd.Series(
        [each.id for each in resolve_features(assay.ids.index.tolist(), "mirna", resolver)] if names else None,
        assay.ids.index,
    )
    found = []
    for name in names:
        meant = resolver.mirna(name)
        options = keys.index.str.casefold() == name.casefold(), keys == meant.id, assay.ids == meant.mirna
        own = next((keys.index[each] for each in options if each.any()), keys.index[:0])
        if len(own) != 1:
            raise InputError(f"--reference {name} must name one measured feature. It matches: {some(own) or 'none'}.")
        found.append(own[0])
    return tuple(found)


def _haemolysis(assay: Assay, samples: pd.Index, resolver: Resolver) -> pd.DataFrame | None:
    found = resolve_features(assay.ids.index.tolist(), "mirna", resolver)
    names = [each.name if each.kind == "MatureMiRNA" else each.mirna for each in found]
    chosen = replace(assay, values=assay.values.loc[samples])
    # Ct values are compared within a sample, so they need no reference.
    chosen = replace(chosen, values=chosen.values - chosen.values.mean(axis=None)) if assay.scale == "ct" else chosen
    return checks.haemolysis(log2_levels(chosen), pd.Series(names, assay.ids.index, "str"))


def _flag_notes(table: pd.DataFrame, is_case: pd.Series) -> list[str]:
    flags = table["flags"].explode().dropna()
    notes = [
        f"{flag[0].upper()}{flag[1:]}: {counted(len(own), 'sample')} ({some(own.index, 3)})."
        for flag, own in flags.groupby(flags, sort=False)
    ]
    if "haemolysis" in table:
        cases, controls = (table["haemolysis"][is_case.index][is_case == side].dropna() for side in (True, False))
        if min(len(cases), len(controls)) > 1 and stats.mannwhitneyu(cases, controls).pvalue < UNEVEN_P:
            notes.append(
                "The groups differ in haemolysis, which can explain hits. `--adjust haemolysis` allows for it."
            )
    return notes


def compare_study(study: Study, contrast: Contrast, resolver: Resolver) -> Compared:
    """Of the study's miRNAs or, if it was read without them, of its genes."""
    assay = study.mirnas or study.genes
    assert assay is not None
    samples = study.samples.loc[assay.values.index]
    is_case = _classes(samples, contrast)
    samples, titles = samples.loc[is_case.index], (" or ".join(contrast.control), " or ".join(contrast.case))
    table = pd.DataFrame({"group": is_case.map(dict(zip((False, True), titles, strict=True)))})
    flags = {"left out, with no values": assay.values.loc[samples.index].isna().all(axis=1)}
    if kind_of(assay) is Kind.COUNTS:
        table["reads"] = assay.values.sum(axis=1)
        share = table["reads"] / table["reads"].median()
        flags["left out, with under 1% of the usual reads"] = ~(share >= checks.FAILED_LIBRARY)
        flags["small library"] = share.between(checks.FAILED_LIBRARY, checks.SMALL_LIBRARY, "left")

    def usable() -> pd.Series:
        return ~pd.DataFrame(flags).filter(like="left out").any(axis=1)

    own_keys = set(map(header_key, samples))
    computed = [key for key in contrast.adjust if header_key(key) in set(HAEMOLYSIS) - own_keys]
    if study.mirnas and (computed or contrast.material in CELL_FREE):
        if (scores := _haemolysis(assay, samples.index[usable()], resolver)) is not None:
            table["haemolysis"], flags["haemolysed"] = scores["score"], scores["high"].reindex(table.index).eq(True)
            samples = samples.assign(**dict.fromkeys(computed, scores["score"]))
        elif computed:
            raise InputError("Too few red-cell miRNAs were measured to adjust for haemolysis.")
    covariates = pd.DataFrame(
        {c.name: c for c in (characteristic(samples, key) for key in contrast.adjust)}, samples.index
    )
    pairs = None if contrast.pair is None else pairs_of(samples, contrast.pair)
    for values in [*(covariates[name] for name in covariates), *([] if pairs is None else [pairs])]:
        flags[f"left out, with no {values.name}"] = values.isna() & usable()

    used = usable()
    spared = [characteristic(study.samples, key).name for key in (contrast.by, *contrast.ignore)]
    notes = _check_batches(samples[used], is_case[used], [*spared, *covariates, getattr(pairs, "name", "")])
    patients = patients_of(samples, is_case, contrast.patient)
    patients = patients if pairs is None else patients.fillna("pair " + pairs)
    patients = patients.fillna("sample " + samples.index.to_series())
    quoted = (repr(titles[0]), repr(titles[1]))
    groups = Groups(is_case[used], patients[used], covariates[used], None if pairs is None else pairs[used], quoted)
    found = differences(assay, groups, _features(assay, contrast.reference, resolver))
    if repeats := len(groups.is_case) - len(found.is_case):
        notes.append(f"Merged with another of the same patient and group: {counted(repeats, 'sample')}.")
    far = checks.outliers(found.levels.values, found.is_case, found.design)
    flags["unlike its group, but kept"] = groups.units.map(far).reindex(table.index).eq(True)
    marks = pd.DataFrame(flags)
    table = table.assign(used=used, flags=[list(compress(flags, row)) for row in marks.to_numpy()])
    told = table.drop(columns="haemolysis", errors="ignore") if computed else table
    compared = Compared(assay, groups, found, table, [*_flag_notes(told, is_case[used]), *notes])
    if len(single := found.is_case.index.difference(compared.informative.index)):
        compared.notes.append(
            f"With no partner, and so of no weight: {counted(len(single), 'sample')} ({some(single, 3)})."
        )
    return compared
