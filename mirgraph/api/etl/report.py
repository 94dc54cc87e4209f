"""What a load or a removal did, and the file that lists each row that it could not use."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from mirgraph.etl.reading.session import Reading
from mirgraph.graph.catalog import DataSet
from mirgraph.reports.tables import write_table

COUNTS = ["rows", "kept", "merged", "rejected"]
MANY = 8


@dataclass
class Report:
    """What a load or a removal did."""

    datasets: pd.DataFrame
    """dataset, status, release, and the rows read, kept, merged and rejected."""
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Nodes and edges added, changed and removed, by kind."""
    rejected: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Each data set's rejected rows, with their reasons."""
    notes: list[str] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    """For each table that was read: the role of each column, and the first rows."""


def listing(statuses: Sequence[tuple[DataSet, str]]) -> pd.DataFrame:
    rows = [(d.id, status, d.release, d.rows, d.kept, d.merged, d.rejected) for d, status in statuses]
    return pd.DataFrame(rows, columns=["dataset", "status", "release", *COUNTS])


@dataclass
class Account:
    """What became of one data set's rows."""

    rejected: pd.DataFrame
    remarks: pd.DataFrame
    notes: list[str]

    def summary(self) -> str:
        notes = list(self.notes)
        for rows, verb in ((self.rejected, "Rejected"), (self.remarks, "Kept, but not linked")):
            if len(rows):
                reasons = rows["reason"].astype("str").str.replace(r": .*", "", regex=True).value_counts()
                notes.append(f"{verb}: " + "; ".join(f"{count:,} {reason}" for reason, count in reasons.items()) + ".")
        return " ".join(notes)

    def write(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        listed = {"rejected": self.rejected, "kept": self.remarks}
        if outcomes := [rows.assign(outcome=name) for name, rows in listed.items() if len(rows)]:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_table(pd.concat(outcomes), path, private=True)


def summaries(accounts: Mapping[str, Account]) -> list[str]:
    """A line for each data set that has something to say, or one for all, if its source has many."""
    lines = []
    for source in dict.fromkeys(key.partition(":")[0] for key in accounts):
        own = {key: each for key, each in accounts.items() if key.startswith(f"{source}:")}
        if len(own) > MANY:
            rejected, remarks = (
                pd.concat(getattr(each, name) for each in own.values()) for name in ("rejected", "remarks")
            )
            lines += [f"{key}: {' '.join(each.notes)}" for key, each in own.items() if each.notes]
            own = {f"{source}, {len(own):,} data sets": Account(rejected, remarks, [])}
        lines += [f"{key}: {summary}" for key, each in own.items() if (summary := each.summary())]
    return lines


def report_path(home: Path, dataset_id: str) -> Path:
    return home / "reports" / (re.sub(r"[^\w.-]+", "_", dataset_id)[:150] + ".tsv")
