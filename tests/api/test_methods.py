import io
import json

import pandas as pd
import pytest

import mirgraph
from mirgraph.graph import steps, store
from tests.support import count, snapshot

PREDICTIONS = "MATCH (m)-[p:PREDICTED_ASSOC {method: $method}]->(d) RETURN m.name, d.id, p.score, p.rank"


def stored(graph, method):
    return sorted(graph.rows(PREDICTIONS, method=method))


def test_score_writes_ranked_unknown_pairs_with_a_run(simulated, cli, tmp_path):
    assert (
        cli("score", "--method", "fmsm", "--top", 7, "-p", "epochs=20", "--seed", 4, "--out", tmp_path / "x.tsv").code
        == 0
    )
    table = pd.read_csv(tmp_path / "x.tsv", sep="\t", converters={"score": float})
    assert table.columns.tolist()[:6] == ["mirna", "disease_id", "disease", "score", "rank", "known_for"]
    written = table[["mirna", "disease_id", "score", "rank"]]
    assert stored(simulated, "fmsm") == sorted(written.itertuples(index=False, name=None))
    for _, rows in table.groupby("disease"):
        assert rows["rank"].tolist() == list(range(1, 8)) and rows["score"].is_monotonic_decreasing
    assert count(simulated, "(m)-[:PREDICTED_ASSOC]->(d)<-[:ASSOCIATED_WITH]-(m)") == 0
    ((parameters, seed, inputs),) = simulated.rows("MATCH (r:Run) RETURN r.parameters, r.seed, r.inputs")
    assert json.loads(parameters)["epochs"] == 20 and seed == 4 and "hmdd:v3" in json.loads(inputs)
    again = mirgraph.score(simulated, "fmsm", top=7, parameters={"epochs": 20}, seed=4, dry_run=True)
    assert again.predictions["mirna"].tolist() == table["mirna"].tolist()


@pytest.mark.parametrize("staged", [False, True])
def test_top_all_writes_every_unknown_pair(staged, simulated, monkeypatch):
    if staged:
        monkeypatch.setattr(store, "ONE_TRANSACTION", 500)
        monkeypatch.setattr(steps, "BATCH_COST", 500)
    mirgraph.score(simulated, "degree", top=None)
    pairs = 20 * count(simulated, "(m:MiRNA) WHERE (m)-[:ASSOCIATED_WITH]->()")
    assert len(stored(simulated, "degree")) == pairs - count(simulated, "()-[:ASSOCIATED_WITH]->()")


def test_a_run_replaces_only_its_method_and_diseases(simulated):
    first = mirgraph.score(simulated, "degree", top=5).run_id
    mirgraph.score(simulated, "fmsm", top=2)
    last = mirgraph.score(simulated, "degree", top=3, diseases="colon cancer").run_id
    assert (len(stored(simulated, "degree")), len(stored(simulated, "fmsm"))) == (19 * 5 + 3, 40)
    assert mirgraph.top(simulated, "colon cancer")["run_id"].tolist() == [last] * 3
    assert set(mirgraph.top(simulated, "asthma", method="degree")["run_id"]) == {first}
    assert mirgraph.runs(simulated)["diseases"].tolist() == [19, 20, 1]
    mirgraph.delete_runs(simulated, first)
    assert len(stored(simulated, "degree")) == 3


def test_a_load_removes_what_it_makes_known_and_the_rest_is_stale(simulated, cli, tmp_path):
    mirgraph.score(simulated, "degree", top=5)
    best = mirgraph.top(simulated, "asthma")["mirna"][0]
    (tmp_path / "lab.csv").write_text(f"miRNA,disease\n{best},Asthma\n")
    mirgraph.load(simulated, "associations", tmp_path / "lab.csv", name="lab", use="training")
    outcome = cli("top", "asthma", "--format", "tsv")
    assert pd.read_csv(io.StringIO(outcome.out), sep="\t")["rank"].tolist() == [2, 3, 4, 5]
    assert "stale: associations:lab" in outcome.err and mirgraph.status(simulated).stale_runs

    picked = mirgraph.score(simulated, "degree", diseases="asthma", datasets="hmdd:v3", top=None)
    assert best not in picked.predictions["mirna"].tolist()
    mirgraph.score(simulated, "fmsm")
    mirgraph.remove(simulated, "lab")
    assert mirgraph.runs(simulated)["method"].tolist() == ["degree", "degree"] and stored(simulated, "fmsm") == []


def test_a_disease_with_no_known_mirna_can_be_named(simulated):
    assert len(mirgraph.score(simulated, "degree", diseases="Lung Diseases", top=4).predictions) == 4


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["score", "--method", "magic"], "Choose from: ensemble, measured, fmsm"),
        (["score", "--method", "degree", "--disease", "colon cancr"], "Did you mean: Colonic Neoplasms"),
        (["score", "--method", "fmsm", "--disease", "Lung Diseases"], "no known miRNA"),
        (["score", "--method", "fmsm", "-p", "eta=99"], "diverged"),
        (["score", "--method", "degree", "--top", "0"], "--top must be"),
        (["score", "--method", "degree", "--out", "missing/x.tsv"], "is missing"),
        (["score", "--method", "degree", "--dataset", "simulated"], "no training data set"),
        (["score", "--method", "dann"], "--cohort"),
        (["top", "asthma"], "mirgraph score"),
        (["runs", "delete", "nothing"], "runs list"),
        (["etl", "load", "hmd"], "Choose from"),
        (["etl", "load", "hmdd", "missing.txt"], "no file"),
        (["etl", "load", "go", __file__, "--study", "x"], "no option --study"),
        (["etl", "remove", "simulated"], "could mean"),
        (["query", "CREATE (:X)"], "--write"),
        (["query", "MATCH (n RETURN n"], "refused the query"),
    ],
)
def test_a_bad_command_gets_its_cause_and_changes_nothing(words, message, simulated, cli):
    changes = simulated.state().changes
    outcome = cli(*words)
    assert (outcome.code, outcome.out) == (1, "") and message in outcome.err
    assert simulated.state().changes == changes


def test_a_dry_run_leaves_the_graph_alone(simulated, cli):
    before = snapshot(simulated)
    assert "hsa-mir" in cli("score", "--method", "degree", "--dry-run").out
    assert snapshot(simulated) == before


@pytest.mark.parametrize(
    "words", [["score"], ["top", "asthma"], ["resolve", "miR-21"], ["lookup", "targets", "miR-21"]]
)
def test_an_empty_graph_says_what_to_load(words, graph, cli):
    outcome = cli(*words)
    assert outcome.code == 1 and "etl load hmdd" in outcome.err and count(graph, "()") == 0
