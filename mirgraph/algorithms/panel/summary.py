"""What the validation shows: each model's figures, the comparisons between them, and the verdict in words."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd

from mirgraph.algorithms.panel.panel import Panel
from mirgraph.algorithms.panel.screening import rho_p, spearman
from mirgraph.algorithms.panel.settings import MODELS
from mirgraph.algorithms.panel.truth import Truth
from mirgraph.algorithms.panel.usefulness import brier, calibration_slope, predictive_values
from mirgraph.algorithms.stats import roc

# The paper's level. It is strict enough to bear the several comparisons made here.
SIGNIFICANT = 0.01
FEWEST_FOR_NORMALITY = 20


def title(panel: Panel, name: str) -> str:
    regression = "Cox" if panel.outcome.event else "linear" if panel.outcome.continuous else "logistic"
    titles = {"mirna": "the best single miRNA", "clinical": "the clinical items alone", "sparse": "the sparse model"}
    return (titles | {"linear": f"{regression} regression", "dann": "DANN", "xgboost": "XGBoost", "ann1": "ANN I"})[
        name
    ]


def scored_models(rows: pd.DataFrame) -> list[str]:
    return [name for name in MODELS if name in rows]


def _with_interval(name: str, estimate: tuple[float, ...]) -> dict[str, float]:
    return dict(zip([name, f"{name}_low", f"{name}_high"], estimate, strict=False))


def performance(rows: pd.DataFrame, prevalence: float = 0) -> pd.DataFrame:
    """Each model's figures on a panel's `visits` or `external`. rho is with the severity, so higher is better.

    With a follow-up, all but the C-index and the slope are about the event by the horizon.
    """
    truth, everyone, results = Truth.of(rows), np.ones(len(rows), dtype=bool), []
    prevalence = prevalence or truth.observed(everyone)
    for name in scored_models(rows):
        score, positive = rows[name].to_numpy(), rows[f"{name}_positive"].to_numpy()
        found = _with_interval("c_index", truth.ranking(score)) if truth.follow_up else {}
        found |= _with_interval("auc", truth.area(score))
        if not truth.follow_up:
            rho = spearman(score[:, None], rows["severity"].to_numpy())
            found |= {"rho": rho[0], "rho_p": rho_p(rho, rows["patient"].nunique())[0]}
        sensitivity, specificity = truth.share(positive, truth.case), truth.share(~positive, ~truth.case)
        found |= {"sensitivity": sensitivity.value, "specificity": specificity.value}
        found["accuracy"] = truth.share(positive == truth.case, everyone).value
        if not truth.follow_up:
            found["sensitivity_at_90"] = roc.sensitivity_at(truth.case, score)
        found |= _with_interval("sensitivity", sensitivity) | _with_interval("specificity", specificity)
        found["ppv"], found["npv"] = predictive_values(sensitivity.value, specificity.value, prevalence)
        found |= {"prevalence": prevalence, "brier": brier(truth, score)}
        found["observed_over_expected"] = truth.observed(everyone) / max(score.mean(), np.finfo(float).eps)
        results.append({"model": name} | found | _with_interval("calibration_slope", calibration_slope(truth, score)))
    return pd.DataFrame(results)


def comparisons(rows: pd.DataFrame) -> pd.DataFrame:
    """The test of each pair of models: DeLong's, or with a follow-up that of two C-indices."""
    truth, pairs = Truth.of(rows), combinations(scored_models(rows), 2)
    tests = [(a, b, *truth.compare(rows[a].to_numpy(), rows[b].to_numpy())) for a, b in pairs]
    return pd.DataFrame(tests, columns=["first", "second", *roc.Difference._fields])


def _p(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def verdict(panel: Panel) -> list[str]:
    """Which model won, by how much, and whether the panel beats the miRNA alone."""
    rows, truth = panel.visits, Truth.of(panel.visits)
    scores = {name: rows[name].to_numpy() for name in scored_models(rows)}
    areas = {name: truth.ranking(score) for name, score in scores.items()}
    winner, second, *_ = sorted(areas, key=lambda name: -areas[name].auc)
    best = areas[winner]
    lines = [
        f"The best cross-validated {truth.measure} is {best.auc:.3f} (95% interval {best.low:.3f} to {best.high:.3f}), "
        f"for {title(panel, winner)}."
    ]
    if best.low <= 0.5:
        lines.append("That is no better than chance: this cohort does not support a panel.")
    for other in dict.fromkeys([second, *(name for name in ("dann", panel.kept) if name != winner and name in areas)]):
        p = truth.compare(scores[winner], scores[other]).p
        lines.append(
            f"Its lead over {title(panel, other)} ({areas[other].auc:.3f}) is "
            f"{'significant' if p < SIGNIFICANT else 'not significant'} ({'DeLong ' * (not truth.follow_up)}{_p(p)})."
        )
    for other in ("mirna", "clinical"):
        if other in areas and other != panel.kept:
            test = truth.compare(scores[panel.kept], scores[other])
            outcome = "beats" if test.difference > 0 else "is worse than"
            lines.append(
                f"The panel, {title(panel, panel.kept)}, "
                f"{outcome if test.p < SIGNIFICANT else 'does not differ significantly from'} {title(panel, other)} "
                f"({areas[panel.kept].auc:.3f} against {areas[other].auc:.3f}, {_p(test.p)})."
            )
    if len(panel.external):
        there = Truth.of(panel.external).ranking(panel.external[panel.kept].to_numpy())
        test = roc.compare_unpaired(there, len(panel.external), areas[panel.kept], len(rows))
        lines.append(
            f"On the external cohort {panel.settings.external}, the panel's {truth.measure} is {there.auc:.3f} "
            f"({there.low:.3f} to {there.high:.3f}), {test.difference:+.3f} from cross-validation ({_p(test.p)})."
        )
    return [*lines, f"Significant means p < {SIGNIFICANT}."]


def first_visits(panel: Panel) -> pd.DataFrame:
    """One row a patient, since the tests below assume independent rows."""
    return panel.visits.drop_duplicates("patient")


def group_order(rows: pd.DataFrame) -> list[str]:
    return list(rows.groupby("group")["severity"].mean().sort_values(kind="stable").index)


def normality(panel: Panel) -> pd.DataFrame:
    """D'Agostino and Pearson's omnibus test of the panel's items, its output and a continuous outcome."""
    from scipy import special, stats

    rows = first_visits(panel)
    columns = [(name, panel.values[name][rows.index].dropna()) for name in panel.features()]
    columns.append(("panel output (log-odds)", special.logit(rows[panel.kept].clip(1e-15, 1 - 1e-15))))
    columns.append((panel.outcome.column, rows["outcome"]))
    return pd.DataFrame(
        [
            (name, values.mean(), values.std(), stats.skew(values), stats.kurtosis(values), *stats.normaltest(values))
            for name, values in columns
            if values.nunique() > 2 and len(values) >= FEWEST_FOR_NORMALITY
        ],
        columns=["variable", "mean", "sd", "skewness", "kurtosis", "k2", "p"],
    )


def group_tests(panel: Panel) -> pd.DataFrame:
    """Whether out-of-fold risks differ between groups: Student's t and Mann-Whitney by pair, ANOVA over all."""
    from scipy import stats

    rows, results = first_visits(panel), []
    for name in dict.fromkeys([panel.kept, "mirna"] if "mirna" in rows else [panel.kept]):
        groups = {group: risks for group in group_order(rows) if len(risks := rows[name][rows["group"] == group]) > 1}
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Equal risks give p as NaN.
            for (a, first), (b, second) in combinations(groups.items(), 2):
                means = " against ".join(f"{risks.mean():.3f} ± {risks.std():.3f}" for risks in (first, second))
                tests = stats.ttest_ind(first, second).pvalue, stats.mannwhitneyu(first, second).pvalue
                results.append((name, f"{a} against {b}", means, *tests))
            if len(groups) > 2:
                tests = stats.f_oneway(*groups.values()).pvalue, stats.kruskal(*groups.values()).pvalue
                results.append((name, "all groups", "", *tests))
    return pd.DataFrame(results, columns=["model", "groups", "mean_and_sd", "p_parametric", "p_rank"])


def patient_risks(patients: pd.Series, scores: pd.Series) -> pd.DataFrame:
    """One risk a patient: the mean over her visits."""
    risks = scores.groupby(np.asarray(patients)).agg(score="mean", visits="count")
    return risks[risks["visits"] > 0].rename_axis("patient").reset_index()
