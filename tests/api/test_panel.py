import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirgraph
from benchmarks.simulated_cohort import MIRNA, simulate_cohort
from mirgraph.api.panel.fitting import fit_panel
from mirgraph.api.panel.predicting import predict_cohort, predict_panel
from mirgraph.api.panel.saved import load_panel, panel_report, stored_panel
from mirgraph.errors import InputError
from mirgraph.etl.simulation.world import mirna
from tests.clinical import quick_panel
from tests.support import chromium_page, count

SAVED = Path(__file__).parent / "saved/simulated_v1.panel"
FIT = ("--cohort", "simulated", "--outcome", "cancer", "--param", "folds=3")
NEW = "patient,hsa-miR-194-5p,age,weight,alt\nA,2.5,63,50,40\nB,0.6,52,66,12\nC,1,57,NA,900\n"
TRIPOD = ("calibration", "decision", "chosen", "by-size")
PINNED = {
    "dann": [0.9764417, 0.0279203, 0.3464847],
    "mirna": [0.4900001, 0.1597361, 0.2177252],
    "clinical": [0.6772913, 0.0279942, 0.4116533],
    "linear": [0.9568749, 0.0173859, 0.4624155],
    "xgboost": [0.9636776, 0.0273315, 0.2997423],
}
PINNED_2 = {
    "dann": [0.9790377, 0.0195377, 0.2495877],
    "mirna": [0.5701718, 0.1285118, 0.2445531],
    "clinical": [0.939675, 0.0745786, 0.1314442],
    "linear": [0.9632162, 0.0225743, 0.5221349],
    "xgboost": [0.8632606, 0.0059782, 0.1715144],
}


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def test_a_fit_writes_out_of_fold_risks_new_mirnas_and_similar_patients(simulated, cli, tmp_path):
    known = simulated.rows("MATCH (m:MiRNA {name: $name})-[:ASSOCIATED_WITH]->(d) RETURN d.name", name=mirna(1))
    disease = known[0][0]
    result = cli("panel", "fit", *FIT, "--disease", disease, "--out", tmp_path / "p", "--format", "tsv")
    assert result.code == 0 and "training patients' ids, values" in result.err
    assert table(result.out)["model"].tolist() == ["dann", "mirna", "clinical", "linear", "xgboost", "sparse"]
    assert (tmp_path / "p").stat().st_mode & 0o077 == 0

    panel = load_panel(tmp_path / "p")
    risks = dict(simulated.rows("MATCH (p:Patient)-[r:PREDICTED_RISK {out_of_fold: true}]->() RETURN p.name, r.score"))
    assert risks == dict(zip(panel.visits["patient"], panel.visits["dann"], strict=True))
    assert count(simulated, "(:Patient)-[:SIMILAR_TO {method: 'dann'}]->(:Patient)") == len(panel.network.edges) > 0
    markers = panel.markers.set_index("mirna")
    assert markers.loc[mirna(1), ["known", "other_diseases"]].tolist() == [True, len(known) - 1]
    assert count(simulated, "()-[:PREDICTED_ASSOC]->()") == (~markers["known"]).sum()
    assert stored_panel(simulated, "Simulated").features() == panel.features()
    assert cli("panel", "report", "--cohort", "simulated", "--out", tmp_path / "r.html").code == 0
    assert "other diseases it is reported for" in (tmp_path / "r.html").read_text()


def test_score_is_the_same_fit_and_a_second_run_replaces_the_first(simulated, cli):
    ((disease,), *_) = simulated.rows(
        "MATCH (d:Disease)<-[:ASSOCIATED_WITH]-() WHERE NOT (d)<-[:ASSOCIATED_WITH]-(:MiRNA {name: $name}) "
        "RETURN d.name ORDER BY d.name",
        name=mirna(0),
    )
    options = {"disease": disease, "parameters": {"folds": 3, "keep": "linear"}}
    assert fit_panel(simulated, "simulated", "cancer", dry_run=True, jobs=1, **options).run_id is None
    assert count(simulated, "(:Run)") == 0
    fitted = fit_panel(simulated, "simulated", "cancer", jobs=1, **options)
    scored = table(cli("score", "--method", "dann", *FIT, "--disease", disease, "--format", "tsv").out)
    assert scored["mirna"].tolist() == fitted.candidates["mirna"].tolist() and scored["mirna"][0] == mirna(0)
    assert mirgraph.top(simulated, disease)["mirna"].tolist() == scored["mirna"].tolist()
    assert count(simulated, "()-[:PREDICTED_RISK {model: 'dann'}]->()") == len(fitted.panel.visits)
    assert count(simulated, "()-[:PREDICTED_RISK {model: 'linear'}]->()") == 0


def test_ct_values_are_scored_on_the_training_calibration_from_a_file_or_a_cohort(simulated, tmp_path):
    for name, seed, shift in (("here", 0, 0), ("there", 1, 1)):
        frame = simulate_cohort(90, items=6, seed=seed)
        frame = frame.assign(U6=20.0, **{MIRNA: 27 - shift - np.log2(frame[MIRNA]), "ebv-miR-BART9": frame["item_06"]})
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        mirgraph.load(simulated, "patients", tmp_path / f"{name}.csv", cohort=name, reference="U6")
    parameters = {"folds": 3, "external": "there", "force": MIRNA}
    panel = fit_panel(
        simulated, "here", "t_score", disease="asthma", case_below=-2.5, parameters=parameters, jobs=1
    ).panel
    assert "ebv-miR-BART9" in panel.mirnas

    pd.read_csv(tmp_path / "there.csv").iloc[[4]].to_csv(tmp_path / "one.csv", index=False)
    whole = predict_cohort(simulated, panel, "there")
    assert predict_panel(panel, tmp_path / "one.csv")["score"][0] == pytest.approx(whole["score"][4])
    assert whole["score"].to_numpy() == pytest.approx(panel.external["dann"])
    assert whole["score"].mean() > panel.visits["dann"].mean()
    assert count(simulated, "(:Cohort {name: 'there'})<--()-[:PREDICTED_RISK {method: 'dann-predict'}]->()") == 90
    assert predict_cohort(simulated, panel, "here")["in_training"].all()
    assert count(simulated, "(:Cohort {name: 'here'})<--()-[:PREDICTED_RISK {out_of_fold: false}]->()") == 0

    shared = load_panel(mirgraph.share_panel(panel, tmp_path / "shared", use="sparse"))
    assert predict_panel(shared, tmp_path / "there.csv")["score"].to_numpy() == pytest.approx(panel.external["sparse"])
    with pytest.raises(InputError, match="'ebv-miR-BART9' is given as Ct values"):  # Alone, it looks like one.
        predict_panel(shared, tmp_path / "one.csv")
    assert all(cycle.is_integer() for cycle in shared.calibration.values()) and MIRNA in shared.calibration

    simulate_cohort(30, items=6).to_csv(tmp_path / "levels.csv", index=False)
    mirgraph.load(simulated, "patients", tmp_path / "levels.csv", cohort="levels")
    with pytest.raises(InputError, match=r"plain levels in levels, but as Ct values against 'u6'"):
        predict_cohort(simulated, panel, "levels")


@pytest.mark.parametrize("model", PINNED)
def test_a_panel_of_format_version_1_opens_and_scores_as_it_did(cli, tmp_path, model):
    (tmp_path / "new.csv").write_text(NEW)
    result = cli("panel", "predict", tmp_path / "new.csv", "--panel", SAVED, "--use", model, "--format", "tsv")
    assert table(result.out)["score"].tolist() == pytest.approx(PINNED[model], abs=1e-6)
    assert "outside the training range" in result.err


def test_a_panel_of_format_version_2_scores_as_it_did_and_has_a_report_but_nothing_to_share(cli, tmp_path):
    saved = SAVED.with_name("simulated_v2.panel")
    (tmp_path / "new.csv").write_text(NEW)
    for model, scores in PINNED_2.items():
        found = predict_panel(load_panel(saved), tmp_path / "new.csv", use=model)["score"]
        assert found.tolist() == pytest.approx(scores, abs=1e-6)
    assert cli("panel", "report", saved, "--out", tmp_path / "r.html").code == 0
    assert "in cross-validation on 60 patients" in (tmp_path / "r.html").read_text()
    assert "Fit it again" in cli("panel", "share", saved, "--use", "linear", "--out", tmp_path / "shared").err


def test_ids_are_found_in_any_column_and_mistakes_are_named_and_cost_nothing(cli, tmp_path):
    frame, path = pd.read_csv(io.StringIO(NEW)), tmp_path / "new.csv"
    frame.iloc[:, ::-1].to_csv(path, sep=";", decimal=",", index=False)
    assert predict_panel(load_panel(SAVED), path)["score"].tolist() == pytest.approx(PINNED["dann"], abs=1e-6)
    frame.drop(columns="patient").to_csv(path, index=False, encoding="utf-16")
    numbered = predict_panel(load_panel(SAVED), path, encoding="utf-16")
    assert numbered["patient"].tolist() == ["1", "2", "3"] and numbered["score"][0] == pytest.approx(PINNED["dann"][0])
    frame.assign(**{MIRNA: [24.5, 28.1, 31.0]}).to_csv(path, index=False)
    result = cli("panel", "predict", path, "--panel", SAVED, "--format", "tsv")
    assert table(result.out)["positive"].isna().all() and "3 of 3 rows get no call" in result.err
    for columns, more, message in (
        (["age"], (), "new.csv lacks the column 'age'"),
        ([], ("--column", "id=nobody"), "names no column"),
        ([], ("--out", path), "would be overwritten"),
        ([], ("--use", "svm"), "no model 'svm'"),
        ([], ("--cohort", "x"), "either a table"),
    ):
        frame.drop(columns=columns).to_csv(path, index=False)
        result = cli("panel", "predict", path, "--panel", SAVED, *more)
        assert result.code == 1 and message in result.err and len(pd.read_csv(path)) == 3
    assert "is missing or read-only" in cli("panel", "fit", *FIT, "--out", tmp_path / "absent/p").err


def test_the_report_draws_the_papers_figures_offline_and_keeps_names_as_text(tmp_path):
    name = "<img src=x onerror=document.title=1></script>"
    path = panel_report(quick_panel(simulate_cohort(90, items=6).rename(columns={"age": name})), tmp_path / "r.html")
    assert not re.search(r"P000\d\d", path.read_text())
    with chromium_page() as (page, requests):
        failures = []
        page.on("pageerror", lambda error: failures.append(error))
        page.goto(path.as_uri())
        for figure in (
            "correlations",
            "collinearity",
            "sizes",
            "divisions",
            "network",
            "peaks",
            "roc",
            "groups",
            *TRIPOD,
        ):
            assert page.locator(f"#{figure} .trace, #{figure} image").count(), figure
        text = page.inner_text("body")
        assert "research use only" in text and name in text and "best cross-validated AUC" in text
        assert re.match(r"This panel of .* finds \d+% of the cases", page.locator("p").first.inner_text())
        assert requests == [path.as_uri()] and not failures and not page.locator("img").count()


def test_on_the_real_cohorts_a_panel_beats_chance_and_keeps_visits_together(graph, reference):
    folder = reference / "data/studies/cohorts"
    mirgraph.load(graph, "mirbase", data_dir=reference / "data/mirror")
    mirgraph.load(graph, "patients", folder / "Elias2017.csv", cohort="elias")
    mirgraph.load(graph, "patients", sorted(folder.glob("beijing_*")), cohort="beijing")
    elias = fit_panel(graph, "elias", "Class", jobs=1)
    assert "hsa-miR-200c-3p" in elias.panel.items() and elias.performance["auc_low"][0] > 0.6
    beijing = fit_panel(graph, "beijing", "FEV1", case_below=2.7, parameters={"folds": 3}, jobs=1)
    assert beijing.panel.features()[0] == "gender = male" and beijing.performance["auc"][0] > 0.8
    assert beijing.panel.visits.groupby("patient")["fold"].nunique().tolist() == [1] * 120
