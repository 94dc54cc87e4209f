"""What the simulated example loads, compares and scores."""

from importlib import import_module
from pathlib import Path

from mirgraph.api.etl.loading import Load, load_together
from mirgraph.api.methods.scoring import score
from mirgraph.etl.simulation.folder import DISEASE, RELATED_DISEASE, write_folder
from mirgraph.etl.simulation.world import World
from mirgraph.graph.store import Graph

NAME = "simulated"
"""Of the example's study, cohort and validation source."""
RESULT_TABLE = dict(name=f"{NAME} result table", disease=RELATED_DISEASE, material="tissue", cases=15, controls=15)
PLATFORMS = ("sequencing", "array")
CONTRAST = dict(by="group", case=["tumour"], control=["normal"], disease=DISEASE, material="tissue")
SLOW_IMPORTS = ("xgboost", "mirgraph.algorithms.methods.fmsm", "mirgraph.algorithms.methods.ensemble.method")
"""They are imported while the server starts."""


def _example(folder: Path) -> list[Load]:
    return [
        ("all", folder, {}),
        ("associations", folder / "associations", dict(name=NAME, use="validation")),
        ("expression", folder / "expression", dict(study=NAME)),
        ("patients", folder / "patients", dict(cohort=NAME)),
    ]


def _case_control(folder: Path) -> list[Load]:
    loads: list[Load] = [("comparison", folder / "comparison", RESULT_TABLE)]
    for platform in PLATFORMS:
        contrast = CONTRAST | dict(name=f"{NAME} {platform} tumour vs normal")
        loads.append(("expression", folder / platform, dict(study=f"{NAME} {platform}", contrast=contrast)))
    return loads


def load_example(graph: Graph, folder: Path) -> None:
    """Load a folder that `write_folder` made."""
    load_together(graph, _example(folder))


def load_comparisons(graph: Graph, folder: Path) -> None:
    """Load and compare the example's case-control studies, and load its result table."""
    load_together(graph, _case_control(folder))


def build_example(graph: Graph, *, is_new: bool) -> None:
    folder = write_folder(graph.home / "example", World())
    for name in SLOW_IMPORTS:
        import_module(name)
    # As one change, since most of the time goes on a new server's planning of each statement.
    load_together(graph, _example(folder) + _case_control(folder), is_new=is_new)
    score(graph, "measured", diseases=[DISEASE, RELATED_DISEASE], top=20)
    for method in ("fmsm", "ensemble"):
        score(graph, method, top=20)
