"""Nothing is lost by surprise, and patients that are removed are gone."""

import signal
import subprocess
import sys
import time
import zipfile

import pyarrow as pa
import pytest

import mirgraph
from mirgraph.graph import steps, store
from tests.support import count, snapshot

# A job in the background inherits a SIGINT that is ignored.
IN_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import mirgraph.__main__"
COHORT = "id,age,note\nZEBRA1,50,x\nZEBRA2,60,y\n"


@pytest.fixture
def cohort(simulated, tmp_path):
    def load(name, text=COHORT):
        (tmp_path / "c.csv").write_text(text)
        return mirgraph.load(simulated, "patients", tmp_path / "c.csv", cohort=name)

    return load


def test_a_removal_takes_just_what_is_named(simulated, cohort, cli):
    cohort("Pilot"), cohort("pilot")
    for words in (["patients", ""], ["patients", "--cohort", " "], [""], ["PILOT"], ["patients", "PILOT"]):
        assert cli("etl", "remove", *words).code == 1
    assert count(simulated, "(:Cohort)") == 3
    assert cli("etl", "remove", "Pilot").code == 0
    assert sorted(simulated.rows("MATCH (c:Cohort) RETURN c.name")) == [("pilot",), ("simulated",)]
    assert cli("etl", "remove", "PILOT").code == 0


def test_users_properties_outlive_loads_and_runs_and_a_dropped_column_does_not(simulated, cohort, tmp_path):
    cohort("pilot")
    mirgraph.score(simulated, "degree", top=2)
    for pattern in ("(x:Sample|Patient|Visit)", "()-[x:PREDICTED_ASSOC]->()"):
        mirgraph.query(simulated, f"MATCH {pattern} SET x.mine = 1", write=True)
    marked = lambda: (count(simulated, "({mine: 1})"), count(simulated, "()-[{mine: 1}]->()"))  # noqa: E731
    before = marked()
    (tmp_path / "m.csv").write_text("name,maps_to\nwheeze,Asthma\n")
    assert mirgraph.load(simulated, "mapping", tmp_path / "m.csv").changes.empty
    mirgraph.score(simulated, "degree", top=2)
    cohort("pilot", "id,age\nZEBRA1,51\nZEBRA2,\n")
    assert marked() == before and min(before) > 0
    found = simulated.rows("MATCH (p:Patient) WHERE p.name STARTS WITH 'Z' RETURN p.age, p.note ORDER BY p.name")
    assert found == [(51, None), (None, None)]


@pytest.mark.cools_server
def test_a_removed_cohort_is_in_no_file_and_no_dump_and_all_else_is_as_it_was(simulated, cohort, erasing, tmp_path):
    own = """MATCH (g:Gene {symbol: 'SIMG1'})
        CREATE (n:`odd ``label\\u005Cu0060`:Mine {day: date('2020-01-02'), where: point({x: 1, y: 2}), none: []}),
            (n)-[:`odd ``type` {at: datetime('2020-01-01T00:00[Europe/Oslo]'), nan: [0.0 / 0.0]}]->(g)"""
    mirgraph.query(simulated, own, write=True)
    mirgraph.query(simulated, "CREATE INDEX mine IF NOT EXISTS FOR (n:Mine) ON (n.day)", write=True)
    mirgraph.score(simulated, "degree", top=2)
    schema = "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name ORDER BY name"
    before = snapshot(simulated), simulated.rows(schema)
    cohort("Zebra clinic", f"id,zebra_item\nZEBRA1,{'a long zebra note ' * 20}\nZEBRA2,zebra\n")

    def files_with_it():
        return [p for p in simulated.home.rglob("*") if p.is_file() and b"zebra" in p.read_bytes().lower()]

    assert files_with_it()
    mirgraph.remove(simulated, "Zebra clinic")
    assert files_with_it() == []
    with zipfile.ZipFile(mirgraph.dump(simulated, tmp_path / "dump")) as archive:
        packed = archive.read("neo4j.dump")
    unpacked = pa.input_stream(pa.py_buffer(packed[packed.index(b"\x28\xb5\x2f\xfd") :]), "zstd").read().lower()
    assert b"colonic neoplasms" in unpacked and b"zebra" not in unpacked
    assert (snapshot(simulated), simulated.rows(schema)) == before and simulated.state().residue == 0


def test_a_removed_patient_that_a_users_edge_holds_keeps_no_name(simulated, cohort):
    cohort("pilot")
    mirgraph.query(simulated, "MATCH (p:Patient {name: 'ZEBRA1'}) CREATE (:Note)-[:ABOUT]->(p)", write=True)
    cohort("pilot", COHORT.replace("ZEBRA1,50,x\n", ""))
    assert simulated.rows("MATCH (:Note)-->(n:Removed) RETURN properties(n)") == [({"was": "Patient"},)]


@pytest.mark.parametrize("command", ["load", "score"])
@pytest.mark.cools_server
def test_a_change_that_the_server_refuses_halfway_can_be_abandoned(command, simulated, tmp_path, cli, monkeypatch):
    """A constraint of the user's refuses the change for good, as a cap on the graph's size does."""
    monkeypatch.setattr(store, "ONE_TRANSACTION", 0)
    monkeypatch.setattr(steps, "BATCH_COST", 200)
    if command == "load":
        (tmp_path / "c.csv").write_text("id,age,ward\n" + "".join(f"p{n},{n},w{min(n, 150)}\n" for n in range(200)))
        words = ["etl", "load", "patients", tmp_path / "c.csv", "--cohort", "pilot"]
        rule = "FOR (n:Visit) REQUIRE n.ward IS UNIQUE"
    else:
        words, rule = ["score", "--method", "degree"], "FOR ()-[p:PREDICTED_ASSOC]-() REQUIRE p.run_id IS UNIQUE"
    before = snapshot(simulated)
    mirgraph.query(simulated, f"CREATE CONSTRAINT cap {rule}", write=True)
    try:
        for outcome in (cli(*words), cli("runs", "list")):
            assert outcome.code == 1 and "mirgraph db abandon" in outcome.err
        assert snapshot(simulated) != before
        assert cli("db", "abandon").code == 0
        assert snapshot(simulated) == before and "nothing to abandon" in cli("db", "abandon").err
    finally:
        with simulated.session(write=True) as session:
            session.run("DROP CONSTRAINT cap").consume()


def test_ctrl_c_ends_a_query_at_once_and_commits_nothing(simulated):
    slow = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b WITH a WHERE a * b = -1 RETURN count(*) AS slow"
    running = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery ENDS WITH 'AS slow' RETURN currentQuery"
    for words in ([slow], [f"CREATE (:Mine) WITH 1 AS one {slow}", "--write"]):
        command = subprocess.Popen([sys.executable, "-c", IN_A_TERMINAL, "query", *words], stderr=subprocess.PIPE)
        try:
            while not simulated.rows(running):
                assert command.poll() is None
                time.sleep(0.05)
            command.send_signal(signal.SIGINT)
            assert b"Traceback" not in command.communicate(timeout=20)[1] and command.returncode == 130
        finally:
            command.kill()
        assert simulated.rows(running) == [] and count(simulated, "(:Mine)") == 0


def test_a_write_in_several_transactions_runs(simulated):
    batched = "UNWIND [1, 2] AS n CALL (n) { CREATE (:Mine) } IN TRANSACTIONS OF 1 ROW"
    mirgraph.query(simulated, batched, write=True)
    assert count(simulated, "(:Mine)") == 2
