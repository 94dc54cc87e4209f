"""Pathways and their genes. A library's set and a map with the same id are one pathway."""

import json
from collections.abc import Sequence

import pandas as pd

from mirgraph.etl.layer import Built, Layer, edges
from mirgraph.etl.layers.genes import link_genes
from mirgraph.etl.library import Library
from mirgraph.etl.names.resolver import GENE_SOURCES
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.schema import IN_PATHWAY, PATHWAY


def build(datasets: Sequence[DataSet], library: Library) -> Built:
    built, resolver, members = Built(), library.resolver, []
    for dataset in datasets:
        ledger = built.ledger(library, dataset)
        link_genes(ledger, "gene", resolver)
        members.append(ledger.merge("gene_id", "pathway")[["gene_id", "pathway"]].astype("str"))

    def with_gene_ids(text: str) -> str:
        layout = json.loads(text)
        for box in layout["boxes"]:
            box["genes"] = sorted({key for name in box["genes"] if (key := resolver.gene(name).id)})
        return json.dumps(layout)

    pathways = pd.concat([library.table(dataset, "pathways") for dataset in datasets], ignore_index=True)
    pathways = pathways.iloc[pathways["layout"].notna().argsort(kind="stable")].groupby("id", as_index=False).first()
    rows = pd.concat(members)
    pathways = pathways[pathways["id"].isin(rows["pathway"].unique())]
    built.tables = {
        PATHWAY: pathways.assign(key=pathways["id"], layout=pathways["layout"].map(with_gene_ids, na_action="ignore")),
        IN_PATHWAY: edges(rows, "gene_id", "pathway"),
    }
    return built


PATHWAY_LAYER = Layer("pathways", (PATHWAY, IN_PATHWAY), build, uses=GENE_SOURCES)
