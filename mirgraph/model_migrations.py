"""Bringing the manifest of a saved model up to the present format. Each step is fixed once it is released."""

from collections.abc import Callable
from typing import Any

# Format 1 named parts by their classes.
TAGS_OF_1 = {
    "Trained": "ensemble",
    "Scorer": "ensemble/scorer",
    "ExpressionModel": "expression",
    "ExpressionSettings": "expression/settings",
    "Regressors": "expression/regressors",
    "Normaliser": "expression/normaliser",
    "Panel": "panel",
    "PanelSettings": "panel/settings",
    "Outcome": "panel/outcome",
    "Coding": "panel/coding",
    "Model": "panel/model",
    "Learner": "panel/learner",
    "Scaler": "panel/scaler",
    "Linear": "panel/linear",
    "DANN": "panel/dann",
    "RBF": "panel/rbf",
    "References": "panel/references",
    "Network": "panel/network",
    "Trees": "trees",
}
FEATURES_OF_1 = {
    "kin/twins": "kin/companions",
    "kin/twins missing": "kin/companions missing",
    "kin/clannish": "kin/share with relatives",
}


def _from_1(value: Any) -> Any:
    """Parts get their tags, and an ensemble its feature version and its features' present names."""
    match value:
        case {"class": name, "fields": saved}:
            tag, saved = TAGS_OF_1[name], {key: _from_1(part) for key, part in saved.items()}
            if tag == "ensemble":
                saved["feature_version"] = 1
            if tag == "ensemble/scorer":
                saved["names"] = {"list": [FEATURES_OF_1.get(each, each) for each in saved["names"]["list"]]}
            return {"part": tag, "fields": saved}
        case {"mapping": saved}:
            return {"mapping": {key: _from_1(part) for key, part in saved.items()}}
        case {"list": saved}:
            return {"list": list(map(_from_1, saved))}
        case {"tuple": saved}:
            return {"tuple": list(map(_from_1, saved))}
    return value


def _from_2(value: Any) -> Any:
    """Format 3 only adds fields with defaults. Its number tells an older mirgraph to ask for an upgrade."""
    return value


MIGRATIONS: dict[int, Callable[[Any], Any]] = {1: _from_1, 2: _from_2}
"""For each format, the step that takes its model to the next."""
