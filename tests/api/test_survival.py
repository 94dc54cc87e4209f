import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mirgraph
from mirgraph.api.survival.patients import is_first, is_primary
from mirgraph.etl.simulation.world import mature, mirna
from mirgraph.graph.prognosis import read_prognosis
from tests.graph.test_faults import KILLED_CLIENT
from tests.oracles.kept import ANSWERS, PATIENTS
from tests.reports.test_pages import check_printing
from tests.support import chromium_page, count

RUN = ("survival", "--cohort", "simulated", "--time", "os_months", "--event", "dead")
FOLLOWED = dict(cohort="simulated", time="os_months", event="dead")


def table(result):
    assert result.code == 0, result.err
    return pd.read_csv(io.StringIO(result.out), sep="\t")


def test_a_run_finds_the_planted_mirnas_and_replaces_only_its_own_edges(simulated, cli):
    found = table(cli(*RUN, "--adjust", "age", "--disease", "asthma", "--format", "tsv"))
    assert found["mirna"][:2].tolist() == [mirna(2), mirna(3)] and (found["fdr"] < 0.01).sum() == 2
    assert found["low"][0] > 1 > found["high"][1]
    disease = simulated.rows("MATCH (d:Disease {name: 'Asthma'}) RETURN d.mirgraph_key")[0][0]
    stored = read_prognosis(simulated, disease)
    pd.testing.assert_frame_equal(stored[["mirna", "hazard_ratio", "fdr"]], found[["mirna", "hazard_ratio", "fdr"]])
    assert (
        count(simulated, "()-[:PROGNOSTIC_IN {adjusted_for: ['age'], endpoint: 'dead', context: 'simulated'}]->()") == 8
    )

    assert mirgraph.survival(simulated, **FOLLOWED, disease="asthma", dry_run=True).run_id is None
    for more in ({}, {"where": "sex=female"}, {"event": "cancer"}):
        mirgraph.survival(simulated, **FOLLOWED | more, disease="asthma")
    assert read_prognosis(simulated, disease).value_counts(["context", "endpoint"]).tolist() == [8, 8, 8]
    assert count(simulated, "()-[:PROGNOSTIC_IN {adjusted_for: ['age']}]->()") == 0
    mirgraph.delete_runs(simulated, mirgraph.runs(simulated)["id"].tolist())
    assert read_prognosis(simulated, disease).empty


def test_a_study_gives_rs_results_from_one_primary_tumour_a_patient(simulated, cli, tmp_path):
    patients = [f"TCGA-AA-{number:04d}" for number in PATIENTS.index]
    names = [f"{each}-01A" for each in patients] + [
        f"{each}-{kind}" for kind in ("11A", "06A") for each in patients[:20]
    ]
    levels = PATIENTS[["a", "b", "c"]].set_axis(map(mature, range(3)), axis=1)
    pd.concat([levels, levels.tail(40) + 1]).set_axis(names).T.to_csv(tmp_path / "mirna.csv", index_label="miRNA")
    sheet = PATIENTS[["time", "age", "sex", "site"]].assign(
        OS_STATUS=np.where(PATIENTS["event"], "1:DECEASED", "0:LIVING")
    )
    pd.concat([sheet, sheet[:20], sheet[:20]]).set_axis(names).to_csv(tmp_path / "samples.csv", index_label="sample")
    mirgraph.load(simulated, "expression", sorted(tmp_path.glob("*.csv")), study="mine", scale="log")
    design = ("--adjust", "age", "--adjust", "Sex", "--strata", "site", "--disease", "asthma", "--format", "tsv")
    result = cli("survival", "--study", "mine", "--time", "time", "--event", "os_status", *design)
    found = table(result).set_index("feature").loc[levels.columns, "hazard_ratio":].drop(columns="fdr")
    assert found.to_numpy() == pytest.approx(np.array([ANSWERS[f"cox strata {each}"] for each in "abc"]), rel=1e-4)
    assert "not the primary tumour" in result.err and "40 of 130 samples" in result.err
    mirgraph.remove(simulated, "study", "mine")
    assert count(simulated, "()-[:PROGNOSTIC_IN]->()") == 0


def test_normal_tissue_and_later_visits_are_known_by_what_the_samples_say():
    def kept(**columns):
        return is_primary(pd.DataFrame(columns, dtype="str"), []).tolist()

    assert kept(source_name=["lung adenocarcinoma", "adjacent lung"]) == kept(tissue=["T", "Normal"]) == [True, False]
    assert kept(sample_quality=["haemolysed", "normal"], subtype=["ductal carcinoma", "Normal-like"]) == [True, True]
    visits = pd.Series(["week 10", "week 2", "after", "baseline"], dtype="str")
    assert is_first(pd.Series(["A", "A", "B", "B"]), visits).tolist() == [False, True, False, True]


def test_mistakes_are_named_before_anything_is_written(simulated, cli, tmp_path):
    for more, message in (
        (("--adjust", "dead"), "one half of an outcome"),
        (("--adjust", "weight"), "no characteristic 'weight'"),
        (("--where", "age>78"), "Too few events"),
        (("--event-value", "died"), "has no value 'died'"),
        (("--out", tmp_path / "absent/x.tsv"), "missing or read-only"),
        (("--report", tmp_path / "x.pdf"), "must end in .html"),
        (("--curve", mature(0)), "--report"),
        (("--curve", "miR-0", "--report", tmp_path / "x.html"), "not among the miRNAs"),
        (("--study", "simulated"), "Name one study"),
    ):
        result = cli(*RUN, "--disease", "asthma", *more)
        assert result.code == 1 and message in result.err, result.err
    assert count(simulated, "(:Run)") == 0 and not list(tmp_path.iterdir())


def test_a_killed_run_leaves_the_old_edges_or_the_new(simulated):
    for moment, edges in (("before the commit", 0), ("after the commit", 8)):
        killed = subprocess.run([sys.executable, "-c", KILLED_CLIENT, moment, *RUN, "--disease", "asthma"])
        assert killed.returncode == -9 and len(mirgraph.runs(simulated)) == bool(edges)
        assert count(simulated, "()-[:PROGNOSTIC_IN]->()") == edges


def test_the_pages_draw_curves_with_numbers_at_risk_and_need_no_network(simulated, cli, tmp_path):
    pages = tmp_path / "survival.html", tmp_path / "panel.html"
    assert cli(*RUN, "--report", pages[0], "--curve", mature(7).removeprefix("hsa-")).code == 0
    options = ("--param", "folds=3", "--jobs", 1, "--disease", "asthma", "--horizon", 24, "--format", "tsv")
    fitted = table(cli("panel", "fit", *RUN[1:], *options, "--report", pages[1])).set_index("model")
    assert fitted["c_index"]["linear"] > fitted["c_index"]["clinical"] > 0.5
    assert count(simulated, "()-[:PREDICTED_RISK {outcome: 'death within 24 months'}]->()") == 120
    with chromium_page() as (page, requests):
        failures = []
        page.on("pageerror", lambda error: failures.append(error))
        page.goto(pages[0].as_uri())
        assert page.locator("#forest .point").count() == 8 and page.locator("h3").first.inner_text() == mature(7)
        at_risk = page.locator("#curves-1 .textpoint").all_text_contents()
        assert at_risk[0] == at_risk[len(at_risk) // 2] == "60"
        page.goto(pages[1].as_uri())
        for figure in ("roc", "curves", "auc-over-time", "calibration", "decision", "chosen", "by-size"):
            assert page.locator(f"#{figure} .trace").count(), figure
        assert "death within 24 months" in page.locator("p").first.inner_text()
        check_printing(page, "prognostic panel", "Letter")
        assert requests == [each.as_uri() for each in pages] and not failures
    assert all(each.stat().st_mode & 0o077 == 0 for each in pages)
