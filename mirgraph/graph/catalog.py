"""The loaded data sets."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

from mirgraph.graph.client import Client
from mirgraph.graph.scan import ALL, scan_nodes
from mirgraph.graph.schema import DATASET


class Details(TypedDict, total=False):
    """What a parser tells its layer beside the rows. It is stored as JSON."""

    group: str
    """The study or cohort, whose data sets form a part of the graph of their own."""
    validation: bool
    """Associations that confirm predictions, and are never trained on."""
    annotates: str
    """The data set whose rows this one only marks as causal."""
    kind: str
    """Of an expression table: "mirna" or "gene"."""
    scale: str
    base: float
    """Of a log scale, if it is known not to be 2."""
    unit: str
    title: str
    predicted: bool
    mirnas: list[str]
    """A cohort's columns of miRNA levels."""
    id_column: str
    visit_column: str | None
    references: list[str]
    calibration: dict[str, float]
    """Each miRNA's delta Ct at which its level is 1."""
    disease: str
    """Of a comparison: its id, or its name as the user wrote it."""
    material: str
    cases: int | None
    controls: int | None
    patients: int | None
    sequenced: bool
    """Whether a comparison's levels are log2 reads per million."""
    study: str
    """The study or cohort that a comparison is of."""
    origin: str
    """The data set that a comparison was computed from. It follows that one's changes, and goes with it."""
    contrast: dict[str, Any]
    """How it was computed. On a study: the comparison that comes with it."""


@dataclass
class DataSet:
    """One release, channel or library of a source, or one study or cohort."""

    source: str
    name: str
    release: str = ""
    licence: str = ""
    files: list[str] = field(default_factory=list)
    file_checksums: list[str] = field(default_factory=list)
    request: str = ""
    """The options that it was loaded with."""
    checksum: str = ""
    details: Details = field(default_factory=Details)
    rows: int = 0
    kept: int = 0
    merged: int = 0
    rejected: int = 0

    @property
    def id(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def is_study(self) -> bool:
        """Whether it is a study's table of miRNAs or genes."""
        return "kind" in self.details and "group" in self.details

    def node(self) -> dict[str, Any]:
        return {**asdict(self), "id": self.id, "details": json.dumps(self.details, sort_keys=True)}


def read_catalog(client: Client) -> dict[str, DataSet]:
    names = [name for name in DATASET.properties if name != "id"]
    chunks = scan_nodes(client, DATASET, names, ALL, list)
    catalog = {}
    for key, *values in sorted(row for chunk in chunks for row in chunk):
        properties = dict(zip(names, values, strict=True))
        catalog[key] = DataSet(**{**properties, "details": json.loads(properties["details"])})
    return catalog
