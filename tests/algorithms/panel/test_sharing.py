import io
import re
import zipfile

import numpy as np
import pytest

from benchmarks.simulated_cohort import as_cohort, simulate_follow_up
from mirgraph.algorithms.panel.formula import formula
from mirgraph.algorithms.panel.sharing import without_patients
from mirgraph.api.panel.saved import PANEL_MODEL, load_panel
from mirgraph.errors import InputError
from mirgraph.model_file import MANIFEST, model_bytes
from tests.clinical import prognostic_panel, quick_panel


def cohort(patients, seed):
    """With linear levels, which a formula logs."""
    frame = simulate_follow_up(patients, mirnas=6, seed=seed)
    return frame.assign(**np.exp(frame.filter(like="miR") - 3))


FRAME, NEW = cohort(121, 0), cohort(30, 1)


@pytest.fixture(scope="module")
def panels():
    diagnosed = FRAME.drop(columns="cancer").assign(t_score=-3.0 * FRAME["cancer"])
    return {"sparse": quick_panel(diagnosed, size=2), "linear": prognostic_panel(FRAME.drop(columns="cancer"))}


@pytest.mark.parametrize("name", ["sparse", "linear"])
def test_the_printed_formula_gives_the_risks(panels, name):
    score, risk, *_ = formula(panels[name], name)
    names = {"ln": np.log, "exp": np.exp, "row": NEW.assign(**{"sex = male": NEW["sex"] == "male"})}
    names["score"] = eval(re.sub(r"\[(.+?)]", r"row['\1']", score.removeprefix("score = ")), names)
    risks = eval(risk.removeprefix("risk = ").split(",")[0], names)
    assert "ln([hsa-miR-1000])" in score
    assert risks.tolist() == pytest.approx(panels[name].predict(as_cohort(NEW), name)["score"].tolist(), abs=1e-3)


@pytest.mark.parametrize("name", ["sparse", "linear"])
def test_a_shared_panel_scores_alike_and_holds_no_patients_id_or_value(panels, name):
    content = model_bytes(without_patients(panels[name], name), PANEL_MODEL)
    found, expected = load_panel(content).predict(as_cohort(NEW)), panels[name].predict(as_cohort(NEW), name)
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist())
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        text = archive.read(MANIFEST).decode()
        arrays = [np.load(archive.open(each)) for each in archive.namelist() if each != MANIFEST]
    numbers = np.concatenate([*arrays, np.array(re.findall(r"\d+\.\d+", text), dtype=float)])
    assert "P000" not in text and len(numbers) < 70
    assert not np.isclose(numbers[:, None], FRAME.filter(like="miR").to_numpy().ravel(), rtol=1e-9).any()
    cycles = NEW.assign(**35 - np.log2(NEW.filter(like="miR")) / 2)
    assert load_panel(content).predict(as_cohort(cycles))["score"].isna().all()


@pytest.mark.parametrize("name", ["dann", "xgboost", "clinical", "linear"])
def test_a_model_that_holds_patients_values_is_refused_and_the_sparse_one_is_offered(panels, name):
    with pytest.raises(InputError, match=r"cannot be shared: .*values.*`--use sparse`.*hsa-miR-1000"):
        without_patients(panels["sparse"], name)
