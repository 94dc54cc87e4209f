"""Pulling a `Knowledge` out of the graph."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.tables import TABLES
from mirgraph.api.common.names import Names
from mirgraph.errors import InputError
from mirgraph.etl.layers.associations import ASSOCIATION_LAYER
from mirgraph.etl.registry import get_source
from mirgraph.graph import questions
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.runs import Provenance
from mirgraph.graph.schema import DISEASE
from mirgraph.graph.store import Graph, reads
from mirgraph.progress import stage

READERS = 3


@dataclass(frozen=True)
class Inputs:
    knowledge: Knowledge
    provenance: Provenance
    disease_names: pd.Series
    """By id, for `knowledge.diseases`."""


def association_datasets(
    catalog: Mapping[str, DataSet], names: Iterable[str], *, validation: bool = False
) -> list[str]:
    """The ids of the training or validation data sets that users mean by these names, such as "hmdd:v2" or "v2"."""
    own = [d for d in catalog.values() if get_source(d.source).layer is ASSOCIATION_LAYER]
    own = [d for d in own if bool(d.details.get("validation")) == validation]
    ids = []
    for name in names:
        found = [d.id for d in own if name.casefold() in (d.id.casefold(), d.name.casefold(), d.source)]
        if not found:
            use, loaded = "validation" if validation else "training", ", ".join(d.id for d in own) or "none"
            raise InputError(f"There is no {use} data set {name!r}. Loaded: {loaded}.")
        ids += found
    return sorted(set(ids))


@reads
def read_inputs(
    graph: Graph,
    tables: Iterable[str],
    *,
    diseases: Sequence[str] = (),
    study: str | None = None,
    datasets: Sequence[str] = (),
    target_detail: str = "papers",
    known: bool | None = True,
    widen: Callable[[Knowledge], Knowledge] = lambda knowledge: knowledge,
) -> Inputs:
    """One state of the graph, with the named side tables. `diseases` are names as users type them.

    The graph must hold associations if `known` is true, and may if it is None. If false, they are left out.
    """
    wanted = [name for name in dict.fromkeys(tables) if name in TABLES]
    options = {"targets": {"detail": target_detail}}

    names = Names(graph)
    picked = association_datasets(names.catalog, datasets)
    associations = (
        pd.DataFrame(columns=questions.EVIDENCE_COLUMNS) if known is False else questions.associations(graph, picked)
    )
    if known and associations.empty:
        raise InputError("The graph holds no known associations. Run `mirgraph etl load hmdd`, or `mirgraph demo`.")
    focus = tuple(dict.fromkeys(names.disease(name)[0] for name in diseases))

    layers = {each.source: get_source(each.source).layer for each in names.catalog.values()}
    sources = picked or ["hmdd", "associations", *(s for s, layer in layers.items() if layer is ASSOCIATION_LAYER)]
    sources = [*([] if known is False else sources), "mesh", "mirbase", "mapping"]
    for table in wanted:
        # Another package's source may add to the same edges as the usual one.
        usual = TABLES[table].sources[0]
        alike = [] if usual in sources else [s for s, layer in layers.items() if layer is get_source(usual).layer]
        sources += [*TABLES[table].sources, *alike]
    provenance, measured = Provenance.of(names.catalog, sources, picked), None
    if study is not None:
        from mirgraph.api.etl.measurements import study_input

        measured, used = study_input(names, study, ["mirna"])
        provenance |= used
    # A server that has just started spends most of a read on planning it, which it can do for several at once.
    with stage("Reading the graph"), ThreadPoolExecutor(READERS) as pool:
        side = list(pool.map(lambda table: TABLES[table].rows(graph, **options.get(table, {})), wanted))
    knowledge = Knowledge(
        pd.Index([*associations["disease"].unique(), *focus]),
        pd.Index(associations["mirna"].unique()),
        associations,
        study=measured,
        focus=focus,
        tables=dict(zip(wanted, side, strict=True)),
    )
    knowledge = widen(knowledge)
    return Inputs(knowledge, provenance, questions.titles(graph, DISEASE, knowledge.diseases.tolist()))
