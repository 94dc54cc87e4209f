"""The interactive report on predicted profiles, and what it needs from the graph."""

import logging

import pandas as pd

from mirgraph.algorithms.expression.pathways import TargetPathways
from mirgraph.api.common.names import Names
from mirgraph.api.enrichment.traits import Traits
from mirgraph.etl.layers.studies import resolve_features
from mirgraph.graph import questions
from mirgraph.graph.mirnas import mirna_keys
from mirgraph.graph.names import REPLACED
from mirgraph.graph.schema import MATURE
from mirgraph.graph.store import Graph, reads
from mirgraph.reports.expression import Exploration

log = logging.getLogger(__name__)
SMALL_RNAS = tuple(f"RNA, {kind}" for kind in ("micro", "transfer", "small nuclear", "small nucleolar", "vault", "Y"))
"""HGNC's locus types of transcripts that are too short for RNA-seq, which reads about 0 however abundant they are."""


@reads
def explore(graph: Graph, mirnas: list[str]) -> Exploration:
    """The targets and pathways of a model's miRNAs. An arm has its own targets, and a gene those of all its arms."""
    traits, members, maps = Traits(graph), questions.pathways(graph), questions.pathway_maps(graph)
    resolver = Names(graph).resolver
    owners: dict[str, dict[str, str | None]] = {}
    rows_of: dict[str | None, list[str]] = {}
    index, typed = dict(list(mirna_keys(graph).groupby("name"))), {}
    for name, found in zip(mirnas, resolve_features(mirnas, "mirna", resolver), strict=True):
        level, key = ("mature", found.id) if found.kind == MATURE.label else ("mirna", found.mirna)
        owners.setdefault(level, {})[name] = key
        if found.mirna:
            rows_of.setdefault(found.mirna, []).append(name)
        if (own := index.get(found.mirna)) is not None:
            meant = own["arm"].isna() | (own["arm"] == found.name) | (level != "mature")
            typed[name] = own["keys"][meant].list.flatten().tolist()
    for table, source in ((traits.targets("mature"), "mirtarbase"), (members, "pathways")):
        if table.empty:
            log.warning("The report shows no enrichment, which needs `mirgraph etl load %s`.", source)

    counts: dict[str, int] = {}
    enriched: dict[str, pd.DataFrame] = {}
    for level, keys in owners.items():
        pairs = traits.targets(level)
        sizes, test = pairs.groupby("mirna")["gene"].nunique(), TargetPathways(pairs, members)
        counts |= {name: int(sizes.get(key, 0)) for name, key in keys.items()}
        enriched |= {name: test.shown(key, maps) for name, key in keys.items() if key and key in test.targets.terms}

    genes = questions.genes(graph)
    drawn = genes.index.isin([gene for layout in maps.values() for box in layout["boxes"] for gene in box["genes"]])
    short = genes["symbol"][drawn & genes["locus_type"].isin(SMALL_RNAS)]
    small_rnas = {key: rows_of.get(resolver.mirna(symbol).mirna, []) for key, symbol in short.items()}
    pathways = questions.pathway_titles(graph)
    return Exploration(counts, enriched, pathways, maps, genes["symbol"], small_rnas, typed, REPLACED["mirna"])
