from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit, Method
from mirgraph.algorithms.methods.fism import run_epoch
from mirgraph.algorithms.similarity.measures import expression_similarity, gaussian_kernel, semantic_similarity
from mirgraph.errors import MethodError

SIMILARITIES = ("expression+kernel", "expression", "kernel", "none")
# The model fits targets of 0 and 1, so an error this large can only come from divergence.
DIVERGED = 1e3


@dataclass(frozen=True, kw_only=True)
class FMSM(Method):
    """The factored miRNA similarity model (Sun et al. 2018), equations 2 to 14.

    Departures from the paper:
    - P and Q start as the miRNA similarity with rows scaled to unit length; unscaled, training diverges.
    - The paper's algorithm listing is read as FISM's squared-error SGD, with alpha, which it omits, at 0.5.
    - An epoch visits each disease's cells together, in random order.
    - Expression similarity, which the paper says runs from 0 to 1, is (r + 1) / 2 on log2(1 + x); 0 if undefined.
    - In equation 10, "has semantic similarity" means that both diseases are in MeSH.
    """

    name = "fmsm"
    uses = ("disease_parents", "profiles")

    epochs: int = 100
    eta: float = 0.01
    rho: float = 3.0
    alpha: float = 0.5
    beta: float = 0.1
    disease_bias_reg: float = 0.1
    mirna_bias_reg: float = 0.1
    disease_weight: float = 1.0
    mirna_weight: float = 1.0
    decay: float = 0.5
    disease_bandwidth: float = 1.0
    mirna_bandwidth: float = 1.0
    similarity: str = "expression+kernel"

    def __post_init__(self) -> None:
        for name in ("epochs", "eta", "disease_bandwidth", "mirna_bandwidth"):
            self.require(name, getattr(self, name) > 0, "above 0")
        for name in ("rho", "beta", "disease_bias_reg", "mirna_bias_reg", "disease_weight", "mirna_weight"):
            self.require(name, getattr(self, name) >= 0, "0 or more")
        for name in ("alpha", "decay"):
            self.require(name, 0 <= getattr(self, name) <= 1, "from 0 to 1")
        self.require("similarity", self.similarity in SIMILARITIES, f"one of {', '.join(SIMILARITIES)}")

    def learn(self, knowledge: Knowledge) -> Fit:
        known, studied = knowledge.known, knowledge.known.any(axis=1)
        semantic = semantic_similarity(knowledge.diseases, knowledge.disease_parents, self.decay)
        in_dag = knowledge.diseases.isin(knowledge.disease_parents[["child", "parent"]].to_numpy().ravel())
        diseases = np.where(np.outer(in_dag, in_dag), semantic, gaussian_kernel(known, self.disease_bandwidth))
        mirnas = self.mirna_similarity(knowledge)
        scores = (
            self.estimate(known, mirnas)
            + self.disease_weight * (diseases @ known) / np.maximum(known.sum(axis=0), 1)
            + self.mirna_weight * (known @ mirnas) / np.maximum(known.sum(axis=1, keepdims=True), 1)
        )
        notes = []
        if "expression" in self.similarity and knowledge.profiles.empty:
            notes.append("No tissue atlas is loaded, so FMSM ran without expression similarity (`etl load atlas`).")
        if knowledge.disease_parents.empty:
            notes.append("MeSH is not loaded, so FMSM ran without disease semantic similarity (`etl load mesh`).")
        reason = "it has no known miRNA, which FMSM needs; `--method ensemble` can score it"
        return Fit(scores, skipped=dict.fromkeys(knowledge.diseases[~studied], reason), notes=notes)

    def mirna_similarity(self, knowledge: Knowledge) -> np.ndarray:
        """Equation 9, or the part of it that `similarity` names."""
        parts = []
        if "kernel" in self.similarity:
            parts.append(gaussian_kernel(knowledge.known.T, self.mirna_bandwidth))
        if "expression" in self.similarity and not knowledge.profiles.empty:
            parts.append(np.nan_to_num((expression_similarity(knowledge.mirnas, knowledge.profiles) + 1) / 2))
        similarity: np.ndarray = np.mean(parts, axis=0) if parts else np.zeros((len(knowledge.mirnas),) * 2)
        np.fill_diagonal(similarity, 1.0)
        return similarity

    def schedule(self, known: np.ndarray) -> Iterator[np.ndarray]:
        """For each epoch, the flat cells to visit: all known ones and a fresh sample of the rest, by disease."""
        rng = np.random.default_rng(self.seed)
        positive, unknown = np.flatnonzero(known), np.flatnonzero(known == 0)
        size = min(round(self.rho * len(positive)), len(unknown))
        for _ in range(self.epochs):
            cells = rng.permutation(np.concatenate([positive, rng.choice(unknown, size, replace=False, shuffle=False)]))
            # The narrowest integer type lets NumPy use a radix sort.
            turn = rng.permutation(len(known)).astype(np.min_scalar_type(len(known)))
            yield cells[np.argsort(turn[cells // known.shape[1]], kind="stable")]

    def estimate(self, known: np.ndarray, similarity: np.ndarray) -> np.ndarray:
        """Minimise equation 13, and return equation 12 for the unknown cells."""
        studied = known.any(axis=1)
        p = np.ascontiguousarray(similarity / np.linalg.norm(similarity, axis=1, keepdims=True), dtype=np.float32)
        q = p.copy()
        disease_bias, mirna_bias = np.zeros(studied.sum()), np.zeros(known.shape[1])
        rates = np.array([self.eta, self.alpha, self.beta, self.disease_bias_reg, self.mirna_bias_reg], dtype=float)
        flags = np.ascontiguousarray(known[studied], dtype=bool)
        for epoch, cells in enumerate(self.schedule(flags), 1):
            if not run_epoch(flags, cells, p, q, disease_bias, mirna_bias, rates) < DIVERGED:
                raise MethodError(f"FMSM diverged in epoch {epoch}, at eta={self.eta}. Lower eta, or raise alpha.")
        history = (known @ p) / np.maximum(known.sum(axis=1, keepdims=True), 1) ** self.alpha
        estimates = mirna_bias + history @ q.T
        estimates[studied] += disease_bias[:, None]
        return np.asarray(estimates)
