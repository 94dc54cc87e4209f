"""Panels from TCGA: prognostic ones beside shuffled outcomes, and diagnostic ones on other laboratories' platforms.

`python -m benchmarks.panel_studies`
"""

from dataclasses import replace

import numpy as np
import pandas as pd

import mirgraph
from benchmarks.common import reference
from benchmarks.survival import tcga_graph
from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.api.common.names import Names
from mirgraph.api.panel.patients import read_patients
from mirgraph.api.panel.training import train

CANCERS, OUTCOME, SHUFFLES = ("TCGA-KIRC", "TCGA-LIHC", "TCGA-LUAD"), ["OS.time", "OS"], 10
TUMOURS = {"case": ("01",), "control": ("11",)}
LUNG = {"external": "lung", "external_outcome": "source_name", "external_control": ("*normal*",)}
TRANSFERS = (
    ("TCGA-LIHC", {"external": "liver", "external_outcome": "group"}),
    ("TCGA-LUAD", LUNG | {"external_case": ("*adenocarcinoma*",)}),
    ("TCGA-LUSC", LUNG | {"external_case": ("*squamous*",)}),
)
SHOWN = ["validation", "model", "c_index", "c_index_low", "c_index_high", "auc", "auc_low", "auc_high"]
SHOWN += ["sensitivity", "specificity", "calibration_slope"]


def show(title, fitted):
    print(f"\n{title}: {', '.join(fitted.panel.features())}\n{fitted.answer}\n{fitted.verdict}")
    print(fitted.performance.filter(SHOWN).round(3).to_string(index=False))


def shuffled(graph, study, rng):
    """Each model's C-index, and whether the panel is called useful, with every patient given another's outcome."""
    patients = read_patients(Names(graph), study=study).for_prognosis(OUTCOME, ())
    items = patients.cohort.items
    for _ in range(SHUFFLES):
        outcomes = items[OUTCOME].sample(frac=1, random_state=rng).set_axis(items.index)
        own = replace(patients, cohort=replace(patients.cohort, items=items.assign(**outcomes)))
        found = summary.performance(train(own, None, *OUTCOME, PanelSettings()).visits).set_index("model")
        yield found["c_index"].to_dict() | {"called useful": float(found["c_index_low"]["linear"] > 0.5)}


def main():
    with tcga_graph() as graph:
        studies = reference() / "data/studies"
        mirgraph.load(graph, "expression", studies / "case-control/liver_tissue_varghese", study="liver")
        mirgraph.load(graph, "expression", studies / "geo/GSE74190_family.soft.gz", study="lung")
        for study, external in TRANSFERS:
            show(study, mirgraph.fit_panel(graph, study=study, outcome="sample_type", parameters=TUMOURS | external))
        for study in CANCERS:
            show(study, mirgraph.fit_panel(graph, study=study, time=OUTCOME[0], event=OUTCOME[1]))
        rng = np.random.default_rng(0)
        chance = pd.DataFrame([each for study in CANCERS for each in shuffled(graph, study, rng)])
        print(f"\nShuffled {SHUFFLES} times each\n{chance.agg(['mean', 'sem', 'min', 'max']).round(3).to_string()}")


if __name__ == "__main__":
    main()
