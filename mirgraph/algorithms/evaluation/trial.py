"""Running several methods on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

from mirgraph.algorithms.evaluation.metrics import METRICS, figures, figures_by, place, resample
from mirgraph.algorithms.evaluation.novelty import Novelty
from mirgraph.algorithms.evaluation.splits import Fold, mark
from mirgraph.algorithms.hierarchy import broader
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit, Method
from mirgraph.algorithms.methods.degree import Degree
from mirgraph.algorithms.tasks import task
from mirgraph.errors import InputError, MethodError
from mirgraph.progress import counted

BASELINE = "degree"
ALL = "all pairs"
NEW = "new pairs"
"""Without the pairs that training knows for a narrower or a broader disease, as test pairs or as rivals."""
LISTED = "as listed"
"""The list that `score` writes. A pair of a narrower disease counts as the disease's own, in training and in test."""
PARTS = (
    "less-studied diseases",
    "well-studied diseases",
    "less-studied miRNAs",
    "well-studied miRNAs",
    "both in training",
    "scored by every method",
)
STRATA = (ALL, NEW, LISTED, *PARTS)
# With fewer diseases than this, a bootstrap of diseases says too little, and pairs are resampled instead.
FEWEST_UNITS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    pairs: pd.DataFrame
    """For each method, fold and stratum, a row a held-out pair: disease, mirna, and the columns of `place`."""
    specificity: pd.DataFrame
    """Likewise, for methods with a beyond-popularity figure: each pair's AUC among equally well-studied miRNAs."""
    notes: list[str]
    k: int
    seed: int = 0

    @cached_property
    def overall(self) -> pd.DataFrame:
        """The rows of `pairs` in which a pair meets all its rivals."""
        return self.pairs[self.pairs["stratum"] == ALL]

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """For each stratum, method and metric: its value and its gain over the baseline, each with a 95% interval."""
        tables = []
        for stratum, rows in self.pairs.groupby("stratum", sort=False):
            methods = dict(list(rows.groupby("method", sort=False)))
            samples = {name: _resampled(own, self.seed) for name, own in methods.items()}
            for name, own in methods.items():
                table = pd.DataFrame({"stratum": stratum, "method": name, "metric": METRICS, "pairs": len(own)})
                table["value"] = figures(own).to_numpy()
                table["low"], table["high"] = _interval(samples[name])
                table["gain"] = table["value"] - figures(methods[BASELINE]).to_numpy()
                table["gain_low"], table["gain_high"] = _interval(samples[name] - samples[BASELINE])
                tables.append(table)
        return pd.concat(tables, ignore_index=True).dropna(subset="value", ignore_index=True)

    @cached_property
    def by_disease(self) -> pd.DataFrame:
        """The metrics that rank within one disease, for each method and disease."""
        return figures_by(self.overall, ["method", "disease"]).drop(columns=["global_auc", "aupr"])

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        return figures_by(self.overall, ["method", "fold"])

    @cached_property
    def beyond_popularity(self) -> pd.DataFrame:
        """For each figure, its local AUC among equally well-studied miRNAs, with a 95% interval."""
        rows = [
            (name, len(own), figures(own)["local_auc"], *_interval(_resampled(own, self.seed)["local_auc"]))
            for name, own in self.specificity.groupby("method", sort=False)
        ]
        return pd.DataFrame(rows, columns=["ranked_by", "pairs", "auc", "low", "high"])


def _resampled(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    if rows["disease"].nunique() >= FEWEST_UNITS:
        return resample(rows, rows["disease"], seed)
    return resample(rows, rows["disease"] + "\t" + rows["mirna"], seed, of_pairs=True)


def _interval(samples: pd.DataFrame | pd.Series) -> np.ndarray:
    return np.asarray(samples.quantile([0.025, 0.975]))


def _lower_half(degree: np.ndarray) -> np.ndarray:
    return np.asarray(degree <= np.median(degree[degree > 0]))


def _ranked(fit: Fit, train: Knowledge) -> np.ndarray:
    """The scores, with the diseases that were skipped tied in last place."""
    return np.where(train.diseases.isin(list(fit.skipped))[:, None], -np.inf, fit.scores)


def _run_fold(
    knowledge: Knowledge, methods: Mapping[str, Method], fold: Fold, ancestors: sparse.csr_array, k: int, local: bool
) -> tuple[list[pd.DataFrame], list[pd.DataFrame], list[str]]:
    train = fold.training(knowledge)
    fits = {name: method.fit(train) for name, method in methods.items()}
    notes = [note for fit in fits.values() for note in fit.notes]

    rows = train.diseases.isin(fold.diseases) if fold.diseases else np.ones(len(train.diseases), dtype=bool)
    columns, scored = np.ones(len(train.mirnas), dtype=bool), rows.copy()
    for name, fit in fits.items():
        if fit.covered is not None and not (some := np.atleast_2d(fit.covered).any(axis=0)).all():
            columns &= some
            notes.append(f"{name} can score only some miRNAs, so every method is ranked on those alone.")
        if (skipped := rows & train.diseases.isin(list(fit.skipped))).any():
            scored &= ~skipped
            notes.append(f"{name} could not score some diseases, whose candidates therefore tie in last place.")
    test = mark(train, fold.test) & np.outer(rows, columns)
    unknown = ~mark(train, knowledge.associations) & ~test & np.outer(rows, columns)

    degrees = train.known.sum(axis=1), train.known.sum(axis=0)
    # Where whole diseases are hidden, all have degree 0, and their hidden records tell how well studied they are.
    sizes = degrees[0] if degrees[0][rows].any() else mark(train, knowledge.associations).sum(axis=1)
    small, obscure = _lower_half(sizes)[:, None], _lower_half(degrees[1])
    seen = np.outer(degrees[0] > 0, degrees[1] > 0)
    parts = zip(PARTS, (small, ~small, obscure, ~obscure, seen, scored[:, None]), strict=True)
    novelty = Novelty.of(knowledge, fold, train, ancestors)
    listed = novelty.listed & np.outer(rows, columns)
    strata = {
        ALL: (test, unknown),
        NEW: (test & novelty.new, unknown & novelty.new),
        LISTED: (listed & novelty.found, listed & ~novelty.found),
        **{stratum: (test & cells, unknown & cells) for stratum, cells in parts},
    }

    def placed(scores: np.ndarray, cells: tuple[np.ndarray, np.ndarray], **keys: str) -> pd.DataFrame:
        table = place(scores, *cells, k)
        names = {"disease": train.diseases[table.pop("row")], "mirna": train.mirnas[table.pop("column")]}
        if local:
            table[["global_auc", "aupr", "precision_at_k"]] = np.nan
        return pd.concat([pd.DataFrame({**keys, "fold": fold.name, **names}), table], axis=1)

    scores = {name: _ranked(fit, train) for name, fit in fits.items()}
    strata = {stratum: cells for stratum, cells in strata.items() if cells[0].any()}
    pairs = [placed(scores[name], cells, method=name, stratum=each) for each, cells in strata.items() for name in fits]

    beyond = {
        f"{name} specificity": fit.extras["specificity"] for name, fit in fits.items() if "specificity" in fit.extras
    }
    if beyond:
        beyond[BASELINE] = scores[BASELINE]
    bands = [(test & band, unknown & band) for band in fame_bands(degrees[1]) if (test & band).any()]
    return pairs, [placed(values, band, method=name) for name, values in beyond.items() for band in bands], notes


def fame_bands(degree: np.ndarray) -> list[np.ndarray]:
    """Flags for groups of miRNAs whose numbers of known diseases differ by a quarter at most."""
    band = np.floor(np.log(degree + 0.5) / np.log(1.25))
    return [band == each for each in np.unique(band)]


def run_trial(
    knowledge: Knowledge,
    methods: Mapping[str, Method],
    folds: Sequence[Fold],
    *,
    k: int = 20,
    seed: int = 0,
    local: bool = False,
) -> Trial:
    """Fit each method, and the baseline, on each fold's training part, and rank the fold's held-out pairs.

    A stratum ranks its pairs against its own unknown pairs only. `local` leaves out the metrics that need several
    held-out pairs at once, as leave-one-out must.
    """
    if k < 1:
        raise InputError(f"k must be 1 or more, not {k}.")
    methods = {**methods, BASELINE: Degree()}
    ancestors = broader(knowledge.diseases, knowledge.disease_parents)
    jobs = (task(_run_fold, knowledge, methods, fold, ancestors, k, local) for fold in folds)
    # A single fold stays in this process, where a method's own threads can use the cores.
    parallel = joblib.Parallel(return_as="generator", **({"n_jobs": 1} if len(folds) == 1 else {}))
    results = list(counted(parallel(jobs), "Folds", len(folds)))
    pairs, beyond, notes = ([each for result in results for each in result[part]] for part in range(3))
    if not any((each["stratum"] == ALL).any() for each in pairs):
        raise MethodError("No held-out pair has a miRNA that these methods can score. Try other diseases or studies.")
    table = pd.concat(pairs, ignore_index=True)
    # A part that holds every pair would only repeat the overall figures.
    sizes = table.groupby("stratum")["stratum"].transform("size")
    table = table[(sizes < (table["stratum"] == ALL).sum()) | ~table["stratum"].isin(PARTS)]
    order = {name: number for number, name in enumerate(STRATA)}
    table = table.sort_values("stratum", key=lambda names: names.map(order), kind="stable", ignore_index=True)
    specificity = pd.concat(beyond, ignore_index=True) if beyond else table.iloc[:0]
    return Trial(table, specificity, list(dict.fromkeys(notes)), k, seed)
