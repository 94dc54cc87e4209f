"""The simulated example, in a graph of its own."""

from importlib import import_module
from pathlib import Path

from mirgraph import settings
from mirgraph.api.comparison.comparing import compare
from mirgraph.api.database.connection import connect
from mirgraph.api.etl.loading import Load, load_together
from mirgraph.api.methods.scoring import score
from mirgraph.etl.simulation.folder import DISEASE, RELATED_DISEASE, write_folder
from mirgraph.etl.simulation.world import World
from mirgraph.graph.server.process import DEMO_FOLDER, Server
from mirgraph.graph.store import Graph

NAME = "simulated"
"""Of the example's study, cohort and validation source."""
RESULT_TABLE = dict(name=f"{NAME} result table", disease=RELATED_DISEASE, material="tissue", cases=15, controls=15)
PLATFORMS = ("sequencing", "array")
SLOW_IMPORTS = ("sklearn.base", "statsmodels.nonparametric.smoothers_lowess", "mirgraph.algorithms.methods.fmsm")
"""They are imported while the server starts."""


def _example(folder: Path) -> list[Load]:
    return [
        ("all", folder, {}),
        ("associations", folder / "associations", dict(name=NAME, use="validation")),
        ("expression", folder / "expression", dict(study=NAME)),
        ("patients", folder / "patients", dict(cohort=NAME)),
    ]


def _case_control(folder: Path) -> list[Load]:
    studies: list[Load] = [("expression", folder / each, dict(study=f"{NAME} {each}")) for each in PLATFORMS]
    return [*studies, ("comparison", folder / "comparison", RESULT_TABLE)]


def _compare(graph: Graph) -> None:
    for platform in PLATFORMS:
        compare(
            graph, f"{NAME} {platform}", by="group", case="tumour", control="normal", disease=DISEASE, material="tissue"
        )


def load_example(graph: Graph, folder: Path) -> None:
    """Load a folder that `write_folder` made."""
    load_together(graph, _example(folder))


def load_comparisons(graph: Graph, folder: Path) -> None:
    """Load and compare the example's case-control studies, and load its result table."""
    load_together(graph, _case_control(folder))
    _compare(graph)


def demo() -> Graph:
    """Load and score the simulated example in the folder `demo` of MIRGRAPH_HOME, and return its graph."""
    home = settings.home()
    server = Server(home if Server(home).simulated_marker.exists() else home / DEMO_FOLDER)
    folder = write_folder(server.home / "example", World())
    server.simulated_marker.write_text("All data in this home is simulated.\n")
    graph = connect(server.home)
    graph.start_early()
    for name in SLOW_IMPORTS:
        import_module(name)
    # As one change, since most of the time goes on a new server's planning of each statement.
    load_together(graph, _example(folder) + _case_control(folder))
    _compare(graph)
    score(graph, "measured", diseases=[DISEASE, RELATED_DISEASE], top=20)
    for method in ("fmsm", "ensemble"):
        score(graph, method, top=20)
    return graph
