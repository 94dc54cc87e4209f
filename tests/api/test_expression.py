import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirgraph
from mirgraph.api.expression.benchmark import benchmark_expression
from mirgraph.api.expression.prediction import load_expression_model, predict_expression
from mirgraph.api.expression.report import explore
from mirgraph.api.expression.training import train_expression
from mirgraph.errors import InputError
from mirgraph.etl.simulation.world import entrez, gene, mature, mirna
from mirgraph.reports.expression import write_expression_report
from mirgraph.reports.palette import DOWN, UP
from tests.support import chromium_page, count

SAVED = Path(__file__).parent / "saved/simulated_v1.mirbiom"
QUICK = {"parameters": {"folds": 2}, "jobs": 1}
LEVELS = 2 ** (2.5 + np.arange(250) * 37 % 61 / 12 + np.arange(250) * 13 % 47 / 11)
PINNED = [39.306, 31.5186, 47.6848, 166.168]


def write_genes(path, names=None, levels=LEVELS, sample="S"):
    pd.DataFrame({"gene": names or [gene(i) for i in range(250)], sample: levels}).to_csv(path, index=False)
    return path


def test_training_writes_predictors_and_a_stored_prediction_is_never_trained_on(simulated, example, cli, tmp_path):
    model, metrics, out = tmp_path / "model", tmp_path / "metrics.tsv", tmp_path / "x.tsv"
    result = cli("expression", "train", "--out", model, "--metrics", metrics, "--param", "folds=3", "--jobs", 1)
    assert result.code == 0 and "tissue mean" in result.out
    rmse = pd.read_csv(metrics, sep="\t").groupby("method")["rmse"].mean()
    assert rmse["mirbiom"] < 0.6 * rmse["overall mean"]
    best = simulated.rows(
        "MATCH (g:Gene)-[p:PREDICTS {method: 'mirbiom'}]->(:MiRNA {name: $name}) RETURN g.symbol "
        "ORDER BY p.importance DESC LIMIT 2",
        name=mirna(45),
    )
    assert [row[0] for row in best] == [gene(124), gene(125)]

    genes = example / "expression/genes_tpm.tsv"
    assert cli("expression", "predict", genes, "--model", model, "--out", out, "--store", "guess").code == 0
    table, stored = pd.read_csv(out, sep="\t"), mirgraph.read_study(simulated, "guess")
    assert list(table.columns[:3]) == ["sample", "mirna", "predicted"] and set(table["unit"]) == {"RPM"}
    assert stored.predicted and stored.mirnas.values.loc["S001", mature(0)] == pytest.approx(table["predicted"][0])
    assert table["in_training"].all() and out.stat().st_mode & 0o077 == 0
    assert "cannot test it" in cli("expression", "benchmark", out, "--study", "simulated").err
    fit = benchmark_expression(simulated, out, study="simulated", include_training=True)
    assert fit.metrics["r_log2"].min() > 0.95 and fit.metrics["in_training"].all()
    assert "are no test of it" in fit.write_report(tmp_path / "fit.html").read_text(encoding="utf-8")
    table.assign(in_training=table["sample"] != "S002").to_csv(out, sep="\t", index=False)
    assert cli("expression", "benchmark", out, "--study", "simulated", "--out", tmp_path / "b.tsv").code == 0
    assert pd.read_csv(tmp_path / "b.tsv", sep="\t")["sample"].tolist() == ["S002"]
    assert (tmp_path / "b.tsv").stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="were predicted"):
        train_expression(simulated, studies="guess")
    assert "has measured" in cli("expression", "predict", genes, "--model", model, "--store", "simulated").err


def test_predictors_come_from_go_a_list_or_a_network_and_replace_the_earlier_ones(simulated, tmp_path):
    binding = simulated.rows("MATCH (g)-[:ANNOTATED_WITH]->()-[:IS_A*0..]->({id: 'GO:0003723'}) RETURN collect(g.id)")
    assert set(train_expression(simulated, predictors="rbp", **QUICK).predictors["gene"]) <= set(binding[0][0])
    (tmp_path / "list.txt").write_text("gene\nOLD1\nENSG90000000002.4\nnonsense\n")
    listed = train_expression(simulated, predictors=tmp_path / "list.txt", dry_run=True, **QUICK)
    assert set(listed.predictors["gene"]) == {f"NCBIGene:{entrez(0)}", f"NCBIGene:{entrez(1)}"}
    (tmp_path / "network.csv").write_text(f"RBP,miRNA\n{gene(0)},{mirna(0)}\n{gene(1)},{mature(0)}\n")
    assert train_expression(simulated, network=tmp_path / "network.csv", **QUICK).mirnas["mirna"].tolist() == [
        mature(0)
    ]
    assert count(simulated, "()-[:PREDICTS]->()") == 2
    with pytest.raises(InputError, match="all, rbp or a file"):
        train_expression(simulated, predictors="rpb")


def test_training_with_no_paired_study_says_how_to_load_one(graph, cli, tmp_path):
    assert "etl load expression" in cli("expression", "train", "--out", tmp_path / "model").err


@pytest.mark.parametrize(
    ("names", "factor"),
    [
        (None, 1),
        ([str(entrez(i)) for i in range(250)], 1e-3),
        ([f"ENSG9{i + 1:010d}.{i % 9}" for i in range(250)], 1e4),
        ([f"OLD{i + 1}|{entrez(i)}" for i in range(250)], 7),
    ],
)
def test_a_model_of_format_version_1_predicts_as_it_did_from_any_gene_name_and_unit(cli, tmp_path, names, factor):
    path = write_genes(tmp_path / "genes.csv", names, LEVELS * factor)
    result = cli("expression", "predict", path, "--model", SAVED, "--format", "tsv")
    assert pd.read_csv(io.StringIO(result.out), sep="\t")["predicted"][:4].tolist() == pytest.approx(PINNED, rel=1e-4)


def test_a_model_of_format_version_1_knows_its_own_study_and_claims_no_validation_by_tissue(simulated, cli, tmp_path):
    own = predict_expression(load_expression_model(SAVED), mirgraph.read_study(simulated, "simulated"))
    assert own.table["in_training"].all()
    path, page = write_genes(tmp_path / "genes.csv"), tmp_path / "r.html"
    result = cli("expression", "predict", path, "--model", SAVED, "--format", "tsv", "--report", page)
    table = pd.read_csv(io.StringIO(result.out), sep="\t")
    assert not table["familiar"].any() and table[["low", "high", "r", "rmse", "in_training"]].isna().all(axis=None)
    assert "never validated on another tissue" in result.err and "unseen tissue" not in result.err
    assert "leaving out one" not in page.read_text(encoding="utf-8")


def test_the_wrong_kind_of_table_is_refused(example, tmp_path):
    model = load_expression_model(SAVED)
    for path, message in (
        (write_genes(tmp_path / "log.csv", levels=np.log2(LEVELS)), "log.csv looks log-scaled"),
        (write_genes(tmp_path / "mouse.csv", [f"ENSMUSG{i:011d}" for i in range(250)]), "Too few known genes"),
        (example / "expression/mirna_rpm.tsv", "has miRNAs, but no genes"),
    ):
        with pytest.raises(InputError, match=message):
            predict_expression(model, path)


def test_the_metrics_match_the_mirbiom_oracle(cli, reference, tmp_path):
    oracle = reference / "data/oracles/mirbiom_predicted_vs_actual.csv"
    result = cli("expression", "benchmark", oracle, "--format", "tsv", "--report", tmp_path / "r.html")
    found = pd.read_csv(io.StringIO(result.out), sep="\t").loc[0, ["rmse", "rmape", "accuracy"]]
    assert found.tolist() == pytest.approx([1.0670394705731083, 8.943718334276047, 91.05628166572395], rel=1e-12)
    assert '"name":"predicted"' in (tmp_path / "r.html").read_text()


def test_a_row_of_totals_is_no_mirna(cli, tmp_path):
    (tmp_path / "x.csv").write_text("miRNA,predicted,actual\nmiR-1,2,1\nmiR-7,3,2\nlet-7a,5,4\nTotal,10,7\n")
    result = cli("expression", "benchmark", tmp_path / "x.csv", "--format", "tsv")
    assert pd.read_csv(io.StringIO(result.out), sep="\t").loc[0, ["mirnas", "rmse"]].tolist() == [3, 1]


def test_hairpins_meet_mature_mirnas_by_gene_and_log_values_are_refused(simulated, tmp_path):
    predicted, measured = tmp_path / "predicted.tsv", tmp_path / "measured.tsv"
    predicted.write_text("sample\tmirna\tpredicted\n" + "".join(f"S\t{mirna(i)}\t{3000 * i}\n" for i in range(5)))
    arms = [(mature(i, arm), share * i) for i in range(6) for arm, share in ((5, 2000), (3, 1000))]
    measured.write_text("miRNA\tvalue\n" + "".join(f"{name}\t{level}\n" for name, level in arms))
    assert benchmark_expression(simulated, predicted, measured).metrics.loc[0, ["mirnas", "rmse"]].tolist() == [5, 0]
    measured.write_text("miRNA\tvalue\n" + "".join(f"{name}\t{np.log2(1 + level)}\n" for name, level in arms))
    with pytest.raises(InputError, match=r"measured values.*log-scaled"):
        benchmark_expression(simulated, predicted, measured)


def test_in_the_report_a_bubble_opens_its_pathways_and_a_pathway_its_coloured_map(simulated, cli, tmp_path):
    name, path = "=1+1</script><img src=x>", tmp_path / "r.html"
    frame = pd.DataFrame({"gene": [gene(i) for i in range(250)], name: LEVELS, "z": LEVELS[::-1]})
    frame.to_csv(tmp_path / "genes.csv", index=False)
    assert cli("expression", "predict", tmp_path / "genes.csv", "--model", SAVED, "--report", path).code == 0
    with chromium_page() as (page, requests):
        failures = []
        page.on("pageerror", lambda error: failures.append(error))
        page.goto(path.as_uri())
        assert page.locator("#sample option").all_inner_texts() == [name, "z"] and not page.locator("img").count()

        area = page.locator("#bubbles .nsewdrag").bounding_box()
        page.mouse.move(area["x"] + 0.4 * area["width"], area["y"] + 5)
        page.mouse.down()
        page.mouse.move(area["x"] + 0.6 * area["width"], area["y"] + 0.8 * area["height"], steps=5)
        page.mouse.up()
        page.locator("#bubbles .textpoint text").first.wait_for()
        page.wait_for_timeout(500)  # Plotly would take a quicker click for a double one.
        bubbles = [each.bounding_box() for each in page.locator("#bubbles .point").all()]
        box = min(
            bubbles, key=lambda box: abs(box["x"] - area["x"] - area["width"] / 2) + abs(box["y"] - area["y"] - 99)
        )
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
        clicked = page.locator("#bubbles .hovertext .line").first.text_content()
        page.mouse.down()
        page.mouse.up()
        page.locator("#enrichment-title", has_text=clicked).wait_for()
        page.locator("#pathways tr", has_text="map").locator("button").first.click()

        def colours():
            script = "all => all.map(each => [each.dataset.gene, each.getAttribute('fill')])"
            return dict(page.eval_on_selector_all("#map .gene", script))

        assert "never validated on another tissue" in page.inner_text("#standing")
        first, levels = colours(), frame.set_index("gene")[name]
        assert len(first) > 3 and page.locator("#map .target").count() and page.locator("#map polyline").count()
        for symbol, fill in first.items():
            assert (UP if levels[symbol] > levels.median() else DOWN) in fill, symbol
        page.select_option("#sample", "z")
        assert colours() != first
        page.select_option("#sample", index=0)

        page.locator("#profile tbody tr").last.scroll_into_view_if_needed()
        page.fill("#search", "mir")
        assert page.evaluate("document.getElementById('profile').parentElement.scrollTop") == 0
        for typed in ("MIR20004C", "microRNA 20004c", "MIMAT9000022", "hsa_miR_20004c_5p"):
            page.fill("#search", typed)
            assert page.locator("#profile tbody button").all_inner_texts() == [mature(11)], typed
        with page.expect_download() as download:
            page.click("#download")
        saved = pd.read_csv(download.value.path(), sep="\t")
        assert saved[["sample", "mirna"]].to_numpy().tolist() == [["'" + name, mature(11)]]
        assert not failures and {url for url in requests if not url.startswith("blob:")} == {path.as_uri()}


def test_a_map_colours_a_mirna_by_its_predicted_level_and_never_by_its_genes_reads(real, tmp_path):
    known = explore(real, ["hsa-miR-16-5p", "hsa-miR-29c-5p", "hsa-miR-29c-3p"])
    ids = pd.Series(known.symbols.index, known.symbols)
    assert known.small_rnas[ids["MIR29C"]] == ["hsa-miR-29c-5p", "hsa-miR-29c-3p"]
    assert "WP1545" in set(known.enriched["hsa-miR-16-5p"]["term"]) and ids["TP53"] not in known.small_rnas

    # The simulated model lends its first three miRNAs these real names.
    model, names = load_expression_model(SAVED), dict(zip(map(mature, range(3)), known.targets, strict=True))
    table = predict_expression(model, write_genes(tmp_path / "genes.csv")).table.replace({"mirna": names})
    table.loc[table["mirna"].str.contains("29c"), "predicted"] = 25_000
    reads = pd.DataFrame([{ids["MIR29C"]: 0.0, ids["MIR210"]: 0.0, ids["TP53"]: 80.0}], ["S"])
    model = replace(model, predictors=model.predictors.replace({"mirna": names}))
    write_expression_report(model, table, reads, known, tmp_path / "r.html")
    with chromium_page() as (page, _):
        page.goto((tmp_path / "r.html").as_uri())
        page.locator("#profile button", has_text="hsa-miR-16-5p").click()
        page.locator("#pathways button", has_text=known.maps["WP1545"]["name"]).click()
        abundant, unknown = (page.locator(f"#map [data-gene={symbol}]").first for symbol in ("MIR29C", "MIR210"))
        assert abundant.get_attribute("fill") == f"color-mix(in srgb, {UP} 65%, white)"
        assert abundant.text_content() == "MIR29C: 50000, RPM, predicted"
        assert unknown.text_content() == "MIR210: not measured"


def test_a_model_of_rsem_tables_gives_a_sensible_profile_for_the_fpkm_example(graph, reference, tmp_path):
    studies = reference / "data/studies"
    for name in ("CHOL", "STAD"):
        files = sorted((studies / "tcga").glob(f"{name}.*"))
        mirgraph.load(graph, "expression", files, study=name, data_dir=reference / "data/mirror")
    model = train_expression(graph, parameters={"folds": 3, "min_level": 50}, dry_run=True, jobs=1)
    rmse = model.summary().set_index(["split", "method"])["rmse"]
    assert model.samples == 85 and rmse["patient", "mirbiom"] < 0.85 * rmse["patient", "tissue mean"]
    profiles = predict_expression(model, studies / "mirbiom/example1.txt.gz")
    profiles.table.to_csv(tmp_path / "x.csv", index=False)
    found = benchmark_expression(graph, tmp_path / "x.csv", studies / "mirbiom/example1_miRNA_actual_expression.txt")
    assert found.metrics["r_log2"][0] > 0.7 and not profiles.table["familiar"].any()
    logged = profiles.genes.values.T.apply(np.log1p)
    logged.to_csv(tmp_path / "log.csv", index_label="gene")
    with pytest.raises(InputError, match="looks log-scaled"):
        predict_expression(model, tmp_path / "log.csv")
