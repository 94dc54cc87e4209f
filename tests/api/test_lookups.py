import io

import pandas as pd
import pytest

import mirgraph


@pytest.fixture
def targets(example):
    table = pd.read_csv(example / "mirtarbase/simulated_MTI.csv")
    return table.rename(columns={"Target Gene": "gene", "Support Type": "support"})


@pytest.fixture
def known(example):
    return pd.read_csv(example / "hmdd/simulated_alldata.txt", sep="\t")


def test_targets_are_those_of_the_file_by_gene_arm_and_evidence(simulated, targets):
    own = targets[targets["miRNA"].str.startswith("hsa-miR-20001a")]
    found = mirgraph.mirna_targets(simulated, ["hsa-mir-20001a", "miR-20001a-3p", "nonsense", "hsa-mir-20001"])
    by_query = found.table.groupby("query")["gene"].agg(set)
    supported = own[own["support"] != "Non-Functional MTI"]
    assert by_query["hsa-mir-20001a"] == set(supported["gene"])
    assert by_query["miR-20001a-3p"] == set(supported["gene"][supported["miRNA"].str.endswith("3p")])
    assert found.unmatched.to_numpy().tolist() == [
        ["nonsense", "not a miRNA name"],
        ["hsa-mir-20001", "names a family"],
    ]


@pytest.mark.parametrize(("evidence", "support"), [("strong", "Functional MTI"), ("contrary", "Non-Functional MTI")])
def test_regulators_of_many_genes_by_evidence(evidence, support, simulated, targets):
    table = mirgraph.gene_mirnas(simulated, targets["gene"].str.replace("SIMG", "OLD"), evidence=evidence).table
    expected = targets[targets["support"] == support]
    assert set(zip(table["mature"], table["gene"], strict=True)) == set(
        zip(expected["miRNA"], expected["gene"], strict=True)
    )


def test_predicted_targets_are_those_of_the_arms_seed_and_come_only_when_asked_for(simulated, example, cli):
    rows = pd.read_csv(example / "targetscan/simulated_Summary_Counts.txt", sep="\t")
    own = rows[rows["miRNA family"] == "AAAAAAA"].set_index("Gene Symbol").iloc[:, -1]
    table = mirgraph.mirna_targets(simulated, "miR-20001b-5p", evidence="predicted").table
    assert table.set_index("gene")["score"].to_dict() == own.to_dict() and table["score"].is_monotonic_increasing
    assert "predicted" not in set(mirgraph.mirna_targets(simulated, "miR-20001b").table["support"])
    both = mirgraph.mirna_targets(simulated, "miR-20001b", evidence="Predicted, strong").table
    assert both["support"].unique().tolist() == ["strong", "predicted"]
    assert "one or more of any" in cli("lookup", "targets", "miR-20001b", "--evidence", "guessed").err


def test_papers_are_filtered_by_kind_and_direction_and_the_directions_stay_those_of_all(simulated, known, cli):
    found = mirgraph.disease_mirnas(simulated, "Lung Diseases", kind="tissue", direction="down").table
    own = known[known["disease"].isin(found["disease"])]
    papers = own[own["category"] == "tissue_expression_down"].groupby(["mir", "disease"])["pmid"].nunique()
    found = found.set_index(["mirna", "disease"])
    assert found["papers"].to_dict() == papers.to_dict() and found["kinds"].map(list).tolist() == [["tissue"]] * len(
        found
    )
    ups = own[own["category"] == "tissue_expression_up"].groupby(["mir", "disease"]).size().reindex(papers.index)
    assert (found["in_tissue"] == "down").to_dict() == (papers >= 2 * ups.fillna(0)).to_dict()
    assert {"down", "both"} <= set(found["in_tissue"]) and set(found["in_circulation"].dropna()) == {"up"}
    assert "nothing is recorded" in cli("lookup", "diseases", "miR-20001a", "--kind", "exosome").err
    assert "--kind must be" in cli("lookup", "diseases", "miR-20001a", "--kind", "blood").err


def test_a_list_of_genes_ranks_the_mirna_that_targets_them_first(simulated):
    for targets, evidence in (("known", "any"), ("predicted", "predicted")):
        genes = mirgraph.mirna_targets(simulated, "miR-20007a-5p", evidence=evidence).table["gene"]
        best = mirgraph.enrich(simulated, genes, sets="regulators", targets=targets).table.iloc[0]
        assert best["name"] == "hsa-miR-20007a-5p" and best["fdr"] < 0.01 and set(best["members"]) == set(genes)


def test_targets_are_ranked_by_their_correlation_within_groups(simulated, example, cli):
    genes, mirnas = (
        pd.read_csv(example / f"expression/{n}.tsv", sep="\t", index_col=0).T for n in ("genes_tpm", "mirna_rpm")
    )
    table = mirgraph.correlate(simulated, "miR-20010a-5p", "simulated").table
    expected = genes[table["gene"]].corrwith(mirnas["hsa-miR-20010a-5p"], method="spearman")
    assert table["r"].tolist() == pytest.approx(expected.tolist(), abs=0.03) and table["p"].is_monotonic_increasing
    assert {"strong", "predicted"} <= set(table["support"]) and table["gene"].is_unique
    shown = cli("correlate", "miR-20010a", "miR-1", "--study", "simulated", "--within", "Stage")
    assert "within each stage" in shown.err and "Unmatched: miR-1" in shown.err and table["gene"][0] in shown.out
    assert "It has: stage" in cli("correlate", "miR-20010a", "--study", "simulated", "--within", "organ").err


def test_a_diseases_mirnas_include_its_descendants(simulated, known):
    expected = known[known["disease"].str.endswith("Neoplasms")]
    assert set(mirgraph.disease_mirnas(simulated, "neoplasms").table["mirna"]) == set(expected["mir"])
    assert len(mirgraph.disease_mirnas(simulated, "neoplasms", descendants=False).unmatched) == 1


def test_an_arm_is_told_that_its_diseases_and_neighbours_are_those_of_its_gene(simulated, cli):
    found = mirgraph.mirna_diseases(simulated, "miR-20002a-3p")
    assert set(found.table["evidence_by"]) == {"gene, not arm"} and "all of hsa-mir-20002a" in found.notes[0]
    shown = cli("lookup", "diseases", "miR-20002a-3p")
    assert "gene, not arm" in shown.out and "by gene, not by arm" in shown.err
    assert "by gene, not by arm" in cli("similar", "miR-20002a-3p", "--measure", "diseases").err
    assert "arm" not in cli("lookup", "diseases", "hsa-mir-20002a").err + cli("lookup", "targets", "miR-20002a-3p").err


def test_a_list_of_mirnas_gives_their_diseases_and_each_unmatched_name(simulated, known, cli, tmp_path):
    (tmp_path / "names.txt").write_text("\n".join([*known["mir"].unique(), "hsa-mir-1"]))
    outcome = cli("lookup", "diseases", "--file", tmp_path / "names.txt", "--min-papers", 2, "--format", "tsv")
    papers = known.groupby(["mir", "disease"])["pmid"].nunique()
    assert len(pd.read_csv(io.StringIO(outcome.out), sep="\t")) == (papers >= 2).sum()
    assert "Unmatched: hsa-mir-1 (not in miRBase)" in outcome.err


def test_a_named_query_resolves_names_and_checks_its_parameters(simulated, cli):
    assert "SIMG" in cli("query", "targets-in-disease", "-p", "mirna=miR-20001a-5p", "-p", "disease=colon cancer").out
    assert "-p mirna=" in cli("query", "papers").err
    assert cli("query", "RETURN $n + 1 AS n, null AS x", "-p", "n=2", "--format", "json").out == '[{"n":3,"x":null}]\n'
