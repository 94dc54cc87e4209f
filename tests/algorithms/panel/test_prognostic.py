from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_cohort import as_cohort, simulate_follow_up
from mirgraph.algorithms.panel import summary, validation
from mirgraph.algorithms.panel.fitting import build_panel
from mirgraph.algorithms.panel.headline import headline
from mirgraph.algorithms.panel.outcome import define_follow_up
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.table import prepare
from mirgraph.errors import InputError
from tests.clinical import prepared, prognostic_panel

FRAME, PLANTED = simulate_follow_up(300), {"hsa-miR-1000", "hsa-miR-1001"}


def followed(frame, **settings):
    cohort, chosen = as_cohort(frame), PanelSettings(**settings)
    return prepare(cohort, define_follow_up(cohort, "os_months", "dead", chosen), chosen)


@pytest.fixture(scope="module")
def panel():
    return prognostic_panel(FRAME.drop(columns="cancer"), horizon=24.0, size=3)


def test_the_panel_finds_the_planted_mirnas_and_beats_the_clinical_items_and_one_mirna(panel):
    assert PLANTED | {"age"} <= set(panel.items()) and panel.items("mirna") == ["hsa-miR-1000"]
    assert panel.items("clinical") == ["age", "sex"] and len(panel.items("sparse")) <= 3
    found = summary.performance(panel.visits).set_index("model").loc["linear"]
    assert found["c_index"] > 0.75 and found["auc"] > 0.8
    assert [found["observed_over_expected"], found["calibration_slope"]] == pytest.approx([1, 1], abs=0.15)
    assert "the risk of death within 24 months" in headline(panel)[0]
    assert headline(panel)[0].endswith("which is better than the clinical items alone.")
    assert (panel.screening.set_index("item")["folds_sparse"][list(PLANTED)] == 1).all()
    by_size = panel.accuracy_by_size["value"]
    assert by_size[1] - by_size[0] > 0.04 > by_size.max() - by_size[1]


def test_risks_hold_in_other_patients_whose_time_has_another_name_and_unit(panel):
    frame = simulate_follow_up(600, seed=1).assign(days=lambda rows: rows["os_months"] * 365.25 / 12)
    elsewhere = replace(panel, settings=replace(panel.settings, external_time="days"))
    checked = elsewhere.validated_on(as_cohort(frame.drop(columns="os_months"), "elsewhere"))
    found = summary.performance(checked.external).set_index("model").loc["linear"]
    assert found["c_index"] > 0.75 and found["observed_over_expected"] == pytest.approx(1, abs=0.15)
    assert checked.external["horizon"][0] == 730.5 and "600 independent samples" in headline(checked)[0]


def test_with_shuffled_outcomes_the_c_index_is_that_of_chance():
    frame, found = simulate_follow_up(200, mirnas=60), []
    for seed in range(3):
        outcomes = frame[["os_months", "dead"]].sample(frac=1, random_state=seed, ignore_index=True)
        shuffled = prognostic_panel(frame.assign(**outcomes))
        found += summary.performance(shuffled.visits)["c_index"].tolist()
        assert "of no proven use" in headline(shuffled)[0]
    assert np.mean(found) == pytest.approx(0.5, abs=0.03)


def test_a_folds_own_follow_up_cannot_change_its_scores(monkeypatch):
    table = followed(FRAME.head(120))[0]
    monkeypatch.setattr(validation, "patient_folds", lambda patients, strata, count, seed: patients % count)
    held, own = table.patients % 3 == 0, table.follow_up
    other = replace(own, time=np.where(held, own.time[::-1], own.time), event=own.event ^ held)
    tables = table, replace(table, follow_up=other, case=other.case)
    before, after = (validation.validate(each, PanelSettings(folds=3)).scores for each in tables)
    pd.testing.assert_frame_equal(before[held], after[held])
    assert not np.allclose(before["linear"][~held], after["linear"][~held])


@pytest.mark.parametrize(
    ("outcome", "below", "settings"),
    [("os_months", 24, {}), ("os_months", 24, {"exclude": ("dead",)}), ("os_months", None, {}), ("dead", None, {})],
)
def test_half_of_a_follow_up_is_refused_as_an_outcome_and_the_right_command_is_named(outcome, below, settings):
    with pytest.raises(InputError, match="`mirgraph panel fit --time os_months --event dead`"):
        prepared(FRAME, outcome, below, **settings)


def test_nothing_of_the_follow_up_is_offered_to_a_model():
    frame = FRAME.assign(pfs_months=FRAME["os_months"] / 2, fate=np.where(FRAME["dead"], "Deceased", "Living"))
    later = {"os_months", "dead", "pfs_months", "fate"}
    for _, coding, _, notes in (followed(frame), prepared(frame, "cancer", None)):
        assert not later & set(coding.items) and "as an outcome of the follow-up" in " ".join(notes)
    assert not later & set(prepared(frame, "dead", None, exclude=("os_months", "pfs_months"))[1].items)
    with pytest.raises(InputError, match="cannot be forced"):
        followed(frame, force=("dead",))
    for copy in (FRAME["dead"], FRAME["os_months"].where(FRAME["dead"] == 1) * 30):
        with pytest.raises(InputError, match=r"'x7'.*leak"):
            followed(frame.assign(x7=copy))


def test_a_horizon_needs_events_before_it_and_patients_after_it():
    assert followed(FRAME)[0].follow_up.horizon == 12
    for horizon, message in ((0.05, "Too few events"), (500.0, "Too few patients at risk")):
        with pytest.raises(InputError, match=f"{message}.*--horizon"):
            followed(FRAME, horizon=horizon)


def test_a_stage_is_one_number():
    stages = ["Stage IA", "Stage IIB", "stage iii", "Stage IV", "Stage I", "Stage X"] * 50
    table, coding, *_ = followed(FRAME.assign(stage=stages))
    assert table.x[:6, coding.names.index("stage")] == pytest.approx([1, 2, 3, 4, 1, np.nan], nan_ok=True)


def test_dann_cannot_be_a_prognostic_panel():
    with pytest.raises(InputError, match="cannot learn a time"):
        build_panel(as_cohort(FRAME), "os_months", PanelSettings(keep="dann"), event="dead")
