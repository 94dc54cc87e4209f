"""A trained ensemble: all that is needed to score any pair again, and to say why."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.ensemble.background import strong_targets
from mirgraph.algorithms.methods.ensemble.evidence.block import Block, Features
from mirgraph.algorithms.methods.ensemble.evidence.joint import joint_votes
from mirgraph.algorithms.methods.ensemble.examples import blocks
from mirgraph.algorithms.methods.ensemble.features import FEATURE_VERSION, KINDS, cold_features, warm_features
from mirgraph.algorithms.methods.ensemble.model import Scorer
from mirgraph.algorithms.methods.ensemble.order import COLD_ORDER, WARM_ORDER
from mirgraph.algorithms.methods.ensemble.snapshot import Record, Snapshot
from mirgraph.algorithms.methods.ensemble.threads import in_threads
from mirgraph.errors import InputError
from mirgraph.model_file import ModelKind, load_model, model_bytes
from mirgraph.progress import stage

BASE = "base"
KEPT_TABLES = ("associations", "disease_parents", "families", "loci", "matures", "targets", "disease_genes")


Blend = list[tuple[float, Scorer]]
"""Scorers, each with its share of the score."""


def _score(blend: Blend, features: Features, shape: tuple[int, int]) -> np.ndarray:
    return np.asarray(sum(share * scorer.score(features, shape) for share, scorer in blend))


def score_rows(blend: Blend, s: Snapshot, diseases: np.ndarray, wanted: np.ndarray, *, cold: bool) -> np.ndarray:
    """For these diseases of the record, two matrices: the scores, and what popularity alone predicts.

    Only whole blocks with no `wanted` disease are left at 0, since the shape of a product decides its rounding.
    """

    scores = np.zeros((2, len(diseases), len(s.columns)))

    def score(rows: np.ndarray) -> None:
        if wanted[diseases[rows]].any():
            features = cold_features(s, diseases[rows]) if cold else warm_features(s, rows)
            scores[:, rows] = _score(blend, features, (len(rows), len(s.columns)))
        progress.advance(len(rows))

    with stage("Scoring diseases", len(diseases)) as progress:
        in_threads(score, blocks(len(diseases), len(s.columns)))
    return scores


@dataclass(frozen=True, eq=False)
class Account:
    """Why one pair scores as it does."""

    score: float
    specificity: float
    rank: int
    candidates: int
    """The number of the disease's candidates, this one included."""
    contributions: pd.Series
    """For each kind of evidence, and the base, its part in the score. They sum to it."""
    cold: bool
    """Whether the disease has no other known miRNA."""
    unstudied: bool
    """Whether the miRNA has no other known disease."""


@dataclass(frozen=True, eq=False)
class Trained:
    """The scorers, and the knowledge that they were trained on. A blend that was not needed is empty."""

    warm: Blend
    """For diseases with a known miRNA."""
    cold: Blend
    mirnas: np.ndarray
    tables: dict[str, pd.DataFrame]
    profiled: np.ndarray
    profiles: np.ndarray
    feature_version: int = FEATURE_VERSION
    """That of the features which the scorers learned from."""

    @classmethod
    def of(cls, warm: Blend, cold: Blend, knowledge: Knowledge) -> Self:
        tables = {name: getattr(knowledge, name) for name in KEPT_TABLES}
        tables["associations"] = knowledge.associations[["mirna", "disease", "pmid"]].drop_duplicates()
        tables["targets"] = targets = strong_targets(knowledge)
        tables["disease_genes"] = knowledge.disease_genes[
            knowledge.disease_genes["gene"].isin(targets["gene"].unique())
        ]
        profiles = knowledge.profiles.sort_index(axis=1)
        levels = profiles.to_numpy(np.float32)
        return cls(warm, cold, knowledge.mirnas.to_numpy(object), tables, profiles.index.to_numpy(object), levels)

    def to_bytes(self) -> bytes:
        return model_bytes(self, ENSEMBLE_MODEL)

    @staticmethod
    def from_bytes(data: bytes) -> "Trained":
        return load_model(data, ENSEMBLE_MODEL)

    def knowledge(self, mirna: str, disease: str) -> Knowledge:
        """What training saw, with room for this pair, and without the pair itself or its papers' targets."""
        rows = self.tables["associations"]
        own = (rows["mirna"] == mirna) & (rows["disease"] == disease)
        knowledge = Knowledge(
            pd.Index([*rows["disease"].unique(), disease]),
            pd.Index([*self.mirnas, mirna]),
            profiles=pd.DataFrame(self.profiles, self.profiled),
            **self.tables,
        )
        papers = np.setdiff1d(rows["pmid"][own], [0])
        return replace(knowledge.citing(lambda pmids: ~pmids.isin(papers)), associations=rows[~own])

    def account(self, mirna: str, disease: str, known: Collection[str] = ()) -> Account | None:
        """Why this pair scores as it does; None if the scorer for it is missing. A known pair is hidden first.

        It is ranked against the disease's unknown miRNAs, less the `known` ones, such as those of narrower diseases.
        """
        self.check_features()
        knowledge = self.knowledge(mirna, disease)
        row, column = knowledge.diseases.get_loc(disease), knowledge.mirnas.get_loc(mirna)
        unknown = knowledge.known[row] == 0
        blend = self.cold if (cold := bool(unknown.all())) else self.warm
        if not blend or knowledge.associations.empty:
            return None

        s = Snapshot(Record.build(knowledge))
        place = np.searchsorted(s.rows, [row])
        features = cold_features(s, np.array([row])) if cold else warm_features(s, place)
        scores, popularity = _score(blend, features, (1, len(unknown)))[:, 0]
        parts = pd.concat([share * scorer.contributions(features, len(unknown), column) for share, scorer in blend])
        kinds = parts.groupby([name.split("/")[0] for name in parts.index]).sum()
        if "joint" in kinds:
            pooled = joint_votes(Block(s, np.array([row]), cold=False))
            votes = pd.Series({kind: values[0, column] for kind, values in pooled.items()})
            kinds = kinds.drop("joint").add(_share_out(kinds["joint"], votes), fill_value=0.0)
        listed = unknown & ~knowledge.mirnas.isin(set(known) - {mirna})
        return Account(
            score=float(scores[column]),
            specificity=float(scores[column] - popularity[column]),
            rank=1 + int(np.flatnonzero(np.argsort(np.where(listed, -scores, np.inf), kind="stable") == column)[0]),
            candidates=int(listed.sum()),
            contributions=kinds[[kind for kind in (*KINDS, BASE) if kind in kinds]].astype(float),
            cold=cold,
            unstudied=not knowledge.known[:, column].any(),
        )

    def check_features(self) -> None:
        """Other features than those it learned from would give a wrong account, with no sign of it."""
        names = {name for _, scorer in (*self.warm, *self.cold) for name in scorer.names}
        if self.feature_version != FEATURE_VERSION:
            lacking = f"version {self.feature_version} of the features, and this mirgraph has version {FEATURE_VERSION}"
        elif unknown := names - {*WARM_ORDER, *COLD_ORDER}:
            lacking = f"the feature {min(unknown)!r}, which this mirgraph does not have"
        else:
            return
        raise InputError(
            f"The stored ensemble cannot be explained: it was trained on {lacking}. Its predictions still stand. "
            "Upgrade mirgraph, or run `mirgraph score` again."
        )


ENSEMBLE_MODEL = ModelKind(Trained, {Trained: "ensemble", Scorer: "ensemble/scorer"}, "mirgraph score")


def _share_out(amount: float, votes: pd.Series) -> pd.Series:
    """Divide the part of the features that pool several kinds among the kinds that pulled the same way."""
    pulling = votes[votes * amount > 0].abs()
    return amount * pulling / pulling.sum() if len(pulling) else pd.Series({"patterns": amount})
