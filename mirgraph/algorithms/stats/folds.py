"""Folds that keep each patient's rows together."""

import numpy as np
import pandas as pd


def patient_folds(patients: np.ndarray, strata: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold from 0 to `count` - 1 for each row. Every fold gets its share of each stratum, a number.

    The folds depend on the patients' names and the seed, not on the order of the rows. scikit-learn's stratified
    folds balance visits, not patients, and refuse more folds than the largest class has members.
    """
    codes, names = pd.factorize(patients, sort=True)
    stratum = np.bincount(codes, strata) / np.bincount(codes)
    order = np.lexsort((np.random.default_rng(seed).random(len(names)), stratum))
    fold = np.empty(len(names), dtype=int)
    fold[order] = np.arange(len(names)) % count
    return np.asarray(fold[codes])
