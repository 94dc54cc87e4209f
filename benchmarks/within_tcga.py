"""Where the settings of `measured` are chosen: TCGA's patients, dealt to simulated laboratories of uneven quality.

`python -m benchmarks.within_tcga`. Change a constant in mirgraph/algorithms/shortlist/, and run it again.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import mirgraph
from benchmarks.common import real_graph
from benchmarks.replication import compared, confirmed, expected, first_hits, load_tcga, ranked_by, tcga_name
from mirgraph.algorithms.shortlist.expectation import TABLES
from mirgraph.algorithms.shortlist.profiles import main_features
from mirgraph.algorithms.shortlist.replication import replicated_direction
from mirgraph.api.runs.inputs import read_inputs

ORGANS = ["BLCA", "BRCA", "HNSC", "KICH KIRC KIRP", "LIHC CHOL", "LUAD LUSC", "PRAD", "STAD", "THCA", "UCEC"]
FEWEST_NORMALS, TEST_GROUP, MOST_TUMOURS = 18, 20, 150
PLATFORMS = ["deep", "shallow", "array"] * 2
ARRAY_FLOOR, ARRAY_NOISE = 20, 0.25
BIAS = {"deep": 0, "shallow": 1.5, "array": 2}
"""How much a platform favours some miRNAs: a standard deviation in log2."""
MILLIONS_OF_READS = {"deep": 5, "shallow": 0.7}


@dataclass(frozen=True)
class Lab:
    platform: str = "deep"
    own_changes: float = 0.35
    """The standard deviation of changes that no other laboratory sees, in log2."""
    compression: float = 1
    degradation: float = 0

    def measure(self, assay, is_case, rng):
        values = assay.values.loc[is_case.index]
        samples, features = values.shape
        distortion = np.outer(is_case, rng.normal(0, self.own_changes, features))
        distortion += np.outer(rng.normal(0, self.degradation, samples), rng.normal(size=features))
        values = values * 2 ** (distortion + rng.normal(0, BIAS[self.platform], features))
        rpm = values.div(values.sum(axis=1), axis=0) * 1e6
        if self.platform != "array":
            reads = rng.poisson(rpm * MILLIONS_OF_READS[self.platform]).astype(float)
            return replace(assay, values=pd.DataFrame(reads, rpm.index, rpm.columns))
        logs = np.log2(rpm + ARRAY_FLOOR) + rng.normal(0, ARRAY_NOISE, rpm.shape)
        seen = (logs > np.log2(ARRAY_FLOOR) + 2 * ARRAY_NOISE).mean() > 0.25
        return replace(assay, values=logs.loc[:, seen] * self.compression, scale="log", unit="")


def deal(samples, rng):
    """Whether each sample is a case, for a large study and a small one that have no patient in common."""
    normals, tumours = (samples[samples["sample_type"] == code].drop_duplicates("patient") for code in ("11", "01"))
    few_normals = normals.sample(min(TEST_GROUP, len(normals) // 2), random_state=rng)
    tumours = tumours[~tumours["patient"].isin(normals["patient"])].sample(frac=1, random_state=rng)
    large, small = (
        (normals.drop(few_normals.index), tumours[TEST_GROUP:][:MOST_TUMOURS]),
        (few_normals, tumours[:TEST_GROUP]),
    )
    return [pd.concat(each)["sample_type"] == "01" for each in (large, small)]


def replicated(rows):
    rows = main_features(rows).set_index("mirna")
    return pd.Series(replicated_direction(rows["log2_fold_change"], rows["p"]), rows.index)


def trials(study, known, rng):
    """The name of each test, the comparison that the method sees, and what then turns out to be true."""
    for platform in PLATFORMS:
        lab = Lab(platform, rng.uniform(0.3, 1.1), rng.uniform(0.4, 1.2), rng.uniform(0, 0.6))
        many, few = deal(study.samples, rng)
        large, small, pilot = (
            compared(each.measure(study.mirnas, chosen, rng), chosen)
            for each, chosen in ((Lab(), many), (lab, few), (lab, few.groupby(few).head(3)))
        )
        truth = replicated(small[0])
        yield "a large study, tested by a small one", large, truth.drop(known, errors="ignore")
        wider = truth.reindex(replicated(large[0]).index, fill_value=0)
        yield "the same, with undetected miRNAs as failures", large, wider.drop(known, errors="ignore")
        yield "a small study, tested by a large one", small, replicated(large[0]).drop(known, errors="ignore")
        yield "a pilot, confirmed by a large study", pilot, confirmed(large[0])


def main():
    results, rng = [], np.random.default_rng(0)
    with real_graph() as graph:
        load_tcga(graph)
        knowledge = read_inputs(graph, TABLES).knowledge
        every = knowledge.comparisons.set_index("comparison")
        for organ, cancer in ((each.split(), cancer) for each in ORGANS for cancer in each.split()):
            about = every.loc[tcga_name(cancer)]
            if about["controls"] < FEWEST_NORMALS:
                continue
            known = mirgraph.shortlist(graph, about["disease"], known=True, limit=None).table["mirna"]
            for test, own, truth in trials(mirgraph.read_study(graph, about["study"]), known, rng):
                table = expected(knowledge.tables, own, about["disease"], without=organ)
                table, rows = table[table["comparisons"] > 0], main_features(own[0]).set_index("mirna")
                hits = first_hits(ranked_by(table, table["chance"]), truth)
                figures = {
                    "by p": first_hits(ranked_by(rows, -rows["p"]), truth).mean(),
                    "by fold change": first_hits(ranked_by(rows, rows["log2_fold_change"].abs()), truth).mean(),
                    "measured": hits.mean(),
                    "its stated chance": table["chance"][hits.index].mean(),
                }
                results.append({"test": test, **figures})
    print(pd.DataFrame(results).groupby("test", sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    main()
