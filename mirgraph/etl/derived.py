"""Comparisons that are computed from a loaded study or cohort, as data sets of their own."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.comparing import Compared, Contrast, compare_study
from mirgraph.etl.expression.tcga import BARCODE
from mirgraph.etl.layers.comparisons import FIGURES
from mirgraph.etl.library import Library
from mirgraph.etl.samples import samples_of
from mirgraph.graph.catalog import DataSet, Details

SOURCE = "comparison"
Tables = dict[str, pd.DataFrame]


def _fingerprint(name: str, values: np.ndarray) -> int:
    """Stands for a sample without naming it, and is the same if the sample is loaded again in another study."""
    public = re.match(r"GSM\d+", name) or BARCODE.match(name)
    content = public[0].encode() if public else np.sort(values[np.isfinite(values)]).tobytes()
    return int.from_bytes(hashlib.blake2b(content, digest_size=6).digest())


def _weights(compared: Compared) -> pd.DataFrame:
    """Each sample's part in the difference of the groups' means. Comparisons that share samples correlate by these."""
    sides, units = compared.informative, compared.groups.units
    units = units[units.isin(sides.index)]
    of_unit = np.where(sides, 1, -1) / sides.groupby(sides).transform("size")
    values = compared.assay.values.loc[units.index].to_numpy()
    rows = {
        "sample": list(map(_fingerprint, units.index, values)),
        "weight": units.map(of_unit / units.value_counts()).to_numpy(),
    }
    return pd.DataFrame(rows).groupby("sample", as_index=False).sum()


def as_dataset(compared: Compared, contrast: Contrast, origin: DataSet, library: Library) -> tuple[DataSet, Tables]:
    found, sides = compared.found, compared.informative
    rows = pd.DataFrame({"feature": compared.assay.values.columns})
    if origin.is_study:
        rows = rows.merge(library.table(origin, "rows").drop_duplicates("feature").drop(columns="reason"), how="left")
    else:
        rows = rows.assign(file=origin.name, line=0, name=rows["feature"])
    rows = rows.join(found.table[FIGURES], on="feature").assign(
        reason=rows["feature"].map(found.left_out).astype("str").fillna("")
    )
    details = Details(
        group=contrast.name,
        disease=contrast.disease,
        material=contrast.material,
        cases=int(sides.sum()),
        controls=int((~sides).sum()),
        patients=compared.groups.patients[sides.index].nunique(),
        sequenced=found.levels.sequenced,
        title=compared.method,
        study=origin.details["group"],
        origin=origin.id,
        contrast=json.loads(request := json.dumps(asdict(contrast), sort_keys=True)),
    )
    checksum = hashlib.sha256(rows[FIGURES].round(9).to_csv().encode() + request.encode()).hexdigest()
    dataset = DataSet(SOURCE, contrast.name, licence=origin.licence, checksum=checksum, details=details)
    return dataset, {"rows": rows, "samples": _weights(compared)}


def comparisons_of(origins: Sequence[DataSet], library: Library) -> list[DataSet]:
    ids = {each.id for each in origins}
    return [each for each in library.datasets(SOURCE) if each.details.get("origin") in ids]


def recomputed(origin: DataSet, library: Library) -> Iterator[tuple[str, tuple[DataSet, Tables] | InputError]]:
    """By name, the comparisons of a data set that was just read, and the one that comes with it; or why one fails."""
    asked = [
        each.details["contrast"] for each in [*comparisons_of([origin], library), origin] if "contrast" in each.details
    ]
    if not asked:
        return
    study = samples_of(origin, library)
    for contrast in {each["name"]: Contrast(**each) for each in asked}.values():
        try:
            yield contrast.name, as_dataset(compare_study(study, contrast, library.resolver), contrast, origin, library)
        except InputError as error:
            yield contrast.name, error
