"""The answer, in a clinician's words."""

import numpy as np
import pandas as pd

from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.truth import Truth
from mirgraph.algorithms.panel.usefulness import predictive_values

NEARLY_PERFECT = 0.99
WORKING_CUTOFF = 0.5
"""A cut-off with a lower sensitivity or specificity than this has not carried over."""
SMALLEST_GROUP = 0.1
"""Nor has one that made halves in training, and now leaves less than this share in a risk group."""


def _subject(panel: Panel) -> str:
    mirnas = sum(item in panel.mirnas for item in panel.items())
    counts = {"miRNA": mirnas, "clinical item": len(panel.items()) - mirnas}
    parts = (f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
    return f"This panel of {' and '.join(parts)}"


def _against_clinical(panel: Panel, rows: pd.DataFrame, truth: Truth) -> str:
    if "clinical" not in rows or panel.kept == "clinical":
        return ""
    test = truth.compare(rows[panel.kept].to_numpy(), rows["clinical"].to_numpy())
    word = "not clearly better" if test.difference > 0 else "no better"
    if test.p < summary.SIGNIFICANT:
        word = "better" if test.difference > 0 else "worse"
    return f", which is {word} than the clinical items alone"


def _answer(panel: Panel, rows: pd.DataFrame, subject: str, tested: str) -> str:
    truth, positive = Truth.of(rows), rows[f"{panel.kept}_positive"].to_numpy()
    area = truth.ranking(rows[panel.kept].to_numpy())
    digits = 3 if area.auc > NEARLY_PERFECT else 2
    figure = f"{truth.measure} {area.auc:.{digits}f}, 95% interval {area.low:.{digits}f} to {area.high:.{digits}f}"
    if not area.low > 0.5:
        task = "foretells who has the event first" if truth.follow_up else "tells cases from controls"
        return f"{subject} is of no proven use: {tested}, it {task} no better than chance ({figure})."
    rival = _against_clinical(panel, rows, truth)
    sensitivity, specificity = truth.share(positive, truth.case).value, truth.share(~positive, ~truth.case).value
    if truth.follow_up:
        is_off = min(positive.mean(), 1 - positive.mean()) < SMALLEST_GROUP
    else:
        is_off = min(sensitivity, specificity) < WORKING_CUTOFF
    if is_off and rows is panel.external:
        return (
            f"{subject} ranks patients better than chance {tested} ({figure}), but its cut-off does not hold there: "
            f"it finds {sensitivity:.0%} of the cases and wrongly flags {1 - specificity:.0%} of the others."
        )
    if truth.follow_up:
        high, low = truth.observed(positive), truth.observed(~positive)
        return (
            f"{subject} sorts patients by their outlook: {tested}, the risk of {panel.outcome} was {high:.0%} in "
            f"those it calls high-risk and {low:.0%} in the others ({figure}){rival}."
        )
    return (
        f"{subject} finds {sensitivity:.0%} of the cases and wrongly flags {1 - specificity:.0%} of the controls "
        f"{tested} ({figure}){rival}."
    )


def cross_validated(panel: Panel) -> str:
    tested = f"in cross-validation on {panel.visits['patient'].nunique():,} patients"
    return _answer(panel, panel.visits, "It" if len(panel.external) else _subject(panel), tested)


def _at_prevalence(panel: Panel, rows: pd.DataFrame) -> list[str]:
    truth, positive, prevalence = Truth.of(rows), rows[f"{panel.kept}_positive"].to_numpy(), panel.settings.prevalence
    shares = truth.share(positive, truth.case).value, truth.share(~positive, ~truth.case).value
    right = predictive_values(*shares, prevalence)
    if not prevalence or np.isnan(right).any():
        return []
    return [
        f"Where {100 * prevalence:g}% of those tested are cases, {right[0]:.1%} of positive results would be right, "
        f"and {right[1]:.1%} of negative ones."
    ]


def headline(panel: Panel) -> list[str]:
    """Its first sentence is the answer, from the external patients if there are any."""
    internal = panel.notes[:1] if panel.is_shared else [cross_validated(panel)]
    if len(rows := panel.external):
        tested = f"in {len(rows):,} independent samples from {panel.settings.external!r}"
        return [_answer(panel, rows, _subject(panel), tested), *_at_prevalence(panel, rows), *internal]
    if panel.is_shared:
        return internal
    return [*internal, *_at_prevalence(panel, panel.visits), "It has not been tested on independent patients."]
