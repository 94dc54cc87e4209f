import networkx as nx
import pandas as pd
import pytest

import mirgraph
from tests.support import count

HOSTILE = "=HYPERLINK(\"x\") '}) DETACH DELETE n // <script>document.title='run'</script> \x1b[2J [bold]"


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("p.tsv", lambda p: pd.read_csv(p, sep="\t")),
        ("p.parquet", pd.read_parquet),
        ("p.xlsx", lambda p: pd.read_excel(p, engine="calamine")),
    ],
)
def test_exported_predictions_are_the_stored_ones(name, read, simulated, cli, tmp_path):
    scored = mirgraph.score(simulated, "fmsm", top=4).predictions
    mirgraph.score(simulated, "degree", top=4)
    assert cli("export", "predictions", tmp_path / name, "--method", "FMSM").code == 0
    columns = ["mirna", "disease_id", "disease", "score", "rank"]
    pd.testing.assert_frame_equal(read(tmp_path / name)[columns], scored[columns])


def test_graphml_holds_a_neighbourhood_and_patients_only_on_request(simulated, tmp_path):
    mirgraph.score(simulated, "degree", top=9)
    network = nx.read_graphml(
        mirgraph.export_graphml(simulated, tmp_path / "g.graphml", diseases="colon cancer", top=5)
    )
    assert sum(predicted for *_, predicted in network.edges(data="predicted")) == 5
    assert {"Disease", "MiRNA", "Family", "Gene"} <= {label for _, label in network.nodes(data="label")}

    cypher = "MATCH (:Patient {name: 'P001'})-[r:IN_COHORT]->()-[m:MEASURES]->() RETURN r, m"
    for patients in (False, True):
        path = mirgraph.export_graphml(simulated, tmp_path / "g.graphml", cypher=cypher, patients=patients)
        assert ("P001" in path.read_text()) == patients


def test_a_method_is_named_in_any_case_and_one_without_predictions_is_an_error(simulated, cli, tmp_path):
    mirgraph.score(simulated, "degree", top=3)
    words = ["export", "graphml", tmp_path / "g.graphml", "--disease", "asthma", "--method"]
    assert cli(*words, "Degree").code == 0 and "PREDICTED_ASSOC" in (tmp_path / "g.graphml").read_text()
    assert "Stored: degree" in cli(*words, "fmsm").err
    assert len(mirgraph.query(simulated, "best-candidates", {"disease": "asthma", "method": "DEGREE"})) == 3


def test_graphml_leaves_out_whatever_is_not_surely_public(simulated, tmp_path):
    marks = """MATCH (p:Patient {name: 'P001'}), (m:MiRNA {name: 'hsa-mir-20001a'}) SET p:Responder:Gene, m:Favourite
        CREATE (p)-[:HAS_NOTE]->(:Note {text: 'secret'})-[:ABOUT]->(m), ({text: 'secret'})-[:ABOUT]->(m)"""
    mirgraph.query(simulated, marks, write=True)
    cypher = "MATCH p = (:Favourite)-[:ABOUT]-()-[*0..1]-() RETURN p"
    path = mirgraph.export_graphml(simulated, tmp_path / "g.graphml", cypher=cypher)
    assert list(dict(nx.read_graphml(path).nodes(data="name")).values()) == ["hsa-mir-20001a"]
    mirgraph.export_graphml(simulated, path, cypher=cypher, patients=True)
    assert "P001" in path.read_text() and "secret" in path.read_text()


def test_files_that_may_hold_patients_are_for_their_owner_alone(simulated, cli, tmp_path):
    patients = "MATCH (p:Patient) RETURN p"
    for suffix in ("tsv", "xlsx", "parquet"):
        (tmp_path / f"q.{suffix}").write_text("an earlier file that anyone can read")
        assert cli("query", f"{patients}.age", "--out", tmp_path / f"q.{suffix}").code == 0
    assert cli("export", "graphml", tmp_path / "g.graphml", "--query", patients, "--patients").code == 0
    assert cli("export", "kgx", tmp_path, "--patients").code == 0
    assert [path.stat().st_mode & 0o077 for path in tmp_path.iterdir()] == [0] * 6


def test_kgx_is_whole_marks_predictions_and_leaves_patients_out(simulated, tmp_path):
    mirgraph.score(simulated, "degree", top=2)
    mirgraph.export_kgx(simulated, tmp_path)
    nodes, edges = (pd.read_csv(tmp_path / f"{name}.tsv", sep="\t") for name in ("nodes", "edges"))
    assert (
        nodes["id"].is_unique
        and edges["id"].is_unique
        and edges[["subject", "object"]].isin(set(nodes["id"])).all(axis=None)
    )
    assert nodes["category"].str.startswith("biolink:").all() and edges["predicate"].str.startswith("biolink:").all()
    predicted = edges["mirgraph_type"][edges["knowledge_level"] == "prediction"].value_counts().to_dict()
    assert predicted == {"PREDICTED_ASSOC": 40, "PREDICTED_TARGET": count(simulated, "()-[:PREDICTED_TARGET]->()")}
    assert (edges["mirgraph_type"] == "TARGETS").sum() == count(simulated, "()-[:TARGETS]->()")
    known = edges[edges["mirgraph_type"] == "ASSOCIATED_WITH"]
    stored = simulated.rows("MATCH (m)-[r:ASSOCIATED_WITH]->(d) RETURN m.name, d.id, r.pmids ORDER BY m.name, d.id")
    assert known[["subject", "object", "publications", "primary_knowledge_source"]].to_numpy().tolist() == [
        [f"mirgraph:MiRNA/{mirna}", disease, "|".join(f"PMID:{each}" for each in pmids), "infores:hmdd"]
        for mirna, disease, pmids in stored
    ]
    assert "P001" not in (tmp_path / "nodes.tsv").read_text()
    mirgraph.export_kgx(simulated, tmp_path, patients=True)
    assert "P001" in (tmp_path / "nodes.tsv").read_text()


def test_a_studys_name_stays_one_cell_of_text_in_kgx(simulated, example, tmp_path):
    mirgraph.load(simulated, "expression", example / "expression", study=HOSTILE)
    mirgraph.score(simulated, "mean-expression", study=HOSTILE, diseases="colon cancer", top=3)
    edges = pd.read_csv(mirgraph.export_kgx(simulated, tmp_path) / "edges.tsv", sep="\t")
    assert edges["context"].dropna().tolist() == [f"'{HOSTILE}"] * 3


def test_an_odd_id_stays_one_cell_of_text_in_kgx(graph, tmp_path):
    odd = "CREATE (:Disease {mirgraph_key: $id})-[:IS_A]->(:Disease {mirgraph_key: 'X:1'})"
    mirgraph.query(graph, odd, {"id": '=X:"2"'}, write=True)
    edges = pd.read_csv(mirgraph.export_kgx(graph, tmp_path) / "edges.tsv", sep="\t")
    assert edges[["subject", "object"]].to_numpy().tolist() == [['\'=X:"2"', "X:1"]]


def test_hostile_names_and_headers_stay_text_everywhere(simulated, cli, tmp_path):
    pd.DataFrame({"miRNA": ["hsa-mir-20001a"], "disease": [HOSTILE]}).to_csv(tmp_path / "a.csv", index=False)
    pd.DataFrame({"id": [HOSTILE, "b"], f"`{HOSTILE}": [HOSTILE, "x"]}).to_csv(tmp_path / "c.csv", index=False)
    nodes = count(simulated, "()")
    mirgraph.load(simulated, "associations", tmp_path / "a.csv", name=f"../{HOSTILE}", use="training")
    mirgraph.load(simulated, "patients", tmp_path / "c.csv", cohort=HOSTILE)
    assert count(simulated, "()") > nodes
    assert simulated.rows("MATCH (p:Patient {name: $x}) RETURN p['`' + $x]", x=HOSTILE) == [(HOSTILE,)]

    outcome = cli("score", "--method", "degree", "--disease", HOSTILE, "--out", tmp_path / "s.csv")
    assert pd.read_csv(tmp_path / "s.csv")["disease"][0] == f"'{HOSTILE}"
    shown = cli("top", HOSTILE)
    assert "[bold]" in shown.err and "\x1b" not in outcome.err + shown.err + shown.out + cli("etl", "list").out
    mirgraph.export_predictions(simulated, tmp_path / "s.xlsx")
    assert pd.read_excel(tmp_path / "s.xlsx", engine="calamine")["disease"][0].startswith("=HYPERLINK")
    assert (
        cli("query", "RETURN -1.5 AS `@x`, '-2' AS b, '-x' AS c", "--format", "tsv").out == "'@x\tb\tc\n-1.5\t-2\t'-x\n"
    )
    network = nx.read_graphml(mirgraph.export_graphml(simulated, tmp_path / "g.graphml", diseases=HOSTILE))
    assert HOSTILE.replace("\x1b", "") in dict(network.nodes(data="name")).values()
    page = mirgraph.report(simulated, HOSTILE, tmp_path / "r.html").read_text()
    assert "<script>document.title" not in page and "&lt;script&gt;document.title" in page
