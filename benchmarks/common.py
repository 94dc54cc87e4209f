"""What the benchmarks share: the real data, a graph of it, and timing."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import mirgraph

# A child's peak memory starts at its parent's, so commands are started from this small process.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(bool(status))
"""
CALL = """
import json, sys, time, mirgraph
code, names = sys.argv[1], json.loads(sys.argv[2])
names |= {name: getattr(mirgraph, name) for name in mirgraph.__all__ if f"{name}(" in code}
with mirgraph.connect() as names["graph"]:
    setup, _, timed = code.rpartition("; ")
    exec(setup, names)
    start = time.perf_counter()
    exec(timed, names)
    print("\\ntook", time.perf_counter() - start, file=sys.stderr)
"""


def reference() -> Path:
    """The folder of real data, with `data/` and `benchmarks/` in it."""
    if not os.environ.get("MIRGRAPH_TEST_DATA"):
        sys.exit("Set MIRGRAPH_TEST_DATA to the folder of real data; docs/benchmarks.md describes it.")
    return Path(os.environ["MIRGRAPH_TEST_DATA"]).resolve()


@contextmanager
def scratch_graph(name: str) -> Iterator[mirgraph.Graph]:
    """A graph of its own. With MIRGRAPH_TEST_HOME it is kept between runs, and its server stays up."""
    if kept := os.environ.get("MIRGRAPH_TEST_HOME"):
        with mirgraph.connect(Path(kept, name)) as graph:
            yield graph
        return
    with tempfile.TemporaryDirectory() as home, mirgraph.connect(home) as graph:
        try:
            yield graph
        finally:
            mirgraph.stop(graph)


@contextmanager
def real_graph() -> Iterator[mirgraph.Graph]:
    """All public sources of the real data."""
    with scratch_graph("real") as graph:
        mirgraph.load(graph, "all", data_dir=reference() / "data/mirror")
        yield graph


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _measured(home: Path, arguments: list[str], settings: dict[str, object]) -> tuple[float, float, str]:
    """`settings` are mirgraph's, by their short names. Any other variables are under "environment"."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MIRGRAPH_NEO4J")}
    environment |= {k: str(v) for k, v in settings.pop("environment", {}).items()}
    environment |= {f"MIRGRAPH_{k}": str(v) for k, v in {"HOME": home, "OFFLINE": 1, **settings}.items()}
    words = [sys.executable, "-S", "-c", MEASURE, sys.executable, *arguments]
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(arguments[2:])} failed:\n{done.stderr}")
    took, peak = map(float, done.stdout.split())
    return took, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stderr


def command(home: Path, *arguments: object, **settings: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one `mirgraph` command."""
    return _measured(home, ["-m", "mirgraph", *map(str, arguments)], settings)[:2]


def call(home: Path, code: str, values: dict[str, object], **settings: object) -> tuple[float, float]:
    """The seconds of the last statement of `code`, with its functions imported, and its process's peak megabytes."""
    _, peak, notes = _measured(home, ["-c", CALL, code, json.dumps(values, default=str)], settings)
    return float(re.findall(r"^took (.+)$", notes, re.M)[-1]), peak
