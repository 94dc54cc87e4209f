"""Any data set of measurements as a `Study`."""

from mirgraph.algorithms.measurements import Study
from mirgraph.etl.layers.cohorts import to_cohort
from mirgraph.etl.layers.studies import to_study
from mirgraph.etl.library import Library
from mirgraph.etl.selection import as_study
from mirgraph.graph.catalog import DataSet


def samples_of(dataset: DataSet, library: Library) -> Study:
    """With this data set's levels, and all that its study or cohort says of the samples."""
    if not dataset.is_study:
        return as_study(to_cohort(dataset, library))
    group = [each for _, each in sorted(library.catalog.items()) if each.is_study]
    group = [each for each in group if each.details["group"] == dataset.details["group"]]
    return to_study(group, library, [dataset.details["kind"]])
