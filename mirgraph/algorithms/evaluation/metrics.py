"""Ranking metrics. Each is a ratio of sums over held-out pairs, so any subset of them can be summed or resampled."""

import numpy as np
import pandas as pd

METRICS = ("global_auc", "aupr", "local_auc", "precision_at_k", "recall_at_k", "recall_in_top_k")
"""`recall_at_k` is the field's: each held-out pair is ranked with the other held-out pairs taken out of its list.
`recall_in_top_k` is the share that really stands in the first k places."""
RESAMPLES = 1000
CURVE_POINTS = 200


def _counts(pool: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many of `pool` lie above each value, and how many equal it."""
    pool = np.sort(pool)
    low, high = np.searchsorted(pool, values, "left"), np.searchsorted(pool, values, "right")
    return len(pool) - high, high - low


def in_top(k: int, ahead: np.ndarray, level: np.ndarray) -> np.ndarray:
    """The chance of standing in the first `k` places, if ties are broken at random."""
    return np.asarray(np.clip((k - ahead) / level, 0, 1))


def _pulls(scores: np.ndarray, test: np.ndarray, unknown: np.ndarray, placed: pd.DataFrame) -> dict[str, np.ndarray]:
    """What each disease does, to first order, to other pairs' parts in the global metrics, shared among its own pairs.

    A disease whose unknown pairs score high costs every other disease precision. Intervals would miss that otherwise.
    `aupr_lift` is what each held-out pair adds to the precision of those below it, for samples of single pairs.
    """
    ranked = placed.sort_values("score")
    values, precision = ranked["score"].to_numpy(), ranked["aupr"].to_numpy()
    listed = np.add(*_counts(values, values)) / precision
    harm, help_ = (np.append(0, np.cumsum(part / listed)) for part in (precision, 1 - precision))
    rows, pool = np.nonzero(unknown)[0], scores[unknown]
    below, reached = np.searchsorted(values, pool, "left"), np.searchsorted(values, pool, "right")
    losses = (below + reached) / 2
    lift = help_[np.searchsorted(values, placed["score"].to_numpy(), "right")]
    helped = np.bincount(placed["row"], lift, len(scores))
    by_disease = {
        "global_auc_pull": np.bincount(rows, losses.sum() / max(len(pool), 1) - losses, len(scores))
        / max(len(pool), 1),
        "aupr_pull": helped - np.bincount(rows, harm[reached], len(scores)),
    }
    counts, own = test.sum(axis=1), placed["row"].to_numpy()
    held = counts > 0
    pulls = {
        name: (pull - pull[held].sum() / max(held.sum(), 1))[own] / counts[own] for name, pull in by_disease.items()
    }
    return pulls | {"aupr_lift": lift - lift.sum() / max(len(lift), 1)}


def place(
    scores: np.ndarray, test: np.ndarray, unknown: np.ndarray, k: int = 20, *, pulls: bool = True
) -> pd.DataFrame:
    """Where each `test` cell ranks against the `unknown` cells. All three are diseases x miRNAs.

    One row a test cell: its `row`, `column` and `score`, its `rank` among its disease's unknown miRNAs, and its
    part in each metric. Ties count half in ranks and AUCs, stand together in AUPR, and share the last places of a
    top k. `slots` is the cell's share of its disease's k places, which `precision_at_k` is divided by. In the list
    of both kinds of cell, `ahead` score higher, and `level` score the same, the cell itself included.
    Only `resample` needs the `pulls`, which are most of the work.
    """
    rows, columns = np.nonzero(test)
    values = scores[rows, columns]
    above, tied, rivals, fellows_above, fellows_tied, fellows = np.zeros((6, len(rows)))
    for row, start, count in zip(*np.unique(rows, return_index=True, return_counts=True), strict=True):
        own = slice(start, start + count)
        pool = scores[row, unknown[row]]
        above[own], tied[own] = _counts(pool, values[own])
        fellows_above[own], fellows_tied[own] = _counts(values[own], values[own])
        rivals[own], fellows[own] = len(pool), count

    pool = scores[unknown]
    wrong_above, wrong_tied = _counts(pool, values)
    right = np.add(*_counts(values, values))
    beaten_by, ahead, level = above + tied / 2, above + fellows_above, tied + fellows_tied
    with np.errstate(invalid="ignore"):
        placed = pd.DataFrame(
            {
                "row": rows,
                "column": columns,
                "score": values,
                "rank": 1 + beaten_by,
                "global_auc": 1 - (wrong_above + wrong_tied / 2) / len(pool),
                "aupr": right / (right + wrong_above + wrong_tied),
                "local_auc": 1 - beaten_by / rivals,
                "precision_at_k": in_top(k, ahead, level),
                "recall_at_k": (beaten_by < k).astype(float),
                "recall_in_top_k": in_top(k, ahead, level),
                "ahead": ahead,
                "level": level,
                "slots": np.minimum(k, rivals + fellows) / fellows,
            }
        )
    return placed.assign(**_pulls(scores, test, unknown, placed)) if pulls else placed


def _terms(placed: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pair's part in each metric's numerator and denominator."""
    parts = placed[list(METRICS)]
    weights = parts.notna().astype(float)
    weights["precision_at_k"] *= placed["slots"]
    return parts.fillna(0.0), weights


def figures(placed: pd.DataFrame) -> pd.Series:
    """The metrics of the rows of one or more `place` tables."""
    parts, weights = _terms(placed)
    return parts.sum() / weights.sum()


def figures_by(placed: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The metrics, and the number of `pairs`, for each group of rows."""
    groups = [placed[key] for key in keys]
    parts, weights = (each.groupby(groups, sort=False) for each in _terms(placed))
    return (parts.sum() / weights.sum()).assign(pairs=parts.size())[["pairs", *METRICS]].reset_index()


def resample(placed: pd.DataFrame, units: pd.Series, seed: int = 0, *, of_pairs: bool = False) -> pd.DataFrame:
    """The metrics of bootstrap samples of `units`, without ranking again: the global ones are linearised.

    Tables with the same units get the same samples, so the difference of two results is a paired one. The units are
    diseases, or with `of_pairs` single pairs, whose rivals then stay as they are.
    """
    pulls = {"aupr": "aupr_lift"} if of_pairs else {"aupr": "aupr_pull", "global_auc": "global_auc_pull"}
    placed = placed.assign(**{name: placed[name] + placed[pull] for name, pull in pulls.items()})
    parts, weights = (each.groupby(units).sum().to_numpy() for each in _terms(placed))
    count = len(parts)
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    with np.errstate(invalid="ignore"):
        return pd.DataFrame((draws @ parts) / (draws @ weights), columns=METRICS)


def roc_curve(auc: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from the pairs' parts in `global_auc` or `local_auc`."""
    rates = np.linspace(0, 1, CURVE_POINTS) ** 2
    return rates, np.searchsorted(np.sort(1 - auc.dropna().to_numpy()), rates, "right") / max(auc.count(), 1)


def recall_curve(placed: pd.DataFrame, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each length of list up to `longest`, and the share of the held-out pairs that such lists hold."""
    lengths, ahead, level = np.arange(1, longest + 1), placed["ahead"].to_numpy(), placed["level"].to_numpy()
    return lengths, np.array([in_top(length, ahead, level).mean() for length in lengths.tolist()])


def precision_curve(placed: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision, from the `place` table of one fold."""
    precision = placed.sort_values("score", ascending=False)["aupr"].to_numpy()
    recall = np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS
    return recall, precision[np.ceil(recall * len(precision)).astype(int) - 1]
