"""A first load through Neo4j's importer gives the graph that Cypher gives."""

import shutil

import numpy as np
import pandas as pd
import pytest

import mirgraph
from mirgraph.api.etl import loading
from mirgraph.errors import DatabaseError, InputError
from mirgraph.graph import importing
from mirgraph.graph.change import Change
from mirgraph.graph.schema import CHANGED_IN, COMPARISON, EXTRA, MIRNA, SAMPLE
from mirgraph.graph.server.process import Server
from tests.support import snapshot

ODD = {
    MIRNA: pd.DataFrame({"name": ['a "b",\n;é'], "guide_arm": [""]}),
    COMPARISON: pd.DataFrame({"name": ["c"], "samples": [[]], "weights": [[np.nan, 1e-300]], "cases": [2**40]}),
    CHANGED_IN: pd.DataFrame({"start": 'a "b",\n;é', "end": "c", "feature": ["", "f"], "p": [0.1, np.inf]}),
    SAMPLE: pd.DataFrame({"key": ["s", "t"], EXTRA: ['{"age": 3, "x": ""}', "{}"], "mirna_values": [np.ones(2), None]}),
}
"""What the importer would lose or change, if it were given it as it is."""


@pytest.fixture(autouse=True)
def every_load_is_large(monkeypatch):
    monkeypatch.setattr(loading, "LARGE_BYTES", 0)


def test_it_gives_the_same_graph_even_if_it_is_cut_off_once_the_store_is_there(graph, example, tmp_path, monkeypatch):
    set_parts = Change.set_parts
    monkeypatch.setattr(Change, "set_parts", lambda self, parts: set_parts(self, {**parts, "odd": ODD}))
    new = mirgraph.connect(tmp_path / "a (new), home")
    try:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(new, "settle", lambda: 1 / 0)
            mirgraph.load(new, "all", data_dir=example)
        assert new.server.has_store and not new.server.process()
        monkeypatch.setattr(loading, "LARGE_BYTES", np.inf)
        mirgraph.load(graph, "all", data_dir=example)
        assert set(mirgraph.load(new, "all", data_dir=example).datasets["status"]) == {"unchanged"}
        assert snapshot(new) == snapshot(graph)
        indexes = "SHOW INDEXES YIELD name WHERE name STARTS WITH 'mirgraph_' RETURN name ORDER BY name"
        assert set(new.rows(indexes)) <= set(graph.rows(indexes)) and ("mirgraph_MirgraphState",) in new.rows(indexes)
    finally:
        mirgraph.stop(new)


def test_a_store_that_another_command_has_made_is_never_replaced(graph):
    assert not importing.import_store(graph.server, [])
    assert graph.server.process()


def test_a_first_load_that_another_command_overtakes_joins_what_that_one_wrote(simulated, example):
    before = snapshot(simulated)
    loading.load_together(simulated, [("all", example, {})], is_new=True)
    assert snapshot(simulated) == before


def test_a_failure_leaves_no_store_and_no_files(tmp_path, monkeypatch):
    server = Server(tmp_path)
    monkeypatch.setattr(importing, "OPTIONS", ["--no-such-option"])
    with pytest.raises(DatabaseError, match="could not build"):
        importing.import_store(server, [])
    assert list(server.folder.iterdir()) == []


def test_a_bad_file_that_another_process_reads_stops_the_whole_load(example, tmp_path):
    for source in ("mesh", "go"):
        shutil.copytree(example / source, tmp_path / "data" / source)
    next((tmp_path / "data/go").iterdir()).write_text("not an ontology\n")
    new = mirgraph.connect(tmp_path / "home")
    with pytest.raises(InputError, match="not an OBO ontology"):
        mirgraph.load(new, "all", data_dir=tmp_path / "data")
    assert not new.server.has_store
