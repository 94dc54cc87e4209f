"""From a study to its comparison, and on to the shortlist, on the simulated example."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

import mirgraph
from mirgraph.api.demo.example import CONTRAST, load_comparisons
from mirgraph.errors import InputError
from mirgraph.etl.simulation.case_control import result_table, true_changes
from mirgraph.etl.simulation.world import World, mirna
from mirgraph.graph import measured
from tests.support import chromium_page, count

DISEASE = "Colonic Neoplasms"
TRUTH = pd.Series(true_changes(World(), DISEASE), map(mirna, range(World().mirnas)))
GROUPS = dict(by="group", case="tumour", control="normal")


def tsv(outcome):
    assert outcome.code == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out), sep="\t")


def load_table(graph, path, table, material="tissue"):
    path.write_text(table)
    mirgraph.load(graph, "comparison", path, disease=DISEASE, material=material, name=path.stem)


def test_a_comparison_is_stored_follows_its_study_and_goes_with_it(simulated, example, tmp_path, cli):
    folder = shutil.copytree(example / "sequencing", tmp_path / "study")
    mirgraph.load(simulated, "expression", folder, study="<b>mine")
    assert "normal (12), tumour (12)" in cli("compare", "--study", "<b>mine").out
    words = ["compare", "--study", "<b>mine", "--by", "group", "--case", "tumour", "--control", "normal"]
    assert "--disease NAME and --material" in cli(*words).err
    table = tsv(cli(*words, "--dry-run", "--format", "tsv"))
    hits = table[(table["fdr"] < 0.05) & (table["log2_fold_change"].abs() > 1)]
    assert len(hits) > 20 and (np.sign(hits["log2_fold_change"]) == np.sign(hits["mirna"].map(TRUTH))).mean() > 0.9
    assert count(simulated, "(:Comparison)") == 0

    found = mirgraph.compare(simulated, "<b>mine", **GROUPS, disease="colon cancer", material="Tumor")
    known = set(mirgraph.disease_mirnas(simulated, DISEASE).table["mirna"])
    assert set(found.table["mirna"][found.table["status"] == "known"]) == known
    assert set(found.table["status"]) == {"known", "related", "new"} and set(found.table["agrees"].dropna()) == {
        True,
        False,
    }
    stored = (
        "MATCH (m:MiRNA)-[c:CHANGED_IN]->(x)-[:ABOUT]->(), (x)-[:OF_STUDY]->() RETURN c.feature, c.log2_fold_change"
    )
    before = dict(simulated.rows(stored))
    assert before == pytest.approx(found.table.set_index("feature")["log2_fold_change"].to_dict())
    with chromium_page() as (page, requests):
        page.goto(found.report(tmp_path / "page.html").as_uri())
        assert (
            page.locator(".js-plotly-plot").count() == 3 and "<b>mine" in page.inner_text("h1") and len(requests) == 1
        )

    sheet = (folder / "samples.tsv").read_text()
    (folder / "samples.tsv").write_text(sheet.replace("tumour", "x").replace("normal", "tumour").replace("x", "normal"))
    mirgraph.load(simulated, "expression", folder, study="<b>mine")
    assert dict(simulated.rows(stored)) == pytest.approx({name: -value for name, value in before.items()})
    mirgraph.remove(simulated, "expression", "<b>mine")
    assert count(simulated, "(:Comparison)") == 0


def test_genes_and_cohorts_are_compared_too(simulated):
    genes = mirgraph.compare(simulated, "simulated", by="stage", case=["3", "4"], control="1|2", genes=True)
    assert (genes.cases, genes.controls, genes.stored, len(genes.table)) == (30, 30, False, 250)
    cohort = mirgraph.compare(
        simulated, cohort="simulated", by="cancer", case="1", control="0", adjust="age", dry_run=True
    )
    assert np.sign(cohort.table.set_index("mirna")["log2_fold_change"][:2]).to_dict() == {mirna(0): 1, mirna(1): -1}


def test_a_comparison_that_comes_with_its_study_is_the_one_that_compare_makes(simulated, example):
    load_comparisons(simulated, example)
    before = measured.changes(simulated)
    mirgraph.compare(simulated, "simulated array", **CONTRAST)
    pd.testing.assert_frame_equal(measured.changes(simulated), before)


def test_the_planted_mirnas_head_the_list_and_every_command_agrees(simulated, example, cli, tmp_path):
    load_comparisons(simulated, example)
    known = set(mirgraph.disease_mirnas(simulated, DISEASE).table["mirna"])
    planted = TRUTH[TRUTH != 0].drop(known, errors="ignore")
    table = tsv(cli("shortlist", "colon cancer", "-n", "all", "--format", "tsv"))
    first = table.head(len(planted) - 1)
    assert set(table["mirna"]) == set(TRUTH.index) - known and set(first["mirna"]) <= set(planted.index)
    assert first["direction"].tolist() == np.where(first["mirna"].map(TRUTH) > 0, "up", "down").tolist()
    assert first["arm"].str.endswith("-5p").all() and (first["sequence"].str.len() == 22).all()
    assert set(first["rests_on"]) == {"2 comparisons of 20 patients"} and table["flags"].iloc[-1] == "doubtful"
    assert max(map(len, cli("shortlist", "colon cancer").out.splitlines())) <= 100

    mirgraph.score(simulated, "measured", top=None)
    best = mirgraph.top(simulated, DISEASE, method="measured", context="tissue", limit=len(first))
    assert best["score"].tolist() == pytest.approx(first["chance"].tolist())
    assert best[["mirna", "direction"]].to_numpy().tolist() == first[["mirna", "direction"]].to_numpy().tolist()

    markers = mirgraph.shortlist(simulated, DISEASE, known=True, limit=None).table.set_index("mirna")
    changed = markers[markers["verdict"].isin(["replicates", "opposite direction"])]
    assert set(markers.index) == known and (TRUTH[changed.index] != 0).all() and len(changed) >= 8
    opposed = changed["reported"].isin(["up", "down"]) & (changed["reported"] != changed["direction"])
    assert (opposed == (changed["verdict"] == "opposite direction")).all()

    told = cli("explain", first["mirna"][0], DISEASE).out
    assert f"In tissue, expect it {first['direction'][0]}" in told and "simulated array tumour vs normal" in told

    shares = tsv(cli("evaluate", "--split", "study", "-k", "5", "--format", "tsv", "--out", tmp_path / "e"))
    shares = shares[shares["stratum"].str.contains("another")].set_index("method")["replicated"]
    assert shares["measured"] >= 0.9 > 0.3 > shares["random"] and len(shares) == 6
    assert "Study by study" in (tmp_path / "e/report.html").read_text()

    load_table(simulated, tmp_path / "serum.csv", result_table(World(), "Asthma"), "serum")
    assert mirgraph.top(simulated, DISEASE, method="measured")["stale"].all()
    again = mirgraph.shortlist(simulated, DISEASE, limit=len(first))
    assert again.table["chance"].tolist() == pytest.approx(first["chance"].tolist()) and "serum" in again.notes[-1]
    in_serum = mirgraph.shortlist(simulated, DISEASE, material="serum", limit=5).table
    assert (TRUTH[in_serum["mirna"]] == 0).all()


def test_only_small_groups_are_called_a_pilot(simulated, example):
    mirgraph.load(simulated, "expression", example / "sequencing", study="mine")
    for where, is_pilot in ((["patient=P01|P02|P03"], True), ([], False)):
        mirgraph.compare(simulated, "mine", **GROUPS, disease=DISEASE, material="tissue", where=where, name="mine")
        assert any("pilot" in note for note in mirgraph.shortlist(simulated, DISEASE).notes) == is_pilot


def test_without_measurements_papers_rank_and_state_no_direction_and_absent_mirnas_come_last(simulated, tmp_path):
    found = mirgraph.shortlist(simulated, "asthma", limit=None)
    assert found.table[["direction", "chance"]].isna().all(axis=None) and set(found.table["rests_on"]) == {
        "papers alone"
    }
    assert "papers alone" in found.summary and "mirgraph compare" in " ".join(found.notes)
    assert count(simulated, "(:Run)") == 0

    best = found.table["mirna"][0]
    levels = pd.DataFrame(500.0, found.table["arm"], ["serum 1", "serum 2", "plasma 1"])
    levels.iloc[0] = 0
    levels.to_csv(tmp_path / "fluids.csv")
    mirgraph.load(simulated, "atlas", tmp_path / "fluids.csv")
    mirgraph.score(simulated, diseases="asthma", top=None)
    in_serum = mirgraph.shortlist(simulated, "asthma", material="serum", limit=None).table.set_index("mirna")
    assert in_serum["flags"][best] == ["undetected"] and in_serum["rank"][best] >= len(in_serum) - 1
    assert mirgraph.shortlist(simulated, "asthma", known=True).table["verdict"].eq("not measured").all()


def test_measurements_alone_give_a_list_also_of_mirnas_that_no_paper_names(graph, example, tmp_path):
    for source in ("mesh", "mirbase"):
        mirgraph.load(graph, source, example / source)
    with pytest.raises(InputError, match="neither papers, nor measurements"):
        mirgraph.shortlist(graph, DISEASE)
    load_table(graph, tmp_path / "mine.csv", result_table(World(), DISEASE))
    assert (TRUTH[mirgraph.shortlist(graph, DISEASE, limit=12).table["mirna"]] != 0).all()
    predictions = mirgraph.score(graph, "measured", diseases=DISEASE, top=12).predictions
    assert (TRUTH[predictions["mirna"]] != 0).all() and count(
        graph, "()-[:PREDICTED_ASSOC {context: 'tissue'}]->()"
    ) == 12


def test_tcgas_liver_cancer_gives_candidates_that_an_independent_study_replicates(real, reference):
    folder = reference / "data/studies/tcga-mirna"
    mirgraph.load(real, "tcga", [folder / "LIHC.mirna_counts.tsv.gz", folder / "samples.tsv.gz"])
    table = mirgraph.shortlist(real, "hepatocellular carcinoma", limit=None).table.set_index("mirna")
    mirgraph.remove(real, "tcga")
    truth = pd.read_csv(reference / "benchmarks/replication.tsv", sep="\t").query("study == 'liver'").set_index("mirna")
    assert not table.index.isin(truth.index[truth["known"] == 1]).any()
    signs = table["direction"][table.index.isin(truth.index)].head(20).map({"up": 1, "down": -1})
    assert (signs == truth["change"][signs.index]).mean() > 2 * truth.query("known == 0")["change"].abs().mean()
