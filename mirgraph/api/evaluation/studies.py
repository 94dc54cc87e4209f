"""The evaluation that asks what a lab would find: each patient study is held out in turn."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from mirgraph.algorithms.evaluation.studies import calibration, hold_out_studies, share_replicated
from mirgraph.algorithms.method import Method
from mirgraph.api.evaluation.results import save_results
from mirgraph.api.runs.inputs import Inputs
from mirgraph.errors import InputError


@dataclass(frozen=True, eq=False)
class StudyEvaluation:
    """How many of each method's first candidates replicated in studies that it had not seen."""

    protocol: str
    settings: dict[str, Any]
    picks: pd.DataFrame
    """For each held-out comparison and method, its first candidates, each with its stated chance and `replicated`."""

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """For each stratum and method: the held-out `studies`, and the share that `replicated`, from low to high."""
        table = self.picks.groupby(["stratum", "method"]).apply(share_replicated).astype({"studies": int})
        return table.reset_index().sort_values(["stratum", "replicated"], ascending=[True, False], ignore_index=True)

    @property
    def summary(self) -> pd.DataFrame:
        """The same as `metrics`."""
        return self.metrics

    @property
    def by_study(self) -> pd.DataFrame:
        """For each held-out comparison, each method's share."""
        table = self.picks.pivot_table("replicated", ["material", "comparison"], "method")
        return table[self.metrics["method"].unique()].rename_axis(columns=None).reset_index()

    @property
    def calibration(self) -> pd.DataFrame:
        """For each band of stated chances: its picks, their mean chance, and the share that replicated."""
        return calibration(self.picks)

    def save(self, path: str | Path) -> Path:
        """Write the report to an .html file, `metrics` to a table file, or everything into a folder."""
        from mirgraph.reports.evaluation_studies import write_studies

        tables = ("metrics", "by_study", "calibration", "picks")
        return save_results(self, path, tables, self.settings, partial(write_studies, self))


def evaluate_by_study(inputs: Inputs, methods: Mapping[str, Method], k: int) -> StudyEvaluation:
    if k < 1:
        raise InputError(f"k must be 1 or more, not {k}.")
    picks = hold_out_studies(inputs.knowledge, methods, k).rename(columns={"disease": "disease_id"})
    if picks.empty:
        raise InputError("Every miRNA that these comparisons tested is known for their diseases, so none is to rank.")
    protocol = (
        f"Each study was held out in turn. Of each method's first {k} miRNAs that the study tested and that no paper "
        "reports, the share that it found changed: at p < 0.05, 1.5-fold or more, in the stated direction. A method "
        "that states none gets credit for either."
    )
    settings = {
        "version": version("mirgraph"),
        "protocol": protocol,
        "split": "study",
        "k": k,
        "methods": {label: asdict(each) for label, each in methods.items()},
        "inputs": inputs.provenance.inputs,
    }
    return StudyEvaluation(protocol, settings, picks)
