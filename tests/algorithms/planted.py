"""Simulated associations with a planted structure, without a graph."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import norm

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.measurements import Assay, Study


def planted(diseases=24, mirnas=60, *, dated=False, seed=0):
    """Four organs. A disease has whole families of its organ's miRNAs, and famous miRNAs are everywhere.

    If `dated`, the field takes up the diseases one after another, and each keeps gaining miRNAs.
    """
    rng = np.random.default_rng(seed)
    names = pd.Index([f"hsa-mir-{100 + i // 3}{'abc'[i % 3]}" for i in range(mirnas)])
    ids = pd.Index([f"D{i:03d}" for i in range(diseases)])
    family, organ = np.arange(mirnas) // 3, np.arange(diseases) % 4
    liked = (rng.random((diseases, family.max() + 1)) < 0.7)[:, family] & (family % 4 == organ[:, None])
    rows, columns = np.nonzero(rng.random(liked.shape) < 0.8 * liked + 0.3 * rng.random(mirnas) ** 4)
    pmids = 20_000_000 + (1000 * rng.random(len(rows)) ** (0.3 + 3 * rows / diseases)).astype(int)
    associations = pd.DataFrame(
        {"mirna": names[columns], "disease": ids[rows], "pmid": pmids * dated, "category": "", "causal": False}
    )
    return Knowledge(
        ids,
        names,
        associations,
        disease_parents=pd.DataFrame({"child": [*ids, "NEW"], "parent": [f"organ {o}" for o in [*organ, 0]]}),
        families=pd.DataFrame({"mirna": names, "family": [f"family {f}" for f in family]}),
    )


def comparison_tables(studies, mirnas, se=0.2, **about):
    """`studies` has each comparison's disease, and its change for each miRNA. NaN leaves one out."""
    described = dict(material="tissue", cases=20, controls=20, patients=40, study="", method="", sequenced=True)
    comparisons = pd.DataFrame({"comparison": list(studies), "disease": [each for each, _ in studies.values()]})
    none = [[]] * len(studies)
    comparisons = comparisons.assign(**{**described, "samples": none, "weights": none, **about})
    changes = pd.concat(
        pd.DataFrame({"comparison": name, "mirna": mirnas, "feature": mirnas, "log2_fold_change": values})
        for name, (_, values) in studies.items()
    ).dropna(ignore_index=True)
    p = 2 * norm.sf(changes["log2_fold_change"].abs() / se)
    return {"comparisons": comparisons, "changes": changes.assign(arm=None, se=se, p=p, fdr=p, level=8.0)}


def with_every_table(knowledge, genes=80, seed=0):
    """With random side tables, and an expression study of the first disease."""
    rng, mirnas, diseases = np.random.default_rng(seed), knowledge.mirnas, knowledge.diseases
    ids, terms = [f"G{n:02d}" for n in range(genes)], [f"GO:{n:02d}" for n in range(20)]

    def drawn(count, **columns):
        return pd.DataFrame({name: rng.choice(values, count) for name, values in columns.items()}).drop_duplicates()

    targets = drawn(600, mirna=mirnas, gene=ids, pmid=knowledge.associations["pmid"])
    disease_genes = drawn(200, disease=diseases, gene=ids)
    starts, samples = 5000 * np.arange(len(mirnas)) ** 2, [f"S{n:02d}" for n in range(30)]
    levels = pd.DataFrame(rng.normal(rng.uniform(2, 12, len(mirnas)), 1, (len(samples), len(mirnas))), samples, mirnas)
    assay = Assay(levels, mirnas.to_series(), "log")
    return replace(
        knowledge,
        study=Study("simulated", pd.DataFrame({"patient": samples}, samples), assay, None, False),
        focus=(diseases[0],),
        loci=pd.DataFrame({"mirna": mirnas, "chromosome": "chr1", "start": starts, "end": starts + 80, "strand": "+"}),
        matures=pd.DataFrame(
            {
                "mirna": mirnas,
                "mature": mirnas + "-5p",
                "sequence": ["".join(rng.choice([*"ACGU"], 22)) for _ in mirnas],
            }
        ),
        profiles=pd.DataFrame(rng.lognormal(3, 2, (len(mirnas), 6)), mirnas).add_prefix("tissue "),
        targets=targets.assign(strong=rng.random(len(targets)) < 0.4),
        disease_genes=disease_genes.assign(confidence=rng.uniform(1, 5, len(disease_genes))),
        annotations=drawn(300, gene=ids, term=terms),
        go_terms=pd.DataFrame({"term": terms, "namespace": "biological_process"}),
        go_parents=pd.DataFrame({"child": terms[1:], "parent": [terms[n // 3] for n in range(19)], "relation": "is_a"}),
        **comparison_tables(
            {f"of {each}": (each, levels.iloc[0] - levels.iloc[n + 1]) for n, each in enumerate(diseases[:3])}, mirnas
        ),
        tumours=pd.DataFrame({"disease": diseases[:6]}),
        doubtful=pd.DataFrame({"mirna": mirnas[-2:]}),
        pathways=drawn(150, gene=ids, pathway=[f"WP{n}" for n in range(8)]),
    )
