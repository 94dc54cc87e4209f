"""What `benchmarks.commands` times: each command, beside the Python that does the same, in an order that works."""

from dataclasses import dataclass

from mirgraph.algorithms.registry import METHODS


@dataclass(frozen=True)
class Job:
    title: str
    line: str | None
    """The words after `mirgraph`, in which {name} stands for an input."""
    call: str | None
    """Python that sees the API's functions, `graph` and the inputs. Only what follows the last "; " is timed."""


def _scoring(method: str) -> Job:
    on_study = "study" in METHODS.get(method).needs
    return Job(
        f"score --method {method}",
        f"score --method {method}" + " --study study --disease {disease}" * on_study,
        f"score(graph, {method!r}" + ", study='study', diseases=disease" * on_study + ")",
    )


def _jobs(text: str) -> list[Job]:
    """Each paragraph is a title, then "$ " and a command, or ">>> " and a call, or both."""
    jobs = []
    for paragraph in text.strip().split("\n\n"):
        title, *lines = paragraph.splitlines()
        given = dict(line.split(" ", 1) for line in lines)
        jobs.append(Job(title, given.get("$"), given.get(">>>")))
    return jobs


LOADING = _jobs("""
db start, a new store
$ db start
>>> start(graph)

etl load all
$ etl load all
>>> load(graph, "all")

etl load associations
$ etl load associations {validation} --name check --use validation
>>> load(graph, "associations", validation, name="check", use="validation")

etl load expression
$ etl load expression {study} --study study
>>> load(graph, "expression", study, study="study")

etl load patients
$ etl load patients {cohort} --cohort cohort
>>> load(graph, "patients", cohort, cohort="cohort")

etl load comparison
$ etl load comparison {results} --name results --disease {disease} --material tissue
>>> load(graph, "comparison", results, name="results", disease=disease, material="tissue")

etl load expression, cases and controls
$ etl load expression {patients} --study patients
>>> load(graph, "expression", patients, study="patients")

compare
$ compare --study patients --by group --case tumour --control normal --disease {disease} --material tissue
>>> compare(graph, "patients", by="group", case="tumour", control="normal", disease=disease, material="tissue")
""")

WORKING = [
    *map(_scoring, METHODS.names()),
    *_jobs("""
score --method fmsm, replacing a run
$ score --method fmsm
>>> score(graph, "fmsm")

--help
$ --help

methods
$ methods
>>> methods()

etl load all, unchanged
$ etl load all
>>> load(graph, "all")

etl list
$ etl list
>>> sources(graph)

db status
$ db status
>>> status(graph)

db browser
$ db browser --no-open
>>> browser_url(graph)

top
$ top {disease} --method ensemble
>>> top(graph, disease, method="ensemble")

shortlist
$ shortlist {disease}
>>> shortlist(graph, disease)

shortlist --known
$ shortlist {disease} --known
>>> shortlist(graph, disease, known=True)

shortlist, from papers alone
$ shortlist {disease} --material urine
>>> shortlist(graph, disease, material="urine")

compare, listing characteristics
$ compare --study patients
>>> characteristics(graph, "patients")

comparisons
$ comparisons
>>> comparisons(graph)

evaluate --split study
$ evaluate --split study
>>> evaluate(graph, split="study").metrics

explain
$ explain {mirna} {disease}
>>> explain(graph, mirna, disease)

evidence paths, 20 miRNAs
>>> best = top(graph, disease, method="ensemble"); evidence_paths(graph, disease, best["mirna"].tolist())

resolve
$ resolve {mirna} {disease} {gene}
>>> resolve(graph, [mirna, disease, gene])

lookup targets, 2,000 names
$ lookup targets --file {names} --format tsv
>>> listed = open(names).read().split(); mirna_targets(graph, listed)

lookup diseases, 2,000 names
$ lookup diseases --file {names} --format tsv
>>> listed = open(names).read().split(); mirna_diseases(graph, listed)

lookup regulators
$ lookup regulators {gene}
>>> gene_mirnas(graph, gene)

lookup mirnas
$ lookup mirnas neoplasms
>>> disease_mirnas(graph, "neoplasms")

lookup targets, predicted ones too
$ lookup targets {mirna} --evidence any,predicted
>>> mirna_targets(graph, mirna, evidence="any,predicted")

correlate
$ correlate {mirna} --study study
>>> correlate(graph, mirna, "study")

enrich --sets regulators
$ enrich {gene} --sets regulators
>>> enrich(graph, gene, sets="regulators")

evaluate --split time
$ evaluate --split time --out {out}/evaluation
>>> evaluate(graph, split="time").save(f"{out}/evaluation")

enrich --disease
$ enrich --disease {disease} --method ensemble
>>> enrich(graph, disease=disease, method="ensemble")

similar, a miRNA
$ similar {mirna}
>>> similar(graph, mirna)

similar, a disease
$ similar {disease}
>>> similar(graph, disease)

similar, a gene
$ similar {gene} --kind gene
>>> similar(graph, gene, kind="gene")

report
$ report {disease} --method ensemble --out {out}/report.html
>>> report(graph, disease, f"{out}/report.html", method="ensemble")

top, a miRNA
$ top {mirna}
>>> top_diseases(graph, mirna)

report, the shortlist
$ report {disease} --out {out}/shortlist.html
>>> report(graph, disease, f"{out}/shortlist.html")

report, a miRNA
$ report {mirna} --out {out}/mirna.html
>>> mirna_report(graph, mirna, f"{out}/mirna.html")

db browser, on a disease
$ db browser {disease} --no-open
>>> store_shortlist(graph, shortlist(graph, disease))

reading a study and a cohort
>>> studies(graph), read_study(graph, "study"), read_cohort(graph, "cohort")

panel fit
$ panel fit --cohort cohort --outcome {outcome} --disease {disease} --out {out}/panel
>>> save_panel(fit_panel(graph, "cohort", outcome, disease=disease).panel, f"{out}/panel")

panel predict, a file
$ panel predict {cohort} --panel {out}/panel
>>> predict_panel(load_panel(f"{out}/panel"), cohort)

panel predict, a cohort
$ panel predict --trained-on cohort --cohort cohort
>>> predict_cohort(graph, stored_panel(graph, "cohort"), "cohort")

etl load patients, a second cohort
$ etl load patients {later} --cohort later
>>> load(graph, "patients", later, cohort="later")

panel report --external
$ panel report {out}/panel --external later --out {out}/panel.html
>>> panel_report(validate_panel(graph, load_panel(f"{out}/panel"), "later"), f"{out}/panel.html")

etl load patients, with a follow-up
$ etl load patients {followed} --cohort followed
>>> load(graph, "patients", followed, cohort="followed")

panel fit --time
$ panel fit --cohort followed --time os_months --event dead
>>> fit_panel(graph, "followed", time="os_months", event="dead")

panel share
$ panel share {out}/panel --use sparse --out {out}/shared
>>> share_panel(load_panel(f"{out}/panel"), f"{out}/shared", use="sparse")

panel references
$ panel references --study study
>>> rank_references(graph, study="study")

survival
$ survival --cohort followed --time os_months --event dead --adjust age --disease {disease}
>>> survival(graph, cohort="followed", time="os_months", event="dead", adjust="age", disease=disease)

survival --report
$ survival --cohort followed --time os_months --event dead --report {out}/survival.html
>>> survival_report(survival(graph, cohort="followed", time="os_months", event="dead"), f"{out}/survival.html")

expression train
$ expression train --out {out}/model
>>> train_expression(graph, f"{out}/model")

expression predict
$ expression predict {genes} --model {out}/model --out {out}/predicted.tsv
>>> predict_expression(load_expression_model(f"{out}/model"), genes).table.to_csv(f"{out}/predicted.tsv", index=False)

expression predict --report
$ expression predict {genes} --model {out}/model --out {out}/again.tsv --report {out}/predicted.html
>>> expression_report(graph, predict_expression(load_expression_model(f"{out}/model"), genes), f"{out}/predicted.html")

expression predict --store
$ expression predict {genes} --model {out}/model --out {out}/again.tsv --store predicted
>>> store_profiles(graph, predict_expression(load_expression_model(f"{out}/model"), genes), "predicted")

expression benchmark
$ expression benchmark {out}/predicted.tsv --study study --include-training
>>> benchmark_expression(graph, f"{out}/predicted.tsv", study="study", include_training=True)

query, a named one
$ query best-candidates -p disease={disease}
>>> queries(), query(graph, "best-candidates", {"disease": disease})

a query as a networkx graph
>>> subgraph(graph, "candidate-network", {"disease": disease})

a py2neo graph
>>> py2neo_graph(graph)

runs list
$ runs list
>>> runs(graph)

export predictions, Parquet
$ export predictions {out}/predictions.parquet
>>> export_predictions(graph, f"{out}/predictions.parquet")

export predictions, TSV
$ export predictions {out}/predictions.tsv
>>> export_predictions(graph, f"{out}/predictions.tsv")

export predictions, one method as xlsx
$ export predictions {out}/predictions.xlsx --method ensemble
>>> export_predictions(graph, f"{out}/predictions.xlsx", method="ensemble")

one method's predictions as a table
>>> predictions(graph, method="ensemble")

export graphml
$ export graphml {out}/graph.graphml --disease {disease}
>>> export_graphml(graph, f"{out}/graph.graphml", diseases=disease)

export kgx
$ export kgx {out}/kgx
>>> export_kgx(graph, f"{out}/kgx")
"""),
]

CLOSING = _jobs("""
runs delete
$ runs delete {run}
>>> delete_runs(graph, run)

etl remove
$ etl remove patients --cohort cohort
>>> remove(graph, "cohort", "cohort")

db abandon, with nothing to abandon
$ db abandon
>>> abandon(graph)

etl rebuild
$ etl rebuild
>>> rebuild(graph)

db dump
$ db dump {out}/dump
>>> dump(graph, f"{out}/dump")

db restore
$ db restore {out}/dump --yes
>>> restore(graph, f"{out}/dump", replace=True)

db start
$ db start
>>> start(graph)

db stop
$ db stop
>>> stop(graph)
""")

DEMO = _jobs("""
demo, from nothing
$ demo
>>> demo()
""")
