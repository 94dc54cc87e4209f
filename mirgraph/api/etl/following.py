"""Comparisons follow the study or cohort that they were computed from."""

from collections.abc import Sequence

from mirgraph.api.etl.checks import Addition
from mirgraph.errors import InputError
from mirgraph.etl.library import Library
from mirgraph.graph.catalog import DataSet


def with_comparisons(
    library: Library, added: Sequence[Addition], removed: Sequence[DataSet]
) -> tuple[list[Addition], list[DataSet], list[str]]:
    """What is added and removed, with the comparisons that are then computed anew or go, and notes on those."""
    added, removed = list(added), list(removed)
    notes: list[str] = []
    if not any("contrast" in each.details for each in library.catalog.values()):
        return added, removed, notes
    from mirgraph.etl.derived import SOURCE, comparisons_of, recomputed

    removed += [each for each in comparisons_of(removed, library) if each not in removed]
    # A study's table of genes may bring the characteristics by which its miRNAs are compared.
    touched = {each.dataset.details.get("group") for each in added if each.dataset.is_study}
    fresh = {each.dataset.id for each in added if each.dataset.source != SOURCE}
    for origin in library.catalog.values():
        if origin.id in fresh or (origin.is_study and origin.details["group"] in touched):
            for name, result in recomputed(origin, library):
                if isinstance(result, InputError):
                    removed += [each for each in comparisons_of([origin], library) if each.name == name]
                    notes.append(f"There is no comparison {name!r} now: {result}")
                else:
                    added.append(Addition(*result))
    return added, removed, notes
