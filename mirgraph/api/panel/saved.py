"""Saving, sharing and opening a fitted panel, and its report."""

import logging
from dataclasses import replace
from pathlib import Path

from mirgraph.algorithms.panel.dann import DANN, References
from mirgraph.algorithms.panel.items import Coding
from mirgraph.algorithms.panel.learners import Learner, Linear, Model
from mirgraph.algorithms.panel.network import Network
from mirgraph.algorithms.panel.outcome import Outcome
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.ratios import Ratios
from mirgraph.algorithms.panel.rbf import RBF
from mirgraph.algorithms.panel.scaling import Scaler
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.sharing import without_patients
from mirgraph.algorithms.stats.trees import Trees
from mirgraph.api.runs.records import PANEL_METHOD
from mirgraph.errors import InputError
from mirgraph.graph.runs import read_model, read_runs
from mirgraph.graph.store import Graph, reads
from mirgraph.model_file import ModelKind, load_model, save_model

log = logging.getLogger(__name__)
PANEL_MODEL = ModelKind(
    Panel,
    {
        Panel: "panel",
        PanelSettings: "panel/settings",
        Outcome: "panel/outcome",
        Coding: "panel/coding",
        Model: "panel/model",
        Learner: "panel/learner",
        Scaler: "panel/scaler",
        Linear: "panel/linear",
        DANN: "panel/dann",
        RBF: "panel/rbf",
        References: "panel/references",
        Network: "panel/network",
        Ratios: "panel/ratios",
        Trees: "trees",
    },
    "mirgraph panel fit --out",
)


def save_panel(panel: Panel, path: str | Path) -> Path:
    """Write a panel to a file that only its owner can read, since it holds the training patients' values."""
    save_model(panel, PANEL_MODEL, path, private=True)
    log.info(
        "Saved the panel to %s. It holds the training patients' ids, values and outcomes, so only you can read it. "
        "`mirgraph panel share` writes one that holds none.",
        path,
    )
    return Path(path)


def share_panel(panel: Panel, path: str | Path, *, use: str | None = None) -> Path:
    """Write one model of a panel to a file that holds no patient's id or values. Only a formula can be shared."""
    return save_model(without_patients(panel, use), PANEL_MODEL, path)


def load_panel(source: str | Path | bytes) -> Panel:
    """Open a saved panel."""
    return load_model(source, PANEL_MODEL)


@reads
def stored_panel(graph: Graph, cohort: str) -> Panel:
    """The panel that was last fitted on a cohort or study and written to the graph."""
    runs = [run for run in read_runs(graph) if run.method == PANEL_METHOD]
    typed = cohort.strip().casefold()
    runs = [run for run in runs if run.context == cohort] or [
        run for run in runs if str(run.context).casefold() in (typed, f"tcga-{typed}")
    ]
    if not (runs and (content := read_model(graph, runs[-1]))):
        raise InputError(f"The graph holds no panel of {cohort}. Run `mirgraph panel fit` with --disease.")
    return load_panel(content)


def panel_report(panel: Panel, path: str | Path, *, prevalence: float | None = None) -> Path:
    """Write the panel's HTML report. `prevalence` is the share of cases at which it gives predictive values."""
    from mirgraph.reports.panel import write_panel_report

    if prevalence is not None:
        panel = replace(panel, settings=replace(panel.settings, prevalence=prevalence))
    return write_panel_report(panel, path)
