import pandas as pd

from mirgraph.algorithms.enrichment import sets


def contents(library):
    return dict(zip(library.terms, library.shared(range(len(library.members))), strict=True))


def test_a_cluster_is_a_run_on_one_strand_whose_starts_are_within_10_kb():
    loci = pd.DataFrame(
        [
            ("c", "chr1", 19_998, 20_098, "+"),
            ("a", "chr1", 0, 100, "+"),
            ("b", "chr1", 9_999, 10_099, "+"),
            ("far", "chr1", 29_998, 30_098, "+"),
            ("other strand", "chr1", 200, 300, "-"),
            ("twice", "chr2", 0, 100, "+"),
            ("twice", "chr2", 200, 300, "+"),
        ],
        columns=["mirna", "chromosome", "start", "end", "strand"],
    )
    assert contents(sets.clusters(loci)) == {"a to c (chr1:0)": ["a", "b", "c"]}


def test_a_tissue_holds_the_mirnas_that_are_abundant_and_fourfold_higher_there():
    profiles = pd.DataFrame(
        {"S1 (Liver) [x]": [1e6, 900, 3, 30], "S2 (Liver) [y]": [1e7, 100, 30, 300], "Heart [x]": [1e6, 50, 0, 20]},
        index=["everywhere", "hepatic", "trace", "slightly"],
    )
    library = sets.tissues(profiles)
    assert contents(library) == {"Liver": ["hepatic"]}
    assert library.members.tolist() == ["everywhere", "hepatic", "slightly"]


def test_a_disease_holds_the_mirnas_of_narrower_ones_also_by_way_of_a_disease_that_has_none():
    parents = pd.DataFrame({"child": ["leaf", "mid"], "parent": ["mid", "root"]})
    known = pd.DataFrame({"mirna": ["a", "b"], "disease": ["leaf", "root"]})
    assert contents(sets.diseases(known, parents)) == {"leaf": ["a"], "root": ["a", "b"]}


def test_a_go_term_holds_its_descendants_genes():
    parents = pd.DataFrame({"child": ["leaf", "mid"], "parent": ["mid", "root"]})
    annotations = pd.DataFrame({"gene": ["g1", "g2", "g3"], "term": ["leaf", "root", "another branch"]})
    library = sets.go_terms(annotations, pd.Series(["root", "mid", "leaf"]), parents)
    assert contents(library) == {"leaf": ["g1"], "mid": ["g1"], "root": ["g1", "g2"]}
    assert library.members.tolist() == ["g1", "g2"]
