"""The simulated example, in a graph of its own."""

from pathlib import Path

from mirgraph import settings
from mirgraph.api.comparison.comparing import compare
from mirgraph.api.database.connection import connect
from mirgraph.api.etl.loading import load
from mirgraph.api.methods.scoring import score
from mirgraph.etl.simulation.folder import DISEASE, RELATED_DISEASE, write_folder
from mirgraph.etl.simulation.world import World
from mirgraph.graph.server.process import DEMO_FOLDER, Server
from mirgraph.graph.store import Graph

NAME = "simulated"
"""Of the example's study, cohort and validation source."""


def load_example(graph: Graph, folder: Path) -> None:
    """Load a folder that `write_folder` made."""
    load(graph, "all", data_dir=folder)
    load(graph, "associations", folder / "associations", name=NAME, use="validation")
    load(graph, "expression", folder / "expression", study=NAME)
    load(graph, "patients", folder / "patients", cohort=NAME)


def load_comparisons(graph: Graph, folder: Path) -> None:
    """Load and compare the example's case-control studies, and load its result table."""
    for platform in ("sequencing", "array"):
        load(graph, "expression", folder / platform, study=f"{NAME} {platform}")
        compare(
            graph, f"{NAME} {platform}", by="group", case="tumour", control="normal", disease=DISEASE, material="tissue"
        )
    table = dict(name=f"{NAME} result table", disease=RELATED_DISEASE, material="tissue", cases=15, controls=15)
    load(graph, "comparison", folder / "comparison", **table)  # type: ignore[arg-type]


def demo() -> Graph:
    """Load and score the simulated example in the folder `demo` of MIRGRAPH_HOME, and return its graph."""
    home = settings.home()
    server = Server(home if Server(home).simulated_marker.exists() else home / DEMO_FOLDER)
    folder = write_folder(server.home / "example", World())
    server.simulated_marker.write_text("All data in this home is simulated.\n")
    graph = connect(server.home)
    load_example(graph, folder)
    load_comparisons(graph, folder)
    score(graph, "measured", diseases=[DISEASE, RELATED_DISEASE], top=20)
    for method in ("fmsm", "ensemble"):
        score(graph, method, top=20)
    return graph
