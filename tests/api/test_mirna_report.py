"""From a miRNA: `top` and `report`."""

import pandas as pd
import pytest

import mirgraph


def test_the_ensemble_ranks_every_disease_for_a_mirna_with_the_scores_of_the_run(simulated, cli, tmp_path):
    (tmp_path / "few.tsv").write_text("miRNA\tdisease\n" + "".join(f"{m}\t{d}\n" for m, d in _pairs_but(simulated)))
    mirgraph.load(simulated, "associations", tmp_path / "few.tsv", name="few", use="training")
    every = mirgraph.score(simulated, top=None, datasets="few", dry_run=True).predictions
    mirgraph.score(simulated, top=3, datasets="few")
    table = mirgraph.top(simulated, "miR-20002a-3p", limit=None)
    own = every[every["mirna"] == "hsa-mir-20002a"].sort_values("score", ascending=False)
    assert table["disease_id"].tolist() == own["disease_id"].tolist()
    assert table["score"].tolist() == pytest.approx(own["score"].tolist(), abs=1e-4)
    assert table["rank_for_disease"].fillna(0).tolist() == own["rank"].where(own["rank"] <= 3, 0).tolist()

    (tmp_path / "hits.csv").write_text("miRNA,logFC\nhsa-miR-20030c-5p,2\nMIR20002A,1\nmiR-20002,1\n")
    shown = cli("top", "--file", tmp_path / "hits.csv", "-n", 2, "--by", "specificity")
    assert shown.out.count("hsa-mir-20030c") == shown.out.count("hsa-mir-20002a") == 2
    assert "No paper reports hsa-mir-20030c" in shown.err and "Unmatched: miR-20002 (names a family)" in shown.err
    assert "in quotes" in cli("top", "heart", "failure").err


def _pairs_but(graph, left_out="hsa-mir-20030c"):
    return [row for row in graph.rows("MATCH (m)-[:ASSOCIATED_WITH]->(d) RETURN m.name, d.name") if row[0] != left_out]


def test_another_method_gives_the_pairs_that_it_stored(simulated, cli):
    assert "Run `mirgraph score`" in cli("top", "miR-20002a").err
    stored = mirgraph.score(simulated, "ease", top=5).predictions.query("mirna == 'hsa-mir-20002a'")
    assert set(mirgraph.top_diseases(simulated, "miR-20002a")["disease"]) == set(stored["disease"]) != set()


def test_the_page_has_what_the_lookups_give_for_one_mirna_and_a_row_for_each_of_a_list(simulated, cli, tmp_path):
    mirgraph.score(simulated, "ease")
    assert cli("report", "miR-20002a-3p", "--out", tmp_path / "one.html").code == 0

    def column(heading, name):
        return pd.read_html(tmp_path / "one.html", match=heading, flavor="lxml")[0][name].tolist()

    assert column("Former names", "Arm") == ["hsa-miR-20002a-5p", "hsa-miR-20002a-3p (asked for)"]
    assert (
        column("In circulation", "Disease")
        == mirgraph.mirna_diseases(simulated, "miR-20002a").table["disease"].tolist()
    )
    assert column("Known for a broader", "Disease") == mirgraph.top(simulated, "miR-20002a")["disease"].tolist()
    assert set(column("Evidence", "Gene")) == set(mirgraph.mirna_targets(simulated, "hsa-mir-20002a").table["gene"])
    page = (tmp_path / "one.html").read_text(encoding="utf-8")
    assert "It is highest in gut" in page and "hsa-mir-20002b, hsa-mir-20002c" in page

    path = mirgraph.report(simulated, ["miR-20030c", "<b>", "miR-20002a"], tmp_path / "list.html")
    overview = pd.read_html(path, match="Bona fide")[0]
    assert overview[["miRNA", "Bona fide"]].to_numpy().tolist() == [["hsa-mir-20030c", "no"], ["hsa-mir-20002a", "yes"]]
    assert "Left out: &lt;b&gt;" in path.read_text(encoding="utf-8")
