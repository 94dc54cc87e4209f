"""Kills, a full disk and concurrent commands: the graph is always the old one or the new one."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import mirgraph
from mirgraph.errors import DatabaseError
from mirgraph.graph import steps, store
from mirgraph.graph.store import Graph
from tests.support import count

KILLED_CLIENT = """
import os, signal, sys
from mirgraph.cli.main import run
from mirgraph.graph import steps, store

moment, *arguments = sys.argv[1:]
if moment in ("staging", "applying"):
    store.ONE_TRANSACTION, steps.BATCH_COST = 0, 600
transact, edges_at_first = store.Graph.transact, []
STATE = f"MATCH {store.STATE} RETURN state.phase, COUNT {{ (:MirgraphPending) }}, COUNT {{ ()-->() }}"

def dying(self, work, *, write=False):
    def then_die(tx):
        result = work(tx)
        phase, pending, edges = tx.run(STATE).single()
        edges_at_first.append(edges)
        is_written = edges != edges_at_first[0]
        moments = {
            "before the commit": is_written,
            "after the commit": is_written and phase is None,
            "staging": pending > 1,
            "applying": is_written and pending > 0,
        }
        if moments[moment]:
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    return transact(self, then_die if write else work, write=write)

store.Graph.transact = dying
run(arguments)
"""
PAIRS = [(f"hsa-mir-{20001 + n // 3}{'abc'[n % 3]}", disease) for n in range(90) for disease in ("Stroke", "Asthma")]


@pytest.fixture
def action(request, simulated, tmp_path):
    """A command's words, a way to undo it, and what the graph shows before and after it."""
    if request.param == "load":
        (tmp_path / "lab.csv").write_text("miRNA,disease\n" + "".join(f"{a},{b}\n" for a, b in PAIRS))
        words = ["etl", "load", "associations", str(tmp_path / "lab.csv"), "--name", "lab", "--use", "training"]
        marks = "COUNT { (:Evidence {source: 'lab'})-[:SUPPORTS]->() }, "
        marks += "COUNT { ()-[a:ASSOCIATED_WITH]->() WHERE 'lab' IN a.sources }"
        marks, states = f"RETURN {marks}, COUNT {{ (:DataSet {{name: 'lab'}}) }}", [[0, 0, 0], [180, 180, 1]]
        undo = lambda: mirgraph.remove(simulated, "lab")  # noqa: E731
    elif request.param == "compare":
        words = ["compare", "--study", "simulated", "--by", "stage", "--case", "4", "--control", "1"]
        words, states = [*words, "--disease", "asthma", "--material", "tissue"], [[0, 0, 0], [90, 1, 1]]
        marks = "RETURN COUNT { ()-[:CHANGED_IN]->() }, COUNT { ()-[:ABOUT]->() }, "
        marks += "COUNT { (:DataSet {source: 'comparison'}) }"
        undo = lambda: mirgraph.remove(simulated, "comparison")  # noqa: E731
    else:
        words, states = ["score", "--method", "degree", "--top", "50"], [[100, 1], [1000, 1]]
        marks = "MATCH ()-[p:PREDICTED_ASSOC]->(), (:Run {id: p.run_id}) RETURN count(p), count(DISTINCT p.run_id)"
        undo = lambda: mirgraph.score(simulated, "degree", top=5)  # noqa: E731
        undo()

    def is_new():
        state = states.index(mirgraph.query(simulated, marks).iloc[0].tolist())
        assert count(simulated, "(:MirgraphPending)") == 0
        if state:
            undo()
        return bool(state)

    return words, is_new


@pytest.mark.parametrize("action", ["load", "score", "compare"], indirect=True)
def test_killing_the_client_leaves_the_old_graph_or_the_new(action, simulated):
    words, is_new = action
    outcomes, announced = [], []
    for moment in ("before the commit", "after the commit", "staging", "applying"):
        run = subprocess.run([sys.executable, "-c", KILLED_CLIENT, moment, *words], capture_output=True)
        assert run.returncode == -9, run.stderr
        announced.append("Browser sees part" in mirgraph.status(simulated).unfinished_change)
        outcomes.append(is_new())
    assert outcomes == [False, True, False, True] and announced == [False, False, False, True]


@pytest.mark.parametrize(
    ("action", "when"),
    [("load", "commit"), ("score", "applying")],
    indirect=["action"],
)
@pytest.mark.cools_server
def test_killing_the_server_leaves_the_old_graph_or_the_new(action, when, simulated, cli, monkeypatch):
    words, is_new = action
    original, calls, process = store._run, [], simulated.server.process()

    def killing(tx, batch):
        calls.append(1)
        if len(calls) == 2:
            process.kill()
        return original(tx, batch)

    with monkeypatch.context() as patch:
        patch.setattr(store, "_run", killing)
        patch.setattr(steps, "BATCH_COST", 600)
        patch.setattr(store, "ONE_TRANSACTION", 10**6 if when == "commit" else 0)
        outcome = cli(*words)
    assert outcome.code == 1 and "Run the command again" in outcome.err
    assert is_new() == (when == "applying")


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
@pytest.mark.parametrize("action", ["load"], indirect=True)
@pytest.mark.cools_server
def test_a_full_disk_is_explained_and_loses_nothing(action, simulated, cli):
    words, is_new = action
    server, unlimited = simulated.server.process(), psutil.RLIM_INFINITY
    server.rlimit(psutil.RLIMIT_FSIZE, (1, unlimited))
    outcome = cli(*words)
    server.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    assert outcome.code == 1 and "disk is full" in outcome.err
    assert cli("db", "stop").code == 0
    assert not is_new()
    assert cli(*words).code == 0 and is_new()


def test_two_loads_and_two_scores_at_once_never_show_a_reader_half_a_run(simulated, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "ONE_TRANSACTION", 0)
    monkeypatch.setattr(steps, "BATCH_COST", 150)
    mirgraph.score(simulated, "degree", top=10)
    (tmp_path / "lab.csv").write_text("miRNA,disease\nhsa-mir-20001a,Stroke\n")
    done, seen = threading.Event(), set()

    def command(function, *arguments, **options):
        with Graph(simulated.home) as own:
            return function(own, *arguments, **options)

    def watch(own):
        while not done.is_set():
            table = mirgraph.query(own, "MATCH ()-[p:PREDICTED_ASSOC]->() RETURN count(p), count(DISTINCT p.run_id)")
            seen.add(tuple(table.iloc[0]))

    with ThreadPoolExecutor(5) as pool:
        reader = pool.submit(command, watch)
        jobs = [pool.submit(command, mirgraph.score, "degree", top=top) for top in (20, 30)]
        jobs += [
            pool.submit(command, mirgraph.load, "associations", tmp_path / "lab.csv", name=n, use="validation")
            for n in "ab"
        ]
        try:
            [job.result() for job in jobs]
        finally:
            done.set()
        reader.result()
    assert seen and seen <= {(200, 1), (400, 1), (600, 1)}
    assert count(simulated, "()-[c:CONFIRMED_FOR]->() WHERE c.sources[..2] = ['a', 'b']") == 1


def test_a_writer_that_lost_its_turn_writes_nothing(graph):
    with graph.writing():
        with graph.session(write=True) as session:
            session.run("MATCH (s:MirgraphState {mirgraph_key: 'state'}) SET s.writer = 'another'").consume()
        with pytest.raises(DatabaseError, match="lost its turn"):
            graph._fenced("SET state.phase = 'applying'")
    assert graph.state().phase is None
