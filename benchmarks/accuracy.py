"""The accuracy of the association methods on the fixed evaluation sets. Figures are means over folds.

ensemble  the ensemble beside the baseline, by stratum, and its beyond-popularity figure
new       the same two at the time cuts: on all pairs, on new pairs only, and as listed
sources   the ensemble with HMDD alone and with the whole graph
kept      the test that a run of the ensemble keeps, beside that of a whole new fit
peers     the published methods
fmsm      FMSM's ablation, its figure on trained pairs, and its case study
speed     seconds and memory of the ensemble and of `explain`
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import mirgraph
from benchmarks.association_sets import CUTS, WITH_HMDD, read_tests
from benchmarks.common import command, real_graph, reference, scratch_graph, seconds
from mirgraph.algorithms.evaluation.hindsight import Hindsight
from mirgraph.algorithms.evaluation.metrics import METRICS, figures, place
from mirgraph.algorithms.evaluation.splits import loocv, mark
from mirgraph.algorithms.evaluation.trial import ALL, LISTED, NEW, run_trial
from mirgraph.algorithms.registry import make_method
from mirgraph.algorithms.tables import TABLES
from mirgraph.api.common.workers import workers
from mirgraph.api.evaluation.evaluating import evaluate
from mirgraph.api.runs.inputs import read_inputs

PEERS = ("fmsm", "item-cf", "user-cf", "svd", "katz", "rlsmda", "hdmp", "ease", "lplns")
ABLATION = {each: make_method("fmsm", {"similarity": each}) for each in ("none", "expression", "expression+kernel")}
DISEASE = "Colonic Neoplasms"


def show(title, table):
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def measure(title, test, methods):
    trial = run_trial(test.knowledge, methods, test.folds)
    show(title, trial.by_fold.groupby("method", sort=False)[list(METRICS)].mean())
    return trial


def ensemble(tests, graph, seed):
    for name, test in tests.items():
        trial = measure(name, test.using(WITH_HMDD), {"ensemble": make_method("ensemble", {"seed": seed})})
        rows = trial.metrics.query("method == 'ensemble' and metric in ('aupr', 'local_auc', 'recall_at_k')")
        rows = rows[rows["stratum"].isin(["all pairs", "less-studied diseases", "both in training"])]
        show("  pooled, with 95% intervals and the gain over degree", rows.drop(columns="method").set_index("stratum"))
        show("  among equally well-studied miRNAs", trial.beyond_popularity.set_index("ranked_by"))


def new(tests, graph, seed):
    for cut in CUTS:
        trial = measure(
            f"cut {cut}", tests[f"cut {cut}"].using(WITH_HMDD), {"ensemble": make_method("ensemble", {"seed": seed})}
        )
        rows = trial.metrics[
            trial.metrics["stratum"].isin([ALL, NEW, LISTED]) & (trial.metrics["metric"] != "global_auc")
        ]
        show("  with 95% intervals and the gain over degree", rows.set_index(["stratum", "method", "metric"]))


def sources(tests, graph, seed):
    for name, test in tests.items():
        for title, tables in (("HMDD alone", ()), ("whole graph", TABLES)):
            measure(f"{name}, {title}", test.using(tables), {"ensemble": make_method("ensemble", {"seed": seed})})


def kept(tests, graph, seed):
    method = make_method("ensemble", {"seed": seed})
    knowledge = read_inputs(graph, method.uses, target_detail=method.target_detail).knowledge
    own = Hindsight.of_earlier(knowledge, method.fit(knowledge).earlier())
    for title, test in (("kept", own), ("a new fit", Hindsight.by_fitting(knowledge, method))):
        show(f"{title}, up to PMID {test.cut}", test.counts(20).set_index("among"))


def peers(tests, graph, seed):
    for name, test in tests.items():
        names = ["rlsmda"] if name == "cold diseases" else PEERS
        measure(name, test.using(WITH_HMDD), {each: make_method(each, {"seed": seed}) for each in names})


def fmsm(tests, graph, seed):
    test = tests["five folds"].using(WITH_HMDD)
    knowledge = test.knowledge
    ablation = {name: replace(method, seed=seed) for name, method in ABLATION.items()}
    measure("five folds, held out", test, ablation)
    marks = [mark(knowledge, fold.test) for fold in test.folds]
    trained = {}
    for name, method in ablation.items():
        scores = method.fit(knowledge).scores
        trained[name] = np.mean([figures(place(scores, each, knowledge.known == 0))["local_auc"] for each in marks])
    show("five folds, local AUC of pairs that it was trained on", pd.Series(trained))
    trial = run_trial(knowledge, {"fmsm": ablation["expression+kernel"]}, loocv(knowledge, 100, seed), local=True)
    show("local leave-one-out, 100 pairs", trial.metrics.query("stratum == 'all pairs' and metric == 'local_auc'"))


def case_study(seed):
    data = reference() / "data"
    with scratch_graph("case study") as graph:
        mirgraph.load(graph, "hmdd", [data / "formats/hmdd/hmdd_v2.txt.gz"], data_dir=data / "mirror")
        for name, file in (("dbdemc", "dbDEMC_pairs.txt"), ("mir2disease", "mir2dis_2009.txt")):
            mirgraph.load(graph, "associations", [data / "formats/associations" / file], name=name, use="validation")
        counts = {}
        for method in ("fmsm", "ensemble", "degree"):
            mirgraph.score(graph, method, diseases=DISEASE, top=None, seed=seed)
            table = mirgraph.top(graph, DISEASE, method=method, limit=None)
            confirmed = table["confirmed_by"].map(len) > 0
            counts[method] = {
                "of 10": confirmed[:10].sum(),
                "of 25": confirmed[:25].sum(),
                "share of all": confirmed.mean(),
            }
            if method == "fmsm":
                show(f"{DISEASE}, FMSM's first 25", table.head(25).set_index("rank")[["mirna", "confirmed_by"]])
        show(f"{DISEASE}, candidates that dbDEMC or miR2Disease confirms", pd.DataFrame(counts).T)
        show("every disease of those sources", evaluate(graph, ["fmsm", "ensemble"], split="validation").summary)


def speed(tests, graph, seed):
    test = tests["five folds"].using(WITH_HMDD)
    train, rows = test.folds[0].training(test.knowledge), {}
    for name in ("ensemble", "fmsm", "lplns"):
        method = make_method(name, {"seed": seed})
        method.fit(train)
        rows[f"{name}: one of the five folds"] = seconds(lambda method=method: method.fit(train)), np.nan
    for arguments in (["score", "--dry-run"], ["score"], ["explain", "hsa-mir-206", DISEASE]):
        rows[f"mirgraph {' '.join(arguments)}"] = command(graph.home, *arguments)
    show("on the whole graph", pd.DataFrame(rows, ["seconds", "peak MB"]).T)


def main():
    parts = {each.__name__: each for each in (ensemble, new, sources, kept, peers, fmsm, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, default="ensemble")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with workers(options.jobs):
        with real_graph() as graph:
            parts[options.part](read_tests(graph), graph, options.seed)
        if options.part == "fmsm":
            case_study(options.seed)


if __name__ == "__main__":
    main()
