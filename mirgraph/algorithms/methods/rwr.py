from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit, Method
from mirgraph.algorithms.similarity.walk import functional_similarity, walk_with_restart


@dataclass(frozen=True, kw_only=True)
class RWR(Method):
    """Random walk with restart from a disease's known miRNAs (Chen et al. 2012; equation 1 of Guo et al. 2018).

    Departures from the paper:
    - Functional similarity is computed from the training associations. The published table was made from all of
      HMDD, so it holds the answers to any test on HMDD.
    - The steady state is solved for, not iterated to, so it is well within the paper's tolerance of 1e-6.
    """

    name = "rwr"
    uses: ClassVar[tuple[str, ...]] = ("disease_parents",)

    restart: float = 0.2
    decay: float = 0.5

    def __post_init__(self) -> None:
        self.require("restart", 1e-6 <= self.restart < 1, "from 0.000001 to below 1")
        self.require("decay", 0 <= self.decay <= 1, "from 0 to 1")

    def network(self, knowledge: Knowledge) -> np.ndarray:
        """The miRNAs x miRNAs weights, with no edge from a miRNA to itself."""
        network = functional_similarity(knowledge.known, knowledge.diseases, knowledge.disease_parents, self.decay)
        np.fill_diagonal(network, 0.0)
        return network

    def learn(self, knowledge: Knowledge) -> Fit:
        visits = walk_with_restart(self.network(knowledge), knowledge.known, self.restart)
        notes = []
        if knowledge.disease_parents.empty:
            notes.append("MeSH is not loaded, so the walk links only miRNAs that share a disease (`etl load mesh`).")
        unseeded = knowledge.diseases[~knowledge.known.any(axis=1)]
        reason = "it has no known miRNA for the walk to start from; `--method ensemble` can score it"
        # Single precision keeps miRNAs with the same diseases tied, whatever the solver's rounding.
        return Fit(visits.astype(np.float32).astype(float), skipped=dict.fromkeys(unseeded, reason), notes=notes)
