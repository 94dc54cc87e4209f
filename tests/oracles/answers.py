"""What other Python packages say of the simulated patients.tsv: python answers.py > python.tsv

It needs scikit-survival, dcurves, pmvalsampsize and rna-genorm, which the tests do not.
"""

import numpy as np
import pandas as pd
from dcurves import dca
from genorm import genorm, m_measure
from pmvalsampsize.pmvalsampsize import pmvalsampsize
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.util import Surv

HORIZON, THRESHOLDS = 13, [0.1, 0.3, 0.5]


def say(name, values):
    print(name, " ".join(f"{value:.12g}" for value in np.ravel(values)), sep="\t")


rows = pd.read_csv("patients.tsv", sep="\t")
outcome = Surv.from_arrays(rows["event"] == 1, rows["exact"])
say("auc in time", cumulative_dynamic_auc(outcome, outcome, rows["risk"], [HORIZON])[0])
say("brier in time", brier_score(outcome, outcome, 1 - rows[["risk"]], [HORIZON])[1])
for name, options in (
    ("net benefit", dict(outcome="case")),
    ("net benefit in time", dict(outcome="event", time=HORIZON, time_to_outcome_col="time")),
):
    curves = dca(rows.copy(), modelnames=["risk"], thresholds=THRESHOLDS, **options)
    say(name, curves.query("model == 'risk'")["net_benefit"])

sizes = pmvalsampsize("b", prevalence=0.2, cstatistic=0.8, lpnormal=(-1.8, 1.3), noprint=True)
say("study size", [row[1] for row in sizes["results_table"][:3]])

levels = 2 ** rows[["a", "b", "c", "d"]]
# It divides by n, where geNorm's authors divide by n - 1.
say("genorm", m_measure(levels) * np.sqrt(len(rows) / (len(rows) - 1)))
say("genorm kept", [name in genorm(levels, n_stop=count)[0] for count in (3, 2) for name in levels])
