import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mirgraph.algorithms.evaluation.hindsight import Hindsight
from mirgraph.algorithms.evaluation.splits import by_time, cold, kfold
from mirgraph.algorithms.evaluation.trial import run_trial
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.ensemble import examples, method
from mirgraph.algorithms.methods.ensemble.evidence.block import Block, max_product
from mirgraph.algorithms.methods.ensemble.examples import enough, random_masks, time_masks
from mirgraph.algorithms.methods.ensemble.features import FEATURE_VERSION, warm_features
from mirgraph.algorithms.methods.ensemble.method import Ensemble
from mirgraph.algorithms.methods.ensemble.model import Scorer, regress
from mirgraph.algorithms.methods.ensemble.snapshot import Record, Snapshot
from mirgraph.algorithms.methods.ensemble.threads import in_threads, once
from mirgraph.algorithms.methods.ensemble.trained import Trained
from mirgraph.errors import InputError
from tests.algorithms.planted import planted

KNOWLEDGE = planted()
WITH_NEW = replace(KNOWLEDGE, diseases=[*KNOWLEDGE.diseases, "NEW"])
DATED = planted(60, 120, dated=True)


@pytest.fixture(scope="module")
def fit():
    return Ensemble().fit(WITH_NEW)


@pytest.mark.parametrize(("knowledge", "split"), [(KNOWLEDGE, kfold), (KNOWLEDGE, cold), (DATED, by_time)])
def test_it_finds_a_planted_structure_and_specificity_tells_equally_famous_mirnas_apart(knowledge, split):
    trial = run_trial(knowledge, {"ensemble": Ensemble()}, split(knowledge)[:2])
    overall = trial.metrics.query("stratum == 'all pairs' and method == 'ensemble'").set_index("metric")
    assert overall.loc["local_auc", "gain_low"] > 0.03
    assert trial.beyond_popularity.set_index("ranked_by").loc["ensemble specificity", "low"] > 0.6


def test_it_works_with_associations_alone_and_says_what_it_used(fit):
    alone = Knowledge(KNOWLEDGE.diseases, KNOWLEDGE.mirnas, KNOWLEDGE.associations)
    trial = run_trial(alone, {"ensemble": Ensemble()}, kfold(alone)[:2])
    assert trial.by_fold.groupby("method")["local_auc"].mean().diff()["ensemble"] > 0.1
    assert trial.notes[0].startswith("ensemble used known associations. It can also use")
    assert "the disease hierarchy, miRNA families." in fit.notes[0]


def test_a_disease_with_no_known_mirna_gets_those_of_its_organ(fit):
    assert not fit.skipped
    assert (np.argsort(-fit.scores[-1])[:8] // 3 % 4 == 0).all()


def test_neither_other_diseases_nor_focus_nor_cores_change_a_score(fit):
    np.testing.assert_allclose(Ensemble().fit(KNOWLEDGE).scores, fit.scores[:-1], atol=1e-6)
    for row in (3, -1):
        focused = Ensemble().fit(replace(WITH_NEW, focus=(WITH_NEW.diseases[row],)))
        np.testing.assert_array_equal(focused.scores[row], fit.scores[row])
    with joblib.parallel_config(n_jobs=2):
        np.testing.assert_array_equal(Ensemble().fit(WITH_NEW).scores, fit.scores)


def test_a_disease_scores_alike_when_other_blocks_are_skipped(monkeypatch):
    monkeypatch.setattr(examples, "BLOCK_CELLS", 7 * len(KNOWLEDGE.mirnas))
    whole, focused = (Ensemble(rounds=5).fit(replace(KNOWLEDGE, focus=f)) for f in ((), (KNOWLEDGE.diseases[9],)))
    np.testing.assert_array_equal(focused.scores[9], whole.scores[9])
    assert not focused.scores[0].any()


@pytest.mark.parametrize("density", [0, 0.1, 1])
def test_max_product_is_the_greatest_term_of_a_product(density):
    rng = np.random.default_rng(0)
    weights, values = rng.random((5, 9), np.float32), rng.random((9, 30), np.float32) * (rng.random((9, 30)) < density)
    np.testing.assert_array_equal(
        max_product(weights, sparse.csr_array(values)), (weights[:, :, None] * values).max(axis=1)
    )


def test_masks_in_time_are_used_only_if_the_pmids_tell_a_history():
    def masks(pmids):
        return time_masks(Record.build(replace(DATED, associations=DATED.associations.assign(pmid=pmids))), 6)

    pmids = DATED.associations["pmid"].to_numpy()
    assert len(masks(pmids)) == len(masks(pmids * (np.arange(len(pmids)) % 5 > 0))) == 6
    for meaningless in (0, 7, np.arange(len(pmids)) + 1, np.random.default_rng(0).permutation(pmids)):
        assert not masks(meaningless)


def test_a_mask_gives_the_features_of_a_record_that_never_had_the_hidden_pairs_or_their_targets():
    rows = DATED.associations
    targets = pd.DataFrame({"mirna": rows["mirna"], "gene": rows["disease"], "pmid": rows["pmid"], "strong": True})
    genes = pd.DataFrame({"disease": DATED.diseases, "gene": DATED.diseases, "confidence": 4.0})
    knowledge = replace(DATED, targets=targets, disease_genes=genes)
    record = Record.build(knowledge)
    mask = random_masks(record, 10, np.random.default_rng(0))[0]
    kept = rows[record.flags(mask.visible)[knowledge.cells]]
    unseen = replace(
        knowledge, associations=kept, targets=targets[~targets["pmid"].isin(rows["pmid"].drop(kept.index))]
    )
    masked = warm_features(Snapshot(record, mask), np.arange(60))
    for name, values in warm_features(Snapshot(Record.build(unseen)), np.arange(60)).items():
        np.testing.assert_allclose(masked[name], values, atol=1e-5, err_msg=name)


def test_the_regression_with_group_effects_is_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    x, group = rng.normal(size=(900, 3)).astype(np.float32), np.repeat(np.arange(9), 100)
    y = (rng.random(900) < expit(x @ [1, -0.5, 0] + rng.normal(size=9)[group] - 1)).astype(np.float32)
    weights, effects = regress(x, y, np.zeros(900), 1.0, group)
    wide = np.column_stack([x, np.ones(900), np.eye(9)[group]])
    expected = LogisticRegression(fit_intercept=False, tol=1e-9).fit(wide, y).coef_[0]
    np.testing.assert_allclose([*weights, *effects[::100]], expected, atol=1e-3)


@pytest.mark.parametrize("row", [0, 5, -1])
def test_an_account_repeats_the_score_and_its_contributions_sum_to_it(fit, row):
    unknown = np.flatnonzero(WITH_NEW.known[row] == 0)
    column = unknown[np.argsort(-fit.scores[row, unknown])[2]]
    account = Trained.from_bytes(fit.model).account(WITH_NEW.mirnas[column], WITH_NEW.diseases[row])
    assert (account.rank, account.candidates, account.cold) == (3, len(unknown), row == -1)
    assert account.score == pytest.approx(fit.scores[row, column], abs=1e-4)
    assert account.specificity == pytest.approx(fit.extras["specificity"][row, column], abs=1e-4)
    assert account.contributions.sum() == pytest.approx(account.score, abs=1e-4)


def test_the_family_gets_the_credit_for_its_missing_member(fit):
    families = KNOWLEDGE.known.reshape(24, -1, 3)
    disease, family = np.argwhere(families.sum(axis=2) == 3)[0]
    account = Trained.from_bytes(fit.model).account(KNOWLEDGE.mirnas[3 * family], KNOWLEDGE.diseases[disease])
    assert account.contributions.drop("base").idxmax() == "kin"


def test_a_model_of_format_1_still_opens_and_scores_alike():
    trained = Trained.from_bytes(Path(__file__).with_name("simulated-v1.model").read_bytes())
    scores = [trained.account("hsa-mir-100a", disease).score for disease in ("D000", "D001", "NEW")]
    assert scores == pytest.approx([2.1939, -3.823, -2.8126], abs=1e-3)


def test_a_model_whose_features_cannot_be_computed_again_says_so(fit):
    trained = Trained.from_bytes(fit.model)
    later = replace(trained, feature_version=FEATURE_VERSION + 1)
    with pytest.raises(InputError, match=rf"version {FEATURE_VERSION + 1} of the features.*`mirgraph score`"):
        Trained.from_bytes(later.to_bytes()).account(KNOWLEDGE.mirnas[0], "NEW")
    with pytest.raises(InputError, match="the feature 'kin/new'"):
        replace(trained, cold=[(1.0, Scorer(["kin/new"]))]).account(KNOWLEDGE.mirnas[0], "NEW")


def test_a_graph_too_large_is_refused_at_once():
    with pytest.raises(InputError, match="up to 6,000 diseases"):
        Ensemble().fit(replace(KNOWLEDGE, mirnas=[*KNOWLEDGE.mirnas, *map(str, range(6000))]))


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_two_workers_are_two_threads_at_once():
    meeting = threading.Barrier(2, timeout=20)
    with joblib.parallel_config(n_jobs=2):
        assert sorted(in_threads(lambda _: meeting.wait(), range(2))) == [0, 1]


def test_two_threads_work_on_two_masks_at_once_and_on_each_only_once():
    meeting, masks = threading.Barrier(2, timeout=20), [Scorer(), Scorer()]
    arrival = once(lambda mask: meeting.wait())
    with ThreadPoolExecutor(4) as pool:
        first, second, *again = pool.map(arrival, masks * 2)
    assert {first, second} == {0, 1} and again == [first, second]


def test_the_cheap_votes_are_those_of_the_full_matrices():
    s = Snapshot(Record.build(KNOWLEDGE))
    block, kernel = Block(s, s.rows[3:17], cold=False), np.random.default_rng(0).random((60, 60), np.float32)
    np.testing.assert_allclose(block.excess_votes(kernel), s.excess()[3:17] @ kernel, atol=1e-4)
    expected = np.log((s.known[3:17] @ kernel + 1) / (s.expected()[3:17] @ kernel + 1))
    np.testing.assert_allclose(block.lift(kernel, 1), expected, atol=1e-5)


def test_masks_are_taken_until_they_hide_enough_pairs():
    record = Record.build(KNOWLEDGE)
    masks, pairs = random_masks(record, 10, np.random.default_rng(0)), KNOWLEDGE.known.sum()
    assert [len(enough(record, masks, share * pairs)) for share in (0, 0.25, 1, 2)] == [1, 3, 10, 10]


def test_the_earlier_scores_do_not_know_which_pairs_came_later(monkeypatch):
    # With every unknown cell sampled, the number of hidden pairs cannot change the sample either.
    monkeypatch.setattr(examples, "NEGATIVES", 10**6)
    monkeypatch.setattr(examples, "MOST_NEGATIVES", 10**9)
    cut, scores = Ensemble(rounds=5).fit(DATED).earlier()
    rows = DATED.associations
    later = rows["pmid"] > cut
    free = [DATED.mirnas[own == 0].to_list() for own in DATED.known]
    moved = [free[DATED.diseases.get_loc(disease)].pop() for disease in rows["disease"][later]]
    other = replace(
        DATED, associations=rows.assign(mirna=rows["mirna"].mask(later, pd.Series(moved, rows.index[later])))
    )
    again = Ensemble(rounds=5).fit(other).earlier()
    assert again.cut == cut
    pd.testing.assert_frame_equal(again.scores, scores, atol=1e-3)


def test_a_record_too_large_to_learn_from_whole_still_gives_its_structure_away(monkeypatch):
    monkeypatch.setattr(examples, "MOST_CELLS", 25 * len(DATED.mirnas))
    monkeypatch.setattr(method, "LARGE_RECORD", 0)
    counts = Hindsight.of_earlier(DATED, Ensemble().fit(DATED).earlier()).counts(20).iloc[0]
    assert counts["local_auc"] > counts["local_auc_by_papers"] + 0.03
