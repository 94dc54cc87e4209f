"""A simulated tissue atlas, paired expression study and cohort."""

import numpy as np
import pandas as pd

from mirgraph.etl.simulation.world import TISSUES, World, gene, mature


def _table(logs: np.ndarray, rows: list[str], columns: list[str], corner: str) -> str:
    return str(pd.DataFrame(2**logs, pd.Index(rows, name=corner), columns).to_csv(sep="\t", float_format="%.5g"))


def atlas(world: World) -> str:
    columns = [f"{tissue} {n}" for tissue in TISSUES for n in (1, 2, 3)]
    logs = (
        4
        + 5 * world.same_organ(world.mirnas, len(columns))
        + world.rng("atlas").normal(size=(world.mirnas, len(columns)))
    )
    return _table(logs, [mature(i) for i in range(world.mirnas)], columns, "miRNA")


def study(world: World) -> dict[str, str]:
    """Each miRNA follows two genes of its organ. The gut's miRNAs also rise with the stage."""
    rng, count = world.rng("study"), world.patients // 2
    names, stage = [f"S{i + 1:03d}" for i in range(count)], 1 + np.arange(count) % 4
    deviations = rng.normal(size=(world.genes, count))
    drivers = np.arange(world.mirnas) * (world.genes - 1) // world.mirnas
    mirnas = rng.uniform(4, 10, (world.mirnas, 1)) + deviations[drivers] - 0.6 * deviations[drivers + 1]
    mirnas += np.outer(world.organs(world.mirnas) == 0, 0.7 * stage) + rng.normal(0, 0.3, mirnas.shape)
    sheet = pd.DataFrame({"sample": names, "patient": [f"P{name[1:]}" for name in names], "stage": stage})
    return {
        "mirna_rpm.tsv": _table(mirnas, [mature(i) for i in range(world.mirnas)], names, "miRNA"),
        "genes_tpm.tsv": _table(
            rng.uniform(4, 10, (world.genes, 1)) + deviations, [gene(i) for i in range(world.genes)], names, "gene"
        ),
        "samples.tsv": sheet.to_csv(sep="\t", index=False),
    }


def cohort(world: World) -> str:
    """The diagnosis depends on age and on the first two miRNAs, and survival on age and the next two."""
    rng, count = world.rng("cohort"), world.patients
    levels, age = rng.normal(size=(count, 8)), rng.normal(60, 9, count)
    risk = 1.3 * levels[:, 0] - 0.9 * levels[:, 1] + (age - 60) / 9 + rng.normal(0, 0.8, count)
    items = {
        "id": [f"P{i + 1:03d}" for i in range(count)],
        "age": age.round(),
        "sex": rng.choice(["female", "male"], count),
        "bmi": rng.normal(26, 4, count).round(1),
        **{mature(i): (6 + levels[:, i]).round(3) for i in range(levels.shape[1])},
        "cancer": (risk > 0.4).astype(int),
    }
    hazard = np.exp(0.8 * levels[:, 2] - 0.6 * levels[:, 3] + (age - 60) / 18)
    death, last_visit = rng.exponential(48 / hazard), rng.uniform(12, 96, count)
    items |= {"os_months": np.minimum(death, last_visit).round(1), "dead": (death <= last_visit).astype(int)}
    return str(pd.DataFrame(items).to_csv(index=False))
