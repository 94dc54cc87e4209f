"""The report on a biomarker panel."""

from pathlib import Path

import pandas as pd

from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.formula import formula, formula_models, terms
from mirgraph.algorithms.panel.headline import headline
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.reports import panel_figures, panel_validation
from mirgraph.reports.page import write_page

LISTED_FEATURES = 300
PLOTTED_FEATURES = 9
HEADINGS = {
    "c_index": "C-index",
    "auc": "AUC",
    "ppv": "PPV",
    "npv": "NPV",
    "brier": "Brier score",
    "observed_over_expected": "observed / expected",
    "folds_sparse": "share that chose it for the sparse model",
    "if_missing": "the item's value, if missing",
    "auc_low": "95% from",
    "auc_high": "to",
    "auc_test": "test AUC",
    "low": "95% from",
    "high": "to",
    "rho_p": "p of rho",
    "sensitivity_at_90": "sensitivity at 0.9 specificity",
    "mirna": "miRNA",
    "folds": "share of folds that chose it",
    "missing": "share missing",
    "known": "known for this disease",
    "other_diseases": "other diseases it is reported for",
    "k2": "K²",
    "sd": "SD",
    "mean_and_sd": "mean ± SD",
    "p_parametric": "p, t-test or ANOVA",
    "p_rank": "p, Mann-Whitney or Kruskal-Wallis",
}


def _of_training(panel: Panel) -> dict[str, object]:
    nodes = panel.network.patients
    cases = nodes["patient"].map(panel.visits.groupby("patient")["case"].any())
    screening = panel.screening.sort_values("p", kind="stable")
    # A formula picks its items by itself, whatever the screening decides.
    screening = screening.drop(columns=["decision"] * panel.model().learner.is_formula)
    screening = screening.drop(columns=["folds_sparse"] * (panel.kept == "sparse")).round({"rho": 3, "missing": 3})
    return {
        "clusters": cases.groupby(nodes["cluster"]).agg(patients="size", cases="sum").reset_index(),
        "chosen": screening[screening["item"].isin(panel.features())],
        "screening": screening.head(LISTED_FEATURES),
        "plotted": panel.features()[:PLOTTED_FEATURES],
    }


def write_panel_report(panel: Panel, path: str | Path) -> Path:
    """One self-contained page. It plots patients' values, without their names, so only its owner can read it."""

    def readable(frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.copy()
        for column in frame.columns.intersection(["model", "first", "second"]):
            frame[column] = [summary.title(panel, name) for name in frame[column]]
        return frame.rename(columns=lambda column: HEADINGS.get(column, column.replace("_", " ")))

    kind = "Prognostic" if panel.outcome.event else "Biomarker"
    markers = panel.markers.drop(columns=["known"] * (not panel.disease), errors="ignore")
    return write_page(
        "panel.html",
        path,
        title=f"{kind} panel for {panel.disease or panel.cohort}",
        private=True,
        panel=panel,
        summary=summary,
        figures=panel_figures,
        readable=readable,
        validation=panel_validation,
        markers=markers.drop(columns=["item"] * bool(panel.ratios), errors="ignore"),
        notes=[note for note in panel.notes if panel.left_out.empty or not note.startswith("Left out")],
        answer=headline(panel),
        formulas={name: (formula(panel, name), terms(panel, name)) for name in formula_models(panel)},
        **({} if panel.is_shared else _of_training(panel)),
    )
