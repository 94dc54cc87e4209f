"""Bulk reads, against plain Cypher."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirgraph
from mirgraph.graph import scan
from mirgraph.graph.keys import key_codes, pairs_among
from mirgraph.graph.scan import Scope, read_edges
from mirgraph.graph.schema import TARGETS
from mirgraph.graph.targets import read_target_rows

PAIRS = st.lists(st.tuples(*[st.sampled_from(["", "a", "ab", "b", "é"])] * 2), max_size=12)


def as_table(pairs, coded=False):
    columns = [pa.array([pair[i] for pair in pairs], pa.string()) for i in (0, 1)]
    halves = [[each[:3], each[3:]] for each in columns]
    return pa.table(
        [pa.chunked_array([h.dictionary_encode() if coded else h for h in two]) for two in halves], ["a", "b"]
    )


@given(PAIRS, PAIRS, st.booleans())
def test_codes_sort_and_match_as_the_keys_do(ours, theirs, coded):
    tables = as_table(ours, coded), as_table(theirs)
    both = ours + theirs
    assert [both[i] for i in np.argsort(key_codes(*tables))] == sorted(both)
    assert pairs_among(*tables).tolist() == [pair in theirs for pair in ours]


@pytest.mark.parametrize("chunk", [7, scan.CHUNK])
def test_every_scope_gives_what_cypher_does_and_no_edge_to_other_peoples_nodes(simulated, monkeypatch, chunk):
    monkeypatch.setattr(scan, "CHUNK", chunk)
    plain = "MATCH (m)-[t:TARGETS]->(g) RETURN m.mirgraph_key, g.mirgraph_key, t.support, t.strong_pmids"
    edges = sorted(simulated.rows(plain))
    foreign = """MATCH (m:MatureMiRNA {accession: $start}), (g:Gene {id: $end})
        CREATE (m)-[:TARGETS {support: 7, strong_pmids: 'x'}]->(:Gene), (:MatureMiRNA)-[:TARGETS {support: 7}]->(g)"""
    mirgraph.query(simulated, foreign, {"start": edges[0][0], "end": edges[0][1]}, write=True)
    starts, ends = ([*{edge[i] for edge in edges[::40]}, "absent"] for i in (0, 1))
    for keys, far, support in ((None, None, None), (starts, None, None), (None, ends, "strong"), (starts, ends, None)):
        scope = Scope(keys=keys, ends=far, having={"support": [support]} if support else {})
        found = pa.table(read_edges(simulated, TARGETS, "support", "strong_pmids", scope=scope)).to_pylist()
        expected = [e for e in edges if e[0] in (keys or e) and e[1] in (far or e) and support in (None, e[2])]
        assert expected and [tuple(row.values()) for row in found] == expected
    assert read_edges(simulated, TARGETS, "support", scope=Scope(keys=[])).empty


def test_target_rows_have_each_pair_and_paper_once_at_every_detail(simulated):
    # Strong evidence with no PMID, beside weak evidence with one; and a pair with no PMID at all.
    for support, values in (("strong", "t.strong_pmids = [], t.pmids = [5]"), ("weak", "t.pmids = []")):
        edit = f"MATCH ()-[t:TARGETS {{support: '{support}'}}]->() WITH t LIMIT 3 SET {values} CREATE (:Edited)"
        mirgraph.query(simulated, edit, write=True)
    cypher = "MATCH (m)-[:HAS_MATURE]->()-[t:TARGETS]->(g) RETURN m.name, g.id, t.support, t.pmids, t.strong_pmids"
    rows, pairs = {}, {}
    for mirna, gene, support, pmids, strong_pmids in simulated.rows(cypher):
        pairs[mirna, gene, 0] = pairs.get((mirna, gene, 0), False) or support == "strong"
        rows = {(mirna, gene, pmid): False for pmid in pmids or [0]} | rows
        rows |= {(mirna, gene, pmid): True for pmid in strong_pmids or [0] if support == "strong"}
    strong = {key: True for key, value in rows.items() if value}
    for detail, expected in {"papers": rows, "strong": strong, "pairs": pairs}.items():
        found = read_target_rows(simulated, detail).itertuples(index=False, name=None)
        assert list(found) == sorted((*key, value) for key, value in expected.items())


def test_a_graph_without_targets_gives_no_rows(graph):
    assert read_target_rows(graph).columns.tolist() == ["mirna", "gene", "pmid", "strong"]
    assert read_target_rows(graph, "strong").empty
