"""The tables that methods may see beside the associations. Each is declared once, here or in another package."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import pandas as pd

TABLES: dict[str, "SideTable"] = {}
"""Each enters itself."""
HIGHEST_CONFIDENCE = 5.0
"""Of a disease gene."""


@dataclass(frozen=True, kw_only=True)
class SideTable:
    name: str
    """The attribute of a `Knowledge` that holds it."""
    columns: tuple[str, ...]
    """miRNAs go by name, and diseases and genes by id."""
    read: Callable[..., pd.DataFrame] | str
    """Takes the graph. As text, it is `module:function`."""
    sources: tuple[str, ...]
    """The usual source first. A run is stale once one of them has changed."""
    papers: str | None
    """The column of each row's PMID (0: none), by which evaluations hide held-out papers. None if it has none."""

    def __post_init__(self) -> None:
        if self.papers not in self.columns and (self.papers or any("pmid" in name for name in self.columns)):
            raise ValueError(f"{self.name}: `papers` must name its column of PMIDs, or held-out papers would leak.")
        TABLES[self.name] = self

    def empty(self) -> pd.DataFrame:
        return pd.DataFrame(columns=list(self.columns))

    def rows(self, graph: Any, **options: Any) -> pd.DataFrame:
        return (resolve_name(self.read) if isinstance(self.read, str) else self.read)(graph, **options)


def _built_in(name: str, columns: str, *sources: str, papers: str | None = None, module: str = "questions") -> None:
    read = f"mirgraph.graph.{module}:{name}"
    SideTable(name=name, columns=tuple(columns.split()), read=read, sources=sources, papers=papers)


_built_in("disease_parents", "child parent", "mesh")
_built_in("families", "mirna family", "mirbase")
_built_in("loci", "mirna chromosome start end strand", "mirbase")
_built_in("matures", "mirna mature sequence", "mirbase")
# Linear levels: miRNAs (the index) x tissue samples, NaN where not measured.
_built_in("profiles", "", "atlas")
# A row for each pair and supporting paper.
_built_in("targets", "mirna gene pmid strong", "mirtarbase", "mirecords", "hgnc", papers="pmid")
# Rolled up from narrower diseases. Confidence runs from 0 to 5.
_built_in("disease_genes", "disease gene confidence", "diseases", "doid", "hgnc")
_built_in("annotations", "gene term", "goa", "go", "hgnc")
_built_in("go_terms", "term namespace", "go")
# The relation is "is_a" or "part_of".
_built_in("go_parents", "child parent relation", "go")
_built_in("pathways", "gene pathway", "pathways", "hgnc")
# Measured evidence. `samples` and `weights` are lists, by which shared samples are recognised.
_COMPARISONS = "comparison disease material cases controls patients study method sequenced samples weights"
_built_in("comparisons", _COMPARISONS, "tcga", "comparison", module="measured")
_built_in(
    "changes", "mirna comparison feature arm log2_fold_change se p fdr level", "tcga", "comparison", module="measured"
)
_built_in("tumours", "disease", "mesh", module="measured")
_built_in("doubtful", "mirna", "mirgenedb", module="measured")
