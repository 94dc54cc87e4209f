"""From a cohort to a validated panel."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mirgraph.algorithms.left_out import LeftOut
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.dann import fit_first
from mirgraph.algorithms.panel.description import describe
from mirgraph.algorithms.panel.external import external_outcomes
from mirgraph.algorithms.panel.items import Coding
from mirgraph.algorithms.panel.learners import fit_linear
from mirgraph.algorithms.panel.models import model_names
from mirgraph.algorithms.panel.network import similarity_network
from mirgraph.algorithms.panel.outcome import define_follow_up, define_outcome
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.ratios import Ratios
from mirgraph.algorithms.panel.scaling import Scaler
from mirgraph.algorithms.panel.screening import Screen, spearman
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.algorithms.panel.table import TrainingTable, own_rows, prepare
from mirgraph.algorithms.panel.truth import Truth
from mirgraph.algorithms.panel.validation import validate
from mirgraph.errors import InputError

HEATMAP_FEATURES = 45
LARGEST_SIZE = 12


def build_panel(
    cohort: Cohort,
    outcome: str,
    settings: PanelSettings,
    *,
    event: str | None = None,
    case_below: float | None = None,
    case_above: float | None = None,
    external: Cohort | None = None,
    ratios: Ratios | None = None,
    left_out: LeftOut | None = None,
    withheld: Mapping[str, str] | None = None,
) -> Panel:
    """Fit the rival models, and validate them all on the same folds.

    With an `event`, the `outcome` is its follow-up time. `ratios` are those by which the cohort was converted.
    """
    if event is None:
        definition = define_outcome(cohort, outcome, case_below, case_above, settings)
    else:
        definition = define_follow_up(cohort, outcome, event, settings)
    left_out = left_out or LeftOut()
    table, coding, visits, notes = prepare(cohort, definition, settings, left_out, withheld)
    if external is not None:
        external_outcomes(definition, cohort.name, external, settings)
    kept = _wanted(table, cohort.name, settings, ratios)

    result, truth = validate(table, settings), Truth.of(visits)
    if kept == "best":
        kept = max(result.models, key=lambda name: truth.ranking(result.scores[name].to_numpy()).auc)
        notes.append("The panel was picked as the best of several on these folds, which flatters its figures a little.")
    screen, learner = Screen.of(table.x, table.severity, table.patients, settings), result.models[kept].learner
    screening = _decisions(table, coding, screen, settings).assign(folds=result.stability[kept])
    if "sparse" in result.models:
        screening["folds_sparse"] = result.stability["sparse"]
    # Signed as against the outcome itself, which runs against the severity where low values are the cases.
    screening["rho"] *= -1 if definition.below else 1
    if "dann" in result.models and kept != "sparse":
        notes += _screening_notes(screening, table.is_mirna[result.models["dann"].learner.features].any())

    used = np.unique(np.concatenate([model.learner.features for model in result.models.values()]))
    names = np.array(coding.names)
    shown = pd.unique(np.concatenate([learner.features, screen.ranked(~screen.sparse)]))[:HEATMAP_FEATURES]
    described = pd.unique(np.concatenate([learner.features, np.flatnonzero(~table.is_mirna)]))
    by_size = [(size, *truth.ranking(output)[:3]) for size, output in enumerate(result.by_size, 1)]
    own = own_rows(visits, bool(ratios))
    places = learner.scaler.scale(table.x[np.ix_(own, learner.features)])
    with threadpool_limits(1):
        panel = Panel(
            cohort=cohort.name,
            outcome=definition,
            settings=settings,
            coding=coding,
            mirnas=dict(cohort.mirnas),
            id_column=cohort.id_column,
            visit_column=cohort.visit_column,
            references=cohort.references,
            calibration=dict(cohort.calibration),
            models=result.models,
            kept=kept,
            visits=visits.reset_index(drop=True).join(result.scores),
            values=pd.DataFrame(table.x[:, used], columns=names[used]),
            screening=screening,
            collinearity=pd.DataFrame(table.x[:, shown], columns=names[shown]).corr("spearman").reset_index(drop=True),
            sizes=pd.DataFrame() if table.follow_up else _sizes(table, screen, settings),
            choices=result.choices,
            holdout=result.holdout,
            network=similarity_network(places, visits["patient"].to_numpy()[own], settings.clusters),
            notes=notes,
            scale=cohort.scale,
            ratios=ratios,
            accuracy_by_size=pd.DataFrame(by_size, columns=["size", "value", "low", "high"]),
            left_out=left_out.table,
            description=describe(pd.DataFrame(table.x[:, described], columns=names[described]), visits),
        )
    return panel if external is None else panel.validated_on(external)


def _wanted(table: TrainingTable, cohort: str, settings: PanelSettings, ratios: Ratios | None) -> str:
    """The model to keep. Networks and trees know only the training range, which another platform leaves."""
    names = model_names(table)
    if settings.keep not in (*names, "best", ""):
        lacking = "clinical item" if table.is_mirna.any() else "miRNA"
        reason = (
            "it cannot learn a time to an event" if settings.keep == "dann" else f"{cohort} has no usable {lacking}"
        )
        raise InputError(f"Cannot keep the model {settings.keep!r}: {reason}. Keep one of: {', '.join(names)}.")
    return settings.keep or ("sparse" if ratios and "sparse" in names and not table.follow_up else names[0])


def _screening_notes(screening: pd.DataFrame, has_mirna: bool) -> list[str]:
    if (screening["decision"] == "stand-in").any():
        return ["No item passed the screening. The strongest one stands in, and is probably there by chance."]
    if screening["mirna"].any() and not has_mirna:
        return [f"No miRNA is in the panel: {_why_no_mirna(screening)}. `--force` puts one in."]
    return []


def _why_no_mirna(screening: pd.DataFrame) -> str:
    passed = screening[screening["mirna"] & screening["decision"].str.match("collinear|beyond")].sort_values("p")
    if passed.empty:
        return "none passed the screening"
    others = f", and {len(passed) - 1:,} more were dropped too" if len(passed) > 1 else ""
    return f"{passed['item'].iloc[0]} passed the screening, but was dropped as {passed['decision'].iloc[0]}{others}"


def _decisions(table: TrainingTable, coding: Coding, screen: Screen, settings: PanelSettings) -> pd.DataFrame:
    names = coding.names
    chosen, displaced = screen.select(np.ones_like(table.forced), table.forced, settings)
    decision = np.select([screen.passed, screen.sparse], ["beyond max_items", "mostly missing"], "too weak").astype(
        object
    )
    decision[list(displaced)] = [f"collinear with {names[stronger]}" for stronger in displaced.values()]
    decision[chosen] = np.select([table.forced[chosen], screen.passed[chosen]], ["forced", "selected"], "stand-in")
    return pd.DataFrame(
        {
            "item": names,
            "mirna": table.is_mirna,
            "rho": screen.rho,
            "p": screen.p,
            "missing": np.isnan(table.x).mean(axis=0),
            "decision": decision.astype(str),
        }
    )


def _sizes(table: TrainingTable, screen: Screen, settings: PanelSettings) -> pd.DataFrame:
    """The paper's figure 3C: the fitted rho of ANN I and of linear regression as items are added, strongest first."""
    rows = []
    everything = replace(screen, passed=~screen.sparse)
    for inputs, limit in (("without collinear items", settings.collinear), ("with collinear items", 1.0)):
        loose = replace(settings, collinear=limit, max_items=LARGEST_SIZE)
        order = everything.select(np.ones_like(table.forced), table.forced, loose)[0][:LARGEST_SIZE]
        scaled = Scaler.of(table.x[:, order]).scale(table.x[:, order])
        for size in range(1, len(order) + 1):
            x = scaled[:, :size]
            models = fit_first(x, table.target, table.patients, settings.seed)[0], fit_linear(x, table.target)
            rho = spearman(np.column_stack([model.predict(x) for model in models]), table.severity)
            rows.append((inputs, size, *rho))
    return pd.DataFrame(rows, columns=["inputs", "size", "ann1", "linear"])
