"""The Cox models of TCGA-BRCA beside R's survival package and lifelines: the same answers, and the CPU time of each.

`python -m benchmarks.survival` needs `Rscript` with survival, and a Python with lifelines, which `--python` names.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mirgraph
from benchmarks.common import command, reference, scratch_graph
from mirgraph.algorithms.survival.scan import cox_scan

REPEATS = 3
# Each reads time, event, age and the miRNAs, and writes its hazard ratios and then the seconds of the fits alone.
R = """
library(survival)
files <- commandArgs(TRUE)
d <- read.csv(files[1])
model <- as.formula(paste("Surv(time, event) ~ x +", files[3]))
took <- system.time(ratios <- sapply(4:ncol(d), function(column) {
  exp(coef(coxph(model, cbind(d[1:3], x = scale(d[[column]])[, 1])))[["x"]])
}))
writeLines(sprintf("%.15g", c(ratios, took[["user.self"]] + took[["sys.self"]])), files[2])
"""
LIFELINES = """
import sys, time, numpy as np, pandas as pd
from lifelines import CoxPHFitter
d, start = pd.read_csv(sys.argv[1]), time.process_time()
shared = d[["time", "event"] + ["age"] * (sys.argv[3] == "age")]
fits = [CoxPHFitter().fit(shared.assign(x=d[name] / d[name].std()), "time", "event") for name in d.columns[3:]]
np.savetxt(sys.argv[2], [*(fit.hazard_ratios_["x"] for fit in fits), time.process_time() - start])
"""
AGE = "age_at_initial_pathologic_diagnosis"


@contextmanager
def tcga_graph():
    with scratch_graph("tcga") as graph:
        for source in ("mesh", "mirbase"):
            mirgraph.load(graph, source, data_dir=reference() / "data/mirror")
        mirgraph.load(graph, "tcga", reference() / "data/studies/tcga-mirna")
        yield graph


def own(found, covariates):
    """Unlike the others, it also tests proportional hazards and finds the FDR."""
    times, rows = [], found.follow_up
    for _ in range(REPEATS):
        start = time.process_time()
        table = cox_scan(found.levels, rows["time"].to_numpy(), rows["event"].to_numpy(), covariates)
        times.append(time.process_time() - start)
    return table["hazard_ratio"].to_numpy(), np.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="a Python that has lifelines")
    rivals = {"R survival": ["Rscript", "-e", R], "lifelines": [parser.parse_args().python, "-c", LIFELINES]}
    with tcga_graph() as graph, tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        found = mirgraph.survival(graph, study="TCGA-BRCA", time="OS.time", event="OS", adjust=AGE)
        age = pd.to_numeric(mirgraph.read_study(graph, "TCGA-BRCA").samples[AGE][found.levels.index])
        files = Path(folder, "patients.csv"), Path(folder, "answers.txt")
        found.follow_up.astype(int).assign(age=age).join(found.levels).to_csv(files[0], index=False)
        print("{:,} patients x {:,} miRNAs".format(*found.levels.shape))
        for term, covariates in (("1", None), ("age", age.to_numpy(float)[:, None])):
            ratios, seconds = own(found, covariates)
            print(f"miRNA + {term}: mirgraph {seconds:.3f} s")
            for name, program in rivals.items():
                subprocess.run([*program, *files, term], check=True)
                *theirs, took = np.loadtxt(files[1])
                gap = np.abs(ratios / theirs - 1).max()
                print(f"  {name}: {took:.2f} s, {took / seconds:.0f} times as long; hazard ratios differ by {gap:.0e}")
        options = "--study", "TCGA-BRCA", "--time", "OS.time", "--event", "OS", "--disease", "breast cancer"
        print("The whole command: {:.1f} s, {:.0f} MB".format(*command(graph.home, "survival", *options)))


if __name__ == "__main__":
    main()
