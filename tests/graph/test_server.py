import json
import os
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

import mirgraph
from mirgraph.errors import DatabaseError
from mirgraph.graph.queries import named_queries
from mirgraph.graph.schema import SCHEMA_VERSION
from mirgraph.graph.server import system
from tests.support import snapshot


def test_two_commands_start_one_private_server_despite_a_stale_pid_and_busy_ports_and_it_survives_a_move(tmp_path):
    home = tmp_path / 'a "quoted" homé'
    home.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        (home / "server.json").write_text(json.dumps({"pid": os.getpid(), "bolt": port, "http": port}))
        words, environment = (
            [sys.executable, "-m", "mirgraph", "runs", "list"],
            os.environ | {"MIRGRAPH_HOME": str(home)},
        )
        commands = [subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) for _ in range(2)]
        notes = "".join(command.communicate()[1] for command in commands)
    graph = mirgraph.connect(home)
    try:
        assert [command.returncode for command in commands] == [0, 0], notes
        assert notes.count("keeps running") == 1
        process = graph.server.process()
        listening = [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
        assert len(listening) == 2 and all(address.ip.endswith("127.0.0.1") for address in listening)
        assert (home / "password").stat().st_mode & 0o077 == 0 == (home / "neo4j").stat().st_mode & 0o077
        assert graph.server.password not in " ".join(process.cmdline())
        telemetry = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report).*' RETURN value"
        assert {value for (value,) in graph.rows(telemetry)} == {"false"}

        mirgraph.query(graph, "CREATE (:Mine)", write=True)
        moved = home.rename(tmp_path / "moved")
        assert not mirgraph.status(graph).running
        graph = mirgraph.connect(moved)
        assert graph.server.process().pid == process.pid, "a server follows its home"
        assert mirgraph.query(graph, "MATCH (n:Mine) RETURN count(n)").iloc[0, 0] == 1
        assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        assert not home.exists()
    finally:
        assert mirgraph.stop(graph)
    assert not mirgraph.status(graph).running


def test_status_and_browser_say_where_the_server_is_but_not_its_password(simulated, cli):
    status = json.loads(cli("db", "status", "--format", "json").out)
    assert status["pid"] == simulated.server.process().pid and status["counts"]["MiRNA"] == 90
    browser = cli("db", "browser")
    assert browser.out.strip() == status["browser"] and simulated.server.password not in browser.out + browser.err


@pytest.mark.cools_server
def test_a_dump_restores_exactly_and_a_damaged_one_is_refused(simulated, cli, tmp_path):
    mirgraph.score(simulated, "degree", top=3)
    before, dump = snapshot(simulated), tmp_path / "graph.dump"
    mirgraph.dump(simulated, dump)
    assert dump.stat().st_mode & 0o077 == 0
    mirgraph.remove(simulated, "patients")
    after, whole = snapshot(simulated), dump.read_bytes()

    middle = len(whole) // 2
    (tmp_path / "cut").write_bytes(whole[:middle])
    (tmp_path / "flipped").write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
    with zipfile.ZipFile(tmp_path / "repacked", "w") as archive, zipfile.ZipFile(dump) as source:
        archive.writestr("mirgraph.json", source.read("mirgraph.json"))
        archive.writestr("neo4j.dump", source.read("neo4j.dump")[:middle])
    for name in ("cut", "flipped", "repacked"):
        outcome = cli("db", "restore", tmp_path / name, "--yes")
        assert outcome.code == 1 and "unchanged" in outcome.err
    with pytest.raises(mirgraph.MirgraphError, match="--yes"):
        mirgraph.restore(simulated, dump)
    assert snapshot(simulated) == after

    mirgraph.restore(simulated, dump, replace=True)
    assert snapshot(simulated) == before


def test_restore_asks_before_it_replaces_a_graph(simulated):
    words = [sys.executable, "-m", "mirgraph", "db", "restore", __file__]
    run = subprocess.run(words, input="n\n", capture_output=True, text=True)
    assert run.returncode == 1 and "Replace the whole graph" in run.stderr


@pytest.mark.cools_server
def test_a_graph_and_dump_of_format_version_1_open_whole(graph):
    mirgraph.restore(graph, Path(__file__).with_name("simulated_v1.dump"))
    levels = graph.rows("MATCH (s:Sample) RETURN s.gene_values ORDER BY s.name")
    with graph.session(write=True) as session:
        # Version 1 had a second copy of what is spoilt here.
        session.run("MATCH (s:Sample) WITH s ORDER BY s.name LIMIT 1 REMOVE s.gene_values").consume()
    status = mirgraph.start(graph)
    assert (status.counts["MiRNA"], status.counts["Patient"], status.counts["PREDICTED_ASSOC"]) == (90, 180, 800)
    assert status.stale_runs == [] and status.schema_version == SCHEMA_VERSION
    best = mirgraph.top(graph, "colon cancer", method="fmsm", limit=2)
    assert best["mirna"].tolist() == ["hsa-mir-20004a", "hsa-mir-20001c"]
    typed = named_queries()["family"].for_browser({"mirna": "MIR20001A", "limit": 1})
    assert mirgraph.query(graph, typed)["family"].tolist() == ["mir-20001"]
    assert mirgraph.read_cohort(graph, "simulated").items.shape == (120, 12)
    assert mirgraph.read_study(graph, "simulated").genes.values.to_numpy().tolist() == [row for (row,) in levels]
    assert len(levels) == 60 and not graph.rows("MATCH (n) WHERE n.mirgraph_key CONTAINS 'gene:values:' RETURN 1")
    assert len(mirgraph.explain(graph, "hsa-mir-20001c", "colon cancer").contributions) > 0
    assert mirgraph.rebuild(graph).changes.empty


def test_on_windows_javas_arguments_are_written_in_the_systems_code_page(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setattr(system.locale, "getencoding", lambda: "cp1252")
    assert system.argument_file(["-cp", r"C:\Jörg"]) == b'"-cp"\n"C:\\\\J\xf6rg"'
    with pytest.raises(DatabaseError, match="MIRGRAPH_CACHE_DIR"):
        system.argument_file(["C:/王"])
