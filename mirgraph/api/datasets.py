"""Putting data sets into the graph and taking them out, together with all that follows from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mirgraph.errors import InputError
from mirgraph.etl.build import affected_parts
from mirgraph.etl.layer import Ledger
from mirgraph.etl.library import Library
from mirgraph.etl.registry import SOURCES, get_source
from mirgraph.graph.catalog import DataSet, read_catalog, read_stored_table, stored_part, table_nodes
from mirgraph.graph.change import Change, Tables
from mirgraph.graph.runs import read_runs, remove_predictions_made_known, remove_runs
from mirgraph.graph.schema import DATASET, STORED
from mirgraph.graph.store import Graph
from mirgraph.reports.tables import write_table

COUNTS = ["rows", "kept", "merged", "rejected"]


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


def listing(statuses: Sequence[tuple[DataSet, str]]) -> pd.DataFrame:
    rows = [(d.id, status, d.release, d.rows, d.kept, d.merged, d.rejected) for d, status in statuses]
    return pd.DataFrame(rows, columns=["dataset", "status", "release", *COUNTS])


def store(
    graph: Graph,
    added: Sequence[tuple[DataSet, dict[str, pd.DataFrame]]] = (),
    removed: Sequence[str] = (),
    *,
    rebuild: bool = False,
) -> Report:
    """Add or replace data sets and remove others, in one change."""
    fresh = {dataset.id: tables for dataset, tables in added}
    with graph.writing():
        before = read_catalog(graph)
        catalog = {key: d for key, d in before.items() if key not in removed} | {d.id: d for d, _ in added}
        changed = [*(before[key] for key in removed if key in before), *(d for d, _ in added)]
        library = Library(catalog, partial(read_stored_table, graph), fresh)
        parts: dict[str, Tables] = {stored_part(key): {STORED: None} for key in removed}
        parts |= {stored_part(key): {STORED: table_nodes(key, tables)} for key, tables in fresh.items()}
        accounts, statuses = {}, [(before[key], "removed") for key in removed if key in before]
        for part in affected_parts(catalog, catalog.values() if rebuild else changed):
            built = part.build(library)
            parts[part.name] = {kind: built.tables.get(kind) for kind in part.layer.kinds}
            for key, ledger in built.ledgers.items():
                dataset, counts = catalog[key], (ledger.read, ledger.kept, ledger.merged, len(ledger.rejected))
                if key in fresh:
                    _check_usable(dataset, ledger)
                    statuses.append((dataset, "replaced" if key in before else "loaded"))
                elif counts != (dataset.rows, dataset.kept, dataset.merged, dataset.rejected):
                    statuses.append((dataset, "linked anew"))
                dataset.rows, dataset.kept, dataset.merged, dataset.rejected = counts
                accounts[key] = (ledger.rejected, ledger.remarks, ledger.notes)
            del built
            # Arrow keeps what it frees, and each layer's leftovers would add up.
            pa.default_memory_pool().release_unused()
        parts["catalog"] = {DATASET: pd.DataFrame([dataset.node() for dataset in catalog.values()])}

        change = Change(graph)
        change.set_parts(parts)
        # The change has its own copy of what it writes.
        parts.clear()
        pa.default_memory_pool().release_unused()
        derived = [run for run in read_runs(graph) if set(removed) & set(run.provenance.inputs)]
        remove_runs(change, derived)
        remove_predictions_made_known(change)
        change.apply()

    summary = change.summary()
    report = Report(listing(statuses), summary[~summary["kind"].isin([STORED.label, DATASET.label])])
    for key in removed:
        report_path(graph, key).unlink(missing_ok=True)
    for key, (rejected, remarks, notes) in accounts.items():
        notes = [*notes, *_write_report(report_path(graph, key), rejected, remarks)]
        if key in set(report.datasets["dataset"]):
            report.rejected[key] = rejected
            report.notes += [f"{key}: {' '.join(notes)}"] if notes else []
    if any(report_path(graph, key).exists() for key in report.rejected):
        report.notes.append(f"Each rejected or unlinked row is listed, with its reason, in {graph.home / 'reports'}")
    if derived:
        report.notes.append(f"Removed {len(derived)} runs that used it, with their predictions.")
    if stale := sorted({run.method for run in read_runs(graph) if run.diseases and run.provenance.changed(catalog)}):
        report.notes.append(f"The predictions of {', '.join(stale)} are now stale. Run `mirgraph score` again.")
    return report


def report_path(graph: Graph, dataset_id: str) -> Path:
    return graph.home / "reports" / (re.sub(r"[^\w.-]+", "_", dataset_id)[:150] + ".tsv")


def _write_report(path: Path, rejected: pd.DataFrame, remarks: pd.DataFrame) -> list[str]:
    path.unlink(missing_ok=True)
    if rejected.empty and remarks.empty:
        return []
    notes = []
    for rows, verb in ((rejected, "Rejected"), (remarks, "Kept, but not linked")):
        if len(rows):
            reasons = rows["reason"].astype("str").str.replace(r": .*", "", regex=True).value_counts()
            notes.append(f"{verb}: " + "; ".join(f"{count:,} {reason}" for reason, count in reasons.items()) + ".")
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    outcomes = [rows.assign(outcome=name) for rows, name in ((rejected, "rejected"), (remarks, "kept")) if len(rows)]
    write_table(pd.concat(outcomes), path, private=True)
    return notes


def _check_usable(dataset: DataSet, ledger: Ledger) -> None:
    """A file of which nothing can be used is the wrong file, and must not replace a good one."""
    if (ledger.kept + ledger.merged) and ledger.linked != 0:
        return
    listed = pd.concat([ledger.remarks, ledger.rejected])
    if listed["reason"].astype("str").str.endswith("is not loaded").any():
        ledger.notes.append("Its rows are stored, and will be linked when the sources that they need are loaded.")
        return
    example = f" For example, line {listed['line'].iloc[0]}: {listed['reason'].iloc[0]}." if len(listed) else ""
    raise InputError(
        f"No row of {', '.join(dataset.files)} can be used, so nothing was loaded.{example} "
        f"Check that it is the right file for {dataset.source}, with human data."
    )


def remove(graph: Graph, name: str, dataset: str | None = None) -> Report:
    """Remove a source, or one data set, study or cohort, with every run that used it."""

    def matches(each: DataSet) -> bool:
        names = {each.name.casefold(), str(each.details.get("group", each.name)).casefold()}
        if dataset is not None:
            kind = {"study": "expression", "cohort": "patients"}.get(name.lower(), name.lower())
            return each.source == kind and dataset.casefold() in names
        return name.casefold() in {each.source, *(f"{each.source}:{n}" for n in names), *names}

    catalog = graph.consistent(lambda: read_catalog(graph))
    found = [each for each in catalog.values() if matches(each)]
    if not found:
        wanted = " ".join(filter(None, [name, dataset]))
        raise InputError(f"{wanted!r} is not loaded. Loaded: {', '.join(catalog) or 'nothing'}.")
    if len({each.source for each in found}) > 1:
        raise InputError(f"{name!r} could mean {' or '.join(each.id for each in found)}. Name one of these.")
    return store(graph, removed=[each.id for each in found])


def rebuild(graph: Graph) -> Report:
    """Link all stored rows anew. This puts back what was deleted by hand, and applies a later release's rules."""
    return store(graph, rebuild=True)


def sources(graph: Graph) -> pd.DataFrame:
    """Each source with its licence, and each of its loaded data sets with release, checksum and counts."""
    catalog = graph.consistent(lambda: read_catalog(graph))
    rows: list[tuple[object, ...]] = []
    for source in map(get_source, SOURCES.names()):
        loaded = [each for each in catalog.values() if each.source == source.name]
        rows += [
            (source.name, d.name, d.release, d.checksum[:12], d.rows, d.kept, d.merged, d.rejected, source.licence)
            for d in loaded
        ] or [(source.name, *[None] * 7, source.licence)]
    frame = pd.DataFrame(rows, columns=["source", "dataset", "release", "checksum", *COUNTS, "licence"])
    return frame.astype(dict.fromkeys(COUNTS, "Int64"))
