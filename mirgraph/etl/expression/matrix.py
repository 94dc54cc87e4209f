"""One table of expression values, whatever file it came from."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.names.mirna_columns import why_no_mirna
from mirgraph.etl.reading.headings import SUMMARY_ROW
from mirgraph.etl.reading.streams import stem

NO_GENE = re.compile(r"N_(unmapped|multimapping|noFeature|ambiguous)|__\w+|AFFX.*|ERCC-\d+|(POS|NEG)_[A-H](\(.*\))?|\*")
_PIPELINE_ENDING = re.compile(
    r"\.(mirbase\d+|mirnas?|isoforms?|rna_seq|FPKM|htseq|genes|mature|idxstats)\b.*|_GeneView$"
)


@dataclass
class Matrix:
    paths: list[Path]
    kind: str
    """"mirna" or "gene"."""
    values: pd.DataFrame
    """Samples x features, without those set aside."""
    rows: pd.DataFrame
    """Each feature read: file, line, name, feature (the name, made unique) and reason."""
    declared: str = ""
    """What the file says of its values."""
    unit: str = ""
    characteristics: dict[str, dict[str, str]] = field(default_factory=dict)
    accession: str = ""
    title: str = ""
    notes: list[str] = field(default_factory=list)
    measure: str = ""
    """What the headings of the values call them: a key of `measures.MEASURES`."""
    platform: str = ""
    base: float = 2
    """Of the logarithm, if the values are logarithms."""
    lists_only_what_was_read: bool = False
    """If so, a feature that only other files have is 0 here, not missing."""

    @property
    def samples(self) -> list[str]:
        return list(self.values.index.tolist())

    def tables(self) -> dict[str, pd.DataFrame]:
        """All but the values."""
        samples = sorted(self.samples)
        described = [(name, k, v) for name in samples for k, v in self.characteristics.get(name, {}).items() if v]
        return {
            "rows": self.rows,
            "samples": pd.DataFrame({"name": samples}, dtype="str"),
            "features": pd.DataFrame({"name": self.values.columns}),
            "characteristics": pd.DataFrame(described, columns=["sample", "key", "value"], dtype="str"),
        }


def sample_name(path: Path) -> str:
    """For a file that holds one sample, and does not name it."""
    return _PIPELINE_ENDING.sub("", stem(path))


def unique_names(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _why_set_aside(name: str, kind: str) -> str:
    if not name:
        return "no name"
    if SUMMARY_ROW.fullmatch(name) and (kind == "mirna" or not name.isupper()):
        return "a summary row"
    return why_no_mirna(name) if kind == "mirna" else "control probe" if NO_GENE.fullmatch(name) else ""


def make_matrix(
    path: Path,
    kind: str,
    samples: Sequence[str],
    names: Sequence[str],
    lines: Sequence[int],
    values: np.ndarray,
    reasons: Sequence[str] | None = None,
) -> Matrix:
    """From samples x features, which it takes over, since a copy of a large table would double the load's memory.

    Probes that are no human miRNA or gene are set aside, as are those with `reasons`.
    """
    if "" in samples:
        raise InputError(f"{path}: a sample has no name. Give it one, and check that the header is not shifted.")
    if repeated := [name for name, count in Counter(samples).items() if count > 1]:
        raise InputError(
            f"{path}: the sample {repeated[0]!r} appears more than once. Give each sample its own name, or use "
            "`etl load patients` for visits."
        )
    given = reasons or [""] * len(names)
    reasons = [reason or _why_set_aside(name, kind) for name, reason in zip(names, given, strict=True)]
    features = unique_names(names)
    rows = pd.DataFrame({"file": path.name, "line": lines, "name": names, "feature": features, "reason": reasons})
    keep = (rows["reason"] == "").to_numpy()
    values = np.require(values, float, ["C_CONTIGUOUS", "WRITEABLE"])
    if not keep.all():
        for row in values:
            row[: keep.sum()] = row[keep]
        values = values[:, : keep.sum()]
    if not any(np.isfinite(row).any() for row in values):
        cause = f"Its first row, {names[0]!r}, is set aside: {reasons[0]}." if not keep.any() and len(names) else ""
        raise InputError(
            f"{path} has no value for any human miRNA or gene. {cause or 'Check that it is the right file.'}"
        )
    return Matrix([path], kind, pd.DataFrame(values, list(samples), rows["feature"][keep].tolist(), copy=False), rows)


def summed(matrix: Matrix, copies: np.ndarray | None = None, how: str = "sum") -> Matrix:
    """With the rows of each name as one feature. `copies` marks rows that count the reads of an earlier one again."""
    kept = matrix.rows["reason"] == ""
    counted = matrix.rows[kept if copies is None else kept & ~copies]
    groups = matrix.values[counted["feature"]].T.groupby(counted["name"].to_numpy())
    values = groups.sum(min_count=1) if how == "sum" else groups.agg(how)
    return replace(matrix, values=values.T, rows=matrix.rows.assign(feature=matrix.rows["name"]))


def _check_apart(matrices: Sequence[Matrix]) -> bool:
    """Files may share a sample only if they measure different things in it. Returns whether any do."""
    seen: dict[str, list[Matrix]] = {}
    for matrix in matrices:
        if matrix.unit != matrices[0].unit:
            units = f"{matrices[0].paths[0]} is in {matrices[0].unit or 'no stated unit'}, and {matrix.paths[0]} is not"
            raise InputError(f"{units}. Load them as two studies.")
        earlier = {id(other): (other, sample) for sample in matrix.samples for other in seen.get(sample, [])}
        for other, sample in earlier.values():
            if len(other.values.columns.intersection(matrix.values.columns)):
                raise InputError(
                    f"The sample {sample} is in both {other.paths[0]} and {matrix.paths[0]}. Load one of them, or "
                    "load them as two studies."
                )
        for sample in matrix.samples:
            seen.setdefault(sample, []).append(matrix)
    return any(len(each) > 1 for each in seen.values())


def combine(matrices: Sequence[Matrix]) -> Matrix:
    """Files with different samples, or with different features of the same samples, as one table."""
    first = matrices[0]
    if len(matrices) == 1:
        return first
    share_samples = _check_apart(matrices)
    ordered = sorted(matrices, key=lambda matrix: (min(matrix.samples), matrix.values.columns[0]))
    rows = ordered[0].rows
    described: dict[str, dict[str, str]] = {}
    for matrix in ordered:
        if not matrix.rows["feature"].equals(ordered[0].rows["feature"]):
            rows = pd.concat([rows, matrix.rows[~matrix.rows["feature"].isin(rows["feature"])]], ignore_index=True)
        for sample, items in matrix.characteristics.items():
            described[sample] = described.get(sample, {}) | items
    values = pd.concat([matrix.values for matrix in ordered])
    values = values.groupby(level=0).first() if share_samples else values
    return replace(
        first,
        paths=list(dict.fromkeys(path for matrix in matrices for path in matrix.paths)),
        values=values.fillna(0.0) if all(each.lists_only_what_was_read for each in matrices) else values,
        rows=rows,
        characteristics=described,
        notes=list(dict.fromkeys(note for matrix in matrices for note in matrix.notes)),
    )
