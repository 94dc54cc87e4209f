"""How long each query of Browser's guide takes on the real graph: when the server first sees it, and afterwards.

python -m benchmarks.guide
"""

from functools import partial

import pandas as pd

import mirgraph
from benchmarks.common import real_graph, reference, seconds
from mirgraph.graph.queries import examples, named_queries

OTHER_NAMES = {"disease": "colon cancer", "broad_disease": "neoplasms", "mirna": "miR-155", "gene": "p53"}
"""Much-studied ones, which have most edges."""


def measure(graph: mirgraph.Graph) -> pd.DataFrame:
    rows = {}
    for name, query in named_queries().items():
        texts = [query.for_browser(examples(False) | names) for names in ({}, {}, OTHER_NAMES)]
        rows[name] = [seconds(partial(graph.rows, text)) for text in texts]
    return pd.DataFrame(rows, ["first", "again", "other names"]).T


if __name__ == "__main__":
    with real_graph() as graph:
        mirgraph.load(graph, "tcga", reference() / "data/studies/tcga-mirna")
        mirgraph.score(graph)
        times = measure(graph)
    print(pd.concat([times, times.agg(["median", "max"])]).round(2).to_string())
