import io
import json

import pandas as pd
import pytest

import mirgraph
from mirgraph.algorithms.methods import paths
from mirgraph.api.methods.explaining import evidence_paths, explain
from mirgraph.etl.simulation.world import mature, mirna
from mirgraph.graph.paths import path_cypher

DISEASE = "colon cancer"


def test_it_repeats_the_stored_prediction_with_or_without_a_run(simulated):
    unfitted = explain(
        simulated, mirgraph.score(simulated, diseases=DISEASE, dry_run=True).predictions["mirna"][1], DISEASE
    )
    run = mirgraph.score(simulated).run_id
    stored = mirgraph.top(simulated, DISEASE).iloc[1]
    for found, run_id in ((explain(simulated, stored["mirna"], DISEASE), run), (unfitted, None)):
        assert (found.rank, found.known, found.run_id) == (2, False, run_id)
        assert [found.score, found.specificity] == pytest.approx(stored[["score", "specificity"]].tolist(), abs=1e-4)
        assert found.contributions["contribution"].sum() == pytest.approx(found.score, abs=1e-4)


def test_any_pair_is_explained_in_words_and_as_a_table(simulated, cli):
    mirgraph.score(simulated)
    (known,) = simulated.rows("MATCH (m)-[:ASSOCIATED_WITH]->({name: 'Colonic Neoplasms'}) RETURN min(m.name)")[0]
    told = cli("explain", known, DISEASE).out
    assert "This association is known" in told and "Related diseases" in told and "PMIDs: " in told
    cold = cli("explain", known, "Intestinal Diseases", "--format", "tsv")
    table = pd.read_csv(io.StringIO(cold.out), sep="\t")
    assert "no other known miRNA" in cold.err
    assert table["description"].str.contains("Colonic Neoplasms, a narrower disease").any()
    assert table["description"].str.contains("known, from a narrower disease").any()
    assert {row["part"] for row in json.loads(cli("explain", known, DISEASE, "--format", "json").out)} == set(
        table["part"]
    )
    assert "Unknown miRNA" in cli("explain", "hsa-mir-99999", DISEASE).err


def test_rank_and_known_follow_the_list_and_the_nearest_broader_disease_is_named(simulated, tmp_path):
    broad, candidate = "Intestinal Diseases", mirna(80)
    (tmp_path / "broad.tsv").write_text(f"mirna\tdisease\tpmid\n{candidate}\t{broad}\t7\n")
    mirgraph.load(simulated, "associations", tmp_path / "broad.tsv", name="broad", use="training")
    listed = mirgraph.score(simulated, diseases=[broad, DISEASE], top=None).predictions.query("disease == @broad")
    last = explain(simulated, listed["mirna"].iloc[-1], broad)
    assert (last.known, last.rank, last.candidates) == (False, len(listed), len(listed))
    assert explain(simulated, mirgraph.disease_mirnas(simulated, DISEASE).table["mirna"][0], broad).known

    found = explain(simulated, mature(80, 3), DISEASE)
    assert (found.known, found.known_for, found.known_for_papers) == (False, broad, 1)
    assert "by gene, not by arm" in found.notes[0] and f"{broad} (1 paper)" in found.notes[1]
    pool = mirgraph.enrich(simulated, disease=broad, top=5, sets="families").summary["background"][0]
    assert pool == len(listed)
    mirgraph.remove(simulated, "associations", "broad")


def test_each_kind_of_path_has_cypher_that_shows_it_and_the_pmids_of_its_edge(simulated):
    mirnas = [name for (name,) in simulated.rows("MATCH (m:MiRNA) RETURN m.name ORDER BY m.name LIMIT 18")]
    found = evidence_paths(simulated, DISEASE, mirnas, limit=2)
    assert set(found["kind"]) == {"known", "related disease", "family", "cluster", "target"}
    assert found.groupby(["mirna", "kind"]).size().max() == 2
    for row in found.groupby("kind").head(3).itertuples():
        shown = [path for record in simulated.rows(row.cypher) for path in record]
        assert {row.mirna, row.via} <= {n.get("symbol", n.get("name")) for path in shown for n in path.nodes}
        assert set() < set(row.pmids) <= {p for path in shown for edge in path for p in edge.get("pmids", [])}


def test_a_mirna_with_no_association_is_explained_with_a_warning(graph, example, cli, tmp_path):
    file = tmp_path / "few.tsv"
    file.write_text("mirna\tdisease\nhsa-mir-20001a\tAsthma\nhsa-mir-20002a\tAsthma\nhsa-mir-20002a\tStroke\n")
    mirgraph.load(graph, "associations", [file], name="few", use="training", data_dir=example)
    for disease in ("Asthma", "Epilepsy"):
        outcome = cli("explain", "hsa-mir-20020a", disease)
        assert outcome.code == 0 and "no other known disease" in outcome.err
        assert "No related disease, family or cluster member, or target" in outcome.out


def test_names_stay_text_in_the_cypher(simulated):
    for name in ['"}) RETURN 1 AS p //', "\\u0022}) RETURN 1 AS p //", "a\\", "{b}\n"]:
        assert simulated.rows(path_cypher("known", mirna=name, disease=name)) == []


def test_a_path_through_a_hub_weighs_less():
    pairs = [("a", "X"), ("hub", "X"), ("hub", "Y"), ("hub", "Z"), ("hub", "W")]
    known = pd.DataFrame(pairs, columns=["mirna", "disease"]).assign(pmids=[[1]] * 5)
    families = pd.DataFrame({"mirna": ["new", "a", "hub", "far"], "family": "f"})
    loci = pd.DataFrame({"mirna": ["new", "a", "hub"], "chromosome": "1", "start": [0, 3000, 50_000]})
    found = paths.strongest([paths.through_kin("X", ["new"], known, families, loci)], None)
    assert found[["kind", "via", "weight"]].to_numpy().tolist() == [
        ["family", "a", 0.5],
        ["family", "hub", 0.25],
        ["cluster", "a", 0.5],
    ]
