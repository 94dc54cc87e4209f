"""Expression studies: as nodes, and as the `Study` that algorithms see."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mirgraph.algorithms.measurements import Assay, Study
from mirgraph.etl.layer import Built, Layer, mapped
from mirgraph.etl.library import Library
from mirgraph.etl.names.mirna_columns import mirna_in
from mirgraph.etl.names.mirna_syntax import names_a_hairpin, names_a_mature
from mirgraph.etl.names.resolution import Resolution
from mirgraph.etl.names.resolver import GENE_SOURCES, MIRNA_SOURCES, Resolver
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.schema import (
    EXTRA,
    FROM_PATIENT,
    IN_STUDY,
    MEASURES,
    MIRNA_LEVELS,
    PATIENT,
    SAMPLE,
    STUDY,
    EdgeKind,
    NodeKind,
    extra_json,
    member_key,
)
from mirgraph.graph.stored_tables import LEVELS, levels_property, sample_keys


def resolve_features(names: Sequence[str], kind: str, resolver: Resolver) -> list[Resolution]:
    if kind == "gene":
        # Among symbols, a number is a date that a spreadsheet made of one.
        numbered = sum(name[:1].isdecimal() for name in names) > len(names) / 2
        return [(resolver.symbol if name.isdecimal() and not numbered else resolver.gene)(name) for name in names]
    # "hsa-let-7b" is a hairpin in a table of hairpins, and a mature in a table of matures.
    mature = sum(map(names_a_mature, names)) > len(names) / 10
    meant = [name if resolver.is_mapped(name) else mirna_in(name) or name for name in names]
    return [resolver.mirna(name, mature and not names_a_hairpin(name)) for name in meant]


def measures(owner: NodeKind, name: str, found: Sequence[Resolution]) -> dict[NodeKind | EdgeKind, pd.DataFrame]:
    """The MEASURES edges. Several columns may measure one miRNA."""
    columns: dict[tuple[str | None, str | None], list[int]] = {}
    for column, each in enumerate(found):
        columns.setdefault((each.kind, each.id), []).append(column)
    return {
        MEASURES[owner, level.label]: pd.DataFrame(
            [(name, key, places[0], places) for (kind, key), places in columns.items() if kind == level.label],
            columns=["start", "end", "column", "columns"],
        )
        for level in MIRNA_LEVELS
    }


def own_properties(kind: NodeKind, items: Mapping[str, Any]) -> str:
    """Users' items as a node's further properties. One that bears a reserved name gets a prefix."""
    reserved = lambda key: key in kind.properties or key.startswith(("mirgraph_", "item_"))  # noqa: E731
    return extra_json(
        {f"item_{key}" if reserved(key) else key: value for key, value in items.items() if pd.notna(value)}
    )


def _resolved(dataset: DataSet, library: Library) -> tuple[pd.Series, list[Resolution]]:
    """Each feature's `MiRNA` name or gene id, and how it was found."""
    features, kind = library.table(dataset, "features")["name"].tolist(), dataset.details["kind"]
    rows = library.table(dataset, "rows").drop_duplicates("feature").set_index("feature")
    found = resolve_features(rows["name"][features].tolist(), kind, library.resolver)
    return pd.Series([each.id if kind == "gene" else each.mirna for each in found], features, "str"), found


def _described(datasets: Sequence[DataSet], library: Library) -> pd.DataFrame:
    """A row for each sample: its patient, and its characteristics."""
    names = sorted({name for dataset in datasets for name in library.table(dataset, "samples")["name"].tolist()})
    items = pd.concat([library.table(dataset, "characteristics") for dataset in datasets])
    table = items.drop_duplicates(["sample", "key"], keep="last").pivot(index="sample", columns="key", values="value")
    table = table.reindex(index=names, columns=["patient", *sorted(set(table.columns) - {"patient"})])
    return table.astype("str").rename_axis(index=None, columns=None)


def _is_predicted(datasets: Sequence[DataSet]) -> bool:
    return any(dataset.details["predicted"] for dataset in datasets)


def to_study(datasets: Sequence[DataSet], library: Library, kinds: Sequence[str] = ("mirna", "gene")) -> Study:
    """Only the values of these `kinds` are read."""
    assays = {
        each.details["kind"]: Assay(
            library.table(each, LEVELS).sort_index(),
            _resolved(each, library)[0],
            each.details["scale"],
            each.details["unit"],
            each.details.get("base", 2),
        )
        for each in datasets
        if each.details["kind"] in kinds
    }
    name, samples = datasets[0].details["group"], _described(datasets, library)
    return Study(name, samples, assays.get("mirna"), assays.get("gene"), _is_predicted(datasets))


def _sample_nodes(described: pd.DataFrame, datasets: Sequence[DataSet], library: Library) -> pd.DataFrame:
    """Values that are in the graph already get no column, and so stay as they are."""
    names = described.index.tolist()
    columns = described.columns.drop("patient").tolist()
    rows = described[columns].to_numpy(object, na_value=None).tolist()
    items = [own_properties(SAMPLE, {k: v for k, v in zip(columns, row, strict=True) if v is not None}) for row in rows]
    nodes = pd.DataFrame({"key": sample_keys(datasets[0], names), "name": names, EXTRA: items})
    nodes = nodes.assign(**dict.fromkeys(set(SAMPLE.arrays) - set(map(levels_property, datasets))))
    for dataset in filter(library.is_fresh, datasets):
        values = library.table(dataset, LEVELS)
        arrays = dict(zip(values.index, values.to_numpy(), strict=True))
        nodes[levels_property(dataset)] = pd.Series([arrays.get(name) for name in names], dtype=object)
    return nodes


def build(datasets: Sequence[DataSet], library: Library) -> Built:
    built, study, described = Built(), datasets[0].details["group"], _described(datasets, library)
    node: dict[str, Any] = {"name": study, "predicted": _is_predicted(datasets)}
    samples = _sample_nodes(described, datasets, library)
    for dataset in datasets:
        details, kind, (ids, found) = dataset.details, dataset.details["kind"], _resolved(dataset, library)
        ledger = built.ledger(library, dataset)
        problems = mapped(ledger.rows["feature"], dict(zip(ids.index, (e.problem for e in found), strict=True)).get)
        ledger.remark(problems != "", problems)
        ledger.merge("feature")
        ledger.linked = int(ids.notna().sum())
        node |= {
            "title": details["title"] or node.get("title"),
            f"{kind}_features": ids.index.tolist(),
            f"{kind}_ids": ids.fillna("").tolist(),
            f"{kind}_scale": details["scale"],
            f"{kind}_unit": details["unit"],
        }
        if kind == "mirna":
            built.tables |= measures(STUDY, study, found)
        elif len(datasets) > 1:
            paired = sum(len(library.table(each, "samples")) for each in datasets) - len(samples)
            ledger.notes.append(f"{paired:,} samples have both miRNA and gene values.")
    people = described["patient"].dropna()
    patient_keys = [member_key(STUDY, study, name) for name in people]
    built.tables |= {
        STUDY: pd.DataFrame([node]),
        SAMPLE: samples,
        PATIENT: pd.DataFrame({"key": patient_keys, "name": people.tolist(), EXTRA: "{}"}).drop_duplicates(),
        IN_STUDY: pd.DataFrame({"start": samples["key"], "end": study}),
        FROM_PATIENT: pd.DataFrame({"start": sample_keys(datasets[0], people.index.tolist()), "end": patient_keys}),
    }
    return built


STUDY_LAYER = Layer(
    "study",
    (STUDY, SAMPLE, PATIENT, IN_STUDY, FROM_PATIENT, *(MEASURES[STUDY, level.label] for level in MIRNA_LEVELS)),
    build,
    uses=(*MIRNA_SOURCES, *GENE_SOURCES),
)
