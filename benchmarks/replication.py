"""Does the shortlist replicate? Five independent tissue studies judge it, and pilots drawn from four of them.

`python -m benchmarks.replication`. No setting was chosen on these studies; `benchmarks.within_tcga` is for that.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

import mirgraph
from benchmarks.common import real_graph, reference
from mirgraph.algorithms.comparison.differences import differences
from mirgraph.algorithms.comparison.groups import Groups
from mirgraph.algorithms.evaluation.studies import calibration
from mirgraph.algorithms.shortlist.expectation import TABLES, Evidence
from mirgraph.algorithms.shortlist.profiles import main_features
from mirgraph.api.runs.inputs import read_inputs
from mirgraph.etl.selection import matching

FIRST, PILOTS, PILOT_GROUP = 20, 50, 3
SIGNS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class Study:
    path: str
    by: str
    case: str
    control: str
    cancer: str
    """TCGA's name for its disease."""
    same_organ: list[str] = field(default_factory=list)


STUDIES = {
    "liver": Study("case-control/liver_tissue_varghese", "group", "HCC", "Norm", "LIHC", ["CHOL"]),
    "oral": Study("case-control/oral_tissue_desarkar2014", "group", "tumour", "normal", "HNSC"),
    "lung": Study("geo/GSE74190_family.soft.gz", "source_name", "lung adenocarcinoma*", "*normal*", "LUAD", ["LUSC"]),
    "breast": Study("geo/GSE58606_tissue_dataset.csv.gz", "target", "1", "0", "BRCA"),
}


def tcga_name(cancer):
    return f"TCGA-{cancer} tumour vs normal"


def load_tcga(graph):
    mirgraph.load(graph, "tcga", reference() / "data/studies/tcga-mirna")


def first_hits(ranked, truth):
    """`ranked` has a sign for each miRNA, best first. With none, either direction counts."""
    signs = ranked[ranked.index.isin(truth.index)].head(FIRST)
    found = truth[signs.index]
    return (found != 0) & (signs.isna() | (signs == found))


def ranked_by(table, key):
    return np.sign(table["log2_fold_change"])[key.sort_values(ascending=False, kind="stable").index]


def new_candidates(graph, changes):
    shares, picks, judges = {}, [], pd.read_csv(reference() / "benchmarks/replication.tsv", sep="\t")
    asked = dict(diseases=judges["disease_id"].unique().tolist(), top=None, dry_run=True)
    from_papers = {method: mirgraph.score(graph, method, **asked).predictions for method in ("degree", "ensemble")}
    for name, rows in judges.groupby("study", sort=False):
        truth = rows[rows["known"] == 0].set_index("mirna")["change"]
        table = mirgraph.shortlist(graph, rows["disease_id"].iloc[0], limit=None).table.set_index("mirna")
        hits = first_hits(table["direction"].map(SIGNS), truth)
        picks.append(pd.DataFrame({"method": "shortlist", "chance": table["chance"][hits.index], "replicated": hits}))
        shares[name] = {"random": (truth != 0).mean(), "shortlist": hits.mean()}
        for method, predictions in from_papers.items():
            ranked = predictions["mirna"][predictions["disease_id"] == rows["disease_id"].iloc[0]]
            shares[name][method] = first_hits(pd.Series(np.nan, ranked), truth).mean()
        if name in STUDIES:
            one = changes[changes["comparison"] == tcga_name(STUDIES[name].cancer)].set_index("mirna")
            for label, key in (("TCGA by p", -one["p"]), ("TCGA by fold change", one["log2_fold_change"].abs())):
                shares[name][label] = first_hits(ranked_by(one, key), truth).mean()
    return pd.DataFrame(shares), pd.concat(picks, ignore_index=True)


def compared(assay, is_case):
    """The changes that some samples show, and what describes their comparison."""
    groups = Groups(is_case, is_case.index.to_series(), pd.DataFrame(index=is_case.index))
    found = differences(replace(assay, values=assay.values.loc[is_case.index]), groups)
    rows = found.table.assign(mirna=assay.ids, comparison="own").dropna(subset="mirna").reset_index(names="feature")
    sizes = dict(cases=is_case.sum(), controls=(~is_case).sum(), patients=len(is_case))
    return rows, dict(comparison="own", material="tissue", study="own", sequenced=found.levels.sequenced, **sizes)


def confirmed(rows):
    """The sign of each miRNA that is changed twofold at an FDR of 5%, and else 0."""
    rows = main_features(rows).set_index("mirna")
    return np.sign(rows["log2_fold_change"]) * ((rows["fdr"] < 0.05) & (rows["log2_fold_change"].abs() >= 1))


def expected(tables, own, disease, without):
    """What `measured` makes of a comparison, beside those of TCGA's other cancers."""
    others = tables["comparisons"][~tables["comparisons"]["comparison"].isin(map(tcga_name, without))]
    about = pd.DataFrame([{**own[1], "disease": disease, "samples": [], "weights": []}])
    seen = {"comparisons": pd.concat([others.astype(object), about]), "changes": pd.concat([tables["changes"], own[0]])}
    return Evidence.of({**tables, **seen}, "tissue").expect(disease).table


def pilots(graph, tables, name, study):
    mirgraph.load(graph, "expression", reference() / "data/studies" / study.path, study=name)
    loaded, judge = mirgraph.read_study(graph, name), tcga_name(study.cancer)
    cases, controls = (matching(loaded.samples[study.by], [each]) for each in (study.case, study.control))
    truth = confirmed(tables["changes"][tables["changes"]["comparison"] == judge])
    disease, is_case = tables["comparisons"].set_index("comparison")["disease"][judge], cases[cases | controls]
    rng, shares = np.random.default_rng(0), []
    for _ in range(PILOTS):
        pilot = compared(loaded.mirnas, is_case.groupby(is_case).sample(PILOT_GROUP, random_state=rng))
        table = expected(tables, pilot, disease, without=[study.cancer, *study.same_organ])
        own = main_features(pilot[0]).set_index("mirna")
        lists = {
            "by moderated t": ranked_by(own, own["t"].abs()),
            "by fold change": ranked_by(own, own["log2_fold_change"].abs()),
            "measured": ranked_by(table, table["chance"]),
        }
        shares.append({label: first_hits(ranked, truth).mean() for label, ranked in lists.items()})
    return pd.DataFrame(shares).mean()


def with_mean(table):
    return table.assign(**{"mean of four": table[list(STUDIES)].mean(axis=1)}).round(2).to_string()


def main():
    with real_graph() as graph:
        load_tcga(graph)
        tables = dict(read_inputs(graph, TABLES).knowledge.tables)
        shares, picks = new_candidates(graph, main_features(tables["changes"]))
        print(f"New candidates that replicate\n{with_mean(shares)}\n\n{calibration(picks).round(2).to_string()}")
        shares = pd.DataFrame({name: pilots(graph, tables, name, study) for name, study in STUDIES.items()})
        print(f"\nA pilot of 3 and 3, confirmed by TCGA\n{with_mean(shares)}")


if __name__ == "__main__":
    main()
