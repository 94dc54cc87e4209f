"""The targets that methods learn from. There can be millions, so they stay numbers until the end."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.graph.client import Client
from mirgraph.graph.scan import Columns, Scope, read_edges, scan_edges
from mirgraph.graph.schema import HAS_MATURE, INTS, TARGETS

STRONG = "r.support = 'strong'"


def _rows(pairs: pa.Table, columns: Columns) -> pa.Table:
    """A row for each edge and paper. A column holds each edge's PMIDs, the first of strong evidence and the second
    of any; null where there is no such evidence."""
    tables = []
    for strong, column in zip((True, False), columns, strict=True):
        lists = pa.array(column, INTS)
        undated = np.flatnonzero(lists.value_lengths().fill_null(1).to_numpy() == 0)
        edges = np.concatenate([lists.value_parent_indices().to_numpy(), undated])
        pmids = np.pad(lists.flatten().to_numpy(), (0, len(undated)))
        ends = {name: pairs[name].dictionary_encode().take(edges) for name in ("start", "end")}
        tables.append(pa.table({**ends, "pmid": pmids, "strong": np.full(len(edges), strong)}))
    return pa.concat_tables(tables)


def read_target_rows(client: Client, detail: str = "papers") -> pd.DataFrame:
    """mirna, gene, pmid and strong, sorted. `detail` is a `Method.target_detail`."""
    expressions = {
        "papers": [f"CASE WHEN {STRONG} THEN coalesce(r.strong_pmids, []) END", "coalesce(r.pmids, [])"],
        "strong": ["coalesce(r.strong_pmids, [])", "null"],
        "pairs": [f"CASE WHEN {STRONG} THEN [] END", "[]"],
    }
    scope = Scope(having={"support": ["strong"]} if detail == "strong" else {})
    rows = pa.concat_tables(scan_edges(client, TARGETS, expressions[detail], scope, _rows)).to_pandas()
    owners = read_edges(client, HAS_MATURE)
    mirna, mirnas = pd.factorize(owners["start"], sort=True)
    genes = rows["end"].cat.categories.sort_values()
    arms = pd.DataFrame(
        {"mirna": mirna.astype(np.int32), "arm": rows["start"].cat.categories.get_indexer(owners["end"])}
    )
    rows = rows.assign(arm=rows.pop("start").cat.codes, gene=rows.pop("end").cat.reorder_categories(genes).cat.codes)
    rows = rows.merge(arms.astype({"arm": rows["arm"].dtype}))[["mirna", "gene", "pmid", "strong"]]

    pair, pmid = rows["mirna"].to_numpy(np.int64) * len(genes) + rows["gene"].to_numpy(), rows["pmid"].to_numpy()
    order = np.lexsort((~rows["strong"].to_numpy(), pmid, pair))
    first = (np.diff(pair[order], prepend=-1) != 0) | (np.diff(pmid[order], prepend=-1) != 0)
    rows = rows.take(order[first]).reset_index(drop=True)
    return rows.assign(mirna=mirnas.take(rows["mirna"]), gene=genes.astype("str").take(rows["gene"]))
