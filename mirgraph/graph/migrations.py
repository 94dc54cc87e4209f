"""Bringing a graph of an earlier format up to date. Each step can be repeated, in case it is cut off."""

import logging
from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from mirgraph.graph.blobs import blob_keys
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.change import Change
from mirgraph.graph.known import Record
from mirgraph.graph.runs import align_predictions
from mirgraph.graph.scan import Scope, has_held_patients, read_nodes
from mirgraph.graph.schema import EXTRA, SAMPLE, SCHEMA_VERSION, STORED, Residue
from mirgraph.graph.stored_tables import (
    levels_property,
    read_kept_table,
    sample_keys,
    stored_part,
    study_part,
    study_tables,
)

if TYPE_CHECKING:
    from mirgraph.graph.store import Graph

log = logging.getLogger(__name__)


def _keep_levels_once(graph: "Graph", dataset: DataSet) -> None:
    """Drop the blob of a study's values, and first give the samples whatever of it was deleted or changed by hand."""
    owner = stored_part(dataset.id)
    samples, values = (read_kept_table(graph, owner, name) for name in ("samples", "values"))
    if samples is None or values is None:
        return
    keys = sample_keys(dataset, samples["name"].tolist())
    nodes = samples.assign(key=keys, **{EXTRA: "{}"})
    nodes = nodes[~nodes["key"].isin(read_nodes(graph, SAMPLE, scope=Scope(keys=keys))["key"])]
    arrays = values["value"].to_numpy().reshape(len(keys), -1)

    change = Change(graph)
    change.set_nodes(SAMPLE, {study_part(dataset): nodes}, Scope(keys=nodes["key"].tolist()))
    change.set_arrays(SAMPLE, levels_property(dataset), dict(zip(keys, arrays, strict=True)))
    change.set_nodes(STORED, {owner: None}, Scope(keys=blob_keys(graph, owner, "values")))
    change.apply()


def _from_1(graph: "Graph") -> None:
    """Version 1 kept values twice, and predictions that are known for a narrower disease, and erased nothing."""
    for dataset in study_tables(graph):
        _keep_levels_once(graph, dataset)
    change = Change(graph)
    align_predictions(change, Record.read(graph))
    change.apply()
    if has_held_patients(graph):
        graph.mark_residue(Residue.BEFORE_DUMP)


def _from_2(graph: "Graph") -> None:
    """Version 2 kept atlases by gene only, and had no index of names. Only a loader can make these of stored tables."""
    resolve_name("mirgraph.etl.layers.atlas:add_arms")(graph)
    resolve_name("mirgraph.etl.names.index:add_index")(graph)


STEPS: dict[int, Callable[["Graph"], None]] = {1: _from_1, 2: _from_2}


def migrate(graph: "Graph", version: int) -> None:
    """Call it inside `graph.writing()`."""
    log.info("Bringing the graph from format version %d to %d. This happens once.", version, SCHEMA_VERSION)
    for current in range(version, SCHEMA_VERSION):
        STEPS[current](graph)
        graph.set_state(schema_version=current + 1)
