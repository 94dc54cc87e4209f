"""The longest waits, beside those of an earlier commit in the same run. Each side builds a graph of its own.

load    `etl load all` from nothing, with the server's start, on the sources that both commits have
score   `score` on that graph, on a server that has just loaded it, and then again
report  `report` of that run
tcga    `etl load tcga` into that graph, for each side that has it
large   `score` at the size of HMDD v4, with simulated later papers
demo    `mirgraph demo` from nothing, as after an install
"""

import argparse
import compileall
import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import enlarged
from benchmarks.common import command, reference
from mirgraph.graph.server.archive import write_archive

JOBS = ("load", "score", "report", "tcga", "large", "demo")
ROOT = Path(__file__).parent.parent
NAMES = {
    "diseases": "MATCH (d:Disease {mapped: true}) RETURN d.name AS name",
    "mirnas": "MATCH (m:MiRNA {mapped: true}) RETURN m.name AS name",
    "known": "MATCH (m:MiRNA)-[:ASSOCIATED_WITH]->(d) RETURN m.name AS mirna, d.name AS disease",
}


def check_out(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit, "mirgraph"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def has_source(checkout: Path, source: str) -> bool:
    return f'"{source}":' in (checkout / "mirgraph/etl/registry.py").read_text()


def measure(checkout: Path, jobs: list[str], data: Path, folder: Path) -> Iterator[tuple[str, float, float]]:
    # An install compiles Python's files, but not Numba's kernels.
    compileall.compile_dir(checkout / "mirgraph", quiet=1)
    environment = dict(PYTHONPATH=checkout, PYTHONSAFEPATH=1, NUMBA_CACHE_DIR=folder / "kernels")

    def run(*words: object) -> tuple[float, float]:
        return command(folder / "home", *words, environment=environment, DATA_DIR=data)

    def table(name: str) -> pd.DataFrame:
        run("query", NAMES[name], "--out", folder / f"{name}.tsv")
        return pd.read_csv(folder / f"{name}.tsv", sep="\t")

    try:
        if set(jobs) - {"demo"}:
            yield "load", *run("etl", "load", "all")
        if {"score", "report"} & set(jobs):
            yield "score", *run("score")
        if "score" in jobs:
            yield "score again", *run("score")
        if "report" in jobs:
            yield "report", *run("report", "colon cancer", "--out", folder / "report.html")
        if "tcga" in jobs and has_source(checkout, "tcga"):
            yield "tcga", *run("etl", "load", "tcga", reference() / "data/studies/tcga-mirna")
        if "large" in jobs:
            diseases, mirnas = (table(name)["name"].tolist() for name in ("diseases", "mirnas"))
            later = enlarged.write_more_associations(
                folder / "later.tsv", diseases, mirnas, table("known").sort_values(["mirna", "disease"])
            )
            run("etl", "load", "associations", later, "--name", "later", "--use", "training")
            yield "large", *run("score")
        if "demo" in jobs:
            run("db", "stop")
            yield "demo", *run("demo")
    finally:
        run("db", "stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--alone", nargs="+", choices=JOBS, default=[], help="jobs that the earlier commit is spared")
    options, figures = parser.parse_args(), {}
    # Fetching the server and archiving its classes happen once on a machine.
    write_archive()
    with tempfile.TemporaryDirectory() as scratch:
        earlier, data = check_out(options.commit, Path(scratch, "checkout")), Path(scratch, "data")
        data.mkdir()
        for source in (reference() / "data/mirror").iterdir():
            if has_source(earlier, source.name):
                (data / source.name).symlink_to(source)
        for side, checkout, spared in (("now", ROOT, []), ("earlier", earlier, options.alone)):
            (folder := Path(scratch, side)).mkdir()
            if jobs := [job for job in options.jobs if job not in spared]:
                for job, took, peak in measure(checkout, jobs, data, folder):
                    print(f"{side:<9}{job:<13}{took:7.1f} s{peak:7.0f} MB", flush=True)
                    figures[job, side] = took, peak
    print(f"\n| Job | Now | At {options.commit} | Times as fast |\n|---|---|---|---|")
    for job in dict.fromkeys(job for job, _ in figures):
        now, then = (figures.get((job, side)) for side in ("now", "earlier"))
        cells = [f"{each[0]:.1f} s, {each[1]:,.0f} MB" if each else "" for each in (now, then)]
        print(f"| {job} | {' | '.join(cells)} | {f'{then[0] / now[0]:.1f}' if now and then else ''} |")


if __name__ == "__main__":
    main()
