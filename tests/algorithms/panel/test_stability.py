import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.algorithms.panel.stability import genorm, normfinder
from tests.oracles.kept import ANSWERS, PATIENTS

LOGS, SITES = PATIENTS[["a", "b", "c", "d"]].to_numpy(), PATIENTS["site"].to_numpy()
# From `stabMeasureRho` of Bioconductor's NormqPCR. For one group, it gives variances.
BY_SITE = [0.2189828845, 0.5107052133, 0.2884478241, 0.4524179229]
VARIANCES = [0.7306089721, 3.8878444028, 0.7334957137, 0.6404542905]


def test_genorm_is_that_of_rna_genorm_and_v_is_as_its_paper_defines():
    table = genorm(LOGS)
    assert table["m"].to_numpy() == pytest.approx(ANSWERS["genorm"])
    assert [*(table["rank"] <= 3), *(table["rank"] <= 2)] == list(ANSWERS["genorm kept"] == 1)
    assert table["v"][1] == pytest.approx(np.std(LOGS.mean(axis=1) - LOGS[:, [0, 2, 3]].mean(axis=1), ddof=1))


def test_normfinder_is_that_of_normqpcr():
    assert normfinder(LOGS, SITES) == pytest.approx(BY_SITE)
    assert normfinder(LOGS) ** 2 == pytest.approx(VARIANCES)


@given(st.integers(0, 10_000))
def test_the_amount_of_rna_and_the_direction_of_the_scale_change_nothing(seed):
    cycles = 30 - LOGS + np.random.default_rng(seed).normal(0, 3, (len(LOGS), 1))
    assert normfinder(cycles, SITES) == pytest.approx(BY_SITE)
    assert genorm(cycles)["m"].to_numpy() == pytest.approx(ANSWERS["genorm"])
