import os
import subprocess
import sys
from pathlib import Path

import pytest

from mirgraph.algorithms.stats.boosting import load_xgboost
from mirgraph.errors import MethodError
from mirgraph.graph.server.process import Server

ROOT = Path(__file__).parent.parent


def test_a_wheel_runs_the_demo_from_an_empty_folder_and_leaves_the_users_graph_alone(tmp_path):
    site, home, empty = tmp_path / "site", tmp_path / "my home", tmp_path / "empty"
    empty.mkdir()
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # Nothing listens on the port that this names, so a demo that used the user's server would fail.
    settings = {"PYTHONPATH": str(site), "MIRGRAPH_HOME": str(home), "MIRGRAPH_NEO4J_URI": "bolt://127.0.0.1:1"}
    script = f"import mirgraph; assert mirgraph.__file__.startswith({str(site)!r}); import mirgraph.__main__"
    try:
        run = subprocess.run(
            [sys.executable, "-c", script, "demo"], cwd=empty, env=os.environ | settings, capture_output=True, text=True
        )
    finally:
        Server(home / "demo").stop()

    assert run.returncode == 0, run.stderr
    title, _, _, best, *_ = run.stdout.splitlines()
    assert "SIMULATED" in title
    assert 20001 <= int(best.split()[1][8:13]) <= 20006, "the best candidate is one of the planted ones"
    assert "keeps running" in run.stderr and "db stop" in run.stderr and "db browser" in run.stderr
    assert [path.name for path in home.iterdir()] == ["demo"]
    assert not list(empty.iterdir())


def test_a_mac_without_openmp_is_told_to_install_libomp(monkeypatch, tmp_path):
    (tmp_path / "xgboost.py").write_text("raise ValueError('XGBoost Library (libxgboost.dylib) could not be loaded.')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(MethodError, match="brew install libomp"):
        load_xgboost()
