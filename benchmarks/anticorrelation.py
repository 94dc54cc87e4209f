"""Whether a miRNA's targets are more anti-correlated with it than matched other genes, in TCGA's paired tables.

    python -m benchmarks.anticorrelation

Each target of a guide arm is paired with a gene that is no target of it, of like level and spread, and that is a
target, by the same kind of evidence, of some other miRNA. Intervals come from resampling miRNAs.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import bootstrap

import mirgraph
from benchmarks.common import real_graph, reference
from mirgraph.algorithms.comparison.levels import log2_levels
from mirgraph.api.common.names import Names
from mirgraph.api.querying.correlating import read_paired
from mirgraph.graph import measured, questions
from mirgraph.graph.lookups import predicted_targets

CANCERS = ["ACC", "CHOL", "DLBC", "STAD", "UCS", "UVM"]
FEWEST_TARGETS = 5
LEAST_LEVEL = np.log2(100)
"""Reads per million. Below this, a miRNA represses little."""


def _by_mirna(graph: mirgraph.Graph, studies: list[str]) -> pd.DataFrame:
    paired, genes = read_paired(Names(graph), studies), mirgraph.read_study(graph, studies[0]).genes
    levels = log2_levels(genes).values.T.groupby(genes.ids).mean()
    traits = pd.DataFrame({"level": levels.mean(axis=1), "spread": levels.std(axis=1)}).rank(pct=True)
    known = questions.arm_targets(graph)
    edges = pd.concat(
        [
            known.assign(support=np.where(known["strong"], "strong", "weak")),
            predicted_targets(graph).assign(support="predicted"),
        ]
    )
    pools = {support: traits.index.intersection(own.unique()) for support, own in edges.groupby("support")["gene"]}
    guides = measured.arms(graph).query("guide == True")
    rows = []
    for mirna, targets in edges.merge(guides, left_on="mature", right_on="accession").groupby("mirna"):
        if mirna in paired.mirnas and paired.mirnas[mirna].median() >= LEAST_LEVEL:
            found = paired.genes.against(paired.mirnas[mirna])
            for support, own in targets.groupby("support")["gene"]:
                pool = pools[support].intersection(found.index)
                inside, others = pool.intersection(own), pool.difference(targets["gene"])
                if len(inside) >= FEWEST_TARGETS:
                    matched = others[KDTree(traits.loc[others]).query(traits.loc[inside])[1]]
                    sides = [found.loc[keys] for keys in (inside, matched)]
                    figures = [each for side in sides for each in (side["r"].mean(), (side["p"] < 0.05).mean())]
                    rows.append((support, len(inside), *figures))
    return pd.DataFrame(rows, columns=["support", "pairs", "r", "passing", "matched r", "matched passing"])


def measure(graph: mirgraph.Graph) -> pd.DataFrame:
    studies = [f"{cancer} paired" for cancer in CANCERS]
    for cancer, study in zip(CANCERS, studies, strict=True):
        mirgraph.load(graph, "expression", (reference() / "data/studies/tcga").glob(f"{cancer}.*"), study=study)
    rows = []
    for support, own in _by_mirna(graph, studies).groupby("support"):
        gaps = own["r"] - own["matched r"]
        low, high = bootstrap([gaps], np.mean, rng=0).confidence_interval
        means = own.drop(columns=["support", "pairs"]).mean().to_dict()
        counts = {"support": support, "miRNAs": len(own), "pairs": own["pairs"].sum()}
        rows.append(counts | means | {"gap": gaps.mean(), "low": low, "high": high, "miRNAs lower": (gaps < 0).mean()})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    with real_graph() as graph:
        print(measure(graph).round(3).to_string(index=False))
