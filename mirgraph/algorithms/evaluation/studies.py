"""Holding out whole studies, and counting how many of each method's first candidates they replicate."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from mirgraph.algorithms.hierarchy import descendants
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Method
from mirgraph.algorithms.methods.measured import Measured
from mirgraph.algorithms.shortlist.expectation import Evidence
from mirgraph.algorithms.shortlist.profiles import main_features
from mirgraph.algorithms.shortlist.replication import replicated_direction
from mirgraph.errors import InputError
from mirgraph.progress import counted

RANDOM, BY_P, BY_CHANGE = "random", "one study, by p", "one study, by fold change"
OWN, OTHERS = "with another study of the disease", "with no other study of the disease"
CHANCE_BANDS = [0, 0.2, 0.4, 0.6, 0.8, 1]


def _ranking(scores: pd.Series, signs: pd.Series | int = 0, chance: pd.Series | float = np.nan) -> pd.DataFrame:
    """A sign of 0 states no direction."""
    table = pd.DataFrame({"score": scores, "sign": signs, "chance": chance}).sort_index()
    return table.sort_values("score", ascending=False, kind="stable")


def _from_papers(knowledge: Knowledge, methods: Mapping[str, Method]) -> dict[str, pd.DataFrame]:
    """They see no comparison, so one fit serves all. Diseases x miRNAs."""
    scores = {}
    for name, method in methods.items() if len(knowledge.associations) else ():
        fit = method.fit(knowledge)
        values = fit.scores if fit.covered is None else np.where(fit.covered, fit.scores, np.nan)
        scores[name] = pd.DataFrame(values, knowledge.diseases, knowledge.mirnas).drop(list(fit.skipped))
    return scores


def _from_measurements(
    evidence: Mapping[str, Evidence], kept: np.ndarray, disease: str
) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, each in evidence.items():
        if found := replace(each, profiles=each.profiles.only(kept)).expect(disease):
            table = found.table
            yield name, _ranking(table["chance"], np.sign(table["log2_fold_change"]), table["chance"])


def _from_one_study(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    signs = np.sign(rows["log2_fold_change"])
    return {BY_P: _ranking(-rows["p"], signs), BY_CHANGE: _ranking(rows["log2_fold_change"].abs(), signs)}


def _picks(rankings: Mapping[str, pd.DataFrame], truth: pd.Series, k: int) -> pd.DataFrame:
    tables = []
    for name, ranking in rankings.items():
        first = ranking[ranking.index.isin(truth.index)].head(k)
        found = truth[first.index]
        is_right = (found != 0) & ((first["sign"] == 0) | (first["sign"] == found))
        tables.append(pd.DataFrame({"method": name, "chance": first["chance"], "replicated": is_right.astype(float)}))
    # What random picks give on average.
    at_random = {"method": RANDOM, "chance": np.nan, "replicated": (truth != 0).mean()}
    tables.append(pd.DataFrame(at_random, pd.Index([None] * min(k, len(truth)), dtype="str")))
    return pd.concat(tables).rename_axis("mirna").reset_index()


def hold_out_studies(knowledge: Knowledge, methods: Mapping[str, Method], k: int) -> pd.DataFrame:
    """A row for each of the first `k` miRNAs of each method that a held-out comparison tested, and that are not known.

    It has the comparison, its study, disease and material, the stratum, the method, the miRNA, its stated chance, and
    whether it `replicated`. Every comparison of the same study, or with a sample in common, is held out with it.
    """
    measuring = {name: each for name, each in methods.items() if isinstance(each, Measured)}
    tested = knowledge.comparisons
    tested = tested[tested["disease"].isin(knowledge.focus)] if knowledge.focus else tested
    if tested.empty:
        raise InputError("There is no comparison to hold out. Run `mirgraph etl load tcga`, or `mirgraph compare`.")
    diseases = tuple(sorted(set(tested["disease"])))
    under = dict(zip(diseases, descendants(diseases, knowledge.disease_parents), strict=True))
    reading = {name: each for name, each in methods.items() if name not in measuring}
    scores = _from_papers(replace(knowledge, diseases=knowledge.diseases.union(diseases), focus=diseases), reading)
    results = {name: rows.set_index("mirna") for name, rows in main_features(knowledge.changes).groupby("comparison")}

    tables = []
    for material in sorted(set(tested["material"])):
        evidence = {name: replace(each, material=material).evidence(knowledge) for name, each in measuring.items()}
        profiles = next(iter(evidence.values())).profiles
        every, names = profiles.comparisons, profiles.comparisons["study"].replace("", None).to_numpy()
        studies = connected_components((profiles.overlap > 0) | ((names[:, None] == names) & pd.notna(names)))[1]
        for held in counted(list(every[every["disease"].isin(diseases)].itertuples()), "Studies"):
            kept, disease, result = studies != studies[held.Index], held.disease, results[held.comparison]
            known = knowledge.associations["mirna"][knowledge.associations["disease"].isin(under[disease])]
            new = result[~result.index.isin(known)]
            truth = pd.Series(replicated_direction(new["log2_fold_change"], new["p"]), new.index)
            rankings = dict(_from_measurements(evidence, kept, disease))
            own = every[kept & every["disease"].isin(under[disease])]
            if len(own):
                best = own.sort_values(["whole", "patients"], ascending=False)["comparison"].iloc[0]
                rankings |= _from_one_study(results[best])
            rankings |= {name: _ranking(s.loc[disease].dropna()) for name, s in scores.items() if disease in s.index}
            labels = dict(comparison=held.comparison, study=every["comparison"][~kept].iloc[0], disease=disease)
            stratum = f"{material}, {OWN if len(own) else OTHERS}"
            tables.append(_picks(rankings, truth, k).assign(**labels, material=material, stratum=stratum))
    return pd.concat(tables, ignore_index=True)


def share_replicated(picks: pd.DataFrame) -> pd.Series:
    """The mean over studies, with Wilson's 95% interval. Picks count as fewer by as much as the studies differ."""
    from statsmodels.stats.proportion import proportion_confint

    shares = picks.groupby(["study", "comparison"])["replicated"].mean().groupby("study").mean()
    share, count = shares.mean(), picks.groupby(["study", "comparison"]).size().groupby("study").mean().sum()
    if shares.sem() > 0:
        count = min(count, share * (1 - share) / shares.sem() ** 2)
    low, high = proportion_confint(share * count, count, method="wilson")
    return pd.Series({"studies": len(shares), "replicated": share, "low": low, "high": high})


def calibration(picks: pd.DataFrame) -> pd.DataFrame:
    """For each method and band of stated chances: the picks in it, their mean chance, and the share that replicated."""
    stated = picks.dropna(subset="chance")
    bands = pd.cut(stated["chance"], CHANCE_BANDS, include_lowest=True)
    figures = dict(picks=("chance", "size"), stated=("chance", "mean"), replicated=("replicated", "mean"))
    return stated.groupby(["method", bands]).agg(**figures).droplevel(1).reset_index()
