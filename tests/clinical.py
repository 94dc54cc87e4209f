"""Simulated cohorts and paired studies, as algorithms see them."""

import numpy as np
import pandas as pd

from benchmarks.simulated_cohort import THRESHOLD, as_cohort
from mirgraph.algorithms.measurements import Assay, Study
from mirgraph.algorithms.panel.fitting import build_panel
from mirgraph.algorithms.panel.outcome import define_outcome
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.table import prepare

GENES = [f"g{number:03d}" for number in range(300)]


def prepared(frame, outcome="t_score", below=THRESHOLD, **settings):
    cohort, chosen = as_cohort(frame), PanelSettings(**settings)
    return prepare(cohort, define_outcome(cohort, outcome, below, None, chosen), chosen)


def quick_panel(frame, **settings):
    return build_panel(as_cohort(frame), "t_score", PanelSettings(**{"folds": 3} | settings), case_below=THRESHOLD)


def prognostic_panel(frame, **settings):
    return build_panel(as_cohort(frame), "os_months", PanelSettings(**{"folds": 3} | settings), event="dead")


def assay(values, scale="linear", unit=""):
    return Assay(values, pd.Series(values.columns, values.columns), scale, unit)


def paired_study(tissue, size=40, seed=0):
    """miRNA m<k> follows its host gene g<k>, and everything follows the tissue, a number."""
    shared, rng = np.random.default_rng(99), np.random.default_rng([tissue, seed])
    shifts = shared.normal(0, 1.2, (9, len(GENES)))[tissue]
    changes = shifts + rng.normal(0, 0.7, (size, len(GENES)))
    genes = shared.normal(7, 2.5, len(GENES)) + changes
    mirnas = 8 + changes[:, :6] + rng.normal(0, 0.2, (size, 6))
    names = [f"t{tissue}s{seed}-{number:02d}" for number in range(size)]
    return Study(
        f"tissue{tissue}",
        pd.DataFrame({"patient": names}, names),
        assay(pd.DataFrame(2**mirnas, names, [f"m{k}" for k in range(6)]), unit="RPM"),
        assay(pd.DataFrame(2**genes, names, GENES)),
    )
