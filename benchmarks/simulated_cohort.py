"""Simulated cohorts: one of the DANN paper's shape, and one with a follow-up. No value in them comes from a person."""

import numpy as np
import pandas as pd

from mirgraph.algorithms.measurements import Cohort

MIRNA = "hsa-miR-194-5p"
PLANTED = [MIRNA, "age", "weight", "alt"]
THRESHOLD = -2.5


def simulate_cohort(patients=230, items=42, seed=0):
    """One miRNA, `items` examination items and a T-score, of which about a quarter are -2.5 or less.

    The planted signal is not linear: the miRNA lowers the T-score in older patients only, weight is best in the upper
    middle of its range, and ALT acts past a threshold. `bmi` is collinear with weight, and the other items are noise.
    """
    rng = np.random.default_rng(seed)
    mirna, age, weight, alt = rng.normal(size=(4, patients))
    harm = (
        1.8 * mirna / (1 + np.exp(-4 * age))
        + 0.7 * age
        + 0.55 * np.minimum((weight - 0.6) ** 2, 6)
        + 1.5 / (1 + np.exp(-5 * (alt - 0.3)))
        + rng.normal(0, 0.7, patients)
    )
    columns = {
        "patient": [f"P{number:05d}" for number in range(1, patients + 1)],
        "t_score": -0.6 - 0.8 * harm,
        MIRNA: 2 ** (0.6 * mirna),
        "age": 57 + 4 * age,
        "weight": 62 + 8 * weight,
        "alt": 20 * np.exp(0.5 * alt),
        "bmi": 24 + 2.4 * weight + rng.normal(0, 2, patients),
        "smoker": rng.choice(["no", "yes"], patients, p=[0.8, 0.2]),
    }
    noise = {f"item_{number:02d}": rng.lognormal(2, 0.4, patients) for number in range(6, items + 1)}
    return pd.DataFrame(columns | noise).round(3)


def simulate_follow_up(patients=200, mirnas=12, seed=0, effect=1.0):
    """Log2 levels, age, sex, a diagnosis, and months to death or to the last visit.

    The first miRNA and age raise the hazard, and the second miRNA lowers it. With no `effect`, only age matters.
    """
    rng = np.random.default_rng(seed)
    levels, age = rng.normal(size=(patients, mirnas)), rng.normal(size=patients)
    harm = effect * (0.9 * levels[:, 0] - 0.7 * levels[:, 1]) + 0.5 * age
    death, last_visit = rng.exponential(48 * np.exp(-harm)), rng.uniform(6, 96, patients)
    columns = {
        "patient": [f"P{number:05d}" for number in range(1, patients + 1)],
        "age": (60 + 9 * age).round(),
        "sex": rng.choice(["female", "male"], patients),
        "cancer": (harm + rng.normal(size=patients) > 0.5).astype(int),
        "os_months": np.minimum(death, last_visit).round(1),
        "dead": (death <= last_visit).astype(int),
    }
    return pd.DataFrame(columns | {f"hsa-miR-{1000 + k}": (8 + levels[:, k]).round(3) for k in range(mirnas)})


def as_cohort(frame, name="simulated"):
    """The table as the algorithms see it."""
    frame = frame.reset_index(drop=True)
    mirnas = {column: column.lower().removesuffix("-5p") for column in frame if column.startswith("hsa-miR-")}
    censored = pd.DataFrame(columns=["row", "column", "text"])
    return Cohort(name, frame.drop(columns="patient"), frame["patient"], mirnas, censored)
