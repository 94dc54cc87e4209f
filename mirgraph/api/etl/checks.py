"""The refusals that keep a wrong file from taking the place of a good one."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.layer import Ledger
from mirgraph.etl.library import Library
from mirgraph.etl.versions import STILL_THERE, loss
from mirgraph.graph.catalog import DataSet

REMEDY = "Nothing was loaded. If you mean that, add --replace."
KEEP_BOTH = {
    "expression": "give it another --study, or load all the files in one command",
    "patients": "give it another --cohort, or load all the files in one command",
    **dict.fromkeys(["associations", "comparison"], "give it another --name"),
    "mirtarbase": "give it a --release of its own",
    **dict.fromkeys(["atlas", "mapping", "pathways"], "rename the file"),
}


class Addition(NamedTuple):
    dataset: DataSet
    tables: dict[str, pd.DataFrame]
    earlier: Collection[str] = ()
    """The checksums of its files, now and when they were last loaded."""
    asked: bool = True
    """Whether it may replace any data set of its name."""


def check_is_a_version(addition: Addition, old: DataSet, stored: Library) -> None:
    if addition.asked or (set(old.file_checksums) <= set(addition.earlier) and "origin" not in old.details):
        return
    if old.source == "comparison":
        # Any two result tables list much the same miRNAs, so their rows cannot tell a version from another study.
        raise InputError(f"There is a comparison {old.name!r} already. {REMEDY} To keep both, {KEEP_BOTH[old.source]}.")
    if lost := loss(old, stored, addition.tables.__getitem__):
        both = f" To keep both, {KEEP_BOTH[old.source]}." if old.source in KEEP_BOTH else ""
        raise InputError(
            f"{', '.join(addition.dataset.files)} would replace {old.id}, which came from another file "
            f"({', '.join(old.files[:3]) or 'a prediction'}) and would lose {lost}. {REMEDY}{both}"
        )


def check_studies_apart(catalog: Mapping[str, DataSet]) -> None:
    """A study has one table of each kind, whichever sources they are of."""
    seen: dict[str, DataSet] = {}
    for each in (each for each in catalog.values() if each.is_study):
        if (other := seen.setdefault(each.name, each)) is not each:
            raise InputError(
                f"{other.id} and {each.id} would be one study. Nothing was loaded. Give your own study another "
                f"--study, or first run `mirgraph etl remove {other.id}`."
            )


def check_usable(addition: Addition, ledger: Ledger, old: DataSet | None) -> None:
    """A file of which nothing can be used is the wrong file. One that is mostly of no use replaces no better one."""
    usable = ledger.kept + ledger.merged if ledger.linked is None else ledger.linked
    worse = old is not None and not addition.asked and usable < STILL_THERE * (old.kept + old.merged)
    if usable and not (worse and usable < ledger.read / 2):
        return
    listed, files = pd.concat([ledger.remarks, ledger.rejected]), ", ".join(addition.dataset.files)
    if listed["reason"].astype("str").str.endswith("is not loaded").any():
        ledger.notes.append("Its rows are stored, and will be linked when the sources that they need are loaded.")
        return
    example = f" For example, line {listed['line'].iloc[0]:.0f}: {listed['reason'].iloc[0]}." if len(listed) else ""
    if usable:
        raise InputError(
            f"Only {usable:,} of the {ledger.read:,} rows of {files} can be used, and they would replace "
            f"{addition.dataset.id}.{example} {REMEDY}"
        )
    raise InputError(
        f"No row of {files} can be used, so nothing was loaded.{example} "
        f"Check that it is the right file for {addition.dataset.source}, with human data."
    )
