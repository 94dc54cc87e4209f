"""Working out the steps that turn what the graph holds into what it should hold."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.errors import DatabaseError
from mirgraph.graph.columns import as_held, equal
from mirgraph.graph.importing import import_store
from mirgraph.graph.keys import key_codes
from mirgraph.graph.scan import ALL, Columns, Rows, Scope, names_in_use, read_nodes, scan_arrays, scan_edges, scan_nodes
from mirgraph.graph.schema import EXTRA, KEY, PART, REALS, TEXT, EdgeKind, NodeKind, extra_json, quoted
from mirgraph.graph.steps import Action, Step, to_list

if TYPE_CHECKING:
    from mirgraph.graph.store import Graph

Kind = NodeKind | EdgeKind
Tables = Mapping[Kind, pd.DataFrame | None]
"""What a part of the graph holds, by kind. Edge tables have the columns "start" and "end", which are node keys."""


class Change:
    """Collects steps inside `graph.writing()`, and applies them together."""

    def __init__(self, graph: "Graph", *, is_first: bool = False) -> None:
        """The first change of a managed graph is worked out with no server, and is made by `apply_first`."""
        self.graph = graph
        self.steps: list[Step] = []
        # Planning a scan takes a cold server a tenth of a second, even if there is nothing to find.
        self.in_use = set() if is_first else names_in_use(graph)

    def set_parts(self, parts: Mapping[str, Tables]) -> None:
        """Make each named part hold just these tables. A kind given as None is emptied."""
        by_kind: dict[Kind, dict[str, pd.DataFrame | None]] = defaultdict(dict)
        for part, tables in parts.items():
            for kind, frame in tables.items():
                by_kind[kind][part] = frame
        for kind, frames in by_kind.items():
            if isinstance(kind, NodeKind):
                self.set_nodes(kind, frames, Scope(parts=list(frames)))
            else:
                present = [frame for frame in frames.values() if frame is not None and len(frame)]
                scope = Scope(parts=list(frames)) if kind.by_start else ALL
                scope = Scope(end_parts=list(frames)) if kind.by_end else scope
                self.set_edges(kind, pd.concat(present) if present else None, scope)

    def set_nodes(self, kind: NodeKind, parts: Mapping[str, pd.DataFrame | None], scope: Scope) -> None:
        """Make the nodes in `scope` just those of `parts`."""
        types = {KEY: TEXT, PART: TEXT, **kind.properties, **({EXTRA: TEXT} if kind.open else {})}
        types = {name: each for name, each in types.items() if name not in kind.arrays}
        wanted = pa.concat_tables(
            _typed(None if frame is None or frame.empty else frame.assign(**{KEY: frame[kind.key], PART: part}), types)
            for part, frame in parts.items()
        )
        compared = [] if kind.immutable or not len(wanted) else list(types)[1:]

        extras = dict(zip(to_list(wanted[KEY]), to_list(wanted[EXTRA]), strict=True)) if kind.open else {}

        def own(key: str, properties: Mapping[str, Any]) -> str:
            """Only the properties that the file names are mirgraph's. The user may have added others."""
            return extra_json({name: properties.get(name) for name in json.loads(extras.get(key, "{}"))})

        def convert(rows: Rows) -> pa.Table:
            if kind.open and compared:
                rows = [[*row[:-1], own(row[0], dict(row[-1]))] for row in rows]
            return pa.table({name: as_held([row[i] for row in rows], types[name]) for i, name in enumerate(names)})

        names = [KEY, *compared]
        small = f"[name IN keys(n) WHERE NOT name IN {list(kind.arrays)} | [name, n[name]]]"
        declared, extra = [name for name in compared if name != EXTRA], small if EXTRA in compared else None
        chunks = scan_nodes(self.graph, kind, declared, scope, convert, extra) if kind.label in self.in_use else []
        held = pa.concat_tables(chunks or [convert([])])
        refilled = {
            key
            for frame in parts.values()
            if frame is not None
            for name in frame.columns.intersection(kind.arrays)
            for key in self.set_arrays(kind, name, dict(zip(frame[kind.key], frame[name], strict=True)))
        }
        self._compare(kind, wanted, held, [KEY], KEY, compared, refilled)

    def set_arrays(self, kind: NodeKind, name: str, arrays: Mapping[str, np.ndarray | None]) -> list[str]:
        """Give nodes, by key, one of their `arrays`, or take it away with None. Returns the keys that change."""

        def compared(key: str, held: np.ndarray | None) -> tuple[str, bool]:
            wanted = arrays[key]
            return key, held is wanted or (
                held is not None and wanted is not None and np.array_equal(held, wanted, True)
            )

        same = dict(scan_arrays(self.graph, kind, name, list(arrays), compared) if kind.label in self.in_use else [])
        keys = [key for key, array in arrays.items() if not same.get(key, array is None)]
        column = pa.chunked_array([_one_list(arrays[key]) for key in keys], kind.properties[name])
        self.add("fill", kind, pa.table({KEY: pa.array(keys, TEXT), name: column}))
        return keys

    def set_edges(self, kind: EdgeKind, frame: pd.DataFrame | None, scope: Scope) -> None:
        """Make the edges in `scope` just those of `frame`."""
        types: dict[str, pa.DataType | None] = {"_start": TEXT, "_end": TEXT, **kind.properties}
        if frame is not None:
            frame = frame.rename(columns={"start": "_start", "end": "_end"})
            if kind.result:
                types |= {name: None for name in frame.columns if name not in types}
        wanted = _typed(frame, types)
        # A result edge always gets a new run id, so its old values are not worth reading.
        compared = [] if kind.result or not len(wanted) else list(kind.properties)
        expressions = ["elementId(r)", *(f"r.{quoted(name)}" for name in compared)]
        keys = ["_start", "_end"]

        def convert(pairs: pa.Table, columns: Columns) -> pa.Table:
            ends = [column.cast(TEXT).dictionary_encode() for column in pairs.columns]
            values = map(as_held, columns, [TEXT, *(kind.properties[name] for name in compared)])
            return pa.table([*ends, *values], [*keys, "_element", *compared])

        held = scan_edges(self.graph, kind, expressions, scope, convert, own=True) if kind.type in self.in_use else []
        held = held or [convert(wanted.select(keys)[:0], [[] for _ in expressions])]
        keys += [kind.one_for_each] if kind.one_for_each in compared else []
        self._compare(kind, wanted, pa.concat_tables(held), keys, "_element", None if kind.result else compared)

    def add(self, action: Action, kind: Kind, rows: pa.Table) -> None:
        if len(rows):
            self.steps.append(Step(action, kind, rows))

    def rows(self, action: Action, kind: Kind) -> list[pa.Table]:
        return [step.rows for step in self.steps if step.action == action and step.kind is kind]

    def summary(self) -> pd.DataFrame:
        """How many nodes and edges of each label or type are added, changed and removed."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for step in self.steps:
            counts[step.kind.label if isinstance(step.kind, NodeKind) else step.kind.type][step.action] += len(
                step.rows
            )
        rows = [(name, each["create"], each["update"], each["delete"]) for name, each in counts.items()]
        return pd.DataFrame(rows, columns=["kind", "added", "changed", "removed"])

    def apply(self) -> None:
        self._check_ends()
        self.graph.apply(self.steps)

    def apply_first(self, *, importing: bool) -> bool:
        """Through the offline importer, or as usual. False, with nothing written, if the graph is no longer empty."""
        assert self.graph.server is not None
        self._check_ends()
        if importing:
            is_made = import_store(self.graph.server, self.steps)
            self.graph.settle()
            return is_made
        with self.graph.writing():
            if is_new := not self.graph.state().changes:
                self.graph.apply(self.steps)
        return is_new

    def _compare(
        self,
        kind: Kind,
        wanted: pa.Table,
        held: pa.Table,
        keys: list[str],
        handle: str,
        compared: list[str] | None,
        refilled: Collection[str] = (),
    ) -> None:
        """With `compared` as None, whatever stays is updated. So are the nodes that are `refilled`."""
        new, old = np.split(key_codes(wanted.select(keys), held.select(keys)), [len(wanted)])
        order = np.argsort(new, kind="stable")
        if len(twice := order[1:][np.diff(new[order]) == 0]):
            raise ValueError(f"{kind.name} is given twice for {wanted.select(keys).take(twice[:1])}")
        # For each wanted row, its place among those held. Of parallel edges, one stays.
        place = np.full(len(new), -1)
        if len(new):
            nearest = order[np.minimum(np.searchsorted(new, old, sorter=order), len(new) - 1)]
            found = np.flatnonzero(new[nearest] == old)
            place[nearest[found]] = found
        stays = np.zeros(len(old), bool)
        stays[place[place >= 0]] = True
        self.add("delete", kind, held.select([handle]).filter(~stays))
        self.add("create", kind, wanted.filter(place < 0) if stays.any() else wanted)
        differs = place >= 0
        if stays.any() and compared is not None:
            rows, same = np.flatnonzero(differs), np.ones(differs.sum(), bool)
            for name in compared:
                same &= equal(wanted[name].take(rows), held[name].take(place[rows]))
            if refilled:
                same &= [key not in refilled for key in to_list(wanted[KEY].take(rows))]
            differs[rows] = ~same
        if differs.any():
            rows = wanted.filter(differs)
            if handle not in keys:
                rows = rows.drop_columns(keys).append_column(handle, held[handle].take(place[differs]))
            self.add("update", kind, rows)

    def _check_ends(self) -> None:
        needed: dict[NodeKind, set[str]] = defaultdict(set)
        for step in self.steps:
            if step.action == "create" and isinstance(step.kind, EdgeKind):
                needed[step.kind.start].update(to_list(step.rows["_start"].unique().cast(TEXT)))
                needed[step.kind.end].update(to_list(step.rows["_end"].unique().cast(TEXT)))
        for kind, keys in needed.items():
            keys -= _keys(self.rows("create", kind))
            if keys:
                there = set(read_nodes(self.graph, kind, scope=Scope(keys=sorted(keys)))["key"].tolist())
                if missing := keys - (there - _keys(self.rows("delete", kind))):
                    raise DatabaseError(
                        f"The {kind.label} {min(missing)} is no longer in the graph, so nothing was written. Run the "
                        "command again. If nodes were deleted by hand, `mirgraph etl rebuild` puts them back."
                    )


def with_dropped_items(new: pd.DataFrame, old: pd.DataFrame, kind: NodeKind) -> pd.DataFrame:
    """An open kind's `new` nodes, with a null for each item that only their `old` version had."""
    earlier = dict(zip(old[kind.key].tolist(), old[EXTRA].tolist(), strict=True))
    items = [
        extra_json(dict.fromkeys(json.loads(earlier.get(key, "{}"))) | json.loads(text))
        for key, text in zip(new[kind.key].tolist(), new[EXTRA].tolist(), strict=True)
    ]
    return new.assign(**{EXTRA: items})


def _one_list(array: np.ndarray | None) -> pa.Array:
    """A column of one row, which shares the array's memory."""
    return pa.nulls(1, REALS) if array is None else pa.ListArray.from_arrays([0, len(array)], array)


def _keys(tables: Iterable[pa.Table]) -> set[str]:
    return {key for table in tables for key in to_list(table[KEY])}


def _typed(frame: pd.DataFrame | None, types: Mapping[str, pa.DataType | None]) -> pa.Table:
    def column(name: str, kind: pa.DataType | None) -> pa.Array:
        if frame is None or name not in frame or frame.empty:
            return pa.nulls(0 if frame is None else len(frame), kind)
        values = frame[name]
        if values.dtype == object and kind is not None:
            # NaN stands for a missing cell, but stays NaN inside an array.
            return pa.array(values.where(values.notna(), None).tolist(), kind)
        array = pa.array(values)
        if name in ("_start", "_end") and pa.types.is_dictionary(array.type):
            return array
        return array.cast(kind) if kind is not None else array

    return pa.table({name: column(name, kind) for name, kind in types.items()})
