"""Taking a data set out, and giving up a change that the server will not take."""

from collections.abc import Callable, Mapping

from mirgraph.api.etl.datasets import store
from mirgraph.api.etl.report import Report, listing
from mirgraph.errors import InputError
from mirgraph.etl.registry import SOURCES
from mirgraph.graph.abandoning import abandoning
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.erasing import erase_if_due
from mirgraph.graph.store import Graph

SOURCES_OF = {"study": ("expression", "tcga"), "cohort": ("patients",)}


def _meant(catalog: Mapping[str, DataSet], name: str, dataset: str | None) -> list[DataSet]:
    """The data sets of just this name or, if there is none, of this name in another letter case."""

    def matches(each: DataSet, same: Callable[[str], str]) -> bool:
        names = {each.name, each.details.get("group", each.name)}
        if dataset is not None:
            return each.source in SOURCES_OF.get(name.lower(), [name.lower()]) and same(dataset) in map(same, names)
        return same(name) in map(same, {each.source, *(f"{each.source}:{n}" for n in names), *names})

    exact = [each for each in catalog.values() if matches(each, str)]
    return exact or [each for each in catalog.values() if matches(each, str.casefold)]


def remove(graph: Graph, name: str, dataset: str | None = None) -> Report:
    """Remove a source, or one data set, study or cohort, with every run that used it.

    Patients are also erased from the managed server's files, which takes about as long as loading the graph.
    """
    if not name.strip() or (dataset is not None and not dataset.strip()):
        raise InputError("A name is empty, so nothing was removed. `mirgraph etl list` shows what is loaded.")
    catalog = graph.catalog()
    found, wanted = _meant(catalog, name, dataset), " ".join(filter(None, [name, dataset]))
    if not found:
        # An earlier removal may have been cut off before it had erased the files.
        erase_if_due(graph)
        raise InputError(f"{wanted!r} is not loaded. Loaded: {', '.join(catalog) or 'nothing'}.")
    whole_source = dataset is None and {each.source for each in found} == {name.lower()}
    if not whole_source and len({(each.source, each.details.get("group", each.name)) for each in found}) > 1:
        raise InputError(f"{wanted!r} could mean {' or '.join(each.id for each in found)}. Name one of these.")
    return store(graph, removed=found)


def abandon(graph: Graph) -> Report:
    """Give up a half-written change that the server refuses, as for its size, and put the earlier graph back."""
    with abandoning(graph) as undone:
        if undone is None:
            return Report(listing([]), notes=["No change is left half done, so there is nothing to abandon."])
        report = store(graph, removed=[*undone.datasets, *undone.studies], rebuild=SOURCES.names())
    report.notes += [f"{each.id} was partly overwritten, and is removed. Load it again." for each in undone.studies]
    if undone.methods:
        report.notes.append(f"The predictions of {', '.join(undone.methods)} were partly overwritten, and are removed.")
    return report
