"""Disease genes: from Disease Ontology ids to MeSH, rolled up to every broader disease."""

import re
from collections.abc import Sequence

import pandas as pd

from mirgraph.algorithms.hierarchy import semantic_values
from mirgraph.etl.layer import Built, Layer, Pairs, mapped
from mirgraph.etl.layers.genes import LEAK, link_genes
from mirgraph.etl.library import Library
from mirgraph.etl.names.mirna_syntax import spellings
from mirgraph.etl.names.resolver import GENE_SOURCES, Resolver
from mirgraph.etl.ontology import current_ids
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.schema import DISEASE, IMPLICATED_IN

ROOT = "DOID:4"
"""Just "disease": every gene would roll up to it."""


def _to_mesh(terms: pd.DataFrame, resolver: Resolver) -> dict[str, list[str]]:
    """Each term's diseases: by its cross-references or, without one, by its exact name."""
    diseases = {}
    for key, name, xrefs in terms[["id", "name", "xrefs"]].to_numpy():
        references = [key, *re.findall(r"(?:^|\|)ME?SH:(\w+)", xrefs)]
        found = {resolver.diseases.by_mesh(each).id for each in references} - {None}
        if resolver.is_mapped(name) or not found:
            found = {(resolver.disease if resolver.is_mapped(name) else resolver.diseases.by_mesh)(name).id} - {None}
        diseases[key] = [] if key == ROOT else sorted(map(str, found))
    return diseases


def _ancestors(keys: Sequence[str], parents: pd.DataFrame | None) -> dict[str, list[str]]:
    if parents is None:
        return {key: [key] for key in keys}
    values = semantic_values(keys, parents[parents["relation"] == "is_a"], decay=1.0)
    return {key: list(each) for key, each in zip(keys, values, strict=True)}


def build(datasets: Sequence[DataSet], library: Library) -> Built:
    built, resolver, terms = Built(), library.resolver, library.only("doid", "rows")
    current, to_mesh, names = {}, {}, {}
    if terms is not None:
        ledger = built.ledger(library, library.datasets("doid")[0])
        live = ledger.merge("id")
        current, to_mesh = current_ids(terms[terms["id"].str.startswith("DOID:")]), _to_mesh(live, resolver)
        names = dict(live[["id", "name"]].to_numpy())
        ledger.notes.append(f"{sum(map(bool, to_mesh.values())):,} terms have a MeSH disease.")

    tables = []
    for dataset in (each for each in datasets if each.source != "doid"):
        ledger = built.ledger(library, dataset)
        ledger.reject(
            mapped(ledger.rows["symbol"], lambda name: name[:4] == "hsa-" and bool(spellings(name))).astype(bool), LEAK
        )
        ledger.rows["names"] = ledger.rows["symbol"] + "|" + ledger.rows["gene"]
        link_genes(ledger, "names", resolver)
        ledger.rows["term"] = mapped(ledger.rows["doid"], lambda key: current.get(key.upper(), key.upper()))
        ledger.reject(~ledger.rows["doid"].str.fullmatch(r"\w+:[\w.-]+"), "not a disease id")
        rows = ledger.merge("gene_id", "term")[["gene_id", "term", "disease", "confidence"]]
        tables.append(rows.astype({"gene_id": "str", "term": "str"}).assign(channel=dataset.name))
    if not tables:
        return built

    rows = pd.concat(tables)
    written = rows.groupby("term")["disease"].min()
    for key, name in written.items():
        if key not in to_mesh:
            to_mesh[key] = [found] if (found := resolver.diseases.by_mesh(name).id) else []
    above = _ancestors(written.index.tolist(), library.only("doid", "parents"))
    mesh_above = _ancestors(sorted({d for key in written.index for d in to_mesh[key]}), library.only("mesh", "parents"))
    reach = []
    for key in written.index:
        own = to_mesh[key] or [key]
        broader = {d for term in above[key] for d in to_mesh.get(term, [])}
        broader |= {d for disease in to_mesh[key] for d in mesh_above[disease]}
        reach += [(key, disease, disease in own) for disease in sorted(broader | set(own))]
    rows = rows.merge(pd.DataFrame(reach, columns=["term", "end", "direct"]).astype({"term": "str"}), on="term")
    pairs = Pairs(rows, "gene_id", "end")
    loose = [(key, names.get(key, name), False) for key, name in written.items() if not to_mesh[key]]
    built.tables = {
        DISEASE: pd.DataFrame(loose, columns=["id", "name", "mapped"]),
        IMPLICATED_IN: pairs.frame.assign(
            confidence=pairs.largest(rows["confidence"]),
            channels=pairs.lists(rows["channel"]),
            direct=pairs.largest(rows["direct"].astype(bool)),
        ),
    }
    return built


DISEASE_GENE_LAYER = Layer("disease genes", (DISEASE, IMPLICATED_IN), build, uses=("mesh", *GENE_SOURCES))
