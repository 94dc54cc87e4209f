"""DANN beside its rivals on real, simulated and shuffled cohorts, and the time of a whole fit.

`python -m benchmarks.panel`; `--large` instead times 5,000 patients x 800 miRNAs, which takes a few minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import mirgraph
from benchmarks.common import command, reference, scratch_graph
from benchmarks.simulated_cohort import THRESHOLD, as_cohort, simulate_cohort, simulate_follow_up
from mirgraph.algorithms.panel import summary
from mirgraph.algorithms.panel.fitting import build_panel
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.api.common.workers import workers
from mirgraph.api.panel.fitting import fit_panel

SIMULATED, SHUFFLES = 5, 20


def aucs(panel):
    return summary.performance(panel.visits).set_index("model")["auc"]


def real_cohorts(graph):
    folder = reference() / "data/studies/cohorts"
    mirgraph.load(graph, "patients", folder / "Elias2017.csv", cohort="elias")
    mirgraph.load(graph, "patients", sorted(folder.glob("beijing_*")), cohort="beijing")
    # 2.7 litres is the lowest quarter of this cohort's FEV1, not a clinical threshold.
    for cohort, outcome, below in (("elias", "Class", None), ("beijing", "FEV1", 2.7)):
        fitted = fit_panel(graph, cohort, outcome, case_below=below)
        print(f"\n{cohort}: {', '.join(fitted.panel.features())}\n{fitted.performance.round(3).to_string(index=False)}")
        print(fitted.verdict)


def simulated_cohorts():
    def fit(cohort):
        return build_panel(cohort, "t_score", PanelSettings(), case_below=THRESHOLD)

    panels = [fit(as_cohort(simulate_cohort(seed=seed))) for seed in range(SIMULATED)]
    table = pd.DataFrame(map(aucs, panels), index=range(SIMULATED))
    for rival in ("mirna", "linear"):
        table[f"p_{rival}"] = [
            summary.comparisons(each.visits).set_index(["first", "second"])["p"]["dann", rival] for each in panels
        ]
    print(f"\nSimulated, 230 x 43, by seed: AUC, and DeLong's p against DANN\n{table.round(4).to_string()}")
    print("mean", table.drop(columns=["p_mirna", "p_linear"]).mean().round(3).to_dict())

    rng, cohort = np.random.default_rng(0), as_cohort(simulate_cohort())
    outcomes = [rng.permutation(cohort.items["t_score"]) for _ in range(SHUFFLES)]
    shuffled = pd.DataFrame([aucs(fit(replace(cohort, items=cohort.items.assign(t_score=y)))) for y in outcomes])
    print(f"\nOutcome shuffled {SHUFFLES} times\n{shuffled.agg(['mean', 'sem']).round(3).to_string()}")


def whole_command(graph, patients):
    with tempfile.TemporaryDirectory() as folder:
        simulate_cohort(patients).to_csv(Path(folder, "cohort.csv"), index=False)
        mirgraph.load(graph, "patients", Path(folder, "cohort.csv"), cohort="simulated")
        options = ["--cohort", "simulated", "--outcome", "t_score", "--case-below", THRESHOLD]
        seconds, megabytes = command(
            graph.home, "panel", "fit", *options, "--disease", "osteoporosis", "--out", Path(folder, "panel")
        )
    print(f"`panel fit`, {patients:,} x 43: {seconds:.1f} s, largest process {megabytes:.0f} MB")


def watched(graph, *arguments):
    """Seconds, CPU seconds and the most megabytes of a command together with its workers."""
    words, environment = [sys.executable, "-m", "mirgraph", *arguments], os.environ | {"MIRGRAPH_HOME": str(graph.home)}
    start, cpu, most = time.perf_counter(), {}, 0
    process = psutil.Popen(words, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            most = max(most, sum(each.memory_info().rss for each in family))
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, sum(cpu.values()), most / 2**20


def large_cohort(graph):
    with tempfile.TemporaryDirectory() as folder:
        simulate_follow_up(5000, mirnas=800).to_csv(Path(folder, "large.csv"), index=False)
        mirgraph.load(graph, "patients", Path(folder, "large.csv"), cohort="large")
        for options in ("--outcome cancer", "--time os_months --event dead"):
            figures = watched(graph, "panel", "fit", "--cohort", "large", *options.split(), "--out", f"{folder}/panel")
            print("5,000 x 800, {}: {:.0f} s, {:.0f} s of CPU, {:.0f} MB in all".format(options, *figures))


def main():
    with scratch_graph("panel") as graph:
        for source in ("mesh", "mirbase"):
            mirgraph.load(graph, source, data_dir=reference() / "data/mirror")
        if "--large" in sys.argv:
            return large_cohort(graph)
        whole_command(graph, 230)
        real_cohorts(graph)
    with workers():
        simulated_cohorts()


if __name__ == "__main__":
    main()
