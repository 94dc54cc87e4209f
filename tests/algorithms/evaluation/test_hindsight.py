from dataclasses import replace

import pandas as pd
import pytest

from mirgraph.algorithms.evaluation.hindsight import EVERY, NEW, Hindsight
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Earlier
from mirgraph.algorithms.methods.ensemble.method import Ensemble
from mirgraph.algorithms.methods.fmsm import FMSM
from tests.algorithms.planted import planted


def test_the_counts_are_those_made_by_hand():
    """By PMID 9, b has three papers, c two and d one. Glioma then gains c, and d by way of glioblastoma."""
    rows = "glioma a 1, other b 2, other b 3, other b 4, other c 5, tumour c 6, other d 7, glioma c 10, gbm d 11"
    rows = pd.DataFrame([each.split() for each in rows.split(", ")], columns=["disease", "mirna", "pmid"])
    parents = pd.DataFrame({"child": ["gbm", "glioma"], "parent": ["glioma", "tumour"]})
    knowledge = Knowledge(rows["disease"], rows["mirna"], rows.astype({"pmid": int}), disease_parents=parents)
    scores = pd.DataFrame([[9, 1, 2, 3]] * 3, ["glioma", "other", "tumour"], list("abcd"))
    counts = Hindsight.of_earlier(knowledge, Earlier(9, scores)).counts(2, "glioma").set_index("among")
    assert counts.loc[EVERY].tolist() == [1, 2, 2, 2, 1, 1, 0]
    # c was known for the broader disease.
    assert counts.loc[NEW].tolist() == [1, 2, 1, 1, 1, 1, 0]


def test_the_ensembles_own_test_agrees_with_a_new_fit():
    knowledge = planted(60, 120, dated=True)
    own = Hindsight.of_earlier(knowledge, Ensemble().fit(knowledge).earlier())
    kept, fitted = (each.counts(20).iloc[0] for each in (own, Hindsight.by_fitting(knowledge, Ensemble())))
    assert kept["local_auc"] == pytest.approx(fitted["local_auc"], abs=0.03)
    assert kept["found"] > kept["found_by_papers"]


def test_without_pmids_pairs_are_hidden_at_random_and_what_a_method_skips_is_left_out():
    knowledge = planted()
    lone = knowledge.associations.drop_duplicates("mirna").assign(disease=lambda rows: "only " + rows["mirna"])
    rows = pd.concat([knowledge.associations, lone])
    test = Hindsight.by_fitting(replace(knowledge, diseases=rows["disease"], associations=rows), FMSM(epochs=2))
    assert test.cut is None
    assert len(test.pairs) and not test.pairs["disease"].str.startswith("only").any()
    assert test.counts(20, "no such disease").empty
