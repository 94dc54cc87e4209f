"""Targets of mature miRNAs: those from experiments, and apart from them the predicted ones.

A source for TARGET_LAYER gives rows with the columns mirna, entrez, symbol and pmid (text), methods (from
`strong_methods`), and support: "strong", "weak", "unstated" or "contrary".
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.etl.layer import Built, Layer, Ledger, Pairs, link, mapped, stack, with_pmids
from mirgraph.etl.library import Library
from mirgraph.etl.names.resolver import GENE_SOURCES, MIRNA_SOURCES, Resolver
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.schema import DOES_NOT_TARGET, PREDICTED_TARGET, TARGETS

ISOMIR = r"\.\d$"
"""TargetScan numbers the forms of an arm that begin at different bases. One has miRBase's accession."""
GRADES = ["unstated", "weak", "strong"]
METHODS = {"qPCR": r"q.?(rt)?.?pcr|real.?time", "reporter assay": r"reporter|luciferase", "western blot": r"western"}


def human(species: pd.Series) -> pd.Series:
    return mapped(species, lambda name: name.lower() in ("", "homo sapiens", "hsa", "human")).astype(bool)


def strong_methods(experiments: str) -> str:
    """The low-throughput methods that a text names."""
    return ", ".join(name for name, pattern in METHODS.items() if re.search(pattern, experiments, re.I))


def _linked(ledger: Ledger, resolver: Resolver) -> pd.DataFrame:
    link(ledger, "mature", "mirna", resolver.mature)
    # Symbols go out of date, so the Entrez id decides where HGNC has it.
    names = Pairs(ledger.rows, "entrez", "symbol")
    found = [
        by_id if entrez and (by_id := resolver.gene(entrez.replace(",", ""))).id else resolver.symbol(symbol)
        for entrez, symbol in names.frame.to_numpy().tolist()
    ]
    ledger.rows["names"] = names.group.astype(np.int32)
    link(ledger, "gene", "names", found.__getitem__)  # type: ignore[arg-type]
    ledger.rows["contrary"] = ledger.rows["support"] == "contrary"
    return ledger.merge("mature", "gene", "contrary")[["mature", "gene", "support", "methods", "pmid"]]


def _methods(pairs: Pairs, methods: pd.Series, strong: np.ndarray) -> pd.Series:
    """Each pair's methods, over all its strong rows; missing if it has none."""
    bits = np.zeros(len(pairs.frame), np.int8)
    for bit, name in enumerate(METHODS):
        bits |= pairs.largest(strong & methods.str.contains(name).to_numpy(bool)).astype(np.int8) << bit
    lists = pa.array([[name for bit, name in enumerate(METHODS) if n >> bit & 1] for n in range(2 ** len(METHODS))])
    return pd.Series(pd.arrays.ArrowExtensionArray(lists.take(pa.array(bits, mask=~pairs.largest(strong)))))


def build(datasets: Sequence[DataSet], library: Library) -> Built:
    built, tables = Built(), []
    for dataset in datasets:
        rows = with_pmids(_linked(built.ledger(library, dataset), library.resolver))
        tables.append(rows.assign(source=pd.Series(dataset.source, rows.index, dtype="category")))
    rows = stack(tables)
    del tables
    against, rows = (rows[(rows["support"] == "contrary") == side].reset_index(drop=True) for side in (True, False))

    pairs, strong = Pairs(rows, "mature", "gene"), rows["support"] == "strong"
    grades = pairs.largest(mapped(rows["support"], GRADES.index).astype(np.int8))
    built.tables[TARGETS] = pairs.frame.assign(
        support=pd.Categorical.from_codes(grades, GRADES),
        sources=pairs.lists(rows["source"]),
        pmids=pairs.lists(rows["pmid"]),
        strong_pmids=pairs.lists(rows["pmid"], strong),
        strong_methods=_methods(pairs, rows["methods"], strong.to_numpy()),
    )
    pairs = Pairs(against, "mature", "gene")
    built.tables[DOES_NOT_TARGET] = pairs.frame.assign(
        sources=pairs.lists(against["source"]), pmids=pairs.lists(against["pmid"])
    )
    return built


TARGET_LAYER = Layer("targets", (TARGETS, DOES_NOT_TARGET), build, uses=(*MIRNA_SOURCES, *GENE_SOURCES))


def _seed_owners(members: pd.DataFrame, resolver: Resolver) -> pd.DataFrame:
    """seed, start (a mature), and whether the seed is that of an isomiR of it."""
    names = members["mirna"].str.replace(ISOMIR, "", regex=True)
    keys = [
        resolver.mature(accession).id or resolver.mature(name).id
        for accession, name in zip(members["accession"], names, strict=True)
    ]
    isomir = members["mirna"].str.contains(ISOMIR) & (members["accession"] == "")
    return members[["seed"]].assign(start=pd.Series(keys, members.index, "str"), isomir=isomir).dropna()


def build_predicted(datasets: Sequence[DataSet], library: Library) -> Built:
    built, dataset = Built(), datasets[0]
    ledger, owners = built.ledger(library, dataset), _seed_owners(library.table(dataset, "members"), library.resolver)
    unowned = "no human miRNA has this seed" if library.resolver.mirnas.loaded else "miRBase is not loaded"
    ledger.reject(~ledger.rows["seed"].isin(owners["seed"]), unowned)
    link(ledger, "end", "symbol", library.resolver.symbol)
    rows = ledger.merge("seed", "end")[["seed", "end", "score"]].astype({"seed": "str"}).merge(owners)
    rows = rows.sort_values(["isomir", "score", "seed"]).drop_duplicates(["start", "end"])
    sources = pa.array([[dataset.source]]).take(np.zeros(len(rows), int))
    built.tables[PREDICTED_TARGET] = rows.assign(sources=pd.arrays.ArrowExtensionArray(sources))
    return built


PREDICTED_TARGET_LAYER = Layer(
    "predicted targets", (PREDICTED_TARGET,), build_predicted, uses=(*MIRNA_SOURCES, *GENE_SOURCES)
)
