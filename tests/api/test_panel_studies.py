import numpy as np
import pandas as pd
import pytest

import mirgraph
from mirgraph.algorithms.panel import summary
from mirgraph.errors import InputError
from mirgraph.etl.simulation.world import mature, mirna

MIRNAS, UP, DOWN, STEADY = 40, 20, 21, [0, 1, 2, 3, 4]


def tissues(samples, seed):
    """True log2 levels, with different amounts of RNA, and who is a case. The most abundant miRNAs are steady."""
    rng, case = np.random.default_rng(seed), np.arange(samples) % 2 == 0
    spread = np.where(np.isin(np.arange(MIRNAS), STEADY), 0.1, 0.8)
    logs = np.linspace(15, 7, MIRNAS) + spread * rng.normal(size=(samples, MIRNAS))
    logs[:, [UP, DOWN]] += np.outer(case, [1.5, -1.5])
    return pd.DataFrame(logs + rng.normal(0, 1, (samples, 1)), [f"s{seed}-{n:02d}" for n in range(samples)]), case


def load_study(graph, folder, name, levels, scale, **sheet):
    files = folder / f"{name}_levels.csv", folder / f"{name}_samples.csv"
    levels.T.to_csv(files[0], index_label="miRNA")
    pd.DataFrame(sheet, levels.index).to_csv(files[1], index_label="sample")
    mirgraph.load(graph, "expression", files, study=name, scale=scale)


def test_a_panel_from_counts_holds_on_qpcr_with_other_names_and_can_be_shared(simulated, cli, tmp_path):
    logs, case = tissues(80, 0)
    counts = (2**logs).round().rename(columns=mirna)
    kinds = np.where(case, ["tumour A", "tumour B"] * 40, "normal")
    load_study(simulated, tmp_path, "seq", counts, "linear", kind=kinds, twin=case * 1, patient=np.arange(80) // 2)
    logs, case = tissues(50, 1)
    bias = np.random.default_rng(0).normal(0, 0.3, MIRNAS)
    cycles = (38 - logs + bias).round(2).rename(columns=lambda k: mature(k).removeprefix("hsa-").replace("-", "_"))
    load_study(simulated, tmp_path, "pcr", cycles, "ct", group=np.where(case, "HCC", "Control"))

    options = ("--study", "seq", "--outcome", "kind", "--case", "tumour*", "--size", 2, "-p", "folds=3", "--jobs", 1)
    assert "--external-outcome" in cli("panel", "fit", *options, "--external", "pcr").err
    external = ("--external", "pcr", "--external-outcome", "group")
    result = cli("panel", "fit", *options, *external, "--disease", "asthma")
    assert result.code == 0 and "minus delta Ct" in result.err, result.err
    panel = mirgraph.stored_panel(simulated, "seq")
    assert set(panel.items()) == {mirna(UP), mirna(DOWN)} and set(panel.ratios.references) == set(map(mirna, STEADY))
    assert "twin" not in panel.coding.items and (panel.visits.groupby("patient")["fold"].nunique() == 1).all()
    assert summary.performance(panel.external).set_index("model")["auc"]["sparse"] > 0.9
    risks = dict(simulated.rows("MATCH (p:Patient)-[r:PREDICTED_RISK]->() RETURN p.name, r.score"))
    assert risks == panel.visits[panel.visits["case"]].set_index("patient")["sparse"].to_dict() and len(risks) == 40

    shared, page = tmp_path / "shared.panel", tmp_path / "shared.html"
    assert "cannot be shared" in cli("panel", "share", "--study", "seq", "--use", "dann", "--out", shared).err
    assert not shared.exists() and cli("panel", "share", "--study", "seq", "--out", shared).code == 0
    assert "would be overwritten" in cli("panel", "share", shared, "--out", shared).err
    cycles.iloc[:, [*STEADY, UP, DOWN]].to_csv(tmp_path / "new.csv", index_label="patient")
    scores = mirgraph.predict_panel(mirgraph.load_panel(shared), tmp_path / "new.csv", scale="ct")["score"]
    assert scores.tolist() == pytest.approx(panel.external["sparse"].tolist(), abs=1e-4)
    assert cli("panel", "report", shared, *external, "--prevalence", 0.02, "--out", page).code == 0
    assert "50 independent samples" in page.read_text() and "Where 2% of those tested" in page.read_text()

    cycles.iloc[:, [UP, DOWN]].to_csv(tmp_path / "new.csv", index_label="patient")
    with pytest.raises(InputError, match="ratios to the references"):
        mirgraph.predict_panel(panel, tmp_path / "new.csv", scale="ct")

    ranked = mirgraph.rank_references(simulated, study="pcr", by="group")
    assert set(ranked["mirna"][:5]) == set(map(mirna, STEADY))
    assert set(ranked.nlargest(2, "normfinder")["mirna"]) == set(panel.items())
    named = [f"--candidate={name}" for name in cycles.columns[[0, 1, UP]]]
    assert cli("panel", "references", "--study", "pcr", *named).out.splitlines()[-1].startswith(cycles.columns[UP])
    assert "3 or more candidates" in cli("panel", "references", "--study", "pcr", *named[:2]).err

    cycles.iloc[:, 10:14].assign(U6=cycles.iloc[:, 0]).to_csv(tmp_path / "ct.csv", index_label="patient")
    mirgraph.load(simulated, "patients", tmp_path / "ct.csv", cohort="raw", scale="ct")
    mirgraph.load(simulated, "patients", tmp_path / "ct.csv", cohort="relative", reference="U6")
    raw, relative = (mirgraph.rank_references(simulated, cohort=name) for name in ("raw", "relative"))
    pd.testing.assert_frame_equal(raw, relative)
    assert raw["feature"][0] == "U6"


def test_options_that_do_not_go_together_are_named(simulated, cli):
    for options, message in (
        (("--outcome", "os_months", "--case-below", 24), "mirgraph panel fit --time os_months --event dead"),
        (("--time", "os_months"), "both --time and --event"),
        (("--time", "os_months", "--event", "dead", "--case-below", 24), "use --horizon"),
        (("--outcome", "cancer", "--horizon", 24), "--horizon is for"),
        (("--outcome", "cancer", "--external-outcome", "x"), "with --external"),
        (("--outcome", "cancer", "--prevalence", 5), "such as 0.05"),
        (("--outcome", "cancer", "--size", 0), "size must be"),
    ):
        result = cli("panel", "fit", "--cohort", "simulated", *options)
        assert result.code == 1 and message in result.err, result.err
