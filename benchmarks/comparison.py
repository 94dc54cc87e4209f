"""`compare` beside limma-voom and PyDESeq2 on TCGA's breast cancer, and the shortlist as comparisons pile up.

`python -m benchmarks.comparison`. It needs R with limma and edgeR. PyDESeq2 needs pandas 2, and so another Python.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import mirgraph
from benchmarks import enlarged
from benchmarks.common import command, reference, scratch_graph, seconds
from mirgraph.algorithms.comparison.differences import differences
from mirgraph.algorithms.comparison.groups import Groups
from mirgraph.algorithms.measurements import Assay
from mirgraph.api.etl.checks import Addition
from mirgraph.api.etl.datasets import store
from mirgraph.api.etl.request import Request
from mirgraph.etl.registry import get_source
from mirgraph.graph import measured

REPEATS = 5
LIMMA = """
suppressMessages({library(limma); library(edgeR)})
counts <- t(read.csv("counts.csv", row.names = 1, check.names = FALSE))
about <- read.csv("about.csv")
run <- function() {
  reads <- DGEList(counts)
  reads <- calcNormFactors(reads[filterByExpr(reads, group = about$case), , keep.lib.sizes = FALSE])
  design <- model.matrix(~ case + machine, about)
  topTable(eBayes(lmFit(voom(reads, design), design)), 2, Inf, sort.by = "none")
}
write.csv(run(), "limma.csv")
cat(min(replicate(5, system.time(run())["elapsed"])))
"""
DESEQ = """
import timeit, pandas as pd
from pydeseq2.dds import DeseqDataSet
from pydeseq2.ds import DeseqStats
counts, about, kept = (pd.read_csv(f"{name}.csv", index_col=0) for name in ("counts", "about", "limma"))
about = about.astype(str)
def run():
    data = DeseqDataSet(counts=counts[kept.index], metadata=about, design="~machine + case", quiet=True)
    data.deseq2()
    DeseqStats(data, contrast=["case", "True", "False"], quiet=True).summary()
print(min(timeit.repeat(run, number=1, repeat=2)))
"""
DISEASE = "Carcinoma, Hepatocellular"


def beside_peers(folder, other_python):
    tcga = reference() / "data/studies/tcga-mirna"
    counts = pd.read_csv(tcga / "BRCA.mirna_counts.tsv.gz", sep="\t", index_col=0).T
    about = pd.read_csv(tcga / "samples.tsv.gz", sep="\t", index_col=0, dtype=str).reindex(counts.index)
    about = about[about["sample_type"].isin(["01", "11"])].assign(case=lambda rows: rows["sample_type"] == "01")
    counts = counts.loc[about.index]
    counts.to_csv(folder / "counts.csv")
    about.to_csv(folder / "about.csv")
    assay = Assay(counts.astype(float), counts.columns.to_series(), "linear")
    groups = Groups(about["case"], about.index.to_series(), about[["machine"]])
    table = differences(assay, groups).table

    own = min(seconds(lambda: differences(assay, groups)) for _ in range(REPEATS))
    limma = float(subprocess.check_output(["Rscript", "-e", LIMMA], cwd=folder))
    gap = np.abs(pd.read_csv(folder / "limma.csv")["t"].to_numpy() - table["t"].to_numpy()).max()
    print(
        f"BRCA, {len(table)} miRNAs x {len(counts):,} samples: {own:.3f} s; t differs from limma's by up to {gap:.1g}"
    )
    peers = {"limma-voom": limma}
    if other_python:
        peers["PyDESeq2"] = float(subprocess.check_output([other_python, "-c", DESEQ], cwd=folder).split()[-1])
    for name, took in peers.items():
        print(f"  {name}: {took:.2f} s, {took / own:.1f} times as long")


def add_results(graph, folder, seeds):
    """Simulated result tables of other tumours, in one change."""
    diseases, added = measured.tumours(graph)["disease"][:100].tolist(), []
    for seed in seeds:
        options = dict(name=f"simulated {seed}", disease=diseases[seed % len(diseases)], material="tissue")
        request = Request(get_source("comparison"), [enlarged.write_results(folder / "results.csv", seed)], options)
        added += [Addition(request.dataset(each), each.tables) for each in request.parse()]
    store(graph, added)


def commands(graph, folder, times):
    def timed(title, *words):
        print("{:<52}{:8.1f} s{:7.0f} MB".format(title, *command(graph.home, *words)), flush=True)

    for source in ("hmdd", "mirgenedb", "atlas"):
        mirgraph.load(graph, source, data_dir=reference() / "data/mirror")
    timed("etl load tcga", "etl", "load", "tcga", reference() / "data/studies/tcga-mirna")
    for title in ("shortlist, first asked", "shortlist"):
        timed(title, "shortlist", DISEASE)
    loaded = 0
    for samples, count in ((4000 * each, 200 * each) for each in times):
        study, series = f"serum {samples}", enlarged.write_series(folder / "series", samples)
        timed(f"etl load expression, {samples:,} samples", "etl", "load", "expression", series, "--study", study)
        groups = ["--by", "group", "--case", "tumour", "--control", "normal"]
        timed("compare", "compare", "--study", study, *groups, "--disease", DISEASE, "--material", "serum")
        add_results(graph, folder, range(loaded, loaded := count))
        one = ["--name", f"one more {count}", "--disease", DISEASE, "--material", "tissue"]
        timed(f"etl load comparison, beside {count:,}", "etl", "load", "comparison", folder / "results.csv", *one)
        timed(f"shortlist, {count:,} comparisons", "shortlist", DISEASE, "--material", "tissue")
        timed("score --method measured", "score", "--method", "measured", "--material", "tissue")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pydeseq2", metavar="PYTHON", help="a Python that has PyDESeq2")
    parser.add_argument("--times", nargs="*", type=int, default=[1], help="multiples of 4,000 samples, 200 comparisons")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        beside_peers(Path(folder), options.pydeseq2)
        with scratch_graph("comparisons") as graph:
            commands(graph, Path(folder), options.times)


if __name__ == "__main__":
    main()
