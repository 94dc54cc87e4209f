"""A panel with nothing of its training patients in it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.headline import cross_validated
from mirgraph.algorithms.panel.items import Coding
from mirgraph.algorithms.panel.learners import Learner
from mirgraph.algorithms.panel.network import Network
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.truth import Truth
from mirgraph.errors import InputError

WHAT_IT_HOLDS = {
    "dann": "it compares each new patient with the training patients, so it holds their values and outcomes",
    "xgboost": "its trees split at training patients' values",
}


def _refusal(panel: Panel, name: str) -> InputError:
    reason = WHAT_IT_HOLDS.get("dann" if name == "clinical" else name, "its scaling holds training patients' values")
    offer = "A sparse model of miRNAs can be shared, but this panel has none. Fit it again, on a cohort with miRNAs."
    if "sparse" in panel.models:
        truth, items = Truth.of(panel.visits), ", ".join(panel.items("sparse"))
        own, other = (truth.ranking(panel.visits[each].to_numpy()).auc for each in ("sparse", name))
        offer = (
            f"Share the sparse model instead, with `--use sparse`: it is a formula of {items}, "
            f"with a cross-validated {truth.measure} of {own:.3f} against {other:.3f}."
        )
    return InputError(f"A panel that is {summary.title(panel, name)} cannot be shared: {reason}. {offer}")


def without_patients(panel: Panel, name: str | None = None) -> Panel:
    """One model, with what scoring needs and nothing else. It is built anew, so that no field is copied unseen."""
    model, name = panel.model(name), name or panel.kept
    if not model.learner.is_formula:
        raise _refusal(panel, name)
    features, items, nothing = model.learner.features, panel.items(name), pd.DataFrame()
    coding = Coding(
        [panel.coding.items[feature] for feature in features],
        [panel.coding.levels[feature] for feature in features],
        {item: levels for item, levels in panel.coding.categories.items() if item in items},
    )
    # The calibrator of Ct values may be one patient, so levels are counted from a whole cycle instead.
    cycles = {item: float(round(level)) for item, level in panel.calibration.items() if item in items}
    shifts = np.array([cycles.get(item, 0) - panel.calibration.get(item, 0) for item in coding.items])
    learner = Learner(np.arange(len(features)), model.learner.scaler.times(2.0**shifts), model.learner.fitted)
    return Panel(
        cohort=panel.cohort,
        outcome=panel.outcome,
        settings=PanelSettings(keep=name, size=panel.settings.size, prevalence=panel.settings.prevalence),
        coding=coding,
        mirnas={item: mirna for item, mirna in panel.mirnas.items() if item in items},
        id_column="",
        visit_column=None,
        references=panel.references,
        calibration=cycles,
        models={name: replace(model, learner=learner)},
        kept=name,
        **dict.fromkeys(["visits", "values", "screening", "collinearity", "sizes", "choices", "holdout"], nothing),
        network=Network(nothing, nothing, 0),
        notes=panel.notes if panel.is_shared else [cross_validated(replace(panel, kept=name, external=nothing))],
        disease_id=panel.disease_id,
        disease=panel.disease,
        scale=panel.scale,
        ratios=panel.ratios,
    )
