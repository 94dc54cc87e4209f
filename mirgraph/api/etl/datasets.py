"""Putting data sets into the graph and taking them out, together with all that follows from them."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import pyarrow as pa

from mirgraph.api.etl.checks import Addition, check_is_a_version, check_studies_apart, check_usable
from mirgraph.api.etl.following import with_comparisons
from mirgraph.api.etl.report import COUNTS, Account, Report, listing, report_path, summaries
from mirgraph.etl.build import Part, affected_parts
from mirgraph.etl.library import Library
from mirgraph.etl.names.index import index_parts
from mirgraph.etl.names.resolver import mapping_key
from mirgraph.etl.registry import SOURCES, get_source
from mirgraph.etl.remapping import LOOKED_UP, is_affected, lookups_owner, name_digests, remapped
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.change import Change, Kind, with_dropped_items
from mirgraph.graph.erasing import erase_if_due
from mirgraph.graph.kinds import node_kinds
from mirgraph.graph.known import Record
from mirgraph.graph.runs import Run, align_predictions, read_model, read_runs, remove_runs
from mirgraph.graph.schema import (
    ASSOCIATED_WITH,
    DATASET,
    DISEASE,
    DISEASE_IS_A,
    NAME,
    PREDICTED_ASSOC,
    STORED,
    NodeKind,
    Residue,
)
from mirgraph.graph.store import Graph, reads
from mirgraph.graph.stored_tables import read_kept_table, read_stored_table, stored_part, table_nodes
from mirgraph.progress import counted, stage


@dataclass
class Plan:
    """What the graph is to hold."""

    catalog: dict[str, DataSet]
    parts: dict[str, dict[Kind, pd.DataFrame | None]] = field(default_factory=dict)
    statuses: list[tuple[DataSet, str]] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)
    added: Sequence[Addition] = ()
    removed: Sequence[DataSet] = ()
    """Both include the comparisons that follow from what was asked for."""
    notes: list[str] = field(default_factory=list)

    def report(self) -> Report:
        report = Report(listing(self.statuses), notes=list(self.notes))
        accounts = {each.id: self.accounts[each.id] for each, _ in self.statuses if each.id in self.accounts}
        report.rejected = {key: account.rejected for key, account in accounts.items()}
        report.notes += summaries(accounts)
        return report


def _library(graph: Graph | None, catalog: Mapping[str, DataSet], added: Sequence[Addition] = ()) -> Library:
    stored = partial(read_stored_table, graph) if graph else lambda dataset, name: None
    return Library(catalog, stored, {each.dataset.id: each.tables for each in added})


def _earlier_items(part: Part, changed: set[str], stored: Library) -> dict[NodeKind, pd.DataFrame]:
    """The part's nodes of open kinds, as its replaced files gave them. Any other property of theirs is the user's."""
    kinds = [kind for kind in part.layer.kinds if isinstance(kind, NodeKind) and kind.open]
    old = [each for _, each in sorted(stored.catalog.items()) if get_source(each.source).layer.part(each) == part.name]
    if not (kinds and part.datasets and changed & {each.id for each in old} and all(map(stored.readable, old))):
        return {}
    tables = part.layer.build(old, stored).tables
    return {kind: tables[kind].select_dtypes("str") for kind in kinds if len(tables.get(kind, ()))}


def _after(before: Mapping[str, DataSet], added: Sequence[Addition], removed: Sequence[DataSet]) -> dict[str, DataSet]:
    gone = {each.id for each in removed}
    catalog = {key: each for key, each in before.items() if key not in gone}
    catalog |= {each.dataset.id: each.dataset for each in added}
    check_studies_apart(catalog)
    return catalog


def _plan(
    graph: Graph | None,
    before: Mapping[str, DataSet],
    added: Sequence[Addition],
    removed: Sequence[DataSet] = (),
    *,
    rebuild: Collection[str] = (),
) -> Plan:
    added, removed, notes = with_comparisons(_library(graph, _after(before, added, removed), added), added, removed)
    fresh, gone = {each.dataset.id: each for each in added}, {each.id for each in removed}
    catalog = _after(before, added, removed)
    plan = Plan(catalog, statuses=[(each, "removed") for each in removed], added=added, removed=removed, notes=notes)
    stored, library = _library(graph, before), _library(graph, catalog, added)
    for key in fresh.keys() & before.keys():
        check_is_a_version(fresh[key], before[key], stored)
    changed = [*removed, *(each for key, each in catalog.items() if each.source in rebuild or key in fresh)]
    names = remapped(stored, library) if any(each.source == "mapping" for each in changed) else None
    for part in counted(list(affected_parts(catalog, changed)), "Linking names"):
        owner = lookups_owner(part.name)
        if graph and part.only_remapped and not is_affected(read_kept_table(graph, owner, LOOKED_UP), names):
            continue
        earlier = _earlier_items(part, gone | set(fresh), stored)
        built = part.build(library)
        tables = plan.parts[part.name] = {kind: built.tables.get(kind) for kind in part.layer.kinds}
        if "mapping" in part.layer.uses:
            looked_up = {LOOKED_UP: name_digests(map(mapping_key, library.resolver.asked))}
            plan.parts[owner] = {STORED: table_nodes(owner, looked_up) if part.datasets else None}
        for kind, nodes in earlier.items():
            if len(built.tables.get(kind, ())):
                tables[kind] = with_dropped_items(built.tables[kind], nodes, kind)
        for key, ledger in built.ledgers.items():
            dataset, counts = catalog[key], (ledger.read, ledger.kept, ledger.merged, len(ledger.rejected))
            if key in fresh:
                check_usable(fresh[key], ledger, before.get(key))
                plan.statuses.append((dataset, "replaced" if key in before else "loaded"))
            elif counts != (dataset.rows, dataset.kept, dataset.merged, dataset.rejected):
                plan.statuses.append((dataset, "linked anew"))
            dataset.rows, dataset.kept, dataset.merged, dataset.rejected = counts
            plan.accounts[key] = Account(ledger.rejected, ledger.remarks, ledger.notes)
        del built
        # Arrow keeps what it frees, and each layer's leftovers would add up.
        pa.default_memory_pool().release_unused()
    plan.parts |= index_parts(library.resolver, {each.source for each in changed})
    return plan


@reads
def _plan_beside(graph: Graph, added: Sequence[Addition]) -> Plan:
    return _plan(graph, graph.catalog(), added)


def rehearse(graph: Graph | None, added: Sequence[Addition]) -> Report:
    """The report that `store` would give, and its refusals, with nothing written. None stands for an empty graph."""
    plan = _plan_beside(graph, added) if graph else _plan(None, {}, added)
    plan.statuses = [(dataset, f"would be {status}") for dataset, status in plan.statuses]
    return plan.report()


def _record_after(graph: Graph, plan: Plan) -> Record | None:
    """What will be known once the plan is carried out; None if that stays as it is."""

    def planned(kind: Kind) -> pd.DataFrame | None:
        frames = [tables[kind] for tables in plan.parts.values() if kind in tables]
        filled = [frame for frame in frames if frame is not None and len(frame)]
        return (pd.concat(filled) if filled else pd.DataFrame(columns=["start", "end"])) if frames else None

    associations, parents = planned(ASSOCIATED_WITH), planned(DISEASE_IS_A)
    if associations is None and parents is None:
        return None
    # Only the ontology's own diseases are broader than others.
    nodes = plan.parts.get("mesh", {}).get(DISEASE)
    return Record.read(graph, associations, parents, None if nodes is None else nodes.set_index("id")["name"])


def _holds_people(dataset: DataSet) -> bool:
    """Those of a public source need no erasing."""
    source = get_source(dataset.source)
    return not source.public and any(isinstance(kind, NodeKind) and kind.person for kind in source.layer.kinds)


def _derived(graph: Graph, removed: Sequence[DataSet], shrunk: Sequence[DataSet]) -> list[Run]:
    """The runs that used removed data sets, and those whose models may hold patients that a new version leaves out."""
    return [
        run
        for run in read_runs(graph)
        if any(each.id in run.provenance.inputs for each in removed)
        or (any(each.id in run.provenance.inputs for each in shrunk) and read_model(graph, run))
    ]


def _stored_rows(added: Sequence[Addition]) -> dict[str, dict[Kind, pd.DataFrame | None]]:
    return {stored_part(d.id): {STORED: table_nodes(stored_part(d.id), tables)} for d, tables, *_ in added}


def _change(graph: Graph, plan: Plan, *, is_first: bool = False) -> Change:
    """The steps that give the graph the plan's parts, the rows that they come from, and the catalog."""
    rows = _stored_rows([each for each in plan.added if stored_part(each.dataset.id) not in plan.parts])
    plan.parts |= {stored_part(each.id): {STORED: None} for each in plan.removed}
    plan.parts |= rows
    plan.parts["catalog"] = {DATASET: pd.DataFrame([dataset.node() for dataset in plan.catalog.values()])}
    change = Change(graph, is_first=is_first)
    with stage("Comparing with the graph"):
        change.set_parts(plan.parts)
    return change


def _free(plan: Plan) -> None:
    """The change has its own copy of what it writes."""
    plan.parts.clear()
    pa.default_memory_pool().release_unused()


def _report(graph: Graph, plan: Plan, change: Change) -> Report:
    report, summary = plan.report(), change.summary()
    report.changes = summary[~summary["kind"].isin([STORED.label, DATASET.label, NAME.label])]
    for each in plan.removed:
        report_path(graph.home, each.id).unlink(missing_ok=True)
    for key, account in plan.accounts.items():
        account.write(report_path(graph.home, key))
    if any(report_path(graph.home, key).exists() for key in report.rejected):
        report.notes.append(f"Each rejected or unlinked row is listed, with its reason, in {graph.home / 'reports'}")
    return report


def store_first(graph: Graph, added: Sequence[Addition], *, importing: bool) -> Report:
    """`store`, for a managed server that has never run. The change is worked out without it."""
    with ThreadPoolExecutor(1) as meanwhile:
        rows = meanwhile.submit(_stored_rows, added)
        plan = _plan(None, {}, added)
        plan.parts |= rows.result()
    change = _change(graph, plan, is_first=True)
    _free(plan)
    return _report(graph, plan, change) if change.apply_first(importing=importing) else store(graph, added)


def store(
    graph: Graph, added: Sequence[Addition] = (), removed: Sequence[DataSet] = (), *, rebuild: Collection[str] = ()
) -> Report:
    """Add or replace data sets, remove others, and link those of the sources in `rebuild` anew, in one change."""
    added = [Addition(*each) for each in added]
    with graph.writing():
        before = read_catalog(graph)
        plan = _plan(graph, before, added, removed, rebuild=rebuild)
        added, removed, change = plan.added, plan.removed, _change(graph, plan)
        if PREDICTED_ASSOC.type in change.in_use and (record := _record_after(graph, plan)):
            align_predictions(change, record)
        _free(plan)

        replaced = [each.dataset for each in added if each.dataset.id in before and _holds_people(each.dataset)]
        people_go = any(map(_holds_people, removed)) or (
            bool(replaced) and any(change.rows("delete", kind) for kind in node_kinds() if kind.person)
        )
        derived = _derived(graph, removed, replaced if people_go else [])
        remove_runs(change, derived)
        if people_go or (replaced and change.steps):
            graph.mark_residue(Residue.DUE if people_go else Residue.BEFORE_DUMP)
        change.apply()

    report = _report(graph, plan, change)
    if derived:
        report.notes.append(f"Removed {len(derived)} runs that used it, with their predictions.")
    if stale := sorted({r.method for r in read_runs(graph) if r.diseases and r.provenance.changed(plan.catalog)}):
        report.notes.append(f"The predictions of {', '.join(stale)} are now stale. Run `mirgraph score` again.")
    if people_go and graph.server is None:
        report.notes.append("Deleted data stays in a server's files and logs. Ask its administrator to erase it.")
    erase_if_due(graph)
    return report


def rebuild(graph: Graph) -> Report:
    """Link all stored rows anew. This puts back what was deleted by hand, and applies a later release's rules."""
    return store(graph, rebuild=SOURCES.names())


def sources(graph: Graph) -> pd.DataFrame:
    """Each source with its licence, and each of its loaded data sets with release, checksum and counts."""
    catalog = graph.catalog()
    rows: list[tuple[object, ...]] = []
    for source in map(get_source, SOURCES.names()):
        loaded = [each for each in catalog.values() if each.source == source.name]
        rows += [
            (source.name, d.name, d.release, d.checksum[:12], d.rows, d.kept, d.merged, d.rejected, source.licence)
            for d in loaded
        ] or [(source.name, *[None] * 7, source.licence)]
    frame = pd.DataFrame(rows, columns=["source", "dataset", "release", "checksum", *COUNTS, "licence"])
    return frame.astype(dict.fromkeys(COUNTS, "Int64"))
