import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from mirgraph.algorithms.anticorrelation import RankedGenes, one_a_patient


def against(genes, mirna, groups, patients=None):
    samples = pd.DataFrame({"patient": range(len(genes)) if patients is None else patients, "group": groups})
    return RankedGenes.of(pd.DataFrame(genes), one_a_patient(samples)).against(pd.Series(mirna))


def test_one_group_gives_spearmans_r_and_its_one_sided_p():
    rng = np.random.default_rng(0)
    genes, mirna = rng.poisson(5, (30, 6)).astype(float), rng.normal(size=30)
    expected = [spearmanr(gene, mirna, alternative="less") for gene in genes.T]
    np.testing.assert_allclose(against(genes, mirna, "a")[["r", "p"]], [tuple(each) for each in expected])


def test_differences_between_tissues_and_repeated_samples_raise_no_false_alarm():
    rng, tissue = np.random.default_rng(1), np.repeat([0, 1, 2], [10, 20, 15])
    genes, mirna = rng.normal(size=(45, 4000)) - 3 * tissue[:, None], rng.normal(size=45) + 3 * tissue
    assert (against(genes, mirna, "a")["p"] < 0.05).mean() > 0.99
    once = against(genes, mirna, tissue)
    assert (once["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.012)
    twice = against(np.tile(genes, (2, 1)), np.tile(mirna, 2), np.tile(tissue, 2), np.tile(np.arange(45), 2))
    pd.testing.assert_frame_equal(twice, once)


def test_a_constant_gene_and_one_with_few_values_are_not_tested():
    genes = np.column_stack([np.ones(12), np.where(np.arange(12) < 5, np.arange(12), np.nan), -np.arange(12.0)])
    assert against(genes, np.arange(12.0), "a")["r"].to_dict() == {2: pytest.approx(-1)}
