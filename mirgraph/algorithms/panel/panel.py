"""A fitted panel with its evidence, and how it scores new patients."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from mirgraph.algorithms.columns import listed, match_column
from mirgraph.algorithms.measurements import Cohort
from mirgraph.algorithms.panel.description import describe
from mirgraph.algorithms.panel.external import external_outcomes, has_both_sides
from mirgraph.algorithms.panel.items import Coding, within
from mirgraph.algorithms.panel.learners import Model
from mirgraph.algorithms.panel.mismatch import INCOMPLETE, Comparison
from mirgraph.algorithms.panel.network import Network
from mirgraph.algorithms.panel.outcome import Outcome
from mirgraph.algorithms.panel.ratios import Ratios
from mirgraph.algorithms.panel.settings import PanelSettings
from mirgraph.errors import InputError


@dataclass(frozen=True, eq=False)
class Panel:
    cohort: str
    outcome: Outcome
    settings: PanelSettings
    coding: Coding
    mirnas: dict[str, str | None]
    """The cohort's miRNA columns, with their `MiRNA` names."""
    id_column: str
    visit_column: str | None
    references: tuple[str, ...]
    calibration: dict[str, float]
    models: dict[str, Model]
    kept: str
    """The model that is the panel."""
    visits: pd.DataFrame
    """The training rows: patient, outcome, severity, case, group, fold, and each model's out-of-fold risk and call."""
    values: pd.DataFrame
    """The same rows' values of every feature that a model uses."""
    screening: pd.DataFrame
    """For each feature: item, mirna, rho, p, missing, decision, and the share of folds that chose it for the
    panel (folds) and for the sparse model (folds_sparse)."""
    collinearity: pd.DataFrame
    sizes: pd.DataFrame
    choices: pd.DataFrame
    holdout: pd.DataFrame
    network: Network
    notes: list[str]
    disease_id: str = ""
    disease: str = ""
    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What the graph knew of the panel's miRNAs: item, mirna, known, other_diseases."""
    external: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Like `visits`, for the cohort `settings.external`."""
    scale: str = ""
    """As `Cohort.scale`."""
    ratios: Ratios | None = None
    """If given, the miRNAs are ratios within a sample, under their `MiRNA` names."""
    accuracy_by_size: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The cross-validated AUC or C-index of a regression on so many miRNAs: size, value, low, high."""
    left_out: pd.DataFrame = field(default_factory=pd.DataFrame)
    description: pd.DataFrame = field(default_factory=pd.DataFrame)
    external_description: pd.DataFrame = field(default_factory=pd.DataFrame)
    external_rows: int = 0
    """Of the external cohort, with those that could not be used."""
    external_notes: list[str] = field(default_factory=list)

    @property
    def is_shared(self) -> bool:
        """Whether it holds nothing of the training patients."""
        return self.visits.empty

    def model(self, name: str | None = None) -> Model:
        if (name := name or self.kept) not in self.models:
            raise InputError(f"This panel has no model {name!r}. It has: {', '.join(self.models)}.")
        return self.models[name]

    def features(self, name: str | None = None) -> list[str]:
        names = self.coding.names
        return [names[feature] for feature in self.model(name).learner.features]

    def items(self, name: str | None = None) -> list[str]:
        """The columns that a table of new patients must have."""
        return self.coding.items_of(self.model(name).learner.features)

    def predict(self, cohort: Cohort, name: str | None = None) -> pd.DataFrame:
        """For each row: patient, score and positive, or else why not (no_call); outside_range, missing, in_training."""
        model, cohort = self.model(name), self._converted(cohort)
        features, scaler = model.learner.features, model.learner.scaler
        x = self._encode(cohort, name)
        items = np.array(self.coding.items)[features]
        columns = [match_column(item, cohort.items.columns) for item in items]
        blank = np.isnan(x) & cohort.items[columns].isna().to_numpy()
        known = self._training_patients(cohort, within(x, scaler.low, scaler.high), name)
        no_call = self._no_call(cohort, x, name)
        score = np.where(no_call == "", model.risk(x, known), np.nan)
        outside = (x < scaler.low) | (x > scaler.high) | (np.isnan(x) & ~blank)
        visits = {"visit": cohort.visits.to_numpy()} if cohort.visit_column and cohort.visits is not None else {}
        return pd.DataFrame(
            {
                "patient": cohort.patients.to_numpy(),
                **visits,
                "score": score,
                "positive": pd.Series(score >= model.cutoff, dtype="boolean").mask(np.isnan(score)),
                "outside_range": ["; ".join(dict.fromkeys(items[row])) for row in outside],
                "missing": ["; ".join(dict.fromkeys(items[row])) for row in blank],
                "in_training": known >= 0,
                "no_call": no_call,
            }
        )

    def _converted(self, cohort: Cohort) -> Cohort:
        return self.ratios.convert(cohort, self.mirnas) if self.ratios else cohort

    def _no_call(self, cohort: Cohort, x: np.ndarray, name: str | None) -> np.ndarray:
        learner = self.model(name).learner
        items = [self.coding.items[feature] for feature in learner.features]
        is_mirna = np.isin(items, list(self.mirnas))
        # A panel whose scale nobody stated was not fitted on Ct values, which do not load without saying so.
        differ = cohort.scale != self.scale if self.scale else cohort.scale == "ct"
        if is_mirna.any() and cohort.scale and differ:
            return np.full(len(x), f"the miRNAs are on the scale {cohort.scale}, and the training cohort's were not")
        if self.is_shared:
            training = learner.scaler.typical()
            case = np.arange(len(training)) >= len(training) / 2
        else:
            training, case = self.values[self.features(name)].to_numpy(float), self.visits["case"].to_numpy(bool)
        return Comparison(x, training, case, items, is_mirna, learner.scaler, bool(self.ratios)).reasons()

    def _encode(self, cohort: Cohort, name: str | None) -> np.ndarray:
        """A model's features. Levels from Ct values are relative to a calibrator, which must be the training one."""
        features = self.model(name).learner.features
        x = self.coding.encode(cohort, features)
        for place, item in enumerate(self.coding.items[feature] for feature in features):
            if item not in self.mirnas:
                continue
            column = str(match_column(item, cohort.items.columns))
            given = cohort.references if column in cohort.calibration else ()
            wanted = self.references if item in self.calibration else ()
            own, trained = (sorted(map(str.casefold, each)) for each in (given, wanted))
            if own != trained:
                kinds = [f"Ct values against {listed(each)}" if each else "plain levels" for each in (own, trained)]
                raise InputError(
                    f"{item!r} is given as {kinds[0]} in {cohort.name}, but as {kinds[1]} in the training cohort. "
                    "Give it in the same way."
                )
            if trained:
                x[:, place] *= 2 ** (self.calibration[item] - cohort.calibration[column])
        return x

    def _training_patients(self, cohort: Cohort, x: np.ndarray, name: str | None) -> np.ndarray:
        """A row's number among the training patients, or -1. Cohorts reuse names, so the values must agree too."""
        if self.is_shared:
            return np.full(len(x), -1)
        numbers = pd.factorize(self.visits["patient"])[0]
        seen = pd.DataFrame(self.values[self.features(name)].to_numpy(np.float32)).assign(
            patient=self.visits["patient"]
        )
        new = pd.DataFrame(x.astype(np.float32)).assign(patient=cohort.patients.to_numpy().astype(str))
        matched = new.merge(seen.assign(number=numbers).drop_duplicates(), how="left", on=list(new.columns))
        return np.asarray(matched["number"].fillna(-1).to_numpy(dtype=int))

    def validated_on(self, cohort: Cohort) -> Self:
        """The panel with its results on an external cohort. Rivals whose items that cohort lacks are left out."""
        rows, cohort = external_outcomes(self.outcome, self.cohort, cohort, self.settings), self._converted(cohort)
        scored = self.predict(cohort).loc[rows.index]
        if scored["in_training"].mean() > 0.5:
            shared = listed(scored["patient"][scored["in_training"]].unique(), 3)
            raise InputError(f"{cohort.name} is not external: it repeats training patients ({shared}). Use another.")
        # Another platform shifts each ratio by some amount. What that does to the panel is what a validation measures.
        unscored = scored["no_call"] == INCOMPLETE if self.ratios else scored["no_call"] != ""
        if unscored.mean() > 0.5:
            reason = scored["no_call"][unscored].mode()[0]
            raise InputError(f"{cohort.name} cannot validate the panel: {reason}. Give its items as in training.")
        rows = rows[~unscored & ~scored["in_training"]]
        if not has_both_sides(rows):
            raise InputError(f"{cohort.name} needs both cases and controls with values of {listed(self.items())}.")
        rows = rows.assign(patient=scored["patient"], outside_range=scored["outside_range"] != "")
        for name, model in self.models.items():
            if all(match_column(item, cohort.items.columns) for item in self.items(name)):
                risk = model.risk(self._encode(cohort, name)[rows.index])
                rows[name], rows[f"{name}_positive"] = risk, risk >= model.cutoff
        values = pd.DataFrame(self._encode(cohort, None)[rows.index], columns=self.features())
        absent = values.columns[values.isna().all()]
        lacking = f"{cohort.name} has no usable value of {listed(absent)}, so a typical training value stands in."
        return replace(
            self,
            external_notes=[lacking] if len(absent) else [],
            external=rows.reset_index(drop=True),
            external_description=describe(values, rows),
            external_rows=len(cohort.items),
            settings=replace(self.settings, external=cohort.name),
        )
