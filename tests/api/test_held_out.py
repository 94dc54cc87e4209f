import mirgraph
from mirgraph.algorithms.methods.ensemble import examples
from mirgraph.api.runs import held_out as module
from mirgraph.api.runs.held_out import held_out
from mirgraph.graph.runs import read_runs, read_test

COLON = "MESH:D003110"


def test_a_run_keeps_its_test_for_as_long_as_it_has_predictions(simulated, monkeypatch):
    monkeypatch.setattr(examples, "FEWEST_DISCOVERIES", 1)
    monkeypatch.setattr(examples, "_drifts", lambda *_: True)
    mirgraph.score(simulated, top=5, parameters={"rounds": 3})
    (run,) = read_runs(simulated)
    monkeypatch.delattr(module, "_fitted")
    found = held_out(simulated, run, COLON, 5)
    assert f"up to PMID {found.cut}" in found.protocol
    assert found.overall["listed"].iloc[0] == 5 * found.overall["diseases"].iloc[0] > 5

    mirgraph.score(simulated, top=5, parameters={"rounds": 3})
    assert [read_test(simulated, each) is None for each in read_runs(simulated)] == [True, False]


def test_a_run_that_kept_no_test_gets_one(simulated):
    mirgraph.score(simulated, "degree", top=5)
    found = held_out(simulated, read_runs(simulated)[0], COLON, 5)
    assert found.protocol.startswith("The method was fitted")
    assert found.overall["found"].iloc[0] > 0
