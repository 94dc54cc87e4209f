"""Which material is meant, if the user names none."""

import logging
from collections.abc import Sequence

import pandas as pd

from mirgraph.algorithms.comparison.materials import MATERIALS, TISSUE
from mirgraph.algorithms.hierarchy import descendants
from mirgraph.api.common.names import Names
from mirgraph.graph import measured
from mirgraph.graph.known import Record
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)


def own_materials(comparisons: pd.DataFrame, record: Record, diseases: Sequence[str]) -> list[str]:
    """The materials in which these diseases or narrower ones were compared, or any. That of most patients is first."""
    under = {each for own in descendants(diseases, record.hierarchy) for each in own}
    own = comparisons[comparisons["disease"].isin(under)] if diseases else comparisons
    sizes = own["patients"].astype(float).fillna(0).groupby(own["material"]).sum()
    return sorted(sizes.index, key=lambda material: (-sizes[material], MATERIALS.index(material)))


@reads
def best_material(graph: Graph, diseases: Sequence[str]) -> str:
    """For diseases as users type them."""
    names = Names(graph)
    keys = [names.disease(text)[0] for text in diseases]
    best, *others = own_materials(measured.comparisons(graph), Record.read(graph), keys) or [TISSUE]
    log.info("In %s.%s", best, f" `--material` scores the others: {', '.join(others)}." * bool(others))
    return best
