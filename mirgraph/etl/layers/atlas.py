"""Tissue profiles: each sample's by miRNA, and each tissue's by arm."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from mirgraph.algorithms.comparison.counts import MILLION
from mirgraph.etl.layer import Built, Layer, link, mapped
from mirgraph.etl.library import Library
from mirgraph.etl.names.resolver import MIRNA_SOURCES
from mirgraph.etl.names.tissues import tissue_of
from mirgraph.etl.reading.cells import counted, header_key
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.change import Change
from mirgraph.graph.questions import titles
from mirgraph.graph.schema import ATLAS, MATURE, PROFILES, PROFILES_ARM
from mirgraph.graph.store import Graph
from mirgraph.graph.stored_tables import read_stored_table

CT_LIMIT = 40


def _values(library: Library, dataset: DataSet) -> pd.DataFrame:
    samples, features = (library.table(dataset, name)["name"].tolist() for name in ("samples", "features"))
    values = library.table(dataset, "values")["value"].to_numpy()
    return pd.DataFrame(values.reshape(len(samples), len(features)), samples, features)


def _tissues(library: Library, dataset: DataSet, samples: pd.Index) -> pd.DataFrame:
    """Each sample's tissue and material."""
    described: dict[str, dict[str, str]] = {}
    for sample, key, value in library.table(dataset, "characteristics").to_numpy():
        described.setdefault(sample, {})[header_key(key)] = value
    rows = [tissue_of(name, described.get(name, {}), dataset.name) for name in samples]
    return pd.DataFrame(rows, samples, ["tissue", "material"])


def _edges(atlas: str, levels: pd.DataFrame, name: str) -> pd.DataFrame:
    return pd.DataFrame({"start": atlas, "end": levels.index, name: pd.Series(list(levels.to_numpy()), dtype=object)})


def build(datasets: Sequence[DataSet], library: Library) -> Built:
    built, atlases, profiles, by_arm = Built(), [], [], []
    resolve = library.resolver.mirna
    for dataset in datasets:
        ledger = built.ledger(library, dataset)
        values = _values(library, dataset)
        link(ledger, "node", "name", resolve)
        ledger.rows["mirna"] = mapped(ledger.rows["name"], lambda name: resolve(name).mirna)
        ledger.reject(ledger.rows["mirna"].isna(), "names a family")
        rows = ledger.merge("mirna")
        levels = values[rows["feature"]].T.astype(float)
        if dataset.details["scale"] != "linear":
            levels = 2 ** (levels if dataset.details["scale"] == "log" else CT_LIMIT - levels)
        # miRmine repeats a mature for each of its hairpins. Those rows count the same reads.
        matures = levels.groupby([rows["mirna"].to_numpy(), rows["node"].to_numpy()]).max()
        per_million = matures / matures.sum() * MILLION
        summed = (per_million if dataset.details.get("unit") == "counts" else matures).groupby(level=0).sum(min_count=1)
        profiles.append(_edges(dataset.name, summed, "values"))

        tissues = _tissues(library, dataset, values.index)
        if unknown := int((tissues["tissue"] == "").sum()):
            ledger.notes.append(f"No tissue is named for {counted(unknown, 'sample')}. Load it with its sample sheet.")
        is_arm = [resolve(name).kind == MATURE.label for name in rows["name"]]
        arms = per_million[per_million.index.isin(rows["node"][is_arm], level=1)].droplevel(0)
        typical = arms.T.groupby([tissues["tissue"], tissues["material"]]).median().drop("", errors="ignore")
        by_arm.append(_edges(dataset.name, typical.T.round(2), "rpm")[: len(arms) if len(typical) else 0])
        names = {f"{each}s": typical.index.get_level_values(each).tolist() for each in tissues}
        atlases.append({"name": dataset.name, "samples": values.index.tolist(), **names})
    built.tables = {ATLAS: pd.DataFrame(atlases), PROFILES: pd.concat(profiles), PROFILES_ARM: pd.concat(by_arm)}
    return built


ATLAS_LAYER = Layer("atlas", (ATLAS, PROFILES, PROFILES_ARM), build, uses=MIRNA_SOURCES)


def add_arms(graph: Graph) -> None:
    """Link the stored atlases anew, for a graph of format version 2. Call it inside `graph.writing()`."""
    library = Library(read_catalog(graph), partial(read_stored_table, graph))
    needed = [each for each in library.catalog.values() if each.source in ("atlas", *MIRNA_SOURCES)]
    if library.datasets("atlas") and all(map(library.readable, needed)):
        tables = build(library.datasets("atlas"), library).tables
        change = Change(graph)
        # A mature that was deleted by hand stays so, until `etl rebuild`.
        arms = tables[PROFILES_ARM][tables[PROFILES_ARM]["end"].isin(titles(graph, MATURE).index)]
        change.set_parts({ATLAS_LAYER.name: {ATLAS: tables[ATLAS], PROFILES_ARM: arms}})
        change.apply()
