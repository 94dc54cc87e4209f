import logging
import os
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

import mirgraph
from mirgraph.api.demo.example import load_example
from mirgraph.cli.main import run
from mirgraph.etl.simulation.folder import write_folder
from mirgraph.etl.simulation.world import World
from mirgraph.graph.catalog import read_catalog
from mirgraph.graph.runs import read_runs
from mirgraph.graph.server import process
from mirgraph.graph.server.config import BRIEF_JAVA, neo4j_conf
from mirgraph.graph.store import Graph
from tests.support import wipe

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
MARK_RESIDUE = Graph.mark_residue
KEPT_SETTINGS = ("MIRGRAPH_TEST_", "MIRGRAPH_CACHE_DIR", "MIRGRAPH_MAVEN_URL")
KEEP_PLANS = "dbms.cypher.min_replan_interval=1000h\n"
"""Tests empty and fill a graph all the time, and each time Neo4j would plan every statement again."""
LONG_GROUPS = ["small", "cooling", "real", "test_install", "test_external"]
"""Workers take these first, so that short groups even out the end."""


def _group(item):
    """The tests of a group share a worker, so that each graph is loaded, and its statements are planned, once."""
    if item.get_closest_marker("cools_server"):
        return "cooling"
    if "real" in item.fixturenames:
        return "real"
    return "small" if "small_server" in item.fixturenames else item.path.stem


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    def order(item):
        place = LONG_GROUPS.index(_group(item)) if _group(item) in LONG_GROUPS else len(LONG_GROUPS)
        return place, "graph" in item.fixturenames, item.path

    items.sort(key=order)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MIRGRAPH_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which MIRGRAPH_TEST_NO_SKIPS forbids.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's own graph or data folder, or reaches a publisher."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith("MIRGRAPH_") and not name.startswith(KEPT_SETTINGS)
        ]:
            patch.delenv(name)
        patch.setenv("MIRGRAPH_HOME", str(tmp_path_factory.mktemp("unused")))
        patch.setenv("MIRGRAPH_OFFLINE", "1")
        patch.setenv("JAVA_TOOL_OPTIONS", " ".join(BRIEF_JAVA))
        patch.setattr(process, "neo4j_conf", lambda *ports: neo4j_conf(*ports) + KEEP_PLANS)
        patch.setenv("MIRGRAPH_DOWNLOAD_DIR", str(tmp_path_factory.mktemp("downloads")))
        # Rewriting a store takes a new server, so only the tests of it, which ask for `erasing`, wait for that.
        patch.setattr(Graph, "mark_residue", lambda graph, residue: None)
        yield
        assert not mirgraph.stop(mirgraph.connect()), "a test started a server without asking for a graph"


@pytest.fixture
def erasing(monkeypatch):
    """Removed patients are erased from the server's files, as they are for users."""
    monkeypatch.setattr(Graph, "mark_residue", MARK_RESIDUE)


@pytest.fixture(scope="session")
def reference():
    """The folder of real data, with `data/` and `benchmarks/` in it."""
    if not os.environ.get("MIRGRAPH_TEST_DATA"):
        pytest.skip("MIRGRAPH_TEST_DATA names no folder of real data")
    return Path(os.environ["MIRGRAPH_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The simulated data folder."""
    return write_folder(tmp_path_factory.mktemp("example"), World())


def _server(name, tmp_path_factory):
    """With MIRGRAPH_TEST_HOME, servers stay up between runs of the tests, which saves their start."""
    kept = os.environ.get("MIRGRAPH_TEST_HOME")
    home = (
        Path(kept, os.environ.get("PYTEST_XDIST_WORKER", ""), name) if kept else tmp_path_factory.mktemp("home") / name
    )
    graph = mirgraph.connect(home)
    if name != "real":
        home.mkdir(parents=True, exist_ok=True)
        graph.server.simulated_marker.touch()
    yield graph
    if not kept:
        mirgraph.stop(graph)


@pytest.fixture(scope="session")
def small_server(tmp_path_factory):
    yield from _server("a small graph", tmp_path_factory)


@pytest.fixture(scope="session")
def real_server(tmp_path_factory):
    for graph in _server("real", tmp_path_factory):
        # As for users: a million edges repay the optimising compiler, and need plans that follow the graph's growth.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("JAVA_TOOL_OPTIONS", "")
            patch.setattr(process, "neo4j_conf", neo4j_conf)
            graph.server.start()
        yield graph


@pytest.fixture
def graph(small_server, monkeypatch):
    """An empty graph, which commands use too."""
    monkeypatch.setenv("MIRGRAPH_HOME", str(small_server.home))
    wipe(small_server)
    return small_server


@pytest.fixture(scope="session")
def loaded_example():
    return {}


@pytest.fixture
def simulated(small_server, example, loaded_example, monkeypatch):
    """The simulated example with no runs, which commands use too. If a test changed it, its steps are replayed."""
    monkeypatch.setenv("MIRGRAPH_HOME", str(small_server.home))
    if runs := read_runs(small_server):
        mirgraph.delete_runs(small_server, [each.id for each in runs])

    def state():
        return read_catalog(small_server), small_server.rows("RETURN COUNT { () }, COUNT { ()-->() }")

    if loaded_example.get("state") != state():
        wipe(small_server)
        if "steps" in loaded_example:
            with small_server.writing():
                small_server.apply(loaded_example["steps"])
        else:
            with mock.patch.object(small_server, "apply", wraps=small_server.apply) as apply:
                load_example(small_server, example)
            loaded_example["steps"] = [step for call in apply.call_args_list for step in call.args[0]]
        loaded_example["state"] = state()
    return small_server


@pytest.fixture
def real(real_server, reference, monkeypatch):
    """All public sources of the real data folder, which commands use too. Tests only add to it."""
    monkeypatch.setenv("MIRGRAPH_HOME", str(real_server.home))
    mirgraph.load(real_server, "all", data_dir=reference / "data/mirror")
    return real_server


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. An unexpected exception, which users would see as a traceback, fails the test."""
    log = logging.getLogger("mirgraph")

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            run([str(each) for each in arguments])
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    yield call
    log.handlers, log.propagate = [], True
    logging.getLogger("mirgraph.api").setLevel(logging.NOTSET)
