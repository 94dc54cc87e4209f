"""The sources that a page credits."""

from collections.abc import Collection, Iterable

import pandas as pd

from mirgraph.etl.reading.cells import some
from mirgraph.etl.registry import get_source
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.store import Graph

MOST_RELEASES = 3


def credits(datasets: Iterable[DataSet], used: Collection[str] = ()) -> pd.DataFrame:
    """source, release, licence and citation. A private study that is not `used` is nobody else's business."""
    shown = [d for d in datasets if d.id in used or "group" not in d.details or get_source(d.source).public]
    rows = [(d.source, d.release, d.licence, get_source(d.source).citation) for d in shown]
    table = pd.DataFrame(rows, columns=["source", "release", "licence", "citation"], dtype="str")
    table = table[table["citation"] != ""].groupby(["source", "licence", "citation"], sort=False)["release"]
    releases = table.agg(lambda own: some(filter(None, own.unique()), MOST_RELEASES))
    return releases.reset_index()[["source", "release", "licence", "citation"]]


def is_simulated(graph: Graph) -> bool:
    return graph.server is not None and graph.server.simulated_marker.exists()
