"""How often random lists get any set past a false discovery rate of 0.05, and how often true lists find their set.

Lists are drawn evenly, in proportion to abundance, from the most abundant, and in proportion to fame. Abundance is that
of TCGA's stomach samples, which only `--measured` knows of, or that of the atlas.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from benchmarks.common import real_graph, reference
from mirgraph.algorithms.enrichment.overlap import overrepresentation
from mirgraph.algorithms.expression.pathways import TargetPathways
from mirgraph.api.enrichment.question import Question
from mirgraph.api.enrichment.set_libraries import SOURCES, Shelf
from mirgraph.api.enrichment.traits import read_levels
from mirgraph.graph import questions

FDR = 0.05
SIZES = {"mirna": 30, "gene": 150}
EXPRESSED = {"mirna": 300, "gene": 8000}
DISEASE = "Colonic Neoplasms"
TRUE_SETS = {"mirna": (30, 300), "gene": (30, 500)}
"""The sizes of the sets behind true lists. A true list takes `TRUE_SHARE` from one, and the rest by fame."""
TRUE_SHARE = {"mirna": 2 / 3, "gene": 1 / 10}


def stomach(kind):
    name = {"mirna": "mirna_rpm", "gene": "rnaseq_rsem"}[kind]
    return read_levels(reference() / f"data/studies/tcga/STAD.{name}.tsv.gz", kind)


def weights(shelf, kind):
    traits, levels = shelf.traits.of(kind).fillna(0), stomach(kind).groupby(lambda name: shelf.key(kind, name)).sum()
    expressed = (levels.rank(ascending=False) <= EXPRESSED[kind]).astype(float)
    if kind == "gene":
        return {"evenly": None, "TCGA": levels, "expressed": expressed, "fame": traits["annotations"]}
    return {
        "evenly": None,
        "atlas": traits["abundance"],
        "TCGA": levels,
        "expressed": expressed,
        "fame": traits["papers"],
    }


def by_arm(shelf, weights):
    """A gene's weight goes to each of its arms in proportion to the arm's strong targets, plus one."""
    arms = shelf.traits.arms.join(shelf.traits.of("mature")["strong"].fillna(0) + 1, on="mature")
    share = arms["strong"] / arms.groupby("mirna")["strong"].transform("sum")
    return {
        name: None if each is None else (arms["mirna"].map(each) * share).groupby(arms["mature"]).sum()
        for name, each in weights.items()
    }


def draw(rng, items, weight, size):
    chance = np.ones(len(items)) if weight is None else weight.reindex(items, fill_value=0).to_numpy(float)
    return np.isin(np.arange(len(items)), rng.choice(len(items), size, replace=False, p=chance / chance.sum()))


def passing(matched, chosen):
    return false_discovery_control(np.exp(matched.judge(chosen)[1])) <= FDR


def passing_uniformly(matched, chosen):
    if matched.targets is None:
        return overrepresentation(matched.items[chosen], matched.library)["fdr"] <= FDR
    targeted = matched.targets.held()
    reached = targeted.members[targeted.matrix[np.flatnonzero(chosen)].sum(axis=0) > 0]
    return overrepresentation(reached, matched.library.within(targeted.members))["fdr"] <= FDR


def error_rates(matched, draws, size, lists):
    rng = np.random.default_rng(0)
    row = {
        name: np.mean([passing(matched, draw(rng, matched.items, weight, size)).any() for _ in range(lists)])
        for name, weight in draws.items()
    }
    famous = [draw(rng, matched.items, draws["fame"], size) for _ in range(lists // 5)]
    return row | {"fame, unmatched": np.mean([passing_uniformly(matched, chosen).any() for chosen in famous])}


def power(matched, kind, fame, lists):
    rng, sizes, found = np.random.default_rng(0), matched.hits.sum(axis=1), []
    for row in rng.choice(np.flatnonzero((sizes >= TRUE_SETS[kind][0]) & (sizes <= TRUE_SETS[kind][1])), lists):
        inside, own = matched.hits[[row]].toarray()[0], round(TRUE_SHARE[kind] * SIZES[kind])
        chosen = draw(rng, matched.items, pd.Series(inside, matched.items), own)
        chosen |= draw(rng, matched.items, fame.reindex(matched.items, fill_value=0) * ~chosen, SIZES[kind] - own)
        found.append(passing(matched, chosen)[row])
    return np.mean(found)


def mirna_gmt(shelf, folder):
    """The miRNAs that strongly target each gene, as in miEAA. It is a file, so that it is read as users' files are."""
    rows = shelf.traits.targets("mirna").query("strong").groupby("gene")["mirna"].unique()
    path = Path(folder, "regulators.gmt")
    path.write_text("".join("\t".join([gene, "", *mirnas]) + "\n" for gene, mirnas in rows.items() if len(mirnas) > 2))
    return path


def cases(shelf, folder):
    """Each default test: its title, the kind of list, and the library with its background."""
    mirnas, arms, genes = (Question(shelf, *each) for each in (("mirna", []), ("mirna", ["miR-21-5p"]), ("gene", [])))
    kegg = reference() / "data/formats/kegg/KEGG_2021_Human.txt"
    for name in SOURCES["mirna"]:
        yield name, "mirna", mirnas.matched(shelf.stored("mirna", name))
    yield "pathways, by arm", "mature", arms.matched(shelf.stored("mirna", "pathways"))
    for title, path in (("GMT of miRNAs", mirna_gmt(shelf, folder)), ("GMT of genes", kegg)):
        yield title, "mirna", mirnas.matched(shelf.from_file(path, [], as_written=False))
    diseases = shelf.stored("mirna", "diseases")
    known = diseases.library.matrix[[diseases.library.terms.get_loc(shelf.names.disease(DISEASE)[0])]].toarray()[0]
    candidates = replace(mirnas, background=diseases.library.members[known == 0].tolist())
    for name in ("diseases", "pathways"):
        yield f"--disease, {name}", "mirna", candidates.matched(shelf.stored("mirna", name))
    for name in ("diseases", "pathways", "go-bp", "regulators"):
        yield f"genes, {name}", "gene", genes.matched(shelf.stored("gene", name))
    yield "genes, GMT", "gene", genes.matched(shelf.from_file(kegg, [], as_written=False))
    levels = stomach("gene")
    own = replace(genes, levels=levels, background=levels.index.tolist())
    yield "genes, --measured, pathways", "gene", own.matched(shelf.stored("gene", "pathways"))


def single_mirnas(shelf, level, draws):
    """The expression report's test. Every miRNA is tried, so these shares have no sampling error."""
    test = TargetPathways(shelf.traits.targets(level), questions.pathways(shelf.graph))
    mirnas = test.targets.terms
    flagged = [(test.of(mirna)["adjusted_p"] <= FDR).any() for mirna in mirnas]
    return {
        name: np.average(flagged, weights=None if weight is None else weight.reindex(mirnas, fill_value=0))
        for name, weight in draws.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lists", type=int, default=200, help="for each library and way of drawing")
    parser.add_argument("--only", default="", help="only the rows whose title holds this")
    options, rows = parser.parse_args(), {}
    with real_graph() as graph, tempfile.TemporaryDirectory() as folder:
        shelf = Shelf(graph)
        draws = {kind: weights(shelf, kind) for kind in SIZES}
        draws["mature"] = by_arm(shelf, draws["mirna"])
        for title, kind, matched in cases(shelf, folder):
            if options.only not in title:
                continue
            rows[title] = error_rates(matched, draws[kind], SIZES.get(kind, SIZES["mirna"]), options.lists)
            if title in ("diseases", "GMT of miRNAs") or kind == "gene":
                rows[title]["power"] = power(matched, kind, draws[kind]["fame"], options.lists // 2)
            print(title, {name: round(float(share), 3) for name, share in rows[title].items()}, flush=True)
        for title, level in (("one miRNA gene", "mirna"), ("one arm", "mature")):
            if options.only in title:
                rows[title] = single_mirnas(shelf, level, draws[level])
    print(f"\nPercent of {options.lists} lists\n{(100 * pd.DataFrame(rows).T).round(1).to_string()}")


if __name__ == "__main__":
    main()
