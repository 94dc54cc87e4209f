"""A regression, written out so that anyone can apply it."""

import numpy as np
import pandas as pd

from mirgraph.algorithms.panel.items import ORDERED
from mirgraph.algorithms.panel.learners import Linear
from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.ratios import LOWEST_RATIO

CONSTANT = "constant"


def terms(panel: Panel, name: str) -> pd.DataFrame:
    """term, its coefficient in the score, and the item's value if missing. The first is the constant."""
    model = panel.model(name)
    scaler, fitted = model.learner.scaler, model.learner.fitted
    assert isinstance(fitted, Linear)
    start, width = scaler.span
    slopes = model.calibration.slopes[0] * fitted.slopes / width
    constant = model.calibration.slopes[0] * fitted.bias + model.calibration.bias - slopes @ start
    names = [
        f"[{item}]" if np.isnan(offset) else f"ln([{item}]{f' + {offset:g}' * bool(offset)})"
        for item, offset in zip(panel.features(name), scaler.offset, strict=True)
    ]
    return pd.DataFrame(
        {"term": [CONSTANT, *names], "coefficient": [constant, *slopes], "if_missing": [np.nan, *scaler.median]}
    )


def formula(panel: Panel, name: str) -> list[str]:
    """Lines that give the score, the risk, and what the items stand for."""
    model, (constant, *rows) = panel.model(name), terms(panel, name).itertuples()
    parts = "".join(f" {'-' if row.coefficient < 0 else '+'} {abs(row.coefficient):.5g} * {row.term}" for row in rows)
    risk = "1 - exp(-exp(score))" if model.timed else "1 / (1 + exp(-score))"
    lines = [
        f"score = {constant.coefficient:.5g}{parts}",
        f"risk = {risk}, where a case means {panel.outcome}; {model.cutoff:.3f} or more is positive.",
    ]
    if any(panel.coding.levels[feature] for feature in model.learner.features):
        lines.append("A term such as [sex = male] is 1 if it is true, and else 0.")
    if any(ORDERED.search(feature) for feature in set(panel.features(name)) & set(panel.items(name))):
        lines.append("A stage or a grade counts as its number: IIIA is 3.")
    if not panel.mirnas.keys() & set(panel.items(name)):
        return lines
    if panel.ratios:
        lines.append(
            f"Each miRNA, with its arms summed, is its log2 ratio to the geometric mean of "
            f"{', '.join(panel.ratios.references)}, and at least {LOWEST_RATIO:g}. On qPCR that is minus delta Ct."
        )
    elif panel.references:
        levels = (
            f"{panel.calibration[item]:.4g} for {item}" for item in panel.items(name) if item in panel.calibration
        )
        lines.append(
            f"Each miRNA is 2^-(delta Ct - c), with delta Ct against {', '.join(panel.references)}; c is "
            f"{', '.join(levels)}."
        )
    return lines


def formula_models(panel: Panel) -> list[str]:
    """The panel itself, if it has a formula, and the sparse model."""
    names = dict.fromkeys([panel.kept, "sparse"])
    return [name for name in names if name in panel.models and panel.model(name).learner.is_formula]
