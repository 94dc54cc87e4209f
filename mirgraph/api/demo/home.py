"""The home of the simulated example. Its server is started first, since the rest takes seconds to import."""

from typing import TYPE_CHECKING

from mirgraph import settings
from mirgraph.graph.server.process import DEMO_FOLDER, Server

if TYPE_CHECKING:
    from mirgraph.graph.store import Graph


def demo() -> "Graph":
    """Load and score the simulated example in the folder `demo` of MIRGRAPH_HOME, and return its graph."""
    home = settings.home()
    server = Server(home if Server(home).simulated_marker.exists() else home / DEMO_FOLDER)
    server.home.mkdir(parents=True, exist_ok=True)
    server.simulated_marker.write_text("All data in this home is simulated.\n")
    is_new = not server.has_store
    server.start_early()

    from mirgraph.api.database.connection import connect
    from mirgraph.api.demo.example import build_example

    build_example(graph := connect(server.home), is_new=is_new)
    return graph
