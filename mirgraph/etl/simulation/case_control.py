"""Simulated studies of cases and controls, in which the miRNAs of the disease's organ were planted as changed."""

import numpy as np
import pandas as pd
from scipy import stats

from mirgraph.etl.simulation.world import World, mature

PLANTED = (0.8, 2.6)
"""The range of the planted changes, in log2. Each is up or down."""
AMONG_LABS, AMONG_PATIENTS, AMONG_SAMPLES = 0.25, 0.4, 0.6
"""Standard deviations, in log2."""
LESSER_ARM = 5
"""The 3p arm has so much less than the 5p arm, in log2."""
READS = 1e6


def true_changes(world: World, disease: str) -> np.ndarray:
    """By miRNA, in log2. The diseases of one organ share them."""
    organ = world.organs(len(world.diseases))[world.diseases.index(disease)]
    rng = world.rng(f"changes {organ}")
    sizes = rng.uniform(*PLANTED, world.mirnas) * rng.choice([-1, 1], world.mirnas)
    return np.where(world.organs(world.mirnas) == organ, sizes, 0)


def levels(world: World, disease: str, lab: str, pairs: int) -> pd.DataFrame:
    """Log2 levels of arms x samples: each patient's diseased tissue (T01), and then their healthy tissue (N01)."""
    rng, count = world.rng(lab), world.mirnas
    usual = world.rng("abundance").uniform(6, 13, (count, 1)) + rng.normal(0, AMONG_PATIENTS, (count, pairs))
    changes = true_changes(world, disease) + rng.normal(0, AMONG_LABS, count)
    both = np.hstack([usual + changes[:, None], usual]) + rng.normal(0, AMONG_SAMPLES, (count, 2 * pairs))
    arms = pd.Index([mature(i, arm) for arm in (5, 3) for i in range(count)], name="miRNA")
    samples = [f"{side}{i + 1:02d}" for side in "TN" for i in range(pairs)]
    return pd.DataFrame(np.vstack([both, both - LESSER_ARM]), arms, samples)


def counts(world: World, disease: str, lab: str, pairs: int) -> pd.DataFrame:
    linear = 2 ** levels(world, disease, lab, pairs)
    return pd.DataFrame(world.rng(f"reads {lab}").poisson(linear / linear.sum() * READS), linear.index, linear.columns)


def _sheet(samples: pd.Index) -> str:
    groups = samples.str[0].map({"T": "tumour", "N": "normal"})
    columns = {"sample": samples, "patient": "P" + samples.str[1:], "group": groups}
    return str(pd.DataFrame(columns).to_csv(sep="\t", index=False))


def sequencing_study(world: World, disease: str) -> dict[str, str]:
    table = counts(world, disease, "sequencing", 12)
    return {"counts.tsv": table.to_csv(sep="\t"), "samples.tsv": _sheet(table.columns)}


def array_study(world: World, disease: str) -> dict[str, str]:
    table = levels(world, disease, "array", 8)
    return {"log2_levels.tsv": table.to_csv(sep="\t", float_format="%.3f"), "samples.tsv": _sheet(table.columns)}


def result_table(world: World, disease: str) -> str:
    """In the layout of DESeq2, from a paired t test of 15 patients."""
    pairs = 15
    table = levels(world, disease, "table", pairs)
    test = stats.ttest_rel(table.iloc[:, :pairs], table.iloc[:, pairs:], axis=1)
    change = table.iloc[:, :pairs].mean(axis=1) - table.iloc[:, pairs:].mean(axis=1)
    columns = {
        "baseMean": (2**table).mean(axis=1),
        "log2FoldChange": change,
        "lfcSE": change / test.statistic,
        "stat": test.statistic,
        "pvalue": test.pvalue,
        "padj": stats.false_discovery_control(test.pvalue),
    }
    return str(pd.DataFrame(columns).rename_axis("").to_csv(float_format="%.5g"))
