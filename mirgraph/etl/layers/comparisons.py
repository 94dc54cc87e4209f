"""Comparisons of cases with controls, with an edge for each feature that was tested."""

from collections.abc import Sequence

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.layer import Built, Layer
from mirgraph.etl.layers.studies import resolve_features
from mirgraph.etl.library import Library
from mirgraph.etl.names.resolver import DISEASE_SOURCES, MIRNA_SOURCES
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.schema import ABOUT, CHANGED_IN, COHORT, COMPARISON, MATURE, OF_STUDY, STUDY

FIGURES = ["log2_fold_change", "se", "p", "fdr", "level"]


def named_features(names: Sequence[str], library: Library) -> pd.DataFrame:
    """For each of a table's names: its `mirna`, its `arm` if it is of one, and the `problem` if it has no miRNA."""
    rows = [
        (each.mirna, each.name if each.kind == MATURE.label else None, "" if each.mirna else each.problem or "a family")
        for each in resolve_features(names, "mirna", library.resolver)
    ]
    return pd.DataFrame(rows, columns=["mirna", "arm", "problem"], dtype="str")


def _disease(dataset: DataSet, library: Library) -> str | None:
    text, resolver = dataset.details["disease"], library.resolver
    found = resolver.disease(text)
    if (
        text
        and not found.id
        and resolver.diseases.loaded
        and library.is_fresh(dataset)
        and "origin" not in dataset.details
    ):
        near = found.candidates or resolver.diseases.suggest(text)
        raise InputError(f"Unknown disease {text!r}." + f" Did you mean: {'; '.join(near)}?" * bool(near))
    return found.id


def build(datasets: Sequence[DataSet], library: Library) -> Built:
    built, dataset = Built(), datasets[0]
    details, rows = dataset.details, library.table(dataset, "rows")
    ledger = built.ledger(library, dataset)
    # All names together tell whether "hsa-let-7b" is a hairpin or a mature.
    named = named_features(rows["name"].tolist(), library).set_axis(rows.index).loc[ledger.rows.index]
    ledger.reject(named["problem"] != "", named["problem"])
    changes = ledger.rows.join(named[["mirna", "arm"]]).rename(columns={"mirna": "start"}).assign(end=dataset.name)

    samples = library.table(dataset, "samples")
    node = {name: details.get(name) for name in ("material", "cases", "controls", "patients", "sequenced", "study")}
    node |= dict(name=dataset.name, method=details["title"], samples=[*samples["sample"]], weights=[*samples["weight"]])
    built.tables = {COMPARISON: pd.DataFrame([node]), CHANGED_IN: changes}
    if disease := _disease(dataset, library):
        built.tables[ABOUT] = pd.DataFrame({"start": [dataset.name], "end": disease})
    elif details["disease"]:
        ledger.notes.append(f"It will count once MeSH has its disease, {details['disease']}.")
    if origin := library.catalog.get(details.get("origin", "")):
        kind = OF_STUDY[STUDY if origin.is_study else COHORT]
        built.tables[kind] = pd.DataFrame({"start": [dataset.name], "end": origin.details["group"]})
    return built


COMPARISON_LAYER = Layer(
    "comparison", (COMPARISON, CHANGED_IN, ABOUT, *OF_STUDY.values()), build, uses=(*MIRNA_SOURCES, *DISEASE_SOURCES)
)
