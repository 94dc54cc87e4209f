"""The write path, against a model of what the graph should hold."""

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mirgraph
from mirgraph.errors import DatabaseError
from mirgraph.graph import few_rows, steps, store
from mirgraph.graph.change import Change
from mirgraph.graph.scan import read_edges, read_nodes
from mirgraph.graph.schema import ASSOCIATED_WITH, DISEASE, MIRNA, SCHEMA_VERSION
from tests.support import count, snapshot

NAMES = ["a", "b'", 'c"}) DETACH DELETE n //', "é\\"]


def put(graph, mirnas, diseases, pairs):
    edges = pd.DataFrame(
        [(a, b, ["x"], pmids) for (a, b), pmids in pairs.items()], columns=["start", "end", "sources", "pmids"]
    )
    with graph.writing():
        change = Change(graph)
        nodes = {
            MIRNA: pd.DataFrame(mirnas.items(), columns=["name", "mapped"]),
            DISEASE: pd.DataFrame({"id": diseases}),
        }
        change.set_parts({"test": {**nodes, ASSOCIATED_WITH: edges}})
        change.apply()
    return change.summary()


@pytest.mark.parametrize("staged", [False, True])
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_from_any_state_a_change_gives_just_what_was_asked(staged, graph, monkeypatch, data):
    if staged:
        monkeypatch.setattr(store, "ONE_TRANSACTION", 0)
        monkeypatch.setattr(steps, "BATCH_COST", 3)
    monkeypatch.setattr(few_rows, "FEW_ROWS", data.draw(st.sampled_from([0, 100])))
    mirnas = data.draw(st.dictionaries(st.sampled_from(NAMES), st.none() | st.booleans(), min_size=1))
    diseases = data.draw(st.lists(st.sampled_from(NAMES), unique=True, min_size=1))
    ends = st.tuples(st.sampled_from(list(mirnas)), st.sampled_from(diseases))
    pairs = data.draw(st.dictionaries(ends, st.lists(st.integers(0, 2**40), max_size=2)))
    put(graph, mirnas, diseases, pairs)
    assert dict(graph.rows("MATCH (m:MiRNA) RETURN m.name, m.mapped")) == mirnas
    assert read_nodes(graph, DISEASE)["key"].tolist() == sorted(diseases)
    edges = read_edges(graph, ASSOCIATED_WITH, "pmids")
    assert dict(zip(zip(edges["start"], edges["end"], strict=True), edges["pmids"].tolist(), strict=True)) == pairs
    assert put(graph, mirnas, diseases, pairs).empty


def test_an_edge_to_a_missing_node_stops_the_change(graph):
    with pytest.raises(DatabaseError, match="no longer in the graph"):
        put(graph, {"a": True}, ["x"], {("a", "y"): []})
    assert snapshot(graph) == ([], [])


def test_a_graph_from_a_later_release_is_refused(graph, cli):
    put(graph, {"a": True}, ["x"], {})
    mirgraph.query(graph, "MATCH (s:MirgraphState) SET s.schema_version = 99", write=True)
    assert "Upgrade" in cli("runs", "list").err
    with graph.session(write=True) as session:
        session.run("MATCH (s:MirgraphState) SET s.schema_version = $version", version=SCHEMA_VERSION).consume()


def test_other_peoples_nodes_and_edges_survive_every_command(simulated, example, cli, tmp_path):
    foreign = """
        CREATE (m:MiRNA {name: 'hsa-mir-20001a', owner: 'lab'}), (d:Disease {id: 'MESH:D900001', owner: 'lab'}),
            (:Disease {id: 'MESH:D900001', owner: 'lab'}), (:Run {id: 'theirs', owner: 'lab'}),
            (m)-[:PREDICTED_ASSOC {method: 'degree', run_id: 'theirs', owner: 'lab'}]->(d),
            (m)-[:ASSOCIATED_WITH {sources: ['hmdd'], owner: 'lab'}]->(d)
        WITH 1 AS one MATCH (g:Gene {symbol: 'SIMG1'}) CREATE (:Note {owner: 'lab'})-[:ABOUT {owner: 'lab'}]->(g)"""
    mirgraph.query(simulated, foreign, write=True)
    run = mirgraph.score(simulated, "degree").run_id
    commands = [["score", "--method", "degree"], ["runs", "delete", run], ["etl", "rebuild"], ["top", "colon cancer"]]
    commands += [["etl", "load", "hmdd", example / "hmdd", "--force"], ["export", "kgx", tmp_path]]
    commands += [["etl", "remove", source] for source in mirgraph.sources(simulated).dropna()["source"].unique()]
    assert [cli(*words).code for words in commands] == [0] * len(commands)
    assert count(simulated, "(n {owner: 'lab'})") == 5 and count(simulated, "()-[{owner: 'lab'}]->()") == 3
    assert count(simulated, "(n) WHERE n.mirgraph_part IS NOT NULL") == 0
