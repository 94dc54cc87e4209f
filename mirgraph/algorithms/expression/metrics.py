"""How close predicted values are to measured ones: miRbiom's equations 3 to 5, and Pearson's r."""

import numpy as np
import pandas as pd

from mirgraph.algorithms.stats.correlation import pearson


def errors(predicted: np.ndarray, measured: np.ndarray, floor: float = 0.0) -> pd.DataFrame:
    """For each column: rmse, rmape, accuracy and r, over the rows where both values are known.

    RMAPE divides by the measured value, so it leaves out the values that are 0, or below `floor`.
    """
    known = ~(np.isnan(predicted) | np.isnan(measured))
    counted = known & (measured > 0) & (measured >= floor)

    def mean(values: np.ndarray, rows: np.ndarray = known) -> np.ndarray:
        return np.asarray(values.sum(axis=0, where=rows) / rows.sum(axis=0))

    with np.errstate(divide="ignore", invalid="ignore"):
        rmse = np.sqrt(mean((predicted - measured) ** 2))
        rmape = 100 * mean(np.abs(predicted - measured) / measured, counted)
    r = pearson(predicted, measured, undefined=np.nan)
    return pd.DataFrame({"rmse": rmse, "rmape": rmape, "accuracy": 100 - rmape, "r": r})


def compare_profiles(pairs: pd.DataFrame, floor: float = 0.0) -> pd.DataFrame:
    """For each sample of a table of sample, mirna, predicted and measured: the errors as they are, and on log2(1 + x).

    Any two profiles correlate well. So several samples also get a baseline: the mean of the other measured ones.
    """
    logged = np.log2(1 + pairs[["predicted", "measured"]])
    same = logged["measured"].groupby(pairs["mirna"])
    logged["others"] = (same.transform("sum") - logged["measured"]) / (same.transform("size") - 1).replace(0, np.nan)
    results = []
    for sample, rows in pairs.groupby("sample", sort=False):
        own = logged.loc[rows.index]
        plain = errors(rows[["predicted"]].to_numpy(), rows[["measured"]].to_numpy(), floor).iloc[0].to_dict()
        result = {"sample": sample, "mirnas": len(rows), **plain}
        for column, prefix in (("predicted", ""), ("others", "baseline_")):
            if own[column].notna().any():
                found = errors(own[[column]].to_numpy(), own[["measured"]].to_numpy()).iloc[0]
                result |= {f"{prefix}rmse_log2": found["rmse"], f"{prefix}r_log2": found["r"]}
        results.append(result)
    return pd.DataFrame(results)
