"""Every command and API call, on the demo, on the real graph, and on a simulated graph ten times its size.

The commands and the calls each build a graph of their own, so both meet the same states. Each runs in a new process.
"""

import argparse
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import mirgraph
from benchmarks import enlarged
from benchmarks.common import call, command, reference, seconds
from benchmarks.simulated_cohort import simulate_follow_up
from benchmarks.workload import CLOSING, DEMO, LOADING, WORKING, Job
from mirgraph.etl.downloads.cache import files_in
from mirgraph.etl.simulation.folder import write_folder
from mirgraph.etl.simulation.world import World
from mirgraph.graph.queries import examples, named_queries
from mirgraph.graph.server.process import DEMO_FOLDER

SIZES = ("demo", "real", "large")
WAYS = ("command", "api")


def inputs(size: str, folder: Path) -> dict:
    values = examples(simulated=size == "demo") | {"disease": "colon cancer", "names": folder / "names.txt"}
    if size == "demo":
        data = write_folder(folder / "data", World())
        values |= dict(data=data, validation=data / "associations", study=data / "expression", outcome="cancer")
        values |= dict(genes=data / "expression/genes_tpm.tsv", cohort=data / "patients/simulated.csv")
        values |= dict(results=data / "comparison", patients=data / "sequencing")
    else:
        real = reference() / "data"
        study = [path for path in files_in(real / "studies/tcga") if path.name.startswith("ACC")]
        values |= dict(validation=real / "formats/associations/dbDEMC_pairs.txt", study=study, genes=study[1])
        values |= dict(data=real / "mirror", cohort=real / "studies/cohorts/Elias2017.csv", outcome="Class")
        values |= dict(results=enlarged.write_results(folder / "results.csv"))
        values |= dict(patients=enlarged.write_series(folder / "series", 4000 if size == "large" else 400))
    if size == "large":
        writers = dict(hmdd=enlarged.write_associations, mirtarbase=enlarged.write_targets)
        values |= dict(data=enlarged.data_folder(folder / "data", **writers))
        values |= dict(cohort=enlarged.write_patients(values["cohort"], folder / "patients.csv"))
    values["followed"] = folder / "followed.csv"
    simulate_follow_up(2000 if size == "large" else 200, mirnas=200).to_csv(values["followed"], index=False)
    return values | {"later": enlarged.write_patients(values["cohort"], folder / "later.csv", times=1)}


def timed(way: str, job: Job, home: Path, values: dict) -> tuple[float, float] | None:
    if way == "api":
        return job.call and call(home, job.call, values, DATA_DIR=values["data"])
    words = {name: shlex.join(map(str, each if isinstance(each, list) else [each])) for name, each in values.items()}
    return job.line and command(home, *shlex.split(job.line.format(**words)), DATA_DIR=values["data"])


def slowest_query(graph: mirgraph.Graph, size: str) -> float:
    """In the database, as Browser runs them: each for the first time."""
    asked = examples(simulated=size == "demo")
    asked |= {"cohort": "cohort", "patient": mirgraph.read_cohort(graph, "cohort").patients.iloc[0]}
    return max(seconds(lambda q=query: graph.rows(q.for_browser(asked))) for query in named_queries().values())


def measure(size: str, way: str, values: dict, only: list[str]) -> Iterator[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as out, mirgraph.connect(Path(out, "home")) as graph:
        values = values | {"out": out}

        def run(jobs: list[Job], only: list[str] = only) -> Iterator[tuple[str, float, float]]:
            for job in jobs:
                if job.title.startswith(tuple(only)) and (figures := timed(way, job, graph.home, values)):
                    yield job.title, *figures

        try:
            yield from run(LOADING, [""])
            listed = mirgraph.query(graph, "MATCH (m:MatureMiRNA) RETURN m.name AS name ORDER BY name LIMIT 2000")
            values["names"].write_text("\n".join(listed["name"]))
            yield from run(WORKING)
            if way == "api" and only == [""]:
                yield "the slowest named query", slowest_query(graph, size), float("nan")
            values["run"] = next(iter(mirgraph.runs(graph)["id"]), "")
            yield from run(CLOSING + DEMO * (size == "demo"))
        finally:
            mirgraph.stop(graph)
            mirgraph.stop(mirgraph.connect(graph.home / DEMO_FOLDER))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--way", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--only", nargs="+", default=[""], help="beginnings of titles; the loads always run")
    options, rows = parser.parse_args(), []
    for size in options.size:
        with tempfile.TemporaryDirectory() as folder:
            values = inputs(size, Path(folder))
            for way in options.way:
                for title, took, peak in measure(size, way, values, options.only):
                    print(f"{size:<6}{way:<8}{title:<42}{took:8.2f} s{peak:7.0f} MB", flush=True)
                    rows.append((size, way, title, took, peak))
    table = pd.DataFrame(rows, columns=["size", "way", "job", "seconds", "megabytes"]).set_index(["size", "way", "job"])
    if {"real", "large"} <= set(options.size):
        growth = (table.loc["large"] / table.loc["real"]).sort_values("seconds", ascending=False)
        print(f"\nOn the large graph, as multiples of the real one:\n{growth.round(1).to_string()}")


if __name__ == "__main__":
    main()
