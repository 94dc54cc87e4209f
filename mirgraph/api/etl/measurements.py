"""Studies and cohorts: from the graph, or from files without storing them."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mirgraph.algorithms.measurements import Cohort, Study
from mirgraph.api.common.names import Names
from mirgraph.api.etl.checks import Addition
from mirgraph.api.etl.datasets import store
from mirgraph.api.etl.loading import Paths, existing_files
from mirgraph.api.etl.report import Report
from mirgraph.errors import InputError
from mirgraph.etl.expression.matrix import make_matrix
from mirgraph.etl.layers.cohorts import to_cohort
from mirgraph.etl.layers.studies import to_study
from mirgraph.etl.library import Library
from mirgraph.etl.reading.cells import some
from mirgraph.etl.reading.session import reading
from mirgraph.etl.registry import get_source
from mirgraph.etl.samples import samples_of
from mirgraph.etl.sources.expression import as_parsed
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.runs import Provenance
from mirgraph.graph.store import Graph, reads

VOCABULARY = {"hgnc": ["rows"], "mirbase": ["hairpins", "matures", "aliases"]}


def _group(own: Sequence[DataSet], source: str, noun: str, name: str) -> list[DataSet]:
    names = sorted({each.details["group"] for each in own})
    typed = name.strip().casefold()
    matches = (
        [each for each in names if each == name]
        or [each for each in names if each.casefold() == typed]
        or [each for each in names if each.casefold() == f"tcga-{typed}"]
    )
    if len(matches) != 1:
        loaded = f"Loaded: {some(names, 50)}." if names else f"Load one with `mirgraph etl load {source} FILE`."
        raise InputError(f"There is no {noun} {name!r}. {loaded}")
    return [each for each in own if each.details["group"] == matches[0]]


def study_datasets(catalog: Mapping[str, DataSet], name: str) -> list[DataSet]:
    return _group([each for each in catalog.values() if each.is_study], "expression", "study", name)


def cohort_dataset(catalog: Mapping[str, DataSet], name: str) -> DataSet:
    return _group([each for each in catalog.values() if each.source == "patients"], "patients", "cohort", name)[0]


def studies(graph: Graph) -> pd.DataFrame:
    """The loaded studies: name, whether they have miRNAs and genes, and whether their miRNA values are predicted."""
    own = [d.details for d in graph.catalog().values() if d.is_study]
    rows = [(d["group"], d["kind"] == "mirna", d["kind"] == "gene", d["predicted"]) for d in own]
    return pd.DataFrame(rows, columns=["name", "mirnas", "genes", "predicted"]).groupby("name", as_index=False).max()


def study_input(names: Names, name: str, kinds: Sequence[str] = ("mirna", "gene")) -> tuple[Study, Provenance]:
    datasets = study_datasets(names.catalog, name)
    sources = {each.details["kind"]: each.source for each in datasets}
    ids = [f"{sources.get(kind, 'expression')}:{datasets[0].details['group']}/{kind}" for kind in kinds]
    return to_study(datasets, names.library, kinds), Provenance.of(names.catalog, ids)


def cohort_input(names: Names, name: str) -> tuple[Cohort, Provenance]:
    dataset = cohort_dataset(names.catalog, name)
    return to_cohort(dataset, names.library), Provenance.of(names.catalog, [dataset.id])


@reads
def read_study(graph: Graph, name: str) -> Study:
    """A loaded study's samples and values."""
    return study_input(Names(graph), name)[0]


@reads
def read_cohort(graph: Graph, name: str) -> Cohort:
    """A loaded cohort's table."""
    return cohort_input(Names(graph), name)[0]


def read_vocabulary(names: Names, source: str) -> dict[str, pd.DataFrame]:
    """The tables by which "hgnc" or "mirbase" resolves names, to use without a server. Empty if it is not loaded."""
    tables = {name: names.library.only(source, name) for name in VOCABULARY[source]}
    return {name: table for name, table in tables.items() if table is not None}


Vocabularies = Mapping[str, Mapping[str, pd.DataFrame]]


def _from_files(
    source: str, files: Paths, vocabularies: Vocabularies, options: dict[str, Any]
) -> tuple[list[DataSet], Library, list[str]]:
    given = {name: value for name, value in options.items() if value is not None}
    with reading(given.pop("encoding", None), given.pop("column", ())):
        parsed = get_source(source).parse(existing_files(files), **given)
    datasets = [DataSet(source, each.name, details=each.details) for each in parsed]
    tables: dict[str, Mapping[str, pd.DataFrame]] = {
        d.id: each.tables for d, each in zip(datasets, parsed, strict=True)
    }
    known = [DataSet(name, "given") for name, each in vocabularies.items() if each]
    tables |= {each.id: vocabularies[each.source] for each in known}
    library = Library({each.id: each for each in [*datasets, *known]}, lambda dataset, name: None, tables)
    return datasets, library, [note for each in parsed for note in each.notes]


def parse_study(files: Paths, vocabularies: Vocabularies | None = None, **options: Any) -> tuple[Study, list[str]]:
    """A study straight from files, and the loader's notes. The options are those of `etl load expression`."""
    datasets, library, notes = _from_files("expression", files, vocabularies or {}, {"study": "input", **options})
    if len(groups := sorted({dataset.details["group"] for dataset in datasets})) > 1:
        raise InputError(f"These files are of {len(groups)} platforms that differ in scale. Give those of one.")
    return to_study(datasets, library), notes


def parse_cohort(files: Paths, vocabularies: Vocabularies | None = None, **options: Any) -> tuple[Cohort, list[str]]:
    """A cohort straight from files, and the loader's notes. The options are those of `etl load patients`."""
    datasets, library, notes = _from_files("patients", files, vocabularies or {}, {"cohort": "input", **options})
    return to_cohort(datasets[0], library), notes


def store_predicted_study(graph: Graph, name: str, values: pd.DataFrame, *, scale: str, unit: str = "") -> Report:
    """Store predicted samples x miRNAs as a study that is marked as predicted. Measured values are never replaced."""
    samples, features = values.index.tolist(), values.columns.tolist()
    matrix = make_matrix(
        Path("prediction"), "mirna", samples, features, [0] * len(features), values.to_numpy(float, copy=True)
    )
    matrix.unit = unit
    parsed = as_parsed(name, matrix, scale, predicted=True)
    checksum = hashlib.sha256(values.to_csv().encode()).hexdigest()
    dataset = DataSet("expression", parsed.name, checksum=checksum, details=parsed.details)
    with graph.writing():
        held = read_catalog(graph).get(dataset.id)
        if held is not None and not held.details["predicted"]:
            raise InputError(f"The study {name!r} has measured miRNA values. Store the prediction under another name.")
        return store(graph, [Addition(dataset, parsed.tables)])


def samples_input(names: Names, study: str | None, cohort: str | None, kind: str = "mirna") -> tuple[Study, DataSet]:
    """A study, or a cohort with each visit as a sample, and the data set that holds its levels of this `kind`."""
    if (study is None) == (cohort is None):
        raise InputError("Name one study with --study, or one cohort with --cohort. `mirgraph etl list` shows them.")
    if cohort is not None:
        dataset = cohort_dataset(names.catalog, cohort)
        own = [dataset] if kind == "mirna" and dataset.details["mirnas"] else []
    else:
        own = [each for each in study_datasets(names.catalog, str(study)) if each.details["kind"] == kind]
    if not own:
        raise InputError(f"{study or cohort} has no {'miRNA' if kind == 'mirna' else 'gene'} levels.")
    if own[0].details.get("predicted"):
        raise InputError(f"The miRNA levels of {study} were predicted from its genes, so they are no measurements.")
    return samples_of(own[0], names.library), own[0]
